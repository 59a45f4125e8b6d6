// Package connpool keeps a connector's HTTP connections, and sends each request
// on them once. It knows whether a request that failed can have been received.
package connpool

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync"
	"time"
)

const (
	maxIdleConnections = 1024
	maxHeaderBytes     = 1 << 20
	idleLimit          = 90 * time.Second
	// freshLimit is far below any server's keep-alive limit, so that a write
	// does not meet a closing connection and end with an unknown outcome.
	freshLimit = time.Second
)

// Pool is one connector's HTTP connections.
type Pool struct {
	// MayDial, if set before Send, is asked before each new connection.
	MayDial func(context.Context) error

	// kept carries reads and streams. fresh carries what must not be sent twice.
	kept, fresh *http.Transport
	direct      *direct // nil when the server needs a transport
	dialer      net.Dialer

	mu   sync.Mutex // guards open, which is nil once the pool is closed
	open map[*pooledConn]struct{}
}

// New returns a pool for a server, whose URL may be nil.
func New(target *url.URL, connectLimit time.Duration) *Pool {
	p := &Pool{dialer: net.Dialer{Timeout: connectLimit}, open: map[*pooledConn]struct{}{}}
	sessions := tls.NewLRUClientSessionCache(1) // most writes open a connection
	transport := func(idle time.Duration) *http.Transport {
		return &http.Transport{
			Proxy:                  http.ProxyFromEnvironment,
			DialContext:            p.dial,
			TLSClientConfig:        &tls.Config{MinVersion: tls.VersionTLS12, ClientSessionCache: sessions},
			TLSHandshakeTimeout:    connectLimit,
			ForceAttemptHTTP2:      true,
			DisableCompression:     true, // compressing middleware holds events back
			MaxIdleConnsPerHost:    maxIdleConnections,
			IdleConnTimeout:        idle,
			MaxResponseHeaderBytes: maxHeaderBytes,
		}
	}
	p.kept, p.fresh = transport(idleLimit), transport(freshLimit)
	p.direct = newDirect(target, p)
	return p
}

// Trust accepts these roots in place of the system's. Call it before Send.
func (p *Pool) Trust(roots *x509.CertPool) {
	p.kept.TLSClientConfig.RootCAs, p.fresh.TLSClientConfig.RootCAs = roots, roots
}

// Message is one HTTP request. Its URL and header are shared, and only read.
type Message struct {
	Method string
	URL    *url.URL
	Header http.Header
	Body   []byte
	// Once forbids sending it a second time, for any reason.
	Once bool
	// Brief promises of a message without a body that its response is no stream.
	Brief bool
	// Reads names the response headers that the sender needs, in canonical form.
	// Others may be missing, except those that BadStatus reads.
	Reads []string
}

// Send sends a message once. It returns the response, or whether the message
// may have been received: without a connection, nothing was sent.
func (p *Pool) Send(ctx context.Context, m Message) (response *http.Response, sent bool, err error) {
	if p.direct.takes(m) {
		return p.direct.send(ctx, m)
	}
	transport := p.kept
	if m.Once {
		transport = p.fresh
	}
	request := http.Request{Method: m.Method, URL: m.URL, Header: m.Header}
	if m.Body != nil {
		// Without GetBody net/http cannot replay a body. It knows this pair of
		// types to be in memory, and so writes head and body together.
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(m.Body)), int64(len(m.Body))
	}
	var cancel context.CancelCauseFunc
	if m.Once && m.Body == nil {
		ctx, cancel = context.WithCancelCause(ctx)
	}
	trace := &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) {
		if sent && cancel != nil {
			stopResend(cancel, got.Conn)
		}
		sent = true
	}}
	response, err = transport.RoundTrip(request.WithContext(httptrace.WithClientTrace(ctx, trace)))
	switch {
	case cancel == nil:
	case err != nil:
		cancel(nil)
	default:
		response.Body = cancelOnClose{response.Body, cancel}
	}
	return response, sent, err
}

// stopResend ends a request that net/http is about to send a second time, as it
// will one without a body. HTTP/2 looks at the context before it writes, and
// HTTP/1 does not, but has the connection to itself.
func stopResend(cancel context.CancelCauseFunc, conn net.Conn) {
	cancel(io.ErrUnexpectedEOF)
	if secure, ok := conn.(*tls.Conn); !ok || secure.ConnectionState().NegotiatedProtocol != "h2" {
		_ = conn.Close()
	}
}

// cancelOnClose frees a request's context with its response.
type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelCauseFunc
}

func (b cancelOnClose) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}

// pooledConn lets the pool close a connection that is in use, which ends its
// request at no cost to the others.
type pooledConn struct {
	net.Conn
	pool *Pool
}

func (p *Pool) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if p.MayDial != nil {
		if err := p.MayDial(ctx); err != nil {
			return nil, err
		}
	}
	raw, err := p.dialer.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.open == nil {
		_ = raw.Close()
		return nil, net.ErrClosed
	}
	conn := &pooledConn{raw, p}
	p.open[conn] = struct{}{}
	return conn, nil
}

func (c *pooledConn) Close() error {
	c.pool.mu.Lock()
	delete(c.pool.open, c)
	c.pool.mu.Unlock()
	return c.Conn.Close()
}

// Close ends every connection, and so the requests under way.
func (p *Pool) Close() {
	p.mu.Lock()
	open := p.open
	p.open = nil
	p.mu.Unlock()
	for conn := range open {
		_ = conn.Conn.Close()
	}
	p.direct.close()
	p.kept.CloseIdleConnections()
	p.fresh.CloseIdleConnections()
}
