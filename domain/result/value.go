package result

import (
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/rawjson"
)

// Format says whether Value is JSON from the tool, or its plain text.
func (r *Result) Format() string {
	if r.format == "" {
		if r.format = FormatJSON; !r.structured.Exists() && r.isAllText() && !r.textIsJSON() {
			r.format = FormatText
		}
	}
	return r.format
}

// textIsJSON reports whether the joined text blocks parse. It seldom has to decode them.
func (r *Result) textIsJSON() bool {
	if lone := r.loneText(); lone.Exists() {
		if yes, _ := lone.PlainlyHoldsJSON(); yes || strings.IndexByte(`{[\ -0123456789tfn`, lone.Raw[1]) < 0 {
			return yes
		}
	}
	text, _ := r.joined()
	return rawjson.Valid(text)
}

// loneText returns the string of the only block besides images and audio, if that is text.
func (r *Result) loneText() rawjson.Value {
	if blocks := withoutMedia(r.content.Children()); isLoneText(blocks) {
		return blocks[0].Get("text")
	}
	return rawjson.Value{}
}

// joined returns the texts of the downstream's own blocks, which are decoded once.
func (r *Result) joined() (text []byte, exact bool) {
	if r.text == nil {
		r.text, r.exact = appendTexts([]byte{}, r.content.Children())
	}
	return r.text, r.exact
}

func (r *Result) isAllText() bool {
	blocks := withoutMedia(r.content.Children())
	return len(blocks) > 0 && allText(blocks)
}

// Value returns the result unwrapped, as compact JSON with its numbers as they
// were written: the structured content; else the texts joined by newlines, as
// JSON if they parse and as a string if not; else the array of blocks, or null
// with none. Images and audio are never part of it.
func (r *Result) Value() []byte {
	blocks := withoutMedia(r.content.Children())
	switch {
	case r.structured.Exists():
		return r.compacted()
	case len(blocks) == 0:
		return []byte("null")
	case !allText(blocks):
		return compactArray(blocks)
	case r.Format() == FormatText:
		return joinedString(blocks)
	}
	text, _ := r.joined()
	if _, isCompact := r.loneText().PlainlyHoldsJSON(); isCompact {
		return text
	}
	return rawjson.Compact(text)
}

// joinedString joins texts in their escaped form, which keeps unpaired surrogates.
func joinedString(blocks []rawjson.Value) []byte {
	joined := slices.Clip(blocks[0].Get("text").Raw)
	for i, block := range blocks[1:] {
		if i == 0 {
			joined = slices.Clone(joined)
		}
		joined = append(append(joined[:len(joined)-1], `\n`...), block.Get("text").Raw[1:]...)
	}
	return joined
}

// wholeJSON returns the content and structured content as a compact MCP result.
func (r *Result) wholeJSON() []byte {
	return rawjson.Marshal(struct {
		Content    rawjson.Text `json:"content"`
		Structured rawjson.Text `json:"structuredContent,omitzero"`
	}{r.content.Raw, r.structured.Raw})
}
