package sandbox

import (
	"context"
	"time"

	"github.com/connecta/connecta/adapters/sandbox/wire"
)

// restInterval is how often a run is looked at, to see whether it only waits.
// Most have ended before the first look, and pay for a timer alone.
const restInterval = 100 * time.Millisecond

// restState is what is known of a worker since the last reply to it.
type restState byte

const (
	working restState = iota
	probed
	waiting // and holding little, but there was no room aside
	aside
)

// rest lets a run give up its turn while it waits for the host. The run's mutex guards it.
type rest struct {
	timer   *time.Timer
	state   restState
	replies int
	// probes counts those that the worker has yet to answer.
	probes int
	// heavy is set for good once the worker holds too much memory to go uncounted.
	heavy bool
	// owesTurn says that the turn must be taken back before the worker hears more.
	owesTurn bool
	// lasts ends with the run.
	lasts context.Context
	end   context.CancelFunc
}

// watchForRest is called, under the mutex, for each request.
func (r *run) watchForRest() {
	if r.job.Turn != nil && r.rest.timer == nil {
		r.rest.timer = time.AfterFunc(restInterval, r.look)
	}
}

func (r *run) look() {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch rest := &r.rest; {
	case r.over || rest.heavy:
		return
	case rest.state == working && rest.replies < len(r.requests):
		rest.state = probed
		rest.probes++
		r.post(wire.NewProbe(rest.replies))
	case rest.state == waiting:
		r.stepAside()
	}
	r.rest.timer.Reset(restInterval)
}

// hearWaiting takes the answer to a probe, which is stale if a reply has followed that.
func (r *run) hearWaiting(m wire.Message) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rest.probes--; r.rest.probes < 0 {
		return wire.ErrMalformed
	}
	replies, light := m.Waiting()
	if r.rest.heavy = r.rest.heavy || !light; !r.rest.heavy && r.rest.state == probed && replies == r.rest.replies {
		r.stepAside()
	}
	return nil
}

func (r *run) stepAside() {
	rest := &r.rest
	if rest.state = waiting; rest.owesTurn || !r.job.Turn.StepAside() {
		return
	}
	if rest.state, rest.owesTurn = aside, true; rest.lasts == nil {
		rest.lasts, rest.end = context.WithCancel(context.Background())
	}
}

// regainTurn is for the sender, before it wakes the worker, and for the run's end.
func (r *run) regainTurn() {
	r.job.Turn.StepBack(r.rest.lasts)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rest.owesTurn = false
}

// stop is called, under the mutex, when the run is over.
func (rest *rest) stop() {
	if rest.timer != nil {
		rest.timer.Stop()
	}
	if rest.end != nil {
		rest.end()
	}
}
