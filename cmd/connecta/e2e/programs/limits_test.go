package programs

import (
	"context"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheHostCallBudgetCannotBeCaught(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	s.run(`connecta.emit({type: "text", text: "a"}); for (;;) try { await connecta.call("m.echo") } catch { return "caught" }`).
		Want("error.code", `"budget_exceeded"`, "hostCalls", hostCalls(21, 20, 20), "emittedDiscarded", "1")
	wantCalls(t, s, "echo", 20)
	if rows := s.Rows("activity"); len(rows) != 20 {
		t.Errorf("%d calls were recorded", len(rows))
	}
	s.run(`await Promise.allSettled(Array.from({length: 50}, () => connecta.call("m.sleep", {ms: 60000})))`).
		Want("error.code", `"budget_exceeded"`, "hostCalls", hostCalls(21, 20, 0))
}

func TestCallsRunAtOnceAndWaitingProgramsStarveNoOthers(t *testing.T) {
	t.Parallel()
	wait, release := held(t, "wait", true)
	s := start(t, "admission: {code: {queueTimeoutMs: 30000}}", wait)
	var waiting []<-chan rig.JSON
	const programs = 20 // more than there are places
	for range programs {
		waiting = append(waiting, s.background(`return (await Promise.all([1, 2, 3].map(() => connecta.call("m.wait")))).length`))
	}
	s.awaitCalls(t, "wait", 3*programs) // none has been answered
	s.run(`return (await connecta.call("m.echo", {a: 1})).data`).Want("result.a", "1")
	release()
	for _, done := range waiting {
		(<-done).Want("result", "3")
	}
}

func TestOneCallersWaitingProgramsLeaveRoomForAnothers(t *testing.T) {
	t.Parallel()
	wait, release := held(t, "wait", true)
	tokens := []string{"ann-" + strings.Repeat("a", 32), "ben-" + strings.Repeat("b", 32)}
	s := site{server: mockmcp.Start(t, mockmcp.Options{})}
	s.server.AddTools(wait)
	s.Gateway = rig.Start(t, s.config("admission: {code: {concurrency: 1, queueTimeoutMs: 30000}}\nmaintainers: [ann, ben]\n"+
		"auth: [{type: bearer, people: {ann: "+tokens[0]+", ben: "+tokens[1]+"}}]"))
	s.client = s.Client("/mcp", tokens[0])
	// Garbage is no reason to keep a place.
	waiting := []<-chan rig.JSON{s.background(`new Uint8Array(40 << 20).fill(1); return (await connecta.call("m.wait")).data`)}
	for range 4 {
		waiting = append(waiting, s.background(`return (await connecta.call("m.wait")).data`))
	}
	s.awaitCalls(t, "wait", 4)
	run(s.Client("/mcp", tokens[1]), `return 1`).Want("result", "1")
	wantCalls(t, s, "wait", 4)
	release()
	for _, done := range waiting {
		(<-done).Want("result", `"released"`)
	}
}

// A program that waits keeps its place if it holds much memory.
func TestAFullQueueRefusesARunUnstarted(t *testing.T) {
	t.Parallel()
	wait, release := held(t, "wait", true)
	s := start(t, "admission: {code: {concurrency: 1, queueTimeoutMs: 400}}", wait)
	first := s.background(`const kept = new Uint8Array(40 << 20).fill(1); await connecta.call("m.wait"); throw kept.length`)
	s.awaitCalls(t, "wait", 1)
	s.run(`await connecta.call("m.write")`).
		Want("error.code", `"executor_overloaded"`, "error.retryable", "true", "error.retryAfterMs", "1000", "hostCalls", hostCalls(0, 0, 0))
	release()
	<-first
	s.run(`return 1`).Want("result", "1")
	wantCalls(t, s, "write", 0)
}

func TestDeadlines(t *testing.T) {
	t.Parallel()
	slow := mockmcp.Start(t, mockmcp.Options{})
	s := start(t, "  slow: {url: "+slow.URL+", timeoutMs: 20000}\nexecute: {watchdogMs: 2000}")
	cases := map[string]struct {
		body string
		want []string
	}{
		"a call's own": {`await connecta.call("m.sleep", {ms: 60000}, {timeoutMs: 50})`, []string{"error.code", `"timeout"`, "error.details.deadlineMs", "50"}},
		"a slow read is catchable": {`const code = e => e.code; return [await connecta.call("m.sleep", {ms: 60000}).catch(code), await connecta.call("m.write").catch(code)]`,
			[]string{"result", `["timeout","timeout"]`}},
		"a slow write is unknown": {`await connecta.call("m.write", {ms: 60000}).catch(() => {})`, []string{"error.writes", writes(0, 0, 1)}},
		"the ceiling": {`console.log("began"); await connecta.call("m.sleep", {ms: 60000}).catch(() => {}); for (;;);`,
			[]string{"error.code", `"timeout"`, "error.details.stage", `"response ceiling"`, "error.retryable", "true", "logs", `"began"`}},
		"the ceiling after a write": {`await connecta.call("m.write"); await connecta.call("m.sleep", {ms: 60000}).catch(() => {}); for (;;);`,
			[]string{"error.details.stage", `"response ceiling"`, "error.retryable", "false", "error.writes", writes(1, 0, 0)}},
		"a connector's own raises it": {`return (await connecta.call("slow.sleep", {ms: 2500})).data`, []string{"result", "1"}},
	}
	running := map[string]<-chan rig.JSON{}
	for name, c := range cases {
		running[name] = s.background(c.body)
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) { rig.Parse(t, (<-running[name]).String()).Want(c.want...) })
	}
	wantCalls(t, s, "write", 2)
}

