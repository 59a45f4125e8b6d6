package access

import (
	"maps"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/catalog"
)

// Endpoint is what an admitted request reaches: one pool, or everything.
type Endpoint struct {
	// Pool is empty for a maintainer at plain /mcp.
	Pool        string
	Description string
	ReadOnly    bool
	Native      bool
	ExecuteCode bool
	// ForAgents is set for a pool that is served at /agent/<pool>, and to no person.
	ForAgents bool
	// Owner is the Workspace address that the pool's agents act as, if any.
	Owner string
	// Grants are in the order of the file's connectors.
	Grants []*Grant

	byID map[string]*Grant
}

// Grant is one connector as an endpoint serves it.
type Grant struct {
	*Connector
	// RefusesWrites is set when the endpoint or the connector is read-only.
	RefusesWrites bool
	// Tools names the granted tools. It is nil when the whole connector is granted.
	Tools map[string]bool

	only map[string]bool // the connector's OnlyTools
}

// offer is a deployment's connectors, arranged for granting.
type offer struct {
	grants []Grant
	places map[string]int // by id
}

func newOffer(connectors []Connector) offer {
	o := offer{make([]Grant, len(connectors)), make(map[string]int, len(connectors))}
	for i := range connectors {
		c := &connectors[i]
		o.grants[i], o.places[c.ID] = Grant{Connector: c}, i
		if c.OnlyTools != nil {
			o.grants[i].only = setOf(c.OnlyTools)
		}
	}
	return o
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// named returns the places of the connectors that a pool names, in order, with
// the tools that it names of each. Those are nil for a whole connector.
func (o offer) named(pool Pool) (places []int, tools map[int]map[string]bool) {
	tools = map[int]map[string]bool{}
	for _, entry := range pool.Tools {
		id, tool, exact := strings.Cut(entry, ".")
		place, offered := o.places[id]
		switch some, met := tools[place]; {
		case !offered:
		case !exact:
			tools[place] = nil
		case !met:
			tools[place] = map[string]bool{tool: true}
		case some != nil:
			some[tool] = true
		}
	}
	return slices.Sorted(maps.Keys(tools)), tools
}

// newEndpoint leaves personal connectors out unless its callers are people, and
// those with mapped subjects if they are agents with no owner.
func newEndpoint(pool Pool, offered offer, forPeople bool) *Endpoint {
	e := &Endpoint{
		Pool:        pool.Name,
		Description: pool.Description,
		ReadOnly:    pool.ReadOnly,
		Native:      pool.Native,
		ExecuteCode: pool.ExecuteCode,
		ForAgents:   slices.ContainsFunc(pool.Members, func(member string) bool { return strings.HasPrefix(member, AgentPrefix) }),
		Owner:       pool.Owner,
		byID:        map[string]*Grant{},
	}
	places, tools := offered.named(pool)
	for _, place := range places {
		grant := offered.grants[place]
		if grant.Personal && (!forPeople || e.ForAgents) || grant.Workspace.Mapped() && e.ForAgents && e.Owner == "" {
			continue
		}
		grant.RefusesWrites, grant.Tools = pool.ReadOnly || grant.ReadOnly, tools[place]
		e.Grants, e.byID[grant.ID] = append(e.Grants, &grant), &grant
	}
	return e
}

// Grant returns a connector of the endpoint, or nil. A connector that the
// endpoint does not serve is no different from one that does not exist.
func (e *Endpoint) Grant(id string) *Grant { return e.byID[id] }

// ConnectorIDs lists the endpoint's connectors. It is never nil.
func (e *Endpoint) ConnectorIDs() []string {
	ids := make([]string, len(e.Grants))
	for i, grant := range e.Grants {
		ids[i] = grant.ID
	}
	return ids
}

// RefusesWrites reports whether no write can run here.
func (e *Endpoint) RefusesWrites() bool {
	writable := slices.ContainsFunc(e.Grants, func(g *Grant) bool { return !g.RefusesWrites })
	return e.ReadOnly || len(e.Grants) > 0 && !writable
}

// Verdict says how the grant serves a tool. A tool that is hidden or not
// granted does not exist for the caller.
func (g *Grant) Verdict(tool *catalog.Tool) (verdict catalog.Verdict, exists bool) {
	if !g.admits(tool.Name) {
		return catalog.Verdict{}, false
	}
	return catalog.Classify(tool.Source, g.Classification[tool.Name]), true
}

func (g *Grant) admits(tool string) bool {
	return g.Classification[tool] != catalog.OverrideHidden && (g.Tools == nil || g.Tools[tool]) && (g.only == nil || g.only[tool])
}

// Lists is Verdict for discovery, which also leaves out writes that cannot run.
func (g *Grant) Lists(tool *catalog.Tool) (verdict catalog.Verdict, listed bool) {
	verdict, exists := g.Verdict(tool)
	return verdict, exists && (verdict.Class == catalog.Read || !g.RefusesWrites)
}
