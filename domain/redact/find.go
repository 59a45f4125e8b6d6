package redact

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/connecta/connecta/domain/rawjson"
)

// maxLayers is how many layers of escapes are undone before a text is
// withheld. Eight of JSON must always pass, and the reply's own, URL encoding
// and whatever looks like an escape in the secret itself each add to those.
const maxLayers = 16

var scratch = sync.Pool{New: func() any { return new([]byte) }}

// suspects is the quick check that nearly every result ends at. It ignores
// structure, allocates nothing, and errs only towards true.
func (s *Set) suspects(text []byte, layer int, plainlyEscaped bool) bool {
	if len(s.whole) > 0 || s.shows(text) {
		return true
	}
	e := s.outermost(text, plainlyEscaped)
	if e == unescaped {
		return false
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	for ; e != unescaped; e, layer = s.outermost(text, false), layer+1 {
		*buffer = e.undo((*buffer)[:0], text)
		if text = *buffer; layer >= maxLayers || s.shows(text) {
			return true
		}
	}
	return false
}

func (s *Set) shows(text []byte) bool {
	return slices.ContainsFunc(s.indexes, func(x *index) bool { return x.next(text, 0) >= 0 })
}

func (s *Set) isWhole(value []byte) bool {
	if len(value) > 4*minInText {
		return false
	}
	_, found := slices.BinarySearch(s.whole, string(value))
	return found
}

// inText returns the edits for one text that lies under so many layers of escapes.
func (s *Set) inText(text []byte, layer int) []edit {
	switch {
	case s.isWhole(text):
		return []edit{{0, len(text), Mark}}
	case !s.suspects(text, layer, false):
		return nil
	case layer < maxLayers && isNestedJSON(text):
		return s.inJSON(text, layer)
	}
	edits, checked := s.inProse(text, layer)
	if !checked {
		return []edit{{0, len(text), Withheld}}
	}
	return edits
}

func isNestedJSON(text []byte) bool {
	text = bytes.TrimLeft(text, " \t\r\n")
	return len(text) > 0 && strings.IndexByte(`{["`, text[0]) >= 0 && rawjson.Valid(text)
}

// inProse returns the edits for text whose structure need not be kept.
func (s *Set) inProse(text []byte, layer int) (edits []edit, checked bool) {
	e := s.outermost(text, false)
	if e == unescaped {
		return s.literal(text), true
	}
	if layer >= maxLayers {
		return nil, false
	}
	hidden, checked := s.inProse(e.undo(nil, text), layer+1)
	return merge(append(e.locate(hidden, text), s.literal(text)...)), checked
}

// inJSON returns the edits for valid JSON. Each lies inside one string, or
// replaces one number or boolean.
func (s *Set) inJSON(raw []byte, layer int) []edit {
	var edits []edit
	// A secret that is itself JSON, or was pasted in unescaped, shows only in the source.
	inSource := s.literal(raw)
	allShow := len(s.whole) == 0 && s.outermost(raw, false) == unescaped
	for scalar := range rawjson.Scalars(raw) {
		start, end := scalar.Start, scalar.End
		for len(inSource) > 0 && inSource[0].end <= start {
			inSource = inSource[1:]
		}
		if allShow && len(inSource) == 0 {
			break
		} else if allShow && inSource[0].start >= end {
			continue
		}
		source, shown := raw[start:end], within(inSource, start, end)
		if scalar.Quoted {
			for _, e := range s.inString(source, shown, layer) {
				edits = append(edits, edit{start + e.start, start + e.end, e.with})
			}
		} else if string(source) != "null" && (len(shown) > 0 || s.isWhole(source)) {
			edits = append(edits, edit{start, end, `"` + Mark + `"`})
		}
	}
	return edits
}

// inString returns the edits for a JSON string's source, given those for the
// runs that show in it undecoded.
func (s *Set) inString(source []byte, shown []edit, layer int) []edit {
	text := source
	if bytes.IndexByte(source, '\\') >= 0 {
		text = backslash.undo(nil, source)
	}
	edits := s.inText(text, layer+1)
	if len(edits)+len(shown) == 0 {
		return nil
	}
	// Nested JSON has had its own source checked, and an edit from here could
	// split its escapes. Only a secret with a backslash shows here and not there.
	if len(shown) > 0 && !s.escapable && isNestedJSON(text) {
		shown = nil
	}
	for i, e := range edits {
		if e.with != Mark {
			quoted := rawjson.AppendString(nil, e.with)
			edits[i].with = string(quoted[1 : len(quoted)-1])
		}
	}
	return merge(append(backslash.locate(edits, source), widen(shown, source)...))
}

// within returns the parts of sorted edits between start and end, counted from start.
func within(edits []edit, start, end int) []edit {
	var parts []edit
	for _, e := range edits {
		if e.start >= end || start == end {
			break
		}
		parts = append(parts, edit{max(e.start, start) - start, min(e.end, end) - start, e.with})
	}
	return parts
}
