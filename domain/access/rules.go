package access

import (
	"fmt"
	"slices"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/settings"
)

// Owner is the one person of a deployment that configures no sign-in.
const Owner = "owner"

// NeedsOwner reports whether a configuration has no sign-in, and is not open.
func NeedsOwner(config settings.Config) bool {
	return !config.Open && len(config.People)+len(config.Providers) == 0
}

// WithOwner gives a configuration its owner, if it needs one.
func WithOwner(config settings.Config, token string) settings.Config {
	if NeedsOwner(config) {
		config.People, config.Maintainers = []settings.Person{{Name: Owner, Token: token}}, []string{Owner}
	}
	return config
}

// Rules is one deployment, arranged for admitting requests. It is immutable.
type Rules struct {
	Deployment
	// Head is where the deployment stream stood when these rules took effect.
	Head event.Head
	// Root is plain /mcp as a maintainer sees it.
	Root *Endpoint

	pools     map[string]*Endpoint
	endpoints []*Endpoint
	// openRoot is plain /mcp as an anonymous caller sees it.
	openRoot *Endpoint
	callers
}

// Compile arranges a deployment for admitting requests.
func Compile(d Deployment, head event.Head) *Rules {
	r := &Rules{Deployment: d, Head: head, pools: map[string]*Endpoint{}}
	everything := Pool{ReadOnly: d.ReadOnly, ExecuteCode: true}
	for _, c := range d.Connectors {
		everything.Tools = append(everything.Tools, c.ID)
	}
	offered := newOffer(d.Connectors)
	r.Root, r.openRoot = newEndpoint(everything, offered, true), newEndpoint(everything, offered, false)
	r.endpoints = []*Endpoint{r.Root}
	for _, pool := range d.Pools {
		r.pools[pool.Name] = newEndpoint(pool, offered, true)
		r.endpoints = append(r.endpoints, r.pools[pool.Name])
	}
	r.compileCallers()
	return r
}

// Refusal is why a recognised caller was not admitted. Only the operator's log
// shows it: the caller gets one answer for every cause.
type Refusal string

// The reasons for a refusal.
const (
	NotMaintainer   Refusal = "not_maintainer"
	AmbiguousPool   Refusal = "ambiguous_pool"
	NotPoolMember   Refusal = "not_pool_member"
	PoolNotDeclared Refusal = "pool_not_declared"
)

// Admit returns what the caller reaches in a pool, or at plain /mcp when pool
// is empty. Pools are never merged.
func (r *Rules) Admit(caller *Caller, pool string) (*Endpoint, Refusal) {
	switch endpoint := r.pools[pool]; {
	case pool == "" && caller.Anonymous():
		return r.openRoot, ""
	case pool == "" && caller.IsAgent():
		return nil, NotMaintainer
	case pool == "" && caller.maintainer:
		return r.Root, ""
	case pool == "" && len(caller.pools) == 1:
		return caller.pools[0], ""
	case pool == "" && len(caller.pools) == 0:
		return nil, NotMaintainer
	case pool == "":
		return nil, AmbiguousPool
	case endpoint == nil:
		return nil, PoolNotDeclared
	case !slices.Contains(caller.pools, endpoint):
		return nil, NotPoolMember
	default:
		return endpoint, ""
	}
}

// MayManage returns whose credential the caller's role lets them change on a
// connector: the deployment's for a maintainer, their own if it is personal.
func (r *Rules) MayManage(caller *Caller, connectorID string) (credential.Owner, bool) {
	grant := r.Root.Grant(connectorID)
	reaches := func(pool *Endpoint) bool { return pool.Grant(connectorID) != nil }
	switch {
	case grant == nil || caller.Person == "":
		return "", false
	case grant.Personal && (caller.maintainer || slices.ContainsFunc(caller.pools, reaches)):
		return credential.Of(caller.Person), true
	case caller.maintainer:
		return credential.Shared, true
	}
	return "", false
}

// Endpoints returns plain /mcp, then each pool in the file's order. It must not be changed.
func (r *Rules) Endpoints() []*Endpoint { return r.endpoints }

// Warnings returns what an operator should know of rules that are nonetheless legal.
func (r *Rules) Warnings() []string {
	var warnings []string
	if r.Open {
		warnings = append(warnings, "auth is open: any program or user on this machine can call every tool")
	}
	for _, person := range r.People {
		if caller := r.byDigest[person.TokenDigest]; !caller.maintainer && len(caller.pools) > 1 {
			warnings = append(warnings, person.Name+" is in several pools, so must use /mcp/<pool> and not plain /mcp")
		}
	}
	return warnings
}

// CatalogWarnings returns the overrides and grants that a connector's catalog
// leaves without effect.
func (r *Rules) CatalogWarnings(connector string, tools *catalog.Tools) []string {
	var warnings []string
	for _, endpoint := range r.Endpoints() {
		grant := endpoint.Grant(connector)
		if grant == nil {
			continue
		}
		for name := range grant.Tools {
			if tools.Named(name) == nil {
				warnings = append(warnings, fmt.Sprintf("pool %s grants %q, which the server does not list", endpoint.Pool, name))
			}
		}
		if endpoint != r.Root {
			continue
		}
		for name, override := range grant.Classification {
			if tool := tools.Named(name); tool == nil {
				warnings = append(warnings, fmt.Sprintf("classification names %q, which the server does not list", name))
			} else if override == catalog.OverrideRead && tool.Source == catalog.SourceWrite {
				warnings = append(warnings, fmt.Sprintf("%q stays a write: %s", name, catalog.Explain(tool.Source, override)))
			}
		}
	}
	slices.Sort(warnings)
	return warnings
}
