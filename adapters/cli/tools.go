package cli

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
)

type toolRow struct {
	Address        call.Address `json:"address"`
	Connector      string       `json:"connector"`
	Name           string       `json:"name"`
	Classification string       `json:"classification"`
	Why            string       `json:"why"`
}

var toolColumns = []report.Column[toolRow]{
	report.Field("address", func(r toolRow) string { return string(r.Address) }),
	report.Field("classification", func(r toolRow) string { return r.Classification }),
	report.Field("why", func(r toolRow) string { return r.Why }),
}

func (s *shell) toolsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "tools [CONNECTOR]", Short: "List each tool, its class and why", Args: cobra.MaximumNArgs(1)}
	format := formatFlag(cmd)
	suggest := cmd.Flags().Bool("suggest", false, "print a classification block for the tools that have no annotations")
	cmd.MarkFlagsMutuallyExclusive("suggest", "format")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		only := strings.Join(args, "")
		inspections, err := s.inspect(cmd, only)
		if err != nil {
			return err
		}
		if only != "" && len(inspections) == 0 {
			return fmt.Errorf("no connector is called %q", only)
		}
		if *suggest {
			printSuggestions(cmd.OutOrStdout(), inspections)
		} else if err := printTools(cmd.OutOrStdout(), *format, inspections); err != nil {
			return err
		}
		for _, in := range inspections {
			if in.Note != "" {
				cmd.PrintErrln(in.Note)
			}
		}
		return listingFailures(inspections)
	}
	return cmd
}

func printTools(out io.Writer, format report.Format, inspections []commands.Inspection) error {
	var rows []toolRow
	for _, in := range inspections {
		for _, tool := range in.Tools {
			if tool.Held && tool.Class != string(catalog.OverrideHidden) {
				tool.Class, tool.Why = "held", fmt.Sprintf("pinTools holds this new or changed %s: see `connecta catalog diff %s`", tool.Class, in.Connector)
			}
			rows = append(rows, toolRow{call.AddressOf(in.Connector, tool.Name), in.Connector, tool.Name, tool.Class, tool.Why})
		}
	}
	return report.NewPrinter(out, format, toolColumns).Print(rows)
}

func printSuggestions(out io.Writer, inspections []commands.Inspection) {
	var block strings.Builder
	for _, in := range inspections {
		heading := fmt.Sprintf("  %q:\n", in.Connector)
		for _, tool := range in.Tools {
			if tool.Unclassified {
				fmt.Fprintf(&block, "%s    %+q: %s\n", heading, tool.Name, catalog.Guess(tool.Name))
				heading = ""
			}
		}
	}
	if block.Len() == 0 {
		fmt.Fprintln(out, "# Every tool is annotated or classified already.")
		return
	}
	fmt.Fprint(out, "# Guessed from the names alone. Review each: a read runs without approval.\n",
		"# If the file has a classification already, merge the two.\nclassification:\n", block.String())
}

func listingFailures(inspections []commands.Inspection) error {
	const lastLines = 10
	var failures []error
	for _, in := range inspections {
		if in.Failure != "" {
			lines := append([]string{in.Failure}, in.Output[max(len(in.Output)-lastLines, 0):]...)
			failures = append(failures, errors.New(strings.Join(lines, "\n  | ")))
		}
	}
	return errors.Join(failures...)
}
