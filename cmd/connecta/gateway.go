package main

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/adapters/downstream"
	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/adapters/mcpserver"
	"github.com/connecta/connecta/adapters/sandbox"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/settings"
)

// gateway is every part of a running deployment.
type gateway struct {
	mcpserver.Commands
	core
	signInParts
	connectParts
	observeParts
	routes []web.Route
	server *httpserver.Server // nil until Listen
}

// closers undoes, in reverse, what has been opened.
type closers []func() error

func (c *closers) add(closer func() error) { *c = append(*c, closer) }

func (c *closers) addFunc(closer func()) { c.add(func() error { closer(); return nil }) }

func (c closers) close() (err error) {
	for _, closer := range slices.Backward(c) {
		err = errors.Join(err, closer())
	}
	return err
}

func openGateway(ctx context.Context, config settings.Config, logger *slog.Logger) (cli.Gateway, error) {
	g := &gateway{core: core{place: cli.PlaceOf(config), logger: logger}}
	err := g.wire(ctx, config.VaultKey)
	if err == nil {
		err = g.Apply(ctx, config)
	}
	if err != nil {
		return nil, errors.Join(err, g.close())
	}
	return g, nil
}

func (g *gateway) wire(ctx context.Context, vaultKey []byte) error {
	release, err := g.place.Dir.Claim(ctx)
	if err != nil {
		return err
	}
	g.addFunc(release)
	if err := g.open(ctx, vaultKey, true); err != nil {
		return err
	}
	if err := g.endRestoredTokens(ctx); err != nil {
		return err
	}
	state, ring := g.state, g.ring

	journal, shapes, workers := commands.NewJournal(g.store.Log, g.logger), &commands.Shapes{}, sandbox.New(sandbox.Options{})
	g.Deployment = commands.NewDeployment(commands.Services{
		Store: g.store, Confirmations: g.catalogs, Dial: g.dial, Keys: ring, Logger: g.logger, Build: version(),
	})
	g.Calls = &commands.Calls{Journal: journal, Shapes: shapes, Nonces: state, Stash: &commands.Stash{Store: state, Sealer: ring.Stash, Logger: g.logger}}
	g.Discovery, g.Skills = &commands.Discovery{Shapes: shapes}, &commands.Skills{}
	g.Programs = &commands.Programs{Sandbox: workers, Calls: g.Calls, Discovery: g.Discovery, Skills: g.Skills}
	g.wireSignIn()
	g.wireAuthServer()
	g.wireIdentity()
	g.wireConnect()
	g.wireVault()
	g.wireAPIs()
	g.wireAudit()
	g.wireOperator()
	g.wireLive()
	g.wireUI()
	g.wireRetention()
	g.wireMetrics(workers)
	g.add(journal.Close)
	g.addFunc(g.Deployment.Close)
	g.addFunc(workers.Close)
	g.addFunc(every(time.Minute, func(ctx context.Context) {
		if err := state.Reclaim(ctx); err != nil && ctx.Err() == nil {
			g.logger.Warn("expired results could not be deleted", "error", err)
		}
	}))
	return nil
}

func (g *gateway) dial(connector settings.Connector, maxReplyBytes int, notices commands.Notices) commands.Downstream {
	return downstream.New(connector, downstream.Options{
		Logger: g.logger, ClientName: "connecta", ClientVersion: version(), MaxReplyBytes: maxReplyBytes,
		OnToolsChanged: notices.ToolsChanged, OnReconnect: notices.Reconnected, OnDown: notices.Down, Token: notices.Token,
		OnChild: func(running bool) { g.countChild(connector.ID, running) },
	})
}

// every runs a task at an interval, until stop.
func every(interval time.Duration, task func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		for ticks := time.Tick(interval); ; task(ctx) {
			select {
			case <-ticks:
			case <-ctx.Done():
				return
			}
		}
	}()
	return func() { cancel(); <-done }
}

func (g *gateway) Inspect(ctx context.Context, connector string) []commands.Inspection {
	return g.Deployment.Inspect(ctx, connector)
}
