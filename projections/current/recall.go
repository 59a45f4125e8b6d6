package current

import (
	"context"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/event"
)

// recallTime is how long a past that nobody asks for takes up memory.
const recallTime = time.Minute

// Recall is At for a gateway, where the routes of a page, and the pages of a
// report, all ask for one moment. It keeps the last, and goes on from it to a
// later one. The zero Recall is ready, and serves one log.
type Recall struct {
	mu     sync.Mutex // held while folding, so that a moment is folded once
	last   *Past
	forget *time.Timer
}

// At returns the views as they stood at a time.
func (r *Recall) At(ctx context.Context, log event.Log, at time.Time) (*Past, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	past := &Past{folds: newFolds()}
	if last := r.last; last != nil && !at.Before(last.latest) {
		if at.Before(last.next) {
			return r.keep(last), nil
		}
		past = &Past{folds: last.fork(), Position: last.Position, latest: last.latest}
	}
	if err := past.advance(ctx, log, Until{Time: at}); err != nil {
		return nil, err
	}
	return r.keep(past), nil
}

func (r *Recall) keep(past *Past) *Past {
	if r.last = past; r.forget != nil {
		r.forget.Stop()
	}
	r.forget = time.AfterFunc(recallTime, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.last = nil
	})
	return past
}
