package main

import (
	"context"
	"encoding/base64"
	"errors"
	"os"

	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/settings"
)

const supersededAdvice = "a later configuration has superseded this file: update it, or put it back in force with `connecta serve --rollback`"

// Apply gives a configuration with no sign-in its owner, and puts it in force.
// A node that starts with a superseded one serves under the later instead.
func (g *gateway) Apply(ctx context.Context, config settings.Config) error {
	running, _ := g.Deployment.InForce()
	if access.NeedsOwner(config) {
		token, err := g.ownerToken(ctx, running != nil)
		if err != nil {
			return err
		}
		config = access.WithOwner(config, token)
	}
	g.concealFiles(config)
	switch superseded, err := g.Deployment.Superseded(ctx, config); {
	case err != nil:
		return err
	case !superseded || config.Rollback:
	case running != nil:
		return errors.New(supersededAdvice)
	default:
		g.logger.Warn(supersededAdvice)
		return g.Deployment.Join(ctx, config)
	}
	if err := g.Vault.BindUnbound(ctx, config.Connectors); err != nil {
		return err
	}
	return g.Admin.Tokens.Redeclare(ctx, config.Agents, func() error {
		if err := g.People.Redeclare(ctx, access.Describe(config, g.ring)); err != nil {
			return err
		}
		return g.Deployment.Apply(ctx, config)
	})
}

// concealFiles keeps the secrets that the configuration does not hold out of children's answers.
func (g *gateway) concealFiles(config settings.Config) {
	secrets := g.place.Dir.Secrets()
	if config.TLS != nil {
		key, _ := os.ReadFile(config.TLS.Key) // what we cannot read, no child can
		secrets = append(secrets, string(key))
	}
	g.Deployment.Conceal("files", secrets...)
}

const ownerTokenRow = "owner_token"

// ownerToken is the folder's. On a shared database it is that of the first node
// to start, which every other writes to its own folder. A node that starts
// without one is new, but one that reloads without one has been asked for another.
func (g *gateway) ownerToken(ctx context.Context, reloading bool) (string, error) {
	if kept, err := g.place.Dir.KeptOwnerToken(); err == nil && kept == "" && reloading && g.place.Database != "" {
		if err := g.state.Unsettle(ctx, ownerTokenRow); err != nil {
			return "", err
		}
	}
	own, err := g.place.Dir.OwnerToken()
	if err != nil || g.place.Database == "" {
		return own, err
	}
	sealer := g.ring.Sealer("owner-token")
	held, err := sqlstate.Settle(ctx, g.state.DB(), ownerTokenRow, base64.StdEncoding.EncodeToString(sealer.Seal(nil, nil, []byte(own), nil)))
	if err != nil {
		return "", err
	}
	sealed, _ := base64.StdEncoding.DecodeString(held) // what is not base64 does not open
	shared, err := sealer.Open(nil, nil, sealed, nil)
	if err != nil {
		return "", errors.New("the owner's token in the database does not open with this vault key")
	}
	if string(shared) != own {
		err = g.place.Dir.KeepOwnerToken(string(shared))
	}
	return string(shared), err
}
