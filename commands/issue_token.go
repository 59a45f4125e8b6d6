package commands

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/token"
)

// How long a change of token has to commit. A command may have to wait its
// turn behind a busy gateway.
const (
	tokenCommitTime       = 2 * time.Second
	tokenCommitTimeBeside = 30 * time.Second
)

// Why a change of token failed, beside the refusals of token.Slot.
var (
	ErrUnknownAgent   = errors.New("unknown agent")
	ErrOutcomeUnknown = errors.New("the log did not confirm the change, which may have been made")
)

// Tokens changes agent tokens.
type Tokens struct {
	Store Store

	// declaring keeps a token from being issued to an agent that a reload is removing.
	declaring sync.RWMutex
}

// TokenChange is who changes which slot.
type TokenChange struct {
	Actor     event.Actor
	RequestID string
	Agent     string
	// Expect is the revision at which the slot must stand, or empty for any.
	Expect string
}

// Slots returns the slots of some agents, in order, and then those of any
// others that still have a token.
func (t *Tokens) Slots(agents []string) []token.Slot {
	all := t.Store.Views.Tokens()
	others := slices.DeleteFunc(all.Holders(), func(agent string) bool { return slices.Contains(agents, agent) })
	var slots []token.Slot
	for _, agent := range slices.Concat(agents, others) {
		slots = append(slots, all.Of(agent))
	}
	return slots
}

// Issue gives an agent a new token, and hands the secret to deliver. A token
// that nobody is known to have received is revoked.
func (t *Tokens) Issue(ctx context.Context, c TokenChange, mayReplace bool, deliver func(secret string, slot token.Slot) error) error {
	var random [32]byte
	rand.Read(random[:])
	secret := token.Secret(random)
	digest := token.DigestOf(secret)

	t.declaring.RLock()
	slot, err := t.change(ctx, c, func(slot token.Slot) (event.Fact, error) {
		// A command goes by the file, which may be ahead of what is in force.
		if (c.RequestID != "" || !t.Store.Beside) && t.Store.Views.Rules().RecogniseAgent(c.Agent) == nil {
			return nil, ErrUnknownAgent
		}
		return slot.Mint(digest, c.Expect, mayReplace)
	})
	t.declaring.RUnlock()
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		return err
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		if err = deliver(secret, slot); err == nil {
			return nil
		}
	}
	_, withdrawal := t.change(context.WithoutCancel(ctx), c, func(slot token.Slot) (event.Fact, error) {
		if slot.Digest != digest {
			return nil, nil
		}
		return slot.Revoke("", token.Undelivered)
	})
	return errors.Join(err, withdrawal)
}

// Revoke ends an agent's token. On return no process admits it.
func (t *Tokens) Revoke(ctx context.Context, c TokenChange) (token.Slot, error) {
	return t.change(ctx, c, func(slot token.Slot) (event.Fact, error) { return slot.Revoke(c.Expect, token.Requested) })
}

// Redeclare revokes the token of every agent but these, and only then calls
// apply. So no crash can leave a removed agent's token for a later
// configuration to let in again. On return every node obeys the configuration.
func (t *Tokens) Redeclare(ctx context.Context, agents []string, apply func() error) error {
	t.declaring.Lock()
	defer t.declaring.Unlock()
	ctx = context.WithoutCancel(ctx)
	if err := t.revokeAllBut(ctx, agents, token.AgentRemoved); err != nil {
		return err
	}
	before := t.Store.Views.Rules()
	if err := apply(); err != nil || !t.Store.Beside || before.Head.Revision == 0 || t.Store.Views.Rules() == before {
		return err
	}
	time.Sleep(freshness)
	// Until now another node could issue a token to an agent that has been removed.
	return t.revokeAllBut(ctx, t.Store.Views.Rules().Agents, token.AgentRemoved)
}

func (t *Tokens) revokeAllBut(ctx context.Context, agents []string, reason token.Reason) error {
	if err := t.Store.Views.Freshen(ctx, 0); err != nil {
		return err
	}
	hasty := Tokens{Store: t.Store.hasty()}
	for _, removed := range t.Slots(agents)[len(agents):] {
		_, err := hasty.change(ctx, TokenChange{Actor: event.System, Agent: removed.Agent}, func(slot token.Slot) (event.Fact, error) {
			return slot.Revoke("", reason)
		})
		if err != nil {
			return fmt.Errorf("revoke the token of %s: %w", removed.Agent, err)
		}
	}
	return nil
}

// hasty is the store for changes that share a later one's wait for the other nodes.
func (s Store) hasty() Store {
	s.Beside = false
	return s
}

// change does nothing for a caller who has gone. Once begun, it outlives them.
func (t *Tokens) change(ctx context.Context, c TokenChange, decide func(token.Slot) (event.Fact, error)) (token.Slot, error) {
	if err := ctx.Err(); err != nil {
		return token.Slot{}, err
	}
	patience := tokenCommitTime
	if t.Store.Beside {
		patience = tokenCommitTimeBeside
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	var (
		slot    token.Slot
		fact    event.Fact
		refused error
	)
	err := t.Store.Views.Freshen(ctx, 0)
	if err == nil {
		err = t.Store.changeAccess(ctx, c.Actor, c.RequestID, token.Stream(c.Agent), func() (event.Head, event.Fact) {
			slot = t.Store.Views.Tokens().Of(c.Agent)
			fact, refused = decide(slot)
			return slot.Head, fact
		})
	}
	if err == nil && fact != nil {
		slot, err = t.next(ctx, slot)
	}
	if err != nil {
		return token.Slot{}, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return slot, refused
}

// next returns a slot as the one change after it left it. Others may have followed.
func (t *Tokens) next(ctx context.Context, slot token.Slot) (token.Slot, error) {
	if now := t.Store.Views.Tokens().Of(slot.Agent); now.Head.Revision == slot.Head.Revision+1 {
		return now, nil
	}
	events, err := t.Store.Log.ReadStream(ctx, token.Stream(slot.Agent), slot.Head.Revision, 1)
	if len(events) == 0 {
		return slot, cmp.Or(err, event.ErrConflict)
	}
	return slot.Evolve(events[0])
}
