package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/connecta/connecta/adapters/sandbox/confine"
	"github.com/connecta/connecta/adapters/sandbox/guest"
	"github.com/connecta/connecta/adapters/sandbox/wire"
	"github.com/connecta/connecta/domain/program"
)

// workerArgument marks a worker's command line, since it has no environment.
const workerArgument = "--sandbox-worker"

var canBeWorker atomic.Bool

// RunIfWorker never returns in a process that a Pool started. Call it first in
// main, and in the TestMain of any package whose tests run programs.
func RunIfWorker() {
	canBeWorker.Store(true)
	if len(os.Args) != 4 || os.Args[1] != workerArgument {
		return
	}
	cpu, cpuErr := time.ParseDuration(os.Args[2])
	memory, memoryErr := strconv.ParseInt(os.Args[3], 10, 64)
	err := errors.Join(cpuErr, memoryErr)
	if err == nil {
		err = serve(Options{CPU: cpu, MemoryBytes: memory})
	}
	fmt.Fprintln(os.Stderr, "sandbox worker:", err)
	os.Exit(1)
}

// serve runs programs until the gateway hangs up.
func serve(options Options) error {
	prepareRuntime(options.MemoryBytes)
	dog := startWatchdog(options)
	in, out := wire.NewReader(confine.Input()), wire.NewWriter(os.Stdout)
	if err := out.Send(wire.Message{Kind: wire.Ready, Body: []byte(confine.Self(options.MemoryBytes))}); err != nil {
		return err
	}
	for {
		m, err := in.Next(math.MaxInt32)
		if err != nil {
			return err
		}
		if m.Kind != wire.Start {
			continue // what the last run did not wait for
		}
		dog.begin()
		outcome, err := guest.Run(m.Job(), in, out, dog.light)
		if err != nil {
			return err
		}
		outcome.Timing.CPU = dog.end()
		mapped, held := dog.memory()
		if held > options.MemoryBytes {
			outcome = program.Outcome{End: program.OutOfMemory}
		}
		// Go never unmaps its heap, so a large one would count against the next run.
		if err := out.Send(wire.NewDone(outcome, mapped > options.MemoryBytes/2)); err != nil {
			return err
		}
	}
}

func prepareRuntime(memory int64) {
	// These reach a whole process group, and the gateway may want runs to finish.
	signal.Ignore(os.Interrupt, syscall.SIGTERM)
	time.Local = time.UTC
	runtime.GOMAXPROCS(1)
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(memory / 8 * 5)
	debug.SetMaxStack(int(memory / 8))
}
