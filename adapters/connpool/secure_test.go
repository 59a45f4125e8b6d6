//go:build unix

package connpool_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
)

// secureServer offers the given protocols, and returns a pool and a write for it.
func secureServer(t *testing.T, handler http.HandlerFunc, protocols ...string) (*httptest.Server, *connpool.Pool, connpool.Message) {
	t.Parallel()
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = &tls.Config{NextProtos: protocols}, log.New(io.Discard, "", 0)
	m := connpool.Message{Method: http.MethodPost, Body: []byte("{}")}
	return server, serve(t, server, true, &m), m
}

func fetch(t *testing.T, pool *connpool.Pool, m connpool.Message) string {
	t.Helper()
	response, _, err := pool.Send(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}

func sayProtocol(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto) }

func TestHTTP2IsLeftOnlyForABusyServerThatAgrees(t *testing.T) {
	for name, c := range map[string]struct {
		offers []string
		busy   bool
		want   string
	}{
		"quiet":             {[]string{"h2", "http/1.1"}, false, "HTTP/2.0"},
		"busy":              {[]string{"h2", "http/1.1"}, true, "HTTP/1.1"},
		"busy, only HTTP/2": {[]string{"h2"}, true, "HTTP/2.0"},
		"busy, no ALPN":     {[]string{}, true, "HTTP/1.1"},
	} {
		t.Run(name, func(t *testing.T) {
			var arrivals atomic.Int64
			_, pool, m := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
				arrivals.Add(1)
				sayProtocol(w, r)
			}, c.offers...)
			if c.busy {
				pool.BusyAtOnce()
			}
			for i := range int64(3) {
				if got := fetch(t, pool, m); got != c.want || arrivals.Load() != i+1 {
					t.Fatalf("request %d came by %s, want %s; %d have arrived", i+1, got, c.want, arrivals.Load())
				}
			}
		})
	}
}

func TestALaneChecksTheCertificate(t *testing.T) {
	for name, spoil := range map[string]func(*testing.T, *connpool.Pool, *connpool.Message, *x509.Certificate) *connpool.Pool{
		"issuer": func(t *testing.T, pool *connpool.Pool, m *connpool.Message, _ *x509.Certificate) *connpool.Pool {
			fetch(t, pool, *m) // lanes take over from here
			pool.Trust(x509.NewCertPool())
			return pool
		},
		"name": func(t *testing.T, _ *connpool.Pool, m *connpool.Message, certificate *x509.Certificate) *connpool.Pool {
			m.URL.Host = net.JoinHostPort("localhost", m.URL.Port())
			pool, roots := connpool.New(m.URL, 10*time.Second), x509.NewCertPool()
			t.Cleanup(pool.Close)
			roots.AddCert(certificate)
			pool.Trust(roots)
			pool.BusyAtOnce()
			return pool
		},
	} {
		t.Run(name, func(t *testing.T) {
			server, pool, m := secureServer(t, sayProtocol, "http/1.1")
			_, sent, err := spoil(t, pool, &m, server.Certificate()).Send(t.Context(), m) //nolint:bodyclose // it fails
			if sent || !errors.As(err, new(*tls.CertificateVerificationError)) {
				t.Errorf("sent is %v, and the error %v", sent, err)
			}
		})
	}
}

func TestALaneKeepsItsConnectionAndResumesItsSession(t *testing.T) {
	server, pool, m := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, r.RemoteAddr, " ", r.TLS.DidResume)
	}, "http/1.1")
	pool.BusyAtOnce()
	if first, second := fetch(t, pool, m), fetch(t, pool, m); first != second {
		t.Errorf("came from %s, then from %s", first, second)
	}
	server.CloseClientConnections()
	time.Sleep(20 * time.Millisecond)
	if third := fetch(t, pool, m); third[len(third)-4:] != "true" {
		t.Errorf("the new connection did not resume: %s", third)
	}
}

// held is a socket that sends several TLS records in one write.
type held struct {
	net.Conn
	holding bool
	records []byte
}

func (h *held) Write(p []byte) (int, error) {
	if !h.holding {
		return h.Conn.Write(p)
	}
	h.records = append(h.records, p...)
	return len(p), nil
}

type holdingListener struct{ net.Listener }

func (l holdingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &held{Conn: conn}, err
}

func TestAResponseThatNobodyAskedForIsNotTheNextRequests(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		socket := conn.(*tls.Conn).NetConn().(*held)
		socket.holding = true
		for _, body := range []string{"asked", "stray"} {
			fmt.Fprint(conn, "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\n", body)
		}
		_, _ = socket.Conn.Write(socket.records)
		_, _ = io.Copy(io.Discard, conn)
	}))
	server.Listener = holdingListener{server.Listener}
	m := connpool.Message{Method: http.MethodPost}
	pool := serve(t, server, true, &m)
	pool.BusyAtOnce()
	if got := fetch(t, pool, m) + " " + fetch(t, pool, m); got != "asked asked" {
		t.Errorf("got %s", got)
	}
}

func TestCancellingEndsARequestOnALane(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan struct{})
	_, pool, m := secureServer(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		cancel()
		<-r.Context().Done()
		close(ended)
	}, "h2", "http/1.1")
	pool.BusyAtOnce()
	if _, sent, err := pool.Send(ctx, m); err == nil || !sent { //nolint:bodyclose // it fails
		t.Errorf("sent is %v, and the error %v", sent, err)
	}
	<-ended
}

func TestALaneSendsWhatNetHTTPSends(t *testing.T) {
	server, lanes, m := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if r.Method == http.MethodDelete && len(body) == 0 {
			r.Header.Del("Content-Length") // 0 means the same as none
		}
		fmt.Fprintf(w, "%s %s %s %q %q", r.Method, r.Host, r.RequestURI, r.Header, body)
	}, "http/1.1")
	lanes.BusyAtOnce()
	standard, roots := connpool.New(nil, 10*time.Second), x509.NewCertPool()
	t.Cleanup(standard.Close)
	roots.AddCert(server.Certificate())
	standard.Trust(roots)
	for _, target := range []string{"", "/a%2Fb/../c//d/?q=a+b%20c&&r", "//other/x", "/a/https://other/x", "/a?next=https://other/x", "?next=https://other/x", "/a?", "/é;v=1"} {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			for _, body := range [][]byte{nil, []byte("{}")} {
				m.URL, _ = url.Parse(server.URL + target)
				m.Method, m.Body, m.Header = method, body, http.Header{"User-Agent": {"test"}, "Cookie": {"a=1; b; c=\"x y\""}, "X-Two": {"a", "b"}}
				if body != nil {
					m.Header.Set("Content-Type", "application/json")
				}
				if got, want := fetch(t, lanes, m), fetch(t, standard, m); got != want {
					t.Errorf("\n got %s\nwant %s", got, want)
				}
			}
		}
	}
}
