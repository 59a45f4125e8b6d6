package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

func (s *shell) logCommands() []*cobra.Command {
	log := group("log", "Export the log, import it, or prove that it was not altered", s.exportCommand(), s.importCommand(), s.sealCommand(), s.verifyCommand())
	return []*cobra.Command{log, s.backupCommand(), s.restoreCommand()}
}

// long runs work that shows its progress, and that an interrupt ends in order.
func long(cmd *cobra.Command, label string, work func(context.Context, commands.Progress) error) error {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	shown := newProgress(cmd, label)
	defer shown.clear()
	return work(ctx, shown.report)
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

func (s *shell) recordedPlace() (Place, error) {
	place, err := s.place()
	if err == nil && !place.Shared() && !place.Dir.HasLog() {
		err = fmt.Errorf("nothing has been recorded in %s: no gateway has run on that data", place.Dir)
	}
	return place, err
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
		err = long(cmd, "Importing", func(ctx context.Context, progress commands.Progress) error {
			export := &metered{File: file, passes: 2, progress: progress}
			return s.UseLog(ctx, place, func(log event.Log) (err error) {
				summary, err = commands.ImportLog(ctx, log, export.rewind)
				return err
			})
		})
		if err != nil {
			return fmt.Errorf("import %s: %w", args[0], err)
		}
		fmt.Fprintf(cmd.OutOrStdout(), "Imported %s.\n", contents(summary))
		if *keepTokens {
			return nil
		}
		return s.endTokensAtStart(cmd, place)
	}
	return cmd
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

func contents(s integrity.Summary) string {
	return count(int(s.Events), "event") + " in " + count(s.Streams, "stream")
}

func readFile[T any](path string, progress commands.Progress, read func(io.Reader) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	defer file.Close()
	if result, err = read((&metered{File: file, passes: 1, progress: progress}).text()); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

// metered is a file that reports how much of it has been read.
type metered struct {
	*os.File
	passes, size, read int64
	progress           commands.Progress
}

func (m *metered) Read(p []byte) (int, error) {
	n, err := m.File.Read(p)
	m.read += int64(n)
	m.progress(m.read, m.passes*m.size)
	return n, err
}

func (m *metered) text() io.Reader {
	if info, err := m.Stat(); err == nil {
		m.size = info.Size()
	}
	return transform.NewReader(m, unicode.BOMOverride(transform.Nop))
}

func (m *metered) rewind() (io.Reader, error) {
	if _, err := m.Seek(0, io.SeekStart); err != nil {
		return nil, errors.New("it is read twice, so it must be a file and not a pipe")
	}
	return m.text(), nil
}
