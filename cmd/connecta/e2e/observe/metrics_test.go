package observe

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func await(t *testing.T, scraper rig.Client, series string, value float64) {
	t.Helper()
	rig.Eventually(t, fmt.Sprint(series, " is ", value), func() bool {
		got, found := scraper.Metrics()[series]
		return found && got == value
	})
}

func TestMetricsCountTheWork(t *testing.T) {
	t.Parallel()
	config := connectors(t)
	g := rig.Start(t, config)
	client, scraper := g.Owner(), g.Client("/metrics", g.OwnerToken())
	client.Read("modern.echo", "{}")
	client.Read("modern.sleep", `{"ms":30}`)
	client.Read("modern.fail", "{}")
	client.Write("child.write", "{}")
	client.Tool("call_tool", `{"address":"child.sleep","args":{"ms":60000},"timeoutMs":50}`)
	client.Tool("execute_code", `{"code":"return connecta.call('api.context', {})"}`)
	client.Tool("execute_code", `{"code":"throw 1"}`)
	g.Client("/mcp", "wrong").Request("ping", "")
	g.Reload(strings.Replace(config, "  legacy:", "  renamed:", 1))

	got := scraper.Metrics()
	for series, value := range map[string]float64{
		`calls_total{classification="read", connector="modern", outcome="success"}`: 2,
		`calls_total{classification="read", connector="modern", outcome="error"}`:   1,
		`calls_total{classification="write", connector="child", outcome="success"}`: 1,
		`calls_total{classification="read", connector="child", outcome="timeout"}`:  1,
		`calls_total{classification="read", connector="api", outcome="success"}`:    1,
		`call_errors_total{code="timeout", connector="child"}`:                      1,
		`call_duration_seconds_count{connector="modern"}`:                           3,
		`call_duration_seconds_bucket{connector="modern", le="300"}`:                3,
		`call_duration_seconds_count{connector="renamed"}`:                          0,
		`programs_total{outcome="success"}`:                                         1,
		`programs_total{outcome="error"}`:                                           1,
		`program_duration_seconds_count`:                                            2,
		`queue_admitted_total{connector="", queue="requests"}`:                      7,
		`requests_refused_total{status="401"}`:                                      1,
		`children{connector="child"}`:                                               1,
		`workers{state="idle"}`:                                                     1,
		`workers{state="busy"}`:                                                     0,
		`projection_stopped{view="activity"}`:                                       0,
		`log_refusing`:                                                              0,
		`access_stale`:                                                              0,
	} {
		if sample, found := got["connecta_"+series]; !found || sample != value {
			t.Errorf("%s is %v (found: %v), want %v", series, sample, found, value)
		}
	}
	total, downstream := got[`connecta_call_duration_seconds_sum{connector="modern"}`], got[`connecta_call_downstream_seconds_total{connector="modern"}`]
	if downstream < 0.03 || total < downstream || got[`connecta_call_duration_seconds_bucket{connector="modern", le="0.025"}`] > 2 {
		t.Errorf("a call that slept 30 ms is missing from %v s, of which %v s downstream", total, downstream)
	}
	await(t, scraper, `connecta_projection_lag_seconds{view="activity"}`, 0)

	page := manual.Page("docs/observability.md").Text(t)
	ours := regexp.MustCompile(`^connecta_(\w+?)(_bucket|_sum|_count)?(\{|$)`)
	for series := range got {
		if name := ours.FindStringSubmatch(series); name != nil && !strings.Contains(page, "`"+name[1]+"`") {
			t.Errorf("the docs lack %s", name[1])
		} else if strings.Contains(series, `"legacy"`) {
			t.Errorf("%s outlived its connector", series)
		}
	}
}

func TestMadeUpNamesMakeNoSeries(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, connectors(t))
	client, scraper := g.Owner(), g.Client("/metrics", g.OwnerToken())
	invent := func(from, to int) (series int) {
		for i := from; i < to; i++ {
			name := fmt.Sprint("invented", i)
			client.Read(name+".echo", "{}")
			client.Read("modern."+name, "{}")
			client.Request("tools/call", `"name":"`+name+`"`)
			client.Request(name, "")
			g.Client("/mcp/"+name, g.OwnerToken()).Request("ping", "")
			client.Tool("execute_code", `{"code":"throw {code: '`+name+`', name: '`+name+`'}"}`)
		}
		for name := range scraper.Metrics() {
			if series++; strings.Contains(name, "invented") {
				t.Errorf("a caller made %s", name)
			}
		}
		return series
	}
	want(t, "the number of series", invent(0, 1), invent(1, 20))
	await(t, scraper, `connecta_calls_total{classification="", connector="", outcome="error"}`, 20)
	await(t, scraper, `connecta_calls_total{classification="", connector="modern", outcome="error"}`, 20)
}

