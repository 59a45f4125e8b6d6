package main

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/activity"
	"github.com/connecta/connecta/projections/cataloghealth"
	"github.com/connecta/connecta/projections/current"
	"github.com/connecta/connecta/projections/matrix"
)

const (
	// routePatience ends a request for history well before its client or the server would.
	routePatience = 10 * time.Second
	// diskReserve is what a rebuild leaves free, so that calls can still be recorded.
	diskReserve = 64 << 20
)

// openHistory has the one list of the views that are kept in SQL.
func (s storage) openHistory(ctx context.Context, now current.Present, logger *slog.Logger, opened *closers) (*projections.History, error) {
	db, err := s.openViews(ctx)
	if err != nil {
		return nil, err
	}
	history, err := projections.OpenHistory(db, s.log, logger, activity.Table{}, matrix.New(now), cataloghealth.New(now))
	if err == nil {
		history.Patience = routePatience
		opened.add(history.Close)
	}
	return history, err
}

// openHistory opens the views for a command, beside any gateway that runs them.
func openHistory(ctx context.Context, place cli.Place) (*projections.History, func() error, error) {
	var (
		opened  closers
		history *projections.History
	)
	stores, err := openStorage(ctx, place, &opened)
	if err == nil {
		history, err = stores.openHistory(ctx, current.NewFollower(stores.log), slog.New(slog.DiscardHandler), &opened)
	}
	if err != nil {
		return nil, nil, errors.Join(err, opened.close())
	}
	history.Patience = 0 // a command shows progress instead
	if place.Database == "" {
		history.Full = func() bool {
			free, err := place.Dir.Free()
			return err == nil && free < diskReserve
		}
	}
	return history, opened.close, nil
}
