package redact_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
)

// A lone escape decides whether a text is decoded, at any place in a word or near the end.
func TestOneEscapedCharacterHidesNoSecret(t *testing.T) {
	for _, c := range "a7/+<& :\"\n\\%é世😀" {
		secret := "Kq07" + string(c) + "Lm4"
		secrets, percent := redact.New([]string{secret}), ""
		for _, b := range []byte(string(c)) {
			percent += fmt.Sprintf("%%%02X", b)
		}
		numbered := rawjson.EscapeFunc(string(c), func(rune) bool { return true })
		for _, escape := range []string{percent, numbered, strings.ReplaceAll(numbered, `\`, `\\`), strings.ReplaceAll(numbered, `\`, "%5C")} {
			for lead := range 20 {
				text := `"\"\u003e%21` + strings.Repeat(".", lead) + "Kq07" + escape + `Lm4"`
				v, _ := rawjson.Parse([]byte(text))
				if out, _ := secrets.Value(v); strings.Contains(string(out), "Kq07") || !rawjson.Valid(out) {
					t.Fatalf("%s became %s", text, out)
				}
			}
		}
	}
}
