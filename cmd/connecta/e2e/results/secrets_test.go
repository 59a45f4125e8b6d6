package results

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

const (
	uuid    = "4c1f8e08-f692-40df-ab5b-c50146ba0c9c"
	sibling = "4c1f8e09-f692-40df-ab5b-c50146ba0c9c"
	hash    = "9f86d081884c7d659a2feaa0c55ad015"
	phrase  = "open-sesame-please"
	all     = uuid + " " + sibling + " " + hash + " " + phrase
)

// addTell adds a tool that tells every value, whether or not its connector holds it.
func addTell(server *mockmcp.Server) {
	server.AddTools(mockmcp.Tool{Name: "tell", ReadOnly: true, Handle: func(context.Context, *mockmcp.Call) mockmcp.Reply { return mockmcp.Text(all) }})
}

func wantHidden(t *testing.T, g *rig.Gateway, connector string, hidden ...string) {
	t.Helper()
	want := all
	for _, value := range hidden {
		want = strings.Replace(want, value, "[redacted]", 1)
	}
	if got := g.Owner().Read(connector+".tell", "{}").At("content.0.text").Text(); got != want {
		t.Errorf("%s told %q, not %q", connector, got, want)
	}
}

func TestAKeyInAnAddressIsRedactedAndAnIDIsNot(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	addTell(server)
	config := func(stated string) string {
		return fmt.Sprintf(`connectors:
  path: {url: "%[1]s/%[2]s"%[4]s}
  query: {url: "%[1]s?instance=%[3]s"}
  tenant: {url: "%[1]s/%[2]s", auth: {type: headers, headers: {Authorization: Bearer Vb3nYc8LdF5gJs1uQe}}}
`, server.URL, uuid, hash, stated)
	}
	g := rig.Start(t, config(""))
	wantHidden(t, g, "path", uuid)
	wantHidden(t, g, "query", hash)
	wantHidden(t, g, "tenant")
	g.Reload(config(", redact: {never: [" + uuid + "]}"))
	wantHidden(t, g, "path")
	g.Reload(config(", redact: {always: [" + phrase + "]}"))
	wantHidden(t, g, "path", uuid, phrase)
}

func TestAChildsKeyUnderAPlainNameIsRedactedAndAnIDIsNot(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		variable, value, stated string
		hidden                  []string
	}{
		"plain name":       {"WEATHER", hash, "", []string{hash}},
		"id":               {"TENANT_ID", uuid, "", nil},
		"excepted by name": {"START", uuid, ", redact: {never: [START]}", nil},
		"stated by name":   {"GREETING", phrase, ", redact: {always: [GREETING]}", []string{phrase}},
		"secret reference": {"GREETING", "${UNSET_GREETING:-${RESULTS_TEST_PASSWORD}}", "", []string{phrase}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := mockmcp.NewChild(t, mockmcp.Options{})
			child.Env[c.variable] = c.value
			wantHidden(t, rig.Start(t, "connectors: {child: {"+rig.Stdio(child)+c.stated+"}}"), "child", c.hidden...)
		})
	}
}
