package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/projections/activity"
)

var bucketColumns = []report.Column[activity.Bucket]{
	report.Field("start", func(b activity.Bucket) string { return b.Start.Format(time.RFC3339Nano) }),
	report.Field("calls", func(b activity.Bucket) string { return strconv.FormatInt(b.Calls, 10) }),
	report.Field("failures", func(b activity.Bucket) string { return strconv.FormatInt(b.Failures, 10) }),
}

func (s *shell) countsCommand() *cobra.Command {
	var query activity.Query
	cmd := &cobra.Command{Use: "counts", Short: "Count calls and failures over time (default: each hour of the last day)", Args: cobra.NoArgs}
	format := formatFlag(cmd)
	callFlags(cmd, &query)
	step := cmd.Flags().Duration("step", time.Hour, "the `DURATION` of each row, such as 15m or 24h")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if query.Until.IsZero() {
			query.Until = time.Now()
		}
		if query.Since.IsZero() {
			query.Since = query.Until.Add(-24 * time.Hour).Truncate(*step)
		}
		return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
			buckets, err := activity.Counts(ctx, history.DB(), query, *step)
			if err != nil {
				return err
			}
			return report.NewPrinter(cmd.OutOrStdout(), *format, bucketColumns).Print(buckets)
		})
	}
	return cmd
}

// lastRow is when a connector was last called, or a caller last seen.
type lastRow struct {
	Kind     string         `json:"kind"`
	Name     string         `json:"name"`
	At       string         `json:"at"`
	Outcome  string         `json:"outcome,omitempty"`
	Position event.Position `json:"position"`
}

var lastColumns = []report.Column[lastRow]{
	report.Field("kind", func(r lastRow) string { return r.Kind }),
	report.Field("name", func(r lastRow) string { return r.Name }),
	report.Field("at", func(r lastRow) string { return r.At }),
	report.Field("outcome", func(r lastRow) string { return r.Outcome }),
	report.Field("position", func(r lastRow) string { return strconv.FormatInt(int64(r.Position), 10) }),
}

func (s *shell) lastCommand() *cobra.Command {
	var query activity.Query
	cmd := &cobra.Command{Use: "last", Short: "Print when each caller was last seen, and each connector last called", Args: cobra.NoArgs}
	format := formatFlag(cmd)
	callFlags(cmd, &query)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
			seen, seenErr := activity.LastSeen(ctx, history.DB(), query)
			called, err := activity.LastCalls(ctx, history.DB(), query)
			if err := errors.Join(seenErr, err); err != nil {
				return err
			}
			var rows []lastRow
			for actor, last := range seen {
				rows = append(rows, lastRow{"caller", access.NameOf(actor), event.Spell(last.At), "", last.Position})
			}
			for connector, last := range called {
				rows = append(rows, lastRow{"connector", connector, event.Spell(last.At), last.Outcome, last.Position})
			}
			slices.SortFunc(rows, func(a, b lastRow) int {
				return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Position, b.Position))
			})
			return report.NewPrinter(cmd.OutOrStdout(), *format, lastColumns).Print(rows)
		})
	}
	return cmd
}
