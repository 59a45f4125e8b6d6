// Package redact removes secrets from what a downstream sends back.
//
// A Set finds any run of 8 bytes of a secret, written plainly or in base64,
// under any mix of JSON escapes and URL encoding. It is immutable and safe for
// concurrent use. It never fails: text that is too costly to check is withheld.
package redact

import (
	"slices"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
)

const (
	// Mark stands where a secret was.
	Mark = "[redacted]"
	// Withheld stands for a whole text that could not be checked.
	Withheld = "[redacted: this text could not be checked for secrets]"

	// minInText is the length from which a private argument is looked for
	// inside other text. A shorter one would blank ordinary words.
	minInText = 4
	// maxSecretBytes bounds what one call to New or With will index.
	maxSecretBytes = 256 << 10
)

// Set is the secrets that a request sent. A nil Set redacts nothing.
type Set struct {
	indexes []*index
	// whole holds sorted secrets that match only an entire value or key.
	whole []string
	alphabet
	// overloaded means that the secrets were too large to index.
	overloaded bool
	short      bool
}

// New returns the set of a connector's credentials.
func New(credentials []string) *Set {
	var long []string
	short := false
	for _, credential := range credentials {
		if utf8.RuneCountInString(credential) >= runLength {
			long = append(long, credential)
		} else if credential != "" {
			short = true
		}
	}
	set := indexed(long)
	set.short = short
	return set
}

// Short reports whether a credential was under 8 characters, and so is not matched.
func (s *Set) Short() bool { return s != nil && s.short }

// With returns a set that also holds a call's private argument values. One of
// 1 to 3 characters matches only a whole value or key.
func (s *Set) With(privateArguments []string) *Set {
	if len(privateArguments) == 0 {
		return s
	}
	var whole, long []string
	for _, value := range privateArguments {
		if utf8.RuneCountInString(value) >= minInText {
			long = append(long, value)
		} else if value != "" {
			whole = append(whole, value)
		}
	}
	private := indexed(long)
	private.whole = whole
	return Union(s, private)
}

// Union returns a set that matches whatever any of the sets does.
func Union(sets ...*Set) *Set {
	union := new(Set)
	for _, s := range sets {
		if s == nil {
			continue
		}
		for _, x := range s.indexes {
			if !slices.Contains(union.indexes, x) {
				union.indexes = append(union.indexes, x)
			}
		}
		union.whole = append(union.whole, s.whole...)
		union.include(s.alphabet)
		union.overloaded = union.overloaded || s.overloaded
		union.short = union.short || s.short
	}
	slices.Sort(union.whole)
	union.whole = slices.Compact(union.whole)
	return union
}

// Empty reports whether the set has nothing to look for.
func (s *Set) Empty() bool {
	return s == nil || len(s.indexes) == 0 && len(s.whole) == 0 && !s.overloaded
}

// Text returns text with each secret replaced by Mark. Text that is a JSON
// object, array or string stays valid JSON.
func (s *Set) Text(text string) string {
	if s.Empty() || text == "" {
		return text
	}
	if s.overloaded {
		return Withheld
	}
	data := []byte(text)
	if edits := s.inText(data, 0); len(edits) > 0 {
		return string(apply(data, edits))
	}
	return text
}

// JSON is Value for bytes that are known to be valid.
func (s *Set) JSON(raw []byte) (out []byte, changed bool) { return s.Value(rawjson.Trusted(raw)) }

// Value returns valid JSON with each secret replaced by Mark and every other
// byte kept. A matching number or boolean becomes a string. When nothing
// matches it returns v.Raw itself.
func (s *Set) Value(v rawjson.Value) (out []byte, changed bool) {
	raw := v.Raw
	if s.Empty() || len(raw) == 0 {
		return raw, false
	}
	if s.overloaded {
		return []byte(`"` + Withheld + `"`), true
	}
	if !s.suspects(raw, 0, v.PlainlyEscaped()) {
		return raw, false
	}
	if edits := s.inJSON(raw, 0); len(edits) > 0 {
		return apply(raw, edits), true
	}
	return raw, false
}
