package downstream_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mockmcp"
)

// transport is a way to reach a mock. The tests here hold for every one.
type transport struct {
	over string
	mockmcp.Options
}

var transports = map[string]transport{
	"modern stdio":    {"stdio", mockmcp.Options{Era: mockmcp.Modern}},
	"legacy stdio":    {"stdio", mockmcp.Options{Era: mockmcp.Legacy, IDLast: true, Noise: true}},
	"modern JSON":     {"HTTP/1.1", mockmcp.Options{Era: mockmcp.Modern}},
	"modern events":   {"HTTP/1.1", mockmcp.Options{Era: mockmcp.Modern, SSEReplies: true, KeepAlives: true}},
	"legacy JSON":     {"HTTP/1.1", mockmcp.Options{Era: mockmcp.Legacy}},
	"legacy sessions": {"HTTP/1.1", mockmcp.Options{Era: mockmcp.Legacy, Sessions: true, SSEReplies: true, KeepAlives: true, IDLast: true}},
	"modern HTTP/2":   {"HTTP/2", mockmcp.Options{Era: mockmcp.Modern, SSEReplies: true}},
	"legacy HTTPS":    {"HTTPS", mockmcp.Options{Era: mockmcp.Legacy, Sessions: true, SSEReplies: true}},
	"HTTP+SSE":        {"HTTP/1.1", mockmcp.Options{Era: mockmcp.Legacy, LegacySSE: true, KeepAlives: true, IDLast: true}},
}

// open returns a client, and the server's count of calls to a tool.
func (tr transport) open(t *testing.T) (*client, func(tool string) int) {
	if tr.over == "stdio" {
		child := mockmcp.NewChild(t, tr.Options)
		return connect(t, child.Connector("child")), child.Calls
	}
	if tr.over == "HTTP/2" || tr.over == "HTTPS" {
		return openTLS(t, tr.Options, tr.over == "HTTP/2")
	}
	server := mockmcp.Start(t, tr.Options)
	addOddHandlers(server)
	return connect(t, server.Connector("remote")), server.Calls
}

func openTLS(t *testing.T, o mockmcp.Options, http2 bool) (*client, func(tool string) int) {
	server := mockmcp.New(o)
	addOddHandlers(server)
	web := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		equal(t, "HTTP/2", r.ProtoMajor == 2, http2)
		server.ServeHTTP(w, r)
	}))
	web.EnableHTTP2, web.Config.ErrorLog = http2, log.New(io.Discard, "", 0)
	web.Config.BaseContext = func(net.Listener) context.Context { return t.Context() }
	web.StartTLS()
	t.Cleanup(web.Close)
	c := connect(t, remote(web.URL))
	c.Trust(web.Certificate())
	return c, server.Calls
}

func TestValuesCrossUnchanged(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		result := c.must(read("echo", "{\r\n \"z\": 9007199254740993,\n \"a\": [1.10, \"\\ud83d é\"]\n}"))
		equal(t, "arguments", string(result.Get("structuredContent").Raw), `{"z":9007199254740993,"a":[1.10,"\ud83d é"]}`)
		equal(t, "media", string(c.must(read("media", "{}")).Get("content").Raw), mockmcp.MediaContent)
		equal(t, "isError", c.must(read("fail", "{}")).Get("isError").True(), true)
		capabilities, err := c.Capabilities(c.ctx)
		equal(t, "capabilities", fmt.Sprint(string(capabilities.Raw), err), `{"tools":{"listChanged":true}}<nil>`)
	})
}

func TestConcurrentCallsGetTheirOwnReplies(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		tr.Silent = true // a stream that opened late would count as a reconnection
		c, _ := tr.open(t)
		concurrently(50, func(i int) {
			arguments := fmt.Sprintf(`{"i":%d}`, i)
			equal(t, "echo", text(c.must(read("echo", arguments))), arguments)
		})
		equal(t, "reconnects", c.reconnects.Load(), 0)
	})
}

func TestLargeRepliesAreReadUpToTheLimit(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		tr.Silent = true // a stream that opened late would count as a reconnection
		c, _ := tr.open(t)
		equal(t, "length", len(text(c.must(read("large", `{"bytes":5000000}`)))), 5_000_000)
		c.fails(read("large", fmt.Sprintf(`{"bytes":%d}`, replyLimit+100_000)), call.Oversized, true)
		c.works()
		equal(t, "reconnects", c.reconnects.Load(), 0)
	})
}

