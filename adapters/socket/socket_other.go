//go:build !linux || race

package socket

import "net"

// Quicken returns the connection as it is. Only Linux has a stable interface
// of system calls, and the race detector learns from the usual reads and writes.
func Quicken(conn net.Conn) net.Conn { return conn }
