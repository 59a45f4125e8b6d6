package access

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/settings"
)

// AgentPrefix begins an agent's entry among a pool's members.
const AgentPrefix = "agent:"

// The kinds of actor that are no person.
const (
	AgentKind     = "access_token"
	anonymousKind = "anonymous"
)

// Caller is someone whom authentication has recognised. It is immutable.
type Caller struct {
	Actor event.Actor
	// Subject tells callers apart: it owns result handles and a share of queues.
	Subject string
	// Person is empty for an agent and for an anonymous caller.
	Person person.ID
	// Interactive is set for a person in a browser, and never for a token.
	Interactive bool

	maintainer, auditor bool
	pools               []*Endpoint
	// entries are all by which a list could name the person, and email is verified.
	entries []string
	email   string
}

// Anonymous reports whether the caller is anyone at all, on an open deployment.
func (c *Caller) Anonymous() bool { return c.Actor.Kind == anonymousKind }

// IsAgent reports whether the caller came with an agent's token.
func (c *Caller) IsAgent() bool { return c.Actor.Kind == AgentKind }

// IsMaintainer reports whether the caller is a person among the maintainers.
func (c *Caller) IsMaintainer() bool { return c.maintainer }

// IsAuditor reports whether the caller is a person among the auditors.
func (c *Caller) IsAuditor() bool { return c.auditor }

// IsMember reports whether the caller is a person in some pool.
func (c *Caller) IsMember() bool { return c.Person != "" && len(c.pools) > 0 }

// Pools returns those that admit the caller, in the file's order. It must not be changed.
func (c *Caller) Pools() []*Endpoint { return c.pools }

// NameOf spells an actor as the lists of a configuration do.
func NameOf(actor event.Actor) string {
	if actor.Kind == AgentKind {
		return AgentPrefix + actor.ID
	}
	return cmp.Or(actor.ID, actor.Kind)
}

// callers is who the rules recognise.
type callers struct {
	anonymous *Caller
	agents    map[string]*Caller
	byDigest  map[string]*Caller
	bearers   map[person.ID]Person
	// listedIn maps a member's entry to the places of the pools that list it.
	listedIn map[string][]int
	// people maps a person.ID to its *recognised, which spares a call the matching.
	people sync.Map
}

// recognised is a person as of one revision of their stream. Its callers are
// nil for someone who is nobody.
type recognised struct {
	revision           event.Revision
	byToken, inBrowser *Caller
}

func (r *Rules) compileCallers() {
	r.agents, r.byDigest, r.bearers = map[string]*Caller{}, map[string]*Caller{}, map[person.ID]Person{}
	r.listedIn = map[string][]int{}
	for place, pool := range r.Pools {
		for _, entry := range pool.Members {
			r.listedIn[entry] = append(r.listedIn[entry], place)
		}
	}
	if r.Open {
		r.anonymous = &Caller{Actor: event.Actor{Kind: anonymousKind}, Subject: anonymousKind}
	}
	for _, name := range r.Agents {
		r.agents[name] = &Caller{
			Actor:   event.Actor{Kind: AgentKind, ID: name, Namespace: "connecta:access-tokens:v1"},
			Subject: AgentPrefix + name,
			pools:   r.poolsListing([]string{AgentPrefix + name}, true),
		}
	}
	for _, p := range r.People {
		identity := person.Bearer(p.Name)
		r.bearers[identity.ID()] = p
		r.byDigest[p.TokenDigest] = r.callerOf(identity)
	}
}

// Recognise returns the person whose token has the digest, or nil. The digest
// is empty for a request without a token. An open deployment ignores it.
func (r *Rules) Recognise(tokenDigest string) *Caller {
	if r.Open {
		return r.anonymous
	}
	return r.byDigest[tokenDigest]
}

// RecogniseAgent returns a declared agent, or nil.
func (r *Rules) RecogniseAgent(name string) *Caller { return r.agents[name] }

