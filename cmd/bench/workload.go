package main

import (
	"strconv"
	"sync"
	"sync/atomic"
)

// operation is a request, and what its answer must and must not hold.
type operation struct {
	// method is tools/call if empty. GET is no MCP, but a request for a route.
	method string
	// name is the tool's, the resource's or the route's.
	name string
	// args is the JSON of a tool's arguments, or the members of another method's params.
	args  string
	want  []string
	never string
}

func toolCall(tool, args string, want ...string) operation {
	return operation{name: tool, args: args, want: want}
}

// workload makes the operation numbered n.
type workload func(n int64) operation

// callsMade numbers operations across the whole run, so that no subject sees one twice.
var callsMade atomic.Int64

// next's numbers all have ten digits, so none contains another.
func (w workload) next() operation { return w(1_000_000_000 + callsMade.Add(1)) }

func just(op operation) workload { return func(int64) operation { return op } }

// always repeats one operation, which is made on first use because some are large.
func always(build func() operation) workload {
	made := sync.OnceValue(build)
	return func(int64) operation { return made() }
}

// viaMeta makes the downstream's work a read of connecta's meta surface.
func viaMeta(w workload) workload { return w.via("call_tool", "") }

// via wraps each call in one of a meta-tool, which may take more arguments.
func (w workload) via(metaTool, more string) workload {
	return func(n int64) operation {
		op := w(n)
		op.name, op.args = metaTool, `{"address":"`+workConnector+"."+op.name+`","args":`+op.args+more+`}`
		return op
	}
}

func (w workload) prefixed(prefix string) workload {
	return func(n int64) operation {
		op := w(n)
		op.name = prefix + op.name
		return op
	}
}

func greeting(n int64) string { return "hello " + strconv.FormatInt(n, 10) }

func smallRead(n int64) operation { return toolCall("echo", `{"text":"`+greeting(n)+`"}`, greeting(n)) }

func smallWrite(n int64) operation {
	op := smallRead(n)
	op.name = "save"
	return op
}

// largeText is 20 KB, which is under the default result cap even once escaped.
var largeText = rowsText(100)

func largeRead(int64) operation { return toolCall("rows", `{"count":100}`, largeText) }
