package projections_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/fixtures/viewtest"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/activity"
)

func TestMain(m *testing.M) {
	defer pgcluster.Stop()
	m.Run()
}

type store struct {
	*viewtest.Store
	tools []string
}

func onEach(t *testing.T, test func(*store)) {
	viewtest.OnEach(t, func(s *viewtest.Store) { test(&store{Store: s}) })
}

func callEvent(tool string) event.Event {
	return event.New(uuid.NewString(), time.Now(), event.System, "r", call.Ended{Target: call.Target{Connector: "c", Tool: tool}, Outcome: call.Success, Attempts: 1})
}

func (s *store) calls(count int) {
	events := make([]event.Event, count)
	for i := range events {
		s.tools = append(s.tools, fmt.Sprint("tool", len(s.tools)%97))
		events[i] = callEvent(s.tools[len(s.tools)-1])
	}
	s.Append("calls-test", events...)
}

func (s *store) catchUp(h *projections.History) error {
	return h.CatchUp(s.Context(), activity.Table{}, nil)
}

func (s *store) wantEveryCallOnce(h *projections.History) {
	s.Helper()
	s.Check(s.catchUp(h))
	if got := s.Select("SELECT tool_name FROM activity ORDER BY position"); !slices.Equal(got, s.tools) {
		s.Errorf("%d rows for %d calls", len(got), len(s.tools))
	}
}

func (s *store) wantStates(h *projections.History, want ...string) []projections.Status {
	s.Helper()
	all, err := h.Status(s.Context())
	if s.Check(err); !slices.EqualFunc(all, want, func(got projections.Status, want string) bool { return got.State == want }) {
		s.Fatalf("the status is %+v, want %v", all, want)
	}
	return all
}

func (s *store) wantError(err error, text string) {
	s.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		s.Errorf("got %v, want %q", err, text)
	}
}

func (s *store) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatal("waited in vain until", what)
		}
	}
}

// hooked is activity with a step after each batch has changed its rows.
type hooked struct {
	activity.Table
	newer int
	after func() error
}

func (h hooked) Version() int { return h.Table.Version() + h.newer }

func (h hooked) Project(ctx context.Context, tx projections.Tx, events []event.Event) error {
	if err := h.Table.Project(ctx, tx, events); err != nil || h.after == nil {
		return err
	}
	return h.after()
}

func TestRivalProjectorsWriteEachRowOnce(t *testing.T) {
	onEach(t, func(s *store) {
		one, other := s.History(activity.Table{}), s.History(activity.Table{})
		for _, count := range []int{1, 250, 3, 40} {
			s.calls(count)
			var (
				rival sync.WaitGroup
				err   error
			)
			rival.Go(func() { err = s.catchUp(other) })
			s.wantEveryCallOnce(one)
			rival.Wait()
			s.Check(err)
		}
	})
}

func TestAFailingViewSaysWhyAndSkipsNothing(t *testing.T) {
	onEach(t, func(s *store) {
		fault := func() error { return errors.New("disk full") }
		h, onlooker := s.History(hooked{after: func() error { return fault() }}), s.History(activity.Table{})
		s.wantStates(onlooker, "current")
		s.calls(5)
		s.wantStates(onlooker, "behind")
		s.wantError(s.catchUp(h), "disk full")
		if status := s.wantStates(onlooker, "stopped")[0]; status.Error != "disk full" || status.Position != 0 || status.End == 0 {
			s.Errorf("the status is %+v", status)
		}
		fault = func() error { panic("on purpose") }
		s.wantError(s.catchUp(h), "panicked")
		s.calls(5)
		fault = func() error { return nil }
		s.wantEveryCallOnce(h)
		if status := s.wantStates(onlooker, "current")[0]; status.Position != status.End || status.LagMs != 0 {
			s.Errorf("the status is %+v", status)
		}
	})
}

func TestAReaderDoesNotWaitForAViewThatIsFarBehind(t *testing.T) {
	t.Parallel()
	s := &store{Store: viewtest.OnSQLite(t, t.TempDir())}
	s.calls(50)
	halfway, resume, batches := make(chan struct{}), make(chan struct{}), 0
	h := s.History(hooked{after: func() error {
		if batches++; batches == 2 {
			close(halfway)
			<-resume
		}
		return nil
	}})
	h.Follow()
	<-halfway
	h.Patience = time.Millisecond
	if err := s.catchUp(h); !errors.Is(err, projections.ErrBehind) || !strings.HasSuffix(err.Error(), "40% done") {
		t.Errorf("the reader got %v", err)
	}
	close(resume)
	s.eventually("a reader is served", func() bool { return s.catchUp(h) == nil })
}

