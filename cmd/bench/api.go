package main

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// apiDescription is that of the reads which handleAPI serves.
const apiDescription = `{"openapi":"3.1.0","info":{"title":"bench","version":"1"},"paths":{
"/echo":{"get":{"operationId":"echo","parameters":[{"name":"text","in":"query","required":true,"schema":{"type":"string"}}],
 "responses":{"200":{"description":"The text"}}}},
"/tickets/{bytes}":{"get":{"operationId":"tickets","parameters":[{"name":"bytes","in":"path","required":true,"schema":{"type":"integer"}}],
 "responses":{"200":{"description":"The tickets"}}}},
"/rows/{count}":{"get":{"operationId":"rows","parameters":[{"name":"count","in":"path","required":true,"schema":{"type":"integer"}},
 {"name":"after","in":"query"}],
 "responses":{"200":{"description":"The rows"}}}}}}`

func answerJSON(w http.ResponseWriter, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	_, _ = io.WriteString(w, body)
}

// generatedDescription has an operation for each of the first generated tools.
func generatedDescription(count int) string {
	paths := make([]string, count)
	for n := range paths {
		service, verb, noun := generatedTool(n)
		paths[n] = fmt.Sprintf(`"/%[1]s/%[3]s/{id}/%[2]s":{"get":{"operationId":"%[1]s_%[2]s_%[3]s","summary":"%[2]s %[3]s records in %[1]s",`+
			`"parameters":[{"name":"id","in":"path","required":true,"schema":{"type":"string"}}],`+
			`"responses":{"200":{"description":"A record","content":{"application/json":{"schema":%[4]s}}}}}}`, service, verb, noun, ticketSchema)
	}
	return `{"openapi":"3.1.0","info":{"title":"bench","version":"1"},"paths":{` + strings.Join(paths, ",") + "}}"
}

// handleAPI serves the bytes of the work tools as an HTTP API at /mcp/api,
// where no catalog is.
func handleAPI(mux *http.ServeMux) {
	mux.HandleFunc("GET /mcp/api/openapi.json", func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, apiDescription) })
	mux.HandleFunc("GET /mcp/api/rows/100", func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, largeText) })
	for _, s := range withheldSizes {
		text := sync.OnceValue(document{jsonKind, s.n}.text)
		mux.HandleFunc(fmt.Sprint("GET /mcp/api/tickets/", s.n), func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, text()) })
	}
	for _, s := range operationCounts {
		mux.HandleFunc(fmt.Sprint("GET /mcp/api/generated/", s.n), func(w http.ResponseWriter, _ *http.Request) { answerJSON(w, generatedDescription(s.n)) })
	}
	mux.HandleFunc("GET /mcp/api/echo", func(w http.ResponseWriter, r *http.Request) {
		answerJSON(w, `{"text":`+quote(r.URL.Query().Get("text"))+`}`)
	})
}
