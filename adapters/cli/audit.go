package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/projections/activity"
	"github.com/connecta/connecta/projections/audit"
)

func (s *shell) auditCommand() *cobra.Command {
	return group("audit", "Query what the log has recorded", s.matrixCommand(), s.healthCommand(), s.writesCommand(), s.unusedCommand())
}

func (s *shell) matrixCommand() *cobra.Command {
	var filter matrix.Filter
	cmd := &cobra.Command{Use: "matrix", Short: "Print who can call which tool, through which endpoint and as whom", Args: cobra.NoArgs}
	flags, format, at := cmd.Flags(), formatFlag(cmd), momentFlag(cmd, "at", "as it stood at this time")
	flags.StringVar(&filter.Caller, "caller", "", "only this caller: a `NAME`, an email address, agent:NAME, group:NAME or domain:NAME")
	flags.StringVar(&filter.Pool, "pool", "", "only through the pool of this `NAME`")
	flags.StringVar(&filter.Connector, "connector", "", "only this connector's `ID`")
	flags.StringVar(&filter.Tool, "tool", "", "only the tool of this `NAME`, without its connector")
	flags.StringVar((*string)(&filter.Classification), "classification", "", "only this `CLASS`: read or write")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withHistory(cmd, nil, func(ctx context.Context, history History) error {
			rows, err := audit.Source{History: history}.Matrix(ctx, *at, filter)
			if err != nil {
				return err
			}
			return report.PrintMatrix(cmd.OutOrStdout(), *format, rows)
		})
	}
	return cmd
}

func (s *shell) healthCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "catalog", Short: "Print each connector's health and tools, as the log has them", Args: cobra.NoArgs}
	format, at := formatFlag(cmd), momentFlag(cmd, "at", "as they stood at this time")
	connector := cmd.Flags().String("connector", "", "only this connector's `ID`")
	tools := cmd.Flags().Bool("tools", false, "print a row for each tool")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withHistory(cmd, nil, func(ctx context.Context, history History) error {
			then, err := audit.Source{History: history}.At(ctx, *at)
			if err != nil {
				return err
			}
			catalogs := audit.Catalogs(then, *connector, audit.Reader{})
			if *tools {
				return report.NewPrinter(cmd.OutOrStdout(), *format, report.CatalogToolColumns).PrintAll(audit.ToolsOf(catalogs))
			}
			return report.NewPrinter(cmd.OutOrStdout(), *format, report.CatalogColumns).Print(catalogs)
		})
	}
	return cmd
}

func (s *shell) unusedCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unused", Short: "Print the granted tools that nobody in a pool called, and the narrower list", Args: cobra.NoArgs}
	format, since := formatFlag(cmd), momentFlag(cmd, "since", "count only calls from this time")
	pool := cmd.Flags().String("pool", "", "only the pool of this `NAME`")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
			uses, now, err := audit.Source{History: history}.Usage(ctx, *since)
			if err != nil {
				return err
			}
			switch pools := audit.FindUnused(now, uses, *pool, audit.Reader{}); {
			case *pool != "" && len(pools) == 0:
				return fmt.Errorf("the configuration in force has no pool %q", *pool)
			case *format == report.CSV:
				return report.NewPrinter(cmd.OutOrStdout(), *format, report.GrantUseColumns).Print(audit.GrantUses(pools))
			case *format == report.JSONL:
				return report.NewPrinter[audit.Unused](cmd.OutOrStdout(), *format, nil).Print(pools)
			default:
				return printUnused(cmd.OutOrStdout(), pools)
			}
		})
	}
	return cmd
}

// printUnused writes YAML, with all but the lists in comments.
func printUnused(to io.Writer, pools []audit.Unused) error {
	out := bufio.NewWriter(to)
	if len(pools) == 0 {
		fmt.Fprintln(out, "# The configuration in force has no pools.")
	} else {
		fmt.Fprintln(out, "pools:")
	}
	for _, pool := range pools {
		if fmt.Fprintf(out, "  %s:\n", pool.Pool); len(pool.Unused) == 0 {
			fmt.Fprintln(out, "    # Every granted tool was called.")
		}
		for _, address := range pool.Unused {
			fmt.Fprintln(out, "    # Unused:", audit.Reveal(address))
		}
		if len(pool.Tools) == 0 {
			fmt.Fprintln(out, "    # Nothing was called, so you could remove the pool.")
		}
		for line := range strings.Lines(pool.YAML) {
			fmt.Fprint(out, "    ", line)
		}
	}
	return out.Flush()
}
