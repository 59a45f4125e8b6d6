package hatch_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/apidoc"
	"github.com/connecta/connecta/domain/hatch"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/urlencode"
)

type api struct {
	*hatch.API
	t testing.TB
}

// newAPI takes the YAML under a description's paths.
func newAPI(t testing.TB, rules settings.Hatch, paths string) api {
	t.Helper()
	index, err := apidoc.Read([]byte("openapi: 3.1.0\npaths:\n" + paths))
	if err != nil {
		t.Fatal(err)
	}
	rules.Prefix = "shop"
	config := hatch.Config{ID: "shop", Rules: &rules, Headers: []string{"X-Tenant"}, Query: []string{"apikey"}, EncodedSlashes: true}
	bound, err := hatch.New(index, "r1", config, keys.Derive(make([]byte, keys.Size)).Tokens)
	if err != nil {
		t.Fatal(err)
	}
	return api{bound, t}
}

func parse(t testing.TB, text []byte) rawjson.Value {
	t.Helper()
	value, err := rawjson.ParseStrict(text)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// sent returns the request that a call makes, or else the words of its refusal.
func (a api) sent(tool hatch.Tool, args string) string {
	a.t.Helper()
	r, failure := a.Prepare(tool, parse(a.t, []byte(args)), "ann")
	if failure != nil {
		return "refused: " + failure.Message
	}
	line := r.Method + " " + r.Path
	for i, p := range r.Query {
		line += string("?&"[min(i, 1)]) + p.Name + "=" + p.Value
	}
	return strings.TrimSpace(line + " " + strings.NewReplacer("%5B", "[", "%5D", "]", urlencode.Escape(`"`), `"`).Replace(string(r.Body)))
}

// want compares whole requests, and only some words of a refusal, given after a "!".
func (a api) want(tool hatch.Tool, cases map[string]string) {
	a.t.Helper()
	for args, want := range cases {
		got := a.sent(tool, args)
		if words, refused := strings.CutPrefix(want, "!"); got != want && (!refused || !strings.HasPrefix(got, "refused") || !strings.Contains(got, words)) {
			a.t.Errorf("%s\n gives %s\n  want %s", args, got, want)
		}
	}
}

func (a api) read(args, link, body string) rawjson.Value {
	a.t.Helper()
	r, failure := a.Prepare(hatch.Read, parse(a.t, []byte(args)), "ann")
	if failure != nil {
		a.t.Fatalf("%s: %s", args, failure.Message)
	}
	before, data, after := r.Result(hatch.Answer{Status: 200, Link: link, Data: parse(a.t, []byte(body))})
	return parse(a.t, bytes.Join([][]byte{before, data.Raw, after}, nil))
}
