package vault

import (
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestPeopleConnectTheirOwnAccountsOnThePage(t *testing.T) {
	t.Parallel()
	server := mockoauth.Start(t, mockoauth.Options{})
	g := rig.Start(t, team+"connectors: {s: {url: "+server.URL+", authScope: personal, auth: {type: oauth}}}")
	answers := func(name, want string) {
		t.Helper()
		if got := client(g, name).Read("s.whoami", `{}`).String(); !strings.Contains(got, want) || strings.Contains(got, mockoauth.Marker) {
			t.Errorf("%s was answered %s, want %s and no token", name, got, want)
		}
	}
	bob := g.Login("bob")
	bob.Get("/credentials/s").Submit("Connect").Submit("Allow", "account", "bobs-account")
	answers("cy", "downstream_oauth_required")
	g.Login("cy").Get("/credentials/s").Submit("Connect").Submit("Allow", "account", "cys-account")
	for range 2 {
		answers("bob", "bobs-account")
		answers("cy", "cys-account")
		server.EndAccessTokens()
	}
	bob.Get("/credentials/s").Submit("Disconnect")
	answers("bob", "downstream_oauth_required")
	answers("cy", "cys-account")
	if names := g.Holding(mockoauth.Marker); names != nil || strings.Contains(g.Log(), mockoauth.Marker) {
		t.Errorf("a token is in the process log or in %v", names)
	}
}
