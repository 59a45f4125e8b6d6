package operator

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
	"github.com/connecta/connecta/fixtures/traffic"
)

func TestACredentialIsDescribedToThoseWhoManageIt(t *testing.T) {
	t.Parallel()
	w := start(t)
	mia := w.Login("mia")
	get(t, mia, "/ui/data").Want("credentialManagement", `"available"`, "connectors.1.status", `"loading"`, "pools", `["team","readers","bots"]`)
	get(t, mia, "/ui/connectors/key").Want("problem", `"credential_required"`, "permissions.manageSharedAuth", "true",
		"credential", `{"label":"Team key","configured":false,"removable":false,"hasTest":true,"testable":false}`)

	save(t, mia, "key", "a-shared-key-ending-wxyz")
	awaitStatus(t, mia, "key", "ok")
	saved := get(t, mia, "/ui/connectors/key").Want("credential.configured", "true", "credential.lastFour", `"wxyz"`, "credential.testable", "true",
		"tools.0.safety", `"runs_in_programs"`, "catalogAccess.state", `"fresh"`, "stderr", "")
	wantNone(t, saved.String(), "a-shared-key")
	get(t, w.bearer("mia"), "/ui/connectors/key").Want("credential", "", "status", `"ok"`, "permissions.manageSharedAuth", "false")

	w.Reload(strings.ReplaceAll(w.file, w.server.URL, mockmcp.Start(t, mockmcp.Options{}).URL))
	get(t, mia, "/ui/connectors/key").Want("problem", `"credential_mismatch"`, "credential.problem", `"credential_mismatch"`, "credential.removable", "true")
}

func TestAMaintainersConnectLinkLeadsThroughTheConnector(t *testing.T) {
	t.Parallel()
	g := rig.Start(t, "connectors: {s: {url: "+mockoauth.Start(t, mockoauth.Options{}).URL+", auth: {type: oauth}}}")
	owner := g.Login("")
	get(t, owner, "/ui/connectors/s").Want("oauth", "true", "connected", "", "problem", `"oauth_required"`)
	link := g.Owner().Tool("authorize_connector", `{"connector":"s"}`).At("structuredContent.authorizationUrl").Text()
	_, signed, _ := strings.Cut(link, "?")

	owner.StopAt = g.Origin + "/connectors/"
	if to := owner.Get(link).Header.Get("Location"); to != "/connectors/s?"+signed+"#connection" {
		t.Fatalf("the link leads to %q", to)
	}
	if status := owner.Get(link + "x").Status; status != http.StatusBadRequest {
		t.Errorf("an altered link got HTTP %d", status)
	}
	owner.Get(link+"&start=1").Submit("Allow", "account", "ours")
	awaitStatus(t, owner, "s", "ok")
	get(t, owner, "/ui/connectors/s").Want("connected", "true", "registrationPath", `"dcr"`)
	get(t, owner, "/ui/api/config").Want("matrix.0.runsAs.source", `"oauth"`)
}

func TestEachFailureHasItsCodeAndNoneOfItsWords(t *testing.T) {
	t.Parallel()
	answering := func(status int) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "MARKED words", status) }))
		t.Cleanup(server.Close)
		return server.URL
	}
	broken, hung := mockmcp.Start(t, mockmcp.Options{}), mockmcp.Start(t, mockmcp.Options{})
	var mended atomic.Bool
	broken.Handle("tools/list", func(context.Context, *mockmcp.Call) mockmcp.Reply {
		if mended.Load() {
			return mockmcp.Result(`{"tools":[]}`)
		}
		return mockmcp.Error(-32603, "MARKED words")
	})
	hung.Handle("tools/list", func(ctx context.Context, _ *mockmcp.Call) mockmcp.Reply { <-ctx.Done(); return mockmcp.NoReply })
	g := rig.Start(t, fmt.Sprintf(`discovery: {probeTimeoutMs: 600000}
connectors:
  hung: {url: %s}
  broken: {url: %s}
  down: {url: %s}
  refusing: {url: %s, auth: {type: headers, headers: {X-Key: a-long-enough-key}}}`, hung.URL, broken.URL, answering(503), answering(401)))
	owner := holding(g, g.OwnerToken())
	awaitStatus(t, owner, "broken", "error").Want("problem", `"catalog_failed"`, "listed", "false")
	awaitStatus(t, owner, "down", "error").Want("problem", `"connector_unavailable"`)
	awaitStatus(t, owner, "refusing", "auth_required").Want("problem", `"auth_required"`)
	// These answer although the listing never ends.
	wantNone(t, get(t, owner, "/ui/api/config").Want("live.connectors.0.status", `"loading"`).String(), "MARKED")
	get(t, owner, "/ui/connectors/hung").Want("status", `"loading"`)

	mended.Store(true)
	asked := len(broken.Received("tools/list"))
	for range 5 {
		get(t, owner, "/ui/connectors/broken")
	}
	awaitStatus(t, owner, "broken", "ok").Want("listed", "true", "tools", "[]")
	if more := len(broken.Received("tools/list")) - asked; more != 1 {
		t.Errorf("five looks asked the server %d times", more)
	}
}

