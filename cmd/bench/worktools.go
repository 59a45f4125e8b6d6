package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
)

// workTools are the tools that the cases call.
var workTools = catalogOf([]string{
	tool("echo", "Return the text that was sent.", true, `"text":{"type":"string"}`, "text"),
	tool("save", "Stand in for a write, and return the text that was sent.", false, `"text":{"type":"string"}`, "text"),
	tool("rows", "Return rows of 200 bytes each, as JSON text.", true, `"count":{"type":"integer","minimum":1}`, "count"),
	tool("document", "Return made-up text of a kind and size.", true, `"kind":{"type":"string"},"bytes":{"type":"integer"}`, "bytes"),
	tool("count", "Say how many tickets were sent.", true, `"items":{"type":"array","items":`+ticketSchema+`}`, "items"),
})

const ticketSchema = `{"type":"object","required":["id","title"],"properties":{"id":{"type":"string"},"number":{"type":"integer"},` +
	`"title":{"type":"string","maxLength":2000},"state":{"enum":["open","pending","solved","closed"]},"score":{"type":"number","minimum":0},` +
	`"labels":{"type":"array","items":{"type":"string"}},"closed":{"type":["string","null"]},` +
	`"comments":{"type":"array","items":{"type":"object","required":["body"],"properties":{"body":{"type":"string"},"by":{"type":"object"}}}}}}`

func tool(name, description string, isRead bool, properties, required string) string {
	return toolWith(name, description, isRead, fmt.Sprintf(`{"type":"object","properties":{%s},"required":[%q]}`, properties, required))
}

func toolWith(name, description string, isRead bool, schema string) string {
	return fmt.Sprintf(`{"name":%q,"description":%s,"annotations":{"readOnlyHint":%t},"inputSchema":%s}`, name, quote(description), isRead, schema)
}

type workArguments struct {
	document
	Text  json.RawMessage `json:"text"`
	Count int             `json:"count"`
	Items []struct{}      `json:"items"`
	// Stream asks for the answer as an event stream.
	Stream bool `json:"stream"`
}

const (
	rowBytes = 200 // with its comma
	maxRows  = 10_000
)

// rowsText is the text that the rows tool returns. Row i has amount i, from 1.
func rowsText(count int) string {
	rows := make([]string, count)
	filler := strings.Repeat("Shipped on time and paid in full. ", 6)
	for i := range rows {
		head := fmt.Sprintf(`{"id":"ord_%05d","amount":%d,"status":"paid","email":"buyer%d@example.com","tags":["web","eu"],"note":"`, i+1, i+1, i%97)
		rows[i] = head + filler[:rowBytes-len(head)-len(`"},`)] + `"}`
	}
	return `{"items":[` + strings.Join(rows, ",") + `]}`
}

// appendWork appends the members of a call's result, and reports whether the call was valid.
func appendWork(out []byte, tool string, args workArguments) ([]byte, bool) {
	switch {
	case (tool == "echo" || tool == "save") && len(args.Text) > 0 && args.Text[0] == '"':
		return append(out, content(string(args.Text))...), true
	case tool == "count":
		return append(out, content(fmt.Sprintf(`"%d items"`, len(args.Items)))...), true
	case tool == "rows" && args.Count >= 1 && args.Count <= maxRows:
		return append(out, encodedOnce(args.Count, func() string { return content(quote(rowsText(args.Count))) })...), true
	case tool == "document" && args.Bytes >= 1 && args.Bytes <= maxBodyBytes/2:
		return append(out, encodedOnce(args.document, args.result)...), true
	}
	return out, false
}

func content(quoted string) string { return `"content":[{"type":"text","text":` + quoted + `}]` }

func (d document) result() string {
	text := d.text()
	if d.Kind == structuredKind {
		return content(quote(text)) + `,"structuredContent":` + text
	}
	return content(quote(text))
}

var encoded sync.Map

// encodedOnce keeps each large answer, so that the downstream takes little from the shared cores.
func encodedOnce(key any, encode func() string) string {
	answer, _ := encoded.LoadOrStore(key, sync.OnceValue(encode))
	return answer.(func() string)()
}

// quote escapes no more than JavaScript does, in which most servers are written.
func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes
	return strings.TrimSuffix(quoted.String(), "\n")
}
