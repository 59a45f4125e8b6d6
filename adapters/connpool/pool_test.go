package connpool_test

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/connecta/connecta/adapters/connpool"
)

// net/http resends a request without a body when a reused connection drops, if
// it is a GET or has an Idempotency-Key.
func TestAWriteIsSentOnceOnAReusedConnection(t *testing.T) {
	for _, protocol := range []string{"cleartext", "HTTP/1.1", "HTTP/2"} {
		for _, m := range []connpool.Message{{Method: http.MethodGet}, {Method: http.MethodDelete}, {Method: http.MethodPost}, {Method: http.MethodPost, Body: []byte("{}")}} {
			t.Run(protocol+" "+m.Method+string(m.Body), func(t *testing.T) {
				t.Parallel()
				var arrivals atomic.Int64
				var server *httptest.Server
				server = httptest.NewUnstartedServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
					if arrivals.Add(1) == 2 {
						server.CloseClientConnections()
					}
				}))
				server.EnableHTTP2 = protocol == "HTTP/2"
				pool := serve(t, server, protocol != "cleartext", &m)
				response, _, err := pool.Send(t.Context(), m)
				if err != nil {
					t.Fatal(err)
				}
				_, _ = io.Copy(io.Discard, response.Body)
				_ = response.Body.Close()
				_, sent, err := pool.Send(t.Context(), m) //nolint:bodyclose // it fails
				if err == nil || !sent || arrivals.Load() != 2 {
					t.Errorf("the write arrived %d times; sent is %v, and the error %v", arrivals.Load()-1, sent, err)
				}
			})
		}
	}
}

func TestAWriteIsSentOnceWhenItsStreamIsReset(t *testing.T) {
	var arrivals atomic.Int64
	server := httptest.NewUnstartedServer(nil)
	server.EnableHTTP2 = true
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err == nil && frame.Header().Type == http2.FrameHeaders {
				arrivals.Add(1)
				err = framer.WriteRSTStream(frame.Header().StreamID, http2.ErrCodeProtocol)
			}
		}
	}}
	m := connpool.Message{Method: http.MethodDelete}
	_, sent, err := serve(t, server, true, &m).Send(t.Context(), m) //nolint:bodyclose // it fails
	if err == nil || !sent || arrivals.Load() != 1 {
		t.Errorf("the write arrived %d times; sent is %v, and the error %v", arrivals.Load(), sent, err)
	}
}

// serve starts a server, and makes m a write to it.
func serve(t *testing.T, server *httptest.Server, secure bool, m *connpool.Message) *connpool.Pool {
	roots := x509.NewCertPool()
	if secure {
		server.StartTLS()
		roots.AddCert(server.Certificate())
	} else {
		server.Start()
	}
	m.URL, _ = url.Parse(server.URL + "/")
	m.Header, m.Once, m.Brief = http.Header{"Idempotency-Key": {"k"}}, true, true
	pool := connpool.New(m.URL, 10*time.Second)
	pool.Trust(roots)
	t.Cleanup(server.Close)
	t.Cleanup(pool.Close)
	return pool
}