func TestGaugesRiseAndFall(t *testing.T) {
	t.Parallel()
	server, release := mockmcp.Start(t, mockmcp.Options{}), make(chan struct{})
	server.AddTools(mockmcp.Tool{Name: "hold", ReadOnly: true, Handle: func(ctx context.Context, _ *mockmcp.Call) mockmcp.Reply {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return mockmcp.Text("released")
	}})
	g := rig.Start(t, `
connectors:
  s: {url: `+server.URL+`, callAdmission: {rules: [{maxConcurrency: 1, queueTimeoutMs: 60000}]}}
  child: {`+rig.Stdio(mockmcp.NewChild(t, mockmcp.Options{}))+`}
`)
	client, scraper := g.Owner(), g.Client("/metrics", g.OwnerToken())
	socket, answer, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(g.Origin, "http")+"/ui/live", http.Header{"Authorization": {"Bearer " + g.OwnerToken()}})
	if err != nil {
		t.Fatal(err)
	}
	defer answer.Body.Close()
	var calls sync.WaitGroup
	calls.Go(func() { client.Read("s.hold", "{}") })
	// Its memory makes the program keep its place while it waits.
	calls.Go(func() {
		client.Tool("execute_code", `{"code":"const kept = new Uint8Array(40 << 20).fill(1); await connecta.call('s.hold', {}); return kept.length"}`)
	})
	gauges := map[string]float64{
		`connecta_queue_active{connector="s", queue="calls"}`: 1, `connecta_queue_waiting{connector="s", queue="calls"}`: 1,
		`connecta_queue_active{connector="", queue="requests"}`: 2, `connecta_queue_active{connector="", queue="programs"}`: 1,
		`connecta_workers{state="busy"}`: 1, `connecta_live_feeds`: 1,
	}
	for series, value := range gauges {
		await(t, scraper, series, value)
	}
	close(release)
	calls.Wait()
	_ = socket.Close()
	for series := range gauges {
		await(t, scraper, series, 0)
	}

	client.Write("child.exit", `{"code":1}`)
	await(t, scraper, `connecta_child_starts_total{connector="child"}`, 2)
	await(t, scraper, `connecta_children{connector="child"}`, 1)
}

const separateAddress = "metrics: {listen: '127.0.0.1:0'}\nconnectors: {}\n"

func metricsOrigin(t *testing.T, g *rig.Gateway) string {
	t.Helper()
	logged := regexp.MustCompile(`url=(\S+)/metrics`)
	rig.Eventually(t, "the address is logged", func() bool { return logged.MatchString(g.Log()) })
	return logged.FindStringSubmatch(g.Log())[1]
}

func TestASeparateAddressNeedsNoTokenAndServesNothingElse(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, separateAddress)
	origin, scraper := metricsOrigin(t, g), g.Client("/metrics", "")
	status := func(url string, header map[string]string) int {
		client := scraper
		client.URL = url
		response, _ := client.Send(t.Context(), http.MethodGet, "", header)
		return response.Status
	}
	want(t, "the gateway's own address", status(scraper.URL, nil), http.StatusUnauthorized)
	want(t, "a rebound name", status(origin+"/metrics", map[string]string{"Host": "elsewhere.example"}), http.StatusForbidden)
	for _, path := range []string{"/", "/mcp", "/health", "/ui/data"} {
		want(t, path, status(origin+path, nil), http.StatusNotFound)
	}
	scraper.URL = origin + "/metrics"
	await(t, scraper, "connecta_log_refusing", 0)

	taken := rig.New(t, strings.Replace(separateAddress, "127.0.0.1:0", strings.TrimPrefix(origin, "http://"), 1))
	if output := rig.Run(t, taken.Command("serve", "--listen", "127.0.0.1:0")); output.Code == 0 || !strings.Contains(output.Stderr, "metrics.listen") {
		t.Errorf("on an address that is taken: %+v", output)
	}
}
