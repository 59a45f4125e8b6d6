package apidoc_test

import (
	"bytes"
	"encoding/json"
	"testing"

	"github.com/connecta/connecta/domain/apidoc"
	"github.com/connecta/connecta/fixtures/mutate"
)

// FuzzAnIndexIsStableAndSurvivesStorage also holds that every schema in it is JSON.
func FuzzAnIndexIsStableAndSurvivesStorage(f *testing.F) {
	mutate.Add(f, mixed)
	mutate.Add(f, `{"openapi":"3.0.0","components":{"schemas":{"a":{"nullable":true,"properties":{"b":{"$ref":"#/components/schemas/a"}},"required":["b"]}}},
		"paths":{"/a":{"post":{"requestBody":{"content":{"application/json":{"schema":{"oneOf":[{"$ref":"#/components/schemas/a"}],"minimum":1,"exclusiveMinimum":true}}}}}}}}`)
	mutate.Add(f, `{"discoveryVersion":"v1","servicePath":"v1/","schemas":{"A":{"type":"object","properties":{"n":{"type":"string","format":"int64"},"a":{"$ref":"A"}}}},
		"resources":{"r":{"methods":{"get":{"id":"r.get","httpMethod":"GET","path":"r/{+id}","response":{"$ref":"A"},
		"parameters":{"id":{"location":"path","type":"integer","minimum":"1","default":"2","repeated":true,"enum":["2"]}}}}}}}`)
	mutate.Add(f, "openapi: 3.1\nx: &x {enum: [0x10, 1_0, .5, ~, 2024-01-01]}\npaths: {/a: {get: {parameters: [{name: a, in: query, schema: {<<: *x}}]}}}")
	f.Fuzz(func(t *testing.T, description string) {
		index, err := apidoc.Read([]byte(description))
		if err != nil {
			return
		}
		if stored := index.Encode(); !json.Valid(stored) || !bytes.Equal(stored, read(t, description).Encode()) {
			t.Errorf("the index is not JSON, or differs when it is made again: %s", stored)
		}
	})
}
