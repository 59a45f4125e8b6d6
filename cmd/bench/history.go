package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/connecta/connecta/fixtures/traffic"
)

var (
	pageTarget    = target{50, 50}   // ms
	matrixTarget  = target{100, 100} // ms
	rebuildTarget = target{25, 25}   // µs an event, which is 40,000 a second
	sameTarget    = target{1.1, 1}   // times an empty store's
)

// historyBench measures the binary on a store of many events.
type historyBench struct {
	*deployment
	events, rounds int
	length         time.Duration
	rows           []historyRow
}

type historyReport struct {
	Conditions string       `json:"conditions"`
	Rows       []historyRow `json:"rows"`
}

type historyRow struct {
	Measure string  `json:"measure"`
	Value   float64 `json:"value"`
	// CPU is the process's own time, in the unit of the value.
	CPU     float64 `json:"cpu,omitempty"`
	PeakMiB float64 `json:"peakMiB,omitempty"`
	judgement
}

func runHistory(ctx context.Context, args []string, out io.Writer) (err error) {
	h := &historyBench{}
	flags := newFlags()
	binary, asJSON := outputFlags(flags)
	check := flags.Bool("check", false, "fail if a target is missed")
	parts := flags.String("parts", "rebuild,queries,proof,calls", "comma-separated `names` of what to measure")
	flags.IntVar(&h.events, "events", 1_000_000, "how many call events a new store gets")
	store := flags.String("store", "", "a data `folder` to keep, which is filled only if it is new (default: a temporary one)")
	flags.IntVar(&h.rounds, "rounds", 5, "runs of each query and rounds of calls, of which the median is shown")
	flags.DurationVar(&h.length, "duration", 2*time.Second, "the length of a round of calls")
	if err := parse(flags, args, 0); err != nil {
		return err
	}
	if err := (&suite{rounds: h.rounds, length: h.length}).validate(); err != nil || h.events < 1 {
		return cmp.Or(err, errors.New("-events is at least 1"))
	}
	known := map[string]func(context.Context){"rebuild": h.measureRebuild, "queries": h.measureQueries, "proof": h.measureProof, "calls": h.measureCalls}
	chosen := strings.Split(*parts, ",")
	if slices.ContainsFunc(chosen, func(part string) bool { return known[part] == nil }) {
		return errors.New("the -parts are rebuild, queries, proof and calls")
	}
	r, err := newRig(ctx, *binary)
	if err != nil {
		return err
	}
	defer r.close()
	downstream, err := r.start(ctx, r.self, "downstream")
	if err != nil {
		return err
	}
	if h.deployment, err = r.newDeployment(ctx, downstream.url, traffic.Large, cmp.Or(*store, filepath.Join(r.folder, "data")), h.events); err != nil {
		return err
	}
	for _, part := range chosen {
		fmt.Fprintln(os.Stderr, part)
		known[part](ctx)
	}
	result := historyReport{fmt.Sprintf("%s/%s, %d cores, %s. %d events. Whole commands, from start to exit. Queries are medians of %d runs.",
		runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), h.stored, h.rounds), h.rows}
	return errors.Join(ctx.Err(), show(out, result, *asJSON), result.outcome(*check))
}

func (r historyReport) outcome(check bool) error {
	var judged report
	for _, row := range r.Rows {
		judged.Start = append(judged.Start, startRow{row.Measure, row.Value, row.judgement})
	}
	return judged.outcome(check)
}

func (r historyReport) markdown() string {
	var rows [][]string
	for _, row := range r.Rows {
		verdict := row.cells("%g")
		rows = append(rows, []string{row.Measure, number("%.4g", row.Value), number("%.4g", row.CPU), number("%.0f", row.PeakMiB), verdict[0], verdict[2]})
	}
	return r.Conditions + "\n" + table([]string{"Measure", "connecta", "CPU", "Peak MiB", "Must", "Verdict"}, rows)
}

func (h *historyBench) measureQueries(ctx context.Context) {
	ago := func(days int) string { return time.Now().AddDate(0, 0, -days).UTC().Format(time.RFC3339) }
	oldest, err := h.oldestRequest(ctx)
	if err != nil {
		h.rows = append(h.rows, historyRow{Measure: "The oldest request", judgement: judge(0, target{}, err)})
	}
	h.timeQuery(ctx, target{}, "--version")
	for _, filter := range []string{
		"", "--since " + ago(45), "--until " + ago(85), "--before 5000", "--failed", "--request " + oldest, "--request absent",
		"--connector service-000", "--connector " + traffic.RareConnector, "--connector absent", "--tool tool_0", "--tool " + traffic.RareTool,
		"--actor person-002", "--actor " + traffic.RareActor, "--actor absent", "--pool bots", "--pool " + traffic.RarePool,
		"--outcome success", "--outcome cancelled", "--source call_tool", "--source execute_read_code",
		"--search service-01", "--search rare", "--search absent",
	} {
		h.timeQuery(ctx, pageTarget, "activity --limit 50 "+filter)
	}
	for _, query := range []string{
		"activity counts", "activity counts --since 90d --step 24h", "activity counts --since 90d --step 24h --connector service-000",
		"activity last", "audit writes --since 1h", "audit writes --unknown --since 7d", "audit unused",
	} {
		h.timeQuery(ctx, target{}, query)
	}
	h.timeQuery(ctx, matrixTarget, "audit matrix --at 0s")
}

