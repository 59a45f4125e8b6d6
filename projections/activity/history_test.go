package activity_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/retention"
	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/fixtures/traffic"
	"github.com/connecta/connecta/fixtures/viewtest"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/activity"
)

const blockRows, pageRows = 100, 50

var restoreSizes = activity.Shrink(blockRows, pageRows)

func TestMain(m *testing.M) {
	defer pgcluster.Stop()
	m.Run()
}

// The streams of three nodes interleave finely, and each fills several blocks before midnight.
var plan = traffic.Plan{Seed: 7, Events: 1200, Start: time.Date(2026, 3, 1, 16, 0, 0, 0, time.UTC), Span: 10 * time.Hour, Nodes: 3, Batch: 15}

// interrupted is a log that does something else in the middle of each append.
type interrupted struct {
	event.Log
	meanwhile func(last event.Event)
}

func (l interrupted) Append(ctx context.Context, events []event.Event, durability event.Durability) error {
	for half := range slices.Chunk(events, len(events)/2+1) {
		if err := l.Log.Append(ctx, half, durability); err != nil {
			return err
		}
		l.meanwhile(half[len(half)-1])
	}
	return nil
}

// live records the plan with changes of catalog among it, and projects it in uneven batches.
func live(s *viewtest.Store) *projections.History {
	h, random := s.History(activity.Table{}), rand.New(rand.NewPCG(1, 2))
	s.Check(plan.Fill(s.Context(), interrupted{s.Log, func(last event.Event) {
		if random.IntN(30) == 0 {
			listed := catalog.Listed{Key: catalog.Key{Connector: "service-001"}, Removed: []string{"gone"}}
			s.Append("catalog-service-001", event.New(uuid.NewString(), last.Time, event.System, "", listed))
		}
		if random.IntN(8) == 0 {
			s.Check(h.CatchUp(s.Context(), activity.Table{}, nil))
		}
	}}))
	s.Check(h.CatchUp(s.Context(), activity.Table{}, nil))
	return h
}

// The subtests share one store, since filling it is most of their cost.
func TestALongHistory(t *testing.T) {
	viewtest.OnEach(t, func(s *viewtest.Store) {
		h := live(s)
		in := func(t *testing.T) *viewtest.Store { return &viewtest.Store{T: t, Log: s.Log, DB: s.DB} }
		s.Run("queries agree with a look at every event", func(t *testing.T) { compareQueries(in(t), h.DB()) })
		s.Run("a rebuild equals the live view after retention", func(t *testing.T) { expireAndRebuild(in(t), h) })
	})
}

func expireAndRebuild(s *viewtest.Store, h *projections.History) {
	before := s.Dump()
	// In one batch the view meets these streams' last events, their expiry, and a new use of what only they had used.
	expiring := s.Select("SELECT DISTINCT stream FROM activity_blocks WHERE stream <> '' ORDER BY stream LIMIT 3")
	last := func(connector string) event.Event {
		return event.New(uuid.NewString(), plan.Start, event.System, "", call.Ended{Target: call.Target{Connector: connector}, Outcome: call.Failure})
	}
	for _, stream := range expiring {
		s.Append(stream, last(stream))
		s.Append(retention.Stream, event.New(uuid.NewString(), time.Now(), event.System, "", retention.Expired{StreamHead: event.StreamHead{Stream: stream}}))
	}
	s.Append("calls-later", last(expiring[0]))
	s.Check(h.CatchUp(s.Context(), activity.Table{}, nil))
	for _, stream := range expiring {
		s.Check(s.Log.Delete(s.Context(), stream))
	}
	after := s.Dump()
	s.Check(h.Rebuild(s.Context(), activity.Table{}, nil))
	s.WantDump(after)
	for _, table := range []string{"rows", "intents", "callers", "targets", "details", "blocks", "parts"} {
		if had, has := len(before["activity_"+table]), len(after["activity_"+table]); has == 0 || has >= had {
			s.Errorf("%s went from %d rows to %d", table, had, has)
		}
	}
}

// Reading any block of this history fails, so a query that succeeds has read none.
func TestQueriesPassOverBlocksThatCannotMatch(t *testing.T) {
	t.Parallel()
	s := viewtest.OnSQLite(t, t.TempDir())
	s.Check(traffic.Plan{Seed: 1, Events: 200, Start: plan.Start, Span: time.Hour, Nodes: 1, Batch: 200}.Fill(t.Context(), s.Log))
	h := s.History(activity.Table{})
	s.Check(h.CatchUp(t.Context(), activity.Table{}, nil))
	s.Select("DELETE FROM g1_activity_parts")
	if _, err := activity.List(t.Context(), h.DB(), activity.Query{}); err == nil || !strings.Contains(err.Error(), "projections rebuild") {
		t.Errorf("a damaged index gives %v", err)
	}
	for _, q := range []activity.Query{
		{RequestID: uuid.Must(uuid.NewV7()).String()},
		{Visible: func(_ event.Actor, _, connector, _ string) bool { return connector == "" }},
	} {
		if rows, err := activity.List(t.Context(), h.DB(), q); len(rows) > 0 || err != nil {
			t.Errorf("%+v gives %v and %v", q, rows, err)
		}
	}
}

