package commands

import (
	"context"
	"fmt"
	"slices"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
)

// Redeclare ends what people were given on the strength of a token or a provider
// that the next deployment lacks. It must come before that deployment is
// recorded, so that a crash leaves the work for the next start to find.
func (p *People) Redeclare(ctx context.Context, next access.Deployment) error {
	ctx = context.WithoutCancel(ctx)
	if err := p.Store.Views.Freshen(ctx, 0); err != nil {
		return err
	}
	p = p.hasty()
	before, after := p.Store.Views.Rules(), access.Compile(next, event.Head{})
	for who, revoked := range p.unvouched(before, after) {
		if err := p.endEpoch(ctx, event.System, who, revoked); err != nil {
			return fmt.Errorf("end the sessions and client grants of %s: %w", revoked.Subject, err)
		}
	}
	// Credentials wait for a name's return, so that a slip in the file loses
	// none. With another token it may be another person.
	for _, declared := range after.People {
		id := person.Bearer(declared.Name).ID()
		if before.TokenDigest(id) != "" || p.State(id).FormerToken == declared.TokenDigest {
			continue
		}
		if err := p.Vault.RemoveOwner(ctx, event.System, credential.Of(id)); err != nil {
			return fmt.Errorf("delete the credentials of an earlier %s: %w", declared.Name, err)
		}
	}
	return nil
}

func (p *People) hasty() *People { return &People{p.Store.hasty(), p.Vault.hasty(), p.Standings} }

func (p *People) unvouched(before, after *access.Rules) map[person.ID]person.Revoked {
	found := map[person.ID]person.Revoked{}
	for _, declared := range before.People {
		who := person.Bearer(declared.Name)
		if after.TokenDigest(who.ID()) != declared.TokenDigest {
			found[who.ID()] = person.Revoked{Namespace: who.Namespace, Subject: who.Subject, FormerToken: declared.TokenDigest}
		}
	}
	for _, state := range p.Store.Views.People() {
		who := state.Identity
		vouches := func(provider access.Provider) bool { return provider.Issuer == who.Namespace }
		if slices.ContainsFunc(before.Providers, vouches) && !slices.ContainsFunc(after.Providers, vouches) {
			found[who.ID()] = person.Revoked{Namespace: who.Namespace, Subject: who.Subject}
		}
	}
	return found
}
