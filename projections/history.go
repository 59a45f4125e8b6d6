package projections

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/event"
)

// History is the views that are kept in SQL. Any number of processes may have
// it open, and whichever needs a view caught up does that itself.
type History struct {
	// Patience, if set, is how long CatchUp waits before it fails with ErrBehind.
	Patience time.Duration
	// Full, if set, reports that a rebuild must stop so as not to fill the disk.
	Full func() bool

	db     *bun.DB
	log    event.Log
	logger *slog.Logger
	tables []Table
	runner *Runner
}

// ErrBehind says that a view is too far behind to wait for.
var ErrBehind = errors.New("history is still being read from the log")

// Progress is told how much of some long work is done.
type Progress = func(done, total int64)

// OpenHistory readies the views. They move only when asked to, until Follow.
func OpenHistory(db *bun.DB, log event.Log, logger *slog.Logger, tables ...Table) (*History, error) {
	views := make([]View, len(tables))
	for i, table := range tables {
		views[i] = &tableView{Table: table, db: db, log: log, state: live}
	}
	runner, err := start(log, logger, views...)
	return &History{db: named(db, ""), log: log, logger: logger, tables: tables, runner: runner}, err
}

// Follow keeps every view up with the log, until Close.
func (h *History) Follow() {
	h.runner.follow()
	h.runner.background(func(ctx context.Context) {
		for _, table := range h.tables { // a rebuild may have been killed after its switch
			if err := sweep(ctx, h.db, table.Name()); err != nil && ctx.Err() == nil {
				h.logger.Warn("a view's old tables remain", "error", err)
			}
		}
	})
}

// Close stops every view at a batch boundary. It leaves the database open.
func (h *History) Close() error { return h.runner.Close() }

// DB reads the live tables of any view that has been caught up.
func (h *History) DB() bun.IDB { return h.db }

// Log returns the log that the views are folded from.
func (h *History) Log() event.Log { return h.log }

// Tables returns the views.
func (h *History) Tables() []Table { return h.tables }

// CatchUp returns once a view holds everything that was acknowledged before the
// call. Progress may be nil.
func (h *History) CatchUp(ctx context.Context, table Table, progress Progress) error {
	feed, waiting := h.runner.feeds[table.Name()], ctx
	if patience := h.Patience; patience > 0 {
		if feed.overdue.Load() { // one reader's wait has shown that it is a long way
			patience /= 20
		}
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	err := h.runner.catchUp(waiting, table.Name(), pull{since: time.Now(), progress: h.measure(ctx, progress)})
	if err == nil || waiting.Err() == nil || ctx.Err() != nil {
		return err
	}
	feed.overdue.Store(true)
	end, err := h.log.End(ctx)
	if err != nil {
		return err
	}
	return fmt.Errorf("%w: %d%% done", ErrBehind, min(100*h.Position(table)/max(end, 1), 99))
}

// Position returns how far this process has seen a view come.
func (h *History) Position(table Table) event.Position {
	return event.Position(h.runner.feeds[table.Name()].position.Load())
}

// measure turns the positions that a view passes into progress.
func (h *History) measure(ctx context.Context, progress Progress) func(event.Position) {
	if progress == nil {
		return nil
	}
	var from, end event.Position
	return func(at event.Position) {
		if from == 0 {
			from = at
			end, _ = h.log.End(ctx) // without it, progress has no total
		}
		progress(int64(at-from), int64(max(end-from, 0)))
	}
}

// Status is where a view stands, or a rebuild of it.
type Status struct {
	Name string `json:"name"`
	// State is current, behind or stopped, or rebuilding for a rebuild.
	State    string         `json:"state"`
	Position event.Position `json:"position"`
	// End is where the log ends, with the events that do not concern the view.
	End event.Position `json:"end"`
	// LagMs is the age of the first event that the view lacks.
	LagMs int64  `json:"lagMs"`
	Error string `json:"error,omitempty"`
}

// Status moves no view.
func (h *History) Status(ctx context.Context) ([]Status, error) {
	var all []Status
	for _, table := range h.tables {
		for _, state := range []string{live, building} {
			b, err := findBuild(ctx, h.db.NewSelect(), table.Name(), state)
			if err == nil && state == building && !b.exists() {
				continue
			}
			var status Status
			if err == nil {
				status, err = h.statusOf(ctx, table, b)
			}
			if err != nil {
				return nil, fmt.Errorf("read the status of the %s view: %w", table.Name(), err)
			}
			all = append(all, status)
		}
	}
	return all, nil
}

func (h *History) statusOf(ctx context.Context, table Table, b build) (Status, error) {
	s := Status{Name: table.Name(), State: "current", Error: b.Failure}
	usable, err := b.isOf(ctx, h.log)
	if err != nil {
		return s, err
	} else if usable && b.Version >= table.Version() {
		s.Position = b.Position
	}
	lacking, err := h.log.ReadAll(ctx, table.Scope(), s.Position, 1)
	if err != nil {
		return s, err
	} else if len(lacking) > 0 {
		s.State, s.LagMs = "behind", max(time.Since(lacking[0].Time).Milliseconds(), 0)
		if failure := h.runner.feeds[s.Name].failure.Load(); failure != nil && b.State == live {
			s.Error = *failure
		}
	}
	if b.State == building {
		s.State = "rebuilding"
	} else if s.Error != "" {
		s.State = "stopped"
	}
	s.End, err = h.log.End(ctx)
	return s, err
}
