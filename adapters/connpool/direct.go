package connpool

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/net/http/httpguts"
)

const (
	// maxDirectBody fits a socket's buffer, so writing it cannot wait on a
	// server that has already answered.
	maxDirectBody = 32 << 10
	// directBuffer also bounds a response's headers.
	directBuffer = 32 << 10
	// A connection used this recently is not checked before a read.
	justUsed = 2 * time.Millisecond
)

// direct sends small cleartext requests with fasthttp, on the caller's goroutine.
// An http.Transport passes each between three goroutines, which for a nearby
// server is a fifth of a call's cost.
//
// A server behind TLS is left to net/http, which reads replies that fasthttp
// refuses, and with HTTP/2 stays within a server's limit on connections.
type direct struct {
	host    string
	address string
	pool    *Pool

	mu   sync.Mutex // guards idle, whose last was the last used
	idle []*lane
}

// lane is a client with one connection, which is how a request can be
// cancelled, and a write be given a fresh connection: fasthttp offers neither.
type lane struct {
	client   fasthttp.HostClient
	request  fasthttp.Request
	response fasthttp.Response

	ctx       context.Context // of the request under way
	conn      atomic.Pointer[pooledConn]
	watching  sync.WaitGroup // for its context to end
	cancel    func()
	idleSince time.Time
}

// newDirect returns nil for a server that needs TLS or a proxy, or whose name needs encoding.
func newDirect(target *url.URL, p *Pool) *direct {
	if target == nil || target.Scheme != "http" || !httpguts.ValidHostHeader(target.Host) || !canPeek {
		return nil
	}
	if proxy, err := http.ProxyFromEnvironment(&http.Request{URL: target}); proxy != nil || err != nil {
		return nil
	}
	return &direct{host: target.Host, address: net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), "80")), pool: p}
}

func (d *direct) takes(m Message) bool {
	return d != nil && (m.Body != nil || m.Brief) && len(m.Body) <= maxDirectBody && m.URL.Host == d.host && m.URL.Scheme == "http"
}

func (d *direct) newLane() *lane {
	l := new(lane)
	l.cancel = func() {
		l.hangUp()
		l.watching.Done()
	}
	l.client = fasthttp.HostClient{
		Addr: d.address, MaxConns: 1, MaxIdleConnDuration: idleLimit, MaxIdemponentCallAttempts: 1,
		StreamResponseBody: true, DisablePathNormalizing: true, ReadBufferSize: directBuffer, SecureErrorLogMessage: true,
		Dial: func(string) (net.Conn, error) { return d.connect(l) },
	}
	return l
}

// connect gives a lane its conn only once a request can be sent on it.
func (d *direct) connect(l *lane) (net.Conn, error) {
	l.conn.Store(nil)
	conn, err := d.pool.dial(l.ctx, "tcp", d.address)
	if err != nil {
		return nil, err
	}
	if l.conn.Store(conn.(*pooledConn)); l.ctx.Err() != nil {
		l.hangUp()
	}
	return conn, nil
}

func (l *lane) hangUp() {
	if conn := l.conn.Load(); conn != nil {
		_ = conn.Close()
	}
}

// usable reports whether the connection will do for another request.
func (l *lane) usable(once bool) bool {
	conn, idle := l.conn.Load(), time.Since(l.idleSince)
	if conn == nil || once && idle >= freshLimit {
		return false
	}
	return !once && idle < justUsed || quiet(conn.Conn)
}

// take returns the lane that was last used, with its connection if that will do.
func (d *direct) take(once bool) *lane {
	d.mu.Lock()
	if len(d.idle) == 0 {
		d.mu.Unlock()
		return d.newLane()
	}
	l := d.idle[len(d.idle)-1]
	d.idle = d.idle[:len(d.idle)-1]
	d.mu.Unlock()
	if !l.usable(once) {
		l.client.CloseIdleConnections()
	}
	return l
}

func (d *direct) put(l *lane) {
	l.ctx, l.idleSince = nil, time.Now()
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.idle) < maxIdleConnections {
		d.idle = append(d.idle, l)
	} else {
		l.client.CloseIdleConnections()
	}
}

// close lets fasthttp's background work end.
func (d *direct) close() {
	if d == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, l := range d.idle {
		l.client.CloseIdleConnections()
	}
}

func (l *lane) load(m Message) {
	l.request.Reset()
	header := &l.request.Header
	header.SetMethod(m.Method)
	l.request.SetRequestURI(m.URL.RequestURI())
	for name, values := range m.Header {
		if name == "Cookie" {
			header.DisableSpecialHeader() // fasthttp would respell it, and it may be a credential
		}
		for _, value := range values {
			header.Add(name, value)
		}
		header.EnableSpecialHeader()
	}
	header.SetHost(m.URL.Host)
	l.request.SetBodyRaw(m.Body)
}

// send is Pool.Send for a message that direct takes.
func (d *direct) send(ctx context.Context, m Message) (*http.Response, bool, error) {
	if err := ctx.Err(); err != nil {
		return nil, false, err
	}
	l := d.take(m.Once)
	l.ctx = ctx
	l.load(m)

	l.watching.Add(1)
	body := &directBody{owner: d, lane: l, stop: context.AfterFunc(ctx, l.cancel)}
	err := l.client.Do(&l.request, &l.response)
	sent := l.conn.Load() != nil
	if err != nil {
		body.finish()
		return nil, sent, err
	}
	response := &http.Response{
		StatusCode: l.response.StatusCode(), ContentLength: max(int64(l.response.Header.ContentLength()), -1),
		Header: make(http.Header, len(m.Reads)), Body: body,
	}
	l.response.Header.SetNoDefaultContentType(true)
	if l.copyHeaders(response.Header, m.Reads...); response.StatusCode >= http.StatusBadRequest {
		l.copyHeaders(response.Header, headerChallenge, headerRetryAfter)
	}
	if body.stream = l.response.BodyStream(); body.stream == nil || response.ContentLength == 0 {
		body.stream = http.NoBody
		body.finish()
	}
	return response, true, nil
}

func (l *lane) copyHeaders(to http.Header, names ...string) {
	for _, name := range names {
		for _, value := range l.response.Header.PeekAll(name) {
			if len(value) > 0 {
				to[name] = append(to[name], string(value))
			}
		}
	}
}

// directBody frees its lane when it is read to its end. Close may interrupt a Read.
type directBody struct {
	owner    *direct
	lane     *lane
	stream   io.Reader
	stop     func() bool // ends the watch on the request's context
	finished atomic.Bool
	ended    error
}

func (b *directBody) Read(p []byte) (n int, err error) {
	if b.ended != nil {
		return 0, b.ended
	}
	if n, b.ended = b.stream.Read(p); b.ended != nil {
		b.finish()
	}
	return n, b.ended
}

func (b *directBody) Close() error {
	b.finish()
	return nil
}

func (b *directBody) finish() {
	if b.finished.Swap(true) {
		return
	}
	if b.stop() {
		b.lane.watching.Done()
	}
	b.lane.watching.Wait()
	_ = b.lane.response.CloseBodyStream() // it keeps the connection only if the body was read whole
	if b.lane.ctx.Err() != nil {
		b.lane.client.CloseIdleConnections()
	}
	b.owner.put(b.lane)
}
