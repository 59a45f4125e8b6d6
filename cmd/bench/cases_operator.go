package main

import (
	"context"
	"net/http"

	"github.com/connecta/connecta/fixtures/traffic"
)

// operatorCases read each route of the usual deployment, and of one with ten times as much of everything.
// History is read by the auditor, from whom no row is hidden.
func operatorCases() (cases []benchCase) {
	for _, route := range []struct{ name, reader, path, want string }{
		{"page", maintainer, "/", "<script"},
		{"config", maintainer, "/ui/api/config", `"service-014"`},
		{"data", maintainer, "/ui/data", `"service-014"`},
		{"connector", maintainer, "/ui/connectors/service-007", `"tool_12"`},
		{"activity", auditor, "/ui/api/activity?outcome=failed", `"nextCursor"`},
		{"csv", auditor, "/ui/api/activity?format=csv&since=30d", "service-001"},
		{"counts", auditor, "/ui/api/activity/counts?since=30d", `"buckets"`},
		{"past", maintainer, "/ui/api/config?at=0s", `"service-014"`},
		{"matrix", auditor, "/ui/api/audit/matrix", `"tool_0"`},
		{"catalog", auditor, "/ui/api/audit/catalog", `"service-014"`},
		{"writes", auditor, "/ui/api/audit/writes", `.tool_2"`},
		{"unused", auditor, "/ui/api/audit/unused", `"team-01"`},
		{"changes", auditor, "/ui/api/audit/changes", `"rows"`},
		{"metrics", maintainer, "/metrics", "connecta_"},
	} {
		get := operation{method: http.MethodGet, name: route.path, want: []string{route.want}}
		cases = append(cases, series("route-"+route.name, "`"+route.path+"`", func(times int) benchCase {
			size := map[int]traffic.Deployment{1: traffic.Usual, 10: traffic.Large}[times]
			// The modern era has no handshake, for which an auditor has no endpoint.
			return benchCase{callers: 2, era: modern, setup: deploymentSetup(size, route.reader), ours: just(get)}
		}, size{"usual", 1}, size{"large", 10})...)
	}
	return cases
}

func deploymentSetup(size traffic.Deployment, reader string) *setup {
	return &setup{start: func(ctx context.Context, s *suite) (gateway, error) {
		d, err := s.deploymentOf(ctx, size)
		if err != nil {
			return gateway{}, err
		}
		g, err := d.listed(ctx, d.data)
		g.token = traffic.Token(reader)
		return g, err
	}}
}