func TestABadReplyFailsOnlyItsCall(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		tr.Silent = true      // a stream that opened late would count as a reconnection
		tr.KeepAlives = false // their event ids would invite a resumption
		c, _ := tr.open(t)
		c.fails(read("not_json", "{}"), call.Malformed, true)
		c.fails(read("not_object", "{}"), call.Malformed, true)
		fault := c.fails(write("fail", `{"code":-32602,"message":"no such customer"}`), call.Rejected, true)
		equal(t, "code", fault.RPCCode, -32602)
		equal(t, "text", fault.Text, "no such customer")
		equal(t, "text in the error", strings.Contains(fault.Error(), "customer"), false)
		c.works()
		equal(t, "reconnects", c.reconnects.Load(), 0)
	})
}

func TestAWriteWhoseReplyIsLostArrivesOnce(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, calls := tr.open(t)
		c.must(write("write", "{}")) // so that the next one reuses a connection
		c.fails(write("write_then_drop", "{}"), call.Disconnected, true)
		c.works()
		equal(t, "writes", calls("write_then_drop"), 1)
	})
}

func TestCancellationReachesTheServer(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, calls := tr.open(t)
		ctx, cancel := context.WithCancel(c.ctx)
		done := make(chan error, 1)
		go func() {
			_, err := c.CallTool(ctx, write("write", `{"ms":60000}`))
			done <- err
		}()
		eventually(t, "the call arrives", func() bool { return calls("write") == 1 })
		cancel()
		wantFault(t, <-done, call.Interrupted, true)
		eventually(t, "the server stops", func() bool { return calls(mockmcp.Cancelled) == 1 })

		_, err := c.CallTool(ctx, write("write", "{}"))
		wantFault(t, err, call.Interrupted, false)
		c.works()
		equal(t, "writes", calls("write"), 1)
	})
}

func TestCloseEndsCallsInFlight(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		tr.KeepAlives = false
		c, calls := tr.open(t)
		done := make(chan error, 1)
		go func() {
			_, err := c.CallTool(c.ctx, write("write", `{"ms":60000}`))
			done <- err
		}()
		eventually(t, "the call arrives", func() bool { return calls("write") == 1 })
		c.Close()
		wantFault(t, <-done, call.Disconnected, true)
		c.fails(read("echo", "{}"), call.Unreachable, false)
		equal(t, "downs", c.downs.Load(), 0)
	})
}

func TestProgressReachesItsCaller(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		var steps []string
		out := read("progress", `{"steps":3}`)
		out.Progress = func(params rawjson.Value) { steps = append(steps, string(params.Get("progress").Raw)) }
		c.must(out)
		c.must(read("progress", `{"steps":3}`))
		equal(t, "steps", strings.Join(steps, " "), "1 2 3")
	})
}

func TestChangesAreAnnounced(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		c.must(read("announce", "{}"))
		equal(t, "changes by the time of the reply", c.changes.Load(), 1)
		c.must(write("add_tool", `{"name":"fresh"}`))
		eventually(t, "the stream carries the change", func() bool { return c.changes.Load()+c.reconnects.Load() >= 2 })
	})
}

func TestALegacyServerIsAnsweredOnlyItsPings(t *testing.T) {
	legacy := maps.Clone(transports)
	maps.DeleteFunc(legacy, func(_ string, tr transport) bool { return tr.Era == mockmcp.Modern })
	cases(t, legacy, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		ask := func(method string) rawjson.Value {
			return rawjson.Trusted([]byte(text(c.must(read("ask", `{"method":"`+method+`"}`)))))
		}
		equal(t, "ping", string(ask("ping").Get("result").Raw), "{}")
		equal(t, "sampling", string(ask("sampling/createMessage").Get("error").Get("code").Raw), "-32601")
	})
}

func TestRequestsCarryTheirErasMetadata(t *testing.T) {
	cases(t, transports, func(t *testing.T, tr transport) {
		c, _ := tr.open(t)
		out := read("params", "{}")
		out.Elicitation = []byte(`{"form":{}}`)
		want := `{"name":"params","arguments":{}}`
		if tr.Era == mockmcp.Modern {
			out.InputResponses, out.RequestState = []byte("{\n\"k\":1}"), []byte(`"state"`)
			want = `{"name":"params","arguments":{},"inputResponses":{"k":1},"requestState":"state","_meta":{` +
				`"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
				`"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"},` +
				`"io.modelcontextprotocol/clientCapabilities":{"elicitation":{"form":{}}}}}`
		}
		if diff := cmp.Diff(want, string(c.must(out).Raw)); diff != "" {
			t.Error(diff)
		}
	})
}
