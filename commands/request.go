package commands

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/result"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/surface"
)

const (
	// freshness is how old the views may be when they admit a request.
	freshness = time.Second
	// catchUpPatience is how long a node waits for a shared log that may be out of reach.
	catchUpPatience = 750 * time.Millisecond
)

// Request is one MCP request, from its arrival. Everything about who is asking
// comes from authentication and configuration, never from the request's content.
type Request struct {
	ID      string
	Arrived time.Time
	Rules   *access.Rules
	Config  *settings.Config

	// Set by one of the Recognise methods, and by Admit.
	Caller   *access.Caller
	Endpoint *access.Endpoint
	// Pool is the one in the URL. It is empty at plain /mcp, even for a person
	// who is routed to a pool.
	Pool string

	// Set by the protocol adapter.
	Host string
	// Origin is where the caller reaches the gateway, for links.
	Origin string
	Client call.Client
	// Progress relays a downstream's progress notifications. It may be nil.
	Progress func(params rawjson.Value)
	// Trace returns the span in a context, as a downstream is sent it. It is nil when tracing is off.
	Trace func(context.Context) call.Trace

	deployment *Deployment
	generation *generation
	proof      proof
	// links holds the one connection link minted for each connector and flow.
	links *sync.Map
}

// Begin starts a request under the rules in force. It fails if the views
// cannot be shown to be fresh.
func (d *Deployment) Begin(ctx context.Context) (*Request, error) {
	r := &Request{ID: RequestID(ctx), Arrived: time.Now(), deployment: d, links: new(sync.Map)}
	if r.ID == "" {
		r.ID = NewRequestID()
	}
	if d.store.Beside {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.Background(), catchUpPatience)
		defer cancel()
	}
	if err := d.store.Views.Freshen(ctx, freshness); err != nil {
		return nil, err
	}
	r.Rules, r.generation = d.store.Views.Rules(), d.current.Load()
	if r.Rules != r.generation.rules {
		// A reload is between its event and its switch, or was another node's.
		d.applying.Lock()
		r.generation = d.follow()
		d.applying.Unlock()
		r.Rules = r.generation.rules
	}
	r.Config = &r.generation.config
	return r, nil
}

// Surface returns what the endpoint shows its clients. It depends on the
// configuration alone, so what a client caches is stable.
func (r *Request) Surface() *surface.Surface {
	return derived(r.generation, surfaceKey{r.Endpoint}, func() *surface.Surface { return surface.New(r.Endpoint, r.Config) })
}

type surfaceKey struct{ *access.Endpoint }

func (r *Request) way(route call.Route) call.Way {
	return call.Way{Route: route, Native: r.Endpoint.Native}
}

func (r *Request) origin(source call.Source) call.Origin {
	return call.Origin{
		Deployment: r.Rules.Head.Revision, Build: r.deployment.build, Pool: r.Endpoint.Pool, Source: source,
		ClientName: r.Client.Name, ClientVersion: r.Client.Version,
	}
}

// resultOptions says how much of a result may be shown, and how the rest is reached.
func (r *Request) resultOptions(maxBytes int, write bool) result.Options {
	execute := &r.Config.Limits.Execute
	return result.Options{
		Surface: result.Surface{
			ProgramTool:  string(surface.PagingRoute(r.Endpoint, r.Config)),
			MaxHostCalls: execute.MaxHostCalls, MaxResultChars: execute.MaxResultChars,
		},
		MaxBytes: maxBytes, MaxMediaBytes: execute.MaxEmittedBytes, Write: write,
	}
}

func (r *Request) event(fact event.Fact) event.Event {
	return event.New(uuid.NewString(), time.Now(), r.Caller.Actor, r.ID, fact)
}
