package operatorapi

import (
	"bytes"
	"errors"
	"net/http"
	"time"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/grant"
	"github.com/connecta/connecta/domain/rawjson"
)

func (d *Dashboard) serveContract(w http.ResponseWriter, r *http.Request, request *commands.Request) error {
	only := r.URL.Query().Get("connector")
	s, err := d.look(r, request, only)
	if err != nil {
		return err
	}
	answer := contract.Contract{
		SchemaVersion: 2, Role: s.role, Live: contract.Live{Activity: contract.ActivityForbidden},
		You: contract.You{Interactive: request.Caller.Interactive, Name: orNull(request.Caller.Actor.ID)},
	}
	if s.role != contract.Maintainer && s.present() {
		s.addMembership(&answer)
	}
	if s.role != contract.PoolMember {
		s.addOverview(&answer, r.URL.Query().Get("schemas") != "0")
	} else if only != "" && len(answer.Connectors) == 0 {
		return errNotFound
	}
	web.JSON(w, http.StatusOK, answer)
	return nil
}

func (s *scene) addOverview(answer *contract.Contract, schemas bool) {
	if !s.present() {
		answer.At = new(event.Spell(s.at))
	}
	answer.Config = s.config()
	answer.ConfigSources = new(s.sourcesOnce(answer.Config))
	answer.Root = &contract.Root{Path: "/mcp", ReadOnly: s.rules.ReadOnly}
	for _, entry := range s.rules.Maintainers {
		answer.Root.Maintainers = append(answer.Root.Maintainers, s.human(entry))
	}
	answer.Pools = nil
	for _, declared := range s.rules.Pools {
		answer.Pools = append(answer.Pools, s.withMembers(declared))
	}
	s.relist(s.grants, false)
	answer.Matrix = s.matrix()

	recent := s.recent(s.addLastSeen)
	answer.Live.Activity = recent.state
	for _, g := range s.grants {
		answer.Live.Connectors = append(answer.Live.Connectors, s.overlay(g, recent, schemas))
	}
	for _, name := range s.rules.Agents {
		agent := contract.Agent{Name: name, Token: s.views.Tokens().Of(name).Listed(), LastSeenAt: orNull(recent.seen[name])}
		for _, pool := range s.rules.RecogniseAgent(name).Pools() {
			agent.Pools = append(agent.Pools, pool.Pool)
		}
		answer.Agents = append(answer.Agents, agent)
	}
}

// shallow leaves out JSON that is nested too deep, so that one tool cannot make the whole answer unreadable.
func shallow(part []byte) []byte {
	if bytes.Count(part, []byte("{"))+bytes.Count(part, []byte("[")) <= rawjson.MaxDepth {
		return part
	}
	if _, err := rawjson.ParseStrict(part); errors.Is(err, rawjson.ErrTooDeep) {
		return nil
	}
	return part
}

func (s *scene) overlay(g *access.Grant, recent recent, schemas bool) contract.Overlay {
	h, listed := s.observe(g.Connector)
	o := contract.Overlay{ID: g.ID, Status: h.status, Problem: h.problem, Listed: listed != nil, LastCall: orNull(recent.calls[g.ID])}
	if c := s.settings[g.ID]; c != nil && c.OAuth != nil && c.OAuth.Client != nil {
		o.Auth = &contract.OverlayAuth{RegistrationPath: grant.Static}
	}
	if listed == nil {
		return o
	}
	if confirmed := s.request.Glance(g.ID).ConfirmedAt; s.present() && !confirmed.IsZero() {
		o.CatalogAgeMs = new(max(time.Since(confirmed).Milliseconds(), 0))
	}
	pins := s.views.Catalogs().Pins(g.ID)
	for _, tool := range listed.Tools.All() {
		verdict, exists := g.Verdict(tool)
		if !exists {
			continue
		} else if pins.Holds(tool) {
			o.HeldTools = append(o.HeldTools, tool.Name)
			continue
		}
		details := tool.Details()
		shown := contract.Tool{
			Name: tool.Name, Address: g.ID + "." + tool.Name, Classification: verdict.Class,
			Description: details.Description, Annotations: shallow(details.Annotations),
		}
		if schemas {
			shown.InputSchema, shown.OutputSchema = shallow(details.InputSchema), shallow(details.OutputSchema)
		}
		o.Tools = append(o.Tools, shown)
	}
	return o
}
