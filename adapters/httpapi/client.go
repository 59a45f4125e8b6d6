// Package httpapi serves an HTTP API as a connector: a guarded transport, the
// tools that a configuration declares, and a place for a hatch's.
//
// Every request goes through the transport, which alone knows the credential.
// It sends nothing that is not under the base URL, follows no redirect, sends a
// write once, and reads no more than a fixed size. Every error is a *call.Fault.
package httpapi

import (
	"context"
	"net/http"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

// Send sends one request on behalf of a call. Its error is a *call.Fault, which
// the tool must return as it is. The answer lasts until the tool returns.
type Send func(ctx context.Context, r Request) (*Answer, error)

// Hatch is the tools that serve an API from its description.
type Hatch interface {
	ListTools(ctx context.Context) (catalog.Listing, error)
	// CallTool returns a tool result, such as JSONResult makes. It turns a call
	// down with call.Refusal. A write comes twice: first as a rehearsal, in which
	// send only checks the request.
	CallTool(ctx context.Context, out call.Outbound, send Send) (rawjson.Value, error)
	Close()
}

// Options are a Client's surroundings. All are optional.
type Options struct {
	UserAgent string
	// Token gives the access token of an OAuth grant.
	Token func() string
	Hatch Hatch
}

// Client reaches one API with one credential. It is safe for concurrent use.
type Client struct {
	transport *transport
	api       *settings.API
	declared  map[string]*declaredTool
	hatch     Hatch
}

// New returns a client that connects on first use.
func New(connector settings.Connector, o Options) *Client {
	c := &Client{transport: newTransport(connector, o), api: connector.API, declared: map[string]*declaredTool{}, hatch: o.Hatch}
	for _, tool := range connector.API.Tools {
		c.declared[tool.Name] = newDeclaredTool(tool)
	}
	return c
}

// ListTools returns the declared tools, then the hatch's. It asks the API nothing.
func (c *Client) ListTools(ctx context.Context) (listing catalog.Listing, err error) {
	if c.hatch != nil {
		if listing, err = c.hatch.ListTools(ctx); err != nil {
			return catalog.Listing{}, err
		}
	}
	definitions := make([][]byte, 0, len(c.api.Tools)+len(listing.Definitions))
	for _, tool := range c.api.Tools {
		definitions = append(definitions, tool.Definition)
	}
	listing.Definitions = append(definitions, listing.Definitions...)
	return listing, nil
}

// rehearsed ends a rehearsal whose request would have been sent.
var rehearsed error = &call.Fault{Cause: call.Refused}

// CallTool runs one tool. A rehearsal that finds nothing wrong has no result.
func (c *Client) CallTool(ctx context.Context, out call.Outbound) (result rawjson.Value, err error) {
	var answer *Answer
	defer func() { answer.release() }()
	send := func(ctx context.Context, r Request) (_ *Answer, err error) {
		answer, err = c.transport.send(ctx, &r, &out)
		return answer, err
	}
	switch tool := c.declared[out.Tool]; {
	case tool != nil:
		result, err = tool.call(ctx, rawjson.Trusted(out.Arguments), send)
	case c.hatch != nil:
		result, err = c.hatch.CallTool(ctx, out, send)
	default:
		err = call.Refusal(call.Errorf(call.UnknownTool, "The connector no longer has this tool."))
	}
	if err == rehearsed { //nolint:errorlint // it is never wrapped
		return rawjson.Value{}, nil
	}
	return result, err
}

// TestCredential reads the connector's test path.
func (c *Client) TestCredential(ctx context.Context) error {
	_, err := c.transport.send(ctx, &Request{Method: http.MethodGet, Path: c.api.TestPath}, &call.Outbound{})
	return err
}

// Request refuses: an API has nothing but tools.
func (c *Client) Request(context.Context, string, []byte, call.Trace) (rawjson.Value, error) {
	return rawjson.Value{}, call.Refusal(call.Errorf(call.UnsupportedCapability, "An HTTP API has only tools."))
}

// Capabilities says as an MCP server would that there are only tools.
func (c *Client) Capabilities(context.Context) (rawjson.Value, error) {
	return rawjson.Trusted([]byte(`{"tools":{}}`)), nil
}

// RecentOutput is empty, since there is no child.
func (c *Client) RecentOutput() []string { return nil }

// Close ends the connections. Requests still in flight fail.
func (c *Client) Close() {
	c.transport.pool.Close()
	if c.hatch != nil {
		c.hatch.Close()
	}
}
