package main

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// maxFailures ends a caller, so that a broken subject is not hammered.
const maxFailures = 5

// tally is what came of some calls. A failed call is never repeated.
type tally struct {
	latencies []time.Duration // of the good calls
	failed    int
	cause     error // of one failure
	elapsed   time.Duration
}

// callers is a group of clients, each making one call after another.
type callers []*client

func connectAll(e endpoint, count int) (callers, error) {
	var group callers
	for range count {
		c, err := connect(e)
		if err != nil {
			group.close()
			return nil, err
		}
		group = append(group, c)
	}
	return group, nil
}

func (group callers) close() {
	for _, c := range group {
		c.close()
	}
}

// bridges returns the ids of the callers' own processes.
func (group callers) bridges() (pids []int) {
	for _, c := range group {
		if c.process != nil {
			pids = append(pids, c.process.Process.Pid)
		}
	}
	return pids
}

// drive has each caller make at least one call, and more until the time is up.
func (group callers) drive(ctx context.Context, work workload, length time.Duration) tally {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, length)
	defer cancel()
	each := make([]tally, len(group))
	var running sync.WaitGroup
	for i, c := range group {
		running.Go(func() { each[i] = c.drive(ctx, work) })
	}
	running.Wait()
	total := tally{elapsed: time.Since(start)}
	for _, t := range each {
		total.latencies = append(total.latencies, t.latencies...)
		total.failed += t.failed
		total.cause = cmp.Or(total.cause, t.cause)
	}
	slices.Sort(total.latencies)
	return total
}

func (c *client) drive(ctx context.Context, work workload) (t tally) {
	for {
		op := work.next()
		start := time.Now()
		if err := c.perform(op); err != nil {
			t.failed++
			t.cause = cmp.Or(t.cause, err)
		} else {
			t.latencies = append(t.latencies, time.Since(start))
		}
		if ctx.Err() != nil || t.failed == maxFailures {
			return t
		}
	}
}
