package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	// tick is the unit of /proc's CPU times, on every Linux that Go supports.
	tick = 10 * time.Millisecond
	// Work put off until after a run counts, until a quiet spell or the limit.
	// A spell outlasts the 100 ms that connecta's views wait between batches, and
	// allows for the ticking of idle workers.
	quietSpell   = 120 * time.Millisecond
	quietCPU     = 10 * time.Millisecond
	settleLimit  = 5 * time.Second
	settlePeriod = 20 * time.Millisecond
)

// resources is what a process and its descendants use.
type resources struct {
	cpu time.Duration // includes descendants that have exited
	// Descendants add only the memory that is theirs alone now: workers share the binary's pages.
	residentMiB, peakMiB float64
}

// treeUsage reads the use of a process tree from Linux. The others count as its descendants.
func treeUsage(root int, others ...int) (total resources, err error) {
	tree, err := processTree(os.DirFS("/proc"), root, others...)
	for pid, ofExited := range tree {
		resident, peak, private := memoryOf(pid)
		if pid != root {
			resident, peak = private, private
		}
		total = resources{total.cpu + ofExited + cpuClock(pid), total.residentMiB + resident, total.peakMiB + peak}
	}
	return total, err
}

// processTree maps a process and each of its descendants to the CPU time of its children that have exited.
func processTree(proc fs.FS, root int, others ...int) (map[int]time.Duration, error) {
	entries, err := fs.ReadDir(proc, ".")
	if err != nil {
		return nil, err
	}
	all, children := map[int]time.Duration{}, map[int][]int{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// A process may exit between the listing and the read.
		stat, _ := fs.ReadFile(proc, entry.Name()+"/stat")
		if parent, ofExited, ok := parseStat(string(stat)); ok {
			all[pid], children[parent] = ofExited, append(children[parent], pid)
		}
	}
	if _, ok := all[root]; !ok {
		return nil, fmt.Errorf("process %d is not running", root)
	}
	tree := map[int]time.Duration{}
	for queue, i := append([]int{root}, others...), 0; i < min(len(queue), len(all)); i++ {
		tree[queue[i]] = all[queue[i]]
		queue = append(queue, children[queue[i]]...)
	}
	return tree, nil
}

// parseStat takes its field numbers from proc_pid_stat(5). The second field, the
// name, may hold spaces and brackets.
func parseStat(stat string) (parent int, ofExited time.Duration, ok bool) {
	const first, ppid, cutime, cstime = 3, 4, 16, 17
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) <= cstime-first {
		return 0, 0, false
	}
	field := func(number int) int {
		value, _ := strconv.Atoi(fields[number-first])
		return value
	}
	return field(ppid), time.Duration(field(cutime)+field(cstime)) * tick, true
}

// memoryOf gives zeros for a process that has exited.
func memoryOf(pid int) (residentMiB, peakMiB, privateMiB float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	field := func(name string) (kib float64) {
		_, rest, _ := strings.Cut(string(status), name)
		_, _ = fmt.Sscan(rest, &kib)
		return kib
	}
	return field("VmRSS:") / 1024, field("VmHWM:") / 1024, field("RssAnon:") / 1024
}

// settled reads the use until its CPU time stops growing.
func settled(ctx context.Context, read func() (resources, error)) (resources, error) {
	last, err := read()
	began := time.Now()
	for busy, spent := began, last.cpu; err == nil && time.Since(busy) < quietSpell && time.Since(began) < settleLimit; {
		if err := pause(ctx, settlePeriod); err != nil {
			return resources{}, err
		}
		if last, err = read(); last.cpu-spent >= quietCPU {
			busy, spent = time.Now(), last.cpu
		}
	}
	return last, err
}

func settledTree(ctx context.Context, pid int, others ...int) (resources, error) {
	return settled(ctx, func() (resources, error) { return treeUsage(pid, others...) })
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
