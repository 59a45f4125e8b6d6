package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// servedMethods are those that reach the SDK. It would answer any other, from
// a client of the 2025 revisions, with a bare HTTP 400 that ends its session.
var servedMethods = map[string]bool{
	"initialize": true, "server/discover": true, "ping": true, "logging/setLevel": true,
	"tools/list": true, methodCall: true,
	"resources/list": true, "resources/templates/list": true, "resources/read": true,
	"skills/list": true, "skills/get": true,
}

// metaCacheTime is how long a client may keep what follows from the configuration alone.
const metaCacheTime = time.Hour

// sdkExchange is an exchange as the SDK's middleware finds it.
type sdkExchange struct {
	*exchange
	// ctx ends with the HTTP request, which the SDK's own does not in every era.
	ctx context.Context
	// params are the message's own, with their numbers intact.
	params rawjson.Value
	// callPassed is set once the SDK has found a tools/call to be valid.
	callPassed bool
}

type exchangeKey struct{}

var errInternal = refusal{Code: codeInternal, Message: "Internal error."}.rpcError()

// survive is deferred on goroutines that net/http does not guard, so that one
// request's panic does not end every other.
func (x *exchange) survive() {
	if cause := recover(); cause != nil {
		x.logger.Error("a request ended in a panic", "request", x.request.ID, "stack", string(debug.Stack()))
	}
}

// newSDK builds the one SDK server. It holds no tools: its middleware answers
// each caller from that caller's view.
func (s *Server) newSDK() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "connecta"}, nil)
	addSkillMethods(server)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (result mcp.Result, err error) {
			x := ctx.Value(exchangeKey{}).(*sdkExchange)
			defer x.survive()
			err = errInternal // stands only after a panic
			switch method {
			case methodCall:
				x.callPassed = true
				return &mcp.CallToolResult{}, nil
			case "tools/list":
				return x.listTools()
			case "resources/list", "resources/read", "skills/list", "skills/get":
				return x.skillMethod(method, request)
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
	inner := &sdkExchange{exchange: x, ctx: ctx, params: message.Get("params")}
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
	case inner.callPassed:
		x.serveCall(id, inner.params)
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

// rawResult is a result that is already JSON.
type rawResult struct {
	mcp.ResultBase
	json []byte
}

func (r *rawResult) MarshalJSON() ([]byte, error) { return r.json, nil }

// cacheable returns an object, which has a member, as a result that its caller
// alone may keep for a while.
func (x *exchange) cacheable(object []byte, lifetime time.Duration) mcp.Result {
	b := slices.Concat(object[:len(object)-1], []byte(`,"cacheScope":"private","ttlMs":`))
	return &rawResult{json: x.closeResult(strconv.AppendInt(b, lifetime.Milliseconds(), 10), "")}
}

func (r refusal) rpcError() error {
	err := &jsonrpc.Error{Code: int64(r.Code), Message: r.Message}
	if r.Data != nil {
		err.Data = rawjson.Marshal(r.Data)
	}
	return err
}

func (x *sdkExchange) listTools() (mcp.Result, error) {
	listing := commands.Listing{Tools: x.request.Surface().Tools, Lifetime: metaCacheTime}
	if x.request.Endpoint.Native {
		var err error
		if listing, err = x.Discovery.ListNative(x.ctx, x.request); err != nil {
			return nil, refusal{Code: codeInternal, Message: err.Error()}.rpcError()
		}
	}
	return x.cacheable(rawjson.Marshal(map[string]any{"tools": listing.Tools}), listing.Lifetime), nil
}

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
			result.TTLMs, result.CacheScope = int(metaCacheTime.Milliseconds()), "private"
		}
	}
}
