package confine

import (
	"fmt"
	"math/bits"
	"os"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

// Executable is the path that starts this binary again, even after an upgrade
// has replaced its file.
func Executable() (string, error) { return "/proc/self/exe", nil }

// Self confines the calling process and names what is in force.
func Self(memory int64) string {
	_ = lower(unix.RLIMIT_CORE, 0) // a core file would hold tool results
	volunteerForOOM()
	inForce := "memory polling"
	if hardMemoryLimit && lower(unix.RLIMIT_DATA, uint64(memory+runtimeAllowance)) == nil {
		inForce = "RLIMIT_DATA"
	}
	if bits.UintSize < 64 {
		return inForce + ", without seccomp (its list of calls is for 64-bit systems)"
	}
	for _, policy := range policies(memory) {
		if err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy}); err != nil {
			return fmt.Sprintf("%s, without seccomp (%v)", inForce, err)
		}
	}
	return inForce + ", seccomp"
}

// volunteerForOOM has a machine that runs out of memory lose a program, not the gateway.
func volunteerForOOM() {
	// While a process is not dumpable, only root may write its files in /proc.
	if dumpable, err := unix.PrctlRetInt(unix.PR_GET_DUMPABLE, 0, 0, 0, 0); err == nil && dumpable == 0 {
		_ = unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0)
		defer func() { _ = unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0) }()
	}
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
}

// policies leave the open pipes, memory, clocks and the process's own threads.
// A call must pass them all. Each test of an argument has a policy to itself,
// because the library loses the call's number after a test that fails.
func policies(memory int64) []seccomp.Policy {
	list := []seccomp.Policy{
		refuse("clone", seccomp.Condition{Operation: seccomp.BitsNotSet, Value: unix.CLONE_THREAD}, unix.EPERM),
		refuse("tgkill", seccomp.Condition{Operation: seccomp.NotEqual, Value: uint64(os.Getpid())}, unix.EPERM),
	}
	if hardMemoryLimit {
		// RLIMIT_DATA lets one mapping of any size through if its addresses were
		// reserved first, as Go's are.
		tooLong := seccomp.Condition{Argument: 1, Operation: seccomp.GreaterThan, Value: uint64(memory + runtimeAllowance)}
		list = append(list, refuse("mmap", tooLong, unix.ENOMEM))
	}
	// This one is last, because it forbids loading another.
	return append(list, seccomp.Policy{DefaultAction: seccomp.ActionErrno, Syscalls: []seccomp.SyscallGroup{
		// A filter cannot read clone3's flags. ENOSYS makes libc use clone instead.
		{Action: failWith(unix.ENOSYS), Names: []string{"clone3"}},
		{Action: seccomp.ActionAllow, Names: []string{
			"read", "write", "futex", "epoll_pwait", "nanosleep", "clock_nanosleep", "sched_yield",
			"mmap", "munmap", "madvise", "mprotect", "brk",
			"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall",
			"clock_gettime", "gettimeofday", "getrusage", "getrandom", "getpid", "getppid", "gettid",
			"clone", "tgkill", "sched_getaffinity", "rseq", "set_robust_list", "exit", "exit_group",
		}},
	}})
}

func refuse(name string, when seccomp.Condition, with unix.Errno) seccomp.Policy {
	calls := []seccomp.NameWithConditions{{Name: name, Conditions: seccomp.ArgumentConditions{when}}}
	return seccomp.Policy{DefaultAction: seccomp.ActionAllow, Syscalls: []seccomp.SyscallGroup{{Action: failWith(with), NamesWithCondtions: calls}}}
}

func failWith(errno unix.Errno) seccomp.Action { return seccomp.ActionErrno | seccomp.Action(errno) }
