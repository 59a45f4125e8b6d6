package activity_test

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/fixtures/traffic"
	"github.com/connecta/connecta/fixtures/viewtest"
	"github.com/connecta/connecta/projections/activity"
)

// naive answers every query by looking at every event.
type naive struct {
	rows, intents []activity.Event
	times         map[event.Position]time.Time
	deadlines     map[string]time.Time
	outcomes      map[string]string
}

func readNaively(s *viewtest.Store) naive {
	n := naive{times: map[event.Position]time.Time{}, deadlines: map[string]time.Time{}, outcomes: map[string]string{}}
	for _, e := range must(s.Log.ReadAll(s.Context(), event.AllStreams, 0, 1<<20)) {
		n.times[e.Position] = e.Time
		row, shown, err := activity.FromLog(e, func(event.Revision) (activity.Server, error) { return activity.Server{}, nil })
		if s.Check(err); shown {
			n.rows, n.outcomes[row.CallID] = append(n.rows, row), row.WriteOutcome
		} else if e.Type == call.TypeWriteDispatched {
			var w call.WriteDispatched
			s.Check(json.Unmarshal(e.Data, &w))
			n.deadlines[w.CallID] = w.Deadline
			n.intents = append(n.intents, activity.Event{
				Position: e.Position, OccurredAt: e.Time.Format(event.TimeLayout), RequestID: e.RequestID, CallID: w.CallID, Actor: e.Actor,
				Pool: w.Pool, Source: string(w.Source), ConnectorID: w.Connector, ToolName: w.Tool, Address: w.Connector + "." + w.Tool,
			})
		}
	}
	return n
}

func hasFailed(e activity.Event) bool { return e.Outcome == "error" || e.Outcome == "timeout" }

func (n naive) filter(rows []activity.Event, q activity.Query) (kept []activity.Event) {
	is := func(want, got string) bool { return want == "" || want == got }
	for _, e := range rows {
		at, tool, address := n.times[e.Position], e.ToolName, e.Address
		if e.Kind == activity.KindOperation {
			tool, address = "", ""
		}
		if (q.Kind == cmp.Or(e.Kind, activity.KindCall) || q.Kind == "" && (q.Operations || e.Kind != activity.KindOperation)) &&
			!at.Before(q.Since) && (q.Until.IsZero() || at.Before(q.Until)) && e.Position > q.After && (q.Before == 0 || e.Position < q.Before) &&
			is(q.Connector, e.ConnectorID) && is(q.Tool, tool) && is(q.Actor, access.NameOf(e.Actor)) && is(q.Pool, e.Pool) && is(q.Source, e.Source) &&
			is(q.Outcome, e.Outcome) && is(q.RequestID, e.RequestID) && (!q.Failed || hasFailed(e)) && (!q.Succeeded || e.Outcome == "success") &&
			(q.Text == "" || strings.Contains(access.NameOf(e.Actor)+" "+e.Pool+" "+address+" "+e.ErrorCode, strings.ToLower(q.Text))) && e.Within(q.Visible) {
			kept = append(kept, e)
		}
	}
	return kept
}

func page[T any](rows []T, q activity.Query) []T {
	if rows = slices.Clone(rows); !q.OldestFirst {
		slices.Reverse(rows)
	}
	return rows[:min(len(rows), q.Limit)]
}