func TestNoTextCanStopTheProjector(t *testing.T) {
	viewtest.OnEach(t, func(s *viewtest.Store) {
		texts := map[string]string{
			"a\x00b": "a\uFFFDb", "\xff'); DROP TABLE activity; --": "\uFFFD'); DROP TABLE activity; --",
			"?0 ?(gen) $1 \\": "?0 ?(gen) $1 \\", `","durationMs":7,"resultBytes":`: `","durationMs":7,"resultBytes":`,
		}
		h := s.History(activity.Table{})
		for text, shown := range texts {
			origin := call.Origin{Build: text, Pool: text, Source: call.Source(text), ClientName: text, ClientVersion: text}
			to := call.Target{Connector: text, Tool: text, Classification: catalog.Class(text)}
			ended := call.Ended{CallID: text, Origin: origin, Target: to, Outcome: call.Outcome(text), WriteOutcome: call.WriteOutcome(text), ErrorCode: call.Code(text), DurationMs: 3}
			for _, fact := range []event.Fact{call.WriteDispatched{CallID: text, Origin: origin, Target: to}, ended} {
				e := event.New(uuid.NewString(), time.Now(), event.Actor{Kind: text, ID: text, Namespace: text}, text, fact)
				s.Append("calls-odd", e, e)
				s.Check(h.CatchUp(s.Context(), activity.Table{}, nil))
			}
			q := activity.Query{Connector: text, Tool: text, Actor: text, Pool: text, Source: text, RequestID: text, Text: text}
			rows, writes := must(activity.List(s.Context(), h.DB(), q)), must(activity.Writes(s.Context(), h.DB(), activity.WriteQuery{Query: q}))
			if len(rows) != 2 || len(writes) != 2 {
				s.Fatalf("%q finds %d rows and %d writes", text, len(rows), len(writes))
			}
			r := rows[0]
			if got := []string{r.ToolName, r.Actor.ID, r.RequestID, r.CallID, writes[0].Outcome}; !slices.Equal(got, slices.Repeat([]string{shown}, 5)) || r.DurationMs != 3 || r.ResultBytes != nil {
				s.Errorf("%q is shown as %+v", text, r)
			}
		}
	})
}

// The projector finds a record's own values without parsing it. FromLog always parses.
func TestAnySpellingOfARecordGivesItsValues(t *testing.T) {
	t.Parallel()
	s := viewtest.OnSQLite(t, t.TempDir())
	var events []event.Event
	for _, data := range []string{
		`{"callId":"cN","tool":"t","durationMs":N,"resultBytes":N}`, `{"tool":"t","resultBytes":N,"durationMs":N}`,
		`{ "callId": "cN", "durationMs": N }`, `{"callId":"\u0063N","durationMs":N.0,"resultBytes":-N}`, `{"tool":"t","callId":"éN"}`,
	} {
		for _, n := range []string{"0", "5", "0", "17", "5"} {
			events = append(events, event.Event{ID: uuid.NewString(), Type: call.TypeCompleted, Version: 1, Time: plan.Start, Data: []byte(strings.ReplaceAll(data, "N", n))})
		}
	}
	s.Append("calls-odd", events...)
	h := s.History(activity.Table{})
	s.Check(h.CatchUp(t.Context(), activity.Table{}, nil))
	if diff := cmp.Diff(readNaively(s).rows, must(activity.List(t.Context(), h.DB(), activity.Query{OldestFirst: true}))); diff != "" {
		t.Error(diff)
	}
}

func TestAWriteWithNoEndIsPendingUntilItsDeadline(t *testing.T) {
	viewtest.OnEach(t, func(s *viewtest.Store) {
		h, deadline := s.History(activity.Table{}), plan.Start.Add(time.Minute)
		want := func(now time.Time, outcome string) {
			s.Helper()
			s.Check(h.CatchUp(s.Context(), activity.Table{}, nil))
			all := must(activity.Writes(s.Context(), h.DB(), activity.WriteQuery{Now: now}))
			unknown := must(activity.Writes(s.Context(), h.DB(), activity.WriteQuery{Now: now, Unknown: true}))
			if len(all) != 1 || all[0].Outcome != outcome || all[0].Unended != (outcome == "pending" || outcome == "unknown") || (len(unknown) == 1) != (outcome == "unknown") {
				s.Errorf("the writes are %+v, and the unknown %+v; want %s", all, unknown, outcome)
			}
		}
		s.Append("calls-a", event.New(uuid.NewString(), plan.Start, event.System, "r", call.WriteDispatched{CallID: "c", Deadline: deadline}))
		want(deadline.Add(-time.Microsecond), "pending")
		want(deadline, "unknown")
		s.Append("calls-a", event.New(uuid.NewString(), deadline, event.System, "r", call.Ended{CallID: "c", WriteOutcome: call.WriteSucceeded}))
		want(deadline.Add(time.Hour), "succeeded")
	})
}