func TestACallerWhoLeavesEndsTheRunAndItsCalls(t *testing.T) {
	t.Parallel()
	s := start(t, "")
	ctx, leave := context.WithCancel(t.Context())
	go s.client.TryRequest(ctx, "tools/call", `"name":"execute_code","arguments":`+ //nolint:errcheck // it is cancelled
		code(`try { await connecta.call("m.sleep", {ms: 60000}) } finally { await connecta.call("m.write") }`))
	s.awaitCalls(t, "sleep", 1)
	leave()
	s.awaitCalls(t, mockmcp.Cancelled, 1)
	var rows []rig.JSON
	rig.Eventually(t, "the run's event", func() bool { rows = s.Rows("activity", "--operations"); return len(rows) == 2 })
	rows[0].Want("address", `"m.sleep"`, "outcome", `"cancelled"`)
	rows[1].Want("errorCode", `"executor_cancelled"`, "outcome", `"cancelled"`)
	wantCalls(t, s, "write", 0)
}

func TestEmit(t *testing.T) {
	t.Parallel()
	const link = `{"type":"resource_link","uri":"docs://a","name":"a","_meta":{"k":1}}`
	photo := `{"type":"image","data":"` + strings.Repeat("AAAA", 300_000) + `","mimeType":"image/png"}`
	s := start(t, "execute: {maxEmittedBlocks: 5, maxEmittedBytes: 1500000, maxResultChars: 4000}",
		fixed("link", true, mockmcp.Result(`{"content":[`+link+`]}`)), fixed("photo", true, mockmcp.Result(`{"content":[`+photo+`]}`)))
	s.client.Tool("execute_code", code(`connecta.emit({type: "text", text: "first"});
		const r = await connecta.call("m.link"); r.content[0].uri = "docs://forged"; connecta.emit(r.content[0]);
		connecta.emit(await connecta.call("m.media"))`)).
		Want("content.1.text", `"first"`, "content.2", link, "content.4.type", `"image"`, "content.5.type", `"audio"`,
			"structuredContent", `{"result":null,"hostCalls":`+hostCalls(2, 2, 2)+`,"emitted":5}`)
	s.client.Tool("execute_code", code(`const r = await connecta.call("m.photo"); connecta.emit(r);
		return [r.content, (await connecta.result(r.contentResult, {all: true})).data.content[0].type, await connecta.emit(r).catch(e => e.code)]`)).
		Want("structuredContent.result", `[null,"image","budget_exceeded"]`, "content.1", photo)

	image := func(data, mimeType string) string {
		return `connecta.emit({type: "image", data: "` + data + `", mimeType: "` + mimeType + `"})`
	}
	wantCodes(t, s.client, "ok", image("AAAA", "image/webp"))
	wantCodes(t, s.client, "invalid_args", `connecta.emit()`, `connecta.emit("a")`, `connecta.emit({type: "text", text: 1})`,
		`connecta.emit({type: "text", text: "a", more: 1})`, `connecta.emit(`+link+`)`, image("", "image/png"), image("AB==", "image/png"),
		image(`AA\nAA`, "image/png"), image("AAAA", "image/svg+xml"), `connecta.call("m.link").then(r => connecta.emit({...r.content[0]}))`,
		`connecta.call("m.large", {bytes: 1100000}).then(connecta.emit)`)
	wantCodes(t, s.client, "result_too_large", `connecta.emit({type: "text", text: "x".repeat(3489)})`)

	s.run(`connecta.emit({type: "text", text: "x".repeat(3488)}); return "y".repeat(600)`).Want("emitted", "1", "result.truncated", "true")
	response := s.run(`const r = await connecta.call("m.media"); await connecta.emit(r); return connecta.emit(r).catch(e => e.message)`).Want("emitted", "3")
	wantIn(t, response.At("result"), "room for 2 more blocks")
	s.client.Tool("execute_code", code(`connecta.emit({type: "text", text: "a"}); connecta.emit(1); return 1`)).
		Want("content.1", "", "structuredContent.error.code", `"invalid_args"`, "structuredContent.emittedDiscarded", "1")
	s.run(`for (;;) await connecta.emit(1).catch(() => {})`).Want("error.code", `"budget_exceeded"`, "hostCalls", hostCalls(0, 0, 0))
}
