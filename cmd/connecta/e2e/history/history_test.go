// Package history tests the read models through the real binary: their
// commands, their rebuilds and the SQL that the docs give auditors.
package history

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/fixtures/rig"
	"github.com/connecta/connecta/fixtures/traffic"
	"github.com/connecta/connecta/fixtures/viewtest"
)

func TestMain(m *testing.M) { rig.Main(m) }

// deployment is a gateway, its one server, and the test's own way into its data.
type deployment struct {
	*rig.Gateway
	server *mockmcp.Server
	store  *viewtest.Store
}

func serve(t *testing.T, shared bool) deployment {
	d := deployment{server: mockmcp.Start(t, mockmcp.Options{})}
	config := "connectors: {s: {url: " + d.server.URL + ", timeoutMs: 3000}}\n"
	if shared {
		d.Gateway = rig.NewNode(t, pgcluster.Database(t), config)
	} else {
		d.Gateway = rig.New(t, config)
	}
	d.Serve()
	d.Owner().Search(`{"query":"echo"}`)
	if d.Database != "" {
		d.store = viewtest.OnPostgres(t, d.Database)
	} else {
		d.store = viewtest.OnSQLite(t, d.Data)
	}
	return d
}

func onEach(t *testing.T, test func(*testing.T, deployment)) {
	t.Parallel()
	for name, shared := range map[string]bool{"embedded": false, "postgres": true} {
		t.Run(name, func(t *testing.T) { t.Parallel(); test(t, serve(t, shared)) })
	}
}

// fill records a day of other nodes' calls.
func (d deployment) fill(events int) {
	plan := traffic.Plan{Seed: 1, Events: events, Start: time.Now().Add(-25 * time.Hour), Span: 24 * time.Hour, Nodes: 2, Batch: 500}
	d.store.Check(plan.Fill(d.store.Context(), d.store.Log))
}

// catchUp has a gateway bring every view up to date.
func (d deployment) catchUp() {
	d.Stop()
	d.Serve()
	rig.Eventually(d.store.T, "every view is current", func() bool { return d.column("state", "projections status") == "current current current" })
	d.Stop()
}

// column returns one field of each row that a command prints.
func (d deployment) column(field, command string) string {
	var values []string
	for _, row := range d.Rows(strings.Fields(command)...) {
		values = append(values, strings.Trim(row.At(field).String(), `"`))
	}
	return strings.Join(values, " ")
}

func TestFiltersCountsAndLastCalls(t *testing.T) {
	t.Parallel()
	d := serve(t, false)
	d.Owner().Read("s.echo", `{}`)
	d.Owner().Read("s.fail", `{}`)
	d.Owner().Write("s.write", `{}`)
	second := d.Rows("activity")[1]
	if id, err := uuid.Parse(second.At("requestId").Text()); err != nil || id.Version() != 7 {
		t.Errorf("the request id %s does not begin with the time, so finding it reads every block", id)
	}
	for _, c := range []struct{ command, field, want string }{
		{"activity --tool echo", "address", "s.echo"},
		{"activity --failed", "address", "s.fail"},
		{"activity --source call_destructive_tool", "address", "s.write"},
		{"activity --search S.E", "address", "s.echo"},
		{"activity --pool team", "address", ""},
		{"activity --request " + second.At("requestId").Text(), "address", "s.fail"},
		{"activity --after " + second.At("position").String(), "address", "s.write"},
		{"activity --limit 1 --before " + second.At("position").String(), "address", "s.echo"},
		{"activity counts --since 90m", "calls", "0 3"},
		{"activity counts --since 90m --tool fail", "failures", "0 1"},
		{"activity last", "name", "owner s"},
		{"activity last --tool fail", "outcome", " error"},
	} {
		if got := d.column(c.field, c.command); got != c.want {
			t.Errorf("%s gives %q, want %q", c.command, got, c.want)
		}
	}
	for command, want := range map[string]string{
		"activity --source mail": "--source must be", "activity counts --step 1s": "10,000 steps", "activity counts --step 0s": "10,000 steps",
		"projections rebuild everything": "activity, matrix, cataloghealth",
	} {
		if out := rig.Run(t, d.Command(strings.Fields(command)...)); out.Code == 0 || !strings.Contains(out.Stderr, want) {
			t.Errorf("%s gives %+v", command, out)
		}
	}
}

func TestADamagedFileOfViewsIsNamedAndCanBeDeleted(t *testing.T) {
	t.Parallel()
	g := rig.New(t, "connectors: {s: {url: "+mockmcp.Start(t, mockmcp.Options{}).URL+"}}\n")
	g.Serve()
	g.Owner().Read("s.echo", `{}`)
	g.Stop()
	file := filepath.Join(g.Data, "views.db")
	if err := os.WriteFile(file, []byte(strings.Repeat("noise", 1000)), 0o600); err != nil {
		t.Fatal(err)
	}
	if out := rig.Run(t, g.Command("activity")); out.Code == 0 || !strings.Contains(out.Stderr, "delete that file") {
		t.Errorf("activity gives %+v", out)
	}
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	if rows := g.Rows("activity"); len(rows) != 1 {
		t.Errorf("the rows are %v", rows)
	}
}

func TestTheDocumentedSQLRuns(t *testing.T) {
	page := manual.Page("docs/history.md")
	examples := page.Examples(t, "sql")
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	onEach(t, func(t *testing.T, d deployment) {
		d.fill(3000)
		d.catchUp()
		for _, example := range examples {
			if len(d.store.Select(example)) == 0 {
				t.Errorf("no rows from\n%s", example)
			}
		}
		// Each table's line names all its columns.
		for _, line := range regexp.MustCompile("(?m)^\\| `(activity|writes|matrix|catalog_health)` \\|[^|]*\\| (.*) \\|$").FindAllStringSubmatch(page.Text(t), -1) {
			listed := d.store.Select("SELECT " + strings.ReplaceAll(line[2], "`", `"`) + " FROM " + line[1] + " LIMIT 1")
			if all := d.store.Select("SELECT * FROM " + line[1] + " LIMIT 1"); strings.Count(listed[0], "|") != strings.Count(all[0], "|") {
				t.Errorf("%s has other columns than its line lists", line[1])
			}
		}
	})
}
