package rawjson_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

// judge holds the scan, and all that it learns, to the libraries.
func judge(t *testing.T, data []byte) (valid bool) {
	t.Helper()
	if !utf8.Valid(data) {
		return false
	}
	v, err := rawjson.Parse(data)
	if valid = json.Valid(data); (err == nil) != valid || rawjson.Valid(data) != valid {
		t.Fatalf("%q is valid: %t, but Parse says %v", data, valid, err)
	}
	distinct := jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true))
	if _, err := rawjson.ParseStrict(data); (err == nil) != distinct && bytes.Count(data, []byte("["))+bytes.Count(data, []byte("{")) <= rawjson.MaxDepth {
		t.Fatalf("%q is strictly valid: %t, but ParseStrict says %v", data, distinct, err)
	}
	if valid {
		judgeValue(t, v, 6)
	}
	return valid
}

func judgeValue(t *testing.T, v rawjson.Value, levels int) {
	var compact bytes.Buffer
	if json.Compact(&compact, v.Raw) != nil || !bytes.Equal(v.Compact(), compact.Bytes()) {
		t.Fatalf("%q was compacted to %q", v.Raw, v.Compact())
	}
	if v.PlainlyEscaped() && (bytes.Contains(v.Raw, []byte(`\u`)) || bytes.Contains(v.Raw, []byte(`\/`))) {
		t.Fatalf("%q was taken for plainly escaped", v.Raw)
	}
	var text string
	if v.Kind() == rawjson.String && (json.Unmarshal(v.Raw, &text) != nil || v.Text() != text || v.TextSize() != len(text)) {
		t.Fatalf("%q was read as %q", v.Raw, v.Text())
	}
	if yes, isCompact := v.PlainlyHoldsJSON(); yes {
		if compact.Reset(); json.Compact(&compact, []byte(text)) != nil || isCompact != (compact.String() == text) {
			t.Fatalf("%q was taken for JSON, and for compact: %t", v.Raw, isCompact)
		}
	}
	var elements []json.RawMessage
	if v.Kind() == rawjson.Array && (json.Unmarshal(v.Raw, &elements) != nil || len(v.Children()) != len(elements)) {
		t.Fatalf("%q has %d children", v.Raw, len(v.Children()))
	}
	same := func(element rawjson.Value, want json.RawMessage) bool { return bytes.Equal(element.Raw, want) }
	if !slices.EqualFunc(slices.Collect(v.Elements()), elements, same) {
		t.Fatalf("%q has other elements", v.Raw)
	}
	for _, child := range v.Children() {
		if levels > 0 {
			judgeValue(t, child, levels-1)
		}
	}
}

var embeddedSamples = []string{
	`{"id":1,"name":"row <1>","tags":["a","b"],"at":null,"ok":true,"no":false,"n":-0.5e+10,"o":{},"l":[]}`,
	"[\n\t{ \"quote\" : \"a \\\"b\\\" \\\\ \\n \\u00e9 \\/\" },\r\n 0, 10.25E3, \"é 世界 😀\" ]\n",
}

// spellings returns text as a JSON string, as different servers write one.
func spellings(text string) [][]byte {
	escaped, _ := json.Marshal(text)
	plain := rawjson.AppendString(nil, text)
	return [][]byte{plain, escaped, []byte(rawjson.EscapeFunc(string(plain), func(r rune) bool { return r > '~' }))}
}

func TestOrdinaryJSONInAStringIsRecognised(t *testing.T) {
	holds := func(quoted []byte) bool {
		v, _ := rawjson.Parse(quoted)
		yes, _ := v.PlainlyHoldsJSON()
		return yes
	}
	for _, sample := range embeddedSamples {
		for _, quoted := range spellings(sample) {
			if !holds(quoted) {
				t.Errorf("%s was missed", quoted)
			}
		}
	}
	if holds(spellings(strings.Repeat("[", 100_000))[0]) {
		t.Error("endless nesting was taken for JSON")
	}
}

var scanSamples = func() (samples [][]byte) {
	for _, sample := range append(embeddedSamples, `{"a":1,"b":{"a":[],"\u0063":"\\u\\\\/\ud83d\ude00\ud83d !#"},"d":["\\"]}`) {
		samples = append(samples, []byte(sample))
		for _, quoted := range spellings(sample) {
			samples = append(samples, quoted, []byte(`{"a": [`+string(quoted)+`,{"b":`+string(quoted)+`}]}`))
		}
	}
	return samples
}()

func TestTheScanAgreesWithTheLibraries(t *testing.T) {
	const alphabet = "{}[],:\"\"\\\\ \n\t/uabcd0019eE.-+tfnr!#\x00\x1f\x7f"
	random, valid := rand.New(rand.NewPCG(5, 6)), 0
	for i := range 60_000 {
		text := scanSamples[i%len(scanSamples)]
		for range random.IntN(3) {
			at, with := random.IntN(len(text)+1), alphabet[random.IntN(len(alphabet)):][:random.IntN(2)]
			text = []byte(string(text[:at]) + with + string(text[min(at+random.IntN(3), len(text)):]))
		}
		if i%11 == 0 {
			text = text[:random.IntN(len(text))]
		}
		if judge(t, text) {
			valid++
		}
	}
	if valid < 10_000 || valid > 50_000 {
		t.Errorf("%d texts were JSON", valid)
	}
	for _, size := range []int{127, 128, 129, 300, 10_000, 10_001} {
		list := "[" + strings.Repeat(`[1,"a"],`, min(size, 300)-1) + "{}]"
		judge(t, []byte(list))
		members := ""
		for i := range size % 100 {
			members += fmt.Sprintf(`"%d":0,`, i)
		}
		judge(t, []byte("{"+members+`"last":0}`))
		judge(t, []byte("{"+members+`"0":0}`))
		judge(t, []byte(`{"a":`+list+`,"b":[`+list+`]}`))
		judge(t, []byte(strings.Repeat("[", size)+strings.Repeat("]", size)))
	}
}

func FuzzScan(f *testing.F) {
	for _, sample := range scanSamples {
		mutate.Add(f, sample)
	}
	f.Fuzz(func(t *testing.T, data []byte) { judge(t, data) })
}

func TestALongListIsNotIndexedUntilItIsRead(t *testing.T) {
	reply := []byte(`{"result":{"structuredContent":{"samples":[` + strings.Repeat("1,", 500_000) + `1]}}}`)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	v, err := rawjson.Parse(reply)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || allocated > uint64(len(reply)) {
		t.Errorf("parsing %d bytes allocated %d (%v)", len(reply), allocated, err)
	}
	if count := len(v.At("result", "structuredContent", "samples").Children()); count != 500_001 {
		t.Errorf("the list has %d elements", count)
	}
}

func TestEveryElementOfAListThatIsReadIsScannedOnce(t *testing.T) {
	reply, _ := rawjson.Parse([]byte(`{"content":[` + strings.Repeat(`{"type":"text"},`, 300) + `{"type":"image"}]}`))
	last := reply.Get("content").Children()[300]
	if scans := testing.AllocsPerRun(10, func() { last.Get("type") }); scans > 0 || !last.Get("type").Is("image") {
		t.Errorf("reading %s allocated %v times", last.Raw, scans)
	}
}
