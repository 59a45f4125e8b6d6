// Package httpserver serves one http.Handler on a listener, with two libraries.
//
// net/http is the server. In front of it, fasthttp takes a small POST that
// arrives whole, as nearly every MCP call does, because net/http's goroutine
// hand-offs cost a fifth of such a call. At the first request of any other kind
// the connection passes to net/http for good, with every byte of that request,
// so whatever is unusual or malformed is judged by net/http alone. So is
// all of HTTP/2.
package httpserver

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/valyala/fasthttp"
)

// No timeout covers a handler's own work, which would cut short a call that
// its deadline allows.
const (
	readTimeout    = time.Minute
	writeTimeout   = time.Minute
	idleTimeout    = 10 * time.Minute
	maxHeaderBytes = 64 << 10
)

// Server serves until it is shut down or closed.
type Server struct {
	handler http.Handler
	logger  *slog.Logger
	quick   *fasthttp.Server
	full    *http.Server
	handed  *handedOver

	mu        sync.Mutex         // guards the rest
	conns     map[*conn]struct{} // those that fasthttp has
	listeners []net.Listener
}

// Serve begins serving in the background.
func Serve(listener net.Listener, handler http.Handler, logger *slog.Logger) *Server {
	errorLog := slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	s := &Server{
		handler: handler, logger: logger, conns: map[*conn]struct{}{},
		handed: &handedOver{address: listener.Addr(), conns: make(chan net.Conn), closed: make(chan struct{})},
		full: &http.Server{
			Handler: withRoom(handler), ErrorLog: errorLog,
			ReadTimeout: readTimeout, IdleTimeout: idleTimeout, MaxHeaderBytes: maxHeaderBytes,
		},
	}
	s.quick = &fasthttp.Server{
		Handler:      s.serveQuickly,
		ErrorHandler: func(ctx *fasthttp.RequestCtx, _ error) { connOf(ctx).handOver() },
		ExpectHandler: func(ctx *fasthttp.RequestCtx) int {
			connOf(ctx).handOver()
			return fasthttp.StatusExpectationFailed
		},
		IdleTimeout: idleTimeout, WriteTimeout: writeTimeout,
		ReadBufferSize: 8 << 10, WriteBufferSize: 32 << 10, MaxRequestBodySize: maxQuickBytes,
		DisablePreParseMultipartForm: true, NoDefaultServerHeader: true, NoDefaultContentType: true,
		CloseOnShutdown: true, Logger: silent{},
	}
	go s.report(func() error { return s.full.Serve(s.handed) })
	s.Also(listener, nil)
	return s
}

// Also serves another listener. With a TLS configuration it speaks HTTPS, and HTTP/2 too.
func (s *Server) Also(listener net.Listener, secure *tls.Config) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.listeners = append(s.listeners, listener)
	go s.report(func() error { return s.quick.Serve(accepting{listener, s, secure}) })
}

func (s *Server) stopListening() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, listener := range s.listeners {
		_ = listener.Close()
	}
}

// withRoom grows the new goroutine of an HTTP/2 request while its stack is
// shallow. Growing deep in a call, several times, is a tenth of that call's cost.
func withRoom(handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ProtoMajor == 2 {
			growStack()
		}
		handler.ServeHTTP(w, r)
	})
}

//go:noinline
func growStack() {
	var room [20 << 10]byte
	runtime.KeepAlive(&room)
}

// silent drops fasthttp's complaints, which quote requests that net/http will judge.
type silent struct{}

func (silent) Printf(string, ...any) {}

func (s *Server) report(serve func() error) {
	if err := serve(); err != nil && !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
		s.logger.Error("the listener has failed", "error", err)
	}
}

// Shutdown stops listening, and waits for the requests under way.
func (s *Server) Shutdown(ctx context.Context) error {
	s.each((*conn).closeIfIdle)
	err := s.quick.ShutdownWithContext(ctx)
	s.stopListening() // fasthttp has, unless it had not yet begun
	return errors.Join(err, s.full.Shutdown(ctx))
}

// Close ends every connection, which cancels the requests under way.
func (s *Server) Close() {
	s.stopListening()
	_ = s.full.Close()
	s.each(func(c *conn) { _ = c.Close() })
}

func (s *Server) each(act func(*conn)) {
	s.mu.Lock()
	conns := slices.Collect(maps.Keys(s.conns))
	s.mu.Unlock()
	for _, c := range conns {
		act(c)
	}
}

func (s *Server) forget(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c)
}

// accepting gives fasthttp connections that can be handed over.
type accepting struct {
	net.Listener
	server *Server
	secure *tls.Config // nil for cleartext
}

// Accept outlasts a shortage of descriptors, at which fasthttp would stop serving.
func (a accepting) Accept() (net.Conn, error) {
	const pause = 100 * time.Millisecond
	raw, err := a.Listener.Accept()
	for ; err != nil; raw, err = a.Listener.Accept() {
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		a.server.logger.Warn("a connection could not be accepted", "error", err)
		time.Sleep(pause)
	}
	if a.secure != nil {
		raw = tls.Server(raw, a.secure)
	}
	c := newConn(raw, a.server)
	a.server.mu.Lock()
	defer a.server.mu.Unlock()
	a.server.conns[c] = struct{}{}
	return c, nil
}

// handedOver is the listener of net/http.
type handedOver struct {
	address net.Addr
	conns   chan net.Conn
	closed  chan struct{}
	closing sync.Once
}

func (h *handedOver) Addr() net.Addr { return h.address }

func (h *handedOver) Accept() (net.Conn, error) {
	select {
	case c := <-h.conns:
		return c, nil
	case <-h.closed:
		return nil, net.ErrClosed
	}
}

func (h *handedOver) Close() error {
	h.closing.Do(func() { close(h.closed) })
	return nil
}

func (h *handedOver) offer(c net.Conn) {
	select {
	case h.conns <- c:
	case <-h.closed:
		_ = c.Close()
	}
}
