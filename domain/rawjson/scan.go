package rawjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// scanner checks JSON, as it stands or as the content of a string. The library's
// decoder reads a byte at a time and cannot look inside a string, which made
// it the largest cost of a result. It still words every refusal.
//
// Each method takes a place in the text, and returns the place after what it
// read, or zero.
type scanner struct {
	text []byte
	// quoted is set while a string's content is read, in which a quote is \".
	quoted bool
	// strict refuses an object with a repeated name.
	strict   bool
	maxDepth int
	tooDeep  bool
	tally

	open  []Value  // children of the containers being indexed
	names [][]byte // of the objects being read, if strict
}

// tally counts what has been read so far.
type tally struct {
	spaces int
	// odd is how many times a backslash came before u or /.
	odd int
	// saved is how much shorter a string's content is than its escapes.
	saved int
}

// at returns zero past the end, which nothing accepts.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return 0
}

func (s *scanner) space(i int) int {
	for ; ; s.spaces++ {
		switch c := s.at(i); {
		case c == ' ' || !s.quoted && (c == '\n' || c == '\t' || c == '\r'):
			i++
		case c == '\\' && s.quoted && (s.at(i+1) == 'n' || s.at(i+1) == 't' || s.at(i+1) == 'r'):
			i, s.saved = i+2, s.saved+1
		default:
			return i
		}
	}
}

// value reads what lies so deep, and indexes so many levels of it.
func (s *scanner) value(i, depth, levels int) int {
	switch c := s.at(i); {
	case c == '"' || c == '\\' && s.at(i+1) == '"':
		return s.string(i)
	case c == '-' || c-'0' <= 9:
		return s.number(i)
	case c == '{' || c == '[':
		return s.container(i, depth+1, levels)
	case c == 't':
		return s.literal(i, "true")
	case c == 'f':
		return s.literal(i, "false")
	case c == 'n':
		return s.literal(i, "null")
	}
	if start := s.space(i); start > i {
		return s.value(start, depth, levels)
	}
	return 0
}

func (s *scanner) literal(i int, word string) int {
	if end := i + len(word); end <= len(s.text) && string(s.text[i:end]) == word {
		return end
	}
	return 0
}

func (s *scanner) container(i, depth, levels int) int {
	const toCloser = ']' - '['
	if depth > s.maxDepth {
		s.tooDeep = !s.quoted
		return 0
	}
	closer, firstChild, firstName := s.text[i]+toCloser, len(s.open), len(s.names)
	if i = s.space(i + 1); s.at(i) == closer {
		return i + 1
	}
	for ; ; i++ {
		var name []byte
		if closer == '}' {
			if name, i = s.name(i, levels > 0); i == 0 {
				return 0
			}
		} else if levels > 0 && depth > 1 && len(s.open)-firstChild == longArray {
			s.forget(firstChild)
			levels = 0
		}
		if levels > 0 {
			i = s.indexed(name, i, depth, levels-1)
		} else {
			i = s.value(i, depth, 0)
		}
		if i == 0 {
			return 0
		}
		if s.at(i) == ',' {
			continue
		}
		if s.at(i) != closer {
			i = s.space(i)
		}
		if s.at(i) == closer && (len(s.names) == firstName || s.closeNames(firstName)) {
			return i + 1
		} else if s.at(i) != ',' {
			return 0
		}
	}
}

// name reads a member's name and its colon. It gives the name only if that is wanted.
func (s *scanner) name(i int, wanted bool) (name []byte, after int) {
	if c := s.at(i); c != '"' && (c != '\\' || s.at(i+1) != '"') {
		i = s.space(i)
	}
	if after = s.string(i); after == 0 {
		return nil, 0
	}
	if wanted || s.strict {
		if name = unquote(s.text[i:after]); s.strict {
			s.names = append(s.names, name)
		}
	}
	if s.at(after) != ':' {
		if after = s.space(after); s.at(after) != ':' {
			return nil, 0
		}
	}
	return name, after + 1
}

