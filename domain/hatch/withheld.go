package hatch

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/rawjson"
)

// withheld is a sieve that removes each value whose path ends in one of some paths.
type withheld struct {
	paths [][]string
	// begun holds what is left of those paths whose beginning led here.
	begun [][]string
	root  *withheld
	// marks are the paths' last names, in quotes.
	marks [][]byte
	// endings has a bit for the hash of each mark's last bytes.
	endings [4]uint64
	// unusual is set when a name is one letter, has a colon, or could be spelt with a short escape.
	unusual bool
}

func newWithheld(paths []string) *withheld {
	w := new(withheld)
	for _, path := range paths {
		names := splitField(path)
		w.paths, w.marks = append(w.paths, names), append(w.marks, []byte(`"`+names[len(names)-1]+`"`))
		ending := endingOf(w.marks[len(w.marks)-1])
		w.endings[ending/64] |= 1 << (ending % 64)
		w.unusual = w.unusual || len(names[len(names)-1]) < 2 || strings.ContainsAny(path, ":/\\\"\b\f\n\r\t")
	}
	w.root = w
	return w
}

func (w *withheld) member(name []byte) (sieve, bool) {
	var begun [][]string
	for _, paths := range [...][][]string{w.root.paths, w.begun} {
		for _, path := range paths {
			if path[0] != string(name) {
				continue
			}
			if len(path) == 1 {
				return nil, false
			}
			begun = append(begun, path[1:])
		}
	}
	if begun == nil {
		return w.root, true
	}
	return &withheld{begun: begun, root: w.root}, true
}

// from returns checked JSON without the withheld values.
func (w *withheld) from(data rawjson.Value) rawjson.Value {
	if len(w.paths) == 0 || !w.mayBeIn(data) {
		return data
	}
	return rawjson.Trusted(prune(data.Raw, w))
}

// mayBeIn spares most answers the pruning. It looks only before colons.
func (w *withheld) mayBeIn(v rawjson.Value) bool {
	data := v.Raw
	if w.unusual || !v.PlainlyEscaped() && hasEscapedName(data) {
		return true
	}
	for {
		colon := bytes.IndexByte(data, ':')
		if colon < 0 {
			return false
		}
		before := data[:colon]
		for len(before) > 0 && before[len(before)-1] <= ' ' {
			before = before[:len(before)-1]
		}
		if ending := endingOf(before); w.endings[ending/64]&(1<<(ending%64)) != 0 &&
			slices.ContainsFunc(w.marks, func(mark []byte) bool { return bytes.HasSuffix(before, mark) }) {
			return true
		}
		data = data[colon+1:]
	}
}

// hasEscapedName looks for a \u in a string that a colon follows. In a value it hides no name.
func hasEscapedName(data []byte) bool {
	for p := (pruner{in: data}); ; {
		escape := bytes.Index(data[p.at:], []byte(`\u`))
		if escape < 0 {
			return false
		}
		p.at += escape
		if p.passString(); bytes.HasPrefix(bytes.TrimLeft(data[p.at:], " \t\r\n"), []byte(":")) {
			return true
		}
	}
}

// endingOf hashes the last four bytes of a text.
func endingOf(text []byte) uint8 {
	if len(text) < 4 {
		return 0
	}
	return uint8(binary.LittleEndian.Uint32(text[len(text)-4:]) * 0x9E3779B1 >> 24)
}

// splitField reads a dot path, in which a[].b is a.b.
func splitField(path string) []string {
	return strings.Split(strings.TrimPrefix(strings.ReplaceAll(path, "[]", ""), "."), ".")
}