func (h *historyBench) oldestRequest(ctx context.Context) (string, error) {
	line, err := h.output(ctx, h.site, "activity", "--before", "1000", "--limit", "1", "--format", "jsonl")
	if err != nil {
		return "", err
	}
	var row struct{ RequestID string }
	err = json.Unmarshal([]byte(line), &row)
	return row.RequestID, err
}

func (h *historyBench) timeQuery(ctx context.Context, goal target, line string) {
	var (
		runs    []commandRun
		problem error
	)
	for round := 0; round <= h.rounds && problem == nil; round++ { // the first catches up, and warms the cache
		var run commandRun
		if run, problem = timeCommand(ctx, h.command(ctx, h.site, strings.Fields(line)...)); round > 0 {
			runs = append(runs, run)
		}
	}
	took := median(runs, func(r commandRun) float64 { return milliseconds(r.took) })
	h.rows = append(h.rows, historyRow{
		Measure: "`" + strings.TrimSpace(line) + "`, ms", Value: took, judgement: judge(took, goal, problem),
		CPU: median(runs, func(r commandRun) float64 { return milliseconds(r.cpu) }),
	})
}

func (h *historyBench) measureRebuild(ctx context.Context) {
	h.timeWhole(ctx, rebuildTarget, "projections", "rebuild")
}

func (h *historyBench) measureProof(ctx context.Context) {
	h.timeWhole(ctx, target{}, "log", "export")
	h.timeWhole(ctx, target{}, "log", "verify")
}

// timeWhole times one run of a command that reads the whole log.
func (h *historyBench) timeWhole(ctx context.Context, goal target, args ...string) {
	run, problem := timeCommand(ctx, h.command(ctx, h.site, args...))
	each := func(d time.Duration) float64 { return float64(d.Microseconds()) / float64(h.stored) }
	h.rows = append(h.rows, historyRow{
		"`" + strings.Join(args, " ") + "`, µs an event", each(run.took), each(run.cpu), run.peakMiB, judge(each(run.took), goal, problem),
	})
}

// measureCalls compares the store with one that has the same configuration and no calls.
func (h *historyBench) measureCalls(ctx context.Context) {
	folders := [2]string{filepath.Join(h.folder, "empty"), h.data}
	work := viaMeta(smallRead)
	var starts [2][]float64
	problem := h.recordCatalogs(ctx, folders[0])
	if problem == nil {
		_, problem = h.output(ctx, h.site, "activity", "--limit", "1")
	}
	for run := 0; run < 4*h.rounds && problem == nil; run++ {
		var took time.Duration
		took, problem = h.firstCall(ctx, folders[run%2], work)
		starts[run%2] = append(starts[run%2], milliseconds(took))
	}
	same := func(ms float64) float64 { return ms }
	h.addRatio("Start to first call", "ms", median(starts[0], same), median(starts[1], same), problem)

	subjects := make([]*subject, len(folders))
	for i, folder := range folders {
		g, err := h.serveFrom(ctx, folder)
		if err == nil {
			defer g.stop()
		}
		subjects[i] = &subject{endpoint: g.endpoint("", legacy), pid: g.pid, callers: manyCallers, work: work, err: err}
		defer subjects[i].close()
	}
	compare(ctx, subjects, h.rounds, h.length)
	h.addRatio("CPU of a small call", "µs", subjects[0].medians().CPU, subjects[1].medians().CPU, cmp.Or(subjects[0].problem(), subjects[1].problem()))
}

func (h *historyBench) addRatio(measure, unit string, empty, full float64, problem error) {
	var ratio float64
	if empty > 0 {
		ratio = full / empty
	}
	h.rows = append(h.rows, historyRow{
		Measure: fmt.Sprintf("%s, %.0f %s, over an empty store's %.0f", measure, full, unit, empty), Value: ratio, judgement: judge(ratio, sameTarget, problem),
	})
}

func (h *historyBench) firstCall(ctx context.Context, data string, work workload) (time.Duration, error) {
	g, err := h.serveFrom(ctx, data)
	if err != nil {
		return 0, err
	}
	defer g.stop()
	c, err := connect(g.endpoint("", legacy))
	if err != nil {
		return 0, err
	}
	defer c.close()
	err = c.perform(work.next())
	return time.Since(g.started), err
}
