package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/fixtures/traffic"
)

const (
	historySpan = 90 * 24 * time.Hour
	maintainer  = "person-000"
	auditor     = "person-001"
	// keyedConnector has no credential until a command sets one, and its pinned tool changes with every listing.
	keyedConnector = "keyed"
)

// deployment is a team's configuration and data folder, with a history of calls.
type deployment struct {
	*rig
	size traffic.Deployment
	site
	stored int64 // events, with those of earlier runs
}

// newDeployment has a gateway record the catalogs, and then adds made-up calls, unless data has a log already.
func (r *rig) newDeployment(ctx context.Context, downstream string, size traffic.Deployment, data string, events int) (*deployment, error) {
	d := &deployment{rig: r, size: size, site: site{filepath.Join(r.folder, fmt.Sprint("deployment-", size.Tools, ".json")), data}}
	config := size.Config(func(tools int) string { return fmt.Sprint(downstream, "/records-", tools) })
	connectors := config["connectors"].(object)
	connectors[workConnector] = remote(downstream)
	connectors[keyedConnector] = object{"url": originOf(downstream) + "/drifting/mcp", "auth": object{"type": "credential"}, "pinTools": true}
	config["discovery"] = object{"catalogMinTtlSeconds": 0}
	if err := writeConfig(d.config, config); err != nil {
		return nil, err
	}
	_, missing := os.Stat(filepath.Join(data, "log.db"))
	if missing != nil {
		if err := d.recordCatalogs(ctx, data); err != nil {
			return nil, err
		}
	}
	log, err := sqlite.OpenLog(ctx, data)
	if err != nil {
		return nil, err
	}
	if missing != nil {
		fmt.Fprintln(os.Stderr, "filling", data)
		plan := traffic.Plan{Deployment: size, Seed: 1, Events: events, Start: time.Now().Add(-historySpan), Span: historySpan, Nodes: 1, Batch: 1000}
		err = plan.Fill(ctx, log)
	}
	end, endErr := log.End(ctx) // SQLite's positions count its events
	d.stored = int64(end)
	return d, errors.Join(err, endErr, log.Close())
}

// addRecordCatalogs adds those that a deployment's connectors list.
func addRecordCatalogs(catalogs map[string]catalog) {
	fewest := traffic.Large.Tools / traffic.Large.Connectors
	var tools []string
	for n := range fewest + 1 {
		name, description, isRead := traffic.Tool(n)
		tools = append(tools, toolWith(name, description, isRead, traffic.Schema))
		catalogs[fmt.Sprint("records-", len(tools))] = catalogOf(tools)
	}
}

func serveDrifting(w http.ResponseWriter, r *http.Request) {
	c := catalogOf([]string{toolWith("drifting", fmt.Sprint("As of ", time.Now()), true, traffic.Schema)})
	c.isFleeting = true
	c.ServeHTTP(w, r)
}

// serveFrom serves the configuration from a data folder, as its maintainer.
func (d *deployment) serveFrom(ctx context.Context, data string) (gateway, error) {
	g, err := d.serve(ctx, site{d.config, data})
	g.token = traffic.Token(maintainer)
	return g, err
}

// listed is serveFrom, once every catalog is at hand.
func (d *deployment) listed(ctx context.Context, data string) (gateway, error) {
	g, err := d.serveFrom(ctx, data)
	if err != nil {
		return g, err
	}
	return g, g.awaitTools(ctx, d.size.Tools+workTools.count)
}

func (d *deployment) recordCatalogs(ctx context.Context, data string) error {
	g, err := d.listed(ctx, data)
	g.close()
	return err
}

// eventsPerTool gives the usual deployment 10,000 events.
const eventsPerTool = 50

// deploymentOf makes each size once, with its views caught up.
func (s *suite) deploymentOf(ctx context.Context, size traffic.Deployment) (d *deployment, err error) {
	if d = s.deployments[size]; d != nil {
		return d, nil
	}
	data := filepath.Join(s.folder, fmt.Sprint("deployment-", size.Tools))
	if d, err = s.newDeployment(ctx, s.downstream, size, data, size.Tools*eventsPerTool); err == nil {
		_, err = s.output(ctx, d.site, "activity", "--limit", "1")
		s.deployments[size] = d
	}
	return d, err
}
