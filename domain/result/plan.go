package result

import (
	"slices"

	"github.com/connecta/connecta/domain/preview"
	"github.com/connecta/connecta/domain/rawjson"
)

// Plan is the verdict on a result's size.
type Plan struct {
	// Fits means that the result is shown whole.
	Fits bool
	// Stash is the UTF-8 text to store. It is nil when the result fits, or when
	// it holds an unpaired surrogate and so cannot be stored as it is.
	Stash []byte

	options Options
	text    []byte // what was measured, when the result does not fit
}

func oversized(o Options, text []byte, exact bool) Plan {
	plan := Plan{options: o, text: text}
	if exact {
		plan.Stash = text
	}
	return plan
}

// ContentPlan presents a direct call's result in mcp mode.
type ContentPlan struct {
	Plan
	result *Result
	// blocks are those of the result's Content, where it does not fit.
	blocks []rawjson.Value
	// lone means that the stashed text is one block's text, not a JSON array of blocks.
	lone bool
}

// PlanContent holds the result to its cap in mcp mode.
func (r *Result) PlanContent(o Options) ContentPlan {
	mediaFits := r.mediaBytes() <= o.MaxMediaBytes
	// Nothing counts for more than its source, which saves measuring most results.
	if mediaFits && (!r.needsText() && len(r.content.Raw) <= o.MaxBytes || r.Size() <= o.MaxBytes) {
		return ContentPlan{Plan: Plan{Fits: true}, result: r}
	}
	if mediaFits && r.onlyStructured() {
		// The notice takes the text block's place, so that need not be written.
		blocks := append(slices.Clip(r.content.Children()), textBlock(nil))
		return ContentPlan{Plan: oversized(o, r.compacted(), true), result: r, blocks: blocks, lone: true}
	}
	blocks := r.blocks()
	counted := blocks
	if mediaFits {
		counted = withoutMedia(blocks)
	}
	if isLoneText(counted) {
		text, exact := r.joined()
		return ContentPlan{Plan: oversized(o, text, exact), result: r, blocks: blocks, lone: true}
	}
	return ContentPlan{Plan: oversized(o, compactArray(counted), true), result: r, blocks: blocks}
}

// OnlyJSON returns the compact JSON of a result that fits and has nothing but
// structured content, and otherwise nil. Content would be one text block of it.
func (p ContentPlan) OnlyJSON() []byte {
	if r := p.result; p.Fits && r.needsText() && len(r.content.Children()) == 0 {
		return r.compacted()
	}
	return nil
}

// Content returns the content array. Past the cap, one text block stands in
// for all but the images and audio: a notice on its first line, then what is
// shown. resultID is empty when nothing was stashed.
func (p ContentPlan) Content(resultID string) []byte {
	if p.Fits {
		return p.result.Content()
	}
	blocks := p.blocks
	passed, place := passMedia(blocks, p.options.MaxMediaBytes)
	text, sampled := p.sample(resultID, blocks)
	if !sampled {
		text = p.firstBytes(resultID, blocks)
	}
	return array(slices.Insert(passed, place, textBlock(text)))
}

func (p ContentPlan) firstBytes(resultID string, blocks []rawjson.Value) []byte {
	var shown []byte
	offset := 0
	if p.lone {
		shown = preview.Head(p.text, p.options.MaxBytes)
		offset = len(shown)
	} else if resultID == "" || allText(withoutMedia(blocks)) {
		texts, _ := appendTexts(nil, blocks)
		shown = preview.Head(texts, p.options.MaxBytes)
	}
	n := p.notice(resultID, offset)
	if !p.lone && resultID != "" {
		n.Hint += hintBlocks
	}
	if len(shown) == 0 {
		return rawjson.Marshal(n)
	}
	return n.above(shown)
}

// sample returns a preview with its notice, where a program can get at the rest.
func (p ContentPlan) sample(resultID string, blocks []rawjson.Value) (text []byte, ok bool) {
	o := p.options
	if resultID == "" || o.Write || !isLoneText(blocks) || !o.canLoop(len(p.text), o.Surface.MaxHostCalls) {
		return nil, false
	}
	n := notice{Truncated: true, ResultID: resultID, TotalBytes: len(p.text), NextOffset: new(0)}
	if p.result.onlyStructured() || p.result.textIsJSON() {
		rows, ok := preview.OfRows(p.text)
		if !ok {
			return nil, false
		}
		n.Rows, n.Hint, n.NextAction = &rows, o.rowsHint(rows), o.Surface.rowsAction(resultID, rows.Accessor)
		text = n.above(rows.Body)
	} else {
		ends, ok := preview.OfText(p.text)
		if !ok {
			return nil, false
		}
		n.Text, n.Hint, n.NextAction = &ends, o.textHint(), o.Surface.linesAction(resultID)
		text = n.above(ends.Body)
	}
	return text, len(text) <= o.MaxBytes
}

// ValuePlan presents a direct call's result in value mode.
type ValuePlan struct {
	Plan
	result *Result
	value  []byte
}

// PlanValue holds the result to its cap in value mode. When the images and
// audio are past their limit, the whole MCP result is stashed to keep them.
func (r *Result) PlanValue(o Options) ValuePlan {
	plan := ValuePlan{Plan: Plan{Fits: true, options: o}, result: r, value: r.Value()}
	if r.mediaBytes() > o.MaxMediaBytes {
		plan.Plan = oversized(o, r.wholeJSON(), true)
	} else if len(plan.value) > o.MaxBytes {
		plan.Plan = oversized(o, plan.value, true)
	}
	return plan
}

// Data returns the envelope's data: the value, or past the cap a notice.
// resultID is empty when nothing was stashed.
func (p ValuePlan) Data(resultID string) []byte {
	if p.Fits {
		return p.value
	}
	n := p.notice(resultID, 0)
	if resultID == "" {
		n.Preview = string(preview.Head(p.value, p.options.MaxBytes))
	}
	return rawjson.Marshal(n)
}

// Media returns the image and audio blocks that follow the envelope's text block.
func (p ValuePlan) Media() []rawjson.Value {
	passed, _ := passMedia(p.result.content.Children(), p.options.MaxMediaBytes)
	return passed
}

func (r *Result) mediaBytes() int {
	size := 0
	for _, block := range r.content.Children() {
		if isMedia(block) {
			size += len(block.Raw)
		}
	}
	return size
}

// passMedia returns the images and audio that fit in room, and how many of
// them precede the first block that does not pass.
func passMedia(blocks []rawjson.Value, room int) (passed []rawjson.Value, place int) {
	for i, block := range blocks {
		if isMedia(block) && len(block.Raw) <= room {
			passed, room = append(passed, block), room-len(block.Raw)
			if place == i {
				place++
			}
		}
	}
	return passed, place
}
