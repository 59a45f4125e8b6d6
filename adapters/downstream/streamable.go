package downstream

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	headerSession = "Mcp-Session-Id"
	headerVersion = "Mcp-Protocol-Version"

	// farewellLimit bounds the DELETE that ends a session.
	farewellLimit = 2 * time.Second
)

// streamable is the link over Streamable HTTP.
type streamable struct {
	session *session
	remote  *remote
	limit   int
	// url is where the handshake's redirects led, so that a write meets none.
	url    atomic.Pointer[url.URL]
	legacy atomic.Pointer[http.Header]
	modern modernHeaders
	// streams is set once the server has answered a call with an event stream.
	streams atomic.Bool
}

func newStreamable(s *session) *streamable {
	r := s.client.remote
	l := &streamable{session: s, remote: r, limit: s.client.options.MaxReplyBytes}
	l.modern.base = withHeaders(r.header, headerVersion, modernVersion)
	l.url.Store(r.url)
	l.legacy.Store(&r.header)
	return l
}

func (l *streamable) exchange(ctx context.Context, r *request) outcome {
	m := connpool.Message{Method: http.MethodPost, URL: l.url.Load(), Header: *l.legacy.Load(), Body: r.body, Once: r.tool.WriteLike}
	if r.modern {
		m.Header = l.modern.of(r)
	}
	m.Header = r.tool.Trace.Headers(m.Header)
	held := hold(ctx, l.streams.Load())
	defer held.release()
	response, fault := l.remote.do(held.ctx, m)
	if fault != nil {
		return held.explain(outcome{fault: fault})
	}
	if response.Request != nil && (r.method == methodInitialize || r.method == methodDiscover) {
		l.url.Store(response.Request.URL)
	}
	if r.method == methodInitialize {
		// Before the body, in which the server may already ping us.
		l.setLegacyHeader(headerSession, response.Header.Get(headerSession))
	}
	var o outcome
	if connpool.IsEventStream(response) {
		o = l.readStream(&held, r, response.Body)
	} else {
		o = l.readJSON(ctx, r, response)
	}
	if r.method == methodInitialize {
		l.setLegacyHeader(headerVersion, o.result.Get("protocolVersion").Text())
	}
	return held.explain(o)
}

func (l *streamable) setLegacyHeader(name, value string) {
	if httpguts.ValidHeaderFieldValue(value) {
		l.legacy.Store(new(withHeaders(*l.legacy.Load(), name, value)))
	}
}

func (l *streamable) readJSON(ctx context.Context, r *request, response *http.Response) outcome {
	defer response.Body.Close()
	body, err := connpool.ReadBody(response.Body, response.ContentLength, l.limit)
	if errors.Is(err, connpool.ErrTooLarge) {
		return outcome{fault: oversized("reply", l.limit, "bytes")}
	} else if err != nil {
		return outcome{fault: connpool.Broken(ctx, err, true)}
	}
	value, err := rawjson.Parse(body)
	if err != nil {
		return outcome{fault: malformed("the reply is not valid JSON")}
	}
	if o, ok := l.deliver(r, value); ok {
		return o
	}
	return outcome{fault: malformed("the reply does not answer the request")}
}

// deliver handles what arrived on a request's response, and returns the
// request's outcome if that was among it.
func (l *streamable) deliver(r *request, value rawjson.Value) (o outcome, ok bool) {
	var one [1]rawjson.Value
	for _, message := range elements(value, &one) {
		if isReply(message) {
			if r.answers(message) {
				o, ok = outcomeOf(message), true
			}
		} else if params, id := progressOf(message); id == r.id && r.tool.Progress != nil {
			r.tool.Progress(params)
		} else if !r.modern || isNothing(message.Get("id")) { // a modern client sends no responses
			l.session.receive(message)
		}
	}
	return o, ok
}

func (l *streamable) post(ctx context.Context, body []byte) *call.Fault {
	return l.remote.notify(ctx, connpool.Message{Method: http.MethodPost, URL: l.url.Load(), Header: *l.legacy.Load(), Body: body})
}

func (l *streamable) hasSessionID() bool { return l.legacy.Load().Get(headerSession) != "" }

func (l *streamable) close() {
	if !l.hasSessionID() || l.session.endedBy().Status == http.StatusNotFound {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewellLimit)
	defer cancel()
	header := withHeaders(*l.legacy.Load(), "Content-Type", "")
	_ = l.remote.notify(ctx, connpool.Message{Method: http.MethodDelete, URL: l.url.Load(), Header: header}) // it expires otherwise
}
