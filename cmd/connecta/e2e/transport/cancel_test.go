package transport

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func cancellation(id string) string {
	return `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":` + id + `}}`
}

// initialized returns the client with the session id that the handshake gives it.
func initialized(t *testing.T, client rig.Client) rig.Client {
	response := client.Request("initialize", `"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"c","version":"1"}`)
	if client.Header = (header{"Mcp-Session-Id": response.Header.Get("Mcp-Session-Id")}); client.Header["Mcp-Session-Id"] == "" {
		t.Fatalf("no session id in %v", response.Header)
	}
	return client
}

// eachServer runs a test with each kind of server as the connector s.
func eachServer(t *testing.T, test func(t *testing.T, g *rig.Gateway, calls func(tool string) int)) {
	t.Parallel()
	for _, era := range []mockmcp.Era{mockmcp.Modern, mockmcp.Legacy} {
		t.Run("remote "+string(era), func(t *testing.T) {
			t.Parallel()
			server := mockmcp.Start(t, mockmcp.Options{Era: era, Sessions: true})
			test(t, rig.Start(t, "connectors: {s: {url: "+server.URL+"}}"), server.Calls)
		})
		t.Run("child "+string(era), func(t *testing.T) {
			t.Parallel()
			child := mockmcp.NewChild(t, mockmcp.Options{Era: era})
			test(t, rig.Start(t, "connectors: {s: {"+rig.Stdio(child)+"}}"), child.Calls)
		})
	}
}

func TestProgressIsRelayedUnderTheCallersToken(t *testing.T) {
	eachServer(t, func(t *testing.T, g *rig.Gateway, _ func(string) int) {
		for _, handler := range handlers {
			for token, era := range map[string]struct {
				meta   string
				header header
			}{`"a"`: {}, "9007199254740993": {"," + modernMeta, modernHeader("tools/call", nil)}} {
				body := message("5", "tools/call", handler+direct("progress", `{"steps":3}`)+`,"_meta":{"progressToken":`+token+era.meta+`}`)
				messages := post(t, g.Owner(), body, era.header).Messages()
				if len(messages) != 4 {
					t.Fatalf("%s gave %v", body, messages)
				}
				for i, note := range messages[:3] {
					note.Want("method", `"notifications/progress"`, "params", fmt.Sprintf(`{"progressToken":%s,"progress":%d,"total":3}`, token, i+1))
				}
				messages[3].Want("id", "5", "result.content.0.text", `"done"`)
			}
		}
		for accept, meta := range (header{"application/json": `{"progressToken":1}`, "application/json, text/event-stream": `{}`}) {
			body := message("5", "tools/call", direct("progress", `{"steps":3}`)+`,"_meta":`+meta)
			wantHeaders(t, post(t, g.Owner(), body, header{"Accept": accept}), header{"Content-Type": "application/json"})
		}
	})
}

func TestCancellationReachesTheServerInBothEras(t *testing.T) {
	eachServer(t, func(t *testing.T, g *rig.Gateway, calls func(string) int) {
		legacy, modern, count := initialized(t, g.Owner()), g.Owner(), 0
		modern.Modern = true
		cancelled := func(start func(), cancel func()) {
			var caller sync.WaitGroup
			defer caller.Wait()
			caller.Go(start)
			count++
			rig.Eventually(t, "the write arrives", func() bool { return calls("write") == count })
			cancel()
			rig.Eventually(t, "the server cancels it", func() bool { return calls(mockmcp.Cancelled) == count })
		}
		for _, handler := range handlers {
			members := handler + direct("write", `{"ms":60000}`)
			ctx, hangUp := context.WithCancel(t.Context())
			cancelled(func() { _, _ = modern.TryRequest(ctx, "tools/call", members) }, hangUp)
			cancelled(func() {
				legacy.Post(message(`"x"`, "tools/call", members)).Message().At("result.structuredContent.error").Want("code", `"cancelled"`, "writeOutcome", `"unknown"`)
			}, func() { wantStatus(t, legacy.Post(cancellation(`"x"`)), http.StatusAccepted) })
		}
		rig.Eventually(t, "each call is recorded", func() bool { return len(g.Rows("activity", "--outcome", "cancelled")) == count })
	})
}

func TestOnlyTheCallerCanCancelACall(t *testing.T) {
	t.Parallel()
	g, server := serve(t, people)
	nameless := g.Client("/mcp", "token-of-alice")
	alice, twin, bob := initialized(t, nameless), initialized(t, nameless), g.Client("/mcp", "token-of-bob")
	bob.Header = alice.Header
	var callers sync.WaitGroup
	for _, client := range []rig.Client{alice, nameless} {
		callers.Go(func() {
			client.Post(message("1", "tools/call", direct("write", `{"ms":500}`))).Message().Want("id", "1", "result.isError", "")
		})
	}
	rig.Eventually(t, "the writes arrive", func() bool { return server.Calls("write") == 2 })
	for _, other := range []rig.Client{bob, twin, nameless} {
		wantStatus(t, other.Post(cancellation("1")), http.StatusAccepted)
	}
	alice.Post(cancellation(`"1"`))
	callers.Wait()
}

func TestTwinsWithOneRequestIDCancelTheirOwnCalls(t *testing.T) {
	t.Parallel()
	g, server := serve(t, "")
	twins, results := []rig.Client{initialized(t, g.Owner()), initialized(t, g.Owner())}, make(chan int, 2)
	for i, twin := range twins {
		go func() {
			twin.Post(message("1", "tools/call", direct("write", `{"ms":60000}`))).Message().Want("result.structuredContent.error.code", `"cancelled"`)
			results <- i
		}()
	}
	rig.Eventually(t, "the writes arrive", func() bool { return server.Calls("write") == 2 })
	for i, twin := range twins {
		if twin.Post(cancellation("1")); <-results != i {
			t.Errorf("client %d ended the other's call", i)
		}
	}
}

func TestAnOlderClientsDroppedConnectionLetsItsWriteFinish(t *testing.T) {
	t.Parallel()
	g, server := serve(t, "")
	write := func(handler string) string { return message("1", "tools/call", handler+direct("write", `{"ms":200}`)) }
	for i, body := range []string{write(""), write(viaSDK), "[" + write("") + "]"} {
		ctx, hangUp := context.WithCancel(t.Context())
		go func() { _, _ = g.Owner().Send(ctx, http.MethodPost, body, nil) }()
		rig.Eventually(t, "the write arrives", func() bool { return server.Calls("write") == i+1 })
		hangUp()
		rig.Eventually(t, "it is recorded", func() bool { return len(g.Rows("activity")) == i+1 })
		g.Rows("activity")[i].Want("outcome", `"success"`, "writeOutcome", `"succeeded"`)
	}
}
