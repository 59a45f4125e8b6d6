package rawjson_test

import (
	"bytes"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

func FuzzShortcutsAgreeWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{`{ "a long key" : [1.10, "a \" b\\", {"": null}],` + "\r\n" + `"b":-0e1}`, `"é\ud83d"`, `[1 2]`, `{"a":1,"a":2}`, `[tru]`, "\"\t\""} {
		mutate.Add(f, []byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var compact bytes.Buffer
		valid := json.Compact(&compact, data) == nil
		if !utf8.Valid(data) {
			return
		}
		if _, err := rawjson.ParseDocument(data); rawjson.Valid(data) != valid || (err == nil) != valid {
			t.Fatalf("%q is valid: %t, but Valid says %t and ParseDocument %v", data, valid, rawjson.Valid(data), err)
		}
		if !valid {
			return
		}
		if got := rawjson.Compact(rawjson.OneLine(data)); !bytes.Equal(got, compact.Bytes()) || rawjson.Digest(got) != rawjson.Digest(data) {
			t.Errorf("%q is compacted to %q, or its digest changes", data, got)
		}
		var text string
		if err := json.Unmarshal(rawjson.AppendAsString(nil, compact.Bytes()), &text); err != nil || text != compact.String() {
			t.Errorf("%q is quoted as %q: %v", data, text, err)
		}
	})
}
