package commands

import (
	"context"
	"crypto/cipher"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/keys"
)

// VaultStore keeps sealed values by id. Each change is on the disk when it returns.
type VaultStore interface {
	PutValue(ctx context.Context, key credential.Key, valueID string, sealed []byte) error
	// Value returns nil if there is none.
	Value(ctx context.Context, valueID string) (sealed []byte, version int64, err error)
	LeaseValue(ctx context.Context, valueID string, version int64, length time.Duration) (bool, error)
	ReleaseValue(ctx context.Context, valueID string, version int64) error
	SwapValue(ctx context.Context, valueID string, version int64, sealed []byte) (bool, error)
	DeleteValue(ctx context.Context, valueID string) error
	ValuesBefore(ctx context.Context, before time.Time) (map[string]credential.Key, error)
	// ForgetCatalog erases what is kept of a catalog outside the log.
	ForgetCatalog(ctx context.Context, stream string) error
}

var (
	// ErrNoValue means that a value is gone or will not open. It counts as absent.
	ErrNoValue = errors.New("no such credential is stored")
	// ErrCredentialChanged means that another change came first, and this one was not made.
	ErrCredentialChanged = errors.New("the credential changed meanwhile")
)

// AnyRevision lets Put replace whatever is stored.
const AnyRevision event.Revision = -1

const (
	// vaultTimeout is a change's own deadline, which no caller can cut short.
	vaultTimeout = 30 * time.Second
	// orphanAge spares a value whose event another process has yet to append.
	orphanAge = 5 * time.Minute
)

// Vault keeps downstream credentials. The log says which value is whose, and
// the values are sealed beside it. A value is stored before its event and
// deleted after the next, so a crash leaves at worst a value that nothing names.
type Vault struct {
	store  Store
	values VaultStore
	keys   *keys.Ring
	sealer cipher.AEAD
}

// NewVault returns the vault of a data folder.
func NewVault(store Store, values VaultStore, ring *keys.Ring) *Vault {
	return &Vault{store: store, values: values, keys: ring, sealer: ring.Sealer("vault")}
}

// State returns what the log says of a credential.
func (v *Vault) State(key credential.Key) credential.State {
	return v.store.Views.Credentials()[key.Stream()]
}

// hasty is the vault for changes that share a later one's wait for the other nodes.
func (v *Vault) hasty() *Vault {
	hasty := *v
	hasty.store = v.store.hasty()
	return &hasty
}

func boundTo(key credential.Key, valueID string) []byte {
	return []byte(key.Connector + "\x00" + string(key.Owner) + "\x00" + valueID)
}

// Put makes plain the owner's credential, under a new value id. It returns
// ErrCredentialChanged unless the stream is at the expected revision.
func (v *Vault) Put(ctx context.Context, actor event.Actor, requestID string, stored credential.Stored, expect event.Revision, plain []byte) (valueID string, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), vaultTimeout)
	defer cancel()
	stored.ValueID = rand.Text()
	if err := v.values.PutValue(ctx, stored.Key, stored.ValueID, v.sealer.Seal(nil, nil, plain, boundTo(stored.Key, stored.ValueID))); err != nil {
		return "", fmt.Errorf("store the credential: %w", err)
	}
	switch put, err := v.change(ctx, actor, requestID, stored.Key, func(state credential.State) event.Fact {
		if expect != AnyRevision && state.Head.Revision != expect {
			return nil
		}
		return stored
	}); {
	case err != nil:
		return "", err // the event may be in the log, so the value stays for Sweep to judge
	case !put:
		return "", errors.Join(ErrCredentialChanged, v.values.DeleteValue(ctx, stored.ValueID))
	}
	return stored.ValueID, nil
}

// Remove reports whether it removed the owner's credential. With onlyValueID
// it removes no other. The reason is one of credential.Removed's.
func (v *Vault) Remove(ctx context.Context, actor event.Actor, requestID string, key credential.Key, onlyValueID, reason string) (removed bool, err error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), vaultTimeout)
	defer cancel()
	return v.change(ctx, actor, requestID, key, func(state credential.State) event.Fact {
		if state.ValueID == "" || onlyValueID != "" && state.ValueID != onlyValueID {
			return nil
		}
		return credential.Removed{Key: key, Kind: state.Kind, Reason: reason}
	})
}

