package catalog

import (
	"crypto/sha256"
	"runtime"
	"sync"
	"weak"

	"github.com/connecta/connecta/domain/arguments"
	"github.com/connecta/connecta/domain/search"
)

// content is a definition, and what is derived from it.
type content struct {
	definition []byte
	details    lazy[*Details]
	schema     lazy[*arguments.Schema]
	document   lazy[*search.Document]
	rendered   sync.Map // shape.Options to *shape.Fields
}

// contents maps a definition's hash to a weak pointer to its content.
var contents sync.Map

// sharedContent returns one content for equal bytes, for as long as any tool
// has it, so that many people's catalogs of one server cost little more than one.
func sharedContent(definition []byte) *content {
	hash := sha256.Sum256(definition)
	if known, ok := contents.Load(hash); ok {
		if c := known.(weak.Pointer[content]).Value(); c != nil {
			return c
		}
	}
	c := &content{definition: definition}
	contents.Store(hash, weak.Make(c))
	runtime.AddCleanup(c, func(gone weak.Pointer[content]) { contents.CompareAndDelete(hash, gone) }, weak.Make(c))
	return c
}
