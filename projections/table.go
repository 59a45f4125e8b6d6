package projections

import (
	"context"
	"errors"
	"time"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/event"
)

// Table is a view that is kept in SQL.
//
// Its tables are those of schema.Tables(Name()). There, and in its models and
// queries, each name begins with schema.Generation, as in
// `bun:"table:?(gen)matrix"`. That means the build being written in a Tx, and
// the live one in History.DB.
type Table interface {
	Name() string
	// Version rises whenever the same events would give other tables or rows.
	// The view is then built again.
	Version() int
	Scope() event.Scope
	// Project changes the rows for a batch of events.
	Project(ctx context.Context, tx Tx, events []event.Event) error
}

// Preparer is a Table with work that may be long, and needs no lock. PostgreSQL
// would end a transaction that waited for it.
type Preparer interface {
	// Prepare comes before the transaction of a batch.
	Prepare(ctx context.Context, events []event.Event) error
}

var (
	errMoved    = errors.New("another process changed the view")
	errSwitched = errors.New("another process finished the rebuild")
)

// tableView makes a View of a table's live build, or of the one being built.
// Rows and checkpoint commit together, under a lock on the checkpoint, so any
// number of processes may run it.
type tableView struct {
	Table
	db    *bun.DB
	log   event.Log
	state string
	full  func() bool // may be nil

	// known is the build as this process last saw it, and found it to be of this log.
	known build
}

const (
	// trafficPace lets calls gather, so that a view pays for one transaction and not for one a call.
	trafficPace = 100 * time.Millisecond
	// statePace lets changes of state gather, since one of any size has the whole matrix worked out.
	statePace = 500 * time.Millisecond
)

// Pace implements Paced. A query does not wait for it.
func (v *tableView) Pace() time.Duration {
	if v.Scope() == event.AllStreams {
		return trafficPace
	}
	return statePace
}

// Position begins a new build if there is none that this code can continue.
func (v *tableView) Position(ctx context.Context) (event.Position, error) {
	for {
		b, err := findBuild(ctx, v.db.NewSelect(), v.Name(), v.state)
		switch {
		case err != nil:
			return 0, err
		case b.Version > v.Version():
			return 0, b.tooNew()
		case !b.exists() && v.state == building && v.known.exists():
			if now, err := findBuild(ctx, v.db.NewSelect(), v.Name(), live); err != nil {
				return 0, err
			} else if now.Generation >= v.known.Generation { // otherwise it was given up
				return 0, errSwitched
			}
		}
		usable := b.Version == v.Version()
		if usable && b != v.known {
			if usable, err = b.isOf(ctx, v.log); err != nil {
				return 0, err
			}
		}
		if usable {
			v.known = b
			return b.Position, nil
		}
		if err := v.begin(ctx, b); err != nil && !errors.Is(err, errMoved) {
			return 0, err
		}
	}
}

func (v *tableView) Apply(ctx context.Context, after event.Position, events []event.Event) error {
	if v.full != nil && v.full() {
		return ErrNoRoom
	}
	if table, prepares := v.Table.(Preparer); prepares {
		if err := table.Prepare(ctx, events); err != nil {
			return err
		}
	}
	var b build
	err := transact(ctx, named(v.db, v.known.prefix()), func(ctx context.Context, tx bun.Tx) (err error) {
		if b, err = lockBuild(ctx, tx, v.Name(), v.state); err != nil {
			return err
		}
		unseen := past(b.Position, events)
		if b.Generation != v.known.Generation || b.Position < after || len(unseen) == 0 {
			return errMoved
		}
		if err := v.Project(ctx, Tx{tx, b.prefix()}, unseen); err != nil {
			return err
		}
		last := events[len(events)-1]
		b.Position, b.Stream, b.EventID, b.Failure = last.Position, event.Storable(last.Stream), event.Storable(last.ID), ""
		_, err = tx.NewUpdate().Model(&b).Column("position", "stream", "event_id", "failure").WherePK().Exec(ctx)
		return err
	})
	if err == nil {
		v.known = b
	}
	return err
}

// note keeps why the view has stopped, or that it no longer has, for Status in
// any process. The database may be the cause, so it is only an attempt.
func (v *tableView) note(ctx context.Context, cause error) {
	var failure string
	if cause != nil {
		failure = event.Storable(cause.Error())
	}
	if failure == v.known.Failure || ctx.Err() != nil || errors.Is(cause, errNoTransaction) || errors.Is(cause, errSwitched) {
		return
	}
	_, _ = v.db.NewUpdate().Model(&v.known).Set("failure = ?", failure).WherePK().Where("position = ?", v.known.Position).Exec(ctx)
}
