package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/projections/activity"
)

const (
	tableLimit     = 50
	followInterval = 200 * time.Millisecond
)

var (
	outcomes = []string{"success", "error", "timeout", "cancelled"}
	sources  = []string{"call_tool", "call_destructive_tool", "execute_code", "execute_read_code", "native", "catalog_refresh"}
)

// callFlags are the filters that activity and writes share.
func callFlags(cmd *cobra.Command, query *activity.Query) {
	flags := cmd.Flags()
	flags.Var((*moment)(&query.Since), "since", "from this time: RFC 3339, a date, or an age such as 7d")
	flags.Var((*moment)(&query.Until), "until", "before this time")
	flags.StringVar(&query.Connector, "connector", "", "only this connector's `ID`")
	flags.StringVar(&query.Tool, "tool", "", "only the tool of this `NAME`, without its connector")
	flags.StringVar(&query.Actor, "actor", "", "only this caller: a `NAME`, an email address or agent:NAME")
	flags.StringVar(&query.Pool, "pool", "", "only through the pool of this `NAME`")
	flags.StringVar(&query.RequestID, "request", "", "only the request of this `ID`")
}

func (s *shell) activityCommand() *cobra.Command {
	var query activity.Query
	cmd := &cobra.Command{Use: "activity", Short: "Print recorded calls, oldest first", Args: cobra.NoArgs}
	flags, format := cmd.Flags(), formatFlag(cmd)
	callFlags(cmd, &query)
	flags.StringVar(&query.Outcome, "outcome", "", "only this `OUTCOME`: "+anyOf(outcomes))
	flags.BoolVar(&query.Failed, "failed", false, "only errors and timeouts")
	flags.StringVar(&query.Source, "source", "", "only from this `SOURCE`: "+anyOf(sources))
	flags.StringVar(&query.Text, "search", "", "only with this `TEXT` in the caller, pool, address or error code")
	flags.BoolVar(&query.Operations, "operations", false, "also show each run of a program, beside the calls that it made")
	flags.Int64Var((*int64)(&query.After), "after", 0, "only past this `POSITION`")
	flags.Int64Var((*int64)(&query.Before), "before", 0, "only before this `POSITION`")
	limit := flags.Int("limit", 0, "only the last `N` (default 50 in a table, otherwise all)")
	follow := flags.BoolP("follow", "f", false, "go on printing calls as they happen")
	cmd.AddCommand(s.countsCommand(), s.lastCommand())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case query.Outcome != "" && !slices.Contains(outcomes, query.Outcome):
			return fmt.Errorf("--outcome must be %s", anyOf(outcomes))
		case query.Source != "" && !slices.Contains(sources, query.Source):
			return fmt.Errorf("--source must be %s", anyOf(sources))
		case flags.Changed("limit") && *limit < 1:
			return errors.New("--limit must be at least 1")
		case *limit == 0 && *format == report.Table:
			*limit = tableLimit
		}
		out := report.NewPrinter(cmd.OutOrStdout(), *format, report.ActivityColumns)
		return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
			err := printActivity(ctx, history, out, query, *limit, *follow)
			if *follow && ctx.Err() != nil {
				return nil //nolint:nilerr // an interrupt is how --follow ends
			}
			return err
		})
	}
	return cmd
}

// printActivity prints as far as the view had come when it began, since calls go on meanwhile.
func printActivity(ctx context.Context, history History, out *report.Printer[activity.Event], asked activity.Query, limit int, follow bool) error {
	query, read := upToNow(history, asked), activity.Pages
	if query.OldestFirst, query.Limit = true, limit; limit > 0 {
		read = activity.Tail
	}
	for ; ; read = activity.Pages {
		if err := read(ctx, history.DB(), query, out.Print); err != nil || !follow {
			return err
		}
		time.Sleep(followInterval)
		if err := history.CatchUp(ctx, activity.Table{}, nil); err != nil {
			return err
		}
		query.After, query.Before = max(query.After, query.Before-1), upToNow(history, asked).Before
	}
}

func upToNow(history History, query activity.Query) activity.Query {
	if end := history.Position(activity.Table{}) + 1; query.Before <= 0 || query.Before > end {
		query.Before = end
	}
	return query
}

func (s *shell) writesCommand() *cobra.Command {
	query := activity.WriteQuery{Query: activity.Query{OldestFirst: true}}
	cmd := &cobra.Command{Use: "writes", Short: "Print every write with its outcome, oldest first", Args: cobra.NoArgs}
	format := formatFlag(cmd)
	callFlags(cmd, &query.Query)
	cmd.Flags().BoolVar(&query.Unknown, "unknown", false, "only those that may or may not have taken effect")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		query.Now = time.Now()
		return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
			query.Query = upToNow(history, query.Query)
			return activity.WritePages(ctx, history.DB(), query, report.NewPrinter(cmd.OutOrStdout(), *format, report.WriteColumns).Print)
		})
	}
	return cmd
}
