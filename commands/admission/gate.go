// Package admission bounds how much work runs at once, fairly between callers.
package admission

import (
	"cmp"
	"container/list"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/settings"
)

var (
	// ErrFull refuses work when the queue is full, or its wait has run out.
	ErrFull = errors.New("no capacity")
	// ErrClosed refuses work during shutdown.
	ErrClosed = errors.New("shutting down")
)

// Gate admits work up to a limit and queues more. A freed place goes to the
// waiting caller who holds the fewest, and a full queue sheds from whoever has
// the most in it, so one caller's flood cannot shut others out.
type Gate struct {
	mu      sync.Mutex // guards everything, the shares included
	limits  settings.Queue
	shares  map[string]*share
	waiting map[*share]struct{}
	stats   Stats
	tickets uint64
	// mostEach, if set, bounds the places of one caller.
	mostEach int

	aside     int
	returning []returner // oldest first
}

// share is what one caller holds.
type share struct {
	caller  string
	active  int
	aside   int
	waiters list.List // of *waiter, oldest first
}

func (s *share) oldest() *waiter { return s.waiters.Front().Value.(*waiter) }

type waiter struct {
	ctx            context.Context
	share          *share
	place          *list.Element // nil once decided
	ticket         uint64
	began, expires time.Time
	decided        chan struct{}
	verdict        error
}

// lapsed returns why a free place comes too late for the waiter, or nil.
func (w *waiter) lapsed() error {
	if w.ctx.Err() == nil && !time.Now().Before(w.expires) {
		return ErrFull
	}
	return w.ctx.Err()
}

// Stats counts a gate's work.
type Stats struct {
	Concurrency    int   `json:"concurrency"`
	MaxQueueSize   int   `json:"maxQueueSize"`
	QueueTimeoutMs int64 `json:"queueTimeoutMs"`
	RetryAfterMs   int64 `json:"retryAfterMs"`
	Active         int   `json:"active"`
	Queued         int   `json:"queued"`
	Closed         bool  `json:"closed"`
	Totals         struct {
		Admitted  int64 `json:"admitted"`
		Queued    int64 `json:"queued"`
		Rejected  int64 `json:"rejected"`
		Cancelled int64 `json:"cancelled"`
		Closed    int64 `json:"closed"`
	} `json:"totals"`
	QueueWaitMs Waits `json:"queueWaitMs"`
}

// Waits sums up the time spent in a queue, in milliseconds.
type Waits struct {
	Count int64 `json:"count"`
	Total int64 `json:"total"`
	Max   int64 `json:"max"`
}

func (w *Waits) add(more Waits) {
	w.Count, w.Total, w.Max = w.Count+more.Count, w.Total+more.Total, max(w.Max, more.Max)
}

// NewGate returns an open gate.
func NewGate(limits settings.Queue) *Gate {
	return &Gate{limits: limits, shares: map[string]*share{}, waiting: map[*share]struct{}{}}
}

// NewRationedGate returns a gate of whose places one caller holds only so many.
func NewRationedGate(limits settings.Queue, mostEach int) *Gate {
	g := NewGate(limits)
	g.mostEach = mostEach
	return g
}

// SetLimits changes the limits. Work already admitted keeps its place.
func (g *Gate) SetLimits(limits settings.Queue) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.limits = limits
	g.admitWaiters()
}

// Enter waits for a place, which Leave gives back. It fails with ErrFull,
// ErrClosed or the context's error.
func (g *Gate) Enter(ctx context.Context, caller string) error {
	g.mu.Lock()
	w, err := g.admitOrQueue(ctx, caller)
	g.mu.Unlock()
	if w == nil {
		return err
	}

	select {
	case <-w.decided:
	case <-time.After(time.Until(w.expires)):
	case <-ctx.Done():
	}

	g.mu.Lock()
	defer g.mu.Unlock()
	if w.place != nil {
		g.dequeue(w, cmp.Or(ctx.Err(), ErrFull))
	}
	waited := time.Since(w.began).Milliseconds()
	g.stats.QueueWaitMs.add(Waits{1, waited, waited})
	return w.verdict
}

