package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
)

var tools100, tools1k, tools10k = size{"100", 100}, size{"1k", 1000}, size{"10k", 10_000}

// crowded is the same work among 1,000 tools and among 10,000.
func crowded(name, about string, work func(tools int) workload) []benchCase {
	return series(name, about, func(tools int) benchCase { return benchCase{setup: crowdedSetup(tools), ours: work(tools)} }, tools1k, tools10k)
}

func discoveryCases() []benchCase {
	cases := crowded("search", "`search_tools` among this many tools", func(tools int) workload { return toolSearch(tools, "%s", "") })
	cases[1].target = target{6, 3}
	cases = append(cases, crowded("search-sentence", "The query is a sentence", func(tools int) workload {
		return toolSearch(tools, "I need to %s before the quarter's audit, which tool does that?", "")
	})...)
	for _, format := range []string{"compact", "typescript", "json"} {
		cases = slices.Concat(cases,
			crowded("search-"+format, "With "+format+" schemas", func(tools int) workload { return toolSearch(tools, "%s", format) }),
			crowded("describe-"+format, "A program describes 10 tools so", func(tools int) workload { return toolDescriptions(tools, format) }))
	}
	for _, c := range []struct {
		name, about string
		op          operation
		want        string
	}{
		{"initialize", "The handshake, among this many tools", initialize, `"instructions"`},
		{"list-meta", "`tools/list` of the meta-tools", toolsList, `"search_tools"`},
	} {
		c.op.want = []string{c.want}
		cases = append(cases, crowded(c.name, c.about, func(int) workload { return just(c.op) })...)
	}
	return slices.Concat(cases,
		[]benchCase{{name: "discover", about: "`server/discover`, 2026 client", era: modern, ours: just(operation{method: "server/discover", want: []string{`"instructions"`}})}},
		series("list-native", "`tools/list` of a native pool", nativeList, tools100, tools1k))
}

// toolSearch goes through the first generated tools, naming the service every other time.
func toolSearch(tools int, phrase, schemas string) workload {
	return func(n int64) operation {
		service, verb, noun := generatedTool(int(n/2) % tools)
		if n%2 == 0 {
			service = ""
		}
		args, want := `{"query":"`+fmt.Sprintf(phrase, strings.TrimSpace(verb+" "+noun+" "+service))+`"`, []string{service + "." + verb + "_" + noun}
		if schemas != "" {
			args, want = args+`,"includeSchemas":"`+schemas+`"`, append(want, noun+"Id")
		}
		return toolCall("search_tools", args+"}", want...)
	}
}

func toolDescriptions(tools int, format string) workload {
	return func(n int64) operation {
		var addresses, want []string
		for i := range 10 {
			service, verb, noun := generatedTool((int(n%int64(tools)) + 97*i) % tools)
			addresses, want = append(addresses, `"`+service+"."+verb+"_"+noun+`"`), append(want, noun+"Id")
		}
		return program(fmt.Sprintf(`async () => connecta.describe({ addresses: [%s], format: %q })`, strings.Join(addresses, ", "), format), want...)
	}
}

var toolsList = operation{method: "tools/list"}

func nativeList(tools int) benchCase {
	list := toolsList
	service, verb, noun := generatedTool(tools - 1)
	list.want = []string{service + "_" + verb + "_" + noun}
	return benchCase{
		callers: fewCallers, setup: listSetup(tools), path: "/" + nativePool, ours: just(list),
		directPath: "/" + flatCatalog(tools), direct: just(list),
	}
}

func documentCases() []benchCase {
	const usage, heading = "skill://connecta/usage/SKILL.md", "connecta.call"
	return slices.Concat(
		[]benchCase{
			{name: "skill-usage", about: "The `skills` tool reads a built-in", ours: just(toolCall("skills", `{"name":"usage"}`, heading))},
			{name: "skill-resource", about: "`resources/read` does", ours: just(operation{method: "resources/read", name: usage, args: `"uri":"` + usage + `"`, want: []string{heading}})},
			{name: "skill-list", about: "`skills/list`", ours: just(operation{method: "skills/list", want: []string{usage}})},
		},
		series("skill-server", "A server's own skill", func(bytes int) benchCase {
			return benchCase{callers: fewCallers, setup: skillsSetup, ours: always(func() operation {
				return toolCall("skills", `{"name":"`+skillName(bytes)+`"}`, document{proseKind, bytes}.text())
			})}
		}, skillSizes...),
		series("resource", "A program reads a server's resource", func(bytes int) benchCase {
			return benchCase{callers: fewCallers, ours: always(func() operation {
				code := fmt.Sprintf(`async () => (await connecta.read("resource://%s/%s")).contents[0].text.split("\n").length`, workConnector, url.QueryEscape(skillURI(bytes)))
				return computing(code, int64(strings.Count(skillText(bytes), "\n")+1))
			})}
		}, skillSizes...))
}
