package mcpserver

import (
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
)

// wellFormed reports whether the thin handler may take a request. It refuses
// nothing: whatever is in any doubt goes to the SDK, which words the error.
func (x *exchange) wellFormed(method *ownMethod, params rawjson.Value) bool {
	if params.Exists() && !every(params, rawjson.Object, method.takes) {
		return false
	}
	subject, meta, header := params.Get(method.subject), params.Get("_meta"), x.http.Header
	if !x.modern {
		return (method.subject == "" || subject.Exists()) && !meta.Get(metaVersion).Exists()
	}
	client := meta.Get(metaClientInfo)
	return meta.Get(metaVersion).Is(modernVersion) && every(meta.Get(metaCapabilities), rawjson.Object, wellFormedCapability) &&
		(!client.Exists() || every(client, rawjson.Object, wellFormedClientMember)) &&
		header.Get(headerMethod) == method.name && method.name != methodPing && // which 2026-07-28 removed
		(method.subject == "" || header.Get(headerName) != "" && subject.Is(header.Get(headerName)))
}

func (m *ownMethod) takes(member rawjson.Value) bool {
	if name := member.Name(); member.Kind() == rawjson.Object {
		return name == "_meta" || slices.Contains(m.objects, name)
	}
	return isString(member) && slices.Contains(m.texts, member.Name())
}

// every reports whether v is of a kind, and each of its members or elements passes a test.
func every(v rawjson.Value, kind rawjson.Kind, passes func(rawjson.Value) bool) bool {
	return v.Kind() == kind && !slices.ContainsFunc(v.Children(), func(child rawjson.Value) bool { return !passes(child) })
}

func wellFormedCapability(capability rawjson.Value) bool {
	return every(capability, rawjson.Object, func(member rawjson.Value) bool {
		if member.Name() == "listChanged" && capability.Name() == "roots" {
			return member.Kind() == rawjson.Bool
		}
		return member.Kind() == rawjson.Object
	})
}

func wellFormedClientMember(member rawjson.Value) bool {
	if member.Name() == "icons" {
		return every(member, rawjson.Array, func(icon rawjson.Value) bool { return every(icon, rawjson.Object, wellFormedIconMember) })
	}
	return isString(member)
}

func wellFormedIconMember(member rawjson.Value) bool {
	if member.Name() == "sizes" {
		return every(member, rawjson.Array, isString)
	}
	return isString(member)
}

func isString(v rawjson.Value) bool { return v.Kind() == rawjson.String }

// serveCall is the thin handler.
func (x *exchange) serveCall(id []byte, params rawjson.Value) {
	in := x.readToolCall(params)
	ctx := x.http.Context()
	writes := x.writesDirectly(in.name)
	if writes && !x.modern {
		// Before 2026-07-28 a dropped connection is no cancellation, and a write
		// that is left to finish has a known outcome.
		ctx = context.WithoutCancel(ctx)
	}
	ctx, cancel := x.withLifetime(ctx)
	defer cancel()
	if !x.modern {
		entry := x.inFlight.add(x.callKey(id), cancel)
		defer x.inFlight.remove(entry)
	}

	var relay *progressRelay
	if token := params.Get("_meta").Get("progressToken"); x.accepts.stream && (token.Kind() == rawjson.String || token.Kind() == rawjson.Number) {
		relay = &progressRelay{exchange: x, token: token.Raw}
		x.request.Progress = relay.send
	}
	reply, refused := x.callTool(ctx, in)
	relay.finish()

	// A write's result is its only account, so it is delivered however late.
	written := writes && refused == nil && !reply.IsError
	switch {
	case !written && errors.Is(context.Cause(ctx), errLifetime):
		x.refuseMessage(id, outlived)
	case refused != nil:
		x.refuseMessage(id, *refused)
	default:
		x.respondWithReply(id, reply)
	}
}

// readToolCall also notes on the request what a 2026-07-28 client says of itself.
func (x *exchange) readToolCall(params rawjson.Value) toolCall {
	in := toolCall{name: params.Get("name").Text(), args: params.Get("arguments")}
	if x.modern {
		meta := params.Get("_meta")
		client := meta.Get(metaClientInfo)
		x.request.Client = call.NewClient(client.Get("name").Text(), client.Get("version").Text())
		in.input.CanContinue, in.input.Elicitation = true, meta.Get(metaCapabilities).Get("elicitation")
		in.input.Responses, in.input.State = params.Get("inputResponses"), params.Get("requestState").Text()
	}
	return in
}

// invalidParams is a protocol error about a request's params, with the status that
// the SDK gives it in each era.
func (x *exchange) invalidParams(message string, data any) *refusal {
	r := &refusal{status: http.StatusOK, Code: codeInvalidParams, Message: message, Data: data}
	if x.modern {
		r.status = http.StatusBadRequest
	}
	return r
}
