package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/settings"
)

func (s *shell) vaultCommands() []*cobra.Command {
	return []*cobra.Command{group("credential", "Save and clear connectors' shared credentials",
		s.credentialCommand("set", "Save a connector's secret, read from standard input", setCredential),
		s.credentialCommand("clear", "Remove a connector's secret, or remove and revoke its grant", clearCredential),
		s.credentialCommand("keep", "Let a child keep its secrets, each person's too, after its args have changed", keepCredentials),
	)}
}

func (s *shell) credentialCommand(verb, short string, act func(context.Context, *cobra.Command, Admin, *settings.Connector) error) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " CONNECTOR", Short: short}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != 1 {
			return errors.New("name one connector, and nothing else: a secret is read from standard input")
		}
		return nil
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		return s.administer(cmd, func(ctx context.Context, admin Admin, config settings.Config) error {
			// One that has left the file may still have a value to clear.
			c := &settings.Connector{ID: args[0]}
			if i := slices.IndexFunc(config.Connectors, func(c settings.Connector) bool { return c.ID == args[0] }); i >= 0 {
				c = &config.Connectors[i]
			}
			return act(ctx, cmd, admin, c)
		})
	}
	return cmd
}

func personalError(c *settings.Connector) error {
	return fmt.Errorf("connector %q is personal: each person manages their own credential at /connectors/%[1]s", c.ID)
}

func setCredential(ctx context.Context, cmd *cobra.Command, admin Admin, c *settings.Connector) error {
	if c.Personal {
		return personalError(c)
	} else if c.Credential == nil {
		return fmt.Errorf("the file has no connector %q with auth type credential", c.ID)
	}
	secret, err := readSecret(ctx, cmd, fmt.Sprintf("%s for %s: ", c.Credential.Label, c.ID))
	if err == nil {
		err = admin.Vault.SharedSlot(commandLine, c).Save(ctx, secret)
	}
	if err != nil {
		return err
	}
	destination := printable(credential.Destination(c))
	if c.Stdio != nil {
		destination += ", with its present args"
	}
	cmd.PrintErrf("Saved. It will be sent only to %s.\n", destination)
	return nil
}

func clearCredential(ctx context.Context, cmd *cobra.Command, admin Admin, c *settings.Connector) error {
	slot := admin.Vault.SharedSlot(commandLine, c)
	if c.Personal && slot.State().ValueID == "" {
		return personalError(c)
	}
	isShared := func(key credential.Key) bool { return key == credential.Key{Connector: c.ID, Owner: credential.Shared} }
	unconfirmed, err := admin.OAuth.Revoking(ctx, []settings.Connector{*c}, isShared, func() error {
		cleared, err := slot.Clear(ctx)
		if err == nil && !cleared {
			return fmt.Errorf("no credential is stored for %q", c.ID)
		} else if err == nil {
			cmd.PrintErrln("Cleared.")
		}
		return err
	})
	warnUnrevoked(cmd, unconfirmed)
	return err
}

func warnUnrevoked(cmd *cobra.Command, connectors []string) {
	for _, id := range connectors {
		warn(cmd, []string{fmt.Sprintf("the issuer of %s did not confirm that it revoked the grant: remove connecta in that service's own settings", id)})
	}
}

func keepCredentials(ctx context.Context, cmd *cobra.Command, admin Admin, c *settings.Connector) error {
	kept, err := admin.Vault.Keep(ctx, commandLine, c)
	if err == nil && kept == 0 {
		return fmt.Errorf("no secret of %q was saved for its command with other args", c.ID)
	} else if err == nil {
		cmd.PrintErrf("Kept %s for the args that the file has now.\n", count(kept, "secret"))
	}
	return err
}

// readSecret reads standard input, without echo on a terminal, until ctx ends.
func readSecret(ctx context.Context, cmd *cobra.Command, prompt string) (string, error) {
	read := func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(cmd.InOrStdin(), int64(credential.MaxBytes+len("\r\n")+1)))
	}
	if file, ok := cmd.InOrStdin().(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		fd := int(file.Fd())
		before, err := term.GetState(fd)
		if err != nil {
			return "", err
		}
		cmd.PrintErr(printable(prompt))
		defer cmd.PrintErrln()
		defer func() { _ = term.Restore(fd, before) }() // an interrupt would leave echo off
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
	}
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return strings.TrimSuffix(strings.TrimSuffix(string(text), "\n"), "\r"), err
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
}
