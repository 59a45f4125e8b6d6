package redact

import (
	"bytes"
	"encoding/hex"
	"slices"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
)

// escaping is a way to spell characters, named by the byte that opens an
// escape. Library decoders will not do here: the text is arbitrary, so broken
// escapes must pass through, and each match must map back to its source.
type escaping byte

const (
	unescaped escaping = 0
	backslash escaping = '\\'
	percent   escaping = '%'
)

// next finds the first escape at or after from: its place (or -1), its length
// and what it spells, which is a character for backslash and a byte for percent.
func (e escaping) next(text []byte, from int) (at, length int, spelled rune) {
	for at = from; ; at++ {
		skip := bytes.IndexByte(text[at:], byte(e))
		if skip < 0 {
			return -1, 0, 0
		}
		at += skip
		if e == backslash {
			spelled, length = rawjson.Unescape(text[at:])
		} else {
			spelled, length = percentEscape(text[at:])
		}
		if length > 0 {
			return at, length, spelled
		}
	}
}

func percentEscape(text []byte) (spelled rune, length int) {
	const size = len("%00")
	var b [1]byte
	if n, _ := hex.Decode(b[:], text[1:min(size, len(text))]); n == 0 {
		return 0, 0
	}
	return rune(b[0]), size
}

// undo appends text to dst with one layer of escapes decoded. As decoding
// never lengthens text, dst may be text[:0].
func (e escaping) undo(dst, text []byte) []byte {
	dst = slices.Grow(dst, len(text))
	for from := 0; ; {
		at, length, spelled := e.next(text, from)
		if at < 0 {
			return append(dst, text[from:]...)
		}
		dst = append(dst, text[from:at]...)
		if e == percent {
			dst = append(dst, byte(spelled))
		} else {
			dst = utf8.AppendRune(dst, spelled)
		}
		from = at + length
	}
}

// locate moves sorted edits of the decoded text to their places in source.
func (e escaping) locate(edits []edit, source []byte) []edit {
	at, length, spelled := e.next(source, 0)
	saved := 0 // by the escapes before at
	place := func(decoded int) int {
		for at >= 0 && at < decoded+saved {
			saved += length - 1
			if e == backslash {
				saved -= utf8.RuneLen(spelled) - 1
			}
			at, length, spelled = e.next(source, at+length)
		}
		return decoded + saved
	}
	for i := range edits {
		edits[i].start = place(edits[i].start)
		edits[i].end = place(edits[i].end)
	}
	return edits
}

// widen grows sorted edits of a JSON string's source so that none splits an escape.
func widen(edits []edit, source []byte) []edit {
	at, length, _ := backslash.next(source, 0)
	splits := func(place int) bool {
		for at >= 0 && at+length <= place {
			at, length, _ = backslash.next(source, at+length)
		}
		return at >= 0 && at < place
	}
	for i := range edits {
		if splits(edits[i].start) {
			edits[i].start = at
		}
		if splits(edits[i].end) {
			edits[i].end = at + length
		}
	}
	return edits
}
