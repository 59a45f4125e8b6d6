package redact

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
)

// alphabet is what some secrets are made of. Escapes that spell anything else
// hide none of them, which spares most results a decoding.
type alphabet struct {
	ascii [2]uint64
	wide  bool
	// escapable means that some secret holds a character that JSON must escape.
	escapable bool
}

// always can spell any secret: in base64, or as a further escape.
var always = alphabetOf(`ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/-_=%\`)

func alphabetOf(secret string) (a alphabet) {
	for _, c := range []byte(secret) {
		if c >= utf8.RuneSelf {
			a.wide = true
			continue
		}
		a.ascii[c/64] |= 1 << (c % 64)
		a.escapable = a.escapable || c < ' ' || c == '"' || c == '\\'
	}
	return a
}

func (a *alphabet) include(more alphabet) {
	*a = alphabet{[2]uint64{a.ascii[0] | more.ascii[0], a.ascii[1] | more.ascii[1]}, a.wide || more.wide, a.escapable || more.escapable}
}

// matters takes a character, or one byte of one.
func (a *alphabet) matters(spelled rune) bool {
	if spelled >= utf8.RuneSelf {
		return a.wide
	}
	return (a.ascii[spelled/64]|always.ascii[spelled/64])&(1<<(spelled%64)) != 0
}

// outermost returns the escaping to undo next, if any could hide a secret.
// Backslashes go first, as URL encoding leaves none.
func (a *alphabet) outermost(text []byte, plainlyEscaped bool) escaping {
	if a.escapable || !plainlyEscaped && a.hasOptionalEscape(text) {
		if at, _, _ := backslash.next(text, 0); at >= 0 {
			return backslash
		}
	}
	for at, length, spelled := percent.next(text, 0); at >= 0; at, length, spelled = percent.next(text, at+length) {
		if a.matters(spelled) {
			return percent
		}
	}
	return unescaped
}

// hasOptionalEscape looks, at any layer, for a \u or \/ that matters. Only those
// can spell a character which JSON could have left alone.
func (a *alphabet) hasOptionalEscape(text []byte) bool {
	for at := bytes.IndexByte(text, '\\'); at >= 0 && at < len(text)-1; at++ {
		if at = skipPlainWords(text, at); text[at] != '\\' || text[at+1] != 'u' && text[at+1] != '/' {
			continue
		}
		if spelled, length := rawjson.Unescape(text[at:]); length > 0 && a.matters(spelled) {
			return true
		}
	}
	return false
}

// skipPlainWords moves towards the next \u or \/, and leaves two bytes to read. JSON held
// in a string is dense with \", which makes bytes.Index slow, so it tests eight places at a time.
func skipPlainWords(text []byte, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+10 <= len(text); at += 8 {
		opens, next := binary.LittleEndian.Uint64(text[at:])^ones*'\\', binary.LittleEndian.Uint64(text[at+1:])
		u, slash := opens|(next^ones*'u'), opens|(next^ones*'/')
		if found := ((u-ones)&^u | (slash-ones)&^slash) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}
