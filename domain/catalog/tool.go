package catalog

import (
	"bytes"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/domain/arguments"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/search"
	"github.com/connecta/connecta/domain/shape"
)

// Tool is one version of one tool. What is derived from its definition is
// worked out on first use, so that a large catalog loads quickly.
type Tool struct {
	Name   string
	Source Source
	Digest string

	// content is nil for a private catalog's tool until Tools.Supply gives it.
	content atomic.Pointer[content]
}

// Details are the parts of a definition that the gateway reads.
type Details struct {
	Title        string
	Description  string
	InputSchema  []byte
	OutputSchema []byte
	Annotations  []byte
}

type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) get(build func() T) T {
	l.once.Do(func() { l.value = build() })
	return l.value
}

// NewTool reads a definition from a listing.
func NewTool(definition []byte) *Tool {
	definition = bytes.Clone(rawjson.Compact(definition))
	parsed := rawjson.Trusted(definition).Indexed()
	tool := &Tool{Name: parsed.Get("name").Text(), Source: SourceOf(parsed.Get("annotations")), Digest: rawjson.Digest(definition)}
	tool.content.Store(&content{definition: definition})
	return tool
}

// Definition returns the tool as its server listed it.
func (t *Tool) Definition() []byte { return t.held().definition }

func (t *Tool) held() *content {
	if c := t.content.Load(); c != nil {
		return c
	}
	return new(content)
}

// Details returns the parts of the definition.
func (t *Tool) Details() *Details {
	return t.held().details.get(func() *Details {
		parsed := rawjson.Trusted(t.Definition()).Indexed()
		object := func(name string) []byte {
			if member := parsed.Get(name); member.Kind() == rawjson.Object {
				return member.Raw
			}
			return nil
		}
		d := &Details{
			Title:        parsed.Get("title").Text(),
			Description:  parsed.Get("description").Text(),
			InputSchema:  object("inputSchema"),
			OutputSchema: object("outputSchema"),
			Annotations:  object("annotations"),
		}
		if d.Title == "" {
			d.Title = parsed.Get("annotations").Get("title").Text()
		}
		return d
	})
}

// Schema returns the validator of the tool's arguments.
func (t *Tool) Schema() *arguments.Schema {
	return t.held().schema.get(func() *arguments.Schema { return arguments.Compile(t.Details().InputSchema) })
}

// Document returns the tool's text as search reads it.
func (t *Tool) Document() *search.Document {
	return t.held().document.get(func() *search.Document {
		d := t.Details()
		return search.Analyze(search.Text{Name: t.Name, Title: d.Title, Description: d.Description, InputSchema: d.InputSchema})
	})
}

// Rendered returns the tool's schemas as discovery shows them. Observed is the
// schema of the results that one caller has had, so what includes it is not kept.
func (t *Tool) Rendered(options shape.Options, observed []byte) shape.Fields {
	d := t.Details()
	schemas := shape.Schemas{Input: d.InputSchema, Output: d.OutputSchema, Observed: observed}
	if observed != nil || options.Format == shape.JSON && !options.Keys { // plain JSON takes no work
		return shape.Render(schemas, options)
	}
	rendered := &t.held().rendered
	fields, known := rendered.Load(options)
	if !known {
		fields, _ = rendered.LoadOrStore(options, new(shape.Render(schemas, options)))
	}
	return *fields.(*shape.Fields)
}
