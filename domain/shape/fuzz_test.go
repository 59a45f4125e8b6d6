package shape_test

import (
	"encoding/json"
	"testing"

	"github.com/connecta/connecta/domain/arguments"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/shape"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzAnySchemaIsShownWithinItsBudget reads a server's schema for both of its uses: to show it, and to check arguments.
func FuzzAnySchemaIsShownWithinItsBudget(f *testing.F) {
	mutate.Add(f, `{"type":"object","properties":{"a":{"$ref":"#/$defs/n"}},"$defs":{"n":{"items":{"$ref":"#/$defs/n"},"description":"a */ b"}}}`, `{"a":[[1]]}`)
	mutate.Add(f, `{"anyOf":[{"required":["a b"]},{"$ref":"#"}],"properties":{"a b":{"enum":[1e400,"x"],"pattern":"^(a+)+$","writeOnly":true}}}`, `{"a b":"aa"}`)
	f.Fuzz(func(t *testing.T, schema, args string) {
		value, err := rawjson.ParseStrict([]byte(args))
		if err != nil || value.Kind() != rawjson.Object || !rawjson.Valid([]byte(schema)) {
			return
		}
		if fields := shape.Render(shape.Schemas{Input: []byte(schema)}, shape.Options{Format: shape.TypeScript}); len(fields.Signature) > 2*1024+100 {
			t.Errorf("the signature has %d bytes", len(fields.Signature))
		}
		compiled := arguments.Compile([]byte(schema))
		shown := []any{compiled.Check(value), compiled.Echo(value), shape.Render(shape.Schemas{Input: []byte(schema)}, shape.Options{Format: shape.Compact, Describe: true, Keys: true})}
		if text := rawjson.Marshal(shown); !json.Valid(text) {
			t.Errorf("this is not JSON: %s", text)
		}
	})
}
