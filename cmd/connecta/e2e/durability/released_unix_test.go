//go:build unix

package durability

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/fixtures/rig"
)

func readSaved(t *testing.T, store, name string) string {
	text, err := os.ReadFile(filepath.Join(store, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// wantHistory holds a store, and its export once imported, to what was printed of it.
func wantHistory(t *testing.T, g *rig.Gateway, store string) {
	imported := rig.New(t, "connectors:")
	imported.Run("log", "import", filepath.Join(store, "export.jsonl"))
	for _, data := range []*rig.Gateway{g, imported} {
		data.Run("log", "verify", "--seal", filepath.Join(store, "seal.jsonl"))
		if got, want := data.Run("audit", "matrix", "--format", "jsonl"), readSaved(t, store, "matrix.jsonl"); got != want {
			t.Errorf("the matrix is\n%swant\n%s", got, want)
		}
	}
	if g.Run("log", "export") != readSaved(t, store, "export.jsonl") {
		t.Error("the export differs")
	}
}

// wantDefinitions opens the sealed definitions of the one private catalog, which a gateway would quietly list again.
func wantDefinitions(t *testing.T, g *rig.Gateway) {
	state, err := sqlite.OpenState(t.Context(), g.Data, g.OpenLog().ID())
	if err != nil {
		t.Fatal(err)
	}
	defer state.Close()
	key, _ := base64.StdEncoding.DecodeString(readSaved(t, g.Data, "vault.key"))
	catalogs, err := state.Catalogs(t.Context(), keys.Derive(key))
	var streams []string
	if err == nil {
		err = state.DB().NewRaw("SELECT stream FROM private_definitions").Scan(t.Context(), &streams)
	}
	if err != nil || len(streams) == 0 {
		t.Fatalf("found no private definitions: %v", err)
	}
	if opened, err := catalogs.Definitions(t.Context(), streams[0]); len(opened) != len(streams) {
		t.Errorf("%d of %d definitions opened: %v", len(opened), len(streams), err)
	}
}

// Each folder of fixtures/stores was written by a released binary.
func TestReleasedDataOpensWhole(t *testing.T) {
	t.Setenv("BINARY", rig.Binary(t))
	stores, _ := filepath.Glob(filepath.Join(rig.Root(), "fixtures", "stores", "log*"))
	if len(stores) == 0 {
		t.Fatal("found no saved data")
	}
	for _, store := range stores {
		for _, views := range []string{"kept", "rebuilt"} {
			t.Run(filepath.Base(store)+", views "+views, func(t *testing.T) {
				t.Setenv("STORE", store)
				read := func(name string) string { return readSaved(t, store, name) }
				g := rig.New(t, read("connecta.yaml"))
				err := os.CopyFS(g.Data, os.DirFS(filepath.Join(store, "data")))
				if err == nil && views == "rebuilt" {
					err = os.Remove(filepath.Join(g.Data, "views.db"))
				}
				if err != nil {
					t.Fatal(err)
				}
				if _, err := os.Stat(filepath.Join(store, "seal.jsonl")); err == nil {
					wantHistory(t, g, store)
				}
				if strings.Contains(read("connecta.yaml"), "authScope: personal") {
					wantDefinitions(t, g)
				}
				g.Serve()
				if got, want := g.Run("activity", "--format", "jsonl"), read("activity.jsonl"); got != want {
					t.Errorf("the activity is\n%swant\n%s", got, want)
				}
				// The child starts only if it is given the secret that was saved.
				g.Client("/agent/bots", read("agent.token")).Read("tickets.list_tickets", `{}`).Want("isError", "")
				if status := g.Client("/agent/bots", read("rotated.token")).Request("ping", "").Status; status != 401 {
					t.Errorf("a replaced token was answered %d", status)
				}
				// The first start has bound that secret to the args that the child had.
				g.Reload(strings.Replace(read("connecta.yaml"), "demo-server tickets", "demo-server  tickets", 1))
				g.Client("/agent/bots", read("agent.token")).Read("tickets.list_tickets", `{}`).Want("structuredContent.error.code", `"auth_required"`)
				g.Stop()
				rig.ValidateEvents(t, verifiedLog(t, g))
			})
		}
	}
}
