//go:build !linux

package main

import "time"

// cpuClock is known only on Linux.
func cpuClock(int) time.Duration { return 0 }
