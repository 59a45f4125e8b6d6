package observe

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockotlp"
	"github.com/connecta/connecta/fixtures/rig"
)

const (
	callersTrace = "0af7651916cd43dd8448eb211c80319c"
	callersSpan  = "00f067aa0ba902b7"
	traceparent  = "00-" + callersTrace + "-" + callersSpan + "-01"
)

// exchange is a call to a tool context: its request's id, and what the downstream saw.
type exchange struct {
	id   string
	seen rig.JSON
}

func ask(t *testing.T, client rig.Client, connector, meta string, header map[string]string) exchange {
	t.Helper()
	client.Header = header
	members := `"name":"call_tool","arguments":{"address":"` + connector + `.context"}`
	if meta != "" {
		members += `,"_meta":{` + meta + `}`
	}
	response := client.Request("tools/call", members)
	return exchange{response.Header.Get("Connecta-Request-Id"), rig.Parse(t, response.Message().At("result.content.0.text").Text())}
}

func only(t *testing.T, c *mockotlp.Collector, holds func(mockotlp.Span) bool) mockotlp.Span {
	t.Helper()
	spans := slices.DeleteFunc(c.Spans(), func(s mockotlp.Span) bool { return !holds(s) })
	if len(spans) != 1 {
		t.Fatalf("%d spans match, of %+v", len(spans), c.Spans())
	}
	return spans[0]
}

func spanOfRequest(t *testing.T, c *mockotlp.Collector, id string) mockotlp.Span {
	t.Helper()
	return only(t, c, func(s mockotlp.Span) bool { return s.Attributes["connecta.request.id"] == id })
}

func childOf(t *testing.T, c *mockotlp.Collector, parent mockotlp.Span, name string) mockotlp.Span {
	t.Helper()
	return only(t, c, func(s mockotlp.Span) bool { return s.Trace == parent.Trace && s.Parent == parent.ID && s.Name == name })
}

func TestATraceRunsFromTheCallerToEachKindOfDownstream(t *testing.T) {
	t.Parallel()
	collector := mockotlp.Start(t)
	g := rig.Start(t, "tracing: {endpoint: "+collector.URL+", headers: {X-Key: letmein}}"+connectors(t))
	modern := g.Owner()
	modern.Modern = true
	header := map[string]string{"traceparent": traceparent, "tracestate": "a=1", "baggage": "user=mia"}
	carriers := map[string][]string{"modern": {"meta", "header"}, "legacy": {"meta", "header"}, "sse": {"meta"}, "child": {"meta"}, "api": {"header"}}
	asked := map[string][]exchange{}
	for connector := range carriers {
		asked[connector] = []exchange{
			ask(t, g.Owner(), connector, `"traceparent":"`+traceparent+`","tracestate":"a=1","baggage":"user=mia"`, nil),
			ask(t, g.Owner(), connector, "", header),
			ask(t, modern, connector, "", header),
		}
	}
	g.Stop()

	for connector, exchanges := range asked {
		for _, x := range exchanges {
			request := spanOfRequest(t, collector, x.id)
			want(t, "the request's span", request.Name+" "+request.Trace+" "+request.Parent, "tools/call call_tool "+callersTrace+" "+callersSpan)
			want(t, "the service", request.Attributes["service.name"], "connecta")
			call := childOf(t, collector, request, "call "+connector+".context")
			want(t, "the outcome", call.Attributes["connecta.outcome"], "success")
			for _, carrier := range carriers[connector] {
				x.seen.Want(carrier+"-traceparent", `"00-`+callersTrace+"-"+call.ID+`-01"`, carrier+"-tracestate", `"a=1"`, carrier+"-baggage", `""`)
			}
		}
	}
	_, sent := collector.Received()
	want(t, "the collector's key", sent.Get("X-Key"), "letmein")
}

func TestACallersContextIsJudged(t *testing.T) {
	t.Parallel()
	collector := mockotlp.Start(t)
	g := rig.Start(t, "tracing: {endpoint: "+collector.URL+"}"+connectors(t))
	var malformed []exchange
	for _, value := range []string{
		`"nonsense"`, `7`, `{}`, `"ff` + traceparent[2:] + `"`, `"` + strings.ToUpper(traceparent) + `"`, `"` + traceparent + `\r\nX: y"`,
		`"00-` + strings.Repeat("0", 32) + "-" + callersSpan + `-01"`, `"` + traceparent[:54] + `"`,
	} {
		malformed = append(malformed, ask(t, g.Owner(), "modern", `"traceparent":`+value+`,"tracestate":"a=1"`, nil))
	}
	malformed = append(malformed, ask(t, g.Owner(), "modern", "", map[string]string{"traceparent": "00-xyz"}))
	longest := "a=" + strings.Repeat("x", 256) + ",b=" + strings.Repeat("x", 512-len("a=,b=")-256)
	for state, passed := range map[string]string{`no pair\r\n`: "", longest: longest, longest + "x": ""} {
		ask(t, g.Owner(), "modern", `"traceparent":"`+traceparent+`","tracestate":"`+state+`"`, nil).seen.Want("header-tracestate", rig.Quote(passed))
	}
	const transportSpan = "1111111111111111"
	both := ask(t, g.Owner(), "modern", `"traceparent":"`+traceparent+`"`, map[string]string{"traceparent": "00-" + strings.Repeat("2", 32) + "-" + transportSpan + "-01"})
	unsampled := ask(t, g.Owner(), "modern", `"traceparent":"00-`+strings.Repeat("3", 32)+"-"+callersSpan+`-00"`, nil)
	g.Stop()

	for _, x := range malformed {
		request := spanOfRequest(t, collector, x.id)
		want(t, "the parent", request.Parent, "")
		x.seen.Want("meta-traceparent", `"00-`+request.Trace+"-"+childOf(t, collector, request, "call modern.context").ID+`-01"`, "meta-tracestate", `""`)
	}
	request := spanOfRequest(t, collector, both.id)
	want(t, "the parent and links", request.Parent+" "+strings.Join(request.Links, " "), callersSpan+" "+transportSpan)
	passed := strings.Split(unsampled.seen.At("meta-traceparent").Text(), "-")
	want(t, "an unsampled context", passed[1]+passed[3], strings.Repeat("3", 32)+"00")
	want(t, "an unsampled span", slices.ContainsFunc(collector.Spans(), func(s mockotlp.Span) bool { return s.Trace == passed[1] }), false)
}

