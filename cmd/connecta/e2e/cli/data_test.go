package cli

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/connecta/connecta/fixtures/rig"
)

const otherKey = "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3ODlhYmNkZWY="

// used returns a running gateway that has recorded one call.
func used(t *testing.T) *rig.Gateway {
	_, file := withRemote(t)
	g := rig.Start(t, file)
	g.Owner().Read("remote.echo", `{}`)
	return g
}

func refusesToServe(t *testing.T, g *rig.Gateway, says ...string) {
	t.Helper()
	serve := start(t, g.Command("serve", "--listen", "127.0.0.1:0"))
	if code := serve.code(); code != 1 {
		t.Errorf("exit %d", code)
	}
	contains(t, serve.stderr(), says...)
}

func TestALostOrWrongKeyIsRefusedAndNothingIsLost(t *testing.T) {
	t.Parallel()
	g := used(t)
	g.Stop()
	path, key, token := filepath.Join(g.Data, "vault.key"), read(t, g.Data, "vault.key"), g.OwnerToken()
	must(t, os.Remove(path))
	refusesToServe(t, g, "lost its vault key")
	for wrong, says := range map[string]string{otherKey: "another vault key", "short": "32 bytes", "": "empty"} {
		write(t, path, wrong)
		refusesToServe(t, g, says)
	}
	if got := addresses(g); got != "remote.echo" {
		t.Errorf("history needs no key, but is %q", got)
	}
	must(t, os.Remove(path))
	g.WriteConfig(read(t, g.ConfigFile) + "vault: {key: " + key + "  }")
	g.Serve()
	g.Client("/mcp", token).Read("remote.echo", `{}`).Want("isError", "")
}

func TestANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"log.db", "state.db", "views.db"} {
		g := rig.Start(t, noConnectors)
		g.Stop()
		db, err := sql.Open("sqlite", filepath.Join(g.Data, name))
		must(t, err)
		_, err = db.Exec("PRAGMA user_version = 999")
		must(t, err)
		must(t, db.Close())
		refusesToServe(t, g, name, "999", "upgrade")
		if name != "state.db" {
			fails(t, g.Command("activity"), name, "upgrade")
		}
	}
}

func TestAnotherStoresTablesAreRefused(t *testing.T) {
	t.Parallel()
	g, other := used(t), used(t)
	g.Stop()
	other.Stop()
	for _, name := range []string{"state.db", "views.db"} {
		own := read(t, g.Data, name)
		write(t, filepath.Join(g.Data, name), read(t, other.Data, name))
		refusesToServe(t, g, name, "another log")
		write(t, filepath.Join(g.Data, name), own)
	}
	g.Serve()
}

func TestDeletingTheViewsLosesNothing(t *testing.T) {
	t.Parallel()
	g := used(t)
	history := func() string { return g.Run("activity", "--format", "jsonl") + g.Run("audit", "catalog") }
	want := history()
	g.Kill() // which leaves the views' write-ahead log behind
	for _, prepare := range []func(){func() {}, func() { g.Serve() }} {
		must(t, os.Remove(filepath.Join(g.Data, "views.db")))
		if prepare(); history() != want {
			t.Errorf("history was:\n%s\nand is:\n%s", want, history())
		}
	}
}

func TestACommandThatOnlyReadsMakesNoDataFolder(t *testing.T) {
	t.Parallel()
	g := rig.New(t, "agents: [bot]\nconnectors:\n  remote: {command: never-started}\npools:\n  bots: {tools: [remote], members: ['agent:bot']}\n")
	g.Data = filepath.Join(t.TempDir(), "missing")
	for _, line := range []string{
		"catalog diff remote", "catalog approve remote 00", "token list", "check", "check --against-history", "doctor", "activity",
		"audit matrix", "audit catalog", "log export", "log seal", "log verify", "projections status",
	} {
		rig.Run(t, g.Command(strings.Fields(line)...))
		if _, err := os.Stat(g.Data); err == nil {
			t.Fatalf("%s made the folder", line)
		}
	}
	g.Rows("token", "list")[0].Want("name", `"bot"`, "state", `"none"`)
}
