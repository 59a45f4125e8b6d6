package wire

import (
	"bytes"
	"testing"

	"github.com/connecta/connecta/domain/program"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzWhateverAWorkerSendsIsBoundedAndChecked reads as the gateway does, which does not trust a worker.
func FuzzWhateverAWorkerSendsIsBoundedAndChecked(f *testing.F) {
	for _, m := range []Message{
		NewRequest(program.Call, program.NoFault, []byte(`["a.b",{"c":1}]`)), NewForward(program.Forward{Request: 1}),
		NewDone(program.Outcome{End: program.Returned, Value: []byte(`{"a":"é"}`)}, false),
		NewDone(program.Outcome{End: program.Threw, Error: program.Error{Name: "E", Message: "m", Line: 2}}, true),
	} {
		var sent bytes.Buffer
		if err := NewWriter(&sent).Send(m, m); err != nil {
			f.Fatal(err)
		}
		mutate.Add(f, sent.Bytes())
	}
	f.Fuzz(func(t *testing.T, sent []byte) {
		const maxBody = 64
		reader := NewReader(bytes.NewReader(sent))
		for m, err := reader.Next(maxBody); err == nil; m, err = reader.Next(maxBody) {
			if request, err := m.Request(); len(m.Body) > maxBody || err == nil && request.Function.String() == "" {
				t.Errorf("a request of %d bytes is %+v", len(m.Body), request)
			}
			if o, _, err := m.Outcome(); err == nil && (o.Value != nil && !rawjson.Valid(o.Value) || o.Error.Line < 0 || o.End >= program.Stopped) {
				t.Errorf("the outcome is %+v", o)
			}
		}
	})
}
