package main

import "golang.org/x/sys/unix"

// keepPrivate closes this process's memory, environment and descriptors to the
// other processes of its user, such as stdio servers. A program that it starts
// does not inherit that.
func keepPrivate() {
	_ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) // it fails only for another value
}
