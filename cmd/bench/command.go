package main

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// site is a gateway's file and data folder.
type site struct{ config, data string }

// command prepares one of connecta's. Its own flags override the site's.
func (r *rig) command(ctx context.Context, at site, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, r.connecta, slices.Concat([]string{"--config=" + at.config, "--data=" + at.data}, args)...)
}

func (r *rig) output(ctx context.Context, at site, args ...string) (string, error) {
	var out strings.Builder
	cmd := r.command(ctx, at, args...)
	cmd.Stdout = &out
	_, err := timeCommand(ctx, cmd)
	return strings.TrimSpace(out.String()), err
}

type commandRun struct {
	took, cpu time.Duration
	peakMiB   float64
}

// timeCommand runs a whole process.
func timeCommand(ctx context.Context, cmd *exec.Cmd) (run commandRun, err error) {
	var complaint strings.Builder
	if cmd.Stderr == nil {
		cmd.Stderr = &complaint
	}
	began := time.Now()
	if err := cmd.Start(); err != nil {
		return run, err
	}
	running, exited := context.WithCancel(ctx)
	peak := make(chan float64)
	go func() { peak <- peakMemory(running, cmd.Process.Pid) }()
	err = cmd.Wait()
	run.took, run.cpu = time.Since(began), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	exited()
	if run.peakMiB = <-peak; err != nil {
		return run, fmt.Errorf("%w: %.300s", err, complaint.String())
	}
	return run, nil
}

// peakMemory watches a process's high-water mark. The one that its exit reports may be its parent's.
func peakMemory(ctx context.Context, pid int) (mib float64) {
	for pause(ctx, time.Millisecond) == nil {
		_, peak, _ := memoryOf(pid)
		mib = max(mib, peak)
	}
	return mib
}
