// Package wire frames the messages between the gateway and a sandbox worker.
//
// A worker says Ready once. For each Start it then sends any number of Request
// and Log messages, and one Done. It answers a Probe with Waiting when it next
// has nothing to do. A Reply or Probe that arrives after Done is dropped.
package wire

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
)

// Kind is the type of a message.
type Kind byte

// The kinds of message. The first three go to the worker.
const (
	Start Kind = iota + 1
	Reply
	Probe
	Ready
	Request
	Waiting
	Log
	Done
)

const (
	numberCount = 5
	headerSize  = 1 + 4*numberCount + 4
	bufferSize  = 64 << 10
	// maxKept is the largest body buffer that a Reader holds on to.
	maxKept = 1 << 20
)

// Message is one frame. What its numbers mean depends on its kind.
type Message struct {
	Kind    Kind
	numbers [numberCount]int
	Body    []byte
}

// Writer sends messages. It is not safe for concurrent use.
type Writer struct{ out *bufio.Writer }

// NewWriter returns a Writer on w.
func NewWriter(w io.Writer) *Writer { return &Writer{bufio.NewWriterSize(w, bufferSize)} }

// Send writes the messages and flushes them.
func (w *Writer) Send(messages ...Message) error {
	for _, m := range messages {
		header := append(w.out.AvailableBuffer(), byte(m.Kind))
		for _, n := range m.numbers {
			header = binary.LittleEndian.AppendUint32(header, uint32(n))
		}
		// A bufio.Writer keeps its first error for Flush.
		_, _ = w.out.Write(binary.LittleEndian.AppendUint32(header, uint32(len(m.Body))))
		_, _ = w.out.Write(m.Body)
	}
	return w.out.Flush()
}

// Reader receives messages. It is not safe for concurrent use.
type Reader struct {
	in     *bufio.Reader
	header [headerSize]byte
	body   []byte
}

// NewReader returns a Reader on r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(r, bufferSize)} }

// Next returns the next message, whose body is valid until the following call.
// It refuses a body over maxBody before reading it.
func (r *Reader) Next(maxBody int) (Message, error) {
	if _, err := io.ReadFull(r.in, r.header[:]); err != nil {
		return Message{}, err
	}
	m := Message{Kind: Kind(r.header[0])}
	for i := range m.numbers {
		m.numbers[i] = int(int32(binary.LittleEndian.Uint32(r.header[1+4*i:])))
	}
	size := int64(binary.LittleEndian.Uint32(r.header[headerSize-4:]))
	if size > int64(maxBody) {
		return Message{}, fmt.Errorf("a message of %d bytes is over the limit of %d", size, maxBody)
	}
	if int(size) > cap(r.body) || cap(r.body) > maxKept {
		r.body = make([]byte, size)
	}
	m.Body = r.body[:size]
	_, err := io.ReadFull(r.in, m.Body)
	return m, err
}
