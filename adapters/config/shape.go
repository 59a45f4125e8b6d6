package config

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/connecta/connecta/schema"
)

// shape is the part of JSON Schema that config.schema.json uses. We walk it
// ourselves because a general validator would not expand references, keep a
// scalar's spelling, or leave secrets out of its messages.
type shape struct {
	Ref           string            `json:"$ref"`
	Defs          map[string]*shape `json:"$defs"`
	Description   string
	Type          typeNames
	Enum          []string
	Pattern       *regexp.Regexp
	MediaType     string `json:"contentMediaType"`
	MinLength     int
	Minimum       float64
	Maximum       float64
	Items         *shape
	MinItems      int
	MaxItems      int
	UniqueItems   bool
	Properties    map[string]*shape
	Required      []string
	MinProperties int
	PropertyNames *shape
	Others        otherKeys `json:"additionalProperties"`
}

type typeNames []string

func (t *typeNames) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	return json.Unmarshal(data, (*[]string)(t))
}

// otherKeys has no shape where the schema allows no other keys, or any JSON at all.
type otherKeys struct {
	shape *shape
	free  bool
}

func (o *otherKeys) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &o.free) == nil {
		return nil
	}
	return json.Unmarshal(data, &o.shape)
}

var fileShape = sync.OnceValue(func() *shape {
	var s shape
	if err := json.Unmarshal(schema.Config, &s); err != nil {
		panic(fmt.Errorf("embedded configuration schema: %w", err))
	}
	return &s
})

func (s *shape) resolved() *shape {
	if name, ok := strings.CutPrefix(s.Ref, "#/$defs/"); ok {
		return fileShape().Defs[name]
	}
	return s
}

func (s *shape) allows(name string) bool { return slices.Contains(s.Type, name) }

var typeWords = map[string]string{
	"object": "keys and values", "array": "a list", "string": "text",
	"integer": "a whole number", "number": "a number", "boolean": "true or false",
}

func (s *shape) wanted() string {
	if len(s.Type) > 1 && s.Type[1] != "null" && s.Type[1] != "number" {
		return typeWords[s.Type[0]] + ", or " + typeWords[s.Type[1]]
	}
	return typeWords[s.Type[0]]
}

// conform returns a copy of n with its strings expanded, and each value that
// does not fit s reported and marked invalid.
func (l *loader) conform(n *node, s *shape) *node {
	s = s.resolved()
	out := *n
	var cause string
	switch {
	case n.is(kindNull) && s.allows("null"):
	case n.is(kindNull):
		cause = "has no value; it must be " + s.wanted()
	case n.is(kindMap) && s.Others.free:
		if !l.conformJSON(&out) {
			out.kind = kindInvalid
		}
	case n.is(kindMap) && s.allows("object"):
		cause = l.conformMap(&out, s)
	case n.is(kindList) && s.allows("array"):
		cause = l.conformList(&out, s)
	case n.isScalar() && s.allows("string"):
		cause = l.conformText(&out, s)
	case n.is(kindBool) && s.allows("boolean"):
	case n.is(kindNumber) && (s.allows("number") || s.allows("integer") && n.number == math.Trunc(n.number)):
		if inRange := s.Minimum <= n.number && n.number <= s.Maximum; !inRange {
			cause = fmt.Sprintf("must be from %.0f to %.0f", s.Minimum, s.Maximum)
		}
	case n.is(kindString) && (s.allows("integer") || s.allows("number") || s.allows("boolean")):
		cause = "must be " + s.wanted() + ", without quotes, units or references"
	default:
		cause = "must be " + s.wanted()
	}
	if cause != "" {
		l.fail(&out, "%s", cause)
		out.kind = kindInvalid
	}
	return &out
}

func (l *loader) conformText(n *node, s *shape) (cause string) {
	expand := l.expand
	if s.MediaType == "text/markdown" {
		expand = l.expandGuide
	}
	l.variables = nil
	text, err := expand(n.text)
	n.kind, n.text, n.variables, l.variables = kindString, text, l.variables, nil
	switch {
	case err != nil:
		return err.Error()
	case strings.ContainsRune(text, 0):
		return "must not hold a NUL character"
	case len(strings.TrimSpace(text)) < s.MinLength:
		return "must not be empty"
	case s.Pattern != nil && !s.Pattern.MatchString(text):
		return "must be " + s.Description
	case s.Enum != nil && !slices.Contains(s.Enum, text):
		return "must be " + strings.Join(s.Enum, " or ") + l.suggest(text, slices.Values(s.Enum))
	}
	return ""
}

func (l *loader) conformList(n *node, s *shape) (cause string) {
	items, seen := n.children, map[string]bool{}
	n.children = nil
	for i, raw := range items {
		raw.path = cmp.Or(raw.path, fmt.Sprintf("%s[%d]", n.path, i))
		item := l.conform(raw, s.Items)
		if s.UniqueItems && seen[item.text] {
			l.fail(item, "is listed twice")
			continue
		}
		n.children, seen[item.text] = append(n.children, item), true
	}
	switch {
	case len(items) < s.MinItems:
		return "must not be empty"
	case s.MaxItems > 0 && len(items) > s.MaxItems:
		return fmt.Sprintf("must not hold more than %d", s.MaxItems)
	}
	return ""
}

func (l *loader) conformMap(n *node, s *shape) (cause string) {
	if kind := n.get("type"); unsupported(s, "type: "+kind.str()) {
		// Its other keys belong to that type, and would each be unknown.
		return "type " + kind.str() + " is " + notSupported
	}
	entries, seen := n.children, map[string]*node{}
	n.children = nil
	for _, raw := range entries {
		raw.path = cmp.Or(raw.path, join(n.path, shown(raw.key)))
		if first := seen[raw.key]; first != nil {
			l.failKey(raw, "is already set on line %d", first.keyAt.line)
			continue
		}
		seen[raw.key] = raw
		n.children = append(n.children, l.conformEntry(raw, s))
	}
	for _, key := range s.Required {
		if seen[key] == nil {
			l.fail(n, "needs %s", key)
		}
	}
	if len(entries) < s.MinProperties {
		return "must not be empty"
	}
	return ""
}

func (l *loader) conformEntry(n *node, parent *shape) *node {
	s := cmp.Or(parent.Properties[n.key], parent.Others.shape)
	switch names := parent.PropertyNames; {
	case unsupported(parent, n.key):
		l.failKey(n, notSupported)
	case s == nil:
		known := maps.Keys(parent.Properties)
		l.failKey(n, "unknown key%s", cmp.Or(l.suggest(n.key, known), "; the keys here are "+strings.Join(slices.Sorted(known), ", ")))
	case names != nil && !names.resolved().Pattern.MatchString(n.key):
		l.failKey(n, "the name must be %s", names.resolved().Description)
	default:
		return l.conform(n, s)
	}
	return &node{at: n.at, key: n.key, keyAt: n.keyAt, path: n.path}
}
