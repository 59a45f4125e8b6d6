package proof

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func wantRefused(t *testing.T, c rig.Client) {
	t.Helper()
	if status := c.Request("tools/list", "").Status; status != http.StatusUnauthorized {
		t.Errorf("a token from before the copy gets HTTP %d", status)
	}
}

func TestACopyRevivesNoToken(t *testing.T) {
	source, config, agentToken := recorded(t)
	source.Login("")
	export := save(t, source.Run("log", "export"))
	backUp := func(dir string) string { source.Run("backup", "--with-key", dir); return dir }
	backup := backUp(filepath.Join(t.TempDir(), "backup"))

	wantEnded := func(t *testing.T, g *rig.Gateway) {
		g.Serve()
		wantRefused(t, g.Client("/agent/bots", agentToken))
		wantRefused(t, g.Client("/mcp", source.OwnerToken()))
		wantOutput(t, g, `"person.revoked"`, "log", "export")
		issued, owner := strings.TrimSpace(g.Run("token", "issue", "ci")), g.OwnerToken()
		g.Stop()
		g.Serve()
		g.Client("/agent/bots", issued).Result("tools/list", "")
		g.Client("/mcp", owner).Result("tools/list", "")
	}
	t.Run("served", func(t *testing.T) {
		t.Parallel()
		g := rig.NewNode(t, "", config)
		backUp(g.Data)
		// Neither a restore from it nor a look at its history counts as serving it.
		rig.NewNode(t, "", config).Run("restore", g.Data)
		g.Rows("activity")
		wantEnded(t, g)
	})
	for _, name := range []string{"SQLite", "PostgreSQL"} {
		for verb, from := range map[string]string{"restore": backup, "log import": export} {
			t.Run(verb+" to "+name, func(t *testing.T) {
				g := rig.NewNode(t, "", config+backends[name](t, source))
				g.Run(append(strings.Fields(verb), from)...)
				t.Parallel() // only now, since a restore claims its source
				wantEnded(t, g)
			})
			t.Run(verb+" to "+name+", and again to keep them", func(t *testing.T) {
				g := rig.NewNode(t, "", config+backends[name](t, source))
				g.Run(append(strings.Fields(verb), from)...)
				g.Run(append(strings.Fields(verb), "--keep-tokens", from)...)
				t.Parallel()
				g.Serve()
				g.Client("/agent/bots", agentToken).Result("tools/list", "")
			})
		}
	}
	kept := rig.NewNode(t, "", config)
	kept.Run("restore", "--keep-tokens", backup)
	kept.Serve()
	wantWorking(kept, agentToken)
	kept.Client("/mcp", source.OwnerToken()).Result("tools/list", "")
}

func TestABackupThatAnEarlierReleaseServedKeepsItsTokens(t *testing.T) {
	g, _, agentToken := recorded(t)
	g.NeedsFiles()
	g.Stop()
	if err := os.WriteFile(filepath.Join(g.Data, "backup.txt"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	g.Serve()
	wantWorking(g, agentToken)
}
