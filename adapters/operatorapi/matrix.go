package operatorapi

import (
	"maps"
	"slices"
	"strings"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
)

// audience is the people of one endpoint.
type audience struct {
	known []person.ID
	// awaited counts the listed addresses with which nobody has signed in yet.
	awaited int
}

func (s *scene) matrix() (cells []contract.Cell) {
	audiences, byConnector := s.audiences(), map[string][]contract.Cell{}
	for _, g := range s.grants {
		byConnector[g.ID] = nil
	}
	for _, endpoint := range s.rules.Endpoints() {
		for _, g := range endpoint.Grants {
			if _, shown := byConnector[g.ID]; !shown {
				continue
			}
			cell := contract.Cell{ConnectorID: g.ID, Pool: orNull(endpoint.Pool), Tools: "all", ReadOnly: g.RefusesWrites}
			if g.Tools != nil {
				cell.Tools = slices.Sorted(maps.Keys(g.Tools))
			}
			cell.RunsAs = s.runsAs(g.Connector, endpoint, audiences[endpoint])
			byConnector[g.ID] = append(byConnector[g.ID], cell)
		}
	}
	for _, g := range s.grants {
		cells = append(cells, byConnector[g.ID]...)
	}
	return cells
}

// people returns those who have a bearer token, and those who have signed in.
func (s *scene) people() map[person.ID]*access.Caller {
	people := map[person.ID]*access.Caller{}
	states := s.views.People()
	add := func(id person.ID) {
		if caller := s.rules.RecognisePerson(id, states[id.Stream()], false); caller != nil {
			people[id] = caller
		}
	}
	for _, p := range s.rules.People {
		add(person.Bearer(p.Name).ID())
	}
	for _, state := range states {
		add(state.Identity.ID())
	}
	return people
}

func (s *scene) audiences() map[*access.Endpoint]audience {
	admitted := map[*access.Endpoint][]*access.Caller{}
	for _, caller := range s.people() {
		if endpoint, _ := s.rules.Admit(caller, ""); endpoint == s.rules.Root {
			admitted[endpoint] = append(admitted[endpoint], caller)
		}
		for _, pool := range caller.Pools() {
			admitted[pool] = append(admitted[pool], caller)
		}
	}
	audiences := map[*access.Endpoint]audience{s.rules.Root: audienceOf(admitted[s.rules.Root], s.rules.Maintainers)}
	for i, pool := range s.rules.Endpoints()[1:] {
		audiences[pool] = audienceOf(admitted[pool], s.rules.Pools[i].Members)
	}
	return audiences
}

func audienceOf(admitted []*access.Caller, entries []string) (a audience) {
	names := map[string]bool{}
	for _, caller := range admitted {
		a.known, names[caller.Actor.ID] = append(a.known, caller.Person), true
	}
	for _, entry := range entries {
		if !names[entry] && !strings.Contains(entry, ":") {
			a.awaited++
		}
	}
	return a
}

func (s *scene) runsAs(c *access.Connector, endpoint *access.Endpoint, people audience) any {
	switch {
	case c.Workspace.Mapped():
		return contract.RunsWorkspace{Kind: "workspace", Humans: "self", Agents: s.owner(endpoint.Owner)}
	case c.Workspace != nil:
		return contract.RunsWorkspaceFixed{Kind: "workspaceFixed", Subject: c.Workspace.Subject}
	case c.Personal:
		runs := contract.RunsPersonal{Kind: "personal", Members: len(people.known) + people.awaited}
		for _, id := range people.known {
			if s.accountOf(c, credential.Of(id)).usable {
				runs.ConnectedMembers++
			}
		}
		return runs
	}
	a, runs := s.accountOf(c, credential.Shared), contract.RunsShared{Kind: "shared", Source: contract.InConfiguration}
	switch {
	case a.usable && a.credential.Kind == credential.Secret:
		runs.Source, runs.SavedAt = contract.InVault, new(event.Spell(a.credential.UpdatedAt))
	case c.Auth == "credential", a.health(c).problem == contract.OAuthRequired:
		runs.Source = contract.Missing
	case a.usable:
		runs.Source, runs.SavedAt = contract.Granted, new(event.Spell(a.credential.UpdatedAt))
	case c.Auth == "" && len(c.Headers)+len(c.Variables) == 0:
		runs.Source = contract.Unauthenticated
	}
	return runs
}