func TestAnEventFromANewerReleaseStopsTheView(t *testing.T) {
	onEach(t, func(s *store) {
		newer, h := callEvent("x"), s.History(activity.Table{})
		newer.Version = 2
		s.Append("calls-test", newer)
		s.wantError(s.catchUp(h), "newer connecta")
		s.wantStates(h, "stopped")
	})
}

func TestAViewAheadOfItsLogIsRebuilt(t *testing.T) {
	onEach(t, func(s *store) {
		s.calls(3)
		s.wantEveryCallOnce(s.History(activity.Table{}))
		for _, loss := range []string{"event_id = 'one that a power cut took'", "position = position + 1000000"} {
			s.Select("UPDATE projections SET " + loss)
			s.calls(1)
			s.wantEveryCallOnce(s.History(activity.Table{}))
		}
		if got := s.Select("SELECT generation, state FROM projections"); !slices.Equal(got, []string{"3|live"}) {
			s.Errorf("the builds are %v", got)
		}
	})
}

func TestAViewWhoseLastEventExpiredGoesOn(t *testing.T) {
	onEach(t, func(s *store) {
		s.calls(3)
		s.Append("calls-old", callEvent("old"))
		s.Check(s.catchUp(s.History(activity.Table{})))
		s.Expire("calls-old")
		s.wantEveryCallOnce(s.History(activity.Table{}))
		if got := s.Select("SELECT generation FROM projections"); !slices.Equal(got, []string{"1"}) {
			s.Errorf("it was built again, as %v", got)
		}
	})
}

func TestANewVersionRebuildsByItselfAndAnOldOneStandsBack(t *testing.T) {
	onEach(t, func(s *store) {
		older, newer := s.History(activity.Table{}), s.History(hooked{newer: 1})
		s.calls(3)
		s.wantEveryCallOnce(older)
		s.wantStates(newer, "behind")
		s.wantEveryCallOnce(newer)
		s.calls(1)
		s.wantError(s.catchUp(older), "upgrade connecta")
		s.wantError(older.Rebuild(s.Context(), activity.Table{}, nil), "upgrade connecta")
		s.wantEveryCallOnce(newer)
	})
}

func TestOneFollowerDoesTheWorkUntilItStops(t *testing.T) {
	onEach(t, func(s *store) {
		var batches [2]atomic.Int32
		var nodes [2]*projections.History
		for i := range nodes {
			nodes[i] = s.History(hooked{after: func() error { batches[i].Add(1); return nil }})
			nodes[i].Follow()
		}
		const rounds = 5
		step := func() {
			s.calls(1)
			s.eventually("a follower has projected the call", func() bool {
				all, err := nodes[0].Status(s.Context())
				return err == nil && all[0].State == "current"
			})
		}
		for range rounds {
			step()
		}
		if total := batches[0].Load() + batches[1].Load(); total != rounds {
			s.Errorf("%d batches were projected for %d appends", total, rounds)
		}
		busier := 0
		if batches[1].Load() > batches[0].Load() {
			busier = 1
		}
		s.Check(nodes[busier].Close())
		step()
		s.wantEveryCallOnce(nodes[1-busier])
	})
}

func TestAFailureIsOverOnceAnotherNodeMovesTheView(t *testing.T) {
	onEach(t, func(s *store) {
		var attempts atomic.Int32
		rival, overtaken := s.History(activity.Table{}), make(chan error, 1)
		h := s.History(prepared{before: func() error {
			switch attempts.Add(1) {
			case 1:
				return errors.New("disk full")
			case 2:
				overtaken <- s.catchUp(rival)
			}
			return nil
		}})
		s.calls(1)
		h.Follow()
		s.Check(<-overtaken)
		s.eventually("the node that stands by reports no failure", func() bool {
			s.Check(s.catchUp(rival))
			s.calls(1)
			all, err := h.Status(s.Context())
			return err == nil && all[0].Error == ""
		})
	})
}

// prepared is activity with a step before each batch's transaction.
type prepared struct {
	activity.Table
	before func() error
}

func (p prepared) Prepare(context.Context, []event.Event) error { return p.before() }

func TestANodeThatIsPausedInABatchLosesItsLock(t *testing.T) {
	t.Parallel()
	s := &store{Store: viewtest.OnPostgres(t, pgcluster.Database(t))}
	paused, resume, ended := make(chan struct{}), make(chan struct{}), make(chan error)
	sleeper := s.History(hooked{after: sync.OnceValue(func() error { close(paused); <-resume; return nil })})
	s.calls(5)
	go func() { ended <- s.catchUp(sleeper) }()
	<-paused
	s.calls(5)
	s.wantEveryCallOnce(s.History(activity.Table{}))
	if close(resume); <-ended == nil {
		t.Error("the paused node committed its batch")
	}
	s.calls(5)
	s.wantEveryCallOnce(sleeper)
}
