package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/integrity"
)

func (s *shell) logCommands() []*cobra.Command {
	log := group("log", "Export the log, import it, or prove that it was not altered", s.exportCommand(), s.importCommand(), s.sealCommand(), s.verifyCommand())
	return []*cobra.Command{log, s.backupCommand(), s.restoreCommand()}
}

// withLog runs long work on a log that exists already.
func (s *shell) withLog(cmd *cobra.Command, label string, work func(context.Context, event.Log, commands.Progress) error) error {
	place, err := s.recordedPlace()
	if err != nil {
		return err
	}
	return long(cmd, label, func(ctx context.Context, progress commands.Progress) error {
		return s.UseLog(ctx, place, func(log event.Log) error { return work(ctx, log, progress) })
	})
}

func (s *shell) exportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "export", Short: "Print the whole log as JSON Lines. It holds no secret", Args: cobra.NoArgs}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withLog(cmd, "Exporting", func(ctx context.Context, log event.Log, progress commands.Progress) error {
			out := cmd.OutOrStdout()
			if isTerminal(out) {
				out, progress = report.EscapingJSON(out), func(int64, int64) {}
			}
			return commands.ExportLog(ctx, log, out, progress)
		})
	}
	return cmd
}

// importLog makes no store for an export that it refuses.
func (s *shell) importLog(ctx context.Context, place Place, export *metered) (summary integrity.Summary, err error) {
	text, err := export.rewind()
	var heads []event.StreamHead
	if err == nil && place.mayHaveLog() {
		err = s.UseLog(ctx, place, func(log event.Log) (err error) {
			heads, err = log.Heads(ctx)
			return err
		})
	}
	if err != nil {
		return summary, err
	}
	checked, err := commands.CheckImport(ctx, heads, text)
	if err != nil {
		return summary, err
	}
	if text, err = export.rewind(); err != nil {
		return summary, err
	}
	err = s.UseLog(ctx, place, func(log event.Log) (err error) {
		summary, err = checked.Into(ctx, log, text)
		return err
	})
	return summary, err
}

func (s *shell) importCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "import FILE", Short: "Fill an empty store from an export", Args: cobra.ExactArgs(1)}
	keepTokens := keepTokensFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		place, err := s.place()
		if err != nil {
			return err
		}
		file, err := os.Open(args[0])
		if err != nil {
			return err
		}
		defer file.Close()
		release, err := place.Dir.Claim(cmd.Context())
		if err != nil {
			return err
		}
		defer release()
		var summary integrity.Summary
		err = long(cmd, "Importing", func(ctx context.Context, progress commands.Progress) (err error) {
			summary, err = s.importLog(ctx, place, &metered{File: file, passes: 2, progress: progress})
			return err
		})
		if err != nil {
			return fmt.Errorf("import %s: %w", args[0], err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Imported %s.\n", contents(summary))
		return s.settleTokens(cmd, place, *keepTokens)
	}
	return cmd
}

func contents(s integrity.Summary) string {
	return count(int(s.Events), "event") + " in " + count(s.Streams, "stream")
}
