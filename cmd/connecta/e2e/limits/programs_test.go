package limits

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheLimitsOfPrograms(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	server.AddTools(sized("text", text))
	connectors := "connectors: {s: {url: " + server.URL + "}}"
	s := start(t, connectors)
	field := func(path, format string) func(int) string {
		return func(size int) string {
			return when(!strings.Contains(rig.Parse(t, s.run(format, size)).At("structuredContent."+path).Text(), letters(size)), "cut")
		}
	}
	cpu := documented(t, "CPU; a worker's memory")
	const emit = `connecta.emit({type: "text", text: "a"})`
	s.hold(t, limits{
		"Source": {refusal: "invalid_args", try: func(size int) string { return s.run("%s", padded("return 1 // ~", size)) }},
		"CPU; a worker's memory": {refusal: fmt.Sprintf("more than %ds of CPU", cpu), large: true, margin: 1, try: func(seconds int) string {
			// A program sees only the wall clock, which says how much CPU it has had at most.
			return s.run(`for (const began = Date.now(); %d > %d || Date.now() - began < %[1]d * 1000;);`, seconds, cpu)
		}},
		"CPU; a worker's memory #2": {refusal: "memory", margin: 32 << 20, large: true, try: s.program(`return Array.from({length: %d >> 20}, () => new Uint8Array(1 << 20)).length`)},
		"Nested function calls":     {refusal: "executor_failed", margin: 10, try: s.program(`const down = n => n && 1 + down(n - 1); return down(%d)`)},
		"Host calls":                {refusal: "budget_exceeded", try: s.program(`for (let n = %d; n--;) await connecta.call("s.echo")`)},
		"Writes":                    {refusal: "budget_exceeded", try: s.program(`for (let n = %d; n--;) await connecta.call("s.write")`)},
		"One call's arguments":      {refusal: failed, try: s.program(`await connecta.call("s.sleep", {a: "x".repeat(%d - '["s.sleep",{"a":""}]'.length)})`)},
		"One call's value":          {refusal: "paged", margin: 32, try: s.program(`return (await connecta.call("s.text", {n: %d})).format`)},
		"`{ all: true }`; a resource": {refusal: "result_too_large",
			try: s.program(`return (await connecta.result(await connecta.call("s.text", {n: %d}), {all: true})).data.length`)},
		"The return":               {refusal: "resultId", try: s.program(`return "x".repeat(%d - 2)`)},
		"A return that is stashed": {refusal: "result_too_large", try: s.program(`return "x".repeat(%d - 2)`)},
		"Emitted text":             {refusal: "result_too_large", margin: 32, try: s.program(`await connecta.emit({type: "text", text: "x".repeat(%d)})`)},
		"Emitted blocks; bytes":    {refusal: "budget_exceeded", try: s.program(`for (let n = %d; n--;) await ` + emit)},
		"Emitted blocks; bytes #2": {refusal: "budget_exceeded", margin: 60,
			try: s.program(`await connecta.emit({type: "image", mimeType: "image/png", data: "AAAA".repeat(%d / 4)})`)},
		"Attempts to emit": {refusal: "more than 128", try: s.program(`for (let n = %d; n--;) await connecta.emit(1).catch(() => {})`)},
		"Logs":             {refusal: "cut", try: field("logs", `console.log("x".repeat(%d))`)},
		"A thrown message": {refusal: "cut", margin: 100, try: field("error.message", `throw new Error("x".repeat(%d))`)},
	})
	busy := start(t, connectors+"\nexecute: {maxHostCalls: 100}")
	busy.hold(t, limits{
		"Finished calls that a failed run lists; their outputs": {refusal: "cut", try: func(size int) string {
			return when(strings.Contains(busy.run(`for (let n = %d; n--;) await connecta.call("s.echo"); throw 1`, size), "callsTruncated"), "cut")
		}},
		"Finished calls that a failed run lists; their outputs #2": {refusal: "cut", margin: 8, try: func(size int) string {
			return when(strings.Contains(busy.run(`for (const n of [500000, %d - 500000]) await connecta.call("s.text", {n}); throw 1`, size), "dropped"), "cut")
		}},
	})
}

func TestTheLimitsOfManyPrograms(t *testing.T) {
	t.Parallel()
	until, release := context.WithCancel(t.Context())
	server := mockmcp.Start(t, mockmcp.Options{})
	server.AddTools(mockmcp.Tool{Name: "held", ReadOnly: true, Handle: held(until)})
	s, begun := start(t, "connectors: {s: {url: "+server.URL+"}}\nadmission: {code: {queueTimeoutMs: 60000}}"), 0
	var running sync.WaitGroup
	defer running.Wait()
	defer release()
	// The first ones hold too much memory to step aside.
	begin := func(count int) (counts map[string]int) {
		for ; begun < count; begun++ {
			megabytes := 0
			if begun < documented(t, "Runs at once; waiting") {
				megabytes = 40
			}
			running.Go(func() {
				s.run(`const kept = new Uint8Array(%d << 20); await connecta.call("s.held"); return kept.length`, megabytes)
			})
		}
		rig.Eventually(t, "all are counted", func() bool {
			all := s.Gateway.Client("/metrics", annToken).Metrics()
			counts = map[string]int{}
			for _, name := range []string{"waiting", "rejected_total"} {
				counts[name] = int(all[fmt.Sprintf(`connecta_queue_%s{connector="", queue="programs"}`, name)])
			}
			return server.Calls("held")+counts["waiting"]+counts["rejected_total"] == count
		})
		return counts
	}
	s.hold(t, limits{
		"Runs at once; waiting": {refusal: heldBack, large: true, try: func(size int) string { return when(begin(size)["waiting"] > 0, heldBack) }},
		"Runs at once; waiting #2": {refusal: "refused", large: true, try: func(size int) string {
			return when(begin(documented(t, "Runs at once; waiting") + size)["rejected_total"] > 0, "refused")
		}},
	})
}
