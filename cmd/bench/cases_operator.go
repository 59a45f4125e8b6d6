package main

import (
	"context"
	"net/http"

	"github.com/connecta/connecta/fixtures/traffic"
)

// operatorCases read each route of the usual deployment, and of one with ten times as much of everything.
func operatorCases() (cases []benchCase) {
	for _, route := range []struct{ name, path, want string }{
		{"page", "/", "<script"},
		{"config", "/ui/api/config", `"service-014"`},
		{"data", "/ui/data", `"service-014"`},
		{"connector", "/ui/connectors/service-007", `"tool_12"`},
		{"activity", "/ui/api/activity?outcome=failed", `"nextCursor"`},
		{"csv", "/ui/api/activity?format=csv&since=30d", "service-001"},
		{"counts", "/ui/api/activity/counts?since=30d", `"buckets"`},
		{"past", "/ui/api/config?at=0s", `"service-014"`},
		{"matrix", "/ui/api/audit/matrix", `"tool_0"`},
		{"catalog", "/ui/api/audit/catalog", `"service-014"`},
		{"writes", "/ui/api/audit/writes", `.tool_2"`},
		{"unused", "/ui/api/audit/unused", `"team-01"`},
		{"changes", "/ui/api/audit/changes", `"rows"`},
		{"metrics", "/metrics", "connecta_"},
	} {
		get := operation{method: http.MethodGet, name: route.path, want: []string{route.want}}
		cases = append(cases, series("route-"+route.name, "`"+route.path+"`", func(times int) benchCase {
			size := map[int]traffic.Deployment{1: traffic.Usual, 10: traffic.Large}[times]
			return benchCase{callers: 2, setup: deploymentSetup(size), ours: just(get)}
		}, size{"usual", 1}, size{"large", 10})...)
	}
	return cases
}

func deploymentSetup(size traffic.Deployment) *setup {
	return &setup{start: func(ctx context.Context, s *suite) (gateway, error) {
		d, err := s.deploymentOf(ctx, size)
		if err != nil {
			return gateway{}, err
		}
		return d.listed(ctx, d.data)
	}}
}