// query takes a few filters from a row, or from values that are rare or absent.
func (n naive) query(random *rand.Rand) activity.Query {
	anyRow := func() activity.Event { return n.rows[random.IntN(len(n.rows))] }
	q, e := activity.Query{Limit: 1 + random.IntN(80), OldestFirst: random.IntN(2) == 0}, anyRow()
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	filters := []func(){
		func() { q.Since = n.times[anyRow().Position] },
		func() { q.Until = n.times[anyRow().Position] },
		func() { q.After = anyRow().Position },
		func() { q.Before = anyRow().Position },
		func() { q.Connector = pick(e.ConnectorID, "service-001", traffic.RareConnector, "absent") },
		func() { q.Tool = pick("tool_0", "tool_2", traffic.RareTool) },
		func() { q.Actor = pick("person-002", "agent:agent-1", "agent:person-002", "agent:", traffic.RareActor) },
		func() { q.Pool = pick(e.Pool, traffic.RarePool) },
		func() { q.Source = pick(e.Source, "catalog_refresh", "execute_code") },
		func() { q.Outcome = pick("success", "error", "timeout", "cancelled") },
		func() { q.Failed = true },
		func() { q.Succeeded = true },
		func() { q.RequestID = pick(e.RequestID, e.RequestID, "absent") },
		func() { q.Text = pick("RARE", "agent:", "01.tool_", "invalid", "team-1", "absent") },
		func() { q.Kind = pick(activity.KindCall, activity.KindDrift, activity.KindOperation) },
		func() { q.Operations = true },
		func() {
			q.Visible = func(actor event.Actor, pool, connector, tool string) bool {
				return pool != "bots" && tool != "tool_0" && (connector != "service-001" || actor == e.Actor)
			}
		},
	}
	for range random.IntN(4) {
		filters[random.IntN(len(filters))]()
	}
	return q
}

type comparison struct {
	*viewtest.Store
	naive
	db bun.IDB
	q  activity.Query
}

func (c comparison) same(what string, got, want any) {
	c.Helper()
	if g := reflect.ValueOf(got); g.Kind() == reflect.Slice && g.Len() == 0 && reflect.ValueOf(want).Len() == 0 {
		return
	}
	if !reflect.DeepEqual(got, want) {
		c.Fatalf("%s of %+v:\n got %.900v\nwant %.900v", what, c.q, fmt.Sprint(got), fmt.Sprint(want))
	}
}

func compareQueries(s *viewtest.Store, db bun.IDB) {
	c, random := comparison{Store: s, db: db, naive: readNaively(s)}, rand.New(rand.NewPCG(3, 4))
	found := 0
	for round := range 100 {
		c.q = c.query(random)
		rows := c.filter(c.rows, c.q)
		found += min(len(rows), 1)
		c.same("List", must(activity.List(s.Context(), c.db, c.q)), page(rows, c.q))
		[]func(){c.counts, c.lasts, c.usage, c.writes}[round%4]()
	}
	if found < 50 {
		s.Errorf("only %d queries found anything", found)
	}
	for _, rule := range []activity.Visibility{
		func(event.Actor, string, string, string) bool { return false },
		func(_ event.Actor, _, connector, _ string) bool { return connector == "" },
		func(_ event.Actor, pool, _, tool string) bool {
			return pool == "" || pool == traffic.RarePool || pool == "bots" && tool != "tool_0"
		},
	} {
		c.q = activity.Query{Visible: rule, Operations: true, Limit: plan.Events}
		c.same("List", must(activity.List(s.Context(), c.db, c.q)), page(c.filter(c.rows, c.q), c.q))
		c.counts()
		c.lasts()
		c.writes()
	}
	c.q = activity.Query{Pool: "bots", Limit: 2*pageRows + 10}
	c.paging()
	c.q = activity.Query{}
	c.counts()
}

func (c comparison) paging() {
	var got []activity.Event
	gather := func(rows []activity.Event) error { got = append(got, rows...); return nil }
	want := c.filter(c.rows, c.q)
	c.Check(activity.Tail(c.Context(), c.db, c.q, gather))
	c.same("Tail", got, want[len(want)-c.q.Limit:])
	got = nil
	c.Check(activity.Pages(c.Context(), c.db, c.q, gather))
	slices.Reverse(got)
	c.same("Pages", got, want)
}

