package programs

import (
	"context"
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func library(t *testing.T) *mockmcp.Server {
	server := mockmcp.Start(t, mockmcp.Options{Era: mockmcp.Legacy})
	answer := func(method, result string) { server.Handle(method, fixed("", true, mockmcp.Result(result)).Handle) }
	answer("initialize", `{"protocolVersion":"2025-06-18","capabilities":{"tools":{"listChanged":true},"resources":{}},"serverInfo":{"name":"docs","version":"1"}}`)
	answer("resources/templates/list", `{"resourceTemplates":[{"uriTemplate":"docs://pages/{+path}"},{"uriTemplate":"docs://odd/{a}{b}"}]}`)
	server.Handle("resources/list", func(_ context.Context, c *mockmcp.Call) mockmcp.Reply {
		if !c.Params.Get("cursor").Exists() {
			return mockmcp.Result(`{"resources":[{"uri":"docs://key"}],"nextCursor":"2"}`)
		}
		return mockmcp.Result(`{"resources":[{"uri":"docs://gone"},{"uri":"docs://slow"}]}`)
	})
	server.Handle("resources/read", func(ctx context.Context, c *mockmcp.Call) mockmcp.Reply {
		uri := c.Params.Get("uri")
		switch uri.Text() {
		case "docs://gone":
			return mockmcp.Error(-32002, "Resource not found")
		case "docs://slow":
			<-ctx.Done()
		case "docs://key":
			return mockmcp.Result(fmt.Sprintf(`{"contents":[{"uri":"docs://key","text":%q},{"uri":"docs://key","blob":%q}]}`,
				secret, base64.StdEncoding.EncodeToString([]byte(secret))))
		}
		return mockmcp.Result(`{"contents":[{"uri":` + string(uri.Raw) + `,"text":"{\"a\":1}"}]}`)
	})
	return server
}

func read(connector, uri string) string {
	return `connecta.read("resource://` + connector + `/" + encodeURIComponent(` + rig.Quote(uri) + `))`
}

func TestReadsOfResourcesShareTheConnectorsAdmission(t *testing.T) {
	t.Parallel()
	docs := library(t)
	s := start(t, "  docs: {url: "+docs.URL+", callAdmission: {rules: [{maxConcurrency: 1, maxQueueSize: 0, budget: {kind: rolling-window, maxCalls: 3, windowMs: 600000}}]}}")
	page, echo := read("docs", "docs://pages/a"), `connecta.call("docs.echo")`
	ctx, leave := context.WithCancel(t.Context())
	go s.client.TryRequest(ctx, "tools/call", `"name":"execute_code","arguments":`+code(`await `+read("docs", "docs://slow"))) //nolint:errcheck // it is cancelled
	rig.Eventually(t, "the read arrives", func() bool { return len(docs.Received("resources/read")) == 1 })
	wantCodes(t, s.client, "rate_limited", page, echo)
	leave()
	rig.Eventually(t, "its place is free", func() bool { return codes(s.client, page) == "ok" })
	wantCodes(t, s.client, "ok", echo)
	wantCodes(t, s.client, "rate_limited", page)
	if reads := len(docs.Received("resources/read")); reads != 2 {
		t.Errorf("%d reads were sent", reads)
	}
}

func TestAProgramReadsOnlyAdvertisedResources(t *testing.T) {
	t.Parallel()
	docs := library(t)
	s := start(t, "  docs: {url: "+docs.URL+", auth: {type: headers, headers: {X-Key: "+secret+`}}}
execute: {hostCallTimeoutMs: 2000}
pools:
  readers: {tools: [docs], members: [owner], readOnly: true}
  partial: {tools: [docs.echo], members: [owner]}`)
	s.client.Search(`{"connector":"docs"}`)
	page := read("docs", "docs://pages/a/b%20c")
	for range 2 {
		run(s.Client("/mcp/readers", s.OwnerToken()), `return `+page).Want("result", `{"contents":[{"uri":"docs://pages/a/b%20c","text":"{\"a\":1}"}]}`)
	}
	if lists, reads := len(docs.Received("resources/templates/list")), len(docs.Received("resources/read")); lists != 1 || reads != 2 {
		t.Errorf("two reads took %d listings and %d reads", lists, reads)
	}

	wantCodes(t, s.client, "not_found", read("docs", "docs://other"), read("docs", "docs://pages/a/%252e%252e/b"))
	wantCodes(t, s.client, "resource_template_ambiguous", read("docs", "docs://odd/xy"))
	wantCodes(t, s.client, "invalid_args", `connecta.read()`, `connecta.read("docs://key")`, read("docs", "no-scheme"))
	wantCodes(t, s.client, "unknown_address", read("m", "docs://key"), read("none", "docs://key"))
	wantCodes(t, s.Client("/mcp/partial", s.OwnerToken()), "unknown_address", page)
	if reads := len(docs.Received("resources/read")); reads != 2 {
		t.Errorf("%d refused reads were sent", reads-2)
	}

	wantCodes(t, s.client, "not_found", read("docs", "docs://gone"))
	wantCodes(t, s.client, "timeout", read("docs", "docs://slow"))
	s.run(`const {contents: [a, b]} = await `+read("docs", "docs://key")+`; return [a.text.length, atob(b.blob)]`).Want("result", `[10,"[redacted]"]`)

	// A change to the catalog takes the listing out of use.
	docs.Handle("resources/templates/list", fixed("", true, mockmcp.Error(-32601, "Method not found")).Handle)
	rig.Eventually(t, "a notification stream", func() bool { return docs.Listeners() > 0 })
	docs.AddTools(mockmcp.Tool{Name: "new"})
	rig.Eventually(t, "the withdrawn template to be refused", func() bool { return codes(s.client, page) == "not_found" })
}
