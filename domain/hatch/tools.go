package hatch

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

// Tool is one of a hatch's four.
type Tool = settings.HatchTool

// The tools.
const (
	Search  = settings.HatchSearch
	Details = settings.HatchDetails
	Read    = settings.HatchRead
	Write   = settings.HatchWrite
)

func (a *API) toolName(t Tool) string { return t.Name(a.rules) }

var sentMethods = []string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"}

type tool struct {
	kind      Tool
	arguments []string
}

// tool returns the one that serves an operation, or "".
func (op *operation) tool() Tool {
	switch op.verdict {
	case settings.VerdictRefuse:
		return ""
	case settings.VerdictRead:
		return Read
	default:
		return Write
	}
}

// Listing returns the hatch's tools.
func (a *API) Listing() catalog.Listing {
	return catalog.Listing{Definitions: slices.Clone(a.listed), Unusable: slices.Clone(a.idle)}
}

// Tool returns the tool with a name, or "".
func (a *API) Tool(name string) Tool { return a.tools[name].kind }

// Listed reports whether a tool's input schema came from this revision of the
// description, under these verdicts.
func (a *API) Listed(inputSchema []byte) bool { return bytes.Contains(inputSchema, a.stamp) }

func (a *API) methodsOf(t Tool) []string {
	return slices.DeleteFunc(slices.Clone(sentMethods), func(method string) bool {
		return !slices.ContainsFunc(a.operations, func(op *operation) bool { return op.Method == method && op.tool() == t })
	})
}

// The arguments that several tools take, as members of a schema's properties.
const (
	pathArgument   = `"path":{"type":"string","minLength":1,"maxLength":2048,"description":"The operation's path with values in place of each {name}, percent-encoded, and no query string."}`
	queryArgument  = `"query":{"type":"object","description":"Query parameters by name."}`
	bodyArgument   = `"body":{"description":"The request body as a JSON value. It is encoded as the operation requires."}`
	cursorArgument = `"cursor":{"type":"string","description":"page.nextCursor from the last answer. Keep every other argument the same."}`
	fieldsArgument = `"fields":{"type":"array","maxItems":50,"items":{"type":"string","minLength":1,"maxLength":200},` +
		`"description":"Dot paths inside data to keep, such as user.login. Arrays are narrowed item by item."}`
)

func methodArgument(methods []string) string {
	return `"method":{"enum":` + string(rawjson.Marshal(methods)) + `}`
}

func (a *API) defineTools() {
	operations, schemas := a.operationsInBrief(), a.schemasInBrief()
	a.tools, a.stamp = map[string]tool{}, fmt.Appendf(nil, "revision %s, verdicts %s", a.revision, fingerprint(operations))
	service := cmp.Or(a.config.Title, a.config.ID)
	a.define(Search, fmt.Sprintf("Find operations of the %s API by what they do, or by path. Each result names the tool that runs it, or why it is refused. Sends nothing.", service),
		[]string{"query"},
		`"query":{"type":"string","minLength":1,"maxLength":200,"description":"A few words, verb first, or a path that starts with /."}`,
		methodArgument(sentMethods), `"limit":{"type":"integer","minimum":1,"maximum":8,"default":6}`, cursorArgument)
	// The log keeps a definition whole and no caller sees one, so these are only for the catalog's diff.
	a.listed[0] = rawjson.Trusted(a.listed[0]).With("operations", operations).With("schemas", schemas).Raw
	a.define(Details, fmt.Sprintf("Show one %s operation's parameters, body, answer fields and withheld values. Sends nothing.", service),
		[]string{"method", "path"},
		methodArgument(sentMethods), `"path":{"type":"string","minLength":1,"maxLength":2048,"description":"The template, or a concrete path."}`,
		`"param":{"type":"string","description":"Show only this parameter, or this member of the body."}`, cursorArgument)

	read := []string{pathArgument, queryArgument, fieldsArgument, cursorArgument}
	if methods := a.methodsOf(Read); slices.ContainsFunc(methods, func(m string) bool { return m != "GET" }) {
		read = append(read, methodArgument(methods), bodyArgument)
	}
	a.define(Read, fmt.Sprintf("Run a %s operation that only reads, as found by %s. Returns {status, data, page?}. While page.hasMore, the list is incomplete.",
		service, a.toolName(Search)), []string{"path"}, read...)

	methods := a.methodsOf(Write)
	write := []string{methodArgument(methods), pathArgument, queryArgument, bodyArgument, fieldsArgument}
	if a.rules.IdempotencyHeader != "" {
		write = append(write, `"idempotencyKey":{"type":"string","minLength":1,"maxLength":255,"description":"Repeating a write with its key does not apply it twice. Made up and returned if omitted."}`)
	}
	if len(methods) > 0 {
		a.define(Write, fmt.Sprintf("Run a %s operation that changes something, as found by %s. It is sent once. Returns {status, data}.",
			service, a.toolName(Search)), []string{"method", "path"}, write...)
	}
}

// define puts the stamp in each schema, so that a changed description or verdict changes every tool.
func (a *API) define(kind Tool, description string, required []string, arguments ...string) {
	properties := rawjson.Trusted([]byte("{" + strings.Join(arguments, ",") + "}"))
	defined := tool{kind: kind}
	for _, property := range properties.Children() {
		defined.arguments = append(defined.arguments, property.Name())
	}
	a.tools[a.toolName(kind)] = defined
	a.listed = append(a.listed, fmt.Appendf(nil,
		`{"name":%s,"description":%s,"inputSchema":{"type":"object","properties":%s,"required":%s,"additionalProperties":false,"$comment":"%s"},`+
			`"annotations":{"readOnlyHint":%t,"destructiveHint":%t}}`,
		rawjson.Marshal(a.toolName(kind)), rawjson.Marshal(description), properties.Raw, rawjson.Marshal(required), a.stamp, kind != Write, kind == Write))
}
