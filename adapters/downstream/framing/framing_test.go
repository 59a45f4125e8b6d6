package framing_test

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/adapters/downstream/framing"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

const limit = 40

// show hides an outline's content, which depends on how the input was cut.
func show(m framing.Message) string {
	if m.Oversized {
		return "oversized"
	}
	return string(m.Data)
}

func lines(source io.Reader) (all []string) {
	reader := framing.NewLines(source, limit)
	defer reader.Release()
	for line, err := reader.Next(); err == nil; line, err = reader.Next() {
		all = append(all, show(line))
	}
	return all
}

func events(source io.Reader) (all []string, cursor framing.Cursor) {
	reader := framing.NewEvents(source, limit, framing.Cursor{})
	defer reader.Release()
	for event, err := reader.Next(); err == nil; event, err = reader.Next() {
		all = append(all, event.Name+"="+show(event.Message))
	}
	return all, reader.Cursor
}

var (
	long = strings.Repeat("x", limit+1)

	lineCases = map[string][]string{
		"a\n\n\nb\r\nc":       {"a", "b\r", "c"},
		"\xef\xbb\xbf{}\n":    {"{}"},
		long[1:] + "\n":       {long[1:]},
		long + long + "\nb\n": {"oversized", "oversized", "b"},
	}
	eventCases = map[string][]string{
		"id: 1\ndata:\n\n: ping\n\ndata: a\n\n":               {"=a"},
		"data:a\r\ndata:  b\r\n\r\ndata: c\r\rdata: d":        {"=a\n b", "=c", "=d"},
		"\xef\xbb\xbfevent: endpoint\ndata: /m\n\ndata:a\n\n": {"endpoint=/m", "=a"},
		"event: message\ndatum: a\ndata: b\n\n":               {"=b"},
		"event: lost\n\ndata: a\n\n":                          {"=a"},
		": " + strings.Repeat(long, 200) + "\ndata: a\n\n":    {"=a"},
		"data: " + long + "\ndata: more\n\ndata: a\n\n":       {"=oversized", "=oversized", "=a"},
	}
)

func TestLines(t *testing.T) {
	for input, want := range lineCases {
		if diff := cmp.Diff(want, lines(strings.NewReader(input))); diff != "" {
			t.Errorf("%q: %s", input, diff)
		}
	}
}

func TestEvents(t *testing.T) {
	for input, want := range eventCases {
		got, _ := events(strings.NewReader(input))
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q: %s", input, diff)
		}
	}
}

func TestTheCursorPassesOnlyWholeEvents(t *testing.T) {
	_, got := events(strings.NewReader("id: 1\nretry: 250\ndata:\n\nretry: soon\ndata: a\n\nid: 2\ndata: {"))
	if want := (framing.Cursor{LastID: "1", Retry: 250 * time.Millisecond}); got != want {
		t.Errorf("cursor = %+v, want %+v", got, want)
	}
}

func TestAnOversizedLineIsOutlinedAtTheLimitAndAtItsEnd(t *testing.T) {
	head := `{"jsonrpc":"2.0", "result":{"id":1,"text":"}\"` + long
	reader := framing.NewLines(io.MultiReader(strings.NewReader(head), strings.NewReader(`\\"},"id":7}`+"\n")), limit)
	for _, want := range []string{`{"jsonrpc":"2.0","result":{}}`, `{"jsonrpc":"2.0","result":{},"id":7}`} {
		if got, err := reader.Next(); err != nil || !got.Oversized || string(got.Data) != want {
			t.Errorf("got %s, %v, want an outline %s", got.Data, err, want)
		}
	}
}

// FuzzFraming holds that what is read does not depend on how it arrived.
func FuzzFraming(f *testing.F) {
	for _, table := range []map[string][]string{lineCases, eventCases} {
		for input := range table {
			mutate.Add(f, []byte(input))
		}
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		trickle := func() io.Reader { return iotest.DataErrReader(iotest.OneByteReader(bytes.NewReader(input))) }
		whole := lines(bytes.NewReader(input))
		if got := lines(trickle()); !slices.Equal(got, whole) {
			t.Errorf("lines: %q byte by byte, %q whole", got, whole)
		}
		if slices.ContainsFunc(whole, func(line string) bool { return len(line) > limit }) {
			t.Errorf("a line is past the limit: %q", whole)
		}
		if got, want := fmt.Sprint(events(trickle())), fmt.Sprint(events(bytes.NewReader(input))); got != want {
			t.Errorf("events: %q byte by byte, %q whole", got, want)
		}
	})
}

// FuzzOutline holds that a reply's id is found behind any result.
func FuzzOutline(f *testing.F) {
	for _, result := range []string{`{"id":1}`, `[[],{"a":"]"}]`, `"\\\"\u0041"`, `"` + strings.Repeat("é", 99) + `"`, `null`} {
		mutate.Add(f, result)
	}
	f.Fuzz(func(t *testing.T, result string) {
		if _, err := rawjson.Parse([]byte(result)); err != nil || len(result) > 1000 {
			return
		}
		outline, err := rawjson.Parse(framing.Outline([]byte(`{"result":` + result + `,"id":7}`)))
		if err != nil || string(outline.Get("id").Raw) != "7" {
			t.Errorf("outline = %s, %v", outline.Raw, err)
		}
	})
}
