package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/settings"
)

func (s *shell) signInCommands() []*cobra.Command {
	return []*cobra.Command{{
		Use: "login [PERSON]", Short: "Print a one-use link that signs a browser in",
		Long: "Print a link that signs a browser in as the owner, or as a person with a bearer token.\nIt works once, within 10 minutes.",
		Args: cobra.MaximumNArgs(1), RunE: s.login,
	}}
}

func (s *shell) login(cmd *cobra.Command, args []string) error {
	return s.administer(cmd, func(ctx context.Context, admin Admin, config settings.Config) error {
		running, err := datadir.Dir(config.DataDir).Running()
		if err != nil {
			return err
		}
		origin, people := cmp.Or(config.PublicURL, listenOrigin(config)), bearerNames(config)
		if running != nil { // its file may have changed since it was read
			rules := admin.People.Store.Views.Rules()
			origin, people = cmp.Or(rules.PublicOrigin, running.URL), nil
			for _, p := range rules.People {
				people = append(people, p.Name)
			}
		}
		name, err := loginName(people, args)
		if err != nil {
			return err
		}
		link, err := admin.Links.Mint(ctx, origin, name)
		if err != nil {
			return err
		}
		if running == nil {
			cmd.PrintErrln("No gateway is running. Start one with `connecta serve` before you open the link.")
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), link)
		return err
	})
}

// bearerNames returns whom a gateway with the configuration would let in by a link.
func bearerNames(config settings.Config) (names []string) {
	for _, p := range access.WithOwner(config, "").People {
		names = append(names, p.Name)
	}
	return names
}

// loginName needs no argument for the owner, or where there is only one person to choose.
func loginName(people, args []string) (string, error) {
	switch {
	case len(people) == 0:
		return "", errors.New("links are for the owner and for people with a bearer token, and auth has neither")
	case len(args) == 0 && len(people) == 1:
		return people[0], nil
	case len(args) == 0 && slices.Contains(people, access.Owner):
		return access.Owner, nil
	case len(args) == 0:
		return "", fmt.Errorf("name the person to sign in: one of %s", strings.Join(people, ", "))
	case !slices.Contains(people, args[0]):
		return "", fmt.Errorf("%q has no bearer token: links are for %s", args[0], strings.Join(people, ", "))
	}
	return args[0], nil
}

// listenOrigin is where this machine will reach a gateway that has yet to start.
func listenOrigin(config settings.Config) string {
	host, port, _ := net.SplitHostPort(cmp.Or(config.Listen, settings.DefaultListen)) // checked when it was loaded
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	if config.TLS != nil {
		return "https://" + net.JoinHostPort(host, port)
	}
	return "http://" + net.JoinHostPort(host, port)
}
