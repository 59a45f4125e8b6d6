package sandbox

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func aboutWorker(t *testing.T, pool *Pool, file string) string {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pool.processes()[0].Pid, file))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAnIdleWorkerGivesBackItsMemory(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{CPU: shared.options.CPU})
	residentMiB := func() (kibibytes int) {
		_, resident, _ := strings.Cut(aboutWorker(t, pool, "status"), "RssAnon:")
		if _, err := fmt.Sscan(resident, &kibibytes); err != nil {
			t.Fatal(err)
		}
		return kibibytes >> 10
	}
	wantValue(t, runOn(pool, `return new Uint8Array(64 << 20).fill(1).length >> 20`), "64")
	// The race detector keeps its own copy.
	eventually(t, "the worker is light", func() bool { return residentMiB() <= 32 || rig.DetectsRaces() })
}

func TestAMachineOutOfMemoryEndsAWorkerFirst(t *testing.T) {
	t.Parallel()
	pool := newPool(t, Options{})
	wantValue(t, runOn(pool, "1"), "1")
	if score := aboutWorker(t, pool, "oom_score_adj"); score != "1000\n" {
		t.Errorf("its score is %q", score)
	}
}
