package proof

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/connecta/connecta/fixtures/mockesdb"
	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/fixtures/rig"
)

func keyOf(g *rig.Gateway) string {
	return "vault: {key: '${file:" + filepath.Join(g.Data, "vault.key") + "}'}\n"
}

// backends give the keys that put a deployment on an empty store, under another's vault key.
var backends = map[string]func(*testing.T, *rig.Gateway) string{
	"SQLite": func(_ *testing.T, g *rig.Gateway) string { return keyOf(g) },
	"PostgreSQL": func(t *testing.T, g *rig.Gateway) string {
		return keyOf(g) + "storage: {database: '" + pgcluster.Database(t) + "'}\n"
	},
	"EventStoreDB": func(t *testing.T, g *rig.Gateway) string {
		return keyOf(g) + "storage: {database: '" + pgcluster.Database(t) + "', log: '" + mockesdb.Start(t).URL + "'}\n"
	},
}

// wantWorking calls as the agent, which takes its token and the saved secret.
func wantWorking(g *rig.Gateway, agentToken string) {
	g.Client("/agent/bots", agentToken).Read("s.echo", `{}`).Want("isError", "")
}

func TestADeploymentMovesToEachBackendAndIsBackedUpFromIt(t *testing.T) {
	source, config, agentToken := recorded(t)
	wantFailure(t, rig.New(t, config), "already serving", "restore", source.Data)
	source.Stop()
	wantFailure(t, source, "is the store itself", "restore", source.Data)
	want := history(source)
	for name, storage := range backends {
		t.Run(name, func(t *testing.T) {
			config := config + storage(t, source)
			moved := rig.New(t, config)
			moved.Run("restore", source.Data)
			if got := history(moved); got != want {
				t.Fatalf("the log is now\n%swant\n%s", got, want)
			}
			moved.Serve()
			wantWorking(moved, agentToken)
			moved.Client("/mcp", source.OwnerToken()).Read("s.echo", `{}`).Want("isError", "")

			// The backup is whole by itself, although this file names the servers.
			backup := rig.New(t, config)
			moved.Run("backup", backup.Data)
			wantWorking(moved, agentToken)
			backup.Serve()
			for range 2 {
				backup.Owner().Read("s.echo", `{}`).Want("isError", "")
			}
			if here, there := len(backup.Rows("activity")), len(moved.Rows("activity")); here != 7 || there != 6 {
				t.Errorf("the backup has %d calls and its source %d", here, there)
			}
			moved.Stop()
			backup.Stop()
			wantFailure(t, moved, "not empty", "restore", backup.Data)
		})
	}
}

func TestABackupUnderLoadHoldsEveryAcknowledgedCallAndItsSecret(t *testing.T) {
	g, config, _ := recorded(t)
	var (
		load         sync.WaitGroup
		stop         atomic.Bool
		acknowledged atomic.Int64
	)
	load.Go(func() {
		for client := g.Owner(); !stop.Load(); acknowledged.Add(1) {
			client.Read("s.echo", `{}`)
		}
	})
	load.Go(func() {
		for !stop.Load() {
			set := g.Command("credential", "set", "s")
			set.Stdin = strings.NewReader("another-saved-secret")
			rig.Run(t, set)
		}
	})
	defer func() { stop.Store(true); load.Wait() }()
	for range 3 {
		backup, before := rig.New(t, config), acknowledged.Load()
		seal := save(t, g.Run("log", "seal"))
		g.Run("backup", "--with-key", backup.Data)
		wantOutput(t, backup, "extends the seal", "log", "verify", "--seal", seal)
		if held := len(backup.Rows("activity")); int64(held) < before {
			t.Errorf("the backup has %d calls of %d", held, before)
		}
		backup.Serve()
		backup.Owner().Read("s.echo", `{}`).Want("isError", "")
		backup.Stop()
	}
}

func TestABackupLeavesOutTheKeyAndOverwritesNothing(t *testing.T) {
	g, config, _ := recorded(t)
	backup := rig.New(t, config)
	wantOutput(t, g, "The vault key is not in it", "backup", backup.Data)
	files, _ := os.ReadDir(backup.Data)
	for _, file := range files {
		content, _ := os.ReadFile(filepath.Join(backup.Data, file.Name()))
		if text := string(content); file.Name() == "vault.key" || strings.Contains(text, "the-saved-secret") || strings.Contains(text, g.OwnerToken()) {
			t.Errorf("%s holds a secret", file.Name())
		}
	}
	wantFailure(t, backup, "has lost its vault key", "serve", "--listen", "127.0.0.1:0")
	wantFailure(t, g, "is not empty", "backup", backup.Data)
	wantFailure(t, g, "is not empty", "backup", g.Data)
	wantFailure(t, rig.New(t, config), "has no log", "restore", t.TempDir())
}
