package redact_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/fixtures/mutate"
)

const token = "tk_9fQ2xLm7/b4Rz8K+1Yw6Hn3Jd5Tg0PsAeUiOq"

func quote(text string) string { return string(rawjson.AppendString(nil, text)) }

func TestText(t *testing.T) {
	set := redact.New([]string{token, `pa"ss\nword é😀!`, "123456789012"})
	for input, want := range map[string]string{
		"use " + token + " now":                             "use [redacted] now",
		token + token:                                       "[redacted]",
		"ends …" + token[len(token)-8:]:                     "ends …[redacted]",
		"seven " + token[3:10]:                              "seven " + token[3:10],
		"?k=" + url.QueryEscape(token) + "&a=%20":           "?k=[redacted]&a=%20",
		base64.StdEncoding.EncodeToString([]byte(token)):    "[redacted]",
		url.QueryEscape(`pa"ss\nword é😀!`):                  "[redacted]",
		`say pa\"ss\\nword \u00e9\ud83d\uDE00!\n`:           `say [redacted]\n`,
		`{"n": 123456789012, "s":"x\n` + token + `\u0041"}`: `{"n": "[redacted]", "s":"x\n[redacted]\u0041"}`,
		`100% C:\users\u12 %zz`:                             `100% C:\users\u12 %zz`,
	} {
		if got := set.Text(input); got != want {
			t.Errorf("Text(%q) = %q, want %q", input, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	for _, c := range []struct{ secret, input, want string }{
		{token, `{ "` + token + `" : [1.50, "\u0074` + token[1:] + `"] }`, `{ "[redacted]" : [1.50, "[redacted]"] }`},
		{"12345678", `[-912345678.5e3,1234567]`, `["[redacted]",1234567]`},
		{"12345678", quote(quote(`{"pin":12345678}`)), quote(quote(`{"pin":"[redacted]"}`))},
		{"true", `[true,false,null]`, `["[redacted]",false,null]`},
		{"42", `{"42":42,"a":"42","b":"x42","c":420,"d":"[42]"}`, `{"[redacted]":"[redacted]","a":"[redacted]","b":"x42","c":420,"d":"[\"[redacted]\"]"}`},
		{"hunter", `["a hunter2","hunte","aHVudGVy"]`, `["a [redacted]2","hunte","[redacted]"]`},
		{`{"u":"a","p":"b"}`, `{"u":"a","p":"b"}`, `{"[redacted]":"[redacted]","[redacted]":"[redacted]"}`},
		{`ab\tcd\nefg`, `["ab\tcd\nefg"]`, `["[redacted]"]`},
		{"nabcdefg", `["x\nabcdefg"]`, `["x[redacted]"]`},
		{"2abcdefgh", `"[\u0022abcdefgh\u0022]"`, `"[\u0022[redacted]\u0022]"`},
		{"", `[""]`, `[""]`},
	} {
		got, changed := redact.New(nil).With([]string{c.secret}).JSON([]byte(c.input))
		if string(got) != c.want || changed != (c.input != c.want) {
			t.Errorf("%q in %s: got %s (%t), want %s", c.secret, c.input, got, changed, c.want)
		}
	}
}

func TestCleanJSONIsReturnedAsItIs(t *testing.T) {
	set, raw := redact.New([]string{token}), []byte(quote(`{"a":"tk_9fQ2 and other words","b":[1,2,3]}`))
	allocations := testing.AllocsPerRun(10, func() {
		if out, changed := set.JSON(raw); changed || &out[0] != &raw[0] {
			t.Error("clean input was copied")
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestSetsCombineWithoutChanging(t *testing.T) {
	var none *redact.Set
	first, second := redact.New([]string{"first-secret", "short"}), redact.New([]string{"another-one", ""})
	const text = "first-secret, another-one, private, short"
	for want, set := range map[string]*redact.Set{
		text: none,
		"first-secret, another-one, [redacted], short": none.With([]string{"private"}),
		"[redacted], another-one, [redacted], short":   first.With([]string{"private"}),
		"[redacted], [redacted], private, short":       redact.Union(first, nil, second, first),
		"[redacted], another-one, private, short":      first,
	} {
		if got := set.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	if !first.Short() || second.Short() || none.Short() {
		t.Error("only the first set has a short credential")
	}
}

func TestWorkLimitsWithhold(t *testing.T) {
	set := redact.New([]string{token})
	buried := "%" + strings.Repeat("25", 40) + "41"
	if got, _ := set.JSON([]byte(`["kept","` + buried + `"]`)); string(got) != `["kept","`+redact.Withheld+`"]` {
		t.Errorf("too many layers: %s", got)
	}
	if art := strings.Repeat(`\`, 5000); set.Text(art) != art {
		t.Error("backslashes that can hide nothing were withheld")
	}
	if got := set.With([]string{strings.Repeat("x", 1<<20)}).Text("hello"); got != redact.Withheld {
		t.Errorf("too large a secret: %s", got)
	}
}

// layer is one way to wrap text, with an independent way back.
type layer struct {
	wrap   func(*rand.Rand, string) string
	unwrap func(string) (string, error)
}

var (
	jsonLayer = layer{
		func(r *rand.Rand, text string) string {
			var out strings.Builder
			for _, c := range text {
				switch plain := quote(string(c)); {
				case r.IntN(12) == 0:
					for _, unit := range utf16.Encode([]rune{c}) {
						fmt.Fprintf(&out, []string{`\u%04x`, `\u%04X`}[r.IntN(2)], unit)
					}
				case c == '/' && r.IntN(2) == 0:
					out.WriteString(`\/`)
				default:
					out.WriteString(plain[1 : len(plain)-1])
				}
			}
			return `["` + out.String() + `"]`
		},
		func(text string) (string, error) {
			var list [1]string
			err := json.Unmarshal([]byte(text), &list)
			return list[0], err
		},
	}
	urlLayer = layer{
		func(_ *rand.Rand, text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") },
		url.PathUnescape,
	}
)

func randomText(r *rand.Rand, alphabet string, length int) string {
	letters, text := []rune(alphabet), make([]rune, length)
	for i := range text {
		text[i] = letters[r.IntN(len(letters))]
	}
	return string(text)
}

func TestNoEncodingOfASecretSurvives(t *testing.T) {
	const plain = "ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz0123456789-_/+="
	r := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		secret := randomText(r, []string{plain, plain + "\"\"\\\\\n\t %%&é世😀"}[r.IntN(2)], 8+r.IntN(40))
		form := secret
		switch r.IntN(4) {
		case 0:
			// No escape starts or ends with x, so none beside the run can lengthen it.
			form = randomText(r, plain, 8)
			secret += "x" + form + "x"
		case 1:
			encoding := []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding}[r.IntN(2)]
			form = encoding.EncodeToString([]byte(randomText(r, plain, r.IntN(3)) + secret + randomText(r, plain, r.IntN(3))))
		}
		before, after := "<"+randomText(r, "~ é", r.IntN(9))+"<", ">"+randomText(r, "~ é", r.IntN(9))
		text := before + form + after
		var layers []layer
		for urlAt, i := r.IntN(12), r.IntN(9); i >= 0; i-- {
			if i == urlAt {
				layers = append(layers, urlLayer)
			}
			layers = append(layers, jsonLayer)
		}
		for _, l := range layers {
			text = l.wrap(r, text)
		}

		out, _ := redact.New([]string{secret}).JSON([]byte(text))
		inner := string(out)
		for i := len(layers) - 1; i >= 0; i-- {
			var err error
			if inner, err = layers[i].unwrap(inner); err != nil || !utf8.ValidString(inner) {
				t.Fatalf("secret %q: layer %d broke (%v)\n in: %s\nout: %s", secret, i, err, text, out)
			}
		}
		// Base64 leaves the characters that belong to the secret's neighbours.
		left, right, marked := strings.Cut(inner, redact.Mark)
		left, keptBefore := strings.CutPrefix(left, before)
		right, keptAfter := strings.CutSuffix(right, after)
		if !marked || !keptBefore || !keptAfter || len(left) > 3 || len(right) > 6 || form == secret && left+right != "" {
			t.Fatalf("secret %q as %q became %q\n in: %s", secret, form, inner, text)
		}
	}
}

func FuzzOutputStaysValid(f *testing.F) {
	mutate.Add(f, `a"b\u0041cdefg`, `{"k":"a\"b\\u0041cdefg","%41":[1,true]}`)
	mutate.Add(f, "é世界é世界", `"%C3%A9世界\u00e9世\ud83d"`)
	mutate.Add(f, `1,2,3,"4`, `["[1,2,3,\"4\"]",1,2,3,"4"]`)
	f.Fuzz(func(t *testing.T, secret, text string) {
		if !utf8.ValidString(text) {
			return
		}
		set := redact.New(nil).With([]string{secret})
		if out := set.Text(text); !utf8.ValidString(out) {
			t.Errorf("Text gave %q", out)
		}
		for _, raw := range []string{text, quote(text)} {
			if out, _ := set.JSON([]byte(raw)); json.Valid([]byte(raw)) && (!json.Valid(out) || !utf8.Valid(out)) {
				t.Errorf("JSON(%s) gave %s", raw, out)
			}
		}
	})
}
