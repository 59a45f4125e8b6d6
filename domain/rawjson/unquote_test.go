package rawjson_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

func FuzzTextAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{``, `é`, `\"\\\/\b\f\n\r\t`, `a\\u0041\n`, `\n\u0041\ud83d\ude00`, `\ud83d!`} {
		mutate.Add(f, seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		v, err := rawjson.Parse([]byte(`"` + source + `"`))
		var want string
		if err != nil || json.Unmarshal(v.Raw, &want) != nil {
			return
		}
		if got, _ := v.AppendText([]byte(">")); string(got) != ">"+want || v.Text() != want {
			t.Errorf("%s: got %q, want %q", v.Raw, got, want)
		}
	})
}

func TestScalars(t *testing.T) {
	const raw = `{"a\"":[-1.5,true, "",{"b":null}],"c":0}`
	var got []string
	for s := range rawjson.Scalars([]byte(raw)) {
		got = append(got, raw[s.Start:s.End])
	}
	if want := []string{`a\"`, "-1.5", "true", "", "b", "null", "c", "0"}; !slices.Equal(got, want) {
		t.Errorf("scalars = %q", got)
	}
}
