package main

import (
	"io"
	"net/http"
	"strconv"
)

// apiSetup has two declared tools, and the three of a hatch without writes.
var apiSetup = &setup{name: "api", tools: 5, config: func(s *suite) object { return apiConfig(s.downstream) }}

// apiDescription is that of the reads which handleAPI serves.
const apiDescription = `{"openapi":"3.1.0","info":{"title":"bench","version":"1"},"paths":{
"/echo":{"get":{"operationId":"echo","parameters":[{"name":"text","in":"query","required":true,"schema":{"type":"string"}}],
 "responses":{"200":{"description":"The text"}}}},
"/rows/{count}":{"get":{"operationId":"rows","parameters":[{"name":"count","in":"path","required":true,"schema":{"type":"integer"}},
 {"name":"after","in":"query"}],
 "responses":{"200":{"description":"The rows"}}}}}}`

// handleAPI serves the bytes of the work tools as an HTTP API at /mcp/api,
// where no catalog is.
func handleAPI(mux *http.ServeMux) {
	answer := func(w http.ResponseWriter, body string) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = io.WriteString(w, body)
	}
	mux.HandleFunc("GET /mcp/api/openapi.json", func(w http.ResponseWriter, _ *http.Request) { answer(w, apiDescription) })
	mux.HandleFunc("GET /mcp/api/rows/100", func(w http.ResponseWriter, _ *http.Request) { answer(w, largeText) })
	mux.HandleFunc("GET /mcp/api/echo", func(w http.ResponseWriter, r *http.Request) {
		answer(w, `{"text":`+quote(r.URL.Query().Get("text"))+`}`)
	})
}

// apiConfig has a connector with declared tools and a hatch, and with a secret
// that the gateway must look for in every result. As a provider does, the hatch
// withholds some names and signs a cursor for its list.
func apiConfig(downstream string) object {
	read := func(name, path, argument, kind string) object {
		return object{
			"name": name, "description": "Reads " + name + ".", "annotations": object{"readOnlyHint": true}, "method": "GET", "path": path,
			"inputSchema": object{"type": "object", "properties": object{argument: object{"type": kind}}, "required": []string{argument}},
		}
	}
	return workConfig(object{
		"baseUrl": downstream + "/api", "openapi": downstream + "/api/openapi.json",
		"auth":     secretHeader(),
		"withheld": []string{"secret", "client_secret", "client_token", "password", "links.data.url"},
		"paging":   []object{{"param": "after", "items": "items", "lastItem": "id"}},
		"tools":    []object{read("echo", "/echo", "text", "string"), read("rows", "/rows/{count}", "count", "integer")},
	}, object{})
}

// apiCases read from an API what the relay reads from an MCP server.
func apiCases() []benchCase {
	smallHatch := func(n int64) operation {
		return hatchRead(`{"path":"/echo","query":{"text":"`+greeting(n)+`"}}`, greeting(n))
	}
	largeHatch := func(int64) operation { return hatchRead(`{"path":"/rows/100"}`, largeText) }
	cases := []benchCase{
		{name: "api-small", about: "A declared tool", direct: smallRead, ours: viaMeta(smallRead)},
		{name: "api-20kb", direct: largeRead, ours: viaMeta(largeRead)},
		{name: "hatch-small", about: "A hatch", direct: smallRead, ours: viaMeta(smallHatch)},
		{name: "hatch-20kb", about: "With a cursor, and a search for withheld names", direct: largeRead, ours: viaMeta(largeHatch)},
	}
	for i := range cases {
		cases[i].setup, cases[i].target = apiSetup, target{2.5, 1.5}
	}
	return cases
}

func hatchRead(args string, want ...string) operation {
	return toolCall(workConnector+"_api_read", args, want...)
}
