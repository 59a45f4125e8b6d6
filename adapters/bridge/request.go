package bridge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

// A gateway that is restarting gets dialPatience to take connections again.
const (
	dialPatience = 3 * time.Second
	dialRetry    = 100 * time.Millisecond
)

var (
	fixedHeaders = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, " + connpool.EventStream}, "User-Agent": {"connecta-stdio"}}
	readHeaders  = []string{"Content-Type"}
)

// exchange is one line from the client, and the POST that carries it.
type exchange struct {
	*relay
	message rawjson.Value
	line    []byte

	ctx context.Context
	end context.CancelFunc
	// cancelled means that the client must hear no more of this request.
	cancelled atomic.Bool
}

func (r *relay) newExchange(ctx context.Context, message rawjson.Value, line []byte) *exchange {
	x := &exchange{relay: r, message: message, line: line}
	x.ctx, x.end = context.WithCancel(ctx)
	if idOf(message) != nil && wantsAnswer(message) {
		r.cancellable.Store(idKey(message.Get("id")), x)
	}
	return x
}

func (x *exchange) run() {
	defer x.end()
	defer x.cancellable.CompareAndDelete(idKey(x.message.Get("id")), x)
	response, err := x.send()
	if err != nil {
		x.fail(failure(codeInternal, "%v", err))
		return
	}
	defer response.Body.Close()
	x.receive(response)
}

// send tries again only where the message provably went unread: no connection
// was made, HTTP/2 declined it, or the token was refused and another is at hand.
func (x *exchange) send() (*http.Response, error) {
	to, err := x.gateways.current(x.ctx)
	for began, renewed := time.Now(), false; err == nil; {
		var response *http.Response
		var sent bool
		switch response, sent, err = x.post(to); {
		case err == nil && response.StatusCode == http.StatusUnauthorized && !renewed:
			next, _ := x.gateways.locate(x.ctx, true)
			if next.URL == "" || next == to {
				return response, nil
			}
			_ = response.Body.Close()
			to, renewed = next, true
		case err == nil:
			return response, nil
		case sent && !connpool.Declined(err):
			return nil, lost(err)
		case errors.Is(err, errMoved):
			to, err = x.gateways.current(x.ctx)
		case (sent || neverConnected(err)) && x.ctx.Err() == nil && time.Since(began) < dialPatience:
			time.Sleep(dialRetry)
			to, err = x.gateways.locate(x.ctx, false)
		}
	}
	return nil, fmt.Errorf("the gateway cannot be reached, and nothing was sent: %w", err)
}

func neverConnected(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && (failed.Op == "dial" || failed.Op == "proxyconnect")
}

func lost(cause error) error {
	return fmt.Errorf("no answer came from the gateway (%w). The request may have run: check before you send a write again", cause)
}

func (x *exchange) post(to Endpoint) (response *http.Response, sent bool, err error) {
	gateway, err := x.gateways.at(to.URL)
	if err != nil {
		return nil, false, err
	}
	header := maps.Clone(fixedHeaders)
	set := func(name, value string) {
		if value != "" {
			header[name] = []string{value}
		}
	}
	set("Mcp-Session-Id", x.session)
	if to.Token != "" {
		set("Authorization", "Bearer "+to.Token)
	}
	method, params := x.message.Get("method").Text(), x.message.Get("params")
	if version := x.ownVersion(); version != "" {
		set("Mcp-Protocol-Version", call.EncodeHeader(version))
		set("Mcp-Method", call.EncodeHeader(method))
		set("Mcp-Name", call.EncodeHeader(cmp.Or(params.Get("name").Text(), params.Get("uri").Text())))
	} else if agreed := x.version.Load(); agreed != nil && method != "initialize" {
		set("Mcp-Protocol-Version", call.EncodeHeader(*agreed))
	}
	return gateway.Send(x.ctx, connpool.Message{Method: http.MethodPost, URL: gateway.url, Header: header, Body: x.line, Reads: readHeaders})
}

// ownVersion is the revision that a request names itself, as from 2026-07-28.
func (x *exchange) ownVersion() string {
	return x.message.Get("params").Get("_meta").Get("io.modelcontextprotocol/protocolVersion").Text()
}
