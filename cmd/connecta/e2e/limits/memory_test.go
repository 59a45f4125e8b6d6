package limits

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/rig"
)

const (
	mostMiB      = 256
	mostLargeMiB = 2048
)

// capMemory ends a process whose peak passes the cap, until it is told to stop.
// Only Linux tells the peak.
func capMemory(t *testing.T, process *os.Process) (stop func()) {
	most := mostMiB
	if *tryLarge || rig.DetectsRaces() {
		most = mostLargeMiB
	}
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		peak := 0
		defer func() { t.Logf("a process peaked at %d MiB", peak) }()
		for tick, going := time.Tick(20*time.Millisecond), true; going; {
			select {
			case <-tick:
			case <-stopped:
				going = false
			}
			if peak = max(peak, peakMiB(process)); peak > most {
				t.Errorf("a process passed %d MiB", most)
				_ = process.Kill()
				return
			}
		}
	})
	return func() {
		close(stopped)
		watching.Wait()
	}
}

// peakMiB is 0 for a process that has ended.
func peakMiB(process *os.Process) int {
	if process.Signal(syscall.Signal(0)) != nil {
		return 0 // its id may be another's by now
	}
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes >> 10
}

// complaints runs a command under the caps, and returns its standard error.
func complaints(t *testing.T, cmd *exec.Cmd) string {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer capMemory(t, cmd.Process)()
	stuck := time.AfterFunc(rig.Patience, func() { _ = cmd.Process.Kill() })
	if _ = cmd.Wait(); !stuck.Stop() {
		t.Errorf("%v did not end", cmd.Args[1:])
	}
	return stderr.String()
}
