package catalog

import (
	"crypto/sha256"
	"slices"
)

// Tools is an immutable, ordered set of tools. A nil *Tools is empty.
type Tools struct {
	list   []*Tool
	byName lazy[map[string]*Tool] // most of the sets that a fold passes through are never asked
	digest lazy[[sha256.Size]byte]
}

// NewTools collects tools with distinct names.
func NewTools(list []*Tool) *Tools { return &Tools{list: list} }

// All returns the tools in catalog order.
func (t *Tools) All() []*Tool {
	if t == nil {
		return nil
	}
	return t.list
}

// Named returns a tool, or nil.
func (t *Tools) Named(name string) *Tool {
	if t == nil {
		return nil
	}
	return t.byName.get(t.index)[name]
}

func (t *Tools) index() map[string]*Tool {
	byName := make(map[string]*Tool, len(t.list))
	for _, tool := range t.list {
		byName[tool.Name] = tool
	}
	return byName
}

// Digest is the same for sets of the same definitions in the same order. That of nil is zero.
func (t *Tools) Digest() (digest [sha256.Size]byte) {
	if t == nil {
		return digest
	}
	return t.digest.get(func() [sha256.Size]byte {
		var digests []byte
		for _, tool := range t.list {
			digests = append(digests, tool.Digest...)
		}
		return sha256.Sum256(digests)
	})
}

// ClassedLike reports whether two sets have the same names, each with the same source.
func (t *Tools) ClassedLike(other *Tools) bool {
	return len(t.All()) == len(other.All()) && !slices.ContainsFunc(t.All(), func(tool *Tool) bool {
		twin := other.Named(tool.Name)
		return twin == nil || twin.Source != tool.Source
	})
}

// Read turns a listing's definitions into tools, and reuses those it has seen.
func (t *Tools) Read(definitions [][]byte) []*Tool {
	known := t.All()
	tools := make([]*Tool, 0, len(definitions))
	seen := make(map[string]bool, len(definitions))
	for i, definition := range definitions {
		var tool *Tool
		if i < len(known) && string(known[i].Definition()) == string(definition) {
			tool = known[i]
		} else {
			tool = NewTool(definition)
		}
		if !seen[tool.Name] { // redaction can make two names one
			seen[tool.Name] = true
			tools = append(tools, tool)
		}
	}
	return tools
}

// Undefined returns the tools whose definitions the log does not hold.
func (t *Tools) Undefined() []*Tool {
	var undefined []*Tool
	for _, tool := range t.All() {
		if tool.content.Load() == nil {
			undefined = append(undefined, tool)
		}
	}
	return undefined
}

// Supply gives a private catalog its definitions, by digest, and reports
// whether every tool now has one. Until then the tools must not be served.
func (t *Tools) Supply(definitions map[string][]byte) (complete bool) {
	complete = true
	for _, tool := range t.Undefined() {
		if definition, ok := definitions[tool.Digest]; ok {
			tool.content.CompareAndSwap(nil, sharedContent(definition))
		} else {
			complete = false
		}
	}
	return complete
}

// undefined returns the same tools without their definitions.
func (t *Tools) undefined() *Tools {
	list := make([]*Tool, len(t.All()))
	for i, tool := range t.All() {
		list[i] = &Tool{Name: tool.Name, Source: tool.Source, Digest: tool.Digest}
	}
	return NewTools(list)
}

func (t *Tools) with(listed Listed) *Tools {
	if t != nil && len(listed.Added)+len(listed.Changed)+len(listed.Removed) == 0 {
		return t
	}
	replaced := make(map[string]*Tool, len(listed.Changed)+len(listed.Removed))
	for _, name := range listed.Removed {
		replaced[name] = nil
	}
	for _, entry := range listed.Changed {
		replaced[entry.Name] = entry.tool()
	}
	list := slices.Clone(t.All())
	for i, tool := range list {
		if replacement, ok := replaced[tool.Name]; ok {
			list[i] = replacement
		}
	}
	list = slices.DeleteFunc(list, func(tool *Tool) bool { return tool == nil })
	for _, entry := range listed.Added {
		list = append(list, entry.tool())
	}
	return NewTools(list)
}

func (t *Tool) entry(private bool) Entry {
	entry := Entry{Name: t.Name, Source: t.Source, Digest: t.Digest}
	if !private {
		entry.Definition = t.Definition()
	}
	return entry
}

func (e Entry) tool() *Tool {
	tool := &Tool{Name: e.Name, Source: e.Source, Digest: e.Digest}
	if definition := []byte(e.Definition); definition != nil {
		tool.content.Store(&content{definition: definition})
	}
	return tool
}
