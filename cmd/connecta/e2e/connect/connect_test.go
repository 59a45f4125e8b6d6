// Package connect tests the gateway as an OAuth client of downstream servers,
// through the real binary.
package connect

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	oauth    = "auth: {type: oauth}"
	personal = "authScope: personal"
	needed   = "downstream_oauth_required"
)

// world is a gateway whose connector s is a protected mock. Alice maintains it, and Bob is a member.
type world struct {
	*rig.Gateway
	t      *testing.T
	server *mockoauth.Server
}

func config(url string, keys ...string) string {
	return fmt.Sprintf(`
auth: [{type: bearer, people: {alice: token-of-alice, bob: token-of-bob}}]
maintainers: [alice]
pools: {team: {tools: [s], members: [alice, bob]}}
connectors:
  s: {%s}
`, strings.Join(append(keys, "url: "+url), ", "))
}

// start makes a world, and checks at the end that nothing the issuer said was written down.
func start(t *testing.T, o mockoauth.Options, keys ...string) world {
	t.Helper()
	server := mockoauth.Start(t, o)
	w := world{rig.Start(t, config(server.URL, keys...)), t, server}
	t.Cleanup(func() {
		w.clean("the process log", w.Log())
		for name, content := range w.Stores() {
			w.clean(name, string(content))
		}
	})
	return w
}

func (w world) clean(what, text string) {
	w.t.Helper()
	if strings.Contains(text, mockoauth.Marker) {
		w.t.Errorf("%s holds the issuer's words or secrets", what)
	}
}

func (w world) agent(person string) rig.Client { return w.Client("/mcp/team", "token-of-"+person) }

func (w world) link(b *rig.Browser, mode string) string {
	w.t.Helper()
	answer := w.want(b.JSON(http.MethodPost, "/ui/oauth/s?mode="+mode, ""), http.StatusOK, "")
	return rig.Parse(w.t, answer.Body).Want("state", `"auth_required"`).At("authorizationUrl").Text()
}

// connect takes a person from a link to the page that says it worked.
func (w world) connect(b *rig.Browser, mode, account string) {
	w.t.Helper()
	w.want(b.Get(w.link(b, mode)).Submit("Allow", "account", account), http.StatusOK, "The account is connected")
}

// callback consents, and returns the URL that the browser has yet to open.
func (w world) callback(b *rig.Browser, mode string) string {
	w.t.Helper()
	b.StopAt = w.Origin + "/oauth/callback/"
	defer func() { b.StopAt = "" }()
	return b.Get(w.link(b, mode)).Submit("Allow", "account", "late").Location().String()
}

func (w world) want(page rig.Page, status int, text string) rig.Page {
	w.t.Helper()
	if w.clean("a page", page.Body); page.Status != status || !strings.Contains(page.Body, text) {
		w.t.Errorf("%s: HTTP %d %s\nwant %d %q", page.URL.Path, page.Status, page.Text(), status, text)
	}
	return page
}

func (w world) wantAccount(person, account string) {
	w.t.Helper()
	w.agent(person).Read("s.whoami", "{}").Want("isError", "", "content.0.text", rig.Quote(account))
}

func (w world) wantFailure(result rig.JSON, code string) rig.JSON {
	w.t.Helper()
	w.clean("a result", result.String())
	return result.Want("structuredContent.error.code", rig.Quote(code)).At("structuredContent.error")
}

func (w world) wantUnconnected(person string) {
	w.t.Helper()
	w.wantFailure(w.agent(person).Read("s.whoami", "{}"), needed)
}

func (w world) wantReceived(name string, count int) {
	w.t.Helper()
	if got := len(w.server.Received(name)); got != count {
		w.t.Fatalf("%s was requested %d times, want %d", name, got, count)
	}
}

