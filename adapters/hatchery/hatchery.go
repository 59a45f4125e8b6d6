// Package hatchery keeps the indexed description of each hatch, and serves the
// hatch's tools over an HTTP API's transport.
//
// An index is stored, so a restart waits for no network and parses nothing. A
// description that can no longer be read or used leaves the last good one in force.
package hatchery

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/connecta/connecta/adapters/httpapi"
	"github.com/connecta/connecta/domain/hatch"
	"github.com/connecta/connecta/domain/keys"
)

// idleLife is how long a description that nothing uses stays in memory.
const idleLife = 10 * time.Minute

// Store keeps one index for each connector.
type Store interface {
	SaveIndex(ctx context.Context, connector string, index hatch.Stored) error
	// Index returns nil if it has none of that source, or only the known revision.
	Index(ctx context.Context, connector, source, known string) (*hatch.Stored, error)
}

// Options are a Hatchery's surroundings.
type Options struct {
	Store Store
	// Keys signs cursors, and hides a description's URL, which may hold a token.
	Keys      *keys.Ring
	Logger    *slog.Logger
	UserAgent string
}

// Hatchery shares one description among all the links of a connector.
type Hatchery struct {
	Options
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup
	// parsing admits one description at a time, which bounds the peak of memory.
	parsing sync.Mutex

	mu           sync.Mutex // guards descriptions, and the parts of each that say so
	descriptions []*description
}

// New returns a hatchery, which reads nothing until it is asked.
func New(o Options) *Hatchery {
	h := &Hatchery{Options: o}
	h.ctx, h.stop = context.WithCancel(context.Background())
	return h
}

// of returns the description of a configuration. The caller holds mu.
func (h *Hatchery) of(config hatch.Config) *description {
	at := slices.IndexFunc(h.descriptions, func(d *description) bool { return d.config.ID == config.ID && reflect.DeepEqual(d.config, config) })
	if at < 0 {
		at, h.descriptions = len(h.descriptions), append(h.descriptions, newDescription(h, config))
	}
	h.descriptions[at].used = time.Now()
	return h.descriptions[at]
}

// Open returns one link's tools. Changed, which may be nil, is told of a new description.
func (h *Hatchery) Open(config hatch.Config, changed func()) httpapi.Hatch {
	h.mu.Lock()
	defer h.mu.Unlock()
	t := &tools{description: h.of(config), changed: changed}
	t.users[t] = true
	return t
}

// API implements commands.Hatches.
func (h *Hatchery) API(ctx context.Context, config hatch.Config) *hatch.API {
	h.mu.Lock()
	d := h.of(config)
	failed := d.failure != nil
	h.mu.Unlock()
	if api := d.api.Load(); api != nil || failed { // only a listing or a call tries again
		return api
	}
	api, _ := d.await(ctx)
	return api
}

// Tend forgets the descriptions that nothing has used lately, and asks again
// for those at a URL that are due. Call it every minute or so.
func (h *Hatchery) Tend(context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.descriptions = slices.DeleteFunc(h.descriptions, func(d *description) bool { return len(d.users) == 0 && time.Since(d.used) > idleLife })
	for _, d := range h.descriptions {
		d.askIfDue()
	}
}

// Close waits for the work in the background.
func (h *Hatchery) Close() {
	h.mu.Lock()
	h.stop()
	h.mu.Unlock()
	h.tasks.Wait()
}
