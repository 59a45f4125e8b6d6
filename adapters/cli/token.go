package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/connecta/connecta/adapters/report"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/token"
)

var slotColumns = []report.Column[token.Listed]{
	report.Field("name", func(s token.Listed) string { return s.Name }),
	report.Field("state", func(s token.Listed) string { return string(s.State) }),
	report.Field("issuedAt", func(s token.Listed) string { return s.IssuedAt }),
	report.Field("revokedAt", func(s token.Listed) string { return s.RevokedAt }),
	report.Field("revision", func(s token.Listed) string { return s.Revision }),
}

func (s *shell) identityCommands() []*cobra.Command {
	tokens := group("token", "List, issue, rotate and revoke agents' tokens", s.listTokensCommand(),
		s.slotCommand("issue", "Print a token for an agent that has none", issueToken(false)),
		s.slotCommand("rotate", "Print a new token for an agent, and end the old one", issueToken(true)),
		s.slotCommand("revoke", "End an agent's token", revokeToken),
	)
	return []*cobra.Command{tokens, group("person", "Manage people", s.revokePersonCommand())}
}

func (s *shell) listTokensCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Print the state of each agent's token", Args: cobra.NoArgs}
	format := formatFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		return s.consult(cmd, func(_ context.Context, admin Admin, config settings.Config) error {
			var rows []token.Listed
			for _, slot := range admin.Tokens.Slots(config.Agents) {
				rows = append(rows, slot.Listed())
			}
			return report.NewPrinter(cmd.OutOrStdout(), *format, slotColumns).Print(rows)
		})
	}
	return cmd
}

// slotAction changes one slot. Declared says that the file has the agent.
type slotAction func(ctx context.Context, cmd *cobra.Command, tokens *commands.Tokens, change commands.TokenChange, declared bool) error

func (s *shell) slotCommand(verb, short string, act slotAction) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " AGENT", Short: short, Args: cobra.ExactArgs(1)}
	expect := cmd.Flags().String("expect", "", "change nothing unless the token is still at this `REVISION`")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if cmd.Flags().Changed("expect") && !token.IsRevision(*expect) {
			return errors.New("--expect must be a revision, as `connecta token list` prints it")
		}
		change := commands.TokenChange{Actor: commandLine, Agent: args[0], Expect: *expect}
		err := s.administer(cmd, func(ctx context.Context, admin Admin, config settings.Config) error {
			return act(ctx, cmd, admin.Tokens, change, slices.Contains(config.Agents, change.Agent))
		})
		switch {
		case errors.Is(err, commands.ErrUnknownAgent):
			return fmt.Errorf("%w %q: it is not among the file's agents", err, change.Agent)
		case errors.Is(err, token.ErrAlreadyIssued):
			return fmt.Errorf("%w: replace it with `connecta token rotate %s`", err, change.Agent)
		}
		return err
	}
	return cmd
}

func issueToken(mayReplace bool) slotAction {
	return func(ctx context.Context, cmd *cobra.Command, tokens *commands.Tokens, change commands.TokenChange, declared bool) error {
		if !declared {
			return commands.ErrUnknownAgent
		}
		// A closed pipe must be an error, so that the token that nobody got is revoked.
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
		err := tokens.Issue(ctx, change, mayReplace, func(secret string, _ token.Slot) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), secret)
			return err
		})
		if err == nil && tokens.Store.Views.Rules().RecogniseAgent(change.Agent) == nil {
			cmd.PrintErrln("The token works once a gateway has read this file: run `connecta serve` or `connecta reload`.")
		}
		return err
	}
}

func revokeToken(ctx context.Context, cmd *cobra.Command, tokens *commands.Tokens, change commands.TokenChange, declared bool) error {
	// An agent that has left the file keeps its token until the next reload.
	if !declared && tokens.Store.Views.Tokens().Of(change.Agent).State == token.None {
		return commands.ErrUnknownAgent
	}
	_, err := tokens.Revoke(ctx, change)
	if err == nil {
		cmd.PrintErrf("%s has no token now.\n", change.Agent)
	}
	return err
}
