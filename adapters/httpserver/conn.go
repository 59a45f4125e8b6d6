package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	maxQuickBytes = 64 << 10
	// restWait is how long the rest of a request may trail its first bytes.
	restWait = 20 * time.Millisecond
	// watchAfter is how long a request may run before anything looks for its
	// client hanging up. Most have ended by then, and so never pay for the look.
	watchAfter = 50 * time.Millisecond
)

// conn is a connection while fasthttp has it. It keeps the bytes of the current
// request, so that net/http can start from them.
type conn struct {
	net.Conn
	server        *Server
	remoteAddress string
	secure        *tls.ConnectionState // nil in cleartext
	// ctx is that of every request. It ends when the client hangs up.
	ctx    context.Context
	hangUp context.CancelFunc

	request []byte // all that was read since the last response
	ahead   []byte // what the watcher read of the next request
	// answered is set from the end of a response that we wrote ourselves, to the next request.
	answered bool
	// gone is set once fasthttp's reads, writes and close must do nothing.
	gone atomic.Bool
	idle atomic.Bool

	mu       sync.Mutex // guards the rest
	timer    *time.Timer
	armed    bool
	handling bool
	watched  chan struct{} // closes when the watcher returns
}

func newConn(raw net.Conn, server *Server) *conn {
	c := &conn{Conn: raw, server: server, remoteAddress: raw.RemoteAddr().String()}
	c.ctx, c.hangUp = context.WithCancel(context.WithValue(context.Background(), http.LocalAddrContextKey, raw.LocalAddr()))
	c.idle.Store(true)
	_ = raw.SetDeadline(time.Now().Add(readTimeout))
	return c
}

func connOf(ctx *fasthttp.RequestCtx) *conn { return ctx.Conn().(*conn) }

// shakeHands leaves HTTP/2 to net/http, and a failure too, which it meets again and explains.
func (c *conn) shakeHands(secure *tls.Conn) {
	err := secure.Handshake()
	if c.secure = new(secure.ConnectionState()); err != nil || c.secure.NegotiatedProtocol == "h2" {
		c.leave(secure)
	}
}

func (c *conn) Read(p []byte) (n int, err error) {
	if secure, ok := c.Conn.(*tls.Conn); ok && c.secure == nil {
		c.shakeHands(secure)
	}
	switch c.answered = false; {
	case c.gone.Load():
		return 0, io.EOF
	case len(c.ahead) > 0:
		n = copy(p, c.ahead)
		c.ahead = c.ahead[n:]
	case len(c.request) == 0:
		c.idle.Store(true)
		n, err = c.Conn.Read(p)
	case len(c.request) > maxQuickBytes:
		c.handOver()
		return 0, io.EOF
	default:
		_ = c.Conn.SetReadDeadline(time.Now().Add(restWait))
		if n, err = c.Conn.Read(p); err != nil {
			c.request = append(c.request, p[:n]...)
			c.handOver()
			return 0, err
		}
	}
	c.idle.Store(false)
	c.request = append(c.request, p[:n]...)
	return n, err
}

// handOver gives net/http the connection, from the start of the current request.
func (c *conn) handOver() {
	replay := &replaying{c.Conn, append(c.request, c.ahead...)}
	switch {
	case len(c.request) == 0:
		_ = c.Close() // it timed out while idle
	case c.secure != nil:
		c.leave(replayingTLS{replay, c.secure})
	default:
		c.leave(replay)
	}
}

func (c *conn) leave(as net.Conn) {
	if !c.gone.Swap(true) {
		c.server.forget(c)
		_ = c.SetDeadline(time.Time{})
		c.server.handed.offer(as)
	}
}

func (c *conn) Write(p []byte) (int, error) {
	if c.gone.Load() {
		return 0, net.ErrClosed
	} else if c.answered {
		return len(p), nil // fasthttp cannot be told to send nothing
	}
	return c.Conn.Write(p)
}

func (c *conn) SetReadDeadline(t time.Time) error {
	if c.gone.Load() {
		return net.ErrClosed
	}
	return c.Conn.SetReadDeadline(t)
}

func (c *conn) SetWriteDeadline(t time.Time) error {
	if c.gone.Load() {
		return net.ErrClosed
	}
	return c.Conn.SetWriteDeadline(t)
}

func (c *conn) Close() error {
	if c.hangUp(); c.gone.Swap(true) {
		return nil
	}
	c.server.forget(c)
	return c.Conn.Close()
}

func (c *conn) closeIfIdle() {
	if c.idle.Load() {
		_ = c.Close()
	}
}

// beginRequest starts the timer unless an earlier request's still runs, so a
// busy connection sets it a few times a second.
func (c *conn) beginRequest() {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.handling = true; {
	case c.armed:
	case c.timer == nil:
		c.timer = time.AfterFunc(watchAfter, c.watch)
	default:
		c.timer.Reset(watchAfter)
	}
	c.armed = true
}

// watch waits for the client to hang up during a request.
func (c *conn) watch() {
	c.mu.Lock()
	if c.armed = false; !c.handling {
		c.mu.Unlock()
		return
	}
	done := make(chan struct{})
	defer close(done)
	c.watched = done
	_ = c.Conn.SetReadDeadline(time.Time{})
	c.mu.Unlock()

	var next [1]byte
	n, err := c.Conn.Read(next[:])
	c.ahead = append(c.ahead, next[:n]...)
	if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
		c.hangUp()
	}
}

func (c *conn) endRequest() {
	c.mu.Lock()
	watched := c.watched
	c.handling, c.watched = false, nil
	c.mu.Unlock()
	if watched != nil {
		_ = c.Conn.SetReadDeadline(time.Unix(1, 0))
		<-watched
	}
	c.request = c.request[:0]
}

// replaying is a connection with some bytes put back.
type replaying struct {
	net.Conn
	unread []byte
}

func (r *replaying) Read(p []byte) (int, error) {
	if len(r.unread) == 0 {
		return r.Conn.Read(p)
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// CloseWrite lets net/http finish a refusal before it drops an unread body.
func (r *replaying) CloseWrite() error {
	if tcp, ok := r.Conn.(interface{ CloseWrite() error }); ok {
		return tcp.CloseWrite()
	}
	return nil
}

// replayingTLS has the method from which net/http fills a request's TLS.
type replayingTLS struct {
	*replaying
	state *tls.ConnectionState
}

func (r replayingTLS) ConnectionState() tls.ConnectionState { return *r.state }
