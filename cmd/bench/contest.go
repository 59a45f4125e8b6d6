package main

import (
	"context"
	"path/filepath"
	"time"
)

const (
	relayName = "relay"
	// workersWarmUp lets each worker start, and touch its heap for the first time.
	workersWarmUp = 2 * time.Second
)

// contest is the subjects of one case.
type contest struct {
	ours *subject
	// yardstick is nil if the case has none.
	yardstick *subject
	peers     []*subject
}

// measure gives each case a gateway of its own, so that its peak memory is the case's.
func (s *suite) measure(ctx context.Context, c benchCase) (result contest) {
	g, err := c.setup.start(ctx, s)
	defer g.close()
	if err != nil {
		return contest{ours: &subject{err: err}}
	}
	result = contest{ours: c.subjectOn(g), peers: s.peersFor(c)}
	subjects := append([]*subject{result.ours}, result.peers...)
	if c.direct != nil || c.target != (target{}) {
		yardstick, stop, err := s.yardstickFor(ctx, c)
		defer stop()
		yardstick.err = err
		result.yardstick, subjects = yardstick, append(subjects, yardstick)
	}
	compare(ctx, subjects, s.rounds, s.length)
	if s.profiles != "" && result.ours.err == nil {
		result.ours.err = result.ours.profile(ctx, g, filepath.Join(s.profiles, c.name))
	}
	for _, each := range subjects {
		each.close()
	}
	return result
}

func (c benchCase) subjectOn(g gateway) *subject {
	ours := &subject{name: "connecta", endpoint: g.endpoint(c.path, c.era), pid: g.pid, callers: c.callers, work: c.ours}
	if c.prepare != nil {
		ours.work, ours.err = c.prepare(ours.endpoint)
	} else if ours.work.next().name == programTool {
		ours.warmUp = workersWarmUp
	}
	return ours
}

func (s *suite) yardstickFor(ctx context.Context, c benchCase) (yardstick *subject, stop func(), err error) {
	if c.againstPlain {
		g, err := plainSetup.start(ctx, s)
		return c.subjectOn(g), g.close, err
	}
	relay, stop := s.relay, func() {}
	if c.setup.relay != nil {
		relay, err = s.start(ctx, s.self, append([]string{"relay"}, c.setup.relay(s)...)...)
		stop = relay.close
	}
	yardstick = &subject{name: relayName, endpoint: endpoint{url: relay.url + c.directPath, era: c.era, trust: s.trust}, pid: relay.pid, callers: c.callers, work: c.direct}
	if c.direct == nil {
		yardstick.callers, yardstick.work = manyCallers, smallRead
	}
	return yardstick, stop, err
}

func (s *suite) peersFor(c benchCase) (peers []*subject) {
	for _, p := range s.peers {
		if c.direct != nil && p.behind == c.setup.name {
			e := endpoint{url: p.url, headers: p.headers, era: c.era}
			peers = append(peers, &subject{name: p.name, endpoint: e, pid: p.pid, callers: c.callers, work: c.direct.prefixed(p.prefix)})
		}
	}
	return peers
}
