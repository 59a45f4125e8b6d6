package limits

import (
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func text(n int) mockmcp.Reply { return mockmcp.Text(letters(n)) }

// asks has a question under each key.
func asks(keys, message string) mockmcp.Reply {
	questions := strings.ReplaceAll(keys, "?", `{"method":"elicitation/create","params":{"message":"`+message+`","requestedSchema":{"type":"object","properties":{}}}}`)
	return mockmcp.Result(`{"resultType":"input_required","inputRequests":{` + questions + `}}`)
}

func TestTheLimitsOfCalls(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	fails := func(n int) mockmcp.Reply {
		return mockmcp.Result(`{"isError":true,"content":[{"type":"text","text":"` + letters(n) + `"}]}`)
	}
	badWrite, private := sized("bad_write", fails), sized("private", text)
	badWrite.ReadOnly, private.Schema = false, `{"type":"object","properties":{"key":{"type":"string","writeOnly":true}}}`
	server.AddTools(badWrite, private, sized("bad_read", fails), sized("text", text),
		mockmcp.Tool{Name: "small", ReadOnly: true, Schema: `{"type":"object","properties":{"n":{"maximum":1}}}`},
		sized("image", func(n int) mockmcp.Reply {
			return mockmcp.Result(`{"content":[` + padded(`{"type":"image","mimeType":"image/png","data":"~"}`, n) + `]}`)
		}),
		sized("layers", func(n int) mockmcp.Reply { return mockmcp.Text("%" + strings.Repeat("25", n-1) + "41") }),
		sized("inputs", func(n int) mockmcp.Reply { return asks(list(n, `"k#":?`), "Say.") }),
		sized("key", func(n int) mockmcp.Reply { return asks(`"`+letters(n)+`":?`, "Say.") }),
		sized("question", func(n int) mockmcp.Reply {
			return asks(`"k":?`, letters(n-len(asks(`"k":?`, ""))+len(mockmcp.Result(`{"resultType":"input_required","inputRequests":}`))))
		}))
	for _, count := range []int{0, 1} {
		count += documented(t, "Parts of a schema that is validated")
		schema := `{"type":"object","properties":{` + list(count-1, `"p#":{"type":"string"}`) + `}}`
		server.AddTools(mockmcp.Tool{Name: fmt.Sprint("parts", count), ReadOnly: true, Schema: schema})
	}
	s := start(t, strings.ReplaceAll(`
connectors:
  s: {url: URL, auth: {type: headers, headers: {Authorization: Bearer Kx81-pQ2v-Zm40-hT7c}}}
  keyed: {url: URL, callAdmission: {rules: [{maxConcurrency: 1, partitionKey: [args.k]}]}}
  budgeted: {url: URL, callAdmission: {rules: [{budget: {kind: rolling-window, maxCalls: 1, windowMs: 600000}, partitionKey: [args.k]}]}}
`, "URL", server.URL))
	asked, partitions := s, 0
	asked.Modern, asked.Capabilities = true, `{"elicitation":{}}`
	sent := func(result rig.JSON) string { return when(!result.At("isError").True(), "sent") }
	s.hold(t, limits{
		"Its partitions": {refusal: "rate_limited", try: func(size int) (last string) {
			for ; partitions < size; partitions++ {
				last = s.Read("budgeted.echo", fmt.Sprintf(`{"k":%d}`, partitions)).String()
			}
			return last
		}},
		"A partition key": {refusal: "partition key", try: func(size int) string { return s.Read("keyed.echo", `{"k":"`+letters(size)+`"}`).String() }},
		"Digits of a number that is validated": {refusal: "sent", try: func(size int) string {
			return sent(s.Read("s.small", `{"n":`+strings.Repeat("9", size)+`}`))
		}},
		"Parts of a schema that is validated": {refusal: "sent", large: true, try: func(size int) string {
			return sent(s.Read(fmt.Sprint("s.parts", size), `{"p0":1}`))
		}},
		"Text in a result":             {refusal: "resultId", try: s.read("s.text")},
		"Images and audio in a result": {refusal: "resultId", margin: 60, try: s.read("s.image")},
		"A server's words in the error of a read; a write": {refusal: "cut", try: func(size int) string {
			return when(!strings.Contains(s.read("s.bad_read")(size), letters(size)), "cut")
		}},
		"A server's words in the error of a read; a write #2": {refusal: "cut", try: func(size int) string {
			return when(!strings.Contains(s.Write("s.bad_write", fmt.Sprintf(`{"n":%d}`, size)).String(), letters(size)), "cut")
		}},
		"Layers of escapes in a text; a call's `writeOnly` values": {refusal: redact.Withheld, try: s.read("s.layers")},
		"Layers of escapes in a text; a call's `writeOnly` values #2": {refusal: redact.Withheld, try: func(size int) string {
			return s.Read("s.private", `{"n":5,"key":"`+strings.Repeat("k", size)+`"}`).String()
		}},
		"Input that a server asks for":    {refusal: "input_required_limit", try: asked.read("s.inputs")},
		"Input that a server asks for #2": {refusal: "input_required_limit", try: asked.read("s.key")},
		"Input that a server asks for #3": {refusal: "input_required_limit", try: asked.read("s.question")},
	})
}

func TestTheLimitsOfTheStash(t *testing.T) {
	t.Parallel()
	server := mockmcp.Start(t, mockmcp.Options{})
	server.AddTools(mockmcp.Tool{Name: "written", Handle: sized("", text).Handle}, sized("text", text))
	connectors := "connectors: {s: {url: " + server.URL + "}}"
	s := start(t, connectors+"\ncalls: {maxResultBytes: 100000}")
	s.hold(t, limits{
		"A page of a result": {refusal: "cut", try: s.program(`const size = %d, handle = await connecta.call("s.text", {n: 1100000});
			return (await connecta.result(handle, {maxBytes: size})).nextOffset < size ? "cut" : "whole"`)},
	})
	// Only writes may fill all of it.
	fill := func(count, bytes int) (last string) {
		s := start(t, connectors+"\ncalls: {maxResultBytes: 1000}")
		for range count {
			last = s.Write("s.written", fmt.Sprintf(`{"n":%d}`, bytes)).String()
		}
		return when(!strings.Contains(last, "resultId"), "lost")
	}
	hold(t, limits{
		"The stash":    {refusal: "lost", large: true, margin: 4 << 20, try: func(size int) string { return fill(size>>22, 4<<20) }},
		"The stash #2": {refusal: "lost", large: true, try: func(size int) string { return fill(size, 2000) }},
	})
}
