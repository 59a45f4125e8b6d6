package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/projections"
)

// History is the views that are kept in SQL, and the log behind them.
type History = *projections.History

// withHistory runs a command once a view has caught up. With a nil table none moves.
func (s *shell) withHistory(cmd *cobra.Command, table projections.Table, use func(context.Context, History) error) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	place, err := s.recordedPlace()
	if err != nil {
		return err
	}
	history, release, err := s.OpenHistory(ctx, place)
	if err != nil {
		return err
	}
	if table != nil {
		progress := newProgress(cmd, "Bringing "+table.Name()+" up to date")
		err = history.CatchUp(ctx, table, progress.report)
		progress.clear()
	}
	if err == nil {
		err = use(ctx, history)
	}
	return errors.Join(err, release())
}
