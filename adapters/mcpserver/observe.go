package mcpserver

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// Tracer begins the span of a message, given the caller's trace context in _meta and in the headers.
type Tracer interface {
	StartRequest(ctx context.Context, r *commands.Request, method, tool string, meta, header call.Trace) (_ context.Context, end func(failure string))
}

// Observers are told of the endpoint's work.
type Observers struct {
	// Tracer is nil when tracing is off.
	Tracer Tracer
	// Refusals counts the answers that are HTTP errors, by status.
	Refusals *commands.Tally[int]
}

// account is what an exchange keeps for the observers.
type account struct {
	// id is the value of the response's header, which so needs no allocation.
	id [1]string
	// rpcCode is that of a JSON-RPC error in the answer.
	rpcCode    int
	toolFailed bool
}

// identify tells the caller its request's id, and returns it.
func (x *exchange) identify(id string) string {
	x.id[0] = id
	x.w.Header()[web.RequestIDHeader] = x.id[:]
	return id
}

// noteRefusal counts an answer that is an HTTP error.
func (x *exchange) noteRefusal(status int) {
	x.Refusals.Add(status, 1)
	if x.logger.Enabled(x.http.Context(), slog.LevelDebug) {
		x.logger.Debug("a request was answered with an HTTP error", "request", x.id[0], "status", status)
	}
}

// serveMessage answers a message, within a span and with a line in the log if either is wanted.
func (x *exchange) serveMessage(message rawjson.Value) {
	if x.Tracer == nil && !x.logger.Enabled(x.http.Context(), slog.LevelDebug) {
		x.route(message)
		return
	}
	method, tool := x.namesOf(message)
	if x.Tracer != nil {
		meta, header := message.Get("params").Get("_meta"), x.http.Header
		ctx, end := x.Tracer.StartRequest(x.http.Context(), x.request, method, tool,
			call.Trace{Parent: meta.Get("traceparent").Text(), State: meta.Get("tracestate").Text()},
			call.Trace{Parent: strings.Join(header["Traceparent"], ","), State: strings.Join(header["Tracestate"], ",")})
		x.http = x.http.WithContext(ctx)
		defer func() { end(x.failure()) }()
	}
	x.route(message)
	x.logger.Debug("a request was answered", "request", x.request.ID, "method", method, "tool", tool, "pool", x.request.Endpoint.Pool,
		"failure", x.failure(), "duration", time.Since(x.request.Arrived))
}

// namesOf leaves out a name that the caller may have made up.
func (x *exchange) namesOf(message rawjson.Value) (method, tool string) {
	switch method = message.Get("method").Text(); {
	case method == methodCall:
		if name := message.Get("params").Get("name").Text(); x.request.Surface().Own(name) != nil {
			tool = name
		}
	case strings.HasPrefix(method, "notifications/"):
		method = "notification"
	case !isServed(message.Get("method")):
		method = "unknown"
	}
	return method, tool
}

// failure is in the words of OpenTelemetry's conventions for MCP.
func (a *account) failure() string {
	if a.rpcCode != 0 {
		return strconv.Itoa(a.rpcCode)
	} else if a.toolFailed {
		return "tool_error"
	}
	return ""
}
