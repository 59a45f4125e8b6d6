package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/token"
)

func (s *shell) demoCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{
		Use: "demo", Short: "Run the gateway with sample servers and a trickle of calls", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			executable, err := os.Executable()
			if err != nil {
				return err
			}
			demo := s.Demo.Config(executable)
			demo.Listen = cmp.Or(listen, demo.Listen)
			if demo.DataDir, err = s.demoDataDir(); err != nil {
				return err
			}
			if err := giveTokens(&demo); err != nil {
				return err
			}
			return s.serve(cmd, service{
				config: demo,
				reread: func() (config.File, error) { return config.File{Config: demo}, nil },
				alongside: func(ctx context.Context, origin string, _ func()) {
					if err := s.populate(ctx, demo, origin); err != nil && ctx.Err() == nil {
						cmd.PrintErrln("The demo's callers could not start:", err)
					}
				},
			})
		},
	}
	listenFlag(cmd, &listen)
	return cmd
}

// giveTokens derives everyone's token from the owner's, so that a restart signs nobody out.
func giveTokens(demo *settings.Config) error {
	dir := datadir.Dir(demo.DataDir)
	if err := dir.Create(); err != nil {
		return err
	}
	owners, err := dir.OwnerToken()
	for i, p := range demo.People {
		if demo.People[i].Token = owners; p.Name != access.Owner {
			demo.People[i].Token = fmt.Sprintf("%x", sha256.Sum256([]byte(owners+" "+p.Name)))
		}
	}
	return err
}

// populate has the demo's people and agents use the gateway until ctx ends.
func (s *shell) populate(ctx context.Context, demo settings.Config, origin string) error {
	tokens := map[string]string{}
	for _, p := range demo.People {
		tokens[p.Name] = p.Token
	}
	admin, release, err := s.OpenAdmin(ctx, demo)
	if err != nil {
		return err
	}
	var connecting sync.WaitGroup
	var connected error
	connecting.Go(func() { connected = connectMaintainers(ctx, admin, demo) })
	s.Demo.Trickle(ctx, origin, tokens[access.Owner], func(caller string) (secret string, err error) {
		agent, isAgent := strings.CutPrefix(caller, access.AgentPrefix)
		if connecting.Wait(); !isAgent {
			return tokens[caller], nil
		}
		// Its last token was kept nowhere, so it gets another.
		err = admin.Tokens.Issue(ctx, commands.TokenChange{Actor: commandLine, Agent: agent}, true, func(issued string, _ token.Slot) error {
			secret = issued
			return nil
		})
		return secret, err
	})
	return errors.Join(connected, release())
}

// connectMaintainers gives them accounts at the personal connectors, and leaves
// every other credential for the visitor to add.
func connectMaintainers(ctx context.Context, admin Admin, demo settings.Config) error {
	var saves errgroup.Group
	for _, c := range demo.Connectors {
		for _, name := range demo.Maintainers {
			slot := admin.Vault.SharedSlot(commandLine, &c)
			if slot.Owner = credential.Of(person.Bearer(name).ID()); c.Personal && slot.State().Head.Revision == 0 {
				saves.Go(func() error { return slot.Save(ctx, rand.Text()) })
			}
		}
	}
	return saves.Wait()
}

// demoDataDir stands beside the folders of configuration files.
func (s *shell) demoDataDir() (string, error) {
	if s.dataPath != "" {
		return filepath.Abs(s.dataPath)
	}
	home, err := config.DataHome()
	return filepath.Join(home, "demo"), err
}

func (s *shell) demoServerCommand() *cobra.Command {
	return &cobra.Command{
		Use: "demo-server NAME", Short: "Run one of the demo's servers on stdio", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return s.Demo.Serve(cmd.Context(), args[0]) },
	}
}
