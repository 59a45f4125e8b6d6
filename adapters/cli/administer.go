package cli

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

// commandLine is the actor of a command: whoever can write the data folder.
var commandLine = event.Actor{Kind: "cli"}

type adminWork = func(context.Context, Admin, settings.Config) error

// administer runs a change on the data folder.
func (s *shell) administer(cmd *cobra.Command, change adminWork) error {
	return s.withAdmin(cmd, s.OpenAdmin, change)
}

// consult is administer for work that has no use for a store where there is
// none. It is shown an empty one, which is thrown away.
func (s *shell) consult(cmd *cobra.Command, work adminWork) error {
	return s.withAdmin(cmd, func(ctx context.Context, config settings.Config) (_ Admin, _ func() error, err error) {
		if PlaceOf(config).mayHaveLog() {
			return s.OpenAdmin(ctx, config)
		}
		if config.DataDir, err = os.MkdirTemp("", "connecta-empty-"); err != nil {
			return Admin{}, nil, err
		}
		admin, release, err := s.OpenAdmin(ctx, config)
		if err != nil {
			return admin, nil, errors.Join(err, os.RemoveAll(config.DataDir))
		}
		return admin, func() error { return errors.Join(release(), os.RemoveAll(config.DataDir)) }, nil
	}, work)
}

// withAdmin gives a folder with no file, such as the demo's, the agents that were last in force.
func (s *shell) withAdmin(cmd *cobra.Command, open func(context.Context, settings.Config) (Admin, func() error, error), change adminWork) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	file, err := s.read("")
	fileless := errors.Is(err, fs.ErrNotExist) && !cmd.Flags().Changed("config") && s.dataPath != "" && datadir.Dir(s.dataPath).HasVaultKey()
	if fileless {
		file.DataDir = s.dataPath
	} else if err != nil {
		return err
	}
	admin, release, err := open(ctx, file.Config)
	if err != nil {
		return err
	}
	if fileless {
		file.Agents = admin.Tokens.Store.Views.Rules().Agents
	}
	return errors.Join(change(ctx, admin, file.Config), release())
}
