//go:build unix

package proctree

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// watchdogScript learns a process group and its output pipe from its input, and
// ends the targets when the input closes, which the kernel sees to however we die.
const watchdogScript = `read -r group pipe && [ -n "$pipe" ] || exit
read -r _
signal() {
	kill -"$1" -"$group"
	for pid in $(ls -l /proc/[0-9]*/fd/1 | grep -F "$pipe" | sed 's|.*/proc/\([0-9]*\)/fd/1.*|\1|'); do
		kill -"$1" "$pid"
	done
}
signal TERM
sleep 1
signal KILL`

// group is a process group, and the shell that ends it if we cannot.
type group struct {
	id       int
	pipe     string    // the command's standard output, as /proc names it
	watchdog *exec.Cmd // nil where there is no /bin/sh
	lifeline io.Writer
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	output, err := cmd.Stdout.(*os.File).Stat()
	if err != nil {
		return nil, err
	}
	g := &group{pipe: fmt.Sprintf("pipe:[%d]", output.Sys().(*syscall.Stat_t).Ino)}
	g.startWatchdog()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		g.dismissWatchdog()
		return nil, err
	}
	g.id = cmd.Process.Pid
	if g.guarded() {
		fmt.Fprintln(g.lifeline, g.id, g.pipe)
	}
	return g, nil
}

func (g *group) startWatchdog() {
	watchdog := exec.Command("/bin/sh", "-c", watchdogScript, "connecta-watchdog")
	watchdog.Dir, watchdog.Env = "/", pairs(environment(nil))
	// A group of its own, so that a signal to ours does not take it along.
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if lifeline, err := watchdog.StdinPipe(); err == nil && watchdog.Start() == nil {
		g.watchdog, g.lifeline = watchdog, lifeline
	}
}

func (g *group) dismissWatchdog() {
	if g.guarded() {
		_ = g.watchdog.Process.Kill()
		_ = g.watchdog.Wait()
	}
}

func (g *group) guarded() bool { return g.watchdog != nil }

func (g *group) end() {
	defer g.dismissWatchdog()
	targets := g.targets()
	alive := signal(targets, syscall.SIGTERM)
	for deadline := time.Now().Add(grace); alive && time.Now().Before(deadline); alive = signal(targets, 0) {
		time.Sleep(10 * time.Millisecond)
	}
	if alive {
		signal(g.targets(), syscall.SIGKILL)
	}
}

// targets returns the group as kill names it, and each process outside it that
// still writes to its output. A daemon that has let go of that is spared: it may
// be one that the user shares, such as a tmux server or a browser.
func (g *group) targets() []int {
	targets := []int{-g.id}
	entries, _ := os.ReadDir("/proc") // not every system has one
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		output, _ := os.Readlink("/proc/" + entry.Name() + "/fd/1") // it may have exited, or be another user's
		if output != g.pipe {
			continue
		}
		if its, err := syscall.Getpgid(pid); err == nil && its != g.id {
			targets = append(targets, pid)
		}
	}
	return targets
}

// signal reports whether any target still lived.
func signal(targets []int, s syscall.Signal) (alive bool) {
	for _, target := range targets {
		alive = syscall.Kill(target, s) == nil || alive
	}
	return alive
}
