package current

import (
	"context"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
)

// Present is the state as it stands: a gateway's Views, or a command's Follower.
//
// The SQL views of state take their rows from it, so they may be ahead of their
// checkpoints. The batch that holds the later events writes those rows again. They
// freshen it under the checkpoint's lock, so no process writes older rows than another has.
type Present interface {
	matrix.Facts
	// Freshen returns once the state has been caught up by a read of the log
	// that began within the given time.
	Freshen(ctx context.Context, within time.Duration) error
}

// Follower reads the log only when it is freshened, and keeps its place.
type Follower struct {
	*folds
	log event.Log

	mu   sync.Mutex // held while past advances
	past *Past
}

// NewFollower returns a follower that has read nothing yet.
func NewFollower(log event.Log) *Follower {
	past := &Past{folds: newFolds()}
	return &Follower{folds: &past.folds, log: log, past: past}
}

// Freshen implements Present.
func (f *Follower) Freshen(ctx context.Context, _ time.Duration) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.past.advance(ctx, f.log, Until{})
}
