package token

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/lazy"
)

// The types of an agent stream's events.
const (
	TypeIssued  = "token.issued"
	TypeRotated = "token.rotated"
	TypeRevoked = "token.revoked"
)

// Stream names an agent's stream.
func Stream(agent string) string { return "agent-" + agent }

// Minted records that the agent's one token is now the one with the digest.
type Minted struct {
	Agent  string `json:"agent"`
	Digest Digest `json:"digest"`

	replacing bool
}

// EventType implements event.Fact.
func (m Minted) EventType() (string, int) {
	if m.replacing {
		return TypeRotated, 1
	}
	return TypeIssued, 1
}

// Reason is why a token was revoked.
type Reason string

// The reasons.
const (
	Requested    Reason = "requested"
	AgentRemoved Reason = "agent_removed"
	Undelivered  Reason = "undelivered"
	Restored     Reason = "restored"
)

// Withdrawn records that the agent has no token.
type Withdrawn struct {
	Agent  string `json:"agent"`
	Reason Reason `json:"reason"`
}

// EventType implements event.Fact.
func (Withdrawn) EventType() (string, int) { return TypeRevoked, 2 }

// State is where a slot stands.
type State string

// The states.
const (
	None    State = "none"
	Issued  State = "issued"
	Revoked State = "revoked"
)

// Slot is one agent stream, folded.
type Slot struct {
	Agent string
	State State
	// Digest is zero unless the slot is Issued.
	Digest              Digest
	IssuedAt, RevokedAt time.Time
	Head                event.Head
}

// Revision names the slot's present state, for the Expect of a change.
func (s Slot) Revision() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", s.Agent, s.Head.Revision, s.Head.Hash[:]))
	return base64.RawURLEncoding.EncodeToString(sum[:16])
}

var revisionForm = lazy.Regexp(`^[A-Za-z0-9_-]{22}$`)

// IsRevision reports whether text has the form of a revision.
func IsRevision(text string) bool { return revisionForm().MatchString(text) }

// Why a slot refuses a change.
var (
	ErrChanged       = errors.New("the token has changed since that revision")
	ErrAlreadyIssued = errors.New("the agent already has a token")
)

// Mint returns the fact of a new token. Expect is a revision, or empty for any.
func (s Slot) Mint(digest Digest, expect string, mayReplace bool) (event.Fact, error) {
	switch {
	case expect != "" && expect != s.Revision():
		return nil, ErrChanged
	case s.State == Issued && !mayReplace:
		return nil, ErrAlreadyIssued
	}
	return Minted{Agent: s.Agent, Digest: digest, replacing: s.State == Issued}, nil
}

// Revoke returns the fact of a revocation, or nil if there is nothing to do.
// With a revision even an empty slot is revoked, so that an issue that expects
// the same revision loses.
func (s Slot) Revoke(expect string, reason Reason) (event.Fact, error) {
	switch {
	case expect != "" && expect != s.Revision():
		return nil, ErrChanged
	case expect == "" && s.State != Issued:
		return nil, nil
	}
	return Withdrawn{Agent: s.Agent, Reason: reason}, nil
}

// Evolve folds the stream's next event.
func (s Slot) Evolve(e event.Event) (Slot, error) {
	var fact Minted // a revocation names the agent alike, and has no digest
	if err := json.Unmarshal(e.Data, &fact); err != nil {
		return Slot{}, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	if e.Type == TypeRevoked {
		return Slot{Agent: fact.Agent, State: Revoked, IssuedAt: s.IssuedAt, RevokedAt: e.Time, Head: e.Head()}, nil
	}
	return Slot{Agent: fact.Agent, State: Issued, Digest: fact.Digest, IssuedAt: e.Time, Head: e.Head()}, nil
}

// Listed is a slot as operators see it.
type Listed struct {
	Name      string `json:"name"`
	State     State  `json:"state"`
	IssuedAt  string `json:"issuedAt,omitempty"`
	RevokedAt string `json:"revokedAt,omitempty"`
	Revision  string `json:"revision"`
}

// Listed returns the slot without its digest.
func (s Slot) Listed() Listed {
	spell := func(at time.Time) string {
		if at.IsZero() {
			return ""
		}
		return event.Spell(at)
	}
	return Listed{s.Agent, s.State, spell(s.IssuedAt), spell(s.RevokedAt), s.Revision()}
}
