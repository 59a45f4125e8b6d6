package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/commands"
)

// restoredRow marks a shared database, as a file does a data folder.
const restoredRow = "restored"

// markRestored appends nothing, so that a copy stays equal to its source until it is served.
func markRestored(ctx context.Context, place cli.Place, endTokens bool) (err error) {
	if place.Database == "" && endTokens {
		return place.Dir.MarkRestored()
	} else if place.Database == "" {
		return place.Dir.MarkServed()
	}
	var opened closers
	defer func() { err = errors.Join(err, opened.close()) }()
	stores, err := openStorage(ctx, place, &opened)
	if err != nil {
		return err
	}
	state, err := stores.openState(ctx)
	if err != nil {
		return err
	} else if !endTokens {
		return state.Unsettle(ctx, restoredRow)
	}
	_, err = sqlstate.Settle(ctx, state.DB(), restoredRow, "yes")
	return err
}

// endRestoredTokens takes the mark away last, so that a crash leaves the work for the next start.
func (g *gateway) endRestoredTokens(ctx context.Context) error {
	dir := g.place.Dir
	marked, err := g.state.Settled(ctx, restoredRow)
	if err != nil {
		return err
	} else if !marked && !dir.IsRestored() {
		return dir.MarkServed()
	}
	err = errors.Join(commands.EndRestoredTokens(ctx, g.Admin.Tokens, g.People), dir.ForgetOwnerToken(), g.state.Unsettle(ctx, ownerTokenRow))
	if err != nil {
		return fmt.Errorf("end the tokens of a restored copy: %w", err)
	}
	g.logger.Warn("this data is a copy, so its tokens and sessions have been ended: " +
		"run `connecta token issue` for each agent, sign in again, and give your own client the new owner.token if you use one")
	return errors.Join(g.state.Unsettle(ctx, restoredRow), dir.MarkServed())
}
