package downstream

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/adapters/downstream/framing"
	"github.com/connecta/connecta/domain/call"
)

// legacySSE is the link over the HTTP+SSE transport of 2024-11-05: requests
// are posted to an endpoint, and all replies arrive on one event stream.
type legacySSE struct {
	*mux
	remote   *remote
	endpoint *url.URL
}

// connectSSE also reports whether the server showed itself to speak this transport.
func (c *Client) connectSSE() (s *session, isSSE bool, fault *call.Fault) {
	s = c.newSession()
	giveUp := time.AfterFunc(c.handshakeLimit(), func() { s.cancel(nil) })
	defer giveUp.Stop()
	response, fault := c.remote.openStream(s.ctx, c.remote.url, c.remote.header, "") //nolint:bodyclose // closed below, on each path
	if fault != nil {
		s.cancel(nil)
		return nil, false, fault
	}
	events := framing.NewEvents(response.Body, c.options.MaxReplyBytes, framing.Cursor{})
	l := &legacySSE{remote: c.remote}
	if isSSE, fault = l.findEndpoint(s.ctx, events, response.Request.URL); fault != nil {
		s.cancel(nil)
		_ = response.Body.Close()
		return nil, isSSE, fault
	}
	l.mux = newMux(s, func(ctx context.Context, r *request) *call.Fault {
		return l.remote.notify(ctx, l.message(r.body, r.tool.WriteLike))
	})
	s.attach(l)
	go func() {
		defer response.Body.Close()
		l.read(events)
	}()
	return s, true, s.establish(false)
}

func (l *legacySSE) findEndpoint(ctx context.Context, events *framing.Events, base *url.URL) (isSSE bool, fault *call.Fault) {
	for {
		event, err := events.Next()
		if err != nil {
			return false, connpool.Broken(ctx, err, true)
		}
		if event.Name != "endpoint" {
			continue
		}
		l.endpoint, err = base.Parse(strings.TrimSpace(string(event.Data)))
		if err != nil || event.Oversized || !sharesCredentials(l.endpoint, base) {
			return true, malformed("the server's message endpoint is not on its own origin")
		}
		return true, nil
	}
}

func (l *legacySSE) read(events *framing.Events) {
	defer events.Release()
	for {
		event, err := events.Next()
		if err != nil {
			l.session.lose(connpool.Broken(l.session.ctx, err, true))
			l.shutdown()
			return
		}
		if event.Name == "" {
			l.deliver(event.Message)
		}
	}
}

func (l *legacySSE) message(body []byte, once bool) connpool.Message {
	return connpool.Message{Method: http.MethodPost, URL: l.endpoint, Header: l.remote.header, Body: body, Once: once}
}

func (l *legacySSE) post(ctx context.Context, body []byte) *call.Fault {
	return l.remote.notify(ctx, l.message(body, false))
}

// hasSessionID holds because the endpoint names the session.
func (l *legacySSE) hasSessionID() bool { return true }

func (l *legacySSE) close() { <-l.done }
