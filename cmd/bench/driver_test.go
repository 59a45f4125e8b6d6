package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// listen serves a handler for the length of a test, and returns its MCP URL.
func listen(t *testing.T, handler http.Handler) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL + "/mcp"
}

// sdkServer serves one tool on the official SDK, which checks what the driver sends.
func sdkServer[In, Out any](name string, options *mcp.StreamableHTTPOptions, handle mcp.ToolHandlerFor[In, Out]) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: name}, handle)
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
}

func driveBriefly(t *testing.T, e endpoint, count int, work workload) tally {
	t.Helper()
	group, err := connectAll(e, count)
	if err != nil {
		t.Fatal(err)
	}
	defer group.close()
	return group.drive(t.Context(), work, 20*time.Millisecond)
}

func TestDriverCountsEachCallThatAnSDKServerRuns(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		era     string
		options mcp.StreamableHTTPOptions
	}{
		"sessions and streams": {legacy, mcp.StreamableHTTPOptions{}},
		"legacy JSON":          {legacy, mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true}},
		"modern":               {modern, mcp.StreamableHTTPOptions{Stateless: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var ran atomic.Int64
			url := listen(t, sdkServer("x_echo", &c.options, func(_ context.Context, r *mcp.CallToolRequest, in map[string]string) (*mcp.CallToolResult, any, error) {
				if header := r.Extra.Header; header.Get("X-Key") != "k" || header.Get("Mcp-Protocol-Version") != c.era {
					return nil, nil, fmt.Errorf("headers: %v", header)
				}
				ran.Add(1)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: in["text"]}}}, nil, nil
			}))
			e := endpoint{url: url, headers: []string{"X-Key: k"}, era: c.era}
			calls := driveBriefly(t, e, 3, workload(smallRead).prefixed("x_"))
			if good := int64(len(calls.latencies)); calls.failed > 0 || good < 3 || good != ran.Load() {
				t.Errorf("%d good of %d run; %d failed: %v", good, ran.Load(), calls.failed, calls.cause)
			}
		})
	}
}

func TestCallersGiveUpOnABrokenSubject(t *testing.T) {
	t.Parallel()
	for name, handler := range map[string]http.HandlerFunc{
		"refuses":  func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no", http.StatusUnauthorized) },
		"hangs up": func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		group := must(connectAll(endpoint{url: listen(t, handler), era: modern}, 2))
		calls := group.drive(t.Context(), smallRead, time.Hour)
		group.close()
		if calls.failed != 2*maxFailures || len(calls.latencies) > 0 || calls.cause == nil {
			t.Errorf("a subject that %s: %+v", name, calls)
		}
	}
}

func TestCheckerRefusesEachDamageAfterAGoodReply(t *testing.T) {
	t.Parallel()
	const good = `{"jsonrpc":"2.0","id":ID,"result":{"content":[{"type":"text","text":"a \"row\""}],"isError":false}}`
	var c checker
	check := func(reply, id, want string) error {
		return c.check([]byte(strings.Replace(reply, "ID", id, 1)), id, operation{want: []string{want}, never: "secret"})
	}
	if err := errors.Join(check(good, "71", `"row"`), check(good, "72", `"row"`)); err != nil {
		t.Fatal(err)
	}
	for _, damage := range [][2]string{
		{"ID", "72"}, {"false", "true "}, {"row", "raw"}, {"a ", "secret "}, {`"result"`, `"error" `}, {"}}", "} "}, {`{"jsonrpc"`, `["jsonrpc"`}, {good, ""},
	} {
		if check(strings.Replace(good, damage[0], damage[1], 1), "73", `"row"`) == nil {
			t.Errorf("a reply with %s in place of %s passed", damage[1], damage[0])
		}
	}
	if check(good, "74", "another") == nil {
		t.Error("the answer to an earlier call passed")
	}
}

func TestLastEventSkipsNotificationsAndComments(t *testing.T) {
	t.Parallel()
	stream := "data: {\"method\":\"notifications/progress\"}\n\nevent: message\r\ndata: {\"id\":1,\r\ndata:\"result\":7}\r\n\r\n: bye\n\n"
	if result, err := resultOf(lastEvent([]byte(stream)), "1"); string(result) != "7" {
		t.Errorf("result = %s, %v", result, err)
	}
}

func TestOnlyLoopbackURLsAreAccepted(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]bool{
		"http://127.0.0.1:80/mcp": true, "http://[::1]:80/mcp": true, "http://localhost:80/mcp": true,
		"http://192.0.2.1:80/mcp": false, "http://example.com:80/mcp": false, "http://:80/mcp": false, "https://127.0.0.1:80/mcp": true, "": false,
	} {
		if _, err := loopbackURL(raw); (err == nil) != want {
			t.Errorf("%q: %v", raw, err)
		}
	}
}
