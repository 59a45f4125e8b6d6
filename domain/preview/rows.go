package preview

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	minRows          = 3
	maxListDepth     = 3
	maxOutsideBytes  = 1024
	maxFirstRowBytes = 3000
	maxShownBytes    = 1500

	keySampleRows = 50
	maxKeys       = 40
	maxKeyChars   = 64
)

// Rows is a JSON result with its main list cut short.
type Rows struct {
	// Path names the list as JavaScript would, or is "(root)".
	Path  string   `json:"path"`
	Count int      `json:"count"`
	Shown int      `json:"shown"`
	Keys  []string `json:"keys"`
	// Accessor is the JavaScript that follows the parsed result to reach the list.
	Accessor string `json:"-"`
	// Body is compact JSON in the result's own shape.
	Body []byte `json:"-"`
}

// OfRows samples JSON that is mostly one list of records. It declines any other
// shape, and any result with a number that JSON.parse would change.
func OfRows(text []byte) (Rows, bool) {
	document, err := rawjson.ParseDocument(text)
	if err != nil {
		return Rows{}, false
	}
	if compact := document.Compact(); len(compact) < len(document.Raw) {
		document = rawjson.Trusted(compact)
	}
	list, path := largestList(document, maxListDepth)
	if outside := len(document.Raw) - len(list.Raw); outside > min(maxOutsideBytes, len(list.Raw)) {
		return Rows{}, false
	}
	rows, count, records := firstRows(list)
	if records < minRows || len(rows[0].Raw) > maxFirstRowBytes {
		return Rows{}, false
	}
	shown, size := 1, len(rows[0].Raw)
	for shown < len(rows) && size+len(",")+len(rows[shown].Raw) <= maxShownBytes {
		size += len(",") + len(rows[shown].Raw)
		shown++
	}
	// A key that held an unpaired surrogate can no longer be spelled.
	accessor := accessorFor(path)
	if shown == count || strings.ContainsRune(accessor, utf8.RuneError) || !numbersSurvive(document.Raw) {
		return Rows{}, false
	}
	start := 0
	for &document.Raw[start] != &list.Raw[0] {
		start++
	}
	sample := Rows{Path: strings.TrimPrefix(accessor, "."), Count: count, Shown: shown, Keys: sampleKeys(rows), Accessor: accessor}
	sample.Body = slices.Concat(document.Raw[:start+len("[")+size], document.Raw[start+len(list.Raw)-len("]"):])
	if len(path) == 0 {
		sample.Path = "(root)"
	}
	return sample, true
}

// largestList follows each object's largest member, which a list holding half
// of the bytes must be in. It returns no list if a repeated key hides it.
func largestList(v rawjson.Value, depth int) (list rawjson.Value, path []string) {
	for ; v.Kind() != rawjson.Array; depth-- {
		v = v.Indexed()
		members := v.Children()
		if depth == 0 || len(members) == 0 {
			return rawjson.Value{}, nil
		}
		name := slices.MaxFunc(members, func(a, b rawjson.Value) int { return len(a.Raw) - len(b.Raw) }).Name()
		v, path = v.Get(name), append(path, name)
	}
	return v, path
}

// firstRows returns all the rows that could be shown or sampled, and counts the
// rest, and of them all the objects and arrays.
func firstRows(list rawjson.Value) (rows []rawjson.Value, count, records int) {
	size := 0
	for row := range list.Elements() {
		if count++; count <= keySampleRows || size <= maxShownBytes {
			rows, size = append(rows, row), size+len(row.Raw)
		}
		if kind := row.Kind(); kind == rawjson.Object || kind == rawjson.Array {
			records++
		}
	}
	return rows, count, records
}

var (
	identifier = lazy.Regexp(`^[A-Za-z_$][\w$]*$`)
	// JSON admits these two raw, where older JavaScript ends the line.
	lineSeparators = strings.NewReplacer("\u2028", `\u2028`, "\u2029", `\u2029`)
)

func accessorFor(path []string) string {
	var accessor []byte
	for _, key := range path {
		if identifier().MatchString(key) {
			accessor = append(append(accessor, '.'), key...)
		} else {
			accessor = append(rawjson.AppendString(append(accessor, '['), key), ']')
		}
	}
	return lineSeparators.Replace(string(accessor))
}

func sampleKeys(rows []rawjson.Value) []string {
	keys := []string{}
	for _, row := range rows[:min(len(rows), keySampleRows)] {
		if row.Kind() != rawjson.Object {
			continue
		}
		row, _ = rawjson.ParseDocument(row.Raw) // for an index of one level
		for _, member := range row.Children() {
			if key := member.Name(); utf8.RuneCountInString(key) <= maxKeyChars && !slices.Contains(keys, key) {
				if keys = append(keys, key); len(keys) == maxKeys {
					return keys
				}
			}
		}
	}
	return keys
}
