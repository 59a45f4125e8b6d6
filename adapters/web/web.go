// Package web is what the gateway's HTTP routes have in common.
package web

import (
	"net/http"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/rawjson"
)

// Route is one pattern of an http.ServeMux, and its handler.
type Route struct {
	Pattern string
	Handler http.HandlerFunc
}

// Guard admits people to the routes that are not MCP. When a method returns
// nil it has answered the request.
type Guard interface {
	// Interactive admits a person in a browser to a JSON route, and refuses a
	// mutation from another origin. What they may do there is the route's to check.
	Interactive(w http.ResponseWriter, r *http.Request) *commands.Request
	// Page admits a person in a browser to a page, likewise. A GET from someone
	// who is not signed in leads them through sign-in and back.
	Page(w http.ResponseWriter, r *http.Request) *commands.Request
	// Reader admits to a route that changes nothing: a person with any role, in a
	// browser or by their bearer token, and anyone on an open deployment.
	Reader(w http.ResponseWriter, r *http.Request) *commands.Request
	// Again is Reader for a request that lasts, as if it came now. It returns nil
	// once access has ended, and an error when that cannot be told.
	Again(r *http.Request) (*commands.Request, error)
}

// JSON answers with a body that no cache may keep.
func JSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	if rawjson.Write(w, body) == nil {
		_, _ = w.Write([]byte{'\n'}) // a client that has gone cannot be told
	}
}

// Error answers with {"error": message}.
func Error(w http.ResponseWriter, status int, message string) {
	JSON(w, status, map[string]string{"error": message})
}

// NotFound is also the answer to someone who may not know that a route exists.
func NotFound(w http.ResponseWriter, _ *http.Request) { Error(w, http.StatusNotFound, "not found") }
