package commands

import (
	"context"
	"errors"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

// maxSecretTests bounds the throw-away connections, which may be processes.
const maxSecretTests = 4

// ErrNotManaged means that the caller may not change a connector's credential,
// or that there is no such connector.
var ErrNotManaged = errors.New("you may not manage this connector's credential")

// Slot is where one owner's credential for a connector is kept.
type Slot struct {
	Connector *settings.Connector
	Owner     credential.Owner

	vault     *Vault
	actor     event.Actor
	requestID string
}

// SharedSlot returns the slot of the deployment's own credential.
func (v *Vault) SharedSlot(actor event.Actor, c *settings.Connector) Slot {
	return Slot{Connector: c, Owner: credential.Shared, vault: v, actor: actor}
}

// Slot returns the slot that the caller may manage, by the rules as they are now.
func (r *Request) Slot(id string) (Slot, error) {
	views := r.deployment.store.Views
	rules, c := views.Rules(), r.deployment.current.Load().connectors[id]
	if caller := r.proof.caller(rules, views); caller != nil && c != nil {
		if owner, may := rules.MayManage(caller, id); may && owner == r.ownerFor(c.Connector) {
			return Slot{c.Connector, owner, r.deployment.Vault, caller.Actor, r.ID}, nil
		}
	}
	return Slot{}, ErrNotManaged
}

func (s Slot) key() credential.Key { return credential.Key{Connector: s.Connector.ID, Owner: s.Owner} }

// State returns what the log says of the slot.
func (s Slot) State() credential.State { return s.vault.State(s.key()) }

// Open returns the value that the connector would use, or ErrNoValue.
func (s Slot) Open(ctx context.Context) (string, error) {
	state := s.State()
	if !state.Serves(s.Connector, s.vault.keys) {
		return "", ErrNoValue
	}
	plain, _, err := s.vault.Open(ctx, s.key(), state.ValueID)
	return string(plain), err
}

// Moved reports whether a value is stored that was meant for another destination.
func (s Slot) Moved() bool {
	state := s.State()
	return state.ValueID != "" && !state.Serves(s.Connector, s.vault.keys)
}

// Serves reports whether a connector may be given a credential.
func (r *Request) Serves(state credential.State, c *settings.Connector) bool {
	return state.Serves(c, r.deployment.keys)
}

// Refused reports whether the server has turned the credential away, and not
// accepted it since.
func (s Slot) Refused() bool {
	return s.vault.store.Views.Catalog(catalogOf(s.key()).Stream()).Fence == catalog.Retired
}

// Save stores a secret for the connector's present destination.
func (s Slot) Save(ctx context.Context, secret string) error {
	if err := credential.CheckFor(s.Connector, secret); err != nil {
		return err
	}
	_, err := s.vault.Put(ctx, s.actor, s.requestID, s.vault.secretFor(s.key(), s.Connector), AnyRevision, []byte(secret))
	return err
}

func (v *Vault) secretFor(key credential.Key, c *settings.Connector) credential.Stored {
	return credential.Stored{Key: key, Kind: credential.Secret, Destination: credential.Destination(c), Arguments: credential.Arguments(c, v.keys)}
}

// Clear reports whether there was anything to remove, readable or not.
func (s Slot) Clear(ctx context.Context) (bool, error) {
	return s.vault.Remove(ctx, s.actor, s.requestID, s.key(), "", "requested")
}

// Testable reports whether TestSecret has anything to ask of the connector.
func (s Slot) Testable() bool { return s.Connector.API == nil || s.Connector.API.TestPath != "" }

// trySecret lists a server's tools, or reads an API's test path.
func (d *Deployment) trySecret(ctx context.Context, c settings.Connector) error {
	if c.API != nil {
		api := d.DialAPI(c, Notices{})
		defer api.Close()
		return api.TestCredential(ctx)
	}
	client := d.dial(c, minReplyBytes, Notices{})
	defer client.Close()
	_, err := client.ListTools(ctx)
	return err
}

// TestSecret tries a secret on a connection of its own.
// It returns "" if that worked, or else rejected, scope, unreachable, timeout or failed.
func (r *Request) TestSecret(ctx context.Context, c *settings.Connector, secret string) (failure string) {
	if err := credential.CheckFor(c, secret); errors.Is(err, credential.ErrWrongMode) {
		return "rejected"
	} else if err != nil {
		return "failed"
	}
	d := r.deployment
	ctx, cancel := context.WithTimeout(ctx, r.Config.Limits.Discovery.ProbeTimeout)
	defer cancel()
	select {
	case d.secretTests <- struct{}{}:
		defer func() { <-d.secretTests }()
	case <-ctx.Done():
		return "timeout"
	}
	err := d.trySecret(ctx, credential.Supply(*c, secret))
	if err == nil {
		return ""
	}
	switch code, _ := faultOf(err).Type(); code {
	case call.AuthRequired:
		return "rejected"
	case call.PermissionDenied:
		return "scope"
	case call.Unavailable:
		return "unreachable"
	case call.Timeout:
		return "timeout"
	}
	return "failed"
}
