package confine

import (
	"os"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAProcessThatIsNotDumpableStillVolunteers(t *testing.T) {
	if os.Geteuid() == 0 { // root may write any file
		if err := syscall.Seteuid(65534); err != nil {
			t.Fatal(err)
		}
		defer func() { _ = syscall.Seteuid(0) }()
	}
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		t.Fatal(err)
	}
	volunteerForOOM()
	score, err := os.ReadFile("/proc/self/oom_score_adj")
	dumpable, _ := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0)
	if string(score) != "1000\n" || dumpable != 0 {
		t.Errorf("the score is %q (%v), and dumpable is %d", score, err, dumpable)
	}
}
