package durability

import (
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

// lock holds a write transaction on one of the gateway's databases, until unlock.
func lock(t *testing.T, g *rig.Gateway, file string) (unlock func()) {
	db, err := sql.Open("sqlite", filepath.Join(g.Data, file)+"?_txlock=immediate&_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	tx, err := db.Begin()
	if err != nil {
		t.Fatal(err)
	}
	unlock = func() { _, _ = tx.Rollback(), db.Close() }
	t.Cleanup(unlock)
	return unlock
}

func readiness(t *testing.T, g *rig.Gateway) (status int, state string) {
	response, err := g.Client("/ready", "").Send(t.Context(), http.MethodGet, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	return response.Status, response.Message().At("status").Text()
}

func awaitRecovery(t *testing.T, g *rig.Gateway) {
	rig.Eventually(t, "the gateway is ready", func() bool {
		status, _ := readiness(t, g)
		return status == http.StatusOK
	})
}

func wantUnavailable(result rig.JSON) {
	result.At("structuredContent.error").Want("code", `"unavailable"`, "retryable", "true", "writeOutcome", "")
}

func TestALockedLogStopsCallsButLosesNoWriteThatRan(t *testing.T) {
	t.Parallel()
	server, locked := mockmcp.Start(t, mockmcp.Options{}), make(chan struct{})
	server.AddTools(mockmcp.Tool{Name: "held", Handle: func(ctx context.Context, _ *mockmcp.Call) mockmcp.Reply {
		select {
		case <-locked:
		case <-ctx.Done():
		}
		return mockmcp.Text("it ran")
	}})
	g := rig.Start(t, "connectors: {s: {url: "+server.URL+"}}")
	client, result := g.Owner(), make(chan rig.JSON, 1)
	go func() { result <- client.Write("s.held", `{}`) }()
	rig.Eventually(t, "the write arrives", func() bool { return server.Calls("held") == 1 })
	unlock := lock(t, g, "log.db")
	close(locked)
	(<-result).Want("content.0.text", `"it ran"`, "isError", "")

	wantUnavailable(client.Read("s.echo", `{}`))
	wantUnavailable(client.Write("s.write", `{}`))
	if status, state := readiness(t, g); status != http.StatusServiceUnavailable || state != "log_unavailable" {
		t.Errorf("/ready is %d %s", status, state)
	}
	if n := server.Calls("echo") + server.Calls("write"); n != 0 {
		t.Errorf("%d calls were dispatched", n)
	}

	unlock()
	awaitRecovery(t, g)
	client.Write("s.write", `{}`).Want("content.0.text", `"1"`)
	g.Rows("activity")[0].Want("address", `"s.held"`, "writeOutcome", `"succeeded"`)
	verifiedLog(t, g)
}

// Commands append and expire beside the gateway, so giving up at once would fail sound calls.
func TestABriefLockOnTheLogFailsNoCall(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	g := rig.Start(t, "connectors: {s: {url: "+server.URL+"}}")
	g.Owner().Read("s.echo", `{}`).Want("isError", "")
	time.AfterFunc(1500*time.Millisecond, lock(t, g, "log.db"))
	g.Owner().Write("s.write", `{}`).Want("content.0.text", `"1"`)
	if strings.Contains(g.Log(), "refused an append") {
		t.Error("the lock was taken for an outage")
	}
}

func TestTheFirstCallToMeetALockedLogIsNotAcknowledged(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"echo", "write"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			server := mockmcp.Start(t, mockmcp.Options{})
			g := rig.Start(t, "connectors: {s: {url: "+server.URL+"}}")
			g.Owner().Read("s.large", `{}`).Want("isError", "")
			unlock := lock(t, g, "log.db")
			wantUnavailable(g.Owner().Write("s."+tool, `{}`))
			unlock()
			awaitRecovery(t, g)

			if server.Calls("write") != 0 {
				t.Error("a write was sent without its intent")
			}
			if row := g.Rows("activity")[1].Want("toolName", rig.Quote(tool)); tool == "write" {
				row.Want("writeOutcome", `"failed"`, "attempts", "0", "errorCode", `"unavailable"`)
			}
			verifiedLog(t, g)
		})
	}
}

func TestLockedReadModelsStopNoCallAndCatchUp(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "connectors: {s: {url: "+mockmcp.Start(t, mockmcp.Options{}).URL+"}}")
	g.Owner().Read("s.echo", `{}`)
	unlock := lock(t, g, "views.db")
	rig.Eventually(t, "the view says that it has stopped", func() bool {
		g.Owner().Write("s.write", `{}`).Want("isError", "")
		time.Sleep(100 * time.Millisecond)
		return strings.Contains(g.Log(), "a view has stopped")
	})
	unlock()
	rig.Eventually(t, "the view resumes", func() bool { return strings.Contains(g.Log(), "a view has resumed") })
	rows := g.Rows("activity")
	g.Owner().Write("s.write", `{}`).Want("content.0.text", fmt.Sprintf(`"%d"`, len(rows)))
}
