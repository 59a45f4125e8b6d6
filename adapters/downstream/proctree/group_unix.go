//go:build unix

package proctree

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

// markVariable has another value in each tree. A descendant that leaves the
// group inherits it, and is found by it where there is a /proc.
const markVariable = "CONNECTA_CHILD"

// watchdogScript learns a process group and its mark from its input, and ends
// them when the input closes, which the kernel sees to however we die.
const watchdogScript = `read -r group mark || exit
read -r _
signal() {
	kill -"$1" -"$group"
	for file in $(grep -lsF "$mark" /proc/[0-9]*/environ); do
		file=${file%/environ}
		kill -"$1" "${file#/proc/}"
	done
}
signal TERM
sleep 1
signal KILL`

// group is a process group, and the shell that ends it if we cannot.
type group struct {
	id       int
	mark     string
	watchdog *exec.Cmd // nil where there is no /bin/sh
	lifeline io.Writer
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	g := &group{mark: markVariable + "=" + rand.Text()}
	cmd.Env = append(cmd.Env, g.mark)
	g.startWatchdog()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		g.dismissWatchdog()
		return nil, err
	}
	g.id = cmd.Process.Pid
	if g.guarded() {
		fmt.Fprintln(g.lifeline, g.id, g.mark)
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

// targets returns the group as kill names it, and each marked process outside it.
func (g *group) targets() []int {
	targets := []int{-g.id}
	entries, _ := os.ReadDir("/proc") // not every system has one
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		environment, _ := os.ReadFile("/proc/" + entry.Name() + "/environ") // it may have exited, or be another user's
		if !bytes.Contains(environment, []byte(g.mark)) {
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
