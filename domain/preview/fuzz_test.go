package preview_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/preview"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzRowsAreTheStartOfTheList holds that a sample differs from its result only by the rows that it counts as left out.
func FuzzRowsAreTheStartOfTheList(f *testing.F) {
	mutate.Add(f, `{"total":9,"items":[`, `{"id":1,"name":"é\"]"}`, `],"next":null}`)
	mutate.Add(f, `[`, ` [1.5, "a long enough row"] `, `]`)
	mutate.Add(f, `{"a b":{"a":[],"\u0061":[`, `{"k":{"k":[1,2,3,4]}}`, `]}}`)
	mutate.Add(f, `{"a":[`, `{"id":9007199254740993}`, `],"a":1}`)
	f.Fuzz(func(t *testing.T, before, row, after string) {
		text := []byte(before + strings.Repeat(row+",", 199) + row + after)
		rows, ok := preview.OfRows(text)
		if !ok || !utf8.Valid(text) {
			return
		}
		var whole, sample any
		if err := json.Unmarshal(text, &whole); err != nil {
			t.Fatalf("a sample of what is not JSON: %v", err)
		}
		if err := json.Unmarshal(rows.Body, &sample); err != nil || rows.Shown >= rows.Count || !cutFrom(whole, sample, rows) {
			t.Errorf("%d of %d rows at %s: %s, %v", rows.Shown, rows.Count, rows.Path, rows.Body, err)
		}
	})
}

func cutFrom(whole, sample any, rows preview.Rows) bool {
	if list, is := whole.([]any); is {
		return len(list) == rows.Count && reflect.DeepEqual(sample, list[:rows.Shown])
	}
	members, _ := whole.(map[string]any)
	shown, _ := sample.(map[string]any)
	cut := 0
	for name, member := range members {
		if !reflect.DeepEqual(member, shown[name]) {
			if cut++; !cutFrom(member, shown[name], rows) {
				return false
			}
		}
	}
	return cut == 1 && len(members) == len(shown)
}

func FuzzTextKeepsBothEndsAndCountsTheRest(f *testing.F) {
	mutate.Add(f, "line\n", uint16(401))
	mutate.Add(f, "a世😀", uint16(251))
	f.Fuzz(func(t *testing.T, piece string, count uint16) {
		text := bytes.Repeat([]byte(piece), int(count)%1024)
		sample, ok := preview.OfText(text)
		if !ok || !utf8.Valid(text) {
			return
		}
		head := preview.Head(text, 1200)
		tail := text[len(text)-(sample.ShownBytes-len(head)):]
		want := fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, len(text)-sample.ShownBytes, tail)
		lines := len(bytes.Split(bytes.TrimSuffix(text, []byte("\n")), []byte("\n")))
		if string(sample.Body) != want || !utf8.Valid(sample.Body) || sample.ShownBytes >= len(text) || sample.Lines != lines {
			t.Errorf("%d lines and %d bytes of %d: %q", sample.Lines, sample.ShownBytes, len(text), sample.Body)
		}
	})
}
