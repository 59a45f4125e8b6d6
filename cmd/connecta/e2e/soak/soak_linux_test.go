// Package soak runs mixed work and faults through the real binary, and checks
// that what the process holds stays level. To run it longer:
//
//	go test -v ./cmd/connecta/e2e/soak -soak 3m
package soak

import (
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

var duration = flag.Duration("soak", 8*time.Second, "how long the soak runs; its stashed results take up to 1 GB of disk a minute")

const (
	callers = 4
	// fewestRounds lets pools fill before they are judged, however slow the machine.
	fewestRounds = 6
	// calm is how long a connection must last for its loss to bring no longer wait than the last.
	calm = 11 * time.Second
)

func TestMain(m *testing.M) { rig.Main(m) }

// soak is a gateway and its downstreams. Only steady and api are spared faults of their own.
type soak struct {
	*rig.Gateway
	t          *testing.T
	steady     *mockmcp.Server
	remotes    map[string]remote
	restarted  time.Time
	connectors string
	child      *mockmcp.Child
	owner      rig.Client
}

// remote is a server whose connections can be cut.
type remote struct {
	*mockmcp.Server
	web *httptest.Server
}

func (r remote) restart() {
	r.ForgetSessions()
	r.web.CloseClientConnections()
}

func serve(t *testing.T, handler http.Handler) *httptest.Server {
	web := httptest.NewServer(handler)
	t.Cleanup(web.Close)
	return web
}

// serveTLS has the gateway trust the server.
func serveTLS(t *testing.T, handler http.Handler) *httptest.Server {
	web, authority := httptest.NewUnstartedServer(handler), filepath.Join(t.TempDir(), "authority.pem")
	web.Config.ErrorLog = log.New(io.Discard, "", 0) // handshakes are cut on purpose
	web.StartTLS()
	t.Cleanup(web.Close)
	if err := os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SSL_CERT_FILE", authority)
	return web
}

func start(t *testing.T) *soak {
	s := &soak{t: t, steady: mockmcp.Start(t, mockmcp.Options{ManyTools: 100}), child: mockmcp.NewChild(t, mockmcp.Options{Noise: true})}
	s.remotes = map[string]remote{}
	for id, options := range map[string]mockmcp.Options{
		"moved":    {Era: mockmcp.Legacy, LegacySSE: true},
		"sessions": {Era: mockmcp.Legacy, Sessions: true, SSEReplies: true},
		"sse":      {Era: mockmcp.Legacy, LegacySSE: true},
	} {
		server := mockmcp.New(options)
		s.remotes[id] = remote{server, serve(t, server)}
	}
	secure := mockmcp.New(mockmcp.Options{SSEReplies: true})
	s.remotes["secure"] = remote{secure, serveTLS(t, secure)}
	api := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/things/hang" {
			<-r.Context().Done()
		}
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"path":%q}`, r.URL.Path)
	}))
	s.connectors = `  steady: {url: ` + s.steady.URL + `}
  secure: {url: ` + s.remotes["secure"].web.URL + `/mcp}
  sessions: {url: ` + s.remotes["sessions"].web.URL + `/mcp}
  sse: {url: ` + s.remotes["sse"].web.URL + `/mcp}
  child: {` + rig.Stdio(s.child) + `}
  api:
    baseUrl: ` + api.URL + `
    tools:
    - {name: get, description: Gets a thing., annotations: {readOnlyHint: true}, method: GET, path: "/things/{id}",
       inputSchema: {type: object, properties: {id: {type: string}}, required: [id]}}
`
	s.Gateway = rig.Start(t, s.config(0))
	s.owner = s.Owner()
	return s
}

// config reaches four connectors anew in each round, so that a reload must let go of the old ways.
func (s *soak) config(round int) string {
	moved := *s.child
	moved.Env = map[string]string{"ROUND": fmt.Sprint("round-", round), "GORACE": s.child.Env["GORACE"]}
	return fmt.Sprintf(`
admission: {code: {concurrency: 1, queueTimeoutMs: 30000}}
results: {maxStashEntries: 1000000, maxStashBytes: 64000000000}
connectors:
%s  moved-child: {%s}
  moved-remote: {url: "%s?round=%d"}
  moved-sse: {url: "%s/mcp?round=%[4]d"}
  moved-secure: {url: "%[6]s/mcp?round=%[4]d"}
`, s.connectors, rig.Stdio(&moved), s.steady.URL, round, s.remotes["moved"].web.URL, s.remotes["secure"].web.URL)
}

// round does every job from each caller while the faults strike, and ends once all is well again.
func (s *soak) round(number int) {
	var running sync.WaitGroup
	for caller := range callers {
		client := s.owner
		client.Modern = caller%2 == 0
		running.Go(func() {
			for i := range jobs {
				jobs[(i+caller*len(jobs)/callers)%len(jobs)](s, client)
			}
		})
	}
	defer running.Wait()
	s.owner.Write("moved-child.exit", `{}`)
	s.remotes["moved"].restart()
	s.remotes["sessions"].ForgetSessions()
	if number <= fewestRounds && number%2 == 0 || time.Since(s.restarted) > calm {
		s.owner.Write("child.exit", `{}`)
		s.remotes["sessions"].restart()
		s.remotes["sse"].restart()
		s.remotes["secure"].restart()
		s.steady.EndStreams()
		defer func() { s.restarted = time.Now() }()
	}
	s.Reload(s.config(number))
	running.Wait()
	for _, id := range troubled {
		rig.Eventually(s.t, id+" answers again", func() bool { return !s.owner.Read(id+".echo", `{}`).At("isError").True() })
	}
}

func TestWhatTheGatewayHoldsStaysLevelThroughWorkAndFaults(t *testing.T) {
	s := start(t)
	began, rounds := time.Now(), 0
	early, last := reading{}, reading{}
	var told time.Time
	for ; (rounds < fewestRounds || time.Since(began) < *duration) && !t.Failed(); rounds++ {
		s.round(rounds + 1)
		last = s.read()
		if rounds < fewestRounds/2 || time.Since(began) < *duration/3 {
			early.raiseTo(last)
		}
		if time.Since(told) > *duration/10 {
			told = time.Now()
			t.Logf("%3.0f s, round %d: %v", time.Since(began).Seconds(), rounds+1, last)
		}
		s.wantSmallWriteAheadLogs(last)
	}
	// What a hang-up or a reload ended may still be on its way out.
	for deadline := time.Now().Add(rig.Patience); len(last.risenFrom(early)) > 0 && time.Now().Before(deadline); last = s.read() {
		time.Sleep(100 * time.Millisecond)
	}
	t.Logf("after %d rounds and %.0f calls\nthe most in the first third: %v\nat the end:                  %v", rounds, s.total("connecta_calls_total"), early, last)
	if risen := last.risenFrom(early); len(risen) > 0 {
		t.Errorf("these did not stay level: %v", risen)
	}
	rig.Eventually(t, "no permit, feed or worker is held", func() bool {
		return s.total("connecta_queue_active") == 0 && s.total("connecta_live_feeds") == 0 && s.metrics()[busyWorkers] == 0
	})
	s.wantNoPlaceLost()
	if got, want := s.steady.Calls("write"), rounds*callers*repeats; got != want {
		t.Errorf("%d writes arrived, of %d", got, want)
	}
	s.Run("log", "verify")
	s.wantFewGoroutines()
}
