package live

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/retention"
	"github.com/connecta/connecta/schema"
)

const (
	// maxResume is the most events that a feed may have missed. Past that, the
	// JSON routes are the cheaper way to catch up.
	maxResume  = 10_000
	resumePage = 1000
	// resumeWait is how long a feed waits for its turn to read them.
	resumeWait = 5 * time.Second
)

// begin brings the peer to where the chain takes over.
func (f *feed) begin(ctx context.Context) error {
	// The rules may have changed between admission and joining.
	if err := f.recheck(); err != nil {
		return err
	}
	if !f.resumes {
		f.position = f.end
		return f.say(Frame{Type: Heartbeat, Position: f.end})
	}
	entries, whole, err := f.missed(ctx)
	if err != nil {
		return err
	}
	if !whole {
		f.position = f.end
		return f.say(Frame{Type: Reset, Position: f.end, Reason: CannotResume})
	}
	return f.conn.gather(func() error { return f.send(entries) })
}

// missed returns the entries from the peer's position to the feed's link, if it can have them all.
func (f *feed) missed(ctx context.Context) (entries []entry, whole bool, err error) {
	if f.position >= f.link.position {
		return nil, f.position <= f.end, nil
	}
	select {
	case f.resuming <- struct{}{}:
		defer func() { <-f.resuming }()
	case <-time.After(resumeWait):
		return nil, false, nil
	case <-ctx.Done():
		return nil, false, ctx.Err()
	}
	events, err := f.readMissed(ctx)
	if errors.Is(err, event.ErrNoSuchPosition) {
		return nil, false, nil
	}
	expires := func(e event.Event) bool { return e.Type == retention.TypeExpired }
	if err != nil || len(events) > maxResume || slices.ContainsFunc(events, expires) {
		return nil, false, err
	}
	if err := schema.Upcast(events); err != nil {
		return nil, false, err
	}
	encoder := newEncoder(f.log, f.views)
	if err := encoder.await(ctx, events); err != nil {
		return nil, false, err
	}
	entries, err = encoder.encode(ctx, events, func(time.Time) bool { return true })
	return entries, true, err
}

// readMissed stops soon after it has too many.
func (f *feed) readMissed(ctx context.Context) (events []event.Event, err error) {
	for after := f.position; after < f.link.position && len(events) <= maxResume; after = events[len(events)-1].Position {
		page, err := f.log.ReadAll(ctx, event.AllStreams, after, resumePage)
		if err != nil || len(page) == 0 {
			return events, err
		}
		events = append(events, page...)
	}
	return events, nil
}
