// Package cli is the connecta command line.
package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/adapters/signin"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

const defaultConfig = "connecta.yaml"

// App is what the commands need wired for them.
type App struct {
	Version string
	// Open starts a gateway on a configuration's data folder, which it claims.
	Open func(ctx context.Context, config settings.Config, logger *slog.Logger) (Gateway, error)
	// OpenHistory opens the read models of some data, served or not.
	OpenHistory func(ctx context.Context, place Place) (history History, release func() error, err error)
	// OpenAdmin opens a data folder to change it, served or not.
	OpenAdmin func(ctx context.Context, config settings.Config) (admin Admin, release func() error, err error)
	// UseLog opens the log alone, which needs no vault key.
	UseLog func(ctx context.Context, place Place, use func(event.Log) error) error
	// CopyStore fills an empty store with another's log, vault and sessions.
	CopyStore func(ctx context.Context, from, to Place, progress commands.Progress) error
	// MarkRestored says whether the next gateway on a store ends the tokens that it was filled with.
	MarkRestored func(ctx context.Context, place Place, endTokens bool) error
	// Confinement names what holds a program's worker on this machine.
	Confinement func() string
	Demo        Demo
}

// Gateway is a running deployment.
type Gateway interface {
	// Listen begins serving HTTP, over TLS unless secure is nil, and tells commands where.
	Listen(listener net.Listener, secure *tls.Config, reload func(context.Context) (warnings []string, err error)) (Origins, error)
	Apply(ctx context.Context, config settings.Config) error
	// LoginLink makes a one-use link for the owner or a bearer person.
	LoginLink(ctx context.Context, origin, name string) (string, error)
	Inspect(ctx context.Context, connector string) []commands.Inspection
	// Close lets the calls under way finish, unless the context ends first.
	Close(ctx context.Context) error
}

// Origins are where this machine reaches a gateway.
type Origins struct {
	// Listener is the configured address.
	Listener string
	// Local is cleartext on loopback. It is Listener, if that is both.
	Local string
}

// Admin is the changes that a command can make beside a gateway.
type Admin struct {
	Tokens *commands.Tokens
	People *commands.People
	Vault  *commands.Vault
	OAuth  *commands.OAuthServices
	Pins   *commands.Pins
	Links  *signin.Links
}

// Demo is the built-in sample deployment.
type Demo struct {
	Config  func(executable string) settings.Config
	Serve   func(ctx context.Context, name string) error
	Trickle func(ctx context.Context, origin, ownerToken string, issue func(agent string) (token string, err error))
}

// shell is the state that every command shares.
type shell struct {
	App
	configPath string
	dataPath   string
}

// New returns the root command.
func New(app App) *cobra.Command {
	s := &shell{App: app}
	root := &cobra.Command{
		Use: "connecta", Short: "One MCP endpoint for all your MCP servers", Version: app.Version,
		SilenceUsage: true, SilenceErrors: true,
	}
	root.PersistentFlags().StringVar(&s.configPath, "config", defaultConfig, "the configuration `FILE`, or an MCP client's own")
	root.PersistentFlags().StringVar(&s.dataPath, "data", "", "the data `DIR` (default: the file's dataDir, or a folder of its own)")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		s.serveCommand(), s.demoCommand(), s.demoServerCommand(), s.initCommand(), s.checkCommand(),
		s.toolsCommand(), s.activityCommand(), s.auditCommand(), s.reloadCommand(), s.stdioCommand(), s.doctorCommand(), versionCommand(),
	)
	root.AddCommand(slices.Concat(s.identityCommands(), s.signInCommands(), s.vaultCommands(), s.projectionCommands(), s.catalogCommands(), s.logCommands())...)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.InitDefaultCompletionCmd()
	eachCommand(root, s.completer().attach)
	eachCommand(root, explainArguments)
	return root
}

// load reads the configuration, and prints its warnings.
func (s *shell) load(cmd *cobra.Command) (config.File, error) {
	file, err := s.read("")
	warn(cmd, file.Warnings)
	return file, err
}

func (s *shell) read(listen string) (config.File, error) {
	file, err := config.Load(s.configPath, config.Options{Listen: listen, DataDir: s.dataPath})
	return file, explainMissing(err)
}

func explainMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w\nRun this in the folder of your connecta.yaml, or name a file with --config. "+
			"With none yet, run `connecta init` or `connecta demo`", err)
	}
	return err
}

// dataDir finds the data folder without needing the file's secrets.
func (s *shell) dataDir() (datadir.Dir, error) {
	if s.dataPath != "" {
		return datadir.Dir(s.dataPath), nil
	}
	dir, err := config.DataDirOf(s.configPath)
	return datadir.Dir(dir), explainMissing(err)
}

func warn(cmd *cobra.Command, warnings []string) {
	for _, warning := range warnings {
		cmd.PrintErrln("warning:", printable(warning))
	}
}

// PrintError shows a command's failure. It may quote a file or a server, so it
// cannot send a terminal escapes.
func PrintError(cmd *cobra.Command, err error) {
	cmd.PrintErr("connecta: ")
	for line := range strings.SplitSeq(strings.ReplaceAll(err.Error(), "\n\t", "\n  "), "\n") { // cobra indents its suggestions
		cmd.PrintErrln(printable(line))
	}
}
