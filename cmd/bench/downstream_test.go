package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func sdkSession(t *testing.T, transport mcp.Transport, era string) *mcp.ClientSession {
	t.Helper()
	session := must(mcp.NewClient(&mcp.Implementation{Name: "sdk"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: era}))
	t.Cleanup(func() { session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != era {
		t.Errorf("spoke %s, want %s", got, era)
	}
	return session
}

func stdioTransport() mcp.Transport {
	requests, toServer := io.Pipe()
	replies, toClient := io.Pipe()
	go func() { toClient.CloseWithError(serveLines(requests, toClient)) }()
	return &mcp.IOTransport{Reader: replies, Writer: toServer}
}

func TestDownstreamAnswersTheSDKClient(t *testing.T) {
	t.Parallel()
	url := listen(t, newDownstream(nil))
	for _, era := range []string{legacy, modern} {
		for _, transport := range []mcp.Transport{&mcp.StreamableClientTransport{Endpoint: url}, stdioTransport()} {
			session := sdkSession(t, transport, era)
			if tools := must(session.ListTools(t.Context(), nil)).Tools; len(tools) != workTools.count {
				t.Errorf("%d tools", len(tools))
			}
			call := func(c operation) (*mcp.CallToolResult, error) {
				return session.CallTool(t.Context(), &mcp.CallToolParams{Name: c.name, Arguments: json.RawMessage(c.args)})
			}
			for _, c := range []operation{smallRead(1), smallWrite(2), largeRead(3), streamed(smallRead)(4), document{structuredKind, 5000}.read()} {
				if got := must(call(c)).Content[0].(*mcp.TextContent).Text; got != c.want[0] {
					t.Errorf("%s %s = %.80q", c.name, c.args, got)
				}
			}
			for _, c := range []operation{toolCall("rows", `{"count":10001}`), toolCall("echo", `{"text":1}`), toolCall("other", `{}`)} {
				if _, err := call(c); err == nil {
					t.Errorf("%s %s succeeded", c.name, c.args)
				}
			}
		}
	}
}

func TestRowsHaveTheSizeAndSumThatCasesExpect(t *testing.T) {
	t.Parallel()
	if len(largeText) < 20_000 || len(quote(largeText)) > 23_500 {
		t.Errorf("%d bytes, %d escaped", len(largeText), len(quote(largeText)))
	}
	sum := int64(5)
	for _, count := range []int{499, 500, 501} {
		var page struct{ Items []struct{ Amount int64 } }
		if err := json.Unmarshal([]byte(rowsText(count)), &page); err != nil {
			t.Fatal(err)
		}
		for _, row := range page.Items {
			sum += row.Amount
		}
	}
	if got, want := reducingProgram(500)(5).want[0], computing("", sum).want[0]; got != want {
		t.Errorf("the program expects %s, but the rows give %s", got, want)
	}
}

func TestDocumentsAreValidAndNearTheirSize(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{jsonKind, proseKind, leakyKind} {
		d := document{kind, 100_000}
		text := d.text()
		if len(text) > d.Bytes || len(text) < d.Bytes-2000 || text != d.text() || !strings.Contains(text, "東京") {
			t.Errorf("%s: %d bytes: %.200s", kind, len(text), text)
		}
		if json.Valid([]byte(text)) == (kind == proseKind) || strings.Contains(text, downstreamSecret) != (kind == leakyKind) {
			t.Errorf("%s is of another kind: %.200s", kind, text)
		}
	}
}

func TestSearchesAskForEachOfTenThousandTools(t *testing.T) {
	t.Parallel()
	unasked := map[string]bool{}
	catalogs := generatedCatalogs()
	for _, id := range services {
		c := catalogs[id]
		var tools []struct{ Name string }
		if err := json.Unmarshal(c.tools, &tools); err != nil {
			t.Fatal(err)
		}
		for _, tool := range tools {
			unasked[id+"."+tool.Name] = true
		}
	}
	listed := len(unasked)
	for n := range int64(20_000) {
		delete(unasked, toolSearch(10_000, "%s", "")(n).want[0])
	}
	if listed != 10_000 || len(unasked) > 0 {
		t.Errorf("%d tools, of which %d are never asked for", listed, len(unasked))
	}
}

func TestRelayCarriesEveryCase(t *testing.T) {
	t.Parallel()
	url := listen(t, newRelay(must(loopbackURL(listen(t, newDownstream(nil))))))
	for _, c := range allCases() {
		if c.direct == nil || c.smaller != "" || c.directPath != "" {
			continue
		}
		if calls := driveBriefly(t, endpoint{url: url, era: c.era}, 2, c.direct); calls.failed > 0 || len(calls.latencies) < 2 {
			t.Errorf("%s: %d good, %d failed: %v", c.name, len(calls.latencies), calls.failed, calls.cause)
		}
	}
}

func TestRelaySendsAStreamedBodyWhole(t *testing.T) {
	t.Parallel()
	relay := newRelay(must(loopbackURL(listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength < 0 {
			w.WriteHeader(http.StatusLengthRequired)
		}
		_, _ = w.Write(must(io.ReadAll(r.Body)))
	})))))
	reply := httptest.NewRecorder()
	relay.ServeHTTP(reply, httptest.NewRequest(http.MethodPost, "/mcp", io.MultiReader(strings.NewReader("not MCP"))))
	if reply.Code != http.StatusOK || reply.Body.String() != "not MCP" {
		t.Errorf("%d %q", reply.Code, reply.Body)
	}
}
