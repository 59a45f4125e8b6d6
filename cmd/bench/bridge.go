package main

import (
	"bufio"
	"context"
	"net"
	"os"
	"os/exec"
	"time"
)

// bridgeSetup gives each caller a `connecta stdio` of its own, as each client has.
var bridgeSetup = &setup{start: uncappedSetup.start.then(func(ctx context.Context, s *suite, g *gateway) error {
	at := g.site
	g.bridge = func() *exec.Cmd { return s.command(ctx, at, "stdio") }
	return nil
})}

// startBridge makes a process's stdin and stdout the client's connection.
func (c *client) startBridge() error {
	ours, theirs := net.Pipe()
	c.process = c.bridge()
	c.process.Stdin, c.process.Stdout, c.process.Stderr = theirs, theirs, os.Stderr
	c.conn, c.reader = ours, bufio.NewReaderSize(ours, 64<<10)
	return c.process.Start()
}

// sendLine writes a message to the bridge, and reads the reply if it is a request.
func (c *client) sendLine(message string, isRequest bool) ([]byte, error) {
	c.out = append(append(c.out[:0], message...), '\n')
	_ = c.conn.SetDeadline(time.Now().Add(callTimeout)) // the write says if it is closed
	if _, err := c.conn.Write(c.out); err != nil || !isRequest {
		return nil, err
	}
	return c.reader.ReadBytes('\n')
}
