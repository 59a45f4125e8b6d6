package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// sdkExchange is an exchange as the SDK's middleware finds it.
type sdkExchange struct {
	*exchange
	// own is set for a request of an ownMethod, and passed once the SDK has found it valid.
	own, passed bool
}

type exchangeKey struct{}

var errInternal = &jsonrpc.Error{Code: codeInternal, Message: "Internal error."}

// survive is deferred on goroutines that net/http does not guard, so that one
// request's panic does not end every other.
func (x *exchange) survive() {
	if cause := recover(); cause != nil {
		x.logger.Error("a request ended in a panic", "request", x.request.ID, "stack", string(debug.Stack()))
	}
}

// newSDK builds the one SDK server. It holds no tools: it judges requests, and
// its middleware fits the handshake to each caller.
func (s *Server) newSDK() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "connecta"}, nil)
	addSkillMethods(server)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			x := ctx.Value(exchangeKey{}).(*sdkExchange)
			defer x.survive()
			err = errInternal // stands only after a panic
			if x.passed = x.own; x.passed {
				return &mcp.CallToolResult{}, nil // never sent
			}
			result, err = next(ctx, method, request)
			x.introduce(result)
			return result, err
		}
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true,
		// Both are checked before a body is read, by rules that know publicUrl.
		DisableLocalhostProtection: true, MaxRequestBodyBytes: -1,
	})
}

// askSDK hands the SDK a request in the strict form that it needs.
func (x *exchange) askSDK(ctx context.Context, message rawjson.Value) (*sdkExchange, *recorder) {
	inner := &sdkExchange{exchange: x, own: ownMethodOf(message.Get("method")) != nil}
	request := x.http.Clone(context.WithValue(ctx, exchangeKey{}, inner))
	request.Body = io.NopCloser(bytes.NewReader(withID(message, []byte("0")))) // the SDK would round a large id
	request.Header.Set("Accept", acceptBoth)
	request.Header.Set("Content-Type", mediaJSON)
	request.Header.Del("Last-Event-ID")
	answer := newRecorder()
	x.sdk.ServeHTTP(answer, request)
	return inner, answer
}

// serveBySDK gives the client the SDK's answer in a form that it accepts.
func (x *exchange) serveBySDK(message rawjson.Value) {
	ctx, cancel := x.withLifetime(x.http.Context())
	defer cancel()
	id := idOf(message)
	inner, answer := x.askSDK(ctx, message)
	switch {
	case inner.passed:
		x.serveOwn(ownMethodOf(message.Get("method")), id, message.Get("params"))
	case errors.Is(context.Cause(ctx), errLifetime):
		x.refuseMessage(id, outlived)
	case answer.body.Len() == 0:
		x.w.WriteHeader(answer.status)
	case !strings.HasPrefix(answer.header.Get("Content-Type"), mediaJSON):
		words := call.Clip(strings.TrimSpace(answer.body.String()), call.EchoBytes)
		x.refuseMessage(id, refusal{status: answer.status, Code: codeInvalidRequest, Message: words})
	default:
		body := bytes.TrimSpace(answer.body.Bytes())
		if method := message.Get("method"); method.Is("initialize") || method.Is("server/discover") {
			// The SDK's type cannot say false. No string matches, as its quotes are escaped.
			body = bytes.Replace(body, []byte(`"tools":{}`), []byte(`"tools":{"listChanged":false}`), 1)
		}
		answered := rawjson.Trusted(body).Indexed()
		code, _ := answered.Get("error").Get("code").Int()
		if x.rpcCode = int(code); code == 0 && message.Get("method").Is("initialize") {
			x.nameClient()
		}
		x.respond(answer.status, withID(answered, id))
	}
}

func withID(message rawjson.Value, id []byte) []byte {
	out := append(make([]byte, 0, len(message.Raw)+len(id)), '{')
	for _, member := range message.Children() {
		value := member.Raw
		if member.Name() == "id" {
			value = id
		}
		out = append(append(append(rawjson.AppendString(out, member.Name()), ':'), value...), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}

type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func newRecorder() *recorder { return &recorder{header: http.Header{}, status: http.StatusOK} }

func (r *recorder) Header() http.Header         { return r.header }
func (r *recorder) WriteHeader(status int)      { r.status = status }
func (r *recorder) Write(p []byte) (int, error) { return r.body.Write(p) }

// introduce fills the handshake of either era with what this caller reaches.
func (x *sdkExchange) introduce(result mcp.Result) {
	face := x.request.Surface()
	capabilities := &mcp.ServerCapabilities{
		Tools: &mcp.ToolCapabilities{}, Resources: &mcp.ResourceCapabilities{},
		Extensions: map[string]any{
			"dev.connecta/endpoint":          json.RawMessage(rawjson.Marshal(face.Facts)),
			"io.modelcontextprotocol/skills": struct{}{},
		},
	}
	info := x.Deployment.ServerInfo()
	self := &mcp.Implementation{Name: info.Name, Version: info.Version, Title: info.Title, WebsiteURL: info.WebsiteURL}
	switch result := result.(type) {
	case *mcp.InitializeResult:
		if result != nil {
			result.Instructions, result.Capabilities, result.ServerInfo = face.Instructions, capabilities, self
		}
	case *mcp.DiscoverResult:
		if result != nil {
			result.Instructions, result.Capabilities, result.Meta = face.Instructions, capabilities, mcp.Meta{metaServerInfo: self}
			result.TTLMs, result.CacheScope = int(commands.MetaCacheTime.Milliseconds()), "private"
		}
	}
}
