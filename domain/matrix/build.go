package matrix

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/token"
)

// Unlisted stands, in a prospect, for the tools of a connector that has never listed any.
const Unlisted = "*"

// Of returns what can be called, of the tools that each server last listed.
func Of(facts Facts) Matrix { return build(facts, false) }

// Prospect returns what the rules permit: what could be called once every agent
// had a token, every credential was saved and every server had listed its tools.
func Prospect(facts Facts) Matrix { return build(facts, true) }

type builder struct {
	Facts
	prospect bool
	served   map[servedKey]*ToolSet
	toolSets map[string]*ToolSet
	reaches  map[string]*Reach
	// common has the reach of endpoints that serve all their callers alike.
	common map[*access.Endpoint]*Reach
}

type servedKey struct {
	grant *access.Grant
	owner credential.Owner
}

func build(facts Facts, prospect bool) Matrix {
	b := builder{facts, prospect, map[servedKey]*ToolSet{}, map[string]*ToolSet{}, map[string]*Reach{}, map[*access.Endpoint]*Reach{}}
	rules := facts.Rules()
	var m Matrix
	for _, caller := range rules.Roster(facts.People()) {
		if caller.IsAgent() && !prospect && facts.Tokens().Of(caller.Actor.ID).State != token.Issued {
			continue
		}
		for _, named := range append([]*access.Endpoint{rules.Root}, caller.Pools()...) {
			endpoint, _ := rules.Admit(caller, named.Pool)
			if endpoint == nil {
				continue
			}
			seat := Seat{caller.Actor, caller.Person, access.PathTo(named.Pool, caller.IsAgent()), endpoint.Pool, b.reach(caller, endpoint)}
			if seat.Actor.ID, seat.Actor.Namespace = event.Storable(seat.Actor.ID), event.Storable(seat.Actor.Namespace); seat.Actor.Kind == access.EntryKind {
				seat.Person = ""
			}
			if len(seat.Reach.Grants) > 0 {
				m = append(m, seat)
			}
		}
	}
	m.Sort()
	return m
}

// Sort puts the seats in order.
func (m Matrix) Sort() {
	type keyed struct {
		key string
		Seat
	}
	seats := make([]*keyed, len(m))
	for i, seat := range m {
		seats[i] = &keyed{seat.Key(), seat}
	}
	slices.SortFunc(seats, func(a, b *keyed) int { return strings.Compare(a.key, b.key) })
	for i, seat := range seats {
		m[i] = seat.Seat
	}
}

func (b *builder) reach(caller *access.Caller, endpoint *access.Endpoint) *Reach {
	if reach := b.common[endpoint]; reach != nil {
		return reach
	}
	reach, alike := &Reach{}, true
	for _, grant := range endpoint.Grants {
		alike = alike && !grant.Personal && !grant.Workspace.Mapped()
		runsAs, owner := account(caller, endpoint, grant)
		if owner == "" {
			continue
		}
		if tools := b.tools(grant, owner); len(tools.Tools) > 0 {
			reach.Grants = append(reach.Grants, Grant{grant.ID, runsAs, tools})
		}
	}
	slices.SortFunc(reach.Grants, func(a, b Grant) int { return strings.Compare(a.Connector, b.Connector) })
	var content []string
	for _, grant := range reach.Grants {
		content = append(content, grant.Connector, grant.RunsAs.Kind, grant.RunsAs.Subject, grant.Tools.ID)
	}
	if reach.ID = digest(content); b.reaches[reach.ID] == nil {
		b.reaches[reach.ID] = reach
	}
	if alike {
		b.common[endpoint] = b.reaches[reach.ID]
	}
	return b.reaches[reach.ID]
}

// account returns whom a caller runs as, and the owner of the credential and
// catalog, which is empty if they have nobody to run as.
func account(caller *access.Caller, endpoint *access.Endpoint, grant *access.Grant) (RunsAs, credential.Owner) {
	switch {
	case grant.Personal:
		return RunsAs{Kind: "personal"}, credential.Of(caller.Person)
	case grant.Workspace == nil:
		return RunsAs{Kind: "shared"}, credential.Shared
	}
	runsAs := RunsAs{"workspaceFixed", event.Storable(grant.Workspace.ActsAs(caller, endpoint))}
	if grant.Workspace.Mapped() {
		runsAs.Kind = "workspace"
	}
	if runsAs.Subject == "" {
		return runsAs, ""
	}
	return runsAs, credential.Shared
}

func (b *builder) tools(grant *access.Grant, owner credential.Owner) *ToolSet {
	key := servedKey{grant, owner}
	if set := b.served[key]; set != nil {
		return set
	}
	set, content := &ToolSet{}, []string{}
	if b.prospect || b.hasCredential(grant, owner) {
		set.Tools = b.callable(grant, catalog.Key{Connector: grant.ID, Partition: string(owner)})
	}
	slices.SortStableFunc(set.Tools, func(a, b Tool) int { return strings.Compare(a.Name, b.Name) })
	for _, tool := range set.Tools {
		content = append(content, tool.Name, string(tool.Class))
	}
	if set.ID = digest(content); b.toolSets[set.ID] == nil {
		b.toolSets[set.ID] = set
	}
	b.served[key] = b.toolSets[set.ID]
	return b.served[key]
}

func (b *builder) hasCredential(grant *access.Grant, owner credential.Owner) bool {
	kind, needed := map[string]credential.Kind{"credential": credential.Secret, "oauth": credential.Grant}[grant.Auth]
	if !needed {
		return true
	}
	state := b.Credentials()[credential.Key{Connector: grant.ID, Owner: owner}.Stream()]
	return state.ValueID != "" && state.Kind == kind && grant.MaySendTo(state.Destination)
}

func (b *builder) callable(grant *access.Grant, key catalog.Key) (tools []Tool) {
	listed := b.Catalogs().State(key.Stream()).Tools
	if listed == nil && b.prospect {
		return unlisted(grant)
	}
	for _, tool := range b.Catalogs().Pins(grant.ID).Served(listed).All() {
		if verdict, callable := grant.Lists(tool); callable {
			tools = append(tools, Tool{event.Storable(tool.Name), verdict.Class})
		}
	}
	return tools
}

// unlisted has no class for a tool unless only reads can run.
func unlisted(grant *access.Grant) (tools []Tool) {
	var class catalog.Class
	if grant.RefusesWrites {
		class = catalog.Read
	}
	names := slices.Clone(grant.OnlyTools)
	if grant.Tools != nil {
		names = slices.Collect(maps.Keys(grant.Tools))
	} else if grant.OnlyTools == nil {
		return []Tool{{Unlisted, class}}
	}
	for _, name := range names {
		if _, exists := grant.Verdict(&catalog.Tool{Name: name}); exists {
			tools = append(tools, Tool{event.Storable(name), class})
		}
	}
	return tools
}

// digest relies on event.Storable, which leaves no NUL in the content.
func digest(content []string) string {
	sum := sha256.Sum256([]byte(strings.Join(content, "\x00")))
	return hex.EncodeToString(sum[:16])
}
