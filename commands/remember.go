package commands

import (
	"crypto/sha256"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
)

// personalMemoLife is how long a person's unused memo is kept.
const personalMemoLife = 10 * time.Minute

// memo holds what was last derived from some catalogs.
type memo[T any] struct {
	mu    sync.Mutex // held while building, so that one change builds once
	from  []*catalog.Tools
	value *T
}

type memoKey struct {
	endpoint     *access.Endpoint
	kind, within string
}

// personalMemos maps an owner to the *ownMemos made from their own catalogs.
type personalMemos struct {
	owners sync.Map
	// alike maps an alikeKey to a func() any, which returns nil once no owner's memo holds the value.
	alike sync.Map
}

type alikeKey struct {
	memoKey
	catalogs [sha256.Size]byte
}

// buildOnce spares people whose catalogs hold the same tools from each having
// an index of the whole endpoint. A value lasts while any of them has it.
func buildOnce[T any](p *personalMemos, of memoKey, sightings []sighting, build func() *T) *T {
	digests := make([]byte, 0, len(sightings)*sha256.Size)
	for _, s := range sightings {
		digest := s.tools.Digest()
		digests = append(digests, digest[:]...)
	}
	key := alikeKey{of, sha256.Sum256(digests)}
	if known, ok := p.alike.Load(key); ok {
		if value, held := known.(func() any)().(*T); held {
			return value
		}
	}
	value := build()
	pointer := weak.Make(value)
	p.alike.Store(key, func() any {
		if value := pointer.Value(); value != nil {
			return value
		}
		return nil
	})
	return value
}

type ownMemos struct {
	cache    sync.Map
	lastUsed atomic.Pointer[time.Time]
}

func (p *personalMemos) of(owner credential.Owner) *sync.Map {
	own := cached(&p.owners, owner, func() *ownMemos { return new(ownMemos) })
	own.lastUsed.Store(new(time.Now()))
	return &own.cache
}

func (p *personalMemos) forget(owner credential.Owner) { p.owners.Delete(owner) }

func (p *personalMemos) forgetIdle() {
	for owner, own := range p.owners.Range {
		if used := own.(*ownMemos).lastUsed.Load(); used != nil && time.Since(*used) > personalMemoLife {
			p.owners.Delete(owner)
		}
	}
	for key, gone := range p.alike.Range {
		if gone.(func() any)() == nil {
			p.alike.Delete(key)
		}
	}
}

func cached[T any](cache *sync.Map, key any, build func() T) T {
	value, ok := cache.Load(key)
	if !ok {
		value, _ = cache.LoadOrStore(key, build())
	}
	return value.(T)
}

// remember returns what build derives from the sightings, and builds it again
// only when a catalog or the configuration has changed. What is derived from a
// personal catalog is kept only for those who have that very catalog.
func remember[T any](r *Request, kind, within string, sightings []sighting, build func() *T) *T {
	cache, key := &r.generation.cache, memoKey{r.Endpoint, kind, within}
	personal := slices.ContainsFunc(sightings, func(s sighting) bool { return s.tools != nil && s.connector.Personal })
	if personal {
		cache = r.generation.personal.of(credential.Of(r.Caller.Person))
	}
	m := cached(cache, key, func() *memo[T] { return new(memo[T]) })
	m.mu.Lock()
	defer m.mu.Unlock()
	same := m.value != nil
	for i := 0; same && i < len(sightings); i++ {
		same = m.from[i] == sightings[i].tools
	}
	if same {
		return m.value
	}
	if personal {
		m.value = buildOnce(&r.generation.personal, key, sightings, build)
	} else {
		m.value = build()
	}
	m.from = make([]*catalog.Tools, len(sightings))
	for i := range sightings {
		m.from[i] = sightings[i].tools
	}
	return m.value
}
