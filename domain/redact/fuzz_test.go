package redact_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzASecretIsFoundUnderAnyLayers wraps a secret and its neighbours in escapes,
// and looks for it again once what was redacted is unwrapped.
func FuzzASecretIsFoundUnderAnyLayers(f *testing.F) {
	mutate.Add(f, "", "", []byte{})
	mutate.Add(f, `a\`, `"`, []byte{0, 0, 1})
	mutate.Add(f, "100%", "%4", []byte{1, 2, 0})
	mutate.Add(f, `{"k":"\u00`, `é"}`, []byte{2, 1})
	set := redact.New([]string{token})
	f.Fuzz(func(t *testing.T, before, after string, layers []byte) {
		text := before + token + after
		if !utf8.ValidString(text) || len(layers) > 4 {
			return
		}
		for _, layer := range layers {
			text = escapings[int(layer)%len(escapings)].wrap(text)
		}
		inJSON, _ := set.JSON([]byte(quote(text)))
		for _, out := range []string{set.Text(text), unquote(string(inJSON))} {
			for i := len(layers) - 1; i >= 0; i-- {
				out = escapings[int(layers[i])%len(escapings)].unwrap(out)
			}
			for i := range len(token) - 7 {
				if strings.Contains(out, token[i:i+8]) {
					t.Fatalf("%q leaves %q", text, out)
				}
			}
		}
	})
}

var escapings = []struct{ wrap, unwrap func(string) string }{
	{quote, unquote},
	{url.QueryEscape, unescape},
	{func(text string) string {
		var escaped []byte
		for _, b := range []byte(text) {
			escaped = fmt.Appendf(escaped, "%%%02x", b)
		}
		return string(escaped)
	}, unescape},
}

func unquote(text string) string {
	_ = json.Unmarshal([]byte(text), &text) // what is no string stays as it is
	return text
}

func unescape(text string) string {
	if plain, err := url.QueryUnescape(text); err == nil {
		return plain
	}
	return text
}
