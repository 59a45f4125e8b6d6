package commands

import (
	"context"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/resource"
)

// The bounds on each of a server's two lists.
const (
	maxResourcePages     = 1000
	maxResourceListBytes = 16 << 20
)

// advertised is a server's resources, which are trusted for as long as a catalog
// listed at the same moment would be.
type advertised struct {
	*resource.Listing
	expires      time.Time
	fences, gaps int64
}

// useForResources returns a line to a wholly granted connector.
func (r *Request) useForResources(route resource.Route) (line, *call.Error) {
	if grant := r.Endpoint.Grant(route.Connector); grant == nil || grant.Tools != nil {
		return line{}, route.Unserved(r.Endpoint.ConnectorIDs())
	}
	return r.openLine(route.Connector)
}

// admitResource returns nil if the server advertises the URI. Only a fresh
// listing refuses one, since a tool may have just made the resource.
func (l line) admitResource(ctx context.Context, route resource.Route) *call.Error {
	r, began, fences, gaps := l.request, time.Now(), l.fences.Load(), l.gaps.Load()
	if known := l.resources.Load(); known != nil && known.fences == fences && known.gaps == gaps && began.Before(known.expires) && known.Admit(route) == nil {
		return nil
	}

	capabilities, err := l.capabilities(ctx)
	if err != nil {
		return l.resourceFailure(faultOf(err))
	}
	if capabilities.Get("resources").Kind() != rawjson.Object {
		return route.Unserved(r.Endpoint.ConnectorIDs())
	}
	uris, failure := l.listResources(ctx, "resources/list", "resources", "uri")
	if failure != nil {
		return failure
	}
	templates, failure := l.listResources(ctx, "resources/templates/list", "resourceTemplates", "uriTemplate")
	if failure != nil {
		return failure
	}
	listed := &advertised{Listing: resource.NewListing(uris, templates), fences: fences, gaps: gaps}
	if catalog := l.standing(); catalog != nil {
		listed.expires = began.Add(catalog.Lifetime(&r.Config.Limits.Discovery))
	}
	if !l.perCaller() { // what one caller's child holds is theirs alone
		l.resources.Store(listed)
	}
	return listed.Admit(route)
}

// listResources returns one member of each entry of a list. A server may lack either list.
func (l line) listResources(ctx context.Context, method, list, member string) (texts []string, failure *call.Error) {
	const methodNotFound = -32601
	var params []byte
	for pages, bytes := 0, 0; pages < maxResourcePages; pages++ {
		page, err := l.send(ctx, method, params)
		if err != nil {
			if fault := faultOf(err); pages > 0 || fault.RPCCode != methodNotFound {
				return nil, l.resourceFailure(fault)
			}
			return nil, nil
		}
		if bytes += len(page.Raw); bytes > maxResourceListBytes {
			break
		}
		for _, entry := range page.Get(list).Children() {
			texts = append(texts, entry.Get(member).Text())
		}
		cursor := page.Get("nextCursor")
		if cursor.Text() == "" {
			return texts, nil
		}
		params = rawjson.Marshal(map[string]rawjson.Text{"cursor": cursor.Raw})
	}
	return nil, call.Errorf(call.ConnectorCallFailed, "Connector %q: %s is over %d pages or %d bytes.", l.key.Connector, method, maxResourcePages, maxResourceListBytes)
}

// fetch reads a resource in its turn. For callAdmission that is one call, of a
// tool that has the method's name and no arguments.
func (l line) fetch(ctx context.Context, uri string) (rawjson.Value, error) {
	const method = "resources/read"
	if limiter := l.connector.limiter; limiter != nil {
		leave, err := limiter.Admit(ctx, l.request.Caller.Subject, method, rawjson.Value{})
		if refusal := refusedByLimiter(l.key.Connector, err); refusal != nil {
			return rawjson.Value{}, call.Refusal(refusal)
		} else if err != nil {
			return rawjson.Value{}, &call.Fault{Cause: call.Interrupted, Step: method}
		}
		defer leave()
	}
	return l.send(ctx, method, rawjson.Marshal(map[string]string{"uri": uri}))
}

// readResource asks the server once, and returns the contents, not yet redacted.
func (l line) readResource(ctx context.Context, route resource.Route) ([]rawjson.Value, *call.Error) {
	const invalidParams, resourceNotFound = -32602, -32002
	reply, err := l.fetch(ctx, route.URI)
	if err != nil {
		if fault := faultOf(err); fault.RPCCode != invalidParams && fault.RPCCode != resourceNotFound {
			return nil, l.resourceFailure(fault)
		}
		return nil, route.NotFound()
	}
	switch contents := reply.Get("contents"); {
	case reply.Get("resultType").Is("input_required"):
		return nil, call.Errorf(call.InputUnsupported, "Connector %q asks for input, which a program cannot give.", route.Connector)
	case contents.Kind() != rawjson.Array:
		return nil, call.Errorf(call.ConnectorCallFailed, "Connector %q: the resource has no contents.", route.Connector)
	default:
		return contents.Children(), nil
	}
}

func (l line) resourceFailure(fault *call.Fault) *call.Error {
	if fault.RefusesCredential() {
		l.retireCatalog()
	}
	return l.failure(fault)
}
