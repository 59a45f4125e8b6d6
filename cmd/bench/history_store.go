package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/sqlite"
	"github.com/connecta/connecta/fixtures/traffic"
)

const historySpan = 90 * 24 * time.Hour

func tokenOf(person string) string { return "a-benchmark-token-of-" + person }

// prepare has a gateway record a large deployment, and then fills a new store with its calls.
func (h *historyBench) prepare(ctx context.Context) error {
	if err := h.writeDeployment(ctx); err != nil {
		return err
	}
	_, missing := os.Stat(filepath.Join(h.data, "log.db"))
	if missing != nil {
		if err := h.list(ctx, h.data); err != nil {
			return err
		}
	}
	log, err := sqlite.OpenLog(ctx, h.data)
	if err != nil {
		return err
	}
	if missing != nil {
		fmt.Fprintln(os.Stderr, "filling", h.data)
		plan := traffic.Plan{Seed: 1, Events: h.events, Start: time.Now().Add(-historySpan), Span: historySpan, Nodes: 1, Batch: 1000}
		err = plan.Fill(ctx, log)
	}
	end, endErr := log.End(ctx) // SQLite's positions count its events
	h.stored = int64(end)
	return errors.Join(err, endErr, log.Close())
}

// writeDeployment starts a downstream with the catalogs that the traffic names, and configures it.
func (h *historyBench) writeDeployment(ctx context.Context) error {
	folder := filepath.Join(h.folder, "catalogs")
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	ids := make([]string, traffic.Connectors)
	for i := range ids {
		var tools []object
		for n := 0; n*traffic.Connectors+i < traffic.Tools; n++ {
			tools = append(tools, object{
				"name": fmt.Sprint("tool_", n), "description": fmt.Sprintf("Works on one record of kind %d, and returns it with those related to it.", n),
				"annotations": object{"readOnlyHint": n%3 != 2},
				"inputSchema": object{"type": "object", "properties": object{"id": object{"type": "string", "description": "The id of the record."}}},
			})
		}
		ids[i] = fmt.Sprintf("service-%03d", i)
		if err := writeJSON(filepath.Join(folder, ids[i]+".json"), object{"tools": tools}); err != nil {
			return err
		}
	}
	downstream, err := h.start(ctx, h.self, "downstream", "-catalogs", folder)
	if err != nil {
		return err
	}
	connectors := catalogConnectors(downstream.url, ids)
	connectors[workConnector] = remote(downstream.url)
	h.config = filepath.Join(h.folder, "connecta.json")
	return writeJSON(h.config, largeConfig(connectors, ids))
}

// largeConfig gives each team fifteen connectors.
func largeConfig(connectors object, ids []string) object {
	people, members := object{}, make([][]string, traffic.Pools)
	for i := range traffic.People {
		name := fmt.Sprintf("person-%03d", i)
		if people[name] = tokenOf(name); i > 1 {
			members[i%traffic.Pools] = append(members[i%traffic.Pools], name)
		}
	}
	var agents, bots []string
	for i := range traffic.Agents {
		agents, bots = append(agents, fmt.Sprint("agent-", i)), append(bots, fmt.Sprint("agent:agent-", i))
	}
	pools := object{"bots": object{"tools": ids[:2], "members": bots}}
	for i, team := range members {
		pools[fmt.Sprintf("team-%02d", i)] = object{"tools": ids[7*i : 7*i+15], "members": team}
	}
	return object{
		"connectors": connectors, "pools": pools, "agents": agents,
		"auth": []object{{"type": "bearer", "people": people}}, "maintainers": []string{"person-000"}, "auditors": []string{"person-001"},
	}
}

func (h *historyBench) serve(ctx context.Context, data string) (g gateway, err error) {
	g = gateway{token: tokenOf("person-000"), started: time.Now()}
	g.server, err = h.start(ctx, h.connecta, "serve", "--config", h.config, "--data", data, "--listen", anyPort)
	return g, err
}

// list runs a gateway until it has recorded every catalog.
func (h *historyBench) list(ctx context.Context, data string) error {
	g, err := h.serve(ctx, data)
	if err != nil {
		return err
	}
	defer g.stop()
	return g.awaitTools(ctx, traffic.Tools+workTools.count)
}

func (h *historyBench) oldestRequest(ctx context.Context) (string, error) {
	var out bytes.Buffer
	if _, err := h.command(ctx, &out, "activity", "--before", "1000", "--limit", "1", "--format", "jsonl"); err != nil {
		return "", err
	}
	var row struct{ RequestID string }
	err := json.Unmarshal(out.Bytes(), &row)
	return row.RequestID, err
}

type commandRun struct {
	took, cpu time.Duration
	peakMiB   float64
}

// command runs the binary on the store.
func (h *historyBench) command(ctx context.Context, out io.Writer, args ...string) (run commandRun, err error) {
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, h.connecta, append(args, "--config="+h.config, "--data="+h.data)...)
	cmd.Stdout, cmd.Stderr = out, &complaint
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return run, err
	}
	running, exited := context.WithCancel(ctx)
	peak := make(chan float64)
	go func() { peak <- peakMemory(running, cmd.Process.Pid) }()
	err = cmd.Wait()
	run.took, run.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	exited()
	if run.peakMiB = <-peak; err != nil {
		return run, fmt.Errorf("%w: %s", err, complaint.String())
	}
	return run, nil
}

// peakMemory watches a process's high-water mark. The one that its exit reports may be its parent's.
func peakMemory(ctx context.Context, pid int) (mib float64) {
	for pause(ctx, 50*time.Millisecond) == nil {
		_, peak, _ := memoryOf(pid)
		mib = max(mib, peak)
	}
	return mib
}
