package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/commands"
)

func (s *shell) backupCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "backup DIR", Short: "Copy the log and the vault, served or not, to a new data folder", Args: cobra.ExactArgs(1)}
	withKey := cmd.Flags().Bool("with-key", false, "add the vault key and the owner's token, so that whoever has the copy has every credential")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, err := s.recordedPlace()
		if err != nil {
			return err
		}
		var configuredKey []byte
		if *withKey {
			if configuredKey, err = s.configuredKey(place); err != nil {
				return err
			}
		}
		err = long(cmd, "Copying", func(ctx context.Context, progress commands.Progress) error {
			return datadir.Dir(args[0]).WriteBackup(func(backup datadir.Dir) error {
				if err := s.CopyStore(ctx, place, Place{Dir: backup}, progress); err != nil || !*withKey {
					return err
				}
				return backup.AdoptKeys(configuredKey, place.Dir)
			})
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Backed up to %s.\n", printable(args[0]))
		fmt.Fprintln(cmd.OutOrStdout(), "Serving it ends every token and session in it. To move with them, use `connecta restore --keep-tokens`.")
		if !*withKey {
			fmt.Fprintln(cmd.OutOrStdout(), "The vault key is not in it. Keep that elsewhere: the copy cannot be served without it.")
		}
		return nil
	}
	return cmd
}

// configuredKey is nil when the data folder has the key.
func (s *shell) configuredKey(place Place) ([]byte, error) {
	file, err := s.read("")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if file.VaultKey == nil && !place.Dir.HasVaultKey() {
		return nil, fmt.Errorf("there is no vault key in %s or in %s", place.Dir, s.configPath)
	}
	return file.VaultKey, nil
}

func (s *shell) restoreCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "restore DIR", Short: "Fill an empty store of any backend from a backup or a stopped data folder", Args: cobra.ExactArgs(1)}
	keepTokens := keepTokensFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		source := datadir.Dir(args[0])
		if !source.HasLog() {
			return fmt.Errorf("%s is no backup or data folder: it has no log", source)
		}
		place, err := s.place()
		if err != nil {
			return err
		}
		// What a gateway recorded during the copy would be left behind.
		claimed := []datadir.Dir{source, place.Dir}
		if sameFolder(source, place.Dir) {
			if claimed = claimed[:1]; !place.Shared() {
				return fmt.Errorf("%s is the store itself: name another with --data, or set storage", source)
			}
		}
		for _, dir := range claimed {
			release, err := dir.Claim(cmd.Context())
			if err != nil {
				return fmt.Errorf("%w: stop it first", err)
			}
			defer release()
		}
		err = long(cmd, "Copying", func(ctx context.Context, progress commands.Progress) error {
			return s.CopyStore(ctx, Place{Dir: source}, place, progress)
		})
		if err == nil {
			err = place.Dir.AdoptKeys(nil, source)
		}
		if err == nil && source.IsRestored() {
			err = s.settleTokens(cmd, place, *keepTokens)
		}
		if err == nil {
			fmt.Fprintf(cmd.OutOrStdout(), "Restored %s. Serve it with the vault key that it had.\n", printable(args[0]))
		}
		return err
	}
	return cmd
}

func keepTokensFlag(cmd *cobra.Command) *bool {
	return cmd.Flags().Bool("keep-tokens", false, "let the copy's tokens and sessions go on working: only if none has been revoked since it was made")
}

// settleTokens decides whether the first start ends a copy's tokens. The last run before that start counts.
func (s *shell) settleTokens(cmd *cobra.Command, place Place, keep bool) error {
	if err := s.MarkRestored(cmd.Context(), place, !keep); err != nil {
		return fmt.Errorf("%w: run it again before serving this store", err)
	}
	if !keep {
		cmd.PrintErrln("Serving it will end every token and session in it, since some may have been revoked. If none was, first run this again with --keep-tokens.")
	}
	return nil
}

func sameFolder(a, b datadir.Dir) bool {
	first, _ := os.Stat(string(a))
	second, _ := os.Stat(string(b))
	return os.SameFile(first, second)
}
