package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/settings"
)

func (s *shell) revokePersonCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "revoke PERSON", Short: "End a person's browser sessions, client grants and personal credentials", Args: cobra.ExactArgs(1)}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.administer(cmd, func(ctx context.Context, admin Admin, config settings.Config) error {
			name := args[0]
			named := admin.People.Named(name, slices.ContainsFunc(config.People, func(p settings.Person) bool { return p.Name == name }))
			if len(named) == 0 {
				return fmt.Errorf("nobody called %q has signed in or has a token: give a bearer name or an email address", name)
			}
			for _, who := range named {
				isTheirs := func(key credential.Key) bool { return key.Owner == credential.Of(who.ID()) }
				unconfirmed, err := admin.OAuth.Revoking(ctx, config.Connectors, isTheirs, func() error { return admin.People.Revoke(ctx, commandLine, who) })
				if warnUnrevoked(cmd, unconfirmed); err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), printable(fmt.Sprintf("Ended the browser sessions, client grants and personal credentials of %s (%s).", who.Name(), who.Kind)))
				if rest := stillStanding(admin.People.Store.Views.Rules(), who); rest != "" {
					fmt.Fprintln(cmd.OutOrStdout(), rest)
				}
			}
			return nil
		})
	}
	return cmd
}

// stillStanding says what a revocation leaves to the configuration.
func stillStanding(rules *access.Rules, who person.Identity) string {
	switch _, hasToken := rules.Bearer(who.ID()); {
	case hasToken:
		return "Their configured token still stands: change or remove it, and run `connecta reload`."
	case rules.Knows(who):
		return "They can sign in again while their provider lets them and the file gives them a role."
	}
	return ""
}
