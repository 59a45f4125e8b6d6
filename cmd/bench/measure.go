package main

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// subject is one side of a comparison, and what has been measured of it.
type subject struct {
	name     string
	endpoint endpoint
	pid      int
	work     workload
	callers  int
	// warmUp is the least time for which it works before its first round.
	warmUp time.Duration
	group  callers

	rounds []figures
	// used is what its processes had used when they were last quiet.
	used resources
	// err is why there are no more rounds.
	err    error
	failed int
	cause  error // of one failed call
}

// figures describes one round, or the medians of several.
type figures struct {
	CPU       float64 `json:"cpuMicrosPerCall"`
	PerSecond float64 `json:"callsPerSecond"`
	P50       float64 `json:"p50Ms"`
	P99       float64 `json:"p99Ms"`
}

// compare takes the subjects in turn, starting each round with a different one,
// so that a machine that speeds up or slows down favours none.
// The subjects stay connected until they are closed.
func compare(ctx context.Context, subjects []*subject, rounds int, length time.Duration) {
	for round := range rounds {
		for i := range subjects {
			if s := subjects[(round+i)%len(subjects)]; s.err == nil {
				s.err = cmp.Or(ctx.Err(), s.round(ctx, length))
			}
		}
	}
}

// round measures the subject from one quiet spell to the next. The first warms it up.
func (s *subject) round(ctx context.Context, length time.Duration) (err error) {
	if s.group == nil {
		if s.group, err = connectAll(s.endpoint, s.callers); err != nil {
			return err
		}
		if err = s.count(s.group.drive(ctx, s.work, max(length/2, s.warmUp))); err == nil {
			_, err = s.settled(ctx)
		}
	}
	before, readErr := treeUsage(s.pid, s.group.bridges()...)
	if err = cmp.Or(err, readErr); err != nil {
		return err
	}
	calls := s.group.drive(ctx, s.work, length)
	s.used, err = s.settled(ctx)
	if err = cmp.Or(s.count(calls), err); err != nil {
		return err
	}
	if s.used.cpu <= before.cpu {
		return fmt.Errorf("process %d used no CPU: check the id", s.pid)
	}
	s.rounds = append(s.rounds, calls.figures(s.used.cpu-before.cpu))
	return nil
}

// settled does not wait for the relay, which puts nothing off.
func (s *subject) settled(ctx context.Context) (resources, error) {
	if s.name == relayName {
		return treeUsage(s.pid)
	}
	return settledTree(ctx, s.pid, s.group.bridges()...)
}

func (s *subject) close() { s.group.close() }

// count notes failed calls. It is an error if no call was good.
func (s *subject) count(calls tally) error {
	if len(calls.latencies) == 0 {
		return calls.cause
	}
	s.failed += calls.failed
	s.cause = cmp.Or(s.cause, calls.cause)
	return nil
}

func (t tally) figures(cpu time.Duration) figures {
	good := float64(len(t.latencies))
	return figures{
		CPU:       float64(cpu.Microseconds()) / good,
		PerSecond: good / t.elapsed.Seconds(),
		P50:       milliseconds(percentile(t.latencies, 50)),
		P99:       milliseconds(percentile(t.latencies, 99)),
	}
}

func (s *subject) medians() figures {
	return figures{
		CPU:       median(s.rounds, func(f figures) float64 { return f.CPU }),
		PerSecond: median(s.rounds, func(f figures) float64 { return f.PerSecond }),
		P50:       median(s.rounds, func(f figures) float64 { return f.P50 }),
		P99:       median(s.rounds, func(f figures) float64 { return f.P99 }),
	}
}

// problem is why the subject's figures are missing, or not to be trusted.
func (s *subject) problem() error {
	if s.err == nil && s.failed > 0 {
		return fmt.Errorf("%d calls, such as: %w", s.failed, s.cause)
	}
	return s.err
}