func TestHeldToolsAndTheLastChangeAreShown(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	server.SetTools(mockmcp.Tool{Name: "kept", ReadOnly: true}, mockmcp.Tool{Name: "gone"})
	g := rig.Start(t, people+"pools: {team: {tools: [s], members: [max]}}\nconnectors: {s: {url: "+server.URL+", pinTools: true}}")
	mia := holding(g, tokenOf("mia"))
	awaitStatus(t, mia, "s", "ok")
	rig.Eventually(t, "the gateway listens", func() bool { return server.Listeners() > 0 })
	server.SetTools(mockmcp.Tool{Name: "kept", ReadOnly: true}, mockmcp.Tool{Name: "added"})
	var shown rig.JSON
	rig.Eventually(t, "the change is seen", func() bool {
		shown = get(t, mia, "/ui/connectors/s")
		return shown.At("drift").Exists() && shown.At("toolCount").String() == "1"
	})
	shown.Want("overlay.heldTools", `["added"]`, "drift.addedTools", "1", "drift.removedTools", "1", "drift.changedTools", "0")
	wantNone(t, get(t, holding(g, tokenOf("max")), "/ui/api/config").String(), "added")
}

func TestAChildsOutputIsRedactedAndForAMaintainersBrowser(t *testing.T) {
	t.Parallel()
	// The demo's server names, on its standard error, a server that it does not have.
	g := rig.Start(t, people+fmt.Sprintf("connectors: {s: {command: %s, args: [demo-server, a-key-in-the-open], env: {API_KEY: a-key-in-the-open}}}", rig.Quote(rig.Binary(t))))
	mia := g.Login("mia")
	awaitStatus(t, mia, "s", "error")
	var stderr string
	rig.Eventually(t, "the output is shown", func() bool {
		stderr = get(t, mia, "/ui/connectors/s").At("stderr").String()
		return strings.Contains(stderr, "no demo server is called")
	})
	wantNone(t, stderr, "a-key-in-the-open")
	for _, b := range []*rig.Browser{holding(g, tokenOf("mia")), g.Login("aud")} {
		get(t, b, "/ui/connectors/s").Want("stderr", "")
	}
	wantNone(t, get(t, mia, "/ui/api/config").String(), "no demo server")
}

func TestALargeDeploymentIsAnsweredWhole(t *testing.T) {
	t.Parallel()
	g := rig.StartLarge(t)
	maintainer, member := g.Login("person-000"), g.Login("person-002")
	tools := 0
	for _, overlay := range get(t, maintainer, "/ui/api/config").At("live.connectors").Children() {
		tools += len(overlay.Get("tools").Children())
	}
	if tools != traffic.Large.Tools {
		t.Errorf("%d tools were shown", tools)
	}
	timed := func(b *rig.Browser, path string) {
		began := time.Now()
		size := len(wantStatus(t, b, http.StatusOK, path).Body)
		t.Logf("%s: %d bytes in %v", path, size, time.Since(began))
	}
	for _, path := range []string{
		"/ui/api/config", "/ui/api/config?schemas=0", "/ui/api/config?at=" + moment(), "/ui/data", "/ui/connectors/service-007", "/ui/api/activity", "/ui/api/activity/counts",
	} {
		timed(maintainer, path)
	}
	timed(member, "/ui/api/config")
}

func TestTheDemoHasSomethingInEveryState(t *testing.T) {
	t.Parallel()
	g := rig.StartDemo(t)
	owner, auditor := g.Login(""), g.Login("sample-auditor")
	var all rig.JSON
	rig.Eventually(t, "the demo has done its first rounds", func() bool {
		time.Sleep(100 * time.Millisecond)
		all = get(t, owner, "/ui/api/config?schemas=0")
		return all.At("live.connectors.4.heldTools.0").Exists() && all.At("live.connectors.5.status").Is("ok") &&
			strings.Contains(get(t, auditor, "/ui/api/activity?outcome=failed").String(), `"writeOutcome":"unknown"`)
	})
	wantEach(t, all.At("agents"), "token.state", "issued", "issued", "none")
	all.Want("live.connectors.6.problem", `"credential_required"`)
	for _, person := range []string{"sample-lead", "sample-support", "sample-reader", "sample-dev"} {
		rig.Eventually(t, person+" has made a call", func() bool {
			return get(t, auditor, "/ui/api/activity?outcome=success&actor="+person).At("events.0").Exists()
		})
	}
}
