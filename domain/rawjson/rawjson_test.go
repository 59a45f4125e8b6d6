package rawjson_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
)

func TestValuesKeepTheirSpelling(t *testing.T) {
	v, err := rawjson.Parse([]byte(` {"id": 9007199254740993, "a\u0062":{"c":{"d":{"e":{"f":[1.50, "x\ny"]}}}}, "id2":1e3} `))
	if err != nil {
		t.Fatal(err)
	}
	if got := string(v.Get("id").Raw); got != "9007199254740993" {
		t.Errorf("id = %s", got)
	}
	deep := v.Get("ab").Get("c").Get("d").Get("e").Get("f").Children()
	if len(deep) != 2 || string(deep[0].Raw) != "1.50" || deep[1].Text() != "x\ny" {
		t.Errorf("deep list = %v", deep)
	}
	if n, ok := v.Get("id2").Int(); !ok || n != 1000 {
		t.Errorf("1e3 = %d, %t", n, ok)
	}
	if got := string(rawjson.Compact([]byte("{ \"a b\" :\n [1.50, \"\\ud83d\"] }"))); got != `{"a b":[1.50,"\ud83d"]}` {
		t.Errorf("compact = %s", got)
	}
}

func TestStrictAndLenientInput(t *testing.T) {
	for _, c := range []struct {
		input           string
		strict, lenient bool
	}{
		{`{"a":1,"a":2}`, false, true},
		{`{"a":[[[[[{"b":1,"\u0062":2}]]]]]}`, false, true},
		{"\"\xff\"", false, true},
		{`"\ud83d"`, true, true},
		{`{} {}`, false, false},
		{`{"a":1]`, false, false},
		{``, false, false},
		{`"` + strings.Repeat("[", 500) + `"`, true, true},
	} {
		_, strictErr := rawjson.ParseStrict([]byte(c.input))
		_, lenientErr := rawjson.Parse([]byte(c.input))
		if (strictErr == nil) != c.strict || (lenientErr == nil) != c.lenient {
			t.Errorf("%q: strict %v, lenient %v", c.input, strictErr, lenientErr)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(n int) []byte { return []byte(strings.Repeat("[", n) + strings.Repeat("]", n)) }
	if _, err := rawjson.ParseStrict(nested(rawjson.MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := rawjson.ParseStrict(nested(rawjson.MaxDepth + 1)); !errors.Is(err, rawjson.ErrTooDeep) {
		t.Errorf("past the limit: %v", err)
	}
}
