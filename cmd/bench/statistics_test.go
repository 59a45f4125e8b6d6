package main

import (
	"fmt"
	"maps"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"
)

func TestFiguresOfARound(t *testing.T) {
	t.Parallel()
	calls := tally{elapsed: 2 * time.Second, failed: 50}
	for i := range 200 {
		calls.latencies = append(calls.latencies, time.Duration(i+1)*time.Second)
	}
	if got, want := calls.figures(10*time.Millisecond), (figures{CPU: 50, PerSecond: 100, P50: 100_000, P99: 198_000}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := percentile([]time.Duration{7}, 99); got != 7 {
		t.Errorf("p99 of one value = %d", got)
	}
}

func TestMedian(t *testing.T) {
	t.Parallel()
	for want, values := range map[float64][]float64{0: nil, 4: {4}, 3: {900, 1, 3}, 2.5: {3, 1, 9, 2}} {
		if got := median(values, func(v float64) float64 { return v }); got != want {
			t.Errorf("median of %v = %v", values, got)
		}
	}
}

func TestProcessTreeHasDescendantsOnly(t *testing.T) {
	t.Parallel()
	files := fstest.MapFS{"uptime": {}, "99/cmdline": {}}
	for pid, parent := range map[int]int{1: 0, 10: 1, 11: 10, 12: 11, 20: 1} {
		files[fmt.Sprintf("%d/stat", pid)] = &fstest.MapFile{
			Data: fmt.Appendf(nil, "%d (a) b c) S %d 0 0 0 0 0 0 0 0 0 1 20 300 4000 0 0 0 0 0 0 5 0\n", pid, parent),
		}
	}
	if got, want := must(processTree(files, 10)), (map[int]time.Duration{10: 4300 * tick, 11: 4300 * tick, 12: 4300 * tick}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if _, err := processTree(files, 99); err == nil {
		t.Error("a process that has gone was measured")
	}
}

func TestSettledCountsDeferredWorkUpToALimit(t *testing.T) {
	t.Parallel()
	for busy, want := range map[time.Duration]time.Duration{0: 0, time.Second: time.Second, time.Hour: settleLimit} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			got := must(settled(t.Context(), func() (resources, error) { return resources{cpu: min(time.Since(start), busy)}, nil }))
			if got.cpu != want {
				t.Errorf("of %s of deferred work, counted %s", busy, got.cpu)
			}
		})
	}
}
