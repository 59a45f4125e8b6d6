package mcpserver

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/connecta/connecta/domain/rawjson"
)

// ownMethod is one that we answer ourselves. The SDK at most judges its request.
type ownMethod struct {
	name string
	// texts and objects are the members that its params may have, besides _meta.
	texts, objects []string
	// subject is the member that it must have, and that Mcp-Name repeats.
	subject string
}

var ownMethods = []ownMethod{
	{name: methodCall, texts: []string{"name", "requestState"}, objects: []string{"arguments", "inputResponses"}, subject: "name"},
	{name: methodPing},
	{name: "tools/list", texts: []string{"cursor"}},
	{name: "resources/list", texts: []string{"cursor"}},
	{name: "resources/templates/list", texts: []string{"cursor"}},
	{name: "resources/read", texts: []string{"uri"}, subject: "uri"},
	{name: "skills/list", texts: []string{"cursor"}},
	{name: "skills/get", texts: []string{"uri"}},
}

// ownMethodOf returns nil for any other method.
func ownMethodOf(method rawjson.Value) *ownMethod {
	for i := range ownMethods {
		if method.Is(ownMethods[i].name) {
			return &ownMethods[i]
		}
	}
	return nil
}

// isServed is false of a method that the SDK would answer, for a client of the
// 2025 revisions, with a bare HTTP 400 that ends its session.
func isServed(method rawjson.Value) bool {
	return ownMethodOf(method) != nil || slices.ContainsFunc([]string{"initialize", "server/discover", "logging/setLevel"}, method.Is)
}

// serveOwn answers a request that is known to be valid.
func (x *exchange) serveOwn(method *ownMethod, id []byte, params rawjson.Value) {
	if method.name == methodCall {
		x.serveCall(id, params)
		return
	}
	ctx, cancel := x.withLifetime(x.http.Context())
	defer cancel()
	var refused *refusal
	b := slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`))
	switch method.name {
	case methodPing:
		b = append(b, "{}"...)
	case "tools/list":
		b, refused = x.appendTools(ctx, b)
	default:
		b, refused = x.appendSkills(ctx, b, method.name, params)
	}
	switch {
	case errors.Is(context.Cause(ctx), errLifetime):
		x.refuseMessage(id, outlived)
	case refused != nil:
		x.refuseMessage(id, *refused)
	default:
		x.respond(http.StatusOK, append(b, '}'))
	}
}

// appendCacheable adds an object, which has a member, as a result that its
// caller alone may keep for a while.
func (x *exchange) appendCacheable(b, object []byte, lifetime time.Duration) []byte {
	const closing = 512
	b = append(slices.Grow(b, len(object)+closing), object[:len(object)-1]...)
	return x.closeCacheable(b, lifetime)
}

func (x *exchange) closeCacheable(b []byte, lifetime time.Duration) []byte {
	return x.closeResult(strconv.AppendInt(append(b, `,"cacheScope":"private","ttlMs":`...), lifetime.Milliseconds(), 10), "")
}

func (x *exchange) appendTools(ctx context.Context, b []byte) ([]byte, *refusal) {
	b, lifetime, err := x.Discovery.AppendTools(ctx, x.request, append(b, `{"tools":`...))
	if err != nil {
		return nil, &refusal{status: http.StatusOK, Code: codeInternal, Message: err.Error()}
	}
	return x.closeCacheable(b, lifetime), nil
}
