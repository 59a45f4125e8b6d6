// Package socket makes the small reads and writes of a TCP connection cheaper.
//
// The runtime takes every read and write for a call that may block, and wakes
// its monitor thread to watch it. A socket of package net never blocks, and for
// a lone caller that thread is about a tenth of a call's cost.
package socket
