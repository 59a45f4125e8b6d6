package main

import (
	"slices"
	"strings"
)

var tools1k, tools10k = size{"1k", 1000}, size{"10k", 10_000}

func discoveryCases() []benchCase {
	search := series("search", "`search_tools` among this many tools", func(tools int) benchCase {
		return benchCase{setup: crowdedSetup(tools), ours: toolSearch(tools, "")}
	}, tools1k, tools10k)
	search[1].target = target{6, 3}
	return slices.Concat(search)
}

// toolSearch goes through the first generated tools, naming the service every other time.
func toolSearch(tools int, more string) workload {
	return func(n int64) operation {
		service, verb, noun := generatedTool(int(n/2) % tools)
		if n%2 == 0 {
			service = ""
		}
		query := strings.TrimSpace(verb + " " + noun + " " + service)
		return toolCall("search_tools", `{"query":"`+query+`"`+more+`}`, service+"."+verb+"_"+noun)
	}
}