// closeNames forgets an object's names, and reports whether they all differ.
func (s *scanner) closeNames(first int) bool {
	const few = 16
	names, distinct := s.names[first:], true
	if len(names) > few {
		slices.SortFunc(names, bytes.Compare)
		distinct = len(slices.CompactFunc(names, bytes.Equal)) == len(names)
	} else {
		for i, name := range names {
			distinct = distinct && !slices.ContainsFunc(names[:i], func(earlier []byte) bool { return bytes.Equal(earlier, name) })
		}
	}
	clear(names)
	s.names = s.names[:first]
	return distinct
}

func (s *scanner) string(i int) int {
	text := s.text
	switch {
	case !s.quoted && s.at(i) == '"':
		i++
	case s.quoted && s.at(i) == '\\' && s.at(i+1) == '"':
		i += 2
	default:
		return 0
	}
	for i > 0 {
		i = nextSpecial(text, i)
		switch c := s.at(i); {
		case c == '"' && !s.quoted:
			return i + 1
		case c != '\\':
			return 0
		case s.at(i+1) != '"':
			i = s.escape(i + 1)
		case s.quoted:
			s.saved += 2
			return i + 2
		default:
			i, s.saved = i+2, s.saved+1
		}
	}
	return 0
}

// nextSpecial finds a quote, a backslash or a control character, or else a place near the end.
func nextSpecial(text []byte, i int) int {
	for ; i+word <= len(text); i += word {
		eight := binary.LittleEndian.Uint64(text[i:])
		// With that bit flipped, a quote is the last of the control characters.
		if found := ((eight ^ ones*2 - ones*0x21) | (eight ^ ones*'\\' - ones)) &^ eight & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/word
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != '"' && text[i] != '\\' {
		i++
	}
	return i
}

// escape reads what follows a backslash, other than a quote.
func (s *scanner) escape(i int) int {
	c := s.at(i)
	if c == 'u' || c == '/' || c == '\\' && (s.at(i+1) == 'u' || s.at(i+1) == '/') {
		s.odd++
	}
	switch s.saved++; {
	case c == 'u':
		return s.numberedEscape(i + 1)
	case c == '/' || !s.quoted && shortEscapes[c] != 0:
		return i + 1
	case c == '\\':
		return s.innerEscape(i + 1)
	}
	return 0
}

// numberedEscape reads the digits after \u. Inside an inner string it gives up
// on a character that would need a second escape there.
func (s *scanner) numberedEscape(i int) int {
	r, length := runeAt(s.text, i)
	if r < 0 || s.quoted && (r < ' ' || r == '"' || r == '\\') {
		return 0
	}
	if utf16.IsSurrogate(r) {
		r = utf8.RuneError
	}
	s.saved += len("u") + length - utf8.RuneLen(r)
	return i + length
}

// innerEscape reads what follows a backslash of a string's content.
func (s *scanner) innerEscape(i int) int {
	switch c := s.at(i); {
	case c == '\\' && (s.at(i+1) == '"' || s.at(i+1) == '\\'):
		if s.saved++; s.at(i+2) == 'u' || s.at(i+2) == '/' {
			s.odd++
		}
		return i + 2
	case c == 'u' && hexAt(s.text, i+1) >= 0:
		return i + len("u0000")
	case c != '"' && c != '\\' && shortEscapes[c] != 0:
		return i + 1
	}
	return 0
}

func (s *scanner) number(i int) int {
	if s.at(i) == '-' {
		i++
	}
	if s.at(i) == '0' {
		i++
	} else {
		i = s.digits(i)
	}
	if i > 0 && s.at(i) == '.' {
		i = s.digits(i + 1)
	}
	if i > 0 && (s.at(i) == 'e' || s.at(i) == 'E') {
		if i++; s.at(i) == '+' || s.at(i) == '-' {
			i++
		}
		i = s.digits(i)
	}
	return i
}

func (s *scanner) digits(from int) int {
	i := from
	for s.at(i)-'0' <= 9 {
		i++
	}
	if i == from {
		return 0
	}
	return i
}
