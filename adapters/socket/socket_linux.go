//go:build !race

package socket

import (
	"io"
	"net"
	"os"
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

// maxQuickBytes keeps one call short, since nothing can preempt it.
const maxQuickBytes = 64 << 10

// Quicken returns a connection that behaves as the given one does, and has its methods.
func Quicken(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	// Only the monitor preempts, so on one processor a long request would hold up all others.
	if !ok || runtime.GOMAXPROCS(0) == 1 {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	return &quickConn{tcp, newDirection("read", syscall.SYS_READ, raw.Read), newDirection("write", syscall.SYS_WRITE, raw.Write)}
}

type quickConn struct {
	*net.TCPConn
	in, out *direction
}

func (c *quickConn) Read(p []byte) (int, error) {
	if len(p) == 0 || len(p) > maxQuickBytes {
		return c.TCPConn.Read(p)
	}
	c.in.mu.Lock()
	defer c.in.mu.Unlock()
	n, err := c.in.move(c, p)
	if n == 0 && err == nil {
		err = io.EOF
	}
	return n, err
}

func (c *quickConn) Write(p []byte) (n int, err error) {
	c.out.mu.Lock()
	defer c.out.mu.Unlock()
	if len(p) > 0 && len(p) <= maxQuickBytes {
		if n, err = c.out.move(c, p); n == len(p) || err != nil {
			return n, err
		}
	}
	rest, err := c.TCPConn.Write(p[n:])
	return n + rest, err
}

// direction is a connection's reads, or its writes. It keeps one call's
// arguments and results, so that a call allocates nothing.
type direction struct {
	name string
	// await repeats try whenever the socket is ready, until it reports true.
	await func(try func(fd uintptr) bool) error
	try   func(fd uintptr) bool

	mu    sync.Mutex // guards the rest
	bytes []byte
	moved uintptr
	errno syscall.Errno
}

func newDirection(name string, trap uintptr, await func(func(uintptr) bool) error) *direction {
	d := &direction{name: name, await: await}
	d.try = func(fd uintptr) bool {
		for d.errno = syscall.EINTR; d.errno == syscall.EINTR; {
			d.moved, _, d.errno = syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(&d.bytes[0])), uintptr(len(d.bytes)))
		}
		return d.errno != syscall.EAGAIN
	}
	return d
}

// move fails with the errors that package net would give.
func (d *direction) move(c net.Conn, p []byte) (int, error) {
	d.bytes = p
	err := d.await(d.try)
	d.bytes = nil
	if failure, ok := err.(*net.OpError); ok { //nolint:errorlint // it is not wrapped
		failure.Op = d.name
	} else if err == nil && d.errno != 0 {
		err = &net.OpError{Op: d.name, Net: "tcp", Source: c.LocalAddr(), Addr: c.RemoteAddr(), Err: os.NewSyscallError(d.name, d.errno)}
	}
	if err != nil {
		return 0, err
	}
	return int(d.moved), nil
}
