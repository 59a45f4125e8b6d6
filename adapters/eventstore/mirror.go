package eventstore

import (
	"context"
	"sort"
	"sync"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/connecta/connecta/domain/event"
)

// mirror is the state events and the list of call streams. The client can
// filter only a subscription, so without it every reader of state would have to
// page through all calls.
type mirror struct {
	mu sync.Mutex
	// scanned is a position in $all before which nothing is missing here.
	scanned esdb.Position
	last    event.Position // of the last record taken
	events  []*esdb.RecordedEvent
	// calls has each call stream that was begun, and how far it has come.
	calls map[string]stage
}

type stage int

const (
	begun stage = iota + 1
	deleted
	erased
)

var stages = map[string]stage{typeBegun: begun, typeDeleted: deleted, typeErased: erased}

// take is fed by the subscription and by refresh. Each goes on without a gap
// from a position that has been scanned, so between them they keep the order.
func (l *Log) take(r *esdb.RecordedEvent) {
	m := &l.mirror
	m.mu.Lock()
	defer m.mu.Unlock()
	m.advance(r.Position)
	position := positionOf(r.Position)
	if position <= m.last {
		return
	}
	if stream, ours := l.streamOf(r); ours && event.StateStreams.Covers(stream) {
		m.events, m.last = append(m.events, r), position
		l.news.Advance(stream, position)
	} else if reached := stages[r.EventType]; reached != 0 && r.StreamID == l.storeStream() {
		m.calls[string(r.Data)], m.last = max(m.calls[string(r.Data)], reached), position
	}
}

func (m *mirror) advance(to esdb.Position) {
	if to.Commit > m.scanned.Commit {
		m.scanned = to
	}
}

func (m *mirror) resume() esdb.AllPosition {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.scanned
}

// followState keeps the mirror up, and calls caughtUp whenever it is.
func (l *Log) followState(ctx context.Context, caughtUp func()) {
	streams := "^" + l.prefix + `(:(?!` + event.CallStreamPrefix + `)|\.store$)`
	l.client.follow(ctx, streams, l.mirror.resume, func(heard *esdb.SubscriptionEvent) {
		switch {
		case heard.EventAppeared != nil:
			l.take(heard.EventAppeared.OriginalEvent())
		case heard.CheckPointReached != nil:
			l.mirror.mu.Lock()
			l.mirror.advance(*heard.CheckPointReached)
			l.mirror.mu.Unlock()
		case heard.CaughtUp != nil:
			caughtUp()
		}
	})
}

// refresh reads what the subscription has not yet brought. A subscription that
// is silent may be broken, so only this read shows that the mirror is whole.
func (l *Log) refresh(ctx context.Context) error {
	for {
		page, err := l.client.readAll(ctx, esdb.Forwards, l.mirror.resume(), scanPage)
		for _, r := range page {
			l.take(r)
		}
		if err != nil || len(page) < scanPage {
			return err
		}
	}
}

func (m *mirror) after(position event.Position, limit int) []*esdb.RecordedEvent {
	m.mu.Lock()
	defer m.mu.Unlock()
	rest := m.events[sort.Search(len(m.events), func(i int) bool { return positionOf(m.events[i].Position) > position }):]
	return rest[:min(limit, len(rest))]
}

func (m *mirror) deleted(stream string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls[stream] >= deleted
}

// callStreams returns those that the server may still have.
func (m *mirror) callStreams() (streams []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for stream, reached := range m.calls {
		if reached < erased {
			streams = append(streams, stream)
		}
	}
	return streams
}
