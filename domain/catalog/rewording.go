package catalog

import (
	"bytes"
	"maps"
	"time"
)

// A tool's rewordings are taken up at once until there have been so many, and
// then one is earned back each interval.
const (
	rewordingBurst    = 20
	rewordingInterval = 5 * time.Minute
)

// Rewordings slows the recording of a server that words a tool anew in every
// listing, say with the time of day, since catalog streams never expire. The
// zero value is ready.
type Rewordings struct {
	// repaid is when a tool, by name, has its whole burst again.
	repaid map[string]time.Time
}

// Slow puts the recorded version in place of each listed tool that has been
// reworded too often, so what is served is still what the log holds. A change
// of class, annotations or schemas, or to whether the pins hold it, never waits.
func (r *Rewordings) Slow(recorded *Tools, listed []*Tool, pins *Pins, now time.Time) {
	maps.DeleteFunc(r.repaid, func(_ string, repaid time.Time) bool { return !repaid.After(now) })
	for i, tool := range listed {
		known := recorded.Named(tool.Name)
		if known == nil || !known.rewordedAs(tool) || pins.Holds(known) != pins.Holds(tool) {
			continue
		}
		repaid, owes := r.repaid[tool.Name]
		if !owes {
			repaid = now
		}
		if repaid = repaid.Add(rewordingInterval); repaid.Sub(now) > rewordingBurst*rewordingInterval {
			listed[i] = known
			continue
		}
		if r.repaid == nil {
			r.repaid = map[string]time.Time{}
		}
		r.repaid[tool.Name] = repaid
	}
}

func (t *Tool) rewordedAs(other *Tool) bool {
	if t.Digest == other.Digest || t.Definition() == nil {
		return false
	}
	a, b := t.Details(), other.Details()
	return bytes.Equal(a.Annotations, b.Annotations) && t.Source == other.Source &&
		bytes.Equal(a.InputSchema, b.InputSchema) && bytes.Equal(a.OutputSchema, b.OutputSchema)
}
