package audit

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/schema"
)

// step is a change before it is described. A tool that is added again has a before.
type step struct {
	name, kind    string
	before, after *catalog.Entry
	held          bool
	at            time.Time
	partitions    []string
}

// move is what makes two steps the same change.
type move struct{ before, after string }

func (s step) move() (m move) {
	if s.before != nil {
		m.before = s.before.Digest
	}
	if s.after != nil {
		m.after = s.after.Digest
	}
	return m
}

// toolHistory is what the catalog streams of one connector record. Its maps are
// by the digest of a definition.
type toolHistory struct {
	steps       []step
	definitions map[string][]byte
	listedAt    map[string]time.Time
}

func newToolHistory() *toolHistory {
	return &toolHistory{definitions: map[string][]byte{}, listedAt: map[string]time.Time{}}
}

// read takes in one catalog, as far as the state has it.
func (h *toolHistory) read(ctx context.Context, d Drift, state catalog.State) error {
	const batchSize = 256
	last, private := map[string]*catalog.Entry{}, false
	for after := event.Revision(0); after < state.Head.Revision; {
		events, err := d.Log.ReadStream(ctx, state.Key.Stream(), after, int(min(state.Head.Revision-after, batchSize)))
		if err == nil {
			err = schema.Upcast(events)
		}
		if err != nil {
			return err
		} else if len(events) == 0 {
			return fmt.Errorf("the store does not give revision %d of %s, so it is damaged", after+1, state.Key.Stream())
		}
		after = events[len(events)-1].Revision
		for _, e := range events {
			if e.Type != catalog.TypeListed {
				continue
			}
			var listed catalog.Listed
			if err := listed.Decode(e.Data); err != nil {
				return err
			}
			h.add(listed, e.Time, last)
			private = private || listed.Private
		}
	}
	if !private || !d.Reader.opens(state.Key.Partition) {
		return nil
	}
	definitions, err := d.Definitions(ctx, state.Key.Stream())
	maps.Copy(h.definitions, definitions)
	return err
}

func (h *toolHistory) add(listed catalog.Listed, at time.Time, last map[string]*catalog.Entry) {
	note := func(kind, name string, after *catalog.Entry) {
		if !listed.First {
			h.steps = append(h.steps, step{name: name, kind: kind, before: last[name], after: after, at: at, partitions: []string{listed.Partition}})
		}
	}
	for kind, entries := range map[string][]catalog.Entry{"added": listed.Added, "changed": listed.Changed} {
		for _, entry := range entries {
			note(kind, entry.Name, &entry)
			if last[entry.Name] = &entry; entry.Definition != nil {
				h.definitions[entry.Digest] = entry.Definition
			}
			if at.After(h.listedAt[entry.Digest]) {
				h.listedAt[entry.Digest] = at
			}
		}
	}
	for _, name := range listed.Removed {
		if last[name] != nil {
			note("removed", name, nil)
		}
	}
}

// since returns the steps from a time on, less those that are shown as held. A
// change that several people's catalogs met is one step, at the time of the first.
func (h *toolHistory) since(since time.Time, held []step) []step {
	type occurrence struct {
		move
		partition string
		count     int
	}
	shown, counts, places := map[move]bool{}, map[occurrence]int{}, map[occurrence]int{}
	for _, s := range held {
		shown[s.move()] = true
	}
	slices.SortStableFunc(h.steps, func(a, b step) int { return a.at.Compare(b.at) })
	var steps []step
	for _, s := range h.steps {
		if s.at.Before(since) || shown[s.move()] {
			continue
		}
		own := occurrence{move: s.move(), partition: s.partitions[0]}
		counts[own]++
		nth := occurrence{move: s.move(), count: counts[own]}
		if place, ok := places[nth]; ok {
			steps[place].partitions = append(steps[place].partitions, s.partitions...)
		} else {
			places[nth], steps = len(steps), append(steps, s)
		}
	}
	return steps
}
