package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/config"
	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/adapters/logging"
	"github.com/connecta/connecta/domain/settings"
)

// service is one run of the gateway.
type service struct {
	config settings.Config
	// reread returns the configuration as it now stands.
	reread func() (config.File, error)
	// configPath is empty when the configuration has no file.
	configPath string
	// alongside runs once the gateway serves, until its context ends. It may
	// call stop to end the run.
	alongside func(ctx context.Context, origin string, stop func())
}

func (s *shell) serveCommand() *cobra.Command {
	var listen string
	cmd := &cobra.Command{Use: "serve", Short: "Run the gateway", Args: cobra.NoArgs}
	listenFlag(cmd, &listen)
	forStdio := cmd.Flags().Bool(forStdioFlag, false, "serve `connecta stdio`, and stop once the last has gone")
	cmd.Flags().Lookup(forStdioFlag).Hidden = true
	rollback := cmd.Flags().Bool("rollback", false, "on a shared log, apply the file even if a later one has superseded it")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reread := func() (config.File, error) {
			file, err := s.read(listen)
			if *forStdio && !file.ListenSet {
				file.Listen = anyLoopbackPort
			}
			return file, err
		}
		file, err := reread()
		if err != nil {
			return err
		}
		if !file.Log.JSON {
			warn(cmd, file.Warnings)
		} else { // so that every line is JSON
			for _, warning := range file.Warnings {
				logging.New(cmd.ErrOrStderr(), file.Log).Warn(warning)
			}
		}
		run := service{config: file.Config, reread: reread, configPath: s.configPath}
		run.config.Rollback = *rollback
		if *forStdio {
			return s.serveBridges(cmd, run)
		}
		return s.serve(cmd, run)
	}
	return cmd
}

func listenFlag(cmd *cobra.Command, listen *string) {
	cmd.Flags().StringVar(listen, "listen", "", "the `ADDR` to serve (default "+settings.DefaultListen+")")
}

// serve runs until the context ends or a signal comes. Calls under way then
// finish, unless a second signal comes.
func (s *shell) serve(cmd *cobra.Command, run service) error {
	stops, hangups := make(chan os.Signal, 2), make(chan os.Signal, 1)
	signal.Notify(stops, os.Interrupt, syscall.SIGTERM)
	signal.Notify(hangups, syscall.SIGHUP)
	// A closed log pipe must not end the gateway. Children would inherit an Ignore.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	patience, losePatience := context.WithCancel(context.WithoutCancel(cmd.Context()))
	defer losePatience()
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()

	certificate, err := httpserver.LoadCertificate(run.config.TLS)
	if err != nil {
		return err
	}
	listener, err := listen(run.config)
	if err != nil {
		return err
	}
	defer listener.Close()
	logger := logging.New(cmd.ErrOrStderr(), run.config.Log)
	gateway, err := s.Open(ctx, run.config, logger.Logger)
	if err != nil {
		return err
	}
	reloads := &reloader{service: run, gateway: gateway, logger: logger}
	reloads.remember(ctx)
	origins, err := gateway.Listen(listener, reloads.secure(certificate), reloads.reload)
	if err != nil {
		return errors.Join(err, gateway.Close(ctx))
	}
	announce(cmd.OutOrStdout(), origins, run.config)
	if isTerminal(cmd.OutOrStdout()) { // a link is a secret, so no log may keep it
		if err := offerLogin(ctx, cmd.OutOrStdout(), gateway, origins, run.config); err != nil {
			logger.Warn("no login link could be made", "error", err)
		}
	}

	var beside sync.WaitGroup
	if run.alongside != nil {
		beside.Go(func() { run.alongside(ctx, origins.Local, stop) })
	}
	go onEach(ctx, hangups, func() { _, _ = reloads.reload(patience) }) // it logs its outcome
	go onEach(patience, stops, func() {
		if ctx.Err() != nil {
			losePatience()
		}
		stop()
	})
	<-ctx.Done()
	reloads.stop()
	logger.Info("stopping once the calls under way have finished; signal again to cancel them")
	beside.Wait()
	return gateway.Close(patience)
}

// listen first looks for a gateway on the same data. That is most often what
// holds the port, and another port would not help.
func listen(config settings.Config) (net.Listener, error) {
	if err := datadir.Dir(config.DataDir).Vacant(); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen, or with listen in the file", err)
	}
	return listener, nil
}

func onEach(ctx context.Context, signals <-chan os.Signal, act func()) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			act()
		}
	}
}
