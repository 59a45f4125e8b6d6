package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

// Keep lets a child have, with its present args, every secret that was saved
// for its command with others. It returns how many there were.
func (v *Vault) Keep(ctx context.Context, actor event.Actor, c *settings.Connector) (kept int, err error) {
	kept, err = v.bind(ctx, actor, c, func(state credential.State) bool { return !state.Serves(c, v.keys) })
	if kept > 0 && v.store.Beside {
		time.Sleep(freshness)
	}
	return kept, err
}

// BindUnbound binds each secret that was saved before args counted to those that its child has now.
func (v *Vault) BindUnbound(ctx context.Context, connectors []settings.Connector) error {
	if err := v.store.Views.Freshen(ctx, 0); err != nil {
		return err
	}
	for i := range connectors {
		if _, err := v.bind(ctx, event.System, &connectors[i], func(state credential.State) bool { return state.Arguments == "" }); err != nil {
			return err
		}
	}
	return nil
}

// bind saves the chosen secrets of a child again. It passes over one that will
// not open, or that changes meanwhile.
func (v *Vault) bind(ctx context.Context, actor event.Actor, c *settings.Connector, chosen func(credential.State) bool) (bound int, err error) {
	if c.Stdio == nil || c.Credential == nil {
		return 0, nil
	}
	for _, state := range v.store.Views.Credentials() {
		if state.Connector != c.ID || !state.IsFor(c) || !chosen(state) {
			continue
		}
		secret, _, err := v.Open(ctx, state.Key, state.ValueID)
		if err == nil {
			_, err = v.hasty().Put(ctx, actor, "", v.secretFor(state.Key, c), state.Head.Revision, secret)
		}
		if err == nil {
			bound++
		} else if !errors.Is(err, ErrNoValue) && !errors.Is(err, ErrCredentialChanged) {
			return bound, fmt.Errorf("bind a secret of %s to its args: %w", c.ID, err)
		}
	}
	return bound, nil
}

// otherArguments is what callers and the operator are told of a secret that only args keep from its child.
func otherArguments(connector string) string {
	return fmt.Sprintf("Its secret was saved for other args. If they still run the same server, the operator runs `connecta credential keep %s`.", connector)
}
