package main

import (
	"fmt"
	"slices"
	"sync"
)

func programCases() []benchCase {
	reduce := series("program-reduce", "Adds up a field of three results of this size", func(bytes int) benchCase {
		return benchCase{callers: fewCallers, ours: reducingProgram(bytes / rowBytes)}
	}, kb100, mb1)
	reduce[0].target = target{155, 70}
	return slices.Concat(
		[]benchCase{{name: "program-trivial", about: "Returns a number, with new text each time", ours: trivialProgram, target: target{6, 3}}},
		reduce,
		series("program-group", "Filters, groups and sorts nested JSON of this size", groupingProgram, kb100, mb1),
		series("program-calls", "Makes this many small calls, one after another", callingProgram, size{"2", 2}, size{"20", 20}),
	)
}

const programTool = "execute_code"

func program(code string, want ...string) operation {
	return toolCall(programTool, `{"code":`+quote(code)+`}`, want...)
}

// computing is a program that must return a number.
func computing(code string, result int64) operation {
	return program(code, fmt.Sprint(`"result":`, result))
}

func trivialProgram(n int64) operation { return computing(fmt.Sprintf("async () => %d", n), n) }

// reducingProgram adds up the amounts of three results of about this many rows.
func reducingProgram(rows int) workload {
	sum := int64((rows-1)*rows/2 + rows*(rows+1)/2 + (rows+1)*(rows+2)/2)
	return func(n int64) operation {
		return computing(fmt.Sprintf(`async () => {
  const pages = await Promise.all([%d, %d, %d].map(count => connecta.call("%s.rows", { count })));
  return pages.flatMap(page => page.data.items).reduce((sum, row) => sum + row.amount, %d);
}`, rows-1, rows, rows+1, workConnector, n), n+sum)
	}
}

// groupingProgram counts records by way of groups, so the answer is known.
func groupingProgram(bytes int) benchCase {
	count := sync.OnceValue(func() int64 { return int64(len(records(bytes, ""))) })
	return benchCase{callers: fewCallers, ours: func(n int64) operation {
		return computing(fmt.Sprintf(`async () => {
  const { data } = await connecta.call("%s.document", { kind: "json", bytes: %d });
  const groups = {};
  for (const ticket of data.items.filter(t => t.comments.every(c => c.body.length > 0))) {
    (groups[ticket.author.name.toLowerCase() + "/" + ticket.state] ??= []).push({ id: ticket.id, score: ticket.score });
  }
  return Object.values(groups).map(group => group.sort((a, b) => b.score - a.score)).reduce((sum, group) => sum + group.length, %d);
}`, workConnector, bytes, n), n+count())
	}}
}

func callingProgram(calls int) benchCase {
	return benchCase{callers: fewCallers, ours: func(n int64) operation {
		return computing(fmt.Sprintf(`async () => {
  let last = %d;
  for (let i = 0; i < %d; i++) last = (await connecta.call("%s.echo", { text: String(last + 1) })).data;
  return last;
}`, n, calls, workConnector), n+int64(calls))
	}}
}