// RemoveOwner removes every credential of a person who has been revoked.
func (v *Vault) RemoveOwner(ctx context.Context, actor event.Actor, owner credential.Owner) error {
	if err := v.store.Views.Freshen(ctx, 0); err != nil {
		return err
	}
	var failures error
	for _, state := range v.store.Views.Credentials() {
		if state.Owner == owner && state.ValueID != "" {
			_, err := v.Remove(ctx, actor, "", state.Key, "", "person_revoked")
			failures = errors.Join(failures, err)
		}
	}
	return failures
}

// change appends what decide draws from a credential's state, then erases the
// value that it replaced and the catalog that was listed with it.
func (v *Vault) change(ctx context.Context, actor event.Actor, requestID string, key credential.Key, decide func(credential.State) event.Fact) (changed bool, err error) {
	if err := v.store.Views.Freshen(ctx, 0); err != nil {
		return false, err
	}
	var former credential.State
	err = v.store.changeAccess(ctx, actor, requestID, key.Stream(), func() (event.Head, event.Fact) {
		former = v.State(key)
		fact := decide(former)
		changed = fact != nil
		return former.Head, fact
	})
	if err != nil {
		return false, fmt.Errorf("record the credential's change: %w", err)
	}
	if changed && former.ValueID != "" {
		// The change stands if these fail. A serving gateway tries each again.
		_ = v.values.ForgetCatalog(ctx, catalogOf(key).Stream())
		_ = v.values.DeleteValue(ctx, former.ValueID)
	}
	return changed, nil
}

// catalogOf names the catalog that is listed with a credential.
func catalogOf(key credential.Key) catalog.Key {
	return catalog.Key{Connector: key.Connector, Partition: string(key.Owner)}
}

// Open returns a value and its version, or ErrNoValue.
func (v *Vault) Open(ctx context.Context, key credential.Key, valueID string) (plain []byte, version int64, err error) {
	sealed, version, err := v.values.Value(ctx, valueID)
	if err != nil {
		return nil, 0, fmt.Errorf("read the vault: %w", err)
	}
	if plain, err = v.sealer.Open(nil, nil, sealed, boundTo(key, valueID)); err != nil {
		return nil, 0, ErrNoValue
	}
	return plain, version, nil
}

// Lease reports whether the caller alone may now refresh that version of a
// value. The lease ends with Swap, Release or its length.
func (v *Vault) Lease(ctx context.Context, key credential.Key, valueID string, version int64, length time.Duration) (bool, error) {
	if v.State(key).ValueID != valueID {
		return false, nil
	}
	return v.values.LeaseValue(ctx, valueID, version, length)
}

// Release ends a lease that led to no Swap.
func (v *Vault) Release(ctx context.Context, valueID string, version int64) error {
	return v.values.ReleaseValue(ctx, valueID, version)
}

// Swap replaces that version of a value, with no event. It returns
// ErrCredentialChanged if the value has moved on or is gone.
func (v *Vault) Swap(ctx context.Context, key credential.Key, valueID string, version int64, plain []byte) error {
	swapped, err := v.values.SwapValue(ctx, valueID, version, v.sealer.Seal(nil, nil, plain, boundTo(key, valueID)))
	if err == nil && !swapped {
		return ErrCredentialChanged
	}
	return err
}

// Sweep deletes the values that a crash left with no event to name them.
func (v *Vault) Sweep(ctx context.Context) error {
	old, err := v.values.ValuesBefore(ctx, time.Now().Add(-orphanAge))
	if err == nil && len(old) > 0 {
		err = v.store.Views.Freshen(ctx, 0)
	}
	for valueID, key := range old {
		if err == nil && v.State(key).ValueID != valueID {
			err = v.values.DeleteValue(ctx, valueID)
		}
	}
	return err
}
