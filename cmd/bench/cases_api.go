package main

import (
	"fmt"
	"regexp"
	"slices"
)

// apiSetup has two declared tools, and the three of a hatch without writes.
var apiSetup = &setup{start: configured(5, apiConfig)}

// apiConfig has a connector with declared tools and a hatch, and with a secret
// that the gateway must look for in every result. As a provider does, the hatch
// withholds some names and signs a cursor for its list.
func apiConfig(s *suite) object {
	read := func(name, path, argument, kind string) object {
		return object{
			"name": name, "description": "Reads " + name + ".", "annotations": object{"readOnlyHint": true}, "method": "GET", "path": path,
			"inputSchema": object{"type": "object", "properties": object{argument: object{"type": kind}}, "required": []string{argument}},
		}
	}
	return uncapped(object{
		"baseUrl": s.downstream + "/api", "openapi": s.downstream + "/api/openapi.json",
		"auth":     secretHeader(),
		"withheld": []string{"secret", "client_secret", "client_token", "password", "staff", "links.data.url"},
		"paging":   []object{{"param": "after", "items": "items", "lastItem": "id"}},
		"tools":    []object{read("echo", "/echo", "text", "string"), read("rows", "/rows/{count}", "count", "integer")},
	})
}

// apiCases read from an API what the relay reads from an MCP server.
func apiCases() []benchCase {
	smallHatch := func(n int64) operation {
		return hatchRead(`{"path":"/echo","query":{"text":"`+greeting(n)+`"}}`, greeting(n))
	}
	largeHatch := func(int64) operation { return hatchRead(`{"path":"/rows/100"}`, largeText) }
	cases := []benchCase{
		{name: "api-small", about: "A declared tool", direct: smallRead, ours: viaMeta(smallRead)},
		{name: "api-20kb", direct: largeRead, ours: viaMeta(largeRead)},
		{name: "hatch-small", about: "A hatch", direct: smallRead, ours: viaMeta(smallHatch)},
		{name: "hatch-20kb", about: "With a cursor, and a search for withheld names", direct: largeRead, ours: viaMeta(largeHatch)},
	}
	for i := range cases {
		cases[i].setup, cases[i].target = apiSetup, target{2.5, 1.5}
	}
	return slices.Concat(cases,
		series("hatch-withheld", "A name is removed from every record", withheldRead, withheldSizes...),
		series("hatch-search", "Searches this many operations", hatchSearch, operationCounts...))
}

var (
	withheldSizes   = []size{kb10, kb100, mb1}
	operationCounts = []size{tools100, tools1k}
	staffMember     = regexp.MustCompile(`,"staff":\w+`)
)

func withheldRead(bytes int) benchCase {
	d := document{jsonKind, bytes}
	return benchCase{callers: fewCallers, setup: apiSetup, direct: always(d.read), ours: viaMeta(always(func() operation {
		return hatchRead(fmt.Sprintf(`{"path":"/tickets/%d"}`, bytes), staffMember.ReplaceAllString(d.text(), ""))
	}))}
}

func hatchSearch(operations int) benchCase {
	start := configured(3, func(s *suite) object {
		return workConfig(object{"baseUrl": s.downstream + "/api", "openapi": fmt.Sprint(s.downstream, "/api/generated/", operations)}, object{})
	})
	return benchCase{setup: &setup{start: start}, ours: viaMeta(func(n int64) operation {
		service, verb, noun := generatedTool(int(n % int64(operations)))
		return toolCall(workConnector+"_api_search", `{"query":"`+verb+" "+noun+" "+service+`"}`, "/"+service+"/"+noun+"/{id}/"+verb)
	})}
}

func hatchRead(args string, want ...string) operation {
	return toolCall(workConnector+"_api_read", args, want...)
}
