package commands

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
)

// Confirmations keeps what the log must not: when each catalog was last
// listed, and the definitions of private ones.
type Confirmations interface {
	Confirm(ctx context.Context, stream string, c catalog.Confirmation) error
	// Confirmation returns nil if there is none.
	Confirmation(ctx context.Context, stream string) (*catalog.Confirmation, error)
	// Definitions are keyed by digest.
	SaveDefinitions(ctx context.Context, stream string, definitions map[string][]byte) error
	Definitions(ctx context.Context, stream string) (map[string][]byte, error)
	// ForgetCatalog erases both.
	ForgetCatalog(ctx context.Context, stream string) error
}

// listed is what a server listed. The link may use it until one of its counts moves.
type listed struct {
	catalog.Confirmation
	all                    *catalog.Tools
	listing                catalog.Listing // less its definitions
	fences, refusals, gaps int64
	refreshing             atomic.Bool // its one refresh ahead has been started
}

// confirmation is a listing as it is served under some pins. Every path to a
// tool starts from its tools, so none can reach one that is held.
type confirmation struct {
	*listed
	pins  *catalog.Pins
	tools *catalog.Tools
}

func (l *link) pins() *catalog.Pins { return l.deployment.store.Views.Catalogs().Pins(l.key.Connector) }

func (l *link) serve(found *listed) *confirmation {
	pins := l.pins()
	return &confirmation{listed: found, pins: pins, tools: pins.Served(found.all)}
}

// flight is one listing, shared by all who wait for it. It runs under its own
// deadline, so no caller's haste fails it for the others.
type flight struct {
	began time.Time
	done  chan struct{}

	// Once done, one of these is set. What was listed is also the link's
	// confirmed catalog, unless a fence or a reload overtook it.
	listed  *confirmation
	failure *call.Error
	// fallback is set when the failure lets a call use the last catalog.
	fallback bool
}

func (l *link) state() catalog.State { return l.deployment.store.Views.Catalog(l.stream) }

// restore takes up the catalog that an earlier run confirmed.
func (l *link) restore(ctx context.Context) {
	state, store := l.state(), l.deployment.confirmations
	stored, err := store.Confirmation(ctx, l.stream)
	if err != nil || !stored.Covers(state) || stored.Connection != l.connection {
		return
	}
	if len(state.Tools.Undefined()) > 0 {
		definitions, err := store.Definitions(ctx, l.stream)
		if err != nil || !state.Tools.Supply(definitions) {
			return
		}
	}
	l.confirmed.Store(l.serve(&listed{Confirmation: *stored, all: state.Tools}))
}

// warm lists the catalog in the background, which also starts a child.
func (l *link) warm() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.takeOff()
	l.used.Store(true)
}

// refresh returns the flight under way, or starts one.
func (l *link) refresh() *flight {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.takeOff()
}

// takeOff is refresh for a caller that holds mu.
func (l *link) takeOff() *flight {
	if l.flight != nil {
		return l.flight
	}
	f := &flight{began: time.Now(), done: make(chan struct{})}
	if l.inBackground(func() { l.fly(f) }) {
		l.flight = f
		l.used.Store(false)
	} else {
		f.failure = reconfigured(l.key.Connector)
		close(f.done)
	}
	return f
}

func reconfigured(connector string) *call.Error {
	return call.Errorf(call.Unavailable, "Connector %q was reconfigured or stopped. Nothing was sent.", connector).RetryableAfter(0)
}

func (l *link) fly(f *flight) {
	ctx, cancel := context.WithTimeout(l.ctx, l.deployment.current.Load().config.Limits.Discovery.ProbeTimeout)
	defer cancel()
	c, err := l.list(ctx)

	var fault *call.Fault
	switch {
	case err == nil:
		f.listed = c
	case l.ctx.Err() != nil:
		f.failure = reconfigured(l.key.Connector)
	case errors.As(err, &fault):
		f.failure = fault.ListingFailure(l.key.Connector)
		f.fallback = f.failure.Code == call.Unavailable && !fault.LaterPage
		if fault.RefusesCredential() {
			l.retireCatalog()
		}
		if fault.Cause != call.Crowded {
			l.recordHealth(fault, math.MaxInt64)
		}
	default:
		l.gaps.Add(1) // the listing that was lost may have held a change
		l.logger.Error("a catalog could not be recorded", "error", err)
		f.failure = call.NotRecordable()
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	l.flight = nil
	l.noteOutage(f, ctx.Err() != nil)
	if f.listed != nil && f.listed.fences != l.fences.Load() && l.used.Load() {
		l.takeOff()
	}
	close(f.done)
}

// list asks the server once, and stores its answer unless a fence came between.
func (l *link) list(ctx context.Context) (*confirmation, error) {
	found := &listed{refusals: l.refusals.Load(), fences: l.fences.Load(), gaps: l.gaps.Load()}
	if err := errors.Join(l.fenceFormer(), l.logFence()); err != nil {
		return nil, err
	}
	before := l.state()
	listing, err := authorized(ctx, l, l.client.ListTools)
	if err != nil {
		return nil, err
	}
	found.Confirmation = catalog.Confirmation{Connection: l.connection, Generation: before.Generation, At: time.Now(), TTL: listing.TTL}
	listing.Private = listing.Private || l.set.settings.Personal
	secrets := l.secrets()
	for i, definition := range listing.Definitions {
		listing.Definitions[i], _ = secrets.JSON(definition)
	}
	for i, unusable := range listing.Unusable {
		listing.Unusable[i].Name = call.Clip(secrets.Text(unusable.Name), call.EchoBytes)
	}
	found.all = catalog.NewTools(before.Tools.Read(listing.Definitions))
	found.listing, found.listing.Definitions = listing, nil
	return l.store(found)
}

// recordHealth logs a failure, unless it is the same as the last, or a listing
// begun at that count of gaps has succeeded meanwhile.
func (l *link) recordHealth(fault *call.Fault, gaps int64) {
	code := string(fault.ListingFailure(l.key.Connector).Code)
	err := l.write(func(state catalog.State) event.Fact {
		if c := l.confirmed.Load(); !l.current() || c != nil && c.gaps >= gaps {
			return nil
		}
		fact := state.DecideHealth(l.key, code)
		if fact != nil {
			l.logger.Warn("a connector is failing", "code", code, "cause", fault.Error())
		}
		return fact
	})
	if err != nil {
		l.logger.Error("a connector's health could not be recorded", "error", err)
	}
}

// write appends what decide draws from the catalog's state.
func (l *link) write(decide func(catalog.State) event.Fact) error {
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	l.writing.Lock()
	defer l.writing.Unlock()
	return l.deployment.store.change(ctx, l.stream, func() (event.Head, event.Fact) {
		state := l.state()
		return state.Head, decide(state)
	})
}
