package main

import (
	"context"
	"time"
)

// startCase measures start-up and idle memory, not calls.
const startCase = "start"

var (
	startTarget  = target{150, 50} // ms
	memoryTarget = target{60, 30}  // MiB
)

// idleAfter is how long after its first call a gateway counts as idle.
const idleAfter = time.Second

type footprint struct{ startMs, idleMiB float64 }

func (s *suite) measureStart(ctx context.Context) []startRow {
	var samples []footprint
	var problem error
	for range s.rounds {
		var sample footprint
		if sample, problem = s.startOnce(ctx); problem != nil {
			break
		}
		samples = append(samples, sample)
	}
	row := func(measure string, goal target, figure func(footprint) float64) startRow {
		value := median(samples, figure)
		return startRow{measure, value, judge(value, goal, problem)}
	}
	return []startRow{
		row("Start to first call, ms", startTarget, func(f footprint) float64 { return f.startMs }),
		row("Idle memory, MiB", memoryTarget, func(f footprint) float64 { return f.idleMiB }),
	}
}

// startOnce times a first run, which also makes the store and the owner's token.
func (s *suite) startOnce(ctx context.Context) (footprint, error) {
	g, err := s.startGateway(ctx, plainConfig(s))
	if err != nil {
		return footprint{}, err
	}
	defer g.stop()
	c, err := connect(g.endpoint("", legacy))
	if err != nil {
		return footprint{}, err
	}
	defer c.close()
	if err := c.perform(viaMeta(smallRead).next()); err != nil {
		return footprint{}, err
	}
	took := time.Since(g.started)
	if err := pause(ctx, idleAfter); err != nil {
		return footprint{}, err
	}
	idle, err := settledTree(ctx, g.pid)
	return footprint{milliseconds(took), idle.residentMiB}, err
}
