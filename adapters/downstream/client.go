// Package downstream is the gateway's client for MCP servers: child processes
// on stdio, Streamable HTTP in both protocol eras, and the older HTTP+SSE.
//
// Messages stay raw JSON, and each reply is scanned once. Every error is a
// *call.Fault, whose Sent is false only when the request provably never reached
// the server's handler. A write is repeated only after such a fault.
package downstream

import (
	"cmp"
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

const defaultMaxReplyBytes = 8 << 20

// Options are a Client's surroundings. All are optional. The callbacks must
// not block, nor call Close.
type Options struct {
	// Logger is never given a server's own words.
	Logger                    *slog.Logger
	ClientName, ClientVersion string
	// MaxReplyBytes bounds one message from the server. The default is 8 MiB.
	MaxReplyBytes int

	// Token, when set, gives the bearer token of each HTTP request, so that a
	// session and its streams outlast a token.
	Token func() string

	// OnToolsChanged runs when the server says that its tools changed, before
	// any later reply on the same stream is delivered.
	OnToolsChanged func()
	// OnReconnect runs when a child or session has replaced a lost one, or a
	// notification stream has reopened: a change may have gone unannounced.
	OnReconnect func()
	// OnDown runs each time the child exits unasked or fails to start.
	OnDown func(*call.Fault)
	// OnChild runs when a child has started, and when it has ended.
	OnChild func(running bool)
}

// Client reaches one server. It is safe for concurrent use.
type Client struct {
	connector settings.Connector
	options   Options
	host      string
	greeting  greeting
	remote    *remote // nil for a child process
	output    output

	ctx     context.Context // ends on Close
	cancel  context.CancelFunc
	tasks   sync.WaitGroup // what Close waits for
	lastID  atomic.Int64
	current atomic.Pointer[session]
	supervisor
}

// New returns a client that connects on first use.
func New(connector settings.Connector, o Options) *Client {
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler)).With("connector", connector.ID)
	o.ClientName, o.ClientVersion = cmp.Or(o.ClientName, "connecta"), cmp.Or(o.ClientVersion, "dev")
	o.MaxReplyBytes = cmp.Or(o.MaxReplyBytes, defaultMaxReplyBytes)
	if o.OnToolsChanged == nil {
		o.OnToolsChanged = func() {}
	}
	if o.OnReconnect == nil {
		o.OnReconnect = func() {}
	}
	if o.OnDown == nil {
		o.OnDown = func(*call.Fault) {}
	}
	if o.OnChild == nil {
		o.OnChild = func(bool) {}
	}
	c := &Client{connector: connector, options: o, greeting: newGreeting(o.ClientName, o.ClientVersion)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	if connector.Stdio != nil {
		c.host = executableName(connector.Stdio)
	} else {
		c.remote = newRemote(connector.Remote, o.ClientName+"/"+o.ClientVersion, c.handshakeLimit())
		c.host, c.remote.token = c.remote.host(), o.Token
	}
	return c
}

// CallTool returns the result of one tools/call, whatever its resultType or
// isError. Only ctx limits how long it may take.
func (c *Client) CallTool(ctx context.Context, out call.Outbound) (rawjson.Value, error) {
	return asError(c.do(ctx, &request{method: methodCall, name: out.Tool, tool: out}))
}

// Request sends any other request, which must be safe to repeat. Its params
// are a JSON object, or nil.
func (c *Client) Request(ctx context.Context, method string, params []byte, trace call.Trace) (rawjson.Value, error) {
	r, fault := newRequest(method, params)
	if fault != nil {
		return rawjson.Value{}, c.locate(fault, method)
	}
	r.tool.Trace = trace
	return asError(c.do(ctx, r))
}

// Capabilities returns the object that the server declared.
func (c *Client) Capabilities(ctx context.Context) (rawjson.Value, error) {
	s, fault := c.session(ctx)
	if fault != nil {
		return rawjson.Value{}, fault
	}
	return s.capabilities, nil
}

// RecentOutput returns the last lines, oldest first, that a child wrote
// outside the protocol. They are the server's own words, and not redacted.
func (c *Client) RecentOutput() []string { return c.output.recent() }

// Close ends the session or the child's whole tree, within a few seconds.
// Requests still in flight fail.
func (c *Client) Close() {
	c.stopSupervising()
	c.tasks.Wait()
	if c.remote != nil {
		c.remote.Close()
	}
}

// asError keeps a nil fault from becoming a non-nil error.
func asError(result rawjson.Value, fault *call.Fault) (rawjson.Value, error) {
	if fault != nil {
		return rawjson.Value{}, fault
	}
	return result, nil
}

// pause waits, and reports whether ctx outlasted the wait.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
