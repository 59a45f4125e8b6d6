package mcpserver

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	headerVersion = "Mcp-Protocol-Version"
	headerMethod  = "Mcp-Method"
	headerName    = "Mcp-Name"

	modernVersion = "2026-07-28"

	methodCall      = "tools/call"
	methodPing      = "ping"
	methodListen    = "subscriptions/listen"
	methodCancelled = "notifications/cancelled"

	maxListenBytes = 64 << 10
	// readStall is the listener's own bound on reading a request.
	readStall = time.Minute
)

// versions are the revisions served, newest first.
var versions = []string{modernVersion, "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}

func (x *exchange) readBody(limit int) ([]byte, bool) {
	r := x.http
	media, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	encoding := r.Header.Get("Content-Encoding")
	if life := x.request.Config.Limits.Requests.MaxDuration; life < readStall {
		_ = http.NewResponseController(x.w).SetReadDeadline(x.request.Arrived.Add(life))
	}
	switch x.accepts = parseAccept(r.Header["Accept"]); {
	case r.ContentLength > int64(limit):
		x.refuse(tooLarge)
		return nil, false
	case !strings.EqualFold(strings.TrimSpace(media), mediaJSON), encoding != "" && !strings.EqualFold(encoding, "identity"):
		x.refuse(jsonOnly)
		return nil, false
	case x.accepts == accepts{}:
		x.refuse(unacceptable)
		return nil, false
	}
	switch body, err := connpool.ReadBody(r.Body, r.ContentLength, limit); {
	case errors.Is(err, connpool.ErrTooLarge):
		x.refuse(tooLarge)
	case errors.Is(err, os.ErrDeadlineExceeded):
		x.refuse(slowBody)
	case err != nil:
		x.refuse(badRequest(codeParse, "The request body ended early."))
	default:
		return bytes.TrimPrefix(body, []byte("\uFEFF")), true
	}
	return nil, false
}

// refusedListen answers subscriptions/listen: no list that we serve changes.
func (x *exchange) refusedListen(body []byte) bool {
	message, err := rawjson.ParseStrict(body)
	if err != nil || !message.Get("method").Is(methodListen) {
		return false
	}
	x.modern = true
	x.refuseMethod(message)
	return true
}

func (x *exchange) refuseMethod(message rawjson.Value) {
	r := refusal{status: http.StatusOK, Code: codeMethodNotFound, Message: fmt.Sprintf("Method not found: %q.", call.Clip(message.Get("method").Text(), 128))}
	if x.modern {
		r.status = http.StatusNotFound
	}
	x.refuseMessage(idOf(message), r)
}

// idOf returns a message's id as it was written, if it has a legal one.
func idOf(message rawjson.Value) []byte {
	if id := message.Get("id"); id.Kind() == rawjson.String || id.Kind() == rawjson.Number {
		return id.Raw
	}
	return nil
}

// serve answers an admitted request's body.
func (x *exchange) serve(body []byte) {
	message, err := rawjson.ParseStrict(body)
	if err != nil {
		x.refuse(badRequest(codeParse, "The body is not acceptable JSON: "+call.Clip(err.Error(), call.EchoBytes)))
		return
	}
	version := x.http.Header.Get(headerVersion)
	x.modern = version == modernVersion
	decodeNameHeader(x.http.Header)
	switch {
	case version != "" && !slices.Contains(versions, version):
		x.refuseMessage(idOf(message), unsupportedVersion(version))
	case message.Kind() == rawjson.Array:
		x.serveBatch(version, message.Children())
	default:
		x.serveMessage(message)
	}
}

func (x *exchange) route(message rawjson.Value) {
	method, id := message.Get("method"), idOf(message)
	switch own := ownMethodOf(method); {
	case !message.Get("jsonrpc").Is("2.0"):
		x.refuseMessage(id, badRequest(codeInvalidRequest, `A message is an object with "jsonrpc": "2.0".`))
	case !method.Exists() && (message.Get("result").Exists() || message.Get("error").Exists()):
		x.w.WriteHeader(http.StatusAccepted) // a response, though we asked nothing
	case method.Kind() != rawjson.String:
		x.refuseMessage(id, badRequest(codeInvalidRequest, "A request names its method in a string."))
	case id == nil && strings.HasPrefix(method.Text(), "notifications/"):
		if method.Is(methodCancelled) {
			x.inFlight.cancel(x.callKey(message.Get("params").Get("requestId").Raw))
		}
		x.w.WriteHeader(http.StatusAccepted)
	case id == nil:
		x.refuse(badRequest(codeInvalidRequest, "A request needs an id that is a string or a number."))
	case own != nil && x.wellFormed(own, message.Get("params")):
		x.serveOwn(own, id, message.Get("params"))
	case !isServed(method):
		x.refuseMethod(message)
	default:
		x.serveBySDK(message)
	}
}

// decodeNameHeader undoes the base64 form of Mcp-Name, which the SDK would
// compare as it stands.
func decodeNameHeader(header http.Header) {
	if name, encoded := call.DecodeHeader(header.Get(headerName)); encoded {
		header.Set(headerName, name)
	}
}
