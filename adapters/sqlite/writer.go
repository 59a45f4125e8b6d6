package sqlite

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/connecta/connecta/domain/event"
)

// writer appends on one connection, with its statements prepared once.
type writer struct {
	mu   sync.Mutex // guards every field, and is held across a commit
	conn *sql.Conn

	insert, exists, begin, commit *sql.Stmt

	durability event.Durability
	snapshot   snapshot
	// last is the last event written, which a run of call events continues.
	last struct {
		stream   string
		revision event.Revision
		position event.Position
	}
}

func newWriter(ctx context.Context, db *sql.DB) (*writer, error) {
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, err
	}
	w := &writer{conn: conn, durability: event.Committed}
	for stmt, query := range map[**sql.Stmt]string{
		&w.insert: `INSERT OR FAIL INTO events (position, starts_run, stream, revision, id, type, version, time,
			actor_kind, actor_namespace, actor_id, request_id, data, hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		&w.exists:         `SELECT count(*) FROM events WHERE position = ` + placeOf + ` AND stream = ?1 AND revision = ?2`,
		&w.begin:          `BEGIN IMMEDIATE`,
		&w.commit:         `COMMIT`,
		&w.snapshot.query: `SELECT 1 FROM meta`,
	} {
		if *stmt, err = conn.PrepareContext(ctx, query); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return w, nil
}

func (w *writer) close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.snapshot.release()
	return errors.Join(w.snapshot.query.Close(), w.insert.Close(), w.exists.Close(), w.begin.Close(), w.commit.Close(), w.conn.Close())
}

// append returns the position of the last event. It takes no context, because
// a commit that is interrupted has no known outcome.
func (w *writer) append(events []event.Event, durability event.Durability) (event.Position, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if err := w.setDurability(durability); err != nil {
		return 0, err
	}
	position, err := w.continueRun(events)
	if w.snapshot.outdatedBy(err) {
		w.snapshot.release()
		position, err = w.continueRun(events)
	}
	if err == nil {
		w.holdSnapshot()
	} else {
		w.snapshot.release()
	}
	if errors.Is(err, errNoRun) {
		position, err = w.inTransaction(func() (event.Position, error) { return w.startRun(events) })
	}
	if err == nil {
		w.last.stream, w.last.revision, w.last.position = events[0].Stream, events[len(events)-1].Revision, position
	}
	return position, err
}

var errNoRun = errors.New("the events do not continue the last run")

// continueRun needs no look at the stream. Any other append would have taken
// the next position, so the primary key is the check of the expected revision.
func (w *writer) continueRun(events []event.Event) (last event.Position, err error) {
	if first := &events[0]; first.Stream != w.last.stream || first.Revision != w.last.revision+1 || event.StateStreams.Covers(first.Stream) {
		return 0, errNoRun
	}
	insert := func() (event.Position, error) { return w.insertAll(events, int64(w.last.position+1)) }
	if len(events) == 1 {
		last, err = insert()
	} else {
		last, err = w.inTransaction(insert)
	}
	if err == nil {
		return last, nil
	}
	if refusal, ok := errors.AsType[*sqlite.Error](err); ok && refusal.Code() == codes.SQLITE_CONSTRAINT_PRIMARYKEY {
		return 0, errNoRun
	}
	return 0, err
}

func (w *writer) startRun(events []event.Event) (event.Position, error) {
	var expected, taken bool
	stream, revision := events[0].Stream, int64(events[0].Revision)
	if err := cmp.Or(w.exists.QueryRow(stream, revision-1).Scan(&expected), w.exists.QueryRow(stream, revision).Scan(&taken)); err != nil {
		return 0, err
	}
	if taken || !expected && revision != 1 {
		return 0, event.ErrConflict
	}
	return w.insertAll(events, nil)
}

func (w *writer) setDurability(durability event.Durability) error {
	if durability == w.durability {
		return nil
	}
	pragma := "PRAGMA synchronous = NORMAL"
	if durability == event.Synced {
		pragma = "PRAGMA synchronous = FULL"
	}
	if _, err := w.conn.ExecContext(context.Background(), pragma); err != nil {
		return err
	}
	w.durability = durability
	return nil
}

func (w *writer) inTransaction(write func() (event.Position, error)) (event.Position, error) {
	if _, err := w.begin.Exec(); err != nil {
		return 0, err
	}
	last, err := write()
	if err == nil {
		_, err = w.commit.Exec()
	}
	if err != nil {
		// After some errors SQLite has rolled back already, and this one fails.
		_, _ = w.conn.ExecContext(context.Background(), "ROLLBACK")
	}
	return last, err
}

// insertAll puts the first event at a position, or with nil starts a run at the end.
func (w *writer) insertAll(events []event.Event, position any) (event.Position, error) {
	var last int64
	for i := range events {
		e := &events[i]
		result, err := w.insert.Exec(position, i == 0 && position == nil, e.Stream, int64(e.Revision), e.ID, e.Type, int64(e.Version),
			e.Time.UnixMicro(), e.Actor.Kind, e.Actor.Namespace, e.Actor.ID, e.RequestID, e.Data, e.Hash[:])
		if err == nil {
			last, err = result.LastInsertId()
		}
		if err != nil {
			return 0, err
		}
		position = nil
	}
	return event.Position(last), nil
}
