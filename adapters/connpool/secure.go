package connpool

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

const (
	http1 = "http/1.1"
	// busyRate is the requests in a second from which their CPU matters more
	// than the wait for a few more handshakes.
	busyRate = 1000
)

var errOnlyHTTP2 = errors.New("the server did not agree to HTTP/1.1")

// secure is what lanes need to reach a server over TLS, and says when they should.
//
// A server without HTTP/2 gets lanes from its first response on. One with it
// keeps its one connection, on which a burst waits for no handshake, unless it is busy.
type secure struct {
	config   *tls.Config
	busyRate int
	// serial is set once the server has been offered HTTP/2, and has not taken it.
	serial atomic.Bool

	mu                      sync.Mutex // guards the rest
	second                  time.Time  // when the count began
	count                   int
	busyUntil, refusedUntil time.Time
}

// wantsLanes counts a request.
func (s *secure) wantsLanes() bool {
	if s.serial.Load() {
		return true
	}
	now := time.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	if now.Sub(s.second) >= time.Second {
		s.second, s.count = now, 0
	}
	if s.count++; s.count == s.busyRate && now.After(s.refusedUntil) {
		s.busyUntil = now.Add(idleLimit)
	}
	return now.Before(s.busyUntil)
}

// fallBack is told that a lane got no connection. It reports whether HTTP/2 is left to try.
func (s *secure) fallBack() bool {
	if s == nil || s.serial.Load() {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.busyUntil, s.refusedUntil = time.Time{}, time.Now().Add(idleLimit)
	return true
}

// handshake closes the socket if it fails.
func (s *secure) handshake(ctx context.Context, raw net.Conn, limit time.Duration) (*tls.Conn, error) {
	_ = raw.SetDeadline(time.Now().Add(limit))
	conn := tls.Client(raw, s.config)
	err := conn.HandshakeContext(ctx)
	if err == nil && !s.serial.Load() && conn.ConnectionState().NegotiatedProtocol != http1 {
		err = errOnlyHTTP2
	}
	if err != nil {
		_ = raw.Close()
		return nil, err
	}
	return conn, raw.SetDeadline(time.Time{})
}

// drained reports whether TLS holds nothing that it has taken from the socket.
// Such bytes would pass for the next response.
func drained(conn *tls.Conn) bool {
	_ = conn.SetReadDeadline(time.Unix(1, 0))
	_, err := conn.Read(make([]byte, 1))
	return errors.Is(err, os.ErrDeadlineExceeded) && conn.SetReadDeadline(time.Time{}) == nil
}
