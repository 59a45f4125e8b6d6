package observe

import (
	"database/sql"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

// As on a full disk, the view cannot even note in its own database that it has stopped.
func TestAViewThatCannotBeWrittenShowsAsStoppedAndLagging(t *testing.T) {
	t.Parallel()
	const lag, stopped = `connecta_projection_lag_seconds{view="activity"}`, `connecta_projection_stopped{view="activity"}`
	g := rig.NewNode(t, "", "connectors: {s: {url: "+mockmcp.Start(t, mockmcp.Options{}).URL+"}}")
	g.Serve()
	scraper := g.Client("/metrics", g.OwnerToken())
	g.Owner().Read("s.echo", `{}`)
	await(t, scraper, lag, 0)
	views, err := sql.Open("sqlite", filepath.Join(g.Data, "views.db")+"?_pragma=busy_timeout(10000)")
	if err != nil {
		t.Fatal(err)
	}
	defer views.Close()
	change := func(statement string) {
		if _, err := views.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}

	change(`CREATE TRIGGER refuse BEFORE UPDATE ON projections BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	g.Owner().Read("s.echo", `{}`).Want("isError", "")
	await(t, scraper, stopped, 1)
	first := scraper.Metrics()[lag]
	rig.Eventually(t, "the lag grows", func() bool { return scraper.Metrics()[lag] > first+0.1 })

	change(`DROP TRIGGER refuse`)
	await(t, scraper, stopped, 0)
	await(t, scraper, lag, 0)
	want(t, "the calls in the view", len(g.Rows("activity")), 2)
}
