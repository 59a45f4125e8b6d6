package rawjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// MaxDepth is the deepest nesting that ParseStrict accepts.
	MaxDepth = 128
	// maxLenientDepth is the JSON library's own limit.
	maxLenientDepth = 10_000

	// indexDepth reaches the fields of a content block in a JSON-RPC reply, so
	// that one scan serves every reader of a message.
	indexDepth = 4
)

// ErrTooDeep refuses input nested past MaxDepth.
var ErrTooDeep = fmt.Errorf("JSON is nested more than %d levels deep", MaxDepth)

var (
	errNotUTF8  = errors.New("JSON is not valid UTF-8")
	errTrailing = errors.New("unexpected data after the JSON value")
)

// Parse checks and indexes JSON from a source that we must tolerate. It
// accepts repeated keys, and replaces invalid UTF-8 with U+FFFD.
func Parse(data []byte) (Value, error) { return parseLeniently(data, indexDepth) }

// ParseDocument is Parse for a large document that is mostly passed on. It
// indexes only the members of an object at the top.
func ParseDocument(data []byte) (Value, error) {
	if bytes.HasPrefix(data, []byte("[")) {
		return parseLeniently(data, 0)
	}
	return parseLeniently(data, 1)
}

func parseLeniently(data []byte, levels int) (Value, error) {
	if !utf8.Valid(data) {
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	v, _ := scan(data, levels, false)
	if !v.Exists() {
		return v, explain(data, false)
	}
	return v, nil
}

// ParseStrict checks and indexes a caller's JSON. It refuses repeated keys,
// which two readers could resolve differently, invalid UTF-8 and deep nesting.
func ParseStrict(data []byte) (Value, error) {
	if !utf8.Valid(data) {
		return Value{}, errNotUTF8
	}
	switch v, tooDeep := scan(data, indexDepth, true); {
	case tooDeep:
		return v, ErrTooDeep
	case !v.Exists():
		return v, explain(data, true)
	default:
		return v, nil
	}
}

// Valid reports whether UTF-8 text is one JSON value that Parse would accept.
func Valid(data []byte) bool {
	v, _ := scan(data, 0, false)
	return v.Exists()
}

var scanners = sync.Pool{New: func() any { return new(scanner) }}

// scan returns the zero Value for anything but JSON. Both modes admit an unpaired
// surrogate, which JavaScript writes as an escape.
func scan(data []byte, levels int, strict bool) (v Value, tooDeep bool) {
	s := scanners.Get().(*scanner)
	if s.text, s.strict, s.maxDepth = data, strict, maxLenientDepth; strict {
		s.maxDepth = MaxDepth
	}
	if end := s.indexed(nil, 0, 0, levels); end > 0 && s.space(end) == len(data) {
		v = s.open[0]
	}
	tooDeep = s.tooDeep
	s.forget(0)
	clear(s.names)
	*s = scanner{open: s.open, names: s.names[:0]}
	if max(cap(s.open), cap(s.names)) <= 16*longArray {
		scanners.Put(s)
	}
	return v, tooDeep
}

// explain has the library say what is wrong with a text that the scan refused.
func explain(data []byte, strict bool) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(!strict))
	switch _, err := decoder.ReadValue(); {
	case errors.Is(err, io.EOF):
		return io.ErrUnexpectedEOF
	case err != nil:
		return err
	}
	return errTrailing
}
