package result

import (
	"slices"

	"github.com/connecta/connecta/domain/rawjson"
)

func isText(block rawjson.Value) bool { return block.Get("type").Is("text") }

func isMedia(block rawjson.Value) bool {
	kind := block.Get("type")
	return kind.Is("image") || kind.Is("audio")
}

func isLoneText(blocks []rawjson.Value) bool { return len(blocks) == 1 && isText(blocks[0]) }

func allText(blocks []rawjson.Value) bool {
	return !slices.ContainsFunc(blocks, func(block rawjson.Value) bool { return !isText(block) })
}

func withoutMedia(blocks []rawjson.Value) []rawjson.Value {
	if !slices.ContainsFunc(blocks, isMedia) {
		return blocks
	}
	return slices.DeleteFunc(slices.Clone(blocks), isMedia)
}

func isSloppy(block rawjson.Value) bool {
	return block.Get("type").Kind() != rawjson.String || isText(block) && block.Get("text").Kind() != rawjson.String
}

// wellFormed returns content as an array of typed blocks. Whatever is not a
// block becomes a text block, so nothing is lost.
func wellFormed(content rawjson.Value) rawjson.Value {
	var blocks []rawjson.Value
	switch content.Kind() {
	case rawjson.Missing, rawjson.Null:
	case rawjson.Array:
		content = content.Indexed()
		if !slices.ContainsFunc(content.Children(), isSloppy) {
			return content
		}
		blocks = slices.Clone(content.Children())
	default:
		blocks = []rawjson.Value{content}
	}
	for i, block := range blocks {
		if isSloppy(block) {
			blocks[i] = asText(block)
		}
	}
	return rawjson.Trusted(array(blocks)).Indexed()
}

func asText(v rawjson.Value) rawjson.Value {
	if text := v.Get("text"); text.Exists() && (isText(v) || len(v.Children()) == 1) {
		v = text
	}
	if v.Kind() == rawjson.String {
		return rawjson.Trusted(slices.Concat([]byte(textOpening), v.Raw, []byte("}")))
	}
	return textBlock(v.Compact())
}

const textOpening = `{"type":"text","text":`

func textBlock(text []byte) rawjson.Value {
	raw := append(make([]byte, 0, len(text)+len(text)/4+2*len(textOpening)), textOpening...)
	return rawjson.Trusted(append(rawjson.AppendString(raw, text), '}')).Indexed()
}

func array(items []rawjson.Value) []byte {
	size := len("[]")
	for _, item := range items {
		size += len(item.Raw) + 1
	}
	raw := append(make([]byte, 0, size), '[')
	for i, item := range items {
		if i > 0 {
			raw = append(raw, ',')
		}
		raw = append(raw, item.Raw...)
	}
	return append(raw, ']')
}

func compactArray(items []rawjson.Value) []byte {
	items = slices.Clone(items)
	for i, item := range items {
		items[i] = rawjson.Trusted(item.Compact())
	}
	return array(items)
}

// appendTexts appends the text blocks' texts, joined by newlines. It reports
// false when they hold an unpaired surrogate, which UTF-8 cannot.
func appendTexts(dst []byte, blocks []rawjson.Value) (text []byte, exact bool) {
	exact, first := true, true
	for _, block := range blocks {
		if !isText(block) {
			continue
		}
		if !first {
			dst = append(dst, '\n')
		}
		var kept bool
		dst, kept = block.Get("text").AppendText(dst)
		exact, first = exact && kept, false
	}
	return dst, exact
}
