package rawjson

import (
	"iter"
	"slices"
)

// longArray is the length past which an array is taken for data that is only
// passed on, unless it is the value that was asked for. An index of it could be
// forty times its size.
const longArray = 128

// facts are what the scan learned of a value, each of which spares a pass over it.
type facts uint8

const (
	compact facts = 1 << iota
	plainlyEscaped
	measured
	holdsJSON
	holdsCompactJSON
)

// indexed is value for one that becomes a Value, at the end of open.
func (s *scanner) indexed(name []byte, i, depth, levels int) int {
	if s.at(i) <= ' ' {
		i = s.space(i)
	}
	v, first, before := Value{name: name}, len(s.open), s.tally
	end := s.heldJSON(i, &v)
	if end == 0 {
		if end = s.value(i, depth, levels); end == 0 {
			return 0
		}
	}
	if v.Raw = s.text[i:end:end]; s.spaces == before.spaces {
		v.facts |= compact
	}
	if s.odd == before.odd {
		v.facts |= plainlyEscaped
	}
	if v.Kind() == String {
		v.facts, v.textSize = v.facts|measured, uint32(len(v.Raw)-len(`""`)-(s.saved-before.saved))
	}
	if len(s.open) > first {
		v.children = slices.Clone(s.open[first:])
		s.forget(first)
	} else if string(v.Raw) == "{}" || string(v.Raw) == "[]" {
		v.children = []Value{}
	}
	s.open = append(s.open, v)
	return end
}

// heldJSON reads a string whose content is an object or array. Most tools answer
// so, and reading the content checks the string too.
func (s *scanner) heldJSON(i int, v *Value) int {
	if c := s.at(i + 1); s.strict || s.at(i) != '"' || c != '{' && c != '[' {
		return 0
	}
	before := s.tally
	s.quoted = true
	end := s.value(i+1, s.maxDepth-MaxDepth, 0)
	if end > 0 {
		end = s.space(end)
	}
	if s.quoted = false; end == 0 || s.at(end) != '"' {
		s.tally = before
		return 0
	}
	if v.facts = holdsJSON; s.spaces == before.spaces {
		v.facts |= holdsCompactJSON
	}
	s.spaces = before.spaces
	return end + 1
}

func (s *scanner) forget(from int) {
	clear(s.open[from:])
	s.open = s.open[:from]
}

// Compact returns the value without white space, and otherwise unchanged.
func (v Value) Compact() []byte {
	if v.facts&compact != 0 {
		return v.Raw
	}
	return Compact(v.Raw)
}

// PlainlyEscaped reports that no backslash in the value comes before u or /,
// so that escapes hide no character which could have stood as it is. It may miss.
func (v Value) PlainlyEscaped() bool { return v.facts&plainlyEscaped != 0 }

// TextSize returns the length of Text.
func (v Value) TextSize() int {
	if v.facts&measured != 0 {
		return int(v.textSize)
	}
	return len(v.Text())
}

// PlainlyHoldsJSON reports whether the value is a string whose content is an
// object or array, and whether that is compact. It may miss: when it says no,
// Valid decides.
func (v Value) PlainlyHoldsJSON() (yes, isCompact bool) {
	return v.facts&holdsJSON != 0, v.facts&holdsCompactJSON != 0
}

// Elements yields an array's elements, and reads no further than it is asked to.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		s := scanner{text: v.Raw, maxDepth: maxLenientDepth}
		for start := s.space(1); v.Kind() == Array; {
			end := s.value(start, 0, 0)
			if end == 0 || !yield(Trusted(v.Raw[start:end:end])) {
				return
			}
			start = s.space(s.space(end) + len(","))
		}
	}
}
