package hatch

import (
	"bytes"

	"github.com/connecta/connecta/domain/rawjson"
)

// lastItem reads a list from its end, which spares indexing all of a page. In
// an object of records, the items are the members' values.
func lastItem(list rawjson.Value) rawjson.Value {
	if list.Kind() != rawjson.Array && list.Kind() != rawjson.Object {
		return rawjson.Value{}
	}
	inside := list.Raw[1 : len(list.Raw)-1]
	start, depth, quoted := len(inside), 0, false
	for ; start > 0; start-- {
		switch c := inside[start-1]; {
		case c == '"':
			if !isEscaped(inside, start-1) {
				quoted = !quoted
			}
		case quoted:
		case c == '}' || c == ']':
			depth++
		case c == '{' || c == '[':
			depth--
		case depth == 0 && (c == ',' || c == ':'):
			return rawjson.Trusted(bytes.TrimSpace(inside[start:]))
		}
	}
	return rawjson.Trusted(bytes.TrimSpace(inside))
}

func countItems(list rawjson.Value) (count int) {
	if list.Kind() != rawjson.Array {
		return len(list.Children())
	}
	for range list.Elements() {
		count++
	}
	return count
}

// isEscaped reports whether an odd number of backslashes comes before a place.
func isEscaped(text []byte, at int) (escaped bool) {
	for ; at > 0 && text[at-1] == '\\'; at-- {
		escaped = !escaped
	}
	return escaped
}
