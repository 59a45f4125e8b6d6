package vault

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestOnePersonsAccountNeverServesAnother(t *testing.T) {
	t.Parallel()
	people := []string{"ann", "bob", "cy"}
	server := serveAccounts(t, people...)
	g := rig.Start(t, team+"connectors: {s: {url: "+server.URL+", authScope: personal, auth: {type: credential}}}")
	if wantAccount(t, client(g, "bob"), "auth_required"); server.requests.Load() > 0 {
		t.Error("the server was asked without a credential")
	}
	browsers := map[string]*rig.Browser{}
	for _, name := range people {
		browsers[name] = g.Login(name)
		put(t, browsers[name], secretOf(name))
	}

	var load sync.WaitGroup
	for _, name := range slices.Repeat(append(people, "dee"), 3) {
		load.Go(func() {
			for range 12 {
				wantOwnView(t, g, name, people)
			}
		})
	}
	// Cy's link is replaced under the others, and under calls of cy's own.
	for range 3 {
		put(t, browsers["cy"], secretOf("cy"))
	}
	load.Wait()

	handle := client(g, "bob").Read("s.large", `{"bytes":200000}`).String()
	_, id, _ := strings.Cut(handle, `resultId\":\"`)
	for name, want := range map[string]string{"bob": "", "cy": `"not_found"`} {
		code := `async () => (await connecta.result("` + id[:36] + `", {offset: 0})).offset`
		client(g, name).Tool("execute_code", `{"code":`+rig.Quote(code)+`}`).Want("structuredContent.error.code", want)
	}

	definitions := func() (n int) {
		if err := g.OpenState().NewRaw("SELECT count(DISTINCT stream) FROM private_definitions").Scan(t.Context(), &n); err != nil {
			t.Fatal(err)
		}
		return n
	}
	stored := definitions()
	if names := g.Holding("Confidential-to-"); names != nil || stored == 0 {
		t.Errorf("%d catalogs are stored, and in clear in %v", stored, names)
	}
	if page := browsers["bob"].JSON(http.MethodDelete, "/ui/credentials/s", ""); page.Status != http.StatusNoContent {
		t.Errorf("clearing: HTTP %d", page.Status)
	}
	wantAccount(t, client(g, "bob"), "auth_required")
	client(g, "bob").Search(`{}`).Want("total", "0", "catalogErrors.0.code", `"auth_required"`)
	wantAccount(t, client(g, "ann"), "ann")
	if definitions() != stored-1 {
		t.Error("a personal definition outlasts its credential")
	}
	if rows := g.Rows("audit", "catalog"); len(rows) != len(people) {
		t.Errorf("the catalogs are %v, want none for a person without a credential", rows)
	}
	wantNoTrace(t, g)
}

// wantOwnView calls, searches, lists and runs a program as one person.
func wantOwnView(t *testing.T, g *rig.Gateway, name string, holders []string) {
	c, holds := client(g, name), slices.Contains(holders, name)
	switch got := whoami(t, c)[0]; {
	case holds && got == name, !holds && got == "auth_required", name == "cy" && got == "unavailable":
	default:
		t.Errorf("%s was answered as %s", name, got)
	}
	for _, view := range []rig.JSON{
		c.Search(`{"query":"only confidential"}`),
		g.Client("/mcp/native", c.Token).Result("tools/list", ""),
		c.Tool("execute_code", `{"code":"async () => connecta.search({connector: 's', query: 'only'})"}`),
	} {
		text := clean(t, view).String()
		for _, other := range holders {
			if strings.Contains(text, "only_"+other) != (other == name) {
				t.Errorf("%s, of %s's tools, sees %.400s", name, other, text)
			}
		}
	}
}
