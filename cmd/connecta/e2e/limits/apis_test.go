package limits

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
)

const description = `{"openapi":"3.1.0","paths":{"/a/{id}":{"parameters":[{"name":"id","in":"path"}],
"get":{"responses":{"200":{"content":{"application/json":{"schema":{"properties":{"f0":{}}}}}}}},
"post":{},"put":{"requestBody":{"content":{"application/x-www-form-urlencoded":{"schema":{"type":"object"}}}}}}}}`

func file(t *testing.T, name, content string) (path string) {
	path = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// shop describes itself, and answers with as many bytes as the parameter n says.
func shop(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	w.Header().Set("Content-Type", "application/json")
	answer, out := `{"f0":1}`, io.Writer(w)
	if size, err := strconv.Atoi(r.URL.Query().Get("n")); err == nil {
		answer = padded(`"~"`, size)
	} else if r.URL.Path == "/openapi.json" {
		answer = description
	}
	if r.URL.Query().Has("gzip") {
		w.Header().Set("Content-Encoding", "gzip")
		packed, _ := gzip.NewWriterLevel(w, gzip.BestSpeed)
		defer packed.Close()
		out = packed
	}
	_, _ = io.WriteString(out, answer)
}

func TestTheLimitsOfAnAPI(t *testing.T) {
	t.Parallel()
	api := serve(t, redirecting(http.HandlerFunc(shop)))
	config := fmt.Sprintf(`
connectors:
  shop: {baseUrl: %s, openapi: %q, idempotencyHeader: Idempotency-Key}
  own:
    baseUrl: %[1]s
    tools:
    - {name: get, description: Gets., annotations: {readOnlyHint: true}, method: GET, path: /a, headers: {X-Tag: tag},
       inputSchema: {type: object, properties: {tag: {type: string}}}}
    - {name: one, description: Gets one., annotations: {readOnlyHint: true}, method: GET, path: "/a/{id}",
       inputSchema: {type: object, required: [id], properties: {id: {type: string}}}}
    - {name: post, description: Posts., annotations: {readOnlyHint: false}, method: POST, path: /a, contentType: application/x-www-form-urlencoded,
       inputSchema: {type: object, properties: {f: {}}}}
`, api, file(t, "openapi.json", description))
	for past := range 2 {
		config += fmt.Sprintf("  hops%d: {baseUrl: %s, openapi: '%[2]s/openapi.json?left=%[1]d'}\n", documented(t, "Redirects to a description")+past, api)
	}
	s := start(t, config)
	call := func(address, args string, value func(int) string) func(int) string {
		return func(size int) string { return s.Write(address, fmt.Sprintf(args, value(size))).String() }
	}
	less := func(by int) func(int) string { return func(size int) string { return letters(size - by) } }
	const refused = "invalid_args"
	s.hold(t, limits{
		"An answer, compressed or not": {refusal: "maxResponseBytes", try: call("own.get", `{"n":%s,"gzip":1}`, strconv.Itoa)},
	})
	s.hold(t, limits{
		"An answer, compressed or not":  {refusal: "maxResponseBytes", try: call("own.get", `{"n":%s}`, strconv.Itoa)},
		"A path and query; a header":    {refusal: refused, margin: 2, try: call("own.get", `{"q":%q}`, less(len("/a?q=")))},
		"A path and query; a header #2": {refusal: refused, try: call("own.get", `{"tag":%q}`, letters)},
		"Layers of percent-encoding in a path": {refusal: refused,
			try: call("own.one", `{"id":%q}`, func(size int) string { return "%" + strings.Repeat("25", size-2) + "41" })},
		"Values in a declared tool's form; a name": {refusal: refused,
			try: call("own.post", `{"f":[%s]}`, func(size int) string { return list(size, "1") })},
		"Values in a declared tool's form; a name #2": {refusal: refused, try: call("own.post", `{"f":{%q:1}}`, less(len("f[]")))},
		"Redirects to a description": {refusal: failed, try: func(size int) string {
			return s.Read(fmt.Sprintf("hops%d.hops%[1]d_api_search", size), `{"query":"a"}`).String()
		}},
		"A hatch's `path`; `idempotencyKey`; search `query`": {refusal: refused, try: call("shop.shop_api_read", `{"path":"/a/%s"}`, less(len("/a/")))},
		"A hatch's `path`; `idempotencyKey`; search `query` #2": {refusal: refused,
			try: call("shop.shop_api_write", `{"method":"POST","path":"/a/1","idempotencyKey":%q}`, letters)},
		"A hatch's `path`; `idempotencyKey`; search `query` #3": {refusal: refused, try: call("shop.shop_api_search", `{"query":%q}`, letters)},
		"A hatch's `fields`; search `limit`": {refusal: refused,
			try: call("shop.shop_api_read", `{"path":"/a/1","fields":[%s]}`, func(size int) string { return list(size, `"f0.a#"`) })},
		"A hatch's `fields`; search `limit` #2": {refusal: refused, try: call("shop.shop_api_read", `{"path":"/a/1","fields":["f0.%s"]}`, less(len("f0.")))},
		"A hatch's `fields`; search `limit` #3": {refusal: refused, try: call("shop.shop_api_search", `{"query":"a","limit":%s}`, strconv.Itoa)},
		// A name is repeated for each of its values.
		"A hatch's encoded parameters": {refusal: "more than 8 MiB", try: call("shop.shop_api_write", `{"method":"PUT","path":"/a/1","body":{%s}}`, func(size int) string {
			return fmt.Sprintf(`%q:[%s],"b":%q`, letters(1023), list(8000, "1"), letters(size-8000*1024-len("b")))
		})},
	})
}

func TestTheLimitsOfADescription(t *testing.T) {
	t.Parallel()
	api := serve(t, shop)
	load := func(content string) string {
		s := start(t, fmt.Sprintf("connectors: {shop: {baseUrl: %s, openapi: %q}}", api, file(t, "openapi", content)))
		defer s.Stop()
		return s.Read("shop.shop_api_search", `{"query":"a"}`).String() + s.Log()
	}
	hold(t, limits{
		"A description": {refusal: "larger than 96 MiB", large: true, try: func(size int) string { return load(padded(`{"x-a":"~",`+description[1:], size)) }},
		"Its commas, if JSON; its `,:-?[{`, if YAML": {refusal: "too many values", large: true, try: func(size int) string {
			return load(`{"x":[1` + strings.Repeat(",1", size-1-strings.Count(description, ",")) + `],` + description[1:])
		}},
		"Its commas, if JSON; its `,:-?[{`, if YAML #2": {refusal: "too many values", large: true, try: func(size int) string {
			const head, marks = "openapi: 3.1.0\npaths: {/a: {get: {}}}\nx: [1", 9
			return load(head + strings.Repeat(",1", size-marks) + "]")
		}},
	})
}
