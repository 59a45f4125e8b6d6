package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/projections/activity"
	"github.com/connecta/connecta/projections/audit"
)

// effect is calls that a file would refuse, or a tool that it adds.
type effect struct {
	Change string `json:"change"`
	audit.Loss
	Classification catalog.Class `json:"classification,omitempty"`
	RunsAs         matrix.RunsAs `json:"runsAs,omitzero"`
}

var effectColumns = []report.Column[effect]{
	report.Extra("change", func(e effect) string { return e.Change }),
	report.Field("caller", func(e effect) string { return e.Caller }),
	report.Field("endpoint", func(e effect) string { return e.Endpoint }),
	report.Field("address", func(e effect) string { return e.Address }),
	report.Field("calls", func(e effect) string { return strconv.FormatInt(e.Calls, 10) }),
	report.Field("lastAt", func(e effect) string { return e.LastAt }),
	report.Extra("reason", func(e effect) string { return string(e.Reason) }),
	report.Field("why", func(e effect) string {
		if e.Elsewhere != "" {
			e.Why += " (" + e.Elsewhere + " would still serve it)"
		}
		if e.Already {
			e.Why += " (refused already)"
		}
		return e.Why
	}),
	report.Extra("classification", func(e effect) string { return string(e.Classification) }),
	report.Extra("runsAs", func(e effect) string { return e.RunsAs.String() }),
}

var gainColumns = []report.Column[matrix.Row]{
	report.Field("caller", func(r matrix.Row) string { return r.Caller }),
	report.Field("endpoint", func(r matrix.Row) string { return r.Endpoint }),
	report.Field("runsAs", func(r matrix.Row) string { return r.RunsAs.String() }),
	report.Field("classification", func(r matrix.Row) string { return string(r.Classification) }),
	report.Field("tools", func(r matrix.Row) string { return r.Tool }),
}

func (s *shell) checkAgainstHistory(cmd *cobra.Command, config settings.Config, since time.Time, format report.Format) error {
	// Callers are matched by name, so no digest of the real key is needed.
	proposed := access.Describe(access.WithOwner(config, ""), keys.Derive(make([]byte, keys.Size)))
	return s.withHistory(cmd, activity.Table{}, func(ctx context.Context, history History) error {
		uses, now, err := audit.Source{History: history}.Usage(ctx, since)
		if err != nil {
			return err
		}
		lost, added := audit.WhatIf(now, proposed, uses)
		losses := make([]effect, len(lost))
		for i, loss := range lost {
			losses[i] = effect{Change: "loses", Loss: loss}
		}
		out := cmd.OutOrStdout()
		if format != report.Table {
			return printEffects(report.NewPrinter(out, format, effectColumns), losses, added)
		}
		if err := printLosses(out, losses, uses); err != nil {
			return err
		}
		return printGains(out, added)
	})
}

func printEffects(out *report.Printer[effect], losses []effect, added matrix.Matrix) error {
	if err := out.Print(losses); err != nil {
		return err
	}
	return out.PrintAll(func(yield func(effect) bool) {
		for r := range added.Rows(matrix.Filter{}) {
			if !yield(effect{"gains", audit.Loss{Caller: r.Caller, Endpoint: r.Endpoint, Address: r.Address}, r.Classification, r.RunsAs}) {
				return
			}
		}
	})
}

func printLosses(out io.Writer, losses []effect, uses []activity.Use) error {
	var replayed, lost int
	for _, use := range uses {
		replayed += int(use.Calls)
	}
	for _, loss := range losses {
		lost += int(loss.Calls)
	}
	if lost == 0 {
		_, err := fmt.Fprintf(out, "\nIt would refuse none of %s.\n", count(replayed, "recorded call"))
		return err
	}
	fmt.Fprintf(out, "\nIt would refuse %s, of %d:\n", count(lost, "recorded call"), replayed)
	return report.NewPrinter(out, report.Table, effectColumns).Print(losses)
}

// printGains has a line for each class of a connector's tools, since there may be thousands.
func printGains(out io.Writer, added matrix.Matrix) error {
	if len(added) == 0 {
		_, err := fmt.Fprintln(out, "\nIt adds no access.")
		return err
	}
	var lines []matrix.Row
	for _, seat := range added {
		for _, grant := range seat.Reach.Grants {
			for _, class := range []catalog.Class{catalog.Write, catalog.Read, ""} {
				if names := someNames(grant, class); names != "" {
					lines = append(lines, matrix.Row{Who: seat.Who(), What: matrix.What{Tool: names, Classification: class, RunsAs: grant.RunsAs}})
				}
			}
		}
	}
	fmt.Fprintln(out, "\nIt adds this access:")
	return report.NewPrinter(out, report.Table, gainColumns).Print(lines)
}

func someNames(grant matrix.Grant, class catalog.Class) string {
	const shown = 5
	var names []string
	for _, tool := range grant.Tools.Tools {
		if tool.Class == class {
			names = append(names, grant.Connector+"."+tool.Name)
		}
	}
	if len(names) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
