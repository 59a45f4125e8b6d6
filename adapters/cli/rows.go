package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
)

// formatValue is the flag that chooses how rows are printed.
type formatValue report.Format

func formatFlag(cmd *cobra.Command) *report.Format {
	format := report.Table
	cmd.Flags().Var((*formatValue)(&format), "format", "table, jsonl or csv")
	return &format
}

func (f *formatValue) String() string { return string(*f) }
func (f *formatValue) Type() string   { return "FORMAT" }

func (f *formatValue) Set(name string) error {
	if !slices.Contains([]report.Format{report.Table, report.JSONL, report.CSV}, report.Format(name)) {
		return errors.New("use table, jsonl or csv")
	}
	*f = formatValue(name)
	return nil
}
