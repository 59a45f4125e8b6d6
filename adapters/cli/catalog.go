package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/operatorapi"
	"github.com/connecta/connecta/adapters/report"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/projections/audit"
)

func (s *shell) catalogCommands() []*cobra.Command {
	return []*cobra.Command{group("catalog", "Review and approve changes to connectors' tools", s.diffCommand(), s.approveCommand())}
}

func (s *shell) diffCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "diff CONNECTOR", Short: "Show how a connector's tools have changed, or what pinTools holds", Args: cobra.ExactArgs(1)}
	format, since := formatFlag(cmd), momentFlag(cmd, "since", "show every change from this time on")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		connector := args[0]
		// A running gateway lists again only what is in use, so the log may be behind the server.
		var listed []commands.Inspection
		if _, err := s.control(cmd.Context(), http.MethodGet, operatorapi.ToolsPath+"?connector="+url.QueryEscape(connector), &listed); err != nil || listingFailures(listed) != nil {
			warn(cmd, []string{"the connector could not be listed just now, so this is as of its last listing"})
		}
		return s.consult(cmd, func(ctx context.Context, admin Admin, _ settings.Config) error {
			store := admin.Pins.Store
			if store.Views.Rules().Root.Grant(connector) == nil && (connector == "" || store.Views.Catalogs().States(connector) == nil) {
				return fmt.Errorf("the log knows no connector called %q", connector)
			}
			drift := audit.Drift{Log: store.Log, Definitions: admin.Pins.Private.Definitions, Now: store.Views}
			changes, err := drift.Changes(ctx, connector, *since)
			switch {
			case err != nil:
				return err
			case *format != report.Table:
				return report.NewPrinter(cmd.OutOrStdout(), *format, report.ChangeColumns).Print(changes)
			case len(changes) > 0:
				return printChanges(cmd.OutOrStdout(), changes)
			case store.Views.Catalogs().Pins(connector) != nil && since.IsZero():
				fmt.Fprintf(cmd.OutOrStdout(), "No tool of %s is held. Add --since to see earlier changes.\n", connector)
			default:
				fmt.Fprintf(cmd.OutOrStdout(), "No tool of %s has changed.\n", connector)
			}
			return nil
		})
	}
	return cmd
}

func printChanges(to io.Writer, changes []audit.Change) error {
	out := bufio.NewWriter(to)
	for _, c := range changes {
		fmt.Fprintf(out, "%s: %s\n", audit.Reveal(string(c.Address)), strings.Join(headline(c), ", "))
		if len(c.Owners) > 0 {
			fmt.Fprintln(out, "  seen by", audit.Reveal(strings.Join(c.Owners, ", ")))
		}
		if c.After != nil && c.After.Private {
			fmt.Fprintln(out, "  the new definition is private, and is no longer kept")
		} else if c.After != nil && c.Before != nil && c.Before.Private {
			fmt.Fprintln(out, "  the earlier definition is private, and is no longer kept")
		}
		for _, field := range c.Fields {
			printField(out, field)
		}
		fmt.Fprintln(out)
	}
	if first := slices.IndexFunc(changes, func(c audit.Change) bool { return c.Held }); first >= 0 {
		fmt.Fprintf(out, "To accept exactly the held changes above:\n  connecta catalog approve %s %s\n", changes[first].Connector, changes[first].Digest)
	}
	return out.Flush()
}

func headline(c audit.Change) []string {
	words := []string{c.Change + " " + c.OccurredAt}
	switch {
	case c.BecameRead:
		words = append(words, "FROM WRITE TO READ")
	case c.Before != nil && c.After != nil && c.Before.Classification != c.After.Classification:
		words = append(words, "from "+c.Before.Classification+" to "+c.After.Classification)
	case c.After != nil:
		words = append(words, c.After.Classification)
	}
	if c.Held {
		words = append(words, "held")
	}
	return words
}

func printField(out io.Writer, field audit.Field) {
	if fmt.Fprint(out, "  ", field.Path); field.Invisible {
		fmt.Fprint(out, " (HAS INVISIBLE CHARACTERS)")
	}
	if fmt.Fprintln(out); field.Before != "" {
		fmt.Fprintln(out, "    -", field.Before)
	}
	if field.After != "" {
		fmt.Fprintln(out, "    +", field.After)
	}
}

func (s *shell) approveCommand() *cobra.Command {
	return &cobra.Command{
		Use: "approve CONNECTOR DIGEST", Short: "Serve the held changes whose digest `catalog diff` printed", Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return s.consult(cmd, func(ctx context.Context, admin Admin, _ settings.Config) error {
				approved, err := admin.Pins.Approve(ctx, commandLine, args[0], args[1])
				if errors.Is(err, commands.ErrOtherDigest) {
					return fmt.Errorf("%w, so nothing was approved\nReview them with `connecta catalog diff %s`", err, args[0])
				} else if err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "Approved %s of %s.\n", count(len(approved), "change"), args[0])
				return nil
			})
		},
	}
}
