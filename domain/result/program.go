package result

import (
	"fmt"
	"unicode/utf16"

	"github.com/connecta/connecta/domain/preview"
	"github.com/connecta/connecta/domain/rawjson"
)

// HandlePlan presents something that a program's call returned.
type HandlePlan struct {
	Plan
	// Inline is the JSON to hand over when it fits.
	Inline []byte
	format string
}

// PlanCall holds the result's value to what a program gets inline. A text
// value is stashed as that text, and any other as JSON.
func (r *Result) PlanCall(o Options) HandlePlan {
	value, format := r.Value(), r.Format()
	text, exact := value, true
	if format == FormatText && len(value) > MaxInlineBytes {
		text, exact = r.joined()
	}
	if len(text) <= MaxInlineBytes {
		return HandlePlan{Plan: Plan{Fits: true}, Inline: value}
	}
	return HandlePlan{Plan: oversized(o, text, exact), format: format}
}

// PlanNativeBlocks does the same for the blocks that a program gets beside the
// value. Inline is nil when all are text. Past the limit the whole MCP result
// is stashed.
func (r *Result) PlanNativeBlocks(o Options) HandlePlan {
	switch {
	case allText(r.content.Children()):
		return HandlePlan{Plan: Plan{Fits: true}}
	case len(r.content.Raw) <= MaxInlineBytes:
		return HandlePlan{Plan: Plan{Fits: true}, Inline: r.content.Raw}
	}
	return HandlePlan{Plan: oversized(o, r.wholeJSON(), true), format: FormatJSON}
}

// Handle returns what a program gets in place of something that does not fit.
// resultID is empty when nothing was stashed.
func (p HandlePlan) Handle(resultID string, hostCallsLeft int) []byte {
	o := p.options
	hint := "The value is too large for a program and could not be retained: " + hintNarrow
	if resultID != "" {
		hint = o.opening() + fmt.Sprintf(hintKept, resultID) + o.readingAdvice("handle", len(p.text), hostCallsLeft)
	} else if o.Write {
		hint = o.unstashedHint()
	}
	return rawjson.Marshal(struct {
		Format      string `json:"format"`
		ValueFormat string `json:"valueFormat"`
		ResultID    string `json:"resultId,omitzero"`
		TotalBytes  int    `json:"totalBytes"`
		Truncated   bool   `json:"truncated"`
		Hint        string `json:"hint"`
	}{"paged", p.format, resultID, len(p.text), true, hint})
}

// ReturnPlan presents a program's return value.
type ReturnPlan struct {
	Plan
	value []byte
}

// PlanReturn holds a program's redacted return value to Surface.MaxResultChars,
// counted as JavaScript counts the length of its compact JSON.
func PlanReturn(value []byte, o Options) ReturnPlan {
	value = rawjson.Compact(value)
	if limit := o.Surface.MaxResultChars; len(value) <= limit || Characters(value) <= limit {
		return ReturnPlan{Plan{Fits: true}, value}
	}
	return ReturnPlan{oversized(o, value, true), value}
}

// Result returns the value, or past the limit a notice. resultID is empty when
// nothing was stashed.
func (p ReturnPlan) Result(resultID string) []byte {
	if p.Fits {
		return p.value
	}
	const previewBytes = 512
	o, size := p.options, len(p.value)
	n := notice{Truncated: true, TotalChars: Characters(p.value), Preview: string(preview.Head(p.value, previewBytes))}
	if resultID == "" {
		n.Hint = o.opening() + "The return value is too large to show and could not be retained. Reduce data inside the program, and return only what is needed."
		return rawjson.Marshal(n)
	}
	n.ResultID, n.TotalBytes, n.NextOffset, n.NextAction = resultID, size, new(0), o.pageAction(resultID, 0)
	if size <= o.Surface.readCeiling() {
		n.NextAction = o.Surface.wholeAction(resultID)
	}
	n.Hint = o.opening() + "The return value is too large to show. " + fmt.Sprintf(hintKept, resultID) +
		o.readingAdvice("resultId", size, o.Surface.MaxHostCalls) + " Start from nextAction."
	return rawjson.Marshal(n)
}

// Characters counts as JavaScript does.
func Characters[S string | []byte](text S) (count int) {
	for _, r := range string(text) {
		count += utf16.RuneLen(r)
	}
	return count
}