// hold keeps the named requests waiting. It returns a wait for the first to arrive, and their release.
func (w world) hold(name string) (arrived, release func()) {
	before, released := len(w.server.Received(name)), make(chan struct{})
	w.server.Intercept(name, func(http.ResponseWriter, *http.Request) bool {
		select {
		case <-released:
		case <-w.t.Context().Done():
		}
		return false
	})
	return func() {
		rig.Eventually(w.t, "a request for "+name, func() bool { return len(w.server.Received(name)) > before })
	}, func() { close(released) }
}

func together(n int, work func()) {
	var all sync.WaitGroup
	for range n {
		all.Go(work)
	}
	all.Wait()
}

func TestAnImportedServerIsConnectedByItsOwnerWithNoEditing(t *testing.T) {
	t.Parallel()
	server := mockoauth.Start(t, mockoauth.Options{})
	w := world{rig.Start(t, fmt.Sprintf(`{"mcpServers": {"s": {"url": %q}}}`, server.URL)), t, server}
	w.wantFailure(w.Owner().Read("s.whoami", "{}"), needed)
	w.wantReceived("/register", 0)

	w.connect(w.Login(""), "restart", "me")
	w.Owner().Read("s.whoami", "{}").Want("content.0.text", `"me"`)
	w.Stop()
	w.Serve()
	w.Owner().Write("s.note", "{}").Want("content.0.text", `"me"`)
}

func TestEachPersonActsAsThemselvesOnAPersonalConnector(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{}, oauth, personal)
	w.wantUnconnected("alice")
	w.wantReceived("/mcp", 0)
	alice, bob := w.Login("alice"), w.Login("bob")
	w.connect(alice, "restart", "alice@there")
	w.wantUnconnected("bob")
	w.connect(bob, "restart", "bob@there")
	together(8, func() {
		w.wantAccount("alice", "alice@there")
		w.wantAccount("bob", "bob@there")
	})
	w.wantReceived("/register", 1)

	w.want(bob.JSON(http.MethodDelete, "/ui/oauth/s", ""), http.StatusNoContent, "")
	w.wantUnconnected("bob")
	w.wantAccount("alice", "alice@there")
}

func TestDisconnectRemovesTheGrantAndRevokesItOnce(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{AuthMethod: "client_secret_basic"}, oauth)
	alice := w.Login("alice")
	w.connect(alice, "restart", "first")
	w.connect(alice, "restart", "team")
	w.wantAccount("bob", "team")
	w.wantReceived("/revoke", 0)
	together(4, func() { w.want(alice.JSON(http.MethodDelete, "/ui/oauth/s", ""), http.StatusNoContent, "") })
	w.wantUnconnected("bob")
	w.wantReceived("/revoke", 1)
	if hint := w.server.Received("/revoke")[0].Get("token_type_hint"); hint != "refresh_token" {
		t.Errorf("it revoked the %s", hint)
	}

	w.connect(alice, "restart", "team")
	w.server.Intercept("/revoke", mockoauth.Answer(http.StatusServiceUnavailable, mockoauth.Marker))
	w.want(alice.JSON(http.MethodDelete, "/ui/oauth/s", ""), http.StatusOK, `{"state":"auth_required","code":"oauth_revocation_failed"}`)
	w.wantUnconnected("bob")
	w.wantReceived("/revoke", 2)
}

func TestTheConnectorsPageConnectsAndDisconnects(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{NoRefresh: true}, oauth, personal)
	bob := w.Login("bob")
	done := bob.Get("/credentials/s").Submit("Connect").Submit("Allow", "account", "bob@there")
	w.wantAccount("bob", "bob@there")
	if to := done.Follow("Back to the connector").URL.Path; to != "/connectors/s" {
		t.Errorf("the way back leads to %s", to)
	}
	w.want(bob.Get("/credentials/s").Submit("Disconnect"), http.StatusOK, "no longer has access")
	w.wantUnconnected("bob")
	if revoked := w.server.Received("/revoke"); len(revoked) != 1 || revoked[0].Get("token_type_hint") != "access_token" {
		t.Errorf("it revoked %v", revoked)
	}
}
