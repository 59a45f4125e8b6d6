package cli

import (
	"context"
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

// commandLine is the actor of a command: whoever can write the data folder.
var commandLine = event.Actor{Kind: "cli"}

// administer runs a change on the data folder. A folder with no file, such as
// the demo's, has the agents that were last in force.
func (s *shell) administer(cmd *cobra.Command, change func(context.Context, Admin, settings.Config) error) error {
	ctx, stop := interruptible(cmd)
	defer stop()
	file, err := s.read("")
	fileless := errors.Is(err, fs.ErrNotExist) && !cmd.Flags().Changed("config") && s.dataPath != "" && datadir.Dir(s.dataPath).HasVaultKey()
	if fileless {
		file.DataDir = s.dataPath
	} else if err != nil {
		return err
	}
	admin, release, err := s.OpenAdmin(ctx, file.Config)
	if err != nil {
		return err
	}
	if fileless {
		file.Agents = admin.Tokens.Store.Views.Rules().Agents
	}
	return errors.Join(change(ctx, admin, file.Config), release())
}
