package integrity

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzALineIsExportedAsItWasRead holds that an event which was imported leaves again as the same event.
func FuzzALineIsExportedAsItWasRead(f *testing.F) {
	const before = `{"position":1,"stream":"a","revision":1,"id":"i","type":"t","version":1,"time":"2026-01-02T03:04:05.000006Z","actor":{"kind":"k"`
	const after = `,"hash":"00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"}`
	for _, middle := range []string{`},"data":{}`, `,"id":"\",\"data\":"},"requestId":"é","data":{"a":1.10,"data":[],"hash":"b"}`, `},"data": 7 `} {
		if _, err := ParseLine([]byte(before + middle + after)); err != nil {
			f.Fatal(err)
		}
		mutate.Add(f, []byte(before+middle+after))
	}
	mutate.Add(f, []byte(before+"},\"data\":{\r}"+after))
	f.Fuzz(func(t *testing.T, line []byte) {
		first, err := ParseLine(line)
		if err != nil {
			return
		}
		second, err := ParseLine(AppendLine(nil, &first))
		if diff := cmp.Diff(first, second); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", line, err, diff)
		}
	})
}