func TestAProgramHasASpanAboveItsCalls(t *testing.T) {
	t.Parallel()
	collector := mockotlp.Start(t)
	g := rig.Start(t, "tracing: {endpoint: "+collector.URL+"}"+connectors(t))
	code := `await Promise.all([connecta.call('child.context', {}), connecta.call('api.context', {})]); await connecta.call('child.invented', {})`
	id := g.Owner().Request("tools/call", `"name":"execute_code","arguments":{"code":`+rig.Quote(code)+`}`).Header.Get("Connecta-Request-Id")
	unknown := g.Owner().Request("invented/method", "").Header.Get("Connecta-Request-Id")
	g.Owner().Request("tools/call", `"name":"invented"`)
	g.Owner().Read("invented.invented", "{}")
	g.Client("/mcp", "wrong").Request("tools/list", "")
	g.Stop()

	request := spanOfRequest(t, collector, id)
	want(t, "the request's error", request.Attributes["error.type"], "tool_error")
	program := childOf(t, collector, request, "program")
	want(t, "the program's failure", program.Failed, true)
	want(t, "a call's failure", childOf(t, collector, program, "call child.context").Failed || childOf(t, collector, program, "call api.context").Failed, false)
	want(t, "the refused call's error", childOf(t, collector, program, "call").Attributes["error.type"], "unknown_tool")
	want(t, "an unknown method's error", spanOfRequest(t, collector, unknown).Attributes["error.type"], "-32601")
	want(t, "the number of spans", len(collector.Spans()), 9)
	sent, _ := collector.Received()
	want(t, "a made-up name in a span", strings.Contains(string(sent), "invented"), false)
}

func TestNothingIsPassedOnWhileTracingIsOff(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, connectors(t))
	for _, connector := range []string{"modern", "legacy", "child", "api"} {
		ask(t, g.Owner(), connector, `"traceparent":"`+traceparent+`"`, map[string]string{"traceparent": traceparent}).
			seen.Want("meta-traceparent", `""`, "header-traceparent", `""`)
	}
}

func TestSampleRatioLeavesTheCallersChoice(t *testing.T) {
	t.Parallel()
	collector := mockotlp.Start(t)
	g := rig.Start(t, "tracing: {endpoint: "+collector.URL+", sampleRatio: 0}"+connectors(t))
	ask(t, g.Owner(), "api", "", nil)
	sampled := ask(t, g.Owner(), "api", `"traceparent":"`+traceparent+`"`, nil)
	g.Stop()
	spanOfRequest(t, collector, sampled.id)
	want(t, "the number of spans", len(collector.Spans()), 2)
}

func TestTheStandardVariables(t *testing.T) {
	collector := mockotlp.Start(t)
	g := rig.New(t, "tracing: {}"+connectors(t))
	if output := rig.Run(t, g.Command("check")); output.Code == 0 || !strings.Contains(output.Stderr, "needs endpoint") {
		t.Fatalf("with no collector named: %+v", output)
	}
	t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.URL)
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "X-Key=letmein,misplaced-secret")
	t.Setenv("OTEL_SERVICE_NAME", "gate")
	g.Serve()
	x := ask(t, g.Owner(), "api", "", nil)
	g.Stop()
	want(t, "the service", spanOfRequest(t, collector, x.id).Attributes["service.name"], "gate")
	_, sent := collector.Received()
	want(t, "the collector's key", sent.Get("X-Key"), "letmein")
	want(t, "a variable's value in the log", strings.Contains(g.Log(), "misplaced-secret"), false)

	t.Setenv("OTEL_SDK_DISABLED", "true")
	g.Serve()
	ask(t, g.Owner(), "api", "", nil).seen.Want("header-traceparent", `""`)
}

func TestACollectorThatRefusesCostsNoCallAndLeaksNoKey(t *testing.T) {
	t.Parallel()
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "bad key "+r.Header.Get("X-Key"), http.StatusUnauthorized)
	}))
	defer collector.Close()
	g := rig.Start(t, "tracing: {endpoint: "+collector.URL+"/letmein, headers: {X-Key: letmein}}"+connectors(t))
	g.Owner().Read("modern.echo", "{}").Want("isError", "")
	g.Stop()
	if log := g.Log(); !strings.Contains(log, `cause="HTTP 401"`) || strings.Contains(log, "letmein") {
		t.Error("the log must give the status, and no more")
	}
}
