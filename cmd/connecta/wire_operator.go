package main

import "github.com/connecta/connecta/adapters/operatorapi"

func (g *gateway) wireOperator() {
	dashboard := &operatorapi.Dashboard{Guard: g.privateGuard, Views: g.store.Views, Recall: &g.recall, History: g.history, Build: version(), Logger: g.logger}
	g.routes = append(g.routes, dashboard.Routes()...)
}
