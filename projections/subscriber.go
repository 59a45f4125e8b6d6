package projections

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/schema"
)

// batchSize is the most events in a batch. Tests lower it.
var batchSize = 2000

const (
	// memoryBatch bounds a view in memory, which reads every configuration and listing at start-up.
	memoryBatch = 64
	retryPause  = time.Second
	// standbyPause is how long a table stands still before another process takes it over.
	standbyPause = time.Second
)

var (
	errStopped  = errors.New("the projections have stopped")
	errRival    = errors.New("another process is moving the view")
	errPanicked = errors.New("the view panicked")
)

// subscriber is a watermill Subscriber over the log, with a topic for each view.
type subscriber map[string]*feed

// Subscribe implements message.Subscriber.
func (s subscriber) Subscribe(ctx context.Context, topic string) (<-chan *message.Message, error) {
	context.AfterFunc(ctx, s[topic].stop)
	return s[topic].messages, nil
}

// Close implements message.Subscriber. A feed ends with its subscription's context.
func (subscriber) Close() error { return nil }

// batch rides in its message's context, which spares encoding the events again.
type batch struct {
	after  event.Position
	events []event.Event
	err    error // why the handler refused it
}

type batchKey struct{}

func batchOf(m *message.Message) *batch { return m.Context().Value(batchKey{}).(*batch) }

// feed sends one view its events. The router would handle messages at once, so
// the feed gives the order: it sends a batch only when the last is acknowledged.
type feed struct {
	log      event.Log
	view     View
	logger   *slog.Logger
	messages chan *message.Message

	// caughtUp is when the last read that reached the end of the log began.
	caughtUp atomic.Pointer[time.Time]
	position atomic.Int64
	// overdue says that a reader has given up on it since then.
	overdue atomic.Bool
	// failure is why following has stopped, which the view's own database may be unable to keep.
	failure atomic.Pointer[string]

	turn    chan struct{} // held by whoever is feeding; it guards the rest
	placed  bool          // position is the view's own
	stopped bool
}

func newFeed(log event.Log, view View, logger *slog.Logger) *feed {
	return &feed{
		log: log, view: view, logger: logger.With("view", view.Name()),
		messages: make(chan *message.Message), turn: make(chan struct{}, 1),
	}
}

func (f *feed) follow(ctx context.Context) {
	for failing := false; ctx.Err() == nil; {
		err := f.catchUp(ctx, pull{since: time.Now(), yield: true})
		switch {
		case errors.Is(err, errRival):
			f.failure.Store(nil)
			pause(ctx, standbyPause)
			continue
		case err != nil && !failing && ctx.Err() == nil:
			f.logger.Error("a view has stopped, and will resume where it is", "position", f.position.Load(), "error", err)
		case err == nil && failing:
			f.logger.Info("a view has resumed")
		}
		if failing = err != nil; failing {
			f.failure.Store(new(err.Error()))
			pause(ctx, retryPause)
			continue
		}
		f.failure.Store(nil)
		if paced, ok := f.view.(Paced); ok {
			pause(ctx, paced.Pace())
		}
		f.log.Wait(ctx, f.view.Scope(), event.Position(f.position.Load()))
	}
}

// inMemory reports whether the view is state that requests are decided from.
func (f *feed) inMemory() bool {
	_, shared := f.view.(*tableView)
	return !shared && f.view.Scope() == event.StateStreams
}

func (f *feed) batchSize() int {
	if f.inMemory() {
		return min(batchSize, memoryBatch)
	}
	return batchSize
}

func pause(ctx context.Context, wait time.Duration) {
	select {
	case <-time.After(wait):
	case <-ctx.Done():
	}
}

func (f *feed) stop() {
	f.turn <- struct{}{}
	f.stopped = true
	close(f.messages)
	<-f.turn
}

func (f *feed) freshSince(since time.Time) bool {
	began := f.caughtUp.Load()
	return began != nil && began.After(since)
}

// pull is one request to bring a view to the end of the log.
type pull struct {
	// since spares the work if a read begun after it has reached the end.
	since time.Time
	// yield leaves a table to another process that is moving it.
	yield bool
	// progress, if set, is told the position after each full batch, a rival's too.
	progress func(event.Position)
}

func (f *feed) catchUp(ctx context.Context, p pull) error {
	if f.freshSince(p.since) {
		return nil
	}
	select {
	case f.turn <- struct{}{}:
		defer func() { <-f.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	err := f.drain(ctx, p)
	if table, shared := f.view.(*tableView); shared && !errors.Is(err, errRival) {
		table.note(ctx, err)
	}
	return err
}

func (f *feed) drain(ctx context.Context, p pull) error {
	for done := f.freshSince(p.since); !done; {
		began := time.Now()
		if err := f.place(ctx, p.yield); err != nil {
			return err
		}
		switch count, err := f.sendNext(ctx); {
		case err != nil && !errors.Is(err, errMoved):
			f.placed = false
			return err
		case err == nil && count < f.batchSize():
			done = true
			f.caughtUp.Store(&began)
			f.overdue.Store(false)
		case p.progress != nil:
			p.progress(event.Position(f.position.Load()))
		}
	}
	return nil
}

// place asks the view where it stands, unless only this feed can have moved it.
func (f *feed) place(ctx context.Context, yield bool) error {
	if f.stopped {
		return errStopped
	}
	if _, shared := f.view.(*tableView); f.placed && !shared {
		return nil
	}
	position, err := f.view.Position(ctx)
	if err != nil {
		return err
	}
	moved := f.position.Swap(int64(position)) < int64(position) && f.placed
	if f.placed = true; moved && yield {
		return errRival
	}
	return nil
}

// sendNext returns how many events it read.
func (f *feed) sendNext(ctx context.Context) (int, error) {
	b := &batch{after: event.Position(f.position.Load())}
	var err error
	if b.events, err = f.log.ReadAll(ctx, f.view.Scope(), b.after, f.batchSize()); len(b.events) == 0 || err != nil {
		return 0, err
	}
	if err := schema.Upcast(b.events); err != nil {
		return 0, err
	}
	last := b.events[len(b.events)-1]
	m := message.NewMessage(last.ID, nil)
	m.SetContext(context.WithValue(context.Background(), batchKey{}, b))
	f.messages <- m
	select {
	case <-m.Acked():
		f.position.Store(int64(last.Position))
		return len(b.events), nil
	case <-m.Nacked():
		return 0, cmp.Or(b.err, errPanicked)
	}
}
