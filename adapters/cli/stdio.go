package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/bridge"
	"github.com/connecta/connecta/adapters/datadir"
)

const (
	forStdioFlag    = "for-stdio"
	anyLoopbackPort = "127.0.0.1:0"
	// linger lets a client that restarts its bridge find the same gateway.
	linger = 3 * time.Second
	// startPatience bounds the wait for a gateway to start, or to finish stopping.
	startPatience = time.Minute
)

func (s *shell) stdioCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "stdio", Short: "Speak MCP on stdio, for a client that can only start a command", Args: cobra.NoArgs}
	remote := cmd.Flags().String("url", "", "relay to this `URL` with CONNECTA_TOKEN (default: this data's gateway, started if need be)")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("url") {
			return relayToURL(cmd, *remote)
		}
		return s.relayLocally(cmd)
	}
	return cmd
}

func relay(cmd *cobra.Command, locate func(context.Context, bool) (bridge.Endpoint, error)) error {
	logger := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	return bridge.Relay(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout(), bridge.Options{Locate: locate, Logger: logger})
}

func relayToURL(cmd *cobra.Command, text string) error {
	to, err := parseAddress(text)
	if err != nil {
		return err
	}
	token, err := givenToken()
	if err != nil {
		return err
	}
	endpoint, err := to.endpoint(token)
	if err != nil {
		return err
	}
	return relay(cmd, func(context.Context, bool) (bridge.Endpoint, error) {
		return bridge.Endpoint{URL: endpoint, Token: token}, nil
	})
}

func (s *shell) relayLocally(cmd *cobra.Command) error {
	dir, err := s.dataDir()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), startPatience)
	defer cancel()
	leave, err := dir.Join(ctx)
	if err != nil {
		return fmt.Errorf("join the gateway of %s: %w", dir, err)
	}
	defer leave()
	gateway := &localGateway{shell: s, dir: dir}
	if _, err := gateway.locate(ctx, false); err != nil {
		return err
	}
	return relay(cmd, gateway.locate)
}

// localGateway is whichever process serves this data at the moment.
type localGateway struct {
	*shell
	dir datadir.Dir

	mu       sync.Mutex // guards the last gateway found, and its endpoint
	known    datadir.Running
	endpoint bridge.Endpoint
}

// locate looks in the folder each time, so that no token goes to a port that
// the gateway has left.
func (g *localGateway) locate(ctx context.Context, refused bool) (bridge.Endpoint, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	running, err := g.dir.Running()
	if err == nil && running == nil {
		running, err = g.launch(ctx)
	}
	if err != nil {
		return bridge.Endpoint{}, err
	}
	if refused || *running != g.known {
		token, err := g.localToken(ctx, g.dir, running.URL)
		if err != nil {
			return bridge.Endpoint{}, err
		}
		endpoint, err := address{base: running.URL}.endpoint(token)
		if err != nil {
			return bridge.Endpoint{}, err
		}
		g.known, g.endpoint = *running, bridge.Endpoint{URL: endpoint, Token: token}
	}
	return g.endpoint, nil
}

func (g *localGateway) launch(ctx context.Context) (*datadir.Running, error) {
	// A cancelled request must not leave a start half watched.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startPatience)
	defer cancel()
	running, err := bridge.Launch(ctx, g.dir, []string{"serve", "--" + forStdioFlag, "--config", g.configPath, "--data", string(g.dir)})
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("no gateway was ready within %v: see %s", startPatience, g.dir.Path(datadir.LogFile))
	}
	return running, err
}

// serveBridges is the gateway that a bridge starts.
func (s *shell) serveBridges(cmd *cobra.Command, run service) error {
	var reopen func()
	var watchErr error
	run.alongside = func(ctx context.Context, _ string, stop func()) {
		defer stop()
		if reopen, watchErr = datadir.Dir(run.config.DataDir).AwaitDeserted(ctx, linger); ctx.Err() != nil {
			watchErr = nil
		}
	}
	err := s.serve(cmd, run)
	if reopen != nil {
		reopen()
	}
	return errors.Join(err, watchErr)
}