func (c comparison) counts() {
	var total activity.Total
	tools := map[string]bool{}
	for _, e := range c.filter(c.rows, c.q) {
		switch e.Kind {
		case activity.KindDrift:
			total.CatalogChanges++
		case "":
			if total.Calls++; hasFailed(e) {
				total.Failures++
			}
			tools[e.Address] = true
		}
	}
	total.Tools = len(tools)
	c.same("Totals", must(activity.Totals(c.Context(), c.db, c.q)), total)

	q := c.q
	q.Since, q.Until = cmp.Or(q.Since, plan.Start.Add(-time.Hour)), cmp.Or(q.Until, plan.Start.Add(2*plan.Span))
	for _, step := range []time.Duration{7 * time.Minute, 9 * time.Hour} {
		got, err := activity.Counts(c.Context(), c.db, q, step)
		if !q.Until.After(q.Since) && errors.Is(err, activity.ErrBuckets) {
			continue
		}
		var want []activity.Bucket
		for start := q.Since; start.Before(q.Until); start = start.Add(step) {
			want = append(want, activity.Bucket{Start: start})
		}
		for _, e := range c.filter(c.rows, q) {
			if bucket := &want[c.times[e.Position].Sub(q.Since)/step]; e.Kind == "" {
				if bucket.Calls++; hasFailed(e) {
					bucket.Failures++
				}
			}
		}
		c.Check(err)
		c.same("Counts", got, want)
	}
}

// anyKind is the query as those take it that choose their own kinds.
func (c comparison) anyKind() activity.Query {
	q := c.q
	q.Kind, q.Operations = "", true
	return q
}

func (c comparison) lasts() {
	called, seen := map[string]activity.Last{}, map[event.Actor]activity.Last{}
	for _, e := range c.filter(c.rows, c.anyKind()) {
		if e.Kind == "" {
			called[e.ConnectorID] = activity.Last{Position: e.Position, At: c.times[e.Position], Outcome: e.Outcome}
		}
		if e.Kind != activity.KindDrift {
			seen[e.Actor] = activity.Last{Position: e.Position, At: c.times[e.Position]}
		}
	}
	c.same("LastCalls", must(activity.LastCalls(c.Context(), c.db, c.q)), called)
	c.same("LastSeen", must(activity.LastSeen(c.Context(), c.db, c.q)), seen)
}

func (c comparison) usage() {
	want, got := map[activity.Use]activity.Use{}, map[activity.Use]activity.Use{}
	for _, e := range c.filter(c.rows, c.anyKind()) {
		if e.Kind != "" || e.Attempts == 0 {
			continue
		}
		key, at := activity.Use{Actor: e.Actor, Pool: e.Pool, Connector: e.ConnectorID, Tool: e.ToolName}, c.times[e.Position]
		use := cmp.Or(want[key], key)
		if use.Calls++; use.Calls == 1 || at.Before(use.First) {
			use.First = at
		}
		if at.After(use.Last) {
			use.Last = at
		}
		want[key] = use
	}
	for _, use := range must(activity.Usage(c.Context(), c.db, c.q)) {
		got[activity.Use{Actor: use.Actor, Pool: use.Pool, Connector: use.Connector, Tool: use.Tool}] = use
	}
	c.same("Usage", got, want)
}

func (c comparison) writes() {
	q, now := c.anyKind(), plan.Start.Add(plan.Span/2)
	q.Outcome, q.Failed, q.Succeeded = "", false, false
	var all []activity.Write
	for _, e := range c.filter(c.intents, q) {
		outcome := cmp.Or(c.outcomes[e.CallID], "unknown")
		if c.outcomes[e.CallID] == "" && now.Before(c.deadlines[e.CallID]) {
			outcome = "pending"
		}
		all = append(all, activity.Write{
			Position: e.Position, CallID: e.CallID, RequestID: e.RequestID, OccurredAt: e.OccurredAt, Actor: e.Actor, Pool: e.Pool, Address: e.Address, Outcome: outcome,
		})
	}
	c.same("Writes", must(activity.Writes(c.Context(), c.db, activity.WriteQuery{Query: c.q, Now: now})), page(all, q))
	unknown := slices.DeleteFunc(all, func(w activity.Write) bool { return w.Outcome != "unknown" })
	c.same("unknown Writes", must(activity.Writes(c.Context(), c.db, activity.WriteQuery{Query: c.q, Now: now, Unknown: true})), page(unknown, q))
}
