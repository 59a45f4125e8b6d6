package rawjson_test

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
)

func TestAnObjectReadsAsItWasWritten(t *testing.T) {
	object := rawjson.ObjectOf("a\n", []byte("[1.10,"), rawjson.Trusted([]byte("2")), []byte("]"))
	if string(object.Raw) != `{"a\n":[1.10,2]}` || len(object.Get("a\n").Children()) != 2 {
		t.Errorf("it is %s, with %v", object.Raw, object.Children())
	}
}

func TestADocumentIsCheckedAndReadableAtEveryDepth(t *testing.T) {
	document, err := rawjson.ParseDocument([]byte(`[{"a":{"b":[7]}}]`))
	if err != nil || string(document.Children()[0].Get("a").Get("b").Raw) != "[7]" {
		t.Errorf("it is %s (%v)", document.Raw, err)
	}
	if _, err := rawjson.ParseDocument([]byte(`{"a":[{"b":[7,]}]}`)); err == nil {
		t.Error("a fault below the index passed")
	}
}

func TestCompactingAndQuotingAgreeWithTheLibraries(t *testing.T) {
	pieces := []string{`"`, `"`, `\`, `\\`, `\"`, " ", "\n", "\t\r", "[", "]", ",", "1.10", `" a "`, `"a long \" one\\"`, `{"k" : `, "}", "é", `"\"\"\\\"\\\"\"\"\"\""`,
		`["a b","", "é c"]`, `["one","two and three",12345678,{"k":"v w"}]`}
	random, compared := rand.New(rand.NewPCG(3, 4)), 0
	for range 100_000 {
		var text []byte
		for range 1 + random.IntN(7) {
			text = append(text, pieces[random.IntN(len(pieces))]...)
		}
		var want bytes.Buffer
		got := rawjson.Compact(text) // which must not panic on anything
		if json.Compact(&want, text) != nil {
			continue
		}
		if compared++; !bytes.Equal(got, want.Bytes()) {
			t.Fatalf("%q became %q, want %q", text, got, want.Bytes())
		}
		if quick, general := rawjson.AppendAsString(nil, got), rawjson.AppendString(nil, got); !bytes.Equal(quick, general) {
			t.Fatalf("%q was quoted as %s, want %s", got, quick, general)
		}
	}
	if compared < 1000 {
		t.Errorf("only %d texts were JSON", compared)
	}
}
