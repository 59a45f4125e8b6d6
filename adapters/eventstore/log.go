package eventstore

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"github.com/connecta/connecta/domain/event"
)

// scanPage is how many records of $all are asked for at a time.
const scanPage = 1024

// span is a stretch of $all that holds no event of this log. Remembering the
// last spares an idle gateway from reading its neighbours' events again and again.
type span struct{ after, until event.Position }

// Append implements event.Log. The server confirms only what it has flushed, so
// every append is synced, and it takes a repeat with the same ids for the first.
func (l *Log) Append(ctx context.Context, events []event.Event, _ event.Durability) error {
	if len(events) == 0 {
		return ctx.Err()
	}
	first := &events[0]
	records, err := l.encode(ctx, events)
	if err == nil && first.Revision == 1 && !event.StateStreams.Covers(first.Stream) {
		err = l.note(ctx, typeBegun, first.Stream)
	}
	if err == nil {
		err = l.client.append(ctx, l.nameOf(first.Stream), expect(first.Revision-1), records...)
	}
	switch {
	case is(err, esdb.ErrorCodeWrongExpectedVersion), is(err, esdb.ErrorCodeStreamDeleted):
		return event.ErrConflict
	case err != nil:
		return fmt.Errorf("append to %s: %w", first.Stream, err)
	}
	return nil
}

// note records what becomes of a call stream, since the server cannot list streams.
func (l *Log) note(ctx context.Context, what, stream string) error {
	record := esdb.EventData{EventID: idOf(l.id + what + stream), EventType: what, ContentType: esdb.ContentTypeBinary, Data: []byte(stream)}
	return l.client.append(ctx, l.storeStream(), esdb.Any{}, record)
}

// ReadStream implements event.Log.
func (l *Log) ReadStream(ctx context.Context, stream string, after event.Revision, limit int) ([]event.Event, error) {
	records, err := l.client.readStream(ctx, l.nameOf(stream), esdb.Forwards, esdb.Revision(uint64(after)), limit)
	if err != nil {
		return nil, err
	}
	return l.decode(ctx, records)
}

// ReadAll implements event.Log.
func (l *Log) ReadAll(ctx context.Context, scope event.Scope, after event.Position, limit int) ([]event.Event, error) {
	if scope == event.StateStreams {
		if err := l.refresh(ctx); err != nil {
			return nil, err
		}
		return l.decode(ctx, l.mirror.after(after, limit))
	}
	var records []*esdb.RecordedEvent
	found := max(after, l.created)
	scanned := found
	if quiet := l.quiet.Load(); quiet != nil && quiet.after <= scanned {
		scanned = max(scanned, quiet.until)
	}
	for count := min(limit, scanPage) + 1; ; count = scanPage {
		page, err := l.scan(ctx, esdb.Forwards, recordAt(scanned), count)
		if err != nil {
			return nil, err
		}
		for _, r := range page {
			if position := positionOf(r.Position); position > scanned {
				if scanned = position; l.shows(r) {
					records, found = append(records, r), position
				}
			}
		}
		if len(page) < count && scanned > found {
			l.quiet.Store(&span{found, scanned})
		}
		if len(page) < count || len(records) >= limit {
			return l.decode(ctx, records[:min(limit, len(records))])
		}
	}
}

// scan reads $all, and then learns of any deletion that could have left gaps in what it read.
func (l *Log) scan(ctx context.Context, direction esdb.Direction, from esdb.AllPosition, count int) ([]*esdb.RecordedEvent, error) {
	page, err := l.client.readAll(ctx, direction, from, count)
	if err == nil && len(page) > 1 {
		err = l.refresh(ctx)
	}
	return page, err
}

// shows hides a deleted stream's events, which stay in $all until a scavenge.
func (l *Log) shows(r *esdb.RecordedEvent) bool {
	stream, ours := l.streamOf(r)
	return ours && !l.mirror.deleted(stream)
}

// End implements event.Log.
func (l *Log) End(ctx context.Context) (event.Position, error) {
	from := esdb.AllPosition(esdb.End{})
	for count := 8; ; count = scanPage {
		page, err := l.scan(ctx, esdb.Backwards, from, count)
		if err != nil || len(page) == 0 {
			return 0, err
		}
		for _, r := range page {
			if l.shows(r) {
				return positionOf(r.Position), nil
			} else if positionOf(r.Position) <= l.created {
				return 0, nil
			}
		}
		from = page[len(page)-1].Position
	}
}

// Heads implements event.Log. It reads the end of each call stream not yet
// erased, so that one whose deletion was interrupted is still listed.
func (l *Log) Heads(ctx context.Context) ([]event.StreamHead, error) {
	if err := l.refresh(ctx); err != nil {
		return nil, err
	}
	last := map[string]*esdb.RecordedEvent{}
	for _, r := range l.mirror.after(0, math.MaxInt) {
		last[r.StreamID] = r
	}
	for _, stream := range l.mirror.callStreams() {
		end, err := l.client.readStream(ctx, l.nameOf(stream), esdb.Backwards, esdb.End{}, 1)
		if err != nil {
			return nil, err
		} else if len(end) == 1 {
			last[end[0].StreamID] = end[0]
		}
	}
	var heads []event.StreamHead
	for _, name := range slices.Sorted(maps.Keys(last)) {
		end, err := l.decode(ctx, []*esdb.RecordedEvent{last[name]})
		if err != nil {
			return nil, err
		}
		heads = append(heads, event.StreamHead{Stream: end[0].Stream, Head: end[0].Head()})
	}
	return heads, nil
}

// Delete implements event.Log. The server frees the space at its next scavenge.
func (l *Log) Delete(ctx context.Context, stream string) error {
	err := l.note(ctx, typeDeleted, stream)
	if err == nil {
		err = l.client.tombstone(ctx, l.nameOf(stream))
	}
	if err == nil {
		err = l.note(ctx, typeErased, stream)
	}
	if err != nil {
		return fmt.Errorf("delete %s: %w", stream, err)
	}
	return nil
}

// Wait implements event.Log.
func (l *Log) Wait(ctx context.Context, scope event.Scope, after event.Position) {
	if scope == event.AllStreams {
		l.followCalls()
	}
	l.news.Wait(ctx, scope, after)
}
