package access

import (
	"maps"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
)

// EntryKind is the kind of a stand-in for whoever signs in under an entry of a list.
const EntryKind = "entry"

// Roster returns everyone whom the rules recognise: agents, people as they were
// last identified, and a stand-in for each group, domain and unseen address.
func (r *Rules) Roster(people map[string]person.State) []*Caller {
	if r.Open {
		return []*Caller{r.anonymous}
	}
	roster, seen := slices.Collect(maps.Values(r.agents)), map[string]bool{}
	for _, p := range r.People {
		roster = append(roster, r.callerOf(person.Bearer(p.Name)))
	}
	for _, state := range people {
		if c := r.callerOf(state.Identity); c != nil && state.Identity.Namespace != person.BearerNamespace {
			roster, seen[state.Identity.Email] = append(roster, c), true
		}
	}
	for _, entry := range r.entries() {
		if c := r.standIn(entry); c != nil && !seen[entry] {
			roster = append(roster, c)
		}
	}
	return roster
}

func (r *Rules) entries() []string {
	entries := slices.Clone(r.Maintainers)
	for _, pool := range r.Pools {
		entries = append(entries, pool.Members...)
	}
	for _, c := range r.Connectors {
		if c.Workspace != nil {
			entries = slices.AppendSeq(entries, maps.Keys(c.Workspace.Subjects))
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// standIn returns a person of whom nothing is known but that the entry names
// them, or nil if no provider could vouch for one.
func (r *Rules) standIn(entry string) *Caller {
	for _, p := range r.Providers {
		identity := person.Identity{Kind: EntryKind, Namespace: p.Issuer, Subject: entry, Email: entry}
		group, isGroup := strings.CutPrefix(entry, "group:")
		if domain, ok := strings.CutPrefix(entry, "domain:"); ok {
			identity.Email = "*@" + domain
		} else if isGroup {
			identity.Email, identity.Groups = "", []string{group}
			if len(p.AllowedDomains) > 0 {
				identity.Email = "*@" + p.AllowedDomains[0]
			}
		}
		c := r.callerOf(identity)
		if c == nil || !slices.Contains(c.entries, entry) {
			continue
		}
		if c.Actor = (event.Actor{Kind: EntryKind, ID: entry}); isGroup && len(p.AllowedDomains) > 1 {
			c.entries, c.email = []string{entry}, "" // its members' domains are not known
			c.maintainer, c.pools = lists(r.Maintainers, c.entries), r.poolsListing(c.entries, false)
		}
		return c
	}
	return nil
}

// PathTo returns the path at which a caller names a pool, or /mcp for none.
func PathTo(pool string, agent bool) string {
	switch {
	case pool == "":
		return "/mcp"
	case agent:
		return "/agent/" + pool
	}
	return "/mcp/" + pool
}

// MaySendTo reports whether a credential that was saved for a destination could
// still be the connector's. The log has only the last part of a child's command.
func (c *Connector) MaySendTo(destination string) bool {
	if c.Origin == "" {
		return executableName(destination) == c.Executable
	}
	return SameOrigin(c.Origin, destination)
}
