package catalog

import (
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/connecta/connecta/domain/event"
)

// Set is every catalog, and every connector's pins. Only a Clone that nobody
// else has seen may be changed.
type Set struct {
	states  map[string]*State   // by stream
	streams map[string][]string // by connector, in order
	// pins outlive the setting and the connector, so that a slip in the file
	// approves nothing. They apply to the connectors in pinned.
	pins     map[string]*Pins
	pinned   []string
	isPinned map[string]bool
}

// Clone returns a copy to change.
func (s *Set) Clone() *Set {
	return &Set{cloned(s.states), cloned(s.streams), cloned(s.pins), s.pinned, s.isPinned}
}

func cloned[V any](m map[string]V) map[string]V {
	if m == nil {
		return map[string]V{}
	}
	return maps.Clone(m)
}

// State returns the state of a catalog's stream.
func (s *Set) State(stream string) State {
	if state := s.states[stream]; state != nil {
		return *state
	}
	return State{}
}

// States returns the catalogs of a connector, or all for "", by connector and partition.
func (s *Set) States(connector string) (states []State) {
	connectors := []string{connector}
	if connector == "" {
		connectors = slices.Sorted(maps.Keys(s.streams))
	}
	for _, id := range connectors {
		for _, stream := range s.streams[id] {
			states = append(states, *s.states[stream])
		}
	}
	return states
}

// InUse returns the catalogs that a connector could serve: people's own if it is
// personal, or else the shared one, less those whose credential has gone.
func (s *Set) InUse(connector string, personal bool) []State {
	return slices.DeleteFunc(s.States(connector), func(state State) bool {
		return personal == (state.Key.Partition == SharedPartition) || state.Fence == CredentialChanged
	})
}

// Pinned returns the connectors that pin their tools.
func (s *Set) Pinned() []string { return s.pinned }

// Pins returns a connector's pins, or nil unless it pins its tools.
func (s *Set) Pins(connector string) *Pins {
	if s.isPinned[connector] {
		return s.pins[connector]
	}
	return nil
}

// Pin says which connectors pin their tools. One that does so for the first time
// trusts the tools last listed, or else the first listing to come.
func (s *Set) Pin(connectors []string) {
	s.pinned, s.isPinned = connectors, map[string]bool{}
	for _, connector := range connectors {
		if s.isPinned[connector] = true; s.pins[connector] == nil {
			s.pins[connector] = new(Pins)
		}
		s.beginPins(connector)
	}
}

// Pinning returns the set as it would be if exactly some connectors pinned their tools.
func (s *Set) Pinning(connectors ...string) *Set {
	next := s.Clone()
	next.Pin(connectors)
	return next
}

func (s *Set) beginPins(connector string) {
	if pins := s.Pins(connector); pins != nil && !pins.Begun() {
		s.pins[connector] = pins.trusting(s.States(connector))
	}
}

// Evolve folds the next event of a catalog stream or an approvals stream.
func (s *Set) Evolve(e event.Event) error {
	if e.Type == TypeApproved {
		return s.approve(e)
	}
	state, err := s.State(e.Stream).Evolve(e)
	if err != nil {
		return err
	}
	connector := state.Key.Connector
	if place, known := slices.BinarySearch(s.streams[connector], e.Stream); !known {
		s.streams[connector] = slices.Insert(slices.Clip(s.streams[connector]), place, e.Stream) // clipped, so a copy
	}
	s.states[e.Stream] = &state
	s.beginPins(connector)
	return nil
}

func (s *Set) approve(e event.Event) error {
	var approved Approved
	if err := json.Unmarshal(e.Data, &approved); err != nil {
		return fmt.Errorf("decode %s: %w", e.Type, err)
	}
	pins := s.pins[approved.Connector]
	if pins == nil {
		pins = new(Pins)
	}
	s.pins[approved.Connector] = pins.approving(approved, s.States(approved.Connector), e.Head())
	return nil
}
