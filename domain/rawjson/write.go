package rawjson

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Text is JSON that Marshal writes as it is, less its white space.
type Text = jsontext.Value

var writing = json.JoinOptions(
	json.Deterministic(true),
	jsontext.AllowInvalidUTF8(true),
	jsontext.AllowDuplicateNames(true),
	jsontext.PreserveRawStrings(true),
)

// Marshal encodes one of our own values as compact JSON, with map keys sorted.
// It panics on a value that has no JSON form, which is a programming error.
func Marshal(v any) []byte {
	data, err := json.Marshal(v, writing)
	if err != nil {
		panic(err)
	}
	return data
}

// AppendString appends text as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString[S ~string | ~[]byte](dst []byte, text S) []byte {
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}

// EscapeFunc writes the chosen characters of a text as JSON escapes.
func EscapeFunc(text string, chosen func(rune) bool) string {
	var out strings.Builder
	for _, r := range text {
		if !chosen(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}

// A word is eight bytes that are read at once. The masks have the same bits of each.
const (
	word  = 8
	ones  = 0x0101010101010101
	lows  = 0x7f * ones
	highs = 0x80 * ones
)

// Compact returns checked JSON without white space, and otherwise unchanged.
func Compact(raw []byte) []byte {
	var compact []byte
	copied, quoted := 0, false
	for i := 0; i < len(raw); {
		i, quoted = skipCompactWords(raw, i, quoted)
		for end := min(i+word, len(raw)); i < end; i++ {
			switch c := raw[i]; {
			case c == '"':
				quoted = !quoted
			case c == '\\':
				i++
			case c <= ' ' && !quoted:
				if compact == nil {
					compact = make([]byte, 0, len(raw))
				}
				compact, copied = append(compact, raw[copied:i]...), i+1
			}
		}
	}
	if compact == nil {
		return raw
	}
	return append(compact, raw[copied:]...)
}

// skipCompactWords passes the words that have no backslash and no white space
// outside a string. Quoted says whether a place is inside one.
func skipCompactWords(raw []byte, i int, quoted bool) (int, bool) {
	var carried uint64
	if quoted {
		carried = highs
	}
	for ; i+word <= len(raw); i += word {
		eight := binary.LittleEndian.Uint64(raw[i:])
		// Multiplying counts the quotes up to each byte, and an odd count is inside.
		inside := (bytesEqual(eight, '"')>>7*ones)<<7 ^ carried
		// Outside a string all is ASCII, so this sum has a high bit just for what is no space.
		solid := eight&lows + ones*(0x7f-' ')
		if ^(solid|inside)&highs|bytesEqual(eight, '\\') != 0 {
			break
		}
		carried = uint64(int64(inside) >> 63)
	}
	return i, carried != 0
}

// AppendAsString is AppendString for checked, compact JSON, in which only quotes
// and backslashes need escapes.
func AppendAsString(dst, compact []byte) []byte {
	const room = 3 * word // a word, its escapes, and the spill of the last store
	dst = append(dst, '"')
	dst = slices.Grow(dst, len(compact)+bytes.Count(compact, []byte(`"`))+bytes.Count(compact, []byte(`\`))+room)
	at, space := len(dst), dst[:cap(dst)]
	for ; len(compact) >= word; compact = compact[word:] {
		eight, out, escapes := binary.LittleEndian.Uint64(compact), (*[room]byte)(space[at:]), 0
		binary.LittleEndian.PutUint64(out[:], eight)
		// Each escape moves the rest of the word along by one.
		for found := specials(eight); found != 0; found &= found - 1 {
			bit := bits.TrailingZeros64(found) & (7 * word)
			place := (bit/word + escapes) & (2*word - 1) // which changes nothing, and spares the bounds checks
			out[place] = '\\'
			binary.LittleEndian.PutUint64(out[place+1:], eight>>bit)
			escapes++
		}
		at += word + escapes
	}
	dst = space[:at]
	for _, c := range compact {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}

func specials(eight uint64) uint64 { return bytesEqual(eight, '"') | bytesEqual(eight, '\\') }

// bytesEqual sets the high bit of each byte of a word that is c, and no other bit.
func bytesEqual(eight uint64, c byte) uint64 {
	differs := eight ^ ones*uint64(c)
	return ^(differs&lows + lows | differs | lows)
}

// Digest returns the SHA-256 of checked JSON, in hexadecimal. It ignores white
// space and the order of keys, which many writers do not keep stable.
func Digest(raw []byte) string {
	sorted := jsontext.Value(bytes.Clone(raw))
	if err := sorted.Format(jsontext.ReorderRawObjects(true)); err != nil {
		sorted = Compact(raw)
	}
	sum := sha256.Sum256(sorted)
	return hex.EncodeToString(sum[:])
}

// OneLine returns checked JSON without line breaks, for line-framed transports.
func OneLine(raw []byte) []byte {
	if bytes.IndexByte(raw, '\n') < 0 && bytes.IndexByte(raw, '\r') < 0 {
		return raw
	}
	return Compact(raw)
}
