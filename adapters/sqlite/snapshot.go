package sqlite

import (
	"database/sql"
	"errors"
	"time"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

const (
	// burstGap is the longest pause between the commits of a burst.
	burstGap = 2 * time.Millisecond
	// snapshotLife is short, because a snapshot holds back checkpoints.
	snapshotLife = 50 * time.Millisecond
)

// snapshot is a query that the writer leaves open during a burst of commits.
// SQLite then keeps its read lock between them, which spares each four of its
// six locking calls. The write lock is still given up after each.
type snapshot struct {
	query      *sql.Stmt
	rows       *sql.Rows // nil when none is held
	lastCommit time.Time
}

// holdSnapshot follows a commit. A commit that held none has had its turn to checkpoint.
func (w *writer) holdSnapshot() {
	s, now := &w.snapshot, time.Now()
	inBurst := now.Sub(s.lastCommit) < burstGap
	if s.lastCommit = now; !inBurst || s.rows != nil {
		return
	}
	rows, err := s.query.Query() //nolint:rowserrcheck // the rows are only held
	if err != nil {
		return // the next commit is only slower
	}
	rows.Next()
	s.rows = rows
	time.AfterFunc(snapshotLife, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		s.release()
	})
}

func (s *snapshot) release() {
	if s.rows != nil {
		_ = s.rows.Close()
		s.rows = nil
	}
}

// outdatedBy reports whether the snapshot is why a write could not begin:
// SQLite neither waits for another writer nor follows one while it holds it.
func (s *snapshot) outdatedBy(err error) bool {
	refusal, ok := errors.AsType[*sqlite.Error](err)
	return s.rows != nil && ok && refusal.Code()&0xff == codes.SQLITE_BUSY
}
