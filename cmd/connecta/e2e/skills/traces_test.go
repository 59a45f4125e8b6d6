package skills

import (
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/mockotlp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestReadsCarryTheirTraceToTheServer(t *testing.T) {
	t.Parallel()
	const trace, callersSpan = "00-0af7651916cd43dd8448eb211c80319c-", "00f067aa0ba902b7"
	skill := newFolder("skill://acme/", "refunds", "Refunds an order.")
	shop := startShop(t, mockmcp.Modern, skill)
	answer(shop, "resources/list", mockmcp.Result(`{"resources":[{`+atURI(skill.uri)+`}]}`))
	client := rig.Start(t, "tracing: {endpoint: "+mockotlp.Start(t).URL+"}\nconnectors:\n  shop: {url: "+shop.URL+", skills: true}").Owner()
	client.Header = map[string]string{"traceparent": trace + callersSpan + "-01", "tracestate": "a=1"}
	client.Request("resources/read", atURI(refunds+"SKILL.md"))
	program := `async () => connecta.read("resource://shop/" + encodeURIComponent("` + skill.uri + `"))`
	client.Request("tools/call", `"name":"execute_code","arguments":{"code":`+rig.Quote(program)+`}`)

	for method, want := range map[string]int{"skills/list": 1, "resources/list": 1, "resources/read": 2} {
		received := shop.Received(method)
		if len(received) != want {
			t.Errorf("%s came %d times, want %d", method, len(received), want)
		}
		for _, r := range received {
			parent, meta := r.Header.Get("Traceparent"), r.Params.Get("_meta")
			if !strings.HasPrefix(parent, trace) || strings.Contains(parent, callersSpan) || !meta.Get("traceparent").Is(parent) || !meta.Get("tracestate").Is("a=1") {
				t.Errorf("%s came with the header %q and the _meta %s", method, parent, meta.Raw)
			}
		}
	}
}
