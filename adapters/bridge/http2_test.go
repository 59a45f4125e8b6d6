//go:debug x509usefallbackroots=1

package bridge

import (
	"crypto/tls"
	"crypto/x509"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/net/http2"
)

// trusting happens once, since every httptest server has the same certificate.
var trusting sync.Once

// serveAfter turns the first request away, and leaves its connection. Later ones
// get a pong, over HTTP/1.1.
func serveAfter(t *testing.T, turnAway func(*http2.Framer, uint32) error) (url string, answered *atomic.Int32) {
	var used atomic.Bool
	answered = new(atomic.Int32)
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answered.Add(1)
		answer(http.StatusOK, "application/json", pong)(w, r)
	}))
	server.TLS = &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		config := server.TLS.Clone()
		if !used.Swap(true) {
			config.NextProtos = []string{"h2"}
		}
		return config, nil
	}}
	server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
		_, _ = io.ReadFull(conn, make([]byte, len(http2.ClientPreface)))
		framer := http2.NewFramer(conn, conn)
		for err := framer.WriteSettings(); err == nil; {
			var frame http2.Frame
			if frame, err = framer.ReadFrame(); err == nil && frame.Header().Type == http2.FrameData {
				_ = turnAway(framer, frame.Header().StreamID)
				err = framer.WriteGoAway(frame.Header().StreamID, http2.ErrCodeNo, nil)
			}
		}
	}}
	server.StartTLS()
	t.Cleanup(server.Close)
	trusting.Do(func() {
		roots := x509.NewCertPool()
		roots.AddCert(server.Certificate())
		x509.SetFallbackRoots(roots)
	})
	return server.URL, answered
}

func TestOnlyWhatHTTP2DeclinedIsSentAgain(t *testing.T) {
	t.Parallel()
	reset := func(code http2.ErrCode) func(*http2.Framer, uint32) error {
		return func(f *http2.Framer, stream uint32) error { return f.WriteRSTStream(stream, code) }
	}
	for name, c := range map[string]struct {
		turnAway func(*http2.Framer, uint32) error
		want     string
		resent   int32
	}{
		"going away":     {func(f *http2.Framer, _ uint32) error { return f.WriteGoAway(0, http2.ErrCodeNo, nil) }, pong, 1},
		"refused":        {reset(http2.ErrCodeRefusedStream), pong, 1},
		"protocol error": {reset(http2.ErrCodeProtocol), "may have run", 0},
		"internal error": {reset(http2.ErrCodeInternal), "may have run", 0},
	} {
		url, answered := serveAfter(t, c.turnAway)
		if lines := relayAll(t, at(url), ping); len(lines) != 1 || !strings.Contains(lines[0], c.want) || answered.Load() != c.resent {
			t.Errorf("%s: sent %d more times, and got %q", name, answered.Load(), lines)
		}
	}
}
