package sandbox

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/connecta/connecta/adapters/sandbox/confine"
)

// Exit codes by which a worker says which limit it passed.
const (
	exitOutOfCPU    = 70
	exitOutOfMemory = 71
)

const watchInterval = 50 * time.Millisecond

// watchdog ends its own process when a run passes a limit or the gateway is
// gone. Interrupting goja would not do: its built-in functions never check.
type watchdog struct {
	options Options
	parent  int
	timer   *time.Timer

	mu      sync.Mutex // guards the rest
	running bool
	due     bool          // the timer is set
	began   time.Duration // the process's CPU time when the run began
	samples []metrics.Sample
}

func startWatchdog(options Options) *watchdog {
	dog := &watchdog{options: options, parent: os.Getppid(), samples: []metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}}
	// A process's first timer opens descriptors, so it must come before confinement.
	dog.timer = time.AfterFunc(watchInterval, dog.watch)
	return dog
}

// watch comes again for as long as it finds a run. An idle worker needs no
// watching, since it leaves when its input ends. It must be light, though,
// because no place counts it.
func (d *watchdog) watch() {
	_, held := d.memory()
	d.mu.Lock()
	switch {
	case !d.running:
		if d.due = false; held > d.lightBytes() {
			debug.FreeOSMemory()
		}
	case os.Getppid() != d.parent:
		os.Exit(1)
	case held > d.options.MemoryBytes:
		os.Exit(exitOutOfMemory)
	case confine.CPU()-d.began > d.options.CPU:
		os.Exit(exitOutOfCPU)
	default:
		d.timer.Reset(watchInterval)
	}
	d.mu.Unlock() // held until here, so that an exit cannot fall in the next run
}

func (d *watchdog) begin() {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running, d.began = true, confine.CPU(); !d.due {
		d.due = true
		d.timer.Reset(watchInterval)
	}
}

// end returns the CPU time of the run.
func (d *watchdog) end() time.Duration {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.running = false
	return confine.CPU() - d.began
}

// lightBytes is the most that a worker may hold without a place.
func (d *watchdog) lightBytes() int64 { return d.options.MemoryBytes / 8 }

// light reports whether the worker holds no more than that, garbage apart.
// Collecting it is the gateway's wish, and is not charged to the run.
func (d *watchdog) light() bool {
	most := d.lightBytes()
	if _, held := d.memory(); held <= most {
		return true
	}
	d.mu.Lock()
	before := confine.CPU()
	debug.FreeOSMemory()
	d.began += confine.CPU() - before
	d.mu.Unlock()
	_, held := d.memory()
	return held <= most
}

// memory returns what the runtime has mapped, and how much of it is not given back.
func (d *watchdog) memory() (mapped, held int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	metrics.Read(d.samples)
	mapped = int64(d.samples[0].Value.Uint64())
	return mapped, mapped - int64(d.samples[1].Value.Uint64())
}