// Bearer returns the identity of a person who is declared with a token.
func (r *Rules) Bearer(id person.ID) (identity person.Identity, declared bool) {
	if p, declared := r.bearers[id]; declared {
		return person.Bearer(p.Name), true
	}
	return person.Identity{}, false
}

// TokenDigest returns that of a bearer person's token, and is empty for others.
func (r *Rules) TokenDigest(id person.ID) string { return r.bearers[id].TokenDigest }

// RecognisePerson returns the person whose stream has the state, or nil if
// nothing in the configuration vouches for them any more.
func (r *Rules) RecognisePerson(id person.ID, state person.State, interactive bool) *Caller {
	memo, _ := r.people.Load(id)
	known, _ := memo.(*recognised)
	if known == nil || known.revision != state.Head.Revision {
		identity, declared := r.Bearer(id)
		if !declared {
			identity = state.Identity
		}
		if identity.Namespace == "" {
			return nil // not remembered, since anyone can make up an id
		}
		known = &recognised{revision: state.Head.Revision, byToken: r.callerOf(identity)}
		if known.byToken != nil {
			known.inBrowser = new(*known.byToken)
			known.inBrowser.Interactive = true
		}
		r.people.Store(id, known)
	}
	if interactive {
		return known.inBrowser
	}
	return known.byToken
}

// Knows reports whether a person has any role.
func (r *Rules) Knows(identity person.Identity) bool {
	c := r.callerOf(identity)
	return c != nil && (c.maintainer || c.auditor || c.IsMember())
}

// HasOneCaller reports whether all calls have one subject.
func (r *Rules) HasOneCaller() bool {
	return len(r.People) <= 1 && len(r.Providers)+len(r.Agents) == 0
}

func (r *Rules) callerOf(identity person.Identity) *Caller {
	entries, vouched := r.entriesOf(identity)
	if !vouched {
		return nil
	}
	c := &Caller{
		Actor: identity.Actor(), Subject: "person:" + string(identity.ID()), Person: identity.ID(),
		maintainer: lists(r.Maintainers, entries), auditor: lists(r.Auditors, entries), pools: r.poolsListing(entries, false),
		entries: entries, email: identity.Email,
	}
	if identity.Namespace == person.BearerNamespace {
		// A name can pass to someone else, who must not get its handles or children.
		c.Subject = "bearer:" + identity.Subject + ":" + r.TokenDigest(c.Person)
	}
	return c
}

// entriesOf returns every entry by which a list could name the person. Forms
// never cross: nothing that a provider says can pass for a bearer name, nor an
// address for a group.
func (r *Rules) entriesOf(identity person.Identity) (entries []string, vouched bool) {
	if identity.Namespace == person.BearerNamespace {
		_, declared := r.bearers[identity.ID()]
		return []string{identity.Subject}, declared
	}
	domain := ""
	if at := strings.LastIndexByte(identity.Email, '@'); at > 0 && !strings.Contains(identity.Email, ":") {
		domain = identity.Email[at+1:]
		entries = append(entries, identity.Email, "domain:"+domain)
	}
	at := slices.IndexFunc(r.Providers, func(p Provider) bool {
		return p.Issuer == identity.Namespace && (len(p.AllowedDomains) == 0 || slices.Contains(p.AllowedDomains, domain))
	})
	if at >= 0 && r.Providers[at].Kind != settings.CloudflareAccess {
		for _, group := range identity.Groups {
			entries = append(entries, "group:"+group)
		}
	}
	return entries, at >= 0
}

func (r *Rules) poolsListing(entries []string, forAgents bool) (pools []*Endpoint) {
	var places []int
	for _, entry := range entries {
		places = append(places, r.listedIn[entry]...)
	}
	slices.Sort(places)
	for _, place := range slices.Compact(places) {
		if endpoint := r.pools[r.Pools[place].Name]; endpoint.ForAgents == forAgents {
			pools = append(pools, endpoint)
		}
	}
	return pools
}

func lists(list, entries []string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool { return slices.Contains(list, entry) })
}
