// Package confine limits what a sandbox worker can use and reach, with what
// each operating system offers.
//
// The gateway starts Executable and calls Adopt on the new process. The worker
// calls Self before it reads any program.
package confine

// runtimeAllowance is added to a hard memory limit, for the address space that
// the Go runtime maps at start and mostly never touches. With the stacks of the
// C library's threads, that is about 120 MiB.
const runtimeAllowance = 128 << 20
