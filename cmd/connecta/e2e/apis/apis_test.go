// Package apis tests HTTP APIs as connectors, through the real binary and
// against stand-ins on loopback.
package apis

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// marker is in every secret and token, and must be found in no result, log or file.
const marker = "Zq7MARKERx9"

const (
	fixedAuth = "auth: {type: headers, headers: {X-Api-Key: key-" + marker + "}}"
	team      = `
auth: [{type: bearer, people: {ann: token-of-ann, bob: token-of-bob, cy: token-of-cy}}]
maintainers: [ann]
`
	tools = `
    tools:
      - {name: get, description: Fetch a thing., annotations: {readOnlyHint: true}, method: GET, path: "/things/{id}/detail",
         headers: {X-Note: note}, inputSchema: {type: object, properties: {id: {}, note: {}, limit: {type: integer}}, required: [id]}}
      - {name: me, description: Name the account., annotations: {readOnlyHint: true}, method: GET, path: /me}
      - {name: find, description: Search things., annotations: {readOnlyHint: true}, method: POST, path: /search, inputSchema: {type: object}}
      - {name: put, description: Change a thing., annotations: {readOnlyHint: false}, method: POST, path: "/things/{id}/detail", query: [dry],
         headers: {Idempotency-Key: key}, inputSchema: {type: object, properties: {id: {}, dry: {}, key: {}, pin: {writeOnly: true}}}}
      - {name: post, description: Post a form., annotations: {readOnlyHint: false}, method: POST, path: /forms, body: fields,
         contentType: application/x-www-form-urlencoded, inputSchema: {type: object, properties: {fields: {}}}}
      - {name: drop, description: Delete a thing., annotations: {readOnlyHint: false}, method: DELETE, path: "/things/{id}/detail",
         headers: {Idempotency-Key: key}, inputSchema: {type: object, properties: {id: {}, key: {}}}}
`
)

// received is a request as it reached the stand-in.
type received struct {
	*http.Request
	body string
}

// standIn is an API that notes each request, and answers {} until told otherwise.
type standIn struct {
	*httptest.Server

	mu       sync.Mutex
	requests []received
	handler  http.HandlerFunc
}

func newStandIn(t *testing.T) *standIn {
	s := &standIn{handler: answer(http.StatusOK, "{}")}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		s.mu.Lock()
		s.requests = append(s.requests, received{r.Clone(r.Context()), string(body)})
		handler := s.handler
		s.mu.Unlock()
		handler(w, r)
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *standIn) answerWith(handler http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handler = handler
}

// take returns the requests since the last take.
func (s *standIn) take() (requests []received) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

// takeExactly is take for a known count.
func (s *standIn) takeExactly(t *testing.T, count int) []received {
	t.Helper()
	requests := s.take()
	if len(requests) != count {
		t.Fatalf("the stand-in received %d requests, want %d", len(requests), count)
	}
	return requests
}

// answer gives JSON, unless the pairs of header and value say otherwise.
func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for i := 0; i < len(header); i += 2 {
			w.Header().Set(header[i], header[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// config declares the connector s, with more keys of it on lines of their own.
func (s *standIn) config(top string, keys ...string) string {
	return top + "\nconnectors:\n  s:\n    baseUrl: " + s.URL + "/v1\n    " + strings.Join(keys, "\n    ") + tools
}

// start serves a configuration, and checks at the end that no secret was written down.
func start(t *testing.T, config string) *rig.Gateway {
	t.Helper()
	g := rig.Start(t, config)
	t.Cleanup(func() {
		wantNo(t, marker, "the process log", g.Log())
		for name, content := range g.Stores() {
			wantNo(t, marker, name, string(content))
		}
	})
	return g
}

func wantNo(t *testing.T, secret, where, text string) {
	t.Helper()
	if strings.Contains(strings.ToLower(text), strings.ToLower(secret)) {
		t.Errorf("%s holds %s: %.300q", where, secret, text)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func wantText(result rig.JSON, text string) {
	result.Want("isError", "", "content.0.text", rig.Quote(text))
}

func wantError(result rig.JSON, code string) rig.JSON {
	return result.Want("structuredContent.error.code", rig.Quote(code)).At("structuredContent.error")
}

func member(g *rig.Gateway, person string) rig.Client { return g.Client("/mcp", "token-of-"+person) }
