package main

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"net"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/adapters/datadir"
	"github.com/connecta/connecta/adapters/httpserver"
	"github.com/connecta/connecta/adapters/mcpserver"
	"github.com/connecta/connecta/adapters/operatorapi"
	"github.com/connecta/connecta/adapters/web"
)

func (g *gateway) Listen(listener net.Listener, secure *tls.Config, reload func(context.Context) ([]string, error)) (cli.Origins, error) {
	addHeapHeadroom()
	origins, local := cli.Origins{Listener: originOf(listener, secure)}, listener
	_, config := g.Deployment.InForce()
	if err := g.observe(config); err != nil {
		return origins, err
	}
	if secure != nil || strings.HasPrefix(config.PublicURL, "https:") || !dialAddress(listener).IP.IsLoopback() {
		// Commands would need the certificate's name, or be redirected to publicUrl.
		var err error
		if local, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return origins, err
		}
	}
	origins.Local = originOf(local, nil)
	running := datadir.Running{URL: origins.Local, PID: os.Getpid(), ControlToken: rand.Text()}
	g.Deployment.Conceal("control token", running.ControlToken)
	g.Upgrader = &httpserver.Upgrader{Logger: g.logger, LocalPort: dialAddress(local).Port}
	front := g.front(operatorapi.API{
		Deployment: g.Deployment, Journal: g.Calls.Journal, ControlToken: running.ControlToken, Verifications: g.signIn.Verifications, Reload: reload,
	})
	if g.server = httpserver.Serve(local, front, g.logger); local != listener {
		g.server.Also(listener, secure)
	}
	return origins, g.place.Dir.Announce(running)
}

func (g *gateway) front(api operatorapi.API) http.Handler {
	rest := http.NewServeMux()
	rest.HandleFunc("/", web.NotFound)
	for _, route := range append(api.Routes(), g.routes...) {
		rest.Handle(route.Pattern, route.Handler)
	}
	return &httpserver.Front{
		InForce: g.Deployment.InForce, Upgrader: g.Upgrader,
		IsMCP: mcpserver.Serves, MCP: mcpserver.New(g.Commands, g.logger), Rest: web.WithSessionKey(rest),
	}
}

// dialAddress is the listener's address as a program on this machine dials it.
func dialAddress(listener net.Listener) *net.TCPAddr {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return &address
}

func originOf(listener net.Listener, secure *tls.Config) string {
	if secure != nil {
		return "https://" + dialAddress(listener).String()
	}
	return "http://" + dialAddress(listener).String()
}

func (g *gateway) LoginLink(ctx context.Context, origin, name string) (string, error) {
	return g.Links.Mint(ctx, origin, name)
}

// Close keeps listening while it drains, so that a caller hears why it is
// refused and /ready can say so.
func (g *gateway) Close(ctx context.Context) error {
	const lastWords = 2 * time.Second
	if g.server != nil {
		g.Deployment.Requests.Drain(ctx)
		replies, cancel := context.WithTimeout(ctx, lastWords)
		defer cancel()
		if g.server.Shutdown(replies) != nil {
			g.server.Close() // this cancels the calls that remain
			records, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastWords)
			defer cancel()
			g.Deployment.Close()
			g.Deployment.Requests.Drain(records)
		}
	}
	return g.close()
}
