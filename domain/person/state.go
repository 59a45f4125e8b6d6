package person

import (
	"fmt"
	"maps"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/connecta/connecta/domain/event"
)

// The types of a person stream's events.
const (
	TypeIdentified   = "person.identified"
	TypeGrantMade    = "person.grant_made"
	TypeGrantRevoked = "person.grant_revoked"
	TypeRevoked      = "person.revoked"
)

// Identified records what a provider now says of the person.
type Identified struct{ Identity }

// EventType implements event.Fact.
func (Identified) EventType() (string, int) { return TypeIdentified, 1 }

// Grant is a person's consent that one MCP client act as them at one endpoint.
type Grant struct {
	ID       string `json:"grantId"`
	ClientID string `json:"clientId"`
	// ClientName is the client's own claim.
	ClientName string `json:"clientName,omitempty"`
	// Resource is the endpoint's URL.
	Resource string `json:"resource"`
	// MadeAt is the time of the grant's event.
	MadeAt time.Time `json:"-"`
}

// GrantMade records a consent.
type GrantMade struct {
	Grant
	// Displaces is the id of a grant that ended to make room.
	Displaces string `json:"displaces,omitempty"`
}

// EventType implements event.Fact.
func (GrantMade) EventType() (string, int) { return TypeGrantMade, 1 }

// SignInEnded is the reason for a grant whose person the provider vouches for no more.
const SignInEnded = "sign_in_ended"

// GrantRevoked records the end of one grant. Reason is a fixed code.
type GrantRevoked struct {
	ID     string `json:"grantId"`
	Reason string `json:"reason"`
}

// EventType implements event.Fact.
func (GrantRevoked) EventType() (string, int) { return TypeGrantRevoked, 1 }

// Revoked records the end of all that the person had been given. It names
// them, since it may be the first event of a bearer person.
type Revoked struct {
	Namespace string `json:"namespace"`
	Subject   string `json:"subject"`
	// FormerToken is the digest of a bearer token that has left the configuration.
	FormerToken string `json:"formerTokenDigest,omitempty"`
}

// EventType implements event.Fact.
func (Revoked) EventType() (string, int) { return TypeRevoked, 1 }

// State is one person stream, folded.
type State struct {
	Identity Identity
	// Epoch counts revocations. Sessions, links and codes carry the one they were made in.
	Epoch int
	// FormerToken is that of the last revocation.
	FormerToken string
	// Grants are the live ones, by id. The map must not be changed.
	Grants map[string]Grant
	Head   event.Head
}

// Concerns reports whether an event belongs to a person stream.
func Concerns(e event.Event) bool { return strings.HasPrefix(e.Type, "person.") }

// Evolve folds the stream's next event.
func (s State) Evolve(e event.Event) (State, error) {
	var err error
	switch s.Head = e.Head(); e.Type {
	case TypeIdentified:
		s.Identity = Identity{}
		err = json.Unmarshal(e.Data, &s.Identity)
	case TypeGrantMade:
		made := GrantMade{Grant: Grant{MadeAt: e.Time}}
		err = json.Unmarshal(e.Data, &made)
		s.Grants = without(s.Grants, made.Displaces)
		s.Grants[made.ID] = made.Grant
	case TypeGrantRevoked:
		var revoked GrantRevoked
		err = json.Unmarshal(e.Data, &revoked)
		s.Grants = without(s.Grants, revoked.ID)
	case TypeRevoked:
		var revoked Revoked
		err = json.Unmarshal(e.Data, &revoked)
		s.Epoch, s.Grants, s.FormerToken = s.Epoch+1, nil, revoked.FormerToken
	}
	if err != nil {
		return State{}, fmt.Errorf("decode %s: %w", e.Type, err)
	}
	return s, nil
}

// without copies, because readers hold the earlier state.
func without(grants map[string]Grant, id string) map[string]Grant {
	rest := make(map[string]Grant, len(grants)+1)
	maps.Copy(rest, grants)
	delete(rest, id)
	return rest
}
