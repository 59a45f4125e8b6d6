package jsvalue

import (
	"testing"

	"github.com/dop251/goja"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzAValueIsReadAsTheEngineReadsIt compares big integers as the doubles that the engine makes of them.
func FuzzAValueIsReadAsTheEngineReadsIt(f *testing.F) {
	mutate.Add(f, `{"a":[1.50,-0,1E3,null,{"__proto__":true}],"\u0061b":"\"],}\\\ud83d\ude00é","7":9007199254740993}`)
	mutate.Add(f, ` [ "a" , { "" : [ ] } , false ] `)
	show := goja.MustCompile("", `JSON.stringify(value, (_, v) => typeof v === "bigint" ? Number(v) : typeof v === "string" ? v.replace(/[\ud800-\udfff\ufffd]+/g, "?") : v)`, true)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := rawjson.ParseStrict([]byte(text)); err != nil {
			return
		}
		ours, plain := goja.New(), goja.New()
		Set(ours.GlobalObject(), "value", New(ours).Decode([]byte(text)))
		Set(plain.GlobalObject(), "text", plain.ToValue(text))
		if _, err := plain.RunString(`var value = JSON.parse(text)`); err != nil {
			return // it refuses a number past a double's range
		}
		got, err := ours.RunProgram(show)
		if want, _ := plain.RunProgram(show); err != nil || got.String() != want.String() {
			t.Errorf("got %v, %v; want %v", got, err, want)
		}
	})
}
