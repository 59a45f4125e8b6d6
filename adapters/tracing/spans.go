package tracing

import (
	"context"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
)

// maxStateBytes is the longest tracestate that W3C Trace Context asks to have passed on.
const maxStateBytes = 512

var (
	serverKind = trace.WithSpanKind(trace.SpanKindServer)
	clientKind = []trace.SpanStartOption{trace.WithSpanKind(trace.SpanKindClient)}
)

// StartRequest begins the span of one MCP message, from the request's arrival.
// Its parent is the caller's context in _meta or, failing that, in the headers.
// With both, the headers' is linked. The function ends it, with a failure's code or "".
func (t *Tracer) StartRequest(ctx context.Context, r *commands.Request, method, tool string, meta, header call.Trace) (context.Context, func(failure string)) {
	options := []trace.SpanStartOption{serverKind, trace.WithTimestamp(r.Arrived)}
	parent, transport := read(meta), read(header)
	if !parent.IsValid() {
		parent = transport
	} else if transport.IsValid() && transport.SpanID() != parent.SpanID() {
		options = append(options, trace.WithLinks(trace.Link{SpanContext: transport}))
	}
	if parent.IsValid() {
		ctx = trace.ContextWithRemoteSpanContext(ctx, parent)
	}
	ctx, s := t.tracer.Start(ctx, strings.TrimSpace(method+" "+tool), options...)
	if r.Trace = traceOf; s.IsRecording() {
		s.SetAttributes(given("mcp.method.name", method, "gen_ai.tool.name", tool, "connecta.request.id", r.ID, "connecta.pool", r.Endpoint.Pool)...)
	}
	return ctx, func(failure string) { end(s, failure) }
}

// read returns an invalid context for one that is malformed.
func read(t call.Trace) trace.SpanContext {
	if t.Parent == "" {
		return trace.SpanContext{}
	} else if len(t.State) > maxStateBytes {
		t.State = ""
	}
	carrier := propagation.MapCarrier{"traceparent": t.Parent, "tracestate": t.State}
	return trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
}

// StartCall implements commands.Tracer.
func (t *Tracer) StartCall(ctx context.Context) commands.Span {
	_, s := t.tracer.Start(ctx, "call", clientKind...)
	return span{s, "connecta.attempts"}
}

// StartProgram implements commands.Tracer.
func (t *Tracer) StartProgram(ctx context.Context) (context.Context, commands.Span) {
	ctx, s := t.tracer.Start(ctx, "program")
	return ctx, span{s, "connecta.host_calls"}
}

type span struct {
	span    trace.Span
	sentKey string
}

func (s span) Trace() call.Trace { return written(s.span.SpanContext()) }

func traceOf(ctx context.Context) call.Trace { return written(trace.SpanContextFromContext(ctx)) }

// written is a span's context in the form of W3C Trace Context.
func written(c trace.SpanContext) call.Trace {
	if !c.IsValid() {
		return call.Trace{}
	}
	flags := c.TraceFlags() & (trace.FlagsSampled | trace.FlagsRandom) // the others are reserved
	return call.Trace{Parent: "00-" + c.TraceID().String() + "-" + c.SpanID().String() + "-" + flags.String(), State: c.TraceState().String()}
}

func (s span) End(r commands.Report) {
	if !s.span.IsRecording() {
		return
	}
	if r.Tool != "" {
		s.span.SetName("call " + r.Connector + "." + r.Tool)
	}
	attributes := append(
		given("connecta.connector", r.Connector, "gen_ai.tool.name", r.Tool, "connecta.classification", string(r.Class),
			"connecta.source", string(r.Source), "connecta.outcome", string(r.Outcome), "connecta.write_outcome", string(r.WriteOutcome)),
		attribute.Int(s.sentKey, r.Sent),
		attribute.Float64("connecta.queued_seconds", r.Queued.Seconds()),
	)
	if r.Downstream > 0 {
		attributes = append(attributes, attribute.Float64("connecta.downstream_seconds", r.Downstream.Seconds()))
	}
	s.span.SetAttributes(attributes...)
	end(s.span, string(r.Code))
}

func end(s trace.Span, failure string) {
	if failure != "" {
		s.SetAttributes(attribute.String("error.type", failure))
		s.SetStatus(codes.Error, "")
	}
	s.End()
}

// given makes attributes of the pairs of key and value that have a value.
func given(pairs ...string) []attribute.KeyValue {
	attributes := make([]attribute.KeyValue, 0, len(pairs))
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			attributes = append(attributes, attribute.String(pairs[i], pairs[i+1]))
		}
	}
	return attributes
}
