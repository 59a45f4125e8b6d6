package catalog

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/connecta/connecta/domain/event"
)

// State is one catalog stream, folded. The zero State is a stream with no events.
type State struct {
	Key  Key
	Head event.Head

	// Tools is nil until the first listing. The pointer changes only when the
	// tools do, so it serves as the key of whatever is derived from them.
	Tools      *Tools
	Connection string
	Unusable   []Unusable
	private    bool

	Fence      Fence // empty while the catalog may be used
	Generation int   // how many fences there have been
	ErrorCode  string
	ChangedAt  time.Time
	// DriftedAt is the latest time of a listing that changed the tools, if any has.
	DriftedAt time.Time
}

// Serves reports whether the stored catalog may be used with a connection.
func (s State) Serves(connection string) bool {
	return s.Tools != nil && s.Fence == "" && s.Connection == connection
}

// Entry returns one of the state's tools as the log has it.
func (s State) Entry(tool *Tool) Entry { return tool.entry(s.private) }

// Concerns reports whether an event belongs to a catalog stream.
func Concerns(e event.Event) bool {
	return e.Type == TypeListed || e.Type == TypeFenced || e.Type == TypeHealthChanged
}

// Evolve folds the stream's next event. It fails only on data it cannot decode.
func (s State) Evolve(e event.Event) (State, error) {
	var err error
	switch e.Type {
	case TypeListed:
		var listed Listed
		err = listed.Decode(e.Data)
		s.Key, s.Tools, s.Connection, s.Unusable = listed.Key, s.Tools.with(listed), listed.Connection, listed.Unusable
		s.Fence, s.ErrorCode, s.private = "", "", listed.Private
		if listed.Drifted() && e.Time.After(s.DriftedAt) {
			s.DriftedAt = e.Time
		}
	case TypeFenced:
		var fenced Fenced
		err = json.Unmarshal(e.Data, &fenced)
		s.Key, s.Fence = fenced.Key, fenced.Fence
		if s.Generation++; s.Fence == CredentialChanged && s.private {
			s.Tools = s.Tools.undefined()
		}
	case TypeHealthChanged:
		var health HealthChanged
		err = json.Unmarshal(e.Data, &health)
		s.Key, s.ErrorCode = health.Key, health.ErrorCode
	}
	if err != nil {
		return State{}, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	s.Head, s.ChangedAt = e.Head(), e.Time
	return s, nil
}

// DecideListing returns what a complete listing adds to the stream: nothing,
// when it changes nothing. Order alone is no change, since some servers list
// in a new order each time.
func (s State) DecideListing(key Key, connection string, tools []*Tool, listing Listing) event.Fact {
	listed := Listed{Key: key, Connection: connection, First: s.Tools == nil, Private: listing.Private}
	listed.Unusable = slices.SortedFunc(slices.Values(listing.Unusable), func(a, b Unusable) int { return strings.Compare(a.Name, b.Name) })
	seen := make(map[string]bool, len(tools))
	for _, tool := range tools {
		seen[tool.Name] = true
		entry := tool.entry(listing.Private)
		if known := s.Tools.Named(tool.Name); known == nil {
			listed.Added = append(listed.Added, entry)
		} else if known.Digest != tool.Digest {
			listed.Changed = append(listed.Changed, entry)
		}
	}
	for _, known := range s.Tools.All() {
		if !seen[known.Name] {
			listed.Removed = append(listed.Removed, known.Name)
		}
	}
	if listed.Drifted() || !s.Serves(connection) || !slices.Equal(s.Unusable, listed.Unusable) {
		return listed
	}
	return s.DecideHealth(key, "")
}

// DecideFence returns the fence to record, or nil when there is no catalog to
// fence or as strong a fence stands already.
func (s State) DecideFence(key Key, fence Fence) event.Fact {
	if s.Tools == nil || s.Fence == fence || s.Fence == CredentialChanged || s.Fence == Retired && fence != CredentialChanged {
		return nil
	}
	return Fenced{key, fence}
}

// DecideHealth returns the change of health to record, or nil for a repeat.
func (s State) DecideHealth(key Key, errorCode string) event.Fact {
	if s.ErrorCode == errorCode {
		return nil
	}
	return HealthChanged{key, errorCode}
}