func (g *Gate) admitOrQueue(ctx context.Context, caller string) (*waiter, error) {
	s := g.shares[caller]
	if s == nil {
		s = &share{caller: caller}
		g.shares[caller] = s
	}
	var verdict error
	switch {
	case g.stats.Closed:
		verdict = ErrClosed
	case g.stats.Active < g.limits.Concurrency && g.allows(s):
	case g.stats.Queued >= g.limits.MaxQueueSize && !g.shedFor(s):
		verdict = ErrFull
	default:
		g.tickets++
		g.stats.Queued++
		g.stats.Totals.Queued++
		g.waiting[s] = struct{}{}
		now := time.Now()
		w := &waiter{ctx: ctx, share: s, ticket: g.tickets, began: now, expires: now.Add(g.limits.Timeout), decided: make(chan struct{})}
		w.place = s.waiters.PushBack(w)
		return w, nil
	}
	g.settle(s, verdict)
	return nil, verdict
}

// allows reports whether a caller may begin more.
func (g *Gate) allows(s *share) bool {
	return s.active+s.aside < cmp.Or(g.mostEach, ownWorksPerPlace*g.limits.Concurrency)
}

// shedFor makes room by refusing the newest waiter of the longest queue.
func (g *Gate) shedFor(newcomer *share) bool {
	longest := newcomer
	for s := range g.waiting {
		if s.waiters.Len() > longest.waiters.Len() {
			longest = s
		}
	}
	if longest.waiters.Len() <= newcomer.waiters.Len()+1 {
		return false
	}
	g.dequeue(longest.waiters.Back().Value.(*waiter), ErrFull)
	return true
}

// Leave gives back a place.
func (g *Gate) Leave(caller string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := g.shares[caller]
	s.active--
	g.stats.Active--
	g.admitWaiters()
	g.forgetIfIdle(s)
}

func (g *Gate) admitWaiters() {
	for len(g.returning) > 0 && g.stats.Active < g.limits.Concurrency {
		g.readmit(0)
	}
	for g.stats.Queued > 0 && g.stats.Active < g.limits.Concurrency {
		var next *share
		for s := range g.waiting {
			if g.allows(s) && (next == nil || s.active < next.active || s.active == next.active && s.oldest().ticket < next.oldest().ticket) {
				next = s
			}
		}
		if next == nil {
			return
		}
		g.dequeue(next.oldest(), next.oldest().lapsed())
	}
}

func (g *Gate) dequeue(w *waiter, verdict error) {
	s := w.share
	s.waiters.Remove(w.place)
	w.place, w.verdict = nil, verdict
	close(w.decided)
	g.stats.Queued--
	if s.waiters.Len() == 0 {
		delete(g.waiting, s)
	}
	g.settle(s, verdict)
}

func (g *Gate) settle(s *share, verdict error) {
	switch totals := &g.stats.Totals; {
	case verdict == nil:
		s.active++
		g.stats.Active++
		totals.Admitted++
	case errors.Is(verdict, ErrFull):
		totals.Rejected++
	case errors.Is(verdict, ErrClosed):
		totals.Closed++
	default:
		totals.Cancelled++
	}
	g.forgetIfIdle(s)
}

func (g *Gate) forgetIfIdle(s *share) {
	if s.active+s.aside == 0 && s.waiters.Len() == 0 {
		delete(g.shares, s.caller)
	}
}

// Drain refuses all that waits and all that comes, and returns once admitted
// work has left or the context has ended.
func (g *Gate) Drain(ctx context.Context) {
	const poll = 5 * time.Millisecond
	for g.close(); g.Stats().Active > 0 && ctx.Err() == nil; {
		time.Sleep(poll)
	}
}

func (g *Gate) close() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.stats.Closed = true
	for s := range g.waiting {
		for s.waiters.Len() > 0 {
			g.dequeue(s.oldest(), ErrClosed)
		}
	}
}

// Stats returns the gate's limits and counts.
func (g *Gate) Stats() Stats {
	g.mu.Lock()
	defer g.mu.Unlock()
	stats := g.stats
	stats.Concurrency, stats.MaxQueueSize = g.limits.Concurrency, g.limits.MaxQueueSize
	stats.QueueTimeoutMs, stats.RetryAfterMs = g.limits.Timeout.Milliseconds(), g.limits.RetryAfter.Milliseconds()
	return stats
}
