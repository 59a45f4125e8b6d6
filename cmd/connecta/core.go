package main

import (
	"context"
	"errors"
	"log/slog"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/current"
)

// core is a data folder, open: what a gateway and a command both work on.
type core struct {
	place  cli.Place
	logger *slog.Logger
	ring   *keys.Ring
	state  *sqlstate.State
	// catalogs is state, with the key to private definitions.
	catalogs *sqlstate.Catalogs
	store    commands.Store
	// history is nil unless this process serves.
	history *projections.History
	recall  current.Recall
	cli.Admin
	closers
}

// open follows the log with the views in memory. Serving says that this is the
// process that serves the folder, which also keeps the SQL views up.
func (c *core) open(ctx context.Context, vaultKey []byte, serving bool) (err error) {
	if vaultKey == nil {
		if vaultKey, err = c.place.Dir.VaultKey(); err != nil {
			return err
		}
	}
	c.ring = keys.Derive(vaultKey)
	stores, err := openStorage(ctx, c.place, &c.closers)
	if err != nil {
		return err
	}
	if c.state, err = stores.unlockState(ctx, c.ring.Check); err != nil {
		return err
	}
	if c.catalogs, err = c.state.Catalogs(ctx, c.ring); err != nil {
		return err
	}
	log := stores.log
	views, err := current.Start(log, c.logger)
	if err != nil {
		return err
	}
	c.add(views.Close)
	if serving {
		if c.history, err = stores.openHistory(ctx, views, c.logger, &c.closers); err != nil {
			return err
		}
		c.history.Follow()
	}
	c.store = commands.Store{Log: log, Views: views, Beside: !serving || c.place.Shared()}
	c.Pins = &commands.Pins{Store: c.store, Private: c.catalogs}
	c.openVault()
	c.openIdentity()
	c.openSignIn()
	c.openConnect()
	return nil
}

// openAdmin opens a data folder for a command that changes it, served or not.
func openAdmin(ctx context.Context, config settings.Config) (cli.Admin, func() error, error) {
	c := &core{place: cli.PlaceOf(config), logger: slog.New(slog.DiscardHandler)}
	var err error
	if c.place.Database == "" || config.VaultKey == nil { // otherwise nothing is kept in the folder
		err = c.place.Dir.Create()
	}
	if err == nil {
		err = c.open(ctx, config.VaultKey, false)
	}
	if err == nil {
		err = c.store.Views.Freshen(ctx, 0)
	}
	if err != nil {
		return cli.Admin{}, nil, errors.Join(err, c.close())
	}
	return c.Admin, c.close, nil
}
