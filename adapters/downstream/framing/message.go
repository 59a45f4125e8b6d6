package framing

import (
	"bytes"
	"slices"
	"sync"
)

// Message is one line, or the data of one event. The caller owns Data.
type Message struct {
	Data []byte
	// Oversized says that Data is only the Outline of a message past the limit.
	// Such a message is reported twice: as it passes the limit, so that its
	// caller need not wait, and at its end, because its id may come last.
	Oversized bool
}

// gatherer collects one message, and only its outline once it is too large.
type gatherer struct {
	limit   int
	data    []byte
	outline *outliner
	// borrowed is set while data lies in room from the pool.
	borrowed *[]byte
}

// rooms are where long messages grow, so that each allocates only its own size.
var rooms = sync.Pool{New: func() any { return new([]byte) }}

// add reports whether the piece took the message past the limit.
func (g *gatherer) add(piece []byte) (overflowed bool) {
	if g.outline == nil && len(g.data)+len(piece) <= g.limit {
		if g.borrowed == nil && len(g.data)+len(piece) > len(buffer{}) {
			g.borrowed = rooms.Get().(*[]byte)
			g.data = append((*g.borrowed)[:0], g.data...)
		}
		if len(piece) > cap(g.data)-len(g.data) {
			g.data = slices.Grow(g.data, min(max(len(piece), len(g.data)), g.limit-len(g.data)))
		}
		g.data = append(g.data, piece...)
		return false
	}
	if overflowed = g.outline == nil; overflowed {
		g.outline = new(outliner)
		g.outline.write(g.data)
		g.drop()
	}
	g.outline.write(piece)
	return overflowed
}

func (g *gatherer) empty() bool { return g.outline == nil && len(g.data) == 0 }

func (g *gatherer) peek() Message {
	if g.outline != nil {
		return Message{Data: g.outline.closed(), Oversized: true}
	}
	if g.borrowed != nil {
		return Message{Data: bytes.Clone(g.data)}
	}
	return Message{Data: g.data}
}

func (g *gatherer) take() Message {
	message := g.peek()
	g.drop()
	g.outline = nil
	return message
}

func (g *gatherer) drop() {
	if g.borrowed != nil {
		*g.borrowed = g.data
		rooms.Put(g.borrowed)
	}
	g.data, g.borrowed = nil, nil
}
