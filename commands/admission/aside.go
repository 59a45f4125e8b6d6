package admission

import (
	"context"
	"slices"
)

// Work that has stepped aside still costs something, so it is bounded too, in
// multiples of a gate's places. One caller cannot use all of that room.
const (
	asidePerPlace    = 8
	ownWorksPerPlace = 4
)

// Place is one that a caller has entered, for work that may have to wait on
// something else. It must be held, not aside, when the caller leaves.
type Place struct {
	Gate   *Gate
	Caller string
}

// returner is work that waits to have its place back.
type returner struct {
	share *share
	back  chan struct{}
}

// StepAside frees the place for others, unless too much work is aside already.
func (p Place) StepAside() bool {
	g := p.Gate
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.aside >= asidePerPlace*g.limits.Concurrency {
		return false
	}
	g.moveAside(g.shares[p.Caller], 1)
	g.admitWaiters()
	return true
}

// StepBack takes a place again, ahead of all work that has not begun. Once the
// context has ended it waits for none, since that work is about to leave.
func (p Place) StepBack(ctx context.Context) {
	g := p.Gate
	g.mu.Lock()
	r := returner{g.shares[p.Caller], make(chan struct{})}
	g.returning = append(g.returning, r)
	g.admitWaiters()
	g.mu.Unlock()

	select {
	case <-r.back:
	case <-ctx.Done():
		g.mu.Lock()
		defer g.mu.Unlock()
		if i := slices.Index(g.returning, r); i >= 0 {
			g.readmit(i)
		}
	}
}

func (g *Gate) readmit(i int) {
	r := g.returning[i]
	g.returning = slices.Delete(g.returning, i, i+1)
	g.moveAside(r.share, -1)
	close(r.back)
}

func (g *Gate) moveAside(s *share, count int) {
	s.active, s.aside = s.active-count, s.aside+count
	g.stats.Active, g.aside = g.stats.Active-count, g.aside+count
}
