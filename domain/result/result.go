// Package result turns a downstream's tool result into what an agent sees:
// redacted, unwrapped, held to a size cap, and readable in pages past it.
//
// Everything here is pure. Where a result must be stashed, a Plan says what to
// store, the caller stores it, and the Plan presents it under the stored id.
package result

import (
	"errors"
	"slices"

	"github.com/connecta/connecta/domain/preview"
	"github.com/connecta/connecta/domain/rawjson"
)

// The formats of an unwrapped value.
const (
	FormatJSON = "json"
	FormatText = "text"
)

// ErrMalformed refuses a tool result that is not a JSON object.
var ErrMalformed = errors.New("the tool result is not a JSON object")

// Result is one tool result. It points into the reply it was parsed from and
// remembers what it has worked out, so it is not safe for concurrent use.
type Result struct {
	envelope   rawjson.Value
	content    rawjson.Value // an indexed array of objects that each have a type
	structured rawjson.Value // structuredContent, or the legacy toolResult

	findings
}

// findings are worked out when they are first wanted.
type findings struct {
	format  string
	size    int
	text    []byte // the text blocks, joined
	exact   bool   // text lost no unpaired surrogate
	compact []byte // structured without white space
}

// Parse reads a CallToolResult. Content that is missing, or is not a list of
// blocks, is put into that form so that any client can read it.
func Parse(v rawjson.Value) (*Result, error) {
	if v.Kind() != rawjson.Object {
		return nil, ErrMalformed
	}
	v = v.Indexed()
	r := &Result{envelope: v, content: wellFormed(v.Get("content")), structured: v.Get("toolResult")}
	if !r.structured.Exists() {
		r.structured = v.Get("structuredContent")
	}
	// Some servers write every absent field as null.
	if r.structured.Kind() == rawjson.Null && r.hasText() {
		r.structured = rawjson.Value{}
	}
	return r, nil
}

// IsError reports whether the tool said that it failed.
func (r *Result) IsError() bool { return r.envelope.Get("isError").True() }

// InputRequired reports whether the tool asks for input in place of answering.
func (r *Result) InputRequired() bool { return r.envelope.Get("resultType").Is("input_required") }

// InputRequests returns what the tool asks for. Redact leaves it as it came.
func (r *Result) InputRequests() rawjson.Value { return r.envelope.Get("inputRequests") }

// RequestState returns the state to send back with the input. Redact leaves it as it came.
func (r *Result) RequestState() rawjson.Value { return r.envelope.Get("requestState") }

// ErrorText returns a failed tool's own words. Past maxBytes they are cut on a
// character and end with an ellipsis. Redact first: a cut can split a secret.
func (r *Result) ErrorText(maxBytes int) string {
	text, _ := appendTexts(nil, r.blocks())
	if len(text) > maxBytes {
		return string(preview.Head(text, maxBytes)) + "…"
	}
	return string(text)
}

// Content returns the content array for mcp mode. Structured content that came
// with no text block gains one.
func (r *Result) Content() []byte {
	switch {
	case !r.needsText():
		return r.content.Raw
	case len(r.content.Children()) > 0:
		return array(r.blocks())
	}
	return append(rawjson.AppendAsString([]byte("["+textOpening), r.compacted()), "}]"...)
}

// Size is the number of bytes that the cap counts in mcp mode: a lone text
// block's text, or else the compact JSON of all blocks but images and audio.
func (r *Result) Size() int {
	if r.size > 0 {
		return r.size
	}
	switch lone := r.loneText(); {
	case lone.Exists():
		r.size = lone.TextSize()
	case r.onlyStructured():
		r.size = len(r.compacted())
	default:
		for _, block := range withoutMedia(r.blocks()) {
			r.size = max(r.size, len("[")) + len(block.Compact()) + len(",")
		}
	}
	return r.size
}

// onlyStructured reports structured content with nothing beside it but images and audio.
func (r *Result) onlyStructured() bool {
	return r.needsText() && len(withoutMedia(r.content.Children())) == 0
}

func (r *Result) hasText() bool { return slices.ContainsFunc(r.content.Children(), isText) }

func (r *Result) needsText() bool { return r.structured.Exists() && !r.hasText() }

// blocks returns the blocks of Content.
func (r *Result) blocks() []rawjson.Value {
	blocks := r.content.Children()
	if r.needsText() {
		return append(slices.Clip(blocks), textBlock(r.compacted()))
	}
	return blocks
}

func (r *Result) compacted() []byte {
	if r.compact == nil {
		r.compact = r.structured.Compact()
	}
	return r.compact
}
