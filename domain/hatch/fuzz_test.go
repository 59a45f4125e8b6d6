package hatch_test

import (
	"testing"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/hatch"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzACursorWorksOnlyUnchanged carries any token of an API's through a cursor, and then edits the cursor.
func FuzzACursorWorksOnlyUnchanged(f *testing.F) {
	mutate.Add(f, "b", uint16(0), uint8(0), "")
	mutate.Add(f, `a&q="é"`, uint16(3), uint8(1), "A")
	mutate.Add(f, "b", uint16(9), uint8(0), "\n")
	mutate.Add(f, "b", uint16(20), uint8(255), ".")
	a := newAPI(f, settings.Hatch{Paging: []settings.Paging{{Param: "at", Next: "next"}}}, lists)
	f.Fuzz(func(t *testing.T, token string, at uint16, cut uint8, put string) {
		a := api{a.API, t}
		quote := func(text string) string { return string(rawjson.AppendString(nil, text)) }
		cursor := a.read(`{"path":"/list"}`, "", `{"next":`+quote(token)+`}`).At("page", "nextCursor").Text()
		if cursor == "" || !utf8.ValidString(token) {
			return
		}
		if got := a.sent(hatch.Read, `{"path":"/list","cursor":`+quote(cursor)+`}`); got != a.sent(hatch.Read, `{"path":"/list","query":{"at":`+quote(token)+`}}`) {
			t.Errorf("the token %q gives %s", token, got)
		}
		from := int(at) % len(cursor)
		if edited := cursor[:from] + put + cursor[min(from+int(cut), len(cursor)):]; edited != cursor && edited != "" {
			a.want(hatch.Read, map[string]string{`{"path":"/list","cursor":` + quote(edited) + `}`: "!does not belong"})
		}
	})
}
