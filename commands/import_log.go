package commands

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/integrity"
)

var errNotEmpty = errors.New("the store is not empty: it holds a history of its own")

// Import is an export that has verified whole, and that a store can take.
type Import struct{ fill *filler }

// CheckImport reads an export against the heads of a store, which must be empty
// or hold what an interrupted import of it left. The store need not exist yet.
func CheckImport(ctx context.Context, heads []event.StreamHead, export io.Reader) (Import, error) {
	fill := fillerOf(heads)
	if _, err := readExport(ctx, export, nil, func(e event.Event) error { fill.meet(e); return nil }); err != nil {
		return Import{}, err
	}
	if len(fill.unmet) > 0 {
		return Import{}, errNotEmpty
	}
	return Import{fill}, nil
}

// Into fills the store from a second reading of the export.
func (i Import) Into(ctx context.Context, log event.Log, export io.Reader) (integrity.Summary, error) {
	fill := i.fill
	fill.log = log
	summary, err := readExport(ctx, export, nil, func(e event.Event) error {
		e.Data = bytes.Clone(e.Data)
		return fill.add(ctx, e)
	})
	if err == nil {
		err = fill.flush(ctx, event.Synced)
	}
	if err != nil {
		return integrity.Summary{}, fmt.Errorf("the import is incomplete, so run it again before serving this store: %w", err)
	}
	return summary, nil
}

// filler appends another log's events in their order, less those that a store
// has from an earlier attempt.
type filler struct {
	log event.Log
	// held is the store's heads, and unmet those not yet seen in the other log.
	held, unmet integrity.Seal
	run         []event.Event
	runBytes    int
}

// runEvents and runBytes keep an append within what every backend takes at once.
const runEvents, runBytes = 500, 512 << 10

func newFiller(ctx context.Context, log event.Log) (*filler, error) {
	heads, err := log.Heads(ctx)
	f := fillerOf(heads)
	f.log = log
	return f, err
}

func fillerOf(heads []event.StreamHead) *filler {
	f := &filler{held: integrity.Seal{}, unmet: integrity.Seal{}}
	for _, head := range heads {
		f.held[head.Stream], f.unmet[head.Stream] = head.Head, head.Head
	}
	return f
}

func (f *filler) meet(e event.Event) {
	if f.unmet[e.Stream] == e.Head() {
		delete(f.unmet, e.Stream)
	}
}

func (f *filler) add(ctx context.Context, e event.Event) error {
	if e.Revision <= f.held[e.Stream].Revision {
		return nil
	}
	if len(f.run) > 0 {
		last := &f.run[len(f.run)-1]
		if last.Stream != e.Stream || last.Revision+1 != e.Revision || len(f.run) == runEvents || f.runBytes+len(e.Data) > runBytes {
			if err := f.flush(ctx, event.Committed); err != nil {
				return err
			}
		}
	}
	f.run, f.runBytes = append(f.run, e), f.runBytes+len(e.Data)
	return nil
}

func (f *filler) flush(ctx context.Context, durability event.Durability) error {
	run := f.run
	f.run, f.runBytes = make([]event.Event, 0, len(run)), 0
	err := f.log.Append(ctx, run, durability)
	if errors.Is(err, event.ErrConflict) {
		return fmt.Errorf("revision %d of %s does not follow what was stored: the log is damaged, or the store is in use", run[0].Revision, run[0].Stream)
	}
	return err
}
