package commands

import (
	"context"
	"fmt"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/token"
)

// EndRestoredTokens ends every agent's token, browser session and client grant.
// A copy cannot know which of them have been revoked since it was made.
// Downstream credentials stay, since they admit nobody.
func EndRestoredTokens(ctx context.Context, tokens *Tokens, people *People) error {
	if err := tokens.revokeAllBut(ctx, nil, token.Restored); err != nil {
		return err
	}
	everyone := map[person.ID]person.Identity{}
	for _, declared := range people.Store.Views.Rules().People {
		who := person.Bearer(declared.Name)
		everyone[who.ID()] = who
	}
	for _, state := range people.Store.Views.People() {
		if who := state.Identity; who.Subject != "" {
			everyone[who.ID()] = who
		}
	}
	for id, who := range everyone {
		revoked := person.Revoked{Namespace: who.Namespace, Subject: who.Subject, FormerToken: people.State(id).FormerToken}
		if err := people.hasty().endEpoch(ctx, event.System, id, revoked); err != nil {
			return fmt.Errorf("end the sessions and client grants of %s: %w", who.Name(), err)
		}
	}
	return nil
}
