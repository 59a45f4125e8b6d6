package current

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/schema"
)

const batchSize = 256

// Until is where a fold stops: after the event at Position, or before the first
// that is later than Time. A zero field sets no bound.
type Until struct {
	Position event.Position
	Time     time.Time
}

func (u Until) excludes(e event.Event) bool {
	return u.Position != 0 && e.Position > u.Position || !u.Time.IsZero() && e.Time.After(u.Time)
}

// Past is the views as they once stood. It has the methods of Views.
type Past struct {
	folds
	// Position is that of the last event folded.
	Position event.Position
	// latest is the latest time of an event folded, and next that of the event
	// at which the fold stopped. It is zero if the log ended.
	latest, next time.Time
}

// At folds the log as the live views do, and stops earlier. It reads no call stream.
func At(ctx context.Context, log event.Log, until Until) (*Past, error) {
	past := &Past{folds: newFolds()}
	return past, past.advance(ctx, log, until)
}

// Freshen does nothing, since the past stays as it is.
func (p *Past) Freshen(context.Context, time.Duration) error { return nil }

func (p *Past) advance(ctx context.Context, log event.Log, until Until) error {
	for more := true; more; {
		events, err := log.ReadAll(ctx, event.StateStreams, p.Position, batchSize)
		if err != nil {
			return fmt.Errorf("read the log: %w", err)
		}
		if end := slices.IndexFunc(events, until.excludes); end >= 0 {
			events, p.next = events[:end], events[end].Time
		}
		if more = len(events) == batchSize; len(events) == 0 {
			break
		}
		if err := schema.Upcast(events); err != nil {
			return err
		}
		if err := p.all.Apply(ctx, p.Position, events); err != nil {
			return err
		}
		for _, e := range events {
			if p.Position = e.Position; e.Time.After(p.latest) {
				p.latest = e.Time
			}
		}
	}
	return nil
}
