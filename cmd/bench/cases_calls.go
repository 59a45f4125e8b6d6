package main

import (
	"fmt"
	"slices"
	"strings"
)

// smallOn is the small read of a setup.
func smallOn(behind *setup, name, about string) benchCase {
	return benchCase{name: name, about: about, setup: behind, direct: smallRead, ours: viaMeta(smallRead)}
}

func callCases() (cases []benchCase) {
	for _, surface := range []string{"meta", "native"} {
		for _, era := range [][2]string{{"legacy", legacy}, {"modern", modern}} {
			for _, c := range []benchCase{{callers: 1, target: target{1.5, 0.75}}, {callers: 32, target: target{1.5, 1}}} {
				c.name, c.about = fmt.Sprintf("small-%s-%s-%d", surface, era[0], c.callers), fmt.Sprintf("A small %s read, %.4s client", surface, era[1])
				if c.era, c.direct, c.ours = era[1], smallRead, viaMeta(smallRead); surface == "native" {
					c.path, c.ours = "/"+nativePool, c.direct.prefixed(workConnector+"__")
				}
				cases = append(cases, c)
			}
		}
	}
	crowded := smallOn(crowdedSetup(10_000), "small-10k", "A small read with 10,000 tools loaded")
	crowded.target, crowded.againstPlain = target{1.1, 1}, true
	return slices.Concat(cases, []benchCase{
		crowded,
		{
			name: "write", about: "A small write, its intent synced first", target: target{2.5, 1.5},
			direct: smallWrite, ours: workload(smallWrite).via("call_destructive_tool", ""),
		},
	}, series("arguments", "Nested arguments, validated", largeArguments, kb10, kb100, mb1))
}

func largeArguments(bytes int) benchCase {
	direct := always(func() operation {
		items := records(bytes, "")
		return toolCall("count", `{"items":[`+strings.Join(items, ",")+`]}`, fmt.Sprint(len(items), " items"))
	})
	return benchCase{callers: fewCallers, direct: direct, ours: always(viaMeta(direct).next)}
}

// streamed asks the downstream to answer with an event stream.
func streamed(w workload) workload {
	return func(n int64) operation {
		op := w(n)
		op.args = `{"stream":true,` + op.args[1:]
		return op
	}
}

func transportCases() []benchCase {
	large := func(behind *setup) func(int) benchCase {
		return func(bytes int) benchCase {
			c := wholeResult(document{jsonKind, bytes})
			c.setup = behind
			return c
		}
	}
	return slices.Concat(
		[]benchCase{{name: "sse-small", about: "The downstream answers with an event stream", direct: streamed(smallRead), ours: viaMeta(streamed(smallRead))}},
		series("sse", "The same, with large results", func(bytes int) benchCase {
			c := large(uncappedSetup)(bytes)
			c.direct = streamed(c.direct)
			c.ours = viaMeta(c.direct)
			return c
		}, kb100, mb1),
		[]benchCase{smallOn(stdioSetup, "stdio-small", "The downstream is a child, whose CPU counts")},
		series("stdio", "The same, with large results", large(stdioSetup), kb100, mb1),
		[]benchCase{smallOn(tlsSetup, "tls-small", "The downstream is behind TLS")},
		series("tls", "The same, with large results", large(tlsSetup), kb100, mb1),
		[]benchCase{smallOn(httpsSetup, "https-small", "The gateway serves TLS")},
		series("https", "The same, with large results", large(httpsSetup), kb100, mb1),
		[]benchCase{{name: "bridge-small", about: "Through `connecta stdio`, whose CPU counts", callers: 1, setup: bridgeSetup, direct: smallRead, ours: viaMeta(smallRead)}},
		series("bridge", "The same, with large results", large(bridgeSetup), kb100, mb1),
	)
}
