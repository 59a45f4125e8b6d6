package proof

import (
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	_ "modernc.org/sqlite"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/integrity"
	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func parse(t *testing.T, export string) (events []event.Event) {
	t.Helper()
	for line := range strings.Lines(export) {
		e, err := integrity.ParseLine([]byte(line))
		if err != nil {
			t.Fatal(err)
		}
		events = append(events, e)
	}
	return events
}

func ofCalls(e event.Event) bool { return !event.StateStreams.Covers(e.Stream) }

func damagedCopy(t *testing.T, g *rig.Gateway, config, file, statements string) *rig.Gateway {
	t.Helper()
	damaged := rig.New(t, config)
	if err := os.CopyFS(damaged.Data, os.DirFS(g.Data)); err != nil {
		t.Fatal(err)
	}
	db, err := sql.Open("sqlite", filepath.Join(damaged.Data, file))
	if err == nil {
		_, err = db.Exec(statements)
	}
	if err != nil || db.Close() != nil {
		t.Fatal(err)
	}
	return damaged
}

func TestDamageToAStoreIsNamed(t *testing.T) {
	g, config, _ := recorded(t)
	g.Stop()
	seal, events := save(t, g.Run("log", "seal")), parse(t, g.Run("log", "export"))
	wantOutput(t, g, fmt.Sprintf("Verified %d events in 5 streams.\nThe log extends the seal of 5 streams.", len(events)), "log", "verify", "--seal", seal)
	calls := slices.DeleteFunc(slices.Clone(events), func(e event.Event) bool { return !ofCalls(e) })
	second, third, last := calls[1].Position, calls[2].Position, calls[len(calls)-1]
	rewritten := []event.Event{last}
	rewritten[0].Actor.ID = "mallory"
	event.Seal(last.Stream, calls[len(calls)-2].Head(), rewritten)

	for _, damage := range []struct {
		sql, want string
		sealOnly  bool
	}{
		{sql: fmt.Sprint("UPDATE events SET actor_id = 'x' WHERE position = ", second), want: fmt.Sprintf("position %d (stream %s, revision 2", second, last.Stream)},
		{sql: fmt.Sprint("UPDATE events SET data = x'00ff1b' WHERE position = ", second), want: "does not match its hash"},
		{sql: fmt.Sprint("DELETE FROM events WHERE position = ", second), want: "revision 2 of its stream was removed"},
		{sql: fmt.Sprintf("INSERT INTO events SELECT 1000, stream, revision, id, type, version, time, actor_kind, actor_namespace, actor_id, request_id, data, hash, 0 FROM events WHERE position = %d", second), want: "position 1000 "},
		{sql: fmt.Sprintf("UPDATE events SET position = 1000 WHERE position = %d", second), want: fmt.Sprintf("position %d ", third)},
		{sql: fmt.Sprint("DELETE FROM events WHERE position = ", last.Position), want: "was cut: revision 6 is missing", sealOnly: true},
		{sql: "DELETE FROM events WHERE stream = 'agent-ci'", want: "stream agent-ci is gone", sealOnly: true},
		{sql: fmt.Sprintf("UPDATE events SET actor_id = 'mallory', hash = x'%s' WHERE position = %d", rewritten[0].Hash, last.Position), want: "differs from the seal", sealOnly: true},
	} {
		damaged := damagedCopy(t, g, config, "log.db", damage.sql)
		for _, target := range [][]string{{"log", "verify"}, {"log", "verify", save(t, damaged.Run("log", "export"))}} {
			if damage.sealOnly {
				wantOutput(t, damaged, "No seal was given", target...)
				target = append(target, "--seal", seal)
			}
			wantFailure(t, damaged, damage.want, target...)
		}
	}
}

func TestAnIndexCannotHideAnEvent(t *testing.T) {
	g, config, _ := recorded(t)
	g.Stop()
	for statements, want := range map[string]string{
		"UPDATE events SET starts_run = 0 WHERE stream LIKE 'calls-%'":                          "hides revision 6 of stream calls-",
		"UPDATE events SET position = 1000 WHERE position = (SELECT max(position) FROM events)": "hides revision 6 of stream calls-",
		`DROP INDEX events_of_state;
		CREATE INDEX events_of_state ON events (position) WHERE (stream < 'calls-' OR stream >= 'calls.') AND length(stream) <> 8;
		PRAGMA writable_schema = ON;
		UPDATE sqlite_schema SET sql = replace(sql, ' AND length(stream) <> 8', ' ')`: "(stream agent-ci, revision 1",
	} {
		wantFailure(t, damagedCopy(t, g, config, "log.db", statements), want, "log", "verify")
	}
}

func TestAnIndexCannotHideAChangeOfTools(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	config := "connectors: {s: {url: " + server.URL + "}}\n"
	g := rig.Start(t, config)
	g.Owner().Read("s.echo", `{}`)
	server.AddTools(mockmcp.Tool{Name: "new"})
	rig.Eventually(t, "the change is recorded", func() bool { return strings.Contains(g.Run("catalog", "diff", "s"), "s.new: added") })
	g.Stop()
	unindexed := damagedCopy(t, g, config, "log.db", "UPDATE events SET starts_run = 0 WHERE stream LIKE 'catalog-%'")
	wantFailure(t, unindexed, "it is damaged", "catalog", "diff", "s")
}

func TestAnAuditorNeedsNoneOfTheOperatorsReadModels(t *testing.T) {
	g, config, _ := recorded(t)
	seal := save(t, g.Run("log", "seal"))
	g.Owner().Read("s.echo", `{}`)
	g.Stop()
	queries := map[string]string{"activity": "", "audit matrix": "", "audit writes": "", "audit catalog": "", "audit unused": ""}
	for query := range queries {
		queries[query] = g.Run(strings.Fields(query)...)
	}
	damaged := damagedCopy(t, g, config, "views.db", "DELETE FROM g1_matrix_seats")
	if rows := damaged.Rows("audit", "matrix"); len(rows) > 0 {
		t.Fatalf("the edit left %d rows", len(rows))
	}
	wantOutput(t, damaged, "The seal does not cover 1 event, dated from", "log", "verify", "--seal", seal)
	wantOutput(t, damaged, "The read models behind `activity` and `audit` were not checked", "log", "verify", "--seal", seal)

	auditor := rig.New(t, "connectors:")
	auditor.Run("log", "import", save(t, damaged.Run("log", "export")))
	for query, want := range queries {
		if got := auditor.Run(strings.Fields(query)...); got != want {
			t.Errorf("%s gave\n%swant\n%s", query, got, want)
		}
	}
}

func TestAnExportImportsWholeHoweverItWasSaved(t *testing.T) {
	g, config, agentToken := recorded(t)
	seal := g.Run("log", "seal")
	g.Owner().Read("s.echo", `{}`)
	g.Stop()
	export := g.Run("log", "export")
	rig.ValidateEvents(t, parse(t, export))
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for name, saved := range map[string]func(string) string{
		"clean":      func(text string) string { return text },
		"Notepad":    func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") + "\r\n" },
		"PowerShell": utf16,
		"unfinished": strings.TrimSpace,
	} {
		imported := rig.New(t, config)
		wantOutput(t, imported, "extends the seal", "log", "verify", save(t, saved(export)), "--seal", save(t, saved(seal)))
		wantOutput(t, imported, "Imported", "log", "import", save(t, saved(export)))
		if imported.Run("log", "export") != export {
			t.Errorf("%s: the imported log differs", name)
		}
	}

	// An import that stopped halfway is finished by running it again.
	imported, lines := rig.New(t, config), slices.Collect(strings.Lines(export))
	imported.Run("log", "import", "--keep-tokens", save(t, strings.Join(lines[:len(lines)-3], "")))
	imported.Run("log", "import", "--keep-tokens", save(t, export))
	wantOutput(t, imported, "extends the seal", "log", "verify", "--seal", save(t, seal))
	imported.Serve()
	if got, want := imported.Run("activity", "--format", "jsonl"), g.Run("activity", "--format", "jsonl"); got != want {
		t.Errorf("the activity is\n%swant\n%s", got, want)
	}
	if status := imported.Client("/agent/bots", agentToken).Request("ping", "").Status; status != 200 {
		t.Errorf("the agent was answered %d", status)
	}
	wantFailure(t, imported, "already serving", "log", "import", save(t, export))
	imported.Stop()
	wantFailure(t, imported, "not empty", "log", "import", save(t, export))
}

func TestABadFileChangesNothingAndIsExplained(t *testing.T) {
	g, config, _ := recorded(t)
	export, seal, empty := g.Run("log", "export"), g.Run("log", "seal"), rig.New(t, config)
	lines := strings.Count(export, "\n")
	for content, want := range map[string]string{
		"":                       "the file is empty",
		seal:                     "line 1: this is no event of an export",
		export[:len(export)-40]:  fmt.Sprintf("line %d: this is no event of an export: it is not JSON", lines),
		export + export:          fmt.Sprintf("line %d: the event at position 1 ", lines+1),
		`{"\u001b[2J":1}` + "\n": `"\x1b[2J"`,
		strings.Replace(export, `"outcome":"success"`, `"outcome":"error"`, 1): "does not match its hash",
	} {
		wantFailure(t, empty, want, "log", "verify", save(t, content))
		wantFailure(t, empty, want, "log", "import", save(t, content))
	}
	if empty.Database == "" {
		wantFailure(t, empty, "nothing has been recorded", "log", "export")
	} else if stored := empty.Run("log", "export"); stored != "" {
		t.Errorf("a refused import stored %s", stored)
	}
	for content, want := range map[string]string{"\n": "the file is empty", export: "no line of a seal", seal + seal: "sealed twice"} {
		wantFailure(t, g, want, "log", "verify", "--seal", save(t, content))
	}
	wantFailure(t, g, "no such file", "log", "verify", "--seal", "")
	wantFailure(t, rig.New(t, config), "nothing has been recorded", "log", "verify")
}

func TestTheDocumentedScriptChecksAnExport(t *testing.T) {
	rig.NodePackage(t, ".")
	g, _, _ := recorded(t)
	script := filepath.Join(t.TempDir(), "check.mjs")
	if err := os.WriteFile(script, []byte(manual.Page("docs/proof.md").Examples(t, "js")[0]), 0o600); err != nil {
		t.Fatal(err)
	}
	g.Stop()
	export := g.Run("log", "export")
	check := func(export string) rig.Output {
		cmd := exec.Command("node", script)
		cmd.Stdin = strings.NewReader(export)
		return rig.Run(t, cmd)
	}
	if output := check(export); output.Code != 0 || output.Stdout != g.Run("log", "seal") {
		t.Errorf("the script gave %+v", output)
	}
	for old, altered := range map[string]string{"Zoë": "Zoe", "}\n": `,"data":{"forged":true}}` + "\n"} {
		if output := check(strings.Replace(export, old, altered, 1)); output.Code == 0 {
			t.Errorf("the script passed an export with %s", altered)
		}
	}
}
