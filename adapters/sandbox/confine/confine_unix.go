//go:build unix

package confine

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Adopt has nothing to do here: a worker limits itself, and leaves when its
// parent changes.
func Adopt(*os.Process, int64) (release func(), err error) { return func() {}, nil }

// Input returns the standard input, to be waited for by the poller. A read that
// blocks makes the runtime hand its only processor to another thread each time.
func Input() *os.File {
	if unix.SetNonblock(unix.Stdin, true) != nil {
		return os.Stdin
	}
	return os.NewFile(uintptr(unix.Stdin), os.Stdin.Name())
}

// CPU is the processor time that this process has used.
func CPU() time.Duration {
	var usage unix.Rusage
	_ = unix.Getrusage(unix.RUSAGE_SELF, &usage) // fails only on a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// lower sets a limit that the process cannot raise again.
func lower(resource int, limit uint64) error {
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: limit, Max: limit})
}
