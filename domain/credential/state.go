package credential

import (
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/connecta/connecta/domain/event"
)

// The types of a credential stream's events.
const (
	TypeSaved        = "credential.saved"
	TypeCleared      = "credential.cleared"
	TypeConnected    = "credential.connected"
	TypeDisconnected = "credential.disconnected"
)

// Kind is what a vault value is.
type Kind int

// The kinds of value.
const (
	Secret Kind = iota // one that a person typed
	Grant              // the tokens of an OAuth consent
)

// Stored records that the owner's credential is now a value in the vault.
type Stored struct {
	Key
	Kind Kind `json:"-"`
	// ValueID names the vault's row. A refresh of a grant keeps it, and nothing
	// else does, so work begun under another id is out of date.
	ValueID string `json:"valueId"`
	// Destination is the origin or executable that it may be sent to.
	Destination string `json:"destination"`
	// Arguments is the digest of the args with which that executable may run.
	Arguments string `json:"argumentsDigest,omitempty"`
}

// EventType implements event.Fact.
func (s Stored) EventType() (string, int) {
	if s.Kind == Grant {
		return TypeConnected, 1
	}
	return TypeSaved, 2
}

// Removed records that the owner has no credential any more.
type Removed struct {
	Key
	Kind Kind `json:"-"`
	// Reason is requested, refused (by the issuer) or person_revoked.
	Reason string `json:"reason"`
}

// EventType implements event.Fact.
func (r Removed) EventType() (string, int) {
	if r.Kind == Grant {
		return TypeDisconnected, 1
	}
	return TypeCleared, 1
}

// State is one credential stream, folded. ValueID is empty while there is none.
type State struct {
	Stored
	Head      event.Head
	UpdatedAt time.Time
}

// Concerns reports whether an event belongs to a credential stream.
func Concerns(e event.Event) bool {
	return e.Type == TypeSaved || e.Type == TypeCleared || e.Type == TypeConnected || e.Type == TypeDisconnected
}

// Evolve folds the stream's next event, which replaces all before it.
func (State) Evolve(e event.Event) (State, error) {
	next := State{Head: e.Head(), UpdatedAt: e.Time}
	if e.Type == TypeConnected || e.Type == TypeDisconnected {
		next.Kind = Grant
	}
	if err := json.Unmarshal(e.Data, &next.Stored); err != nil {
		return State{}, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	return next, nil
}
