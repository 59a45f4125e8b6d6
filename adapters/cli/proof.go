package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/integrity"
)

var sealColumns = []report.Column[event.StreamHead]{
	report.Field("stream", func(h event.StreamHead) string { return h.Stream }),
	report.Field("revision", func(h event.StreamHead) string { return strconv.FormatInt(int64(h.Revision), 10) }),
	report.Field("hash", func(h event.StreamHead) string { return h.Hash.String() }),
}

func (s *shell) sealCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "seal", Short: "Print the head of each stream, to keep where the gateway cannot write", Args: cobra.NoArgs}
	format := report.JSONL
	cmd.Flags().Var((*formatValue)(&format), "format", "jsonl, which verify reads, or table or csv")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withLog(cmd, "Sealing", func(ctx context.Context, log event.Log, _ commands.Progress) error {
			heads, err := log.Heads(ctx)
			if err != nil {
				return err
			}
			return report.NewPrinter(cmd.OutOrStdout(), format, sealColumns).Print(heads)
		})
	}
	return cmd
}

func (s *shell) verifyCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "verify [FILE]", Short: "Check the hash chains of the store, or of an export", Args: cobra.MaximumNArgs(1)}
	sealPath := cmd.Flags().String("seal", "", "also check that it extends the seal in this `FILE`")
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		var seal integrity.Seal
		if cmd.Flags().Changed("seal") {
			if seal, err = readFile(*sealPath, func(int64, int64) {}, commands.ReadSeal); err != nil {
				return err
			}
		}
		var summary integrity.Summary
		if len(args) == 1 {
			err = long(cmd, "Verifying", func(ctx context.Context, progress commands.Progress) (err error) {
				summary, err = readFile(args[0], progress, func(export io.Reader) (integrity.Summary, error) { return commands.VerifyExport(ctx, export, seal) })
				return err
			})
		} else {
			err = s.withLog(cmd, "Verifying", func(ctx context.Context, log event.Log, progress commands.Progress) (err error) {
				summary, err = commands.VerifyLog(ctx, log, seal, progress)
				return err
			})
		}
		if err != nil {
			return err
		}
		printVerified(cmd.OutOrStdout(), summary, seal)
		if len(args) == 0 {
			fmt.Fprintln(cmd.OutOrStdout(), "The read models behind `activity` and `audit` were not checked. To rely on them, import an export and query that.")
		}
		return nil
	}
	return cmd
}

func printVerified(out io.Writer, summary integrity.Summary, seal integrity.Seal) {
	fmt.Fprintf(out, "Verified %s.\n", contents(summary))
	if summary.Expired > 0 {
		fmt.Fprintf(out, "Retention removed %s, each kept for at least %s.\n", count(summary.Expired, "stream"), count(summary.ShortestRetention, "day"))
	}
	if seal == nil {
		fmt.Fprintln(out, "No seal was given, so a cut tail, a dropped stream or a rewritten chain would not show.")
	} else {
		fmt.Fprintf(out, "The log extends the seal of %s.\n", count(len(seal), "stream"))
	}
	if summary.Unsealed > 0 {
		fmt.Fprintf(out, "The seal does not cover %s, dated from %s on. Check that it was taken no later.\n",
			count(int(summary.Unsealed), "event"), summary.EarliestUnsealed.UTC().Format(event.TimeLayout))
	}
	if summary.Backdated != 0 {
		fmt.Fprintf(out, "The event at position %d is dated %s before one that precedes it: a clock was wrong, or events were moved.\n",
			summary.Backdated, summary.BackdatedBy.Round(time.Second))
	}
}
