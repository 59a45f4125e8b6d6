package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/fixtures/pgcluster"
)

// nodeTarget is for 32 callers a node.
var nodeTarget = target{2.5, 1.5}

// nodesBench measures gateways that share one PostgreSQL server.
type nodesBench struct {
	*suite
	cluster *pgcluster.Cluster
}

// nodesRow is the medians of one load.
type nodesRow struct {
	Nodes   int `json:"nodes"`
	Callers int `json:"callersPerNode"`
	figures
	Ratio float64 `json:"ratio"`
	// AddedP50 is over that of as many callers who call the downstream themselves.
	AddedP50       float64 `json:"addedP50Ms"`
	DatabaseCPU    float64 `json:"databaseCpuMicrosPerCall"`
	CallsPerCommit float64 `json:"callsPerCommit"`
	judgement
}

type nodesReport struct {
	Conditions string      `json:"conditions"`
	Loads      []nodesRow  `json:"loads"`
	Commits    []commitRow `json:"commits"`
}

func runNodes(ctx context.Context, args []string, out io.Writer) (err error) {
	b := nodesBench{suite: &suite{}}
	flags := newFlags()
	binary, asJSON := outputFlags(flags)
	flags.IntVar(&b.rounds, "rounds", 3, "rounds of each load, of which the median is shown")
	flags.DurationVar(&b.length, "duration", 2*time.Second, "the length of a round")
	if err := parse(flags, args, 0); err != nil {
		return err
	} else if err := b.validate(); err != nil {
		return err
	}
	if b.cluster, err = pgcluster.Launch(); err != nil {
		return err
	}
	defer b.cluster.Close()
	if b.rig, err = newRig(ctx, *binary); err != nil {
		return err
	}
	defer b.close()
	begun, err := b.run(ctx, nil) // with no case, it starts the downstream and the relay
	result := nodesReport{Conditions: begun.Conditions + " PostgreSQL is on this machine, and syncs every commit."}
	for _, load := range []nodesRow{{Nodes: 1, Callers: 1}, {Nodes: 1, Callers: 32}, {Nodes: 2, Callers: 32}, {Nodes: 3, Callers: 32}} {
		if err == nil {
			load, err = b.measureLoad(ctx, load)
			result.Loads = append(result.Loads, load)
		}
	}
	if err == nil {
		result.Commits, err = b.measureCommits(ctx)
	}
	if err != nil {
		return err
	}
	return show(out, result, *asJSON)
}

func (b nodesBench) measureLoad(ctx context.Context, row nodesRow) (nodesRow, error) {
	database, err := b.cluster.CreateDatabase(ctx)
	if err != nil {
		return row, err
	}
	key := make([]byte, keys.Size)
	rand.Read(key)
	config := plainConfig(b.suite)
	config["storage"], config["vault"] = object{"database": database}, object{"key": base64.StdEncoding.EncodeToString(key)}
	nodes := make([]gateway, row.Nodes)
	for i := range nodes {
		if nodes[i], err = b.startGateway(ctx, config); err != nil {
			return row, err
		}
		defer nodes[i].stop()
	}
	relay := &subject{endpoint: endpoint{url: b.relay.url, era: legacy}, pid: b.relay.pid, callers: row.Callers, work: smallRead}
	defer relay.close()
	var rounds []nodesRow
	for range b.rounds {
		round, err := b.round(ctx, nodes, row.Callers)
		if err = cmp.Or(err, relay.round(ctx, b.length), relay.problem()); err != nil {
			return row, err
		}
		rounds = append(rounds, round)
	}
	ours := subject{}
	for _, round := range rounds {
		ours.rounds = append(ours.rounds, round.figures)
	}
	row.figures = ours.medians()
	row.AddedP50 = median(rounds, func(r nodesRow) float64 { return r.AddedP50 })
	row.DatabaseCPU = median(rounds, func(r nodesRow) float64 { return r.DatabaseCPU })
	if row.Ratio = row.CPU / relay.medians().CPU; row.Callers > 1 {
		row.judgement = judge(row.Ratio, nodeTarget, nil)
	}
	row.CallsPerCommit, err = eventsPerCommit(ctx, database)
	return row, err
}

// round loads every node at once, and then the downstream alone with as many callers.
func (b nodesBench) round(ctx context.Context, nodes []gateway, each int) (row nodesRow, err error) {
	var all callers
	defer func() { all.close() }()
	for _, node := range nodes {
		group, err := connectAll(node.endpoint("", legacy), each)
		if all = append(all, group...); err != nil {
			return row, err
		}
	}
	work := viaMeta(smallRead)
	warmUp := all.drive(ctx, work, b.length/4)
	nodesBefore, databaseBefore, errBefore := b.spent(ctx, nodes)
	calls := all.drive(ctx, work, b.length)
	nodesAfter, databaseAfter, errAfter := b.spent(ctx, nodes)
	if err := errors.Join(warmUp.cause, calls.cause, errBefore, errAfter); err != nil {
		return row, err
	}
	direct, err := connectAll(endpoint{url: b.downstream, era: legacy}, len(all))
	if err != nil {
		return row, err
	}
	defer direct.close()
	alone := direct.drive(ctx, smallRead, b.length/4)
	if alone.cause != nil {
		return row, alone.cause
	}
	row.figures, row.DatabaseCPU = calls.figures(nodesAfter-nodesBefore), calls.figures(databaseAfter-databaseBefore).CPU
	row.AddedP50 = row.P50 - alone.figures(0).P50
	return row, nil
}

// spent returns the CPU time of the nodes and of the database, once the views have caught up.
func (b nodesBench) spent(ctx context.Context, nodes []gateway) (ofNodes, ofDatabase time.Duration, err error) {
	var (
		settling sync.WaitGroup
		used     = make([]resources, len(nodes)+1)
		problems = make([]error, len(used))
	)
	for i := range used {
		pid := b.cluster.PID()
		if i < len(nodes) {
			pid = nodes[i].pid
		}
		settling.Go(func() { used[i], problems[i] = settledTree(ctx, pid) })
	}
	settling.Wait()
	for _, node := range used[:len(nodes)] {
		ofNodes += node.cpu
	}
	return ofNodes, used[len(nodes)].cpu, errors.Join(problems...)
}

func eventsPerCommit(ctx context.Context, database string) (events float64, err error) {
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `SELECT count(*)::float / count(DISTINCT xmin::text) FROM connecta_log.events`).Scan(&events)
	return events, err
}

func (r nodesReport) markdown() string {
	var loads, commits [][]string
	for _, row := range r.Loads {
		loads = append(loads, append([]string{
			fmt.Sprint(row.Nodes), fmt.Sprint(row.Callers), number("%.0f", row.PerSecond), number("%.2f", row.AddedP50), number("%.2f", row.P99),
			number("%.1f", row.CallsPerCommit), number("%.0f", row.DatabaseCPU), number("%.0f", row.CPU), number("%.2f×", row.Ratio),
		}, row.cells("%g×")...))
	}
	for _, row := range r.Commits {
		commits = append(commits, []string{
			fmt.Sprint(row.Events), number("%.0f", row.PerSecond), number("%.0f", 1e6/row.PerSecond), number("%.0f", row.PerSecond*float64(row.Events)),
		})
	}
	return r.Conditions + "\n" + table([]string{
		"Nodes", "Callers a node", "Calls/s", "Added p50 ms", "p99 ms", "Calls a commit", "Database CPU µs/call", "Nodes' CPU µs/call", "× relay", "Must", "Aim", "Verdict",
	}, loads) + table([]string{"Events a commit", "Commits/s", "µs a commit", "Events/s"}, commits)
}
