package main

import (
	"github.com/connecta/connecta/adapters/auditapi"
	"github.com/connecta/connecta/projections/audit"
)

func (g *gateway) wireAudit() {
	api := auditapi.API{
		Guard: g.privateGuard, Source: audit.Source{History: g.history, Memory: &audit.Memory{Now: g.store.Views, Recall: &g.recall}},
		Definitions: g.catalogs.Definitions, Logger: g.logger,
	}
	g.routes = append(g.routes, api.Routes()...)
}
