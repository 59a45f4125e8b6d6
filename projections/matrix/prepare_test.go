package matrix_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/cataloghealth"
	"github.com/connecta/connecta/projections/current"
	"github.com/connecta/connecta/projections/matrix"
)

// watched is a command's state, which calls first as it begins to fold the log.
type watched struct {
	current.Present
	first func()
}

func (w watched) Freshen(ctx context.Context, within time.Duration) error {
	w.first()
	return w.Present.Freshen(ctx, within)
}

func TestACommandFoldsTheLogOutsideTheTransactionOfARebuild(t *testing.T) {
	t.Parallel()
	w := newWorld(t, "postgres", 0)
	for range 60 {
		w.step()
	}
	command := func() current.Present {
		return watched{current.NewFollower(w.log), sync.OnceFunc(func() {
			if open := w.count("pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"); open > 0 {
				t.Errorf("%d transactions wait for the fold, and PostgreSQL ends one that waits long", open)
			}
		})}
	}
	history, err := projections.OpenHistory(w.db, w.log, slog.New(slog.DiscardHandler), matrix.New(command()), cataloghealth.New(command()))
	w.must(err)
	defer history.Close()
	for _, table := range history.Tables() {
		w.must(history.Rebuild(t.Context(), table, nil))
	}
	w.wantTables("after a rebuild", pictureOf(w.live))
}
