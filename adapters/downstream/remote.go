package downstream

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/connpool"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

const (
	maxRedirects = 5
	// lingerLimit is how long the unneeded rest of a response may take to end.
	lingerLimit = time.Second
)

// readHeaders are the response headers that this package reads.
var readHeaders = []string{"Content-Type", headerSession, "Location"}

// remote is a server's URL, and the rules of every request to it.
type remote struct {
	*connpool.Pool
	url             *url.URL    // nil when the connector's is unusable
	header          http.Header // of a POST, before the protocol's own
	followRedirects bool
	token           func() string // nil without a grant
}

func newRemote(r *settings.Remote, userAgent string, connectLimit time.Duration) *remote {
	request := http.Request{Header: http.Header{"User-Agent": {userAgent}}}
	target, err := url.Parse(r.URL)
	if err != nil || target.Host == "" {
		target = nil
	} else if user := target.User; user != nil {
		password, _ := user.Password()
		request.SetBasicAuth(user.Username(), password)
		target.User = nil
	}
	for _, headers := range []map[string]string{r.Headers, r.AuthHeaders} {
		for name, value := range headers {
			request.Header.Set(name, value)
		}
	}
	header := withHeaders(request.Header, "Content-Type", "application/json", "Accept", "application/json, "+connpool.EventStream)
	return &remote{Pool: connpool.New(target, connectLimit), url: target, header: header, followRedirects: r.SameOriginRedirects}
}

func (r *remote) host() string {
	if r.url == nil {
		return "an invalid URL"
	}
	return r.url.Scheme + "://" + r.url.Host
}

// connectRemote tries Streamable HTTP and then HTTP+SSE, as far as the connector allows.
func (c *Client) connectRemote() (*session, *call.Fault) {
	if c.remote.url == nil {
		return nil, &call.Fault{Cause: call.Unreachable}
	}
	transport := c.connector.Remote.Transport
	if transport == settings.TransportSSE {
		s, _, fault := c.connectSSE()
		return s, fault
	}
	s := c.newSession()
	s.attach(newStreamable(s))
	refusal := s.establish(!c.connector.LegacyOnly)
	if refusal == nil || transport == settings.TransportHTTP || !mayBeSSE(refusal) {
		return s, refusal
	}
	s, isSSE, fault := c.connectSSE()
	if !isSSE && fault.Status != http.StatusUnauthorized {
		return nil, refusal
	}
	return s, fault
}

func mayBeSSE(refusal *call.Fault) bool {
	if !mayBeLegacy(refusal) || refusal.RPCCode == codeUnsupportedVersion {
		return false
	}
	// Some such servers answer a POST as they would a GET.
	return refusal.Cause == call.Malformed || refusal.Cause == call.BadStatus && refusal.Status < http.StatusInternalServerError
}

// do returns a 2xx response, whose body the caller must close.
func (r *remote) do(ctx context.Context, m connpool.Message) (*http.Response, *call.Fault) {
	var token string
	if r.token != nil {
		token = r.token()
		m.Header = withHeaders(m.Header, "Authorization", "Bearer "+token)
	}
	m.Reads = readHeaders
	var visited []string
	for {
		response, sent, err := r.Send(ctx, m)
		switch {
		case err != nil:
			return nil, connpool.Broken(ctx, err, sent || visited != nil)
		case response.StatusCode >= http.StatusBadRequest:
			fault := statusFault(response)
			fault.Token = token
			return nil, fault
		case response.StatusCode < http.StatusMultipleChoices:
			if visited != nil {
				response.Request = &http.Request{URL: m.URL}
			}
			return response, nil
		}
		discard(response.Body)
		visited = append(visited, m.URL.String())
		var objection string
		if m.URL, objection = r.redirect(m, response, visited); objection != "" {
			return nil, &call.Fault{Cause: call.Redirected, Sent: true, Status: response.StatusCode, Detail: objection}
		}
	}
}

// redirect returns where to send the message next, or why not.
func (r *remote) redirect(m connpool.Message, response *http.Response, visited []string) (next *url.URL, objection string) {
	location := response.Header.Get("Location")
	next, err := m.URL.Parse(location)
	switch {
	case !r.followRedirects:
		return nil, "this connector follows no redirects"
	case m.Once, m.Body != nil && response.StatusCode == http.StatusSeeOther:
		return nil, "following the redirect could repeat the request"
	case location == "" || err != nil:
		return nil, "the redirect has no valid Location"
	case !sharesCredentials(next, r.url):
		return nil, "the redirect leaves the server's origin"
	case len(visited) > maxRedirects || slices.Contains(visited, next.String()):
		return nil, "too many redirects"
	}
	return next, ""
}

// sharesCredentials reports whether ours for one URL may go to another.
func sharesCredentials(other, ours *url.URL) bool {
	return other.User == nil && access.SameOrigin(other.String(), ours.String())
}

// statusFault reads and closes an error response.
func statusFault(response *http.Response) *call.Fault {
	defer closeSoon(response.Body)()
	fault := connpool.BadStatus(response)
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxFaultText)) // the status stands without it
	reply, _ := rawjson.Parse(body)
	if failure := reply.Get("error"); reply.Get("jsonrpc").Exists() && failure.Kind() == rawjson.Object {
		quoteError(fault, failure)
	} else if response.StatusCode < http.StatusInternalServerError {
		fault.Text = clip(strings.TrimSpace(string(body)), maxFaultText)
	}
	return fault
}

// discard reads a response to its end, which frees its connection for reuse.
func discard(body io.ReadCloser) {
	defer closeSoon(body)()
	_, _ = io.CopyN(io.Discard, body, maxFaultText)
}

// closeSoon closes a body after lingerLimit, or when its result is called.
func closeSoon(body io.Closer) (now func()) {
	timer := time.AfterFunc(lingerLimit, func() { _ = body.Close() })
	return func() {
		if timer.Stop() {
			_ = body.Close()
		}
	}
}

// notify posts a message whose response says nothing but that it was accepted.
func (r *remote) notify(ctx context.Context, m connpool.Message) *call.Fault {
	response, fault := r.do(ctx, m) //nolint:bodyclose // discard closes it
	if fault == nil {
		discard(response.Body)
	}
	return fault
}

// openStream GETs an event stream, resuming after lastID unless that is empty.
func (r *remote) openStream(ctx context.Context, target *url.URL, header http.Header, lastID string) (*http.Response, *call.Fault) {
	header = withHeaders(header, "Accept", connpool.EventStream, "Last-Event-Id", lastID, "Content-Type", "")
	response, fault := r.do(ctx, connpool.Message{Method: http.MethodGet, URL: target, Header: header})
	if fault == nil && !connpool.IsEventStream(response) {
		_ = response.Body.Close()
		return nil, malformed("the response is not an event stream")
	}
	return response, fault
}
