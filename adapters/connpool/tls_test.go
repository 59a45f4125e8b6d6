package connpool_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/connecta/connecta/adapters/connpool"
)

// secureServer offers the given protocols, and returns a pool and a write for it.
func secureServer(t *testing.T, handler http.HandlerFunc, protocols ...string) (*connpool.Pool, connpool.Message) {
	t.Parallel()
	server := httptest.NewUnstartedServer(handler)
	server.TLS, server.Config.ErrorLog = &tls.Config{NextProtos: protocols}, log.New(io.Discard, "", 0)
	m := connpool.Message{Method: http.MethodPost, Body: []byte("{}")}
	return serve(t, server, true, &m), m
}

func fetch(t *testing.T, pool *connpool.Pool, m connpool.Message) string {
	t.Helper()
	response, _, err := pool.Send(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestACertificateThatFailsLeavesAWriteUnsent(t *testing.T) {
	for name, spoil := range map[string]func(*connpool.Pool, connpool.Message){
		"issuer": func(pool *connpool.Pool, _ connpool.Message) { pool.Trust(x509.NewCertPool()) },
		"name":   func(_ *connpool.Pool, m connpool.Message) { m.URL.Host = net.JoinHostPort("localhost", m.URL.Port()) },
	} {
		t.Run(name, func(t *testing.T) {
			pool, m := secureServer(t, http.NotFound, "http/1.1")
			spoil(pool, m)
			_, sent, err := pool.Send(t.Context(), m) //nolint:bodyclose // it fails
			if sent || !errors.As(err, new(*tls.CertificateVerificationError)) {
				t.Errorf("sent is %v, and the error %v", sent, err)
			}
		})
	}
}

func TestAWriteResumesTheSessionOfARead(t *testing.T) {
	pool, write := secureServer(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.TLS.DidResume) }, "http/1.1")
	read := write
	read.Once = false
	if got := fetch(t, pool, read) + " " + fetch(t, pool, write); got != "false true" {
		t.Errorf("resumed: %s", got)
	}
}

func TestABusyServerKeepsItsOneHTTP2Connection(t *testing.T) {
	pool, m := secureServer(t, func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Proto, r.RemoteAddr) }, "h2", "http/1.1")
	m.Once = false
	first := fetch(t, pool, m)
	for range 1500 {
		if got := fetch(t, pool, m); got != first || !strings.HasPrefix(got, "HTTP/2") {
			t.Fatalf("came by %s, then by %s", first, got)
		}
	}
}

func TestOddRepliesAreReadOverTLS(t *testing.T) {
	const ok, body, chunked = "HTTP/1.1 200 OK\r\n", "Content-Length: 2\r\n\r\n{}", "Transfer-Encoding: chunked\r\n\r\n"
	for name, reply := range map[string]string{
		"long headers":          ok + "X-Long: " + strings.Repeat("a", 100_000) + "\r\n" + body,
		"a repeated length":     ok + "Content-Length: 2\r\n" + body,
		"bare line feeds":       strings.ReplaceAll(ok+body, "\r", ""),
		"many interim replies":  strings.Repeat("HTTP/1.1 102 Processing\r\n\r\n", 200) + ok + body,
		"a cookie in a trailer": ok + chunked + "2\r\n{}\r\n0\r\nSet-Cookie: a=b\r\n\r\n",
		"a padded chunk size":   ok + chunked + "0000000000000002\r\n{}\r\n0\r\n\r\n",
	} {
		t.Run(name, func(t *testing.T) {
			pool, m := secureServer(t, func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				conn, _, _ := http.NewResponseController(w).Hijack()
				defer conn.Close()
				fmt.Fprint(conn, strings.Replace(reply, "OK", "OK\r\nConnection: close", 1))
			}, "http/1.1")
			if got := fetch(t, pool, m) + fetch(t, pool, m); got != "{}{}" {
				t.Errorf("got %s", got)
			}
		})
	}
}
