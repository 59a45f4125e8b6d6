package settings

import (
	"slices"
	"strings"
)

// API makes a connector an HTTP API and not an MCP server. The connector's
// Remote holds its base URL and headers. It has Tools, a Hatch or both.
type API struct {
	Tools []APITool
	Hatch *Hatch
	// Provider and Mode name the data that filled in the connector, if any.
	Provider, Mode string

	// AuthQuery holds secret query parameters, which go with every request.
	AuthQuery map[string]string
	// KeyPrefixes, if there are any, are how a credential must begin.
	KeyPrefixes []string
	// TestPath is what a credential's test reads. Without one, there is no test.
	TestPath   string
	Delegation *Delegation

	MaxResponseBytes int
	// Statuses gives HTTP 401, 403, 404 and 409 the error code that the API means by them.
	Statuses map[int]string
	// EncodedSlashes lets a value in a path hold a slash, which is sent as %2F.
	EncodedSlashes bool
	// Unchecked sends a declared tool's arguments without holding them to its schema.
	Unchecked bool
}

// ToolNames lists every tool that the API can have.
func (a *API) ToolNames() []string {
	var names []string
	for _, tool := range a.Tools {
		names = append(names, tool.Name)
	}
	if a.Hatch != nil {
		for _, tool := range []HatchTool{HatchSearch, HatchDetails, HatchRead, HatchWrite} {
			names = append(names, tool.Name(a.Hatch))
		}
	}
	return names
}

// SendsNothing reports whether a tool answers from the description alone. It is false for nil.
func (a *API) SendsNothing(tool string) bool {
	return a != nil && a.Hatch != nil && (tool == HatchSearch.Name(a.Hatch) || tool == HatchDetails.Name(a.Hatch))
}

// SkipsSchema reports whether a tool's arguments go unchecked. It is false for nil.
func (a *API) SkipsSchema(tool string) bool {
	return a != nil && a.Unchecked && slices.ContainsFunc(a.Tools, func(t APITool) bool { return t.Name == tool })
}

// TakesKey reports whether a credential suits the API's mode. It is true for nil.
func (a *API) TakesKey(key string) bool {
	return a == nil || len(a.KeyPrefixes) == 0 || slices.ContainsFunc(a.KeyPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// APITool is one declared request.
type APITool struct {
	Name string
	// Definition is the tool as a tools/list would give it.
	Definition []byte
	Method     string
	// Path is under the base URL. Each {name} in it takes an argument.
	Path string
	// Query names arguments that go to the query, and Headers maps a header to
	// its argument. The rest go to the query on GET, HEAD and DELETE, else to the body.
	Query   []string
	Headers map[string]string
	// Body, when set, names the one argument that is the whole body.
	Body string
	// ContentType is that of a form, or of some kind of JSON.
	ContentType string
}

// Delegation is a Google Workspace service account that acts as people.
type Delegation struct {
	ClientEmail string
	// PrivateKey is in PEM, and KeyID may be empty.
	PrivateKey, KeyID string
	TokenEndpoint     string
	Scopes            []string

	// Subject is the one address that everyone acts as. Without it, Subjects maps
	// a bearer name, a verified address or domain:<name> to an address or to Self.
	Subject  string
	Subjects map[string]string
}

// Self stands in Delegation.Subjects for a person's own verified address.
const Self = "self"

// Delegation returns nil for a connector that has none.
func (c *Connector) Delegation() *Delegation {
	if c.API == nil {
		return nil
	}
	return c.API.Delegation
}
