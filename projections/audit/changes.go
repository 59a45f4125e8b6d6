package audit

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
)

// Change is one change that a server made to one tool.
type Change struct {
	Address   call.Address `json:"address"`
	Connector string       `json:"connector"`
	Tool      string       `json:"tool"`
	Change    string       `json:"change" ts:"\"added\" | \"changed\" | \"removed\""`
	// BecameRead marks a write that would now run without approval.
	BecameRead bool `json:"becameRead"`
	// Held marks a change that pinTools withholds. Digest approves all such changes
	// of the connector, and is left out for a reader who cannot see them all.
	Held       bool   `json:"held"`
	Digest     string `json:"digest,omitempty"`
	OccurredAt string `json:"occurredAt"`
	// Owners are the people in whose own catalogs it was seen.
	Owners []string `json:"owners,omitempty"`
	Before *Version `json:"before,omitzero"`
	After  *Version `json:"after,omitzero"`
	Fields []Field  `json:"fields"`

	key string
}

// Key orders changes: from write to read first, then those held, then the newest.
func (c Change) Key() string { return c.key }

// Version is a tool on one side of a change.
type Version struct {
	Classification   string `json:"classification" ts:"Classification | \"hidden\""`
	DefinitionDigest string `json:"definitionDigest"`
	// Private is set when the definition was kept out of the log, and cannot be shown.
	Private bool `json:"private,omitzero"`
}

// Drift finds how tools have changed.
type Drift struct {
	Log event.Log
	// Definitions returns those of a private catalog, by digest.
	Definitions func(ctx context.Context, stream string) (map[string][]byte, error)
	Now         matrix.Facts
	Reader      Reader
}

// Changes returns the held changes of a connector, or of all for "", and those
// recorded since a time. With no time, a connector that pins its tools gives
// only what is held, and any other all since its first listing.
func (d Drift) Changes(ctx context.Context, connector string, since time.Time) ([]Change, error) {
	var connectors []string
	for _, state := range d.Now.Catalogs().States(connector) {
		connectors = append(connectors, state.Key.Connector)
	}
	var changes []Change
	for _, id := range slices.Compact(connectors) {
		found, err := d.changesOf(ctx, id, since)
		if err != nil {
			return nil, fmt.Errorf("read the catalogs of %s: %w", id, err)
		}
		changes = append(changes, found...)
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.key, b.key) })
	return changes, nil
}

func (d Drift) changesOf(ctx context.Context, connector string, since time.Time) ([]Change, error) {
	catalogs := d.Now.Catalogs()
	h, pins, states := newToolHistory(), catalogs.Pins(connector), catalogs.States(connector)
	var review catalog.Review
	if grant := d.Now.Rules().Root.Grant(connector); grant != nil {
		review = pins.Review(connector, catalogs.InUse(connector, grant.Personal))
	}
	recorded := (pins == nil || !since.IsZero()) &&
		slices.ContainsFunc(states, func(s catalog.State) bool { return !s.DriftedAt.IsZero() && !s.DriftedAt.Before(since) })
	if !recorded && len(review.Held) == 0 {
		return nil, nil
	}
	for _, state := range states {
		if !d.Reader.showsCatalog(state.Key, "") {
			continue
		}
		if err := h.read(ctx, d, state); err != nil {
			return nil, err
		}
	}
	steps, digest := heldSteps(review, pins, h), review.Digest()
	if recorded {
		steps = append(steps, h.since(since, steps)...)
	}
	var changes []Change
	for _, s := range steps {
		s.partitions = slices.DeleteFunc(s.partitions, func(partition string) bool {
			return !d.Reader.showsCatalog(catalog.Key{Connector: connector, Partition: partition}, s.name)
		})
		if len(s.partitions) > 0 {
			changes = append(changes, d.describe(connector, s, h.definitions))
		}
		// The command line always gets the digest, or a tool whose definition was lost could never be approved.
		if s.held && d.Reader.Caller != nil && (len(s.partitions) == 0 || h.definitions[s.after.Digest] == nil) {
			digest = ""
		}
	}
	for i := range changes {
		if changes[i].Held {
			changes[i].Digest = digest
		}
	}
	return changes, nil
}

// heldSteps compares each held tool with what was approved under its name.
func heldSteps(review catalog.Review, pins *catalog.Pins, h *toolHistory) (steps []step) {
	for _, held := range review.Held {
		s := step{name: held.Name, kind: "added", after: &held.Entry, held: true, at: h.listedAt[held.Digest], partitions: held.Partitions}
		if approved := pins.Versions(held.Name); len(approved) > 0 {
			// Of several, a write is the one that must not be overlooked.
			write := slices.IndexFunc(approved, func(e catalog.Entry) bool { return e.Source != catalog.SourceRead })
			s.kind, s.before = "changed", &approved[max(write, 0)]
		}
		steps = append(steps, s)
	}
	return steps
}

func (d Drift) describe(connector string, s step, definitions map[string][]byte) Change {
	c := Change{
		Address: call.AddressOf(connector, s.name), Connector: connector, Tool: s.name,
		Change: s.kind, Held: s.held, OccurredAt: event.Spell(s.at),
	}
	version := func(entry *catalog.Entry) (*Version, []byte) {
		if entry == nil {
			return nil, nil
		}
		definition := definitions[entry.Digest]
		return &Version{classOf(d.Now.Rules(), connector, entry.Name, entry.Source), entry.Digest, definition == nil}, definition
	}
	var before, after []byte
	c.Before, before = version(s.before)
	if c.After, after = version(s.after); after != nil {
		c.Fields = fieldsOf(before, after)
	}
	c.BecameRead = c.Before != nil && c.After != nil &&
		c.Before.Classification == string(catalog.Write) && c.After.Classification == string(catalog.Read)
	for _, partition := range s.partitions {
		if owner := ownerOf(d.Now, catalog.Key{Connector: connector, Partition: partition}); owner != "" {
			c.Owners = append(c.Owners, owner)
		}
	}
	slices.Sort(c.Owners)
	age := math.MaxInt64 - max(s.at.UnixMicro(), 0)
	// As text, false comes before true.
	c.key = fmt.Sprintf("%t %t %019d %s\x00%s", !c.BecameRead, !c.Held, age, c.Address, cmp.Or(s.after, s.before).Digest)
	return c
}
