// Package rawjson reads JSON without rewriting it, so that numbers, key order
// and unknown fields cross the gateway as they were sent.
//
// A Value points into the bytes it was parsed from. Callers must not change
// those bytes, and may share a Value between goroutines.
package rawjson

import (
	"strconv"
)

// Kind is a JSON type.
type Kind byte

// The kinds of a Value. Missing is the kind of the zero Value.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

// Value is one checked JSON value. The zero Value stands for an absent one.
type Value struct {
	// Raw is the value as written, without surrounding space.
	Raw []byte

	name     []byte  // unquoted, when the value is an object member
	children []Value // nil until a container has been indexed
	textSize uint32  // of a string that has been measured
	facts    facts
}

// Trusted wraps JSON that is known to be valid, such as the Raw of a Value.
func Trusted(raw []byte) Value { return Value{Raw: raw} }

// Kind reports the value's JSON type.
func (v Value) Kind() Kind {
	if len(v.Raw) == 0 {
		return Missing
	}
	switch v.Raw[0] {
	case '{':
		return Object
	case '[':
		return Array
	case '"':
		return String
	case 't', 'f':
		return Bool
	case 'n':
		return Null
	}
	return Number
}

// Exists reports whether the value is present. A null is present.
func (v Value) Exists() bool { return len(v.Raw) > 0 }

// Name is the member's key, when the value came from an object.
func (v Value) Name() string { return string(v.name) }

// Children returns an object's members or an array's elements, in order.
// Below the depth that Parse indexes, and in a long array, each call scans the
// container again: use Indexed before looking into such a value more than once.
func (v Value) Children() []Value {
	if v.children != nil {
		return v.children
	}
	return findChildren(v.Raw)
}

func findChildren(raw []byte) []Value {
	if len(raw) == 0 || raw[0] != '{' && raw[0] != '[' {
		return nil
	}
	container, _ := scan(raw, indexDepth, false)
	return container.children
}

// Indexed returns the value with its children found.
func (v Value) Indexed() Value {
	v.children = v.Children()
	return v
}

// Get returns an object's member. Of repeated keys the last wins, as it does
// in JavaScript and in the MCP SDKs.
func (v Value) Get(name string) Value {
	if len(v.Raw) == 0 || v.Raw[0] != '{' {
		return Value{}
	}
	members := v.children
	if members == nil {
		members = findChildren(v.Raw)
	}
	for i := len(members) - 1; i >= 0; i-- {
		if member := &members[i]; string(member.name) == name {
			return *member
		}
	}
	return Value{}
}

// Text returns a string's content, or "" for any other kind. An unpaired
// surrogate becomes U+FFFD.
func (v Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return string(unquote(v.Raw))
}

// Is reports whether the value is the given string.
func (v Value) Is(text string) bool {
	return v.Kind() == String && string(unquote(v.Raw)) == text
}

// True reports whether the value is the literal true.
func (v Value) True() bool { return len(v.Raw) > 0 && v.Raw[0] == 't' }

// Int returns a number that is whole and fits an int64, however it is spelled.
func (v Value) Int() (int64, bool) {
	if v.Kind() != Number {
		return 0, false
	}
	if n, err := strconv.ParseInt(string(v.Raw), 10, 64); err == nil {
		return n, true
	}
	const exact = 1 << 53
	f, err := strconv.ParseFloat(string(v.Raw), 64)
	if err != nil || f < -exact || f > exact || f != float64(int64(f)) {
		return 0, false
	}
	return int64(f), true
}
