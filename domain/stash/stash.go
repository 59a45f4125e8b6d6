// Package stash holds the rules of retained results: who may read one, and
// when there is room for another.
package stash

import (
	"iter"
	"time"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/settings"
)

const (
	// Lifetime is how long a result is kept.
	Lifetime = 15 * time.Minute
	// ChunkBytes is the size of the pieces that are sealed one by one, so that a
	// page costs the same however large the result.
	ChunkBytes = 32 << 10
)

// Holder is the caller and endpoint that a result is bound to. Its id alone
// grants nothing.
type Holder struct {
	Subject string `json:"subject"`
	// Origin is the host, and Path the pool, that the request's URL named.
	Origin string `json:"origin"`
	Path   string `json:"path"`
	// Pool is the one that admitted the request.
	Pool string `json:"pool"`
}

// Terms are the conditions of reading a result.
type Terms struct {
	MaxPageBytes int `json:"maxPageBytes"`
	// Write marks the output of a write, which cannot be had again.
	Write bool   `json:"write,omitzero"`
	Needs []Need `json:"needs,omitempty"`
	// HeldBy is the request of a program that has not ended, and alone may read.
	HeldBy string `json:"heldBy,omitempty"`
	// Withheld marks a result that failed its program's last check for secrets.
	Withheld bool `json:"withheld,omitzero"`
}

// Header describes one retained result.
type Header struct {
	Holder     Holder `json:"holder"`
	Terms      Terms  `json:"terms"`
	TotalBytes int    `json:"totalBytes"`
}

// Need is access that a reader must still have.
type Need struct {
	Connector string `json:"connector"`
	// Tool is empty when any grant of the connector will do, or Whole is set.
	Tool   string         `json:"tool,omitempty"`
	Source catalog.Source `json:"source,omitempty"`
	Class  catalog.Class  `json:"class,omitempty"`
	// Whole needs the whole connector, as resources and its own skills do.
	Whole bool `json:"whole,omitzero"`
}

// Met reports whether an endpoint still gives the access, under both the class
// that the tool had and the one it has. Current is the connector's catalog.
func (n Need) Met(endpoint *access.Endpoint, current *catalog.Tools) bool {
	grant := endpoint.Grant(n.Connector)
	if grant == nil || n.Tool == "" {
		return grant != nil && (!n.Whole || grant.Tools == nil)
	}
	tool := current.Named(n.Tool)
	if tool == nil {
		tool = &catalog.Tool{Name: n.Tool, Source: n.Source}
	}
	_, listed := grant.Lists(tool)
	return listed && (n.Class != catalog.Write || !grant.RefusesWrites)
}

// Entry is a result as it is stored. Header and Chunks are sealed.
type Entry struct {
	ID        string
	Subject   string
	Bytes     int
	ExpiresAt time.Time
	Header    []byte
	// Chunks yields each in the memory of the last, so a result is never held twice.
	Chunks iter.Seq2[int, []byte]
}

// Usage is what the live entries hold, in all and for one caller.
type Usage struct {
	Bytes, Entries       int
	OwnBytes, OwnEntries int
}

// Admits reports whether there is room for another result. Reads leave an
// eighth for writes, and where there are other callers one may take half. A
// live result is never evicted.
func (u Usage) Admits(size int, write, alone bool, limits settings.Results) bool {
	fits := func(used, own, adding, limit int) bool {
		share := limit
		if !alone {
			share -= limit / 2
		}
		if !write {
			limit, share = limit-limit/8, share-share/8
		}
		return used+adding <= limit && own+adding <= share
	}
	return fits(u.Bytes, u.OwnBytes, size, limits.MaxStashBytes) && fits(u.Entries, u.OwnEntries, 1, limits.MaxStashEntries)
}
