package main

import (
	"time"

	"golang.org/x/sys/unix"
)

// cpuClock is a process's own CPU time, or zero if it has gone. The ticks of
// /proc are too coarse for a short round.
func cpuClock(pid int) time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(int32(^pid<<3|2), &now) // the id that clock_getcpuclockid(3) gives
	return time.Duration(now.Nano())
}
