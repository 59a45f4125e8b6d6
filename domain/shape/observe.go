package shape

import (
	"slices"

	"github.com/connecta/connecta/domain/rawjson"
)

const (
	maxOutlineDepth = 6
	maxOutlineNodes = 128
	maxFields       = 48
	maxItemsRead    = 32
	maxNameBytes    = 128
	maxOutlineBytes = 16 << 10
)

// Outline is the field names and broad types of some results, and none of
// their values. It does not change once made. Nil is the outline of no result.
type Outline struct {
	kinds  [rawjson.Object + 1]bool
	fields []field
	items  *Outline
}

type field struct {
	name    string
	outline *Outline
}

// Observe outlines one result.
func Observe(v rawjson.Value) *Outline {
	if !v.Exists() {
		return nil
	}
	o := new(Outline)
	o.addValue(v, 0)
	o.trim()
	return o
}

// Merge returns an outline that covers both. At a bound, the earlier one's fields are kept.
func Merge(earlier, later *Outline) *Outline {
	if earlier == nil && later == nil {
		return nil
	}
	o := new(Outline)
	o.addOutline(earlier)
	o.addOutline(later)
	o.trim()
	return o
}

func (o *Outline) addValue(v rawjson.Value, depth int) {
	o.kinds[v.Kind()] = true
	if depth == maxOutlineDepth {
		return
	}
	if v.Kind() == rawjson.Array {
		read := 0
		for element := range v.Elements() {
			o.element().addValue(element, depth+1)
			if read++; read == maxItemsRead {
				break
			}
		}
		return
	}
	children := v.Children()
	for _, member := range children[:min(len(children), 2*maxFields)] {
		if inner := o.field(member.Name()); inner != nil {
			inner.addValue(member, depth+1)
		}
	}
}

func (o *Outline) addOutline(other *Outline) {
	if other == nil {
		return
	}
	for kind, seen := range other.kinds {
		o.kinds[kind] = o.kinds[kind] || seen
	}
	if other.items != nil {
		o.element().addOutline(other.items)
	}
	for _, f := range other.fields {
		if inner := o.field(f.name); inner != nil {
			inner.addOutline(f.outline)
		}
	}
}

func (o *Outline) element() *Outline {
	if o.items == nil {
		o.items = new(Outline)
	}
	return o.items
}

// field finds or adds a field. It returns nil for one that may not be kept.
func (o *Outline) field(name string) *Outline {
	for _, f := range o.fields {
		if f.name == name {
			return f.outline
		}
	}
	if len(o.fields) == maxFields || len(name) > maxNameBytes || name == "__proto__" || name == "constructor" || name == "prototype" {
		return nil
	}
	inner := new(Outline)
	o.fields = append(o.fields, field{name, inner})
	return inner
}

// trim goes level by level, so that one large field cannot crowd out its siblings.
func (o *Outline) trim() {
	const punctuation = len(`,"properties":{:}}`)
	size := func(name string, inner *Outline) int {
		return len(inner.appendType(rawjson.AppendString(nil, name))) + punctuation
	}
	kept, bytes := []*Outline{o}, size("", o)
	keep := func(name string, inner *Outline) bool {
		cost := size(name, inner)
		if len(kept) == maxOutlineNodes || bytes+cost > maxOutlineBytes {
			return false
		}
		kept, bytes = append(kept, inner), bytes+cost
		return true
	}
	for i := 0; i < len(kept); i++ {
		each := kept[i]
		if each.items != nil && !keep("items", each.items) {
			each.items = nil
		}
		each.fields = slices.DeleteFunc(each.fields, func(f field) bool { return !keep(f.name, f.outline) })
	}
}

// Schema returns the outline as a JSON Schema whose objects are open and whose fields are optional.
func (o *Outline) Schema() []byte {
	if o == nil {
		return nil
	}
	return o.appendSchema(nil)
}

func (o *Outline) appendSchema(dst []byte) []byte {
	dst = o.appendType(dst)
	if o.items != nil {
		dst = o.items.appendSchema(append(dst, `,"items":`...))
	}
	opening := `,"properties":{`
	for _, f := range o.fields {
		dst = rawjson.AppendString(append(dst, opening...), f.name)
		dst, opening = f.outline.appendSchema(append(dst, ':')), ","
	}
	if len(o.fields) > 0 {
		dst = append(dst, '}')
	}
	return append(dst, '}')
}

var typeOfKind = [...]string{
	rawjson.Null: "null", rawjson.Bool: "boolean", rawjson.Number: "number",
	rawjson.String: "string", rawjson.Array: "array", rawjson.Object: "object",
}

// appendType opens the outline's schema.
func (o *Outline) appendType(dst []byte) []byte {
	var types []string
	for kind := rawjson.Object; kind > rawjson.Missing; kind-- {
		if o.kinds[kind] {
			types = append(types, typeOfKind[kind])
		}
	}
	dst = append(dst, `{"type":`...)
	if len(types) == 1 {
		return rawjson.AppendString(dst, types[0])
	}
	return append(dst, rawjson.Marshal(types)...)
}
