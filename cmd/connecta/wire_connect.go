package main

import (
	"context"
	"time"

	"github.com/connecta/connecta/adapters/connect"
	"github.com/connecta/connecta/adapters/oauthclient"
	"github.com/connecta/connecta/commands"
)

type connectParts struct{ consents *commands.Consents }

func (c *core) openConnect() {
	c.OAuth = &commands.OAuthServices{
		Issuers: oauthclient.Client{}, Store: c.state, Vault: c.Vault, People: c.People, Keys: c.ring, Logger: c.logger,
	}
}

func (g *gateway) wireConnect() {
	services := *g.OAuth
	grants := &commands.OAuthGrants{OAuthServices: services}
	g.Deployment.Grants, g.consents = grants, commands.NewConsents(services)
	g.Deployment.Consents = g.consents
	g.addFunc(grants.Close)
	g.addFunc(every(10*time.Second, func(context.Context) { grants.Forget() }))
	g.routes = append(g.routes, connect.API{Guard: g.guard, Deployment: g.Deployment, Consents: g.consents, Logger: g.logger}.Routes()...)
}
