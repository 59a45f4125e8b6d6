package commands

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

// remoteIdleTimeout ends a person's connection to a remote server.
const remoteIdleTimeout = 10 * time.Minute

// seats are the connections of a connector that has one for each person or
// caller. Each opens on demand and closes when idle, while its link and catalog stay.
type seats struct {
	idleTimeout time.Duration
	// running has a place for each child, held until it has exited. It is nil
	// when there is no limit.
	running chan struct{}

	mu      sync.Mutex // guards the rest, each seat's use, and each tenant's closed
	taken   map[seatKey]*seat
	counted int
}

func newSeats(isolation settings.Isolation) *seats {
	s := &seats{idleTimeout: cmp.Or(isolation.IdleTimeout, remoteIdleTimeout), taken: map[seatKey]*seat{}}
	if isolation.MaxProcesses > 0 {
		s.running = make(chan struct{}, isolation.MaxProcesses)
	}
	return s
}

// tenant is one link's share of the seats.
type tenant struct {
	*seats
	dial    func() Downstream
	closed  bool
	leaving sync.WaitGroup
}

type seatKey struct {
	tenant *tenant
	caller string // empty for the link's own
}

type seat struct {
	key            seatKey
	client         Downstream
	counts         bool
	ready, vacated chan struct{}

	users     int
	idleSince time.Time
	expiry    *time.Timer
}

// seated is a Downstream that takes its seat for the length of each request.
type seated struct {
	*tenant
	caller string
	// exempt keeps the child that only lists from ever displacing a caller's.
	exempt bool
}

// take returns the caller's seat, if need be in place of the one longest idle.
func (d *seated) take() (*seat, *call.Fault) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return nil, &call.Fault{Cause: call.Unreachable, Step: "start", Detail: "the connector was closed"}
	}
	key := seatKey{d.tenant, d.caller}
	s := d.taken[key]
	if s == nil {
		counts := d.running != nil && !d.exempt
		if counts && d.counted == cap(d.running) && !d.evict() {
			busy := fmt.Sprintf("all %d of its processes are busy (isolation.maxProcesses)", d.counted)
			return nil, &call.Fault{Cause: call.Crowded, Step: "start", Detail: busy, RetryAfter: time.Second}
		}
		s = d.open(key, counts)
	}
	s.users++
	return s, nil
}

func (t *tenant) open(key seatKey, counts bool) *seat {
	s := &seat{key: key, client: t.dial(), counts: counts, ready: make(chan struct{}), vacated: make(chan struct{})}
	s.expiry = time.AfterFunc(t.idleTimeout, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if t.taken[key] == s && s.users == 0 && time.Since(s.idleSince) >= t.idleTimeout {
			t.vacate(s)
		}
	})
	if t.taken[key] = s; counts {
		t.counted++
	}
	t.leaving.Go(func() {
		if counts {
			select {
			case t.running <- struct{}{}:
				defer func() { <-t.running }()
			case <-s.vacated:
			}
		}
		close(s.ready)
		<-s.vacated
		s.client.Close()
	})
	return s
}

// evict vacates the seat that has been idle longest. The caller holds mu.
func (p *seats) evict() bool {
	var idlest *seat
	for _, s := range p.taken {
		if s.counts && s.users == 0 && (idlest == nil || s.idleSince.Before(idlest.idleSince)) {
			idlest = s
		}
	}
	if idlest != nil {
		p.vacate(idlest)
	}
	return idlest != nil
}

// vacate begins to close a seat's connection. The caller holds mu.
func (p *seats) vacate(s *seat) {
	if delete(p.taken, s.key); s.counts {
		p.counted--
	}
	s.expiry.Stop()
	close(s.vacated)
}

func (p *seats) leave(s *seat) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users--; s.users == 0 && p.taken[s.key] == s {
		s.idleSince = time.Now()
		s.expiry.Reset(p.idleTimeout)
	}
}

func whileSeated[T any](ctx context.Context, d *seated, send func(Downstream) (T, error)) (answer T, err error) {
	s, fault := d.take()
	if fault != nil {
		return answer, fault
	}
	defer d.leave(s)
	select {
	case <-s.ready:
		return send(s.client)
	case <-ctx.Done():
		return answer, &call.Fault{Cause: call.Interrupted, Step: "start", Detail: "another process had yet to exit"}
	}
}

func (d *seated) ListTools(ctx context.Context) (catalog.Listing, error) {
	return whileSeated(ctx, d, func(c Downstream) (catalog.Listing, error) { return c.ListTools(ctx) })
}

func (d *seated) CallTool(ctx context.Context, out call.Outbound) (rawjson.Value, error) {
	return whileSeated(ctx, d, func(c Downstream) (rawjson.Value, error) { return c.CallTool(ctx, out) })
}

func (d *seated) Request(ctx context.Context, method string, params []byte, trace call.Trace) (rawjson.Value, error) {
	return whileSeated(ctx, d, func(c Downstream) (rawjson.Value, error) { return c.Request(ctx, method, params, trace) })
}

func (d *seated) Capabilities(ctx context.Context) (rawjson.Value, error) {
	return whileSeated(ctx, d, func(c Downstream) (rawjson.Value, error) { return c.Capabilities(ctx) })
}

func (d *seated) RecentOutput() []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if s := d.taken[seatKey{d.tenant, d.caller}]; s != nil {
		return s.client.RecentOutput()
	}
	return nil
}

// Close ends every connection of the tenant's.
func (d *seated) Close() {
	d.mu.Lock()
	d.closed = true
	for key, s := range d.taken {
		if key.tenant == d.tenant {
			d.vacate(s)
		}
	}
	d.mu.Unlock()
	d.leaving.Wait()
}
