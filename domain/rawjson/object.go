package rawjson

import (
	"bytes"
	"slices"
)

// ObjectOf writes an object with one member: a value, between two parts that
// have no white space and make it a larger value. Reading that member back costs no scan.
func ObjectOf(name string, before []byte, value Value, after []byte) Value {
	opening := append(AppendString([]byte{'{'}, name), ':')
	raw := bytes.Join([][]byte{opening, before, value.Raw, after, {'}'}}, nil) // which alone does not clear the memory first
	member := Value{Raw: slices.Clip(raw[len(opening) : len(raw)-1]), name: []byte(name), facts: value.facts & compact}
	return Value{Raw: raw, children: []Value{member}}
}
