package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"time"
)

const (
	startLimit = 30 * time.Second
	stopLimit  = 5 * time.Second
)

var mcpURL = regexp.MustCompile(`https?://127\.0\.0\.1:\d+/mcp`)

// server is a child process that serves MCP.
type server struct {
	url string
	pid int
	// printed is its output up to the URL.
	printed string
	// stop returns once the process has gone. It may be called again.
	stop func()
}

// close stops the server, if it started.
func (s server) close() {
	if s.stop != nil {
		s.stop()
	}
}

// startServer runs a command and waits for it to print its URL.
func startServer(ctx context.Context, env []string, binary string, args ...string) (server, error) {
	ctx, cancel := context.WithCancel(ctx)
	output, input := io.Pipe()
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = env, input, os.Stderr, stopLimit
	cmd.Cancel = func() error {
		if cmd.Process.Signal(os.Interrupt) != nil {
			return cmd.Process.Kill() // Windows has no interrupt
		}
		return nil
	}
	if err := cmd.Start(); err != nil {
		cancel()
		return server{}, err
	}
	gone := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		_ = input.Close()
		close(gone)
	}()
	s := server{pid: cmd.Process.Pid, stop: func() { cancel(); <-gone }}
	defer time.AfterFunc(startLimit, cancel).Stop()
	for lines := bufio.NewScanner(output); s.url == "" && lines.Scan(); {
		s.url, s.printed = mcpURL.FindString(lines.Text()), s.printed+lines.Text()+"\n"
	}
	go func() { _, _ = io.Copy(io.Discard, output) }()
	if s.url == "" {
		s.stop()
		return server{}, fmt.Errorf("%s printed no URL (%s)", binary, cmd.ProcessState)
	}
	return s, nil
}
