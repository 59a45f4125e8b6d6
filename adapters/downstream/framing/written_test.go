package framing_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzAMessageIsReadAsItWasWritten also holds that one past the limit costs no other.
func FuzzAMessageIsReadAsItWasWritten(f *testing.F) {
	for i, message := range []string{`{"id":1}`, " a\n b", "data: a\n\n: b", long, long[1:], long[2:] + "\nx", "\x00\xff"} {
		mutate.Add(f, message, uint8(i))
	}
	f.Fuzz(func(t *testing.T, message string, ending uint8) {
		if strings.Contains(message, "\r") || strings.TrimSpace(message) == "" {
			return
		}
		check := func(got []string, whole, oversized, first, last string) {
			t.Helper()
			want := []string{first, whole, last}
			if len(message) > limit {
				got, want[1] = slices.Compact(got), oversized
			}
			if !slices.Equal(got, want) {
				t.Errorf("%q was read as %q", message, got)
			}
		}
		stream := "data: first\n\n: comment\ndata: " + strings.ReplaceAll(message, "\n", "\ndata: ") + "\n\ndata: last\n\n"
		got, _ := events(strings.NewReader(strings.ReplaceAll(stream, "\n", []string{"\n", "\r\n", "\r"}[ending%3])))
		check(got, "="+message, "=oversized", "=first", "=last")
		if !strings.Contains(message, "\n") {
			check(lines(strings.NewReader("first\n"+message+"\nlast\n")), message, "oversized", "first", "last")
		}
	})
}
