package rawjson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// AppendText appends a string's content to dst. It reports false when an
// unpaired surrogate had to become U+FFFD. The library would check the string
// again, and copy it by the run, which in JSON held in a string is a few bytes.
func (v Value) AppendText(dst []byte) (text []byte, exact bool) {
	if v.Kind() != String {
		return dst, true
	}
	source := v.Raw[1 : len(v.Raw)-1]
	if bytes.IndexByte(source, '\\') < 0 {
		return append(dst, source...), true
	}
	n, exact := len(dst), true
	dst = slices.Grow(dst, len(source))[:n+len(source)]
	for i := 0; i < len(source); {
		if i+word <= len(source) {
			eight := binary.LittleEndian.Uint64(source[i:])
			binary.LittleEndian.PutUint64(dst[n:], eight)
			found := bytesEqual(eight, '\\')
			if found == 0 {
				i, n = i+word, n+word
				continue
			}
			plain := bits.TrailingZeros64(found) / word
			i, n = i+plain, n+plain
		} else if source[i] != '\\' {
			dst[n], i, n = source[i], i+1, n+1
			continue
		}
		if c := shortEscapes[source[i+1]]; c != 0 {
			dst[n], i, n = c, i+2, n+1
			continue
		}
		r, length := runeAt(source, i+len(`\u`))
		exact = exact && !utf16.IsSurrogate(r)
		i, n = i+len(`\u`)+length, n+utf8.EncodeRune(dst[n:], r)
	}
	return dst[:n], exact
}

// Unescape reads the escape at the start of any text that starts with a backslash.
// Its length is zero if it is broken. An unpaired surrogate spells U+FFFD.
func Unescape(text []byte) (spelled rune, length int) {
	if len(text) > 1 && shortEscapes[text[1]] != 0 {
		return rune(shortEscapes[text[1]]), len(`\n`)
	}
	if spelled, length = runeAt(text, len(`\u`)); spelled < 0 || text[1] != 'u' {
		return 0, 0
	}
	if utf16.IsSurrogate(spelled) {
		spelled = utf8.RuneError
	}
	return spelled, len(`\u`) + length
}

// runeAt reads the digits after \u, and a second escape if the two are a pair.
// The rune is negative if there are no digits.
func runeAt(text []byte, i int) (r rune, length int) {
	const digits = 4
	if r = hexAt(text, i); utf16.IsSurrogate(r) && bytes.HasPrefix(text[i+digits:], []byte(`\u`)) {
		if pair := utf16.DecodeRune(r, hexAt(text, i+digits+len(`\u`))); pair != utf8.RuneError {
			return pair, len(`d800\udc00`)
		}
	}
	return r, digits
}

// hexAt returns the value of four digits, or -1.
func hexAt(text []byte, i int) (r rune) {
	if i+4 > len(text) {
		return -1
	}
	for _, c := range text[i : i+4] {
		r = r<<4 | rune(hexDigits[c])
	}
	return max(r, -1)
}

// hexDigits is -1 for a byte that is none, which sets every bit of a number.
var hexDigits = func() (digits [256]int8) {
	for c := range digits {
		digits[c] = int8(max(bytes.IndexByte([]byte("0123456789abcdef"), byte(c)), bytes.IndexByte([]byte("0123456789ABCDEF"), byte(c))))
	}
	return digits
}()

// unquote returns a checked string's content, without copying where it can.
func unquote(quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := Trusted(quoted).AppendText(nil)
	return text
}
