package audit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/projections/activity"
)

// Reason is why a configuration would refuse a call: one of these, or an access.Refusal.
type Reason string

const (
	callerRemoved    Reason = "caller_removed"
	connectorRemoved Reason = "connector_removed"
	notGranted       Reason = "not_granted"
	hidden           Reason = "hidden"
	notInOnlyTools   Reason = "not_in_only_tools"
	readOnly         Reason = "read_only"
	noSubject        Reason = "no_workspace_subject"
	held             Reason = "held"
	becameWrite      Reason = "became_write"
)

var explanations = map[Reason]string{
	callerRemoved:                  "the file does not recognise this caller",
	Reason(access.NotMaintainer):   "the caller is no maintainer, and in no pool",
	Reason(access.AmbiguousPool):   "the caller is in several pools, so /mcp admits them to none",
	Reason(access.NotPoolMember):   "the caller is not among the pool's members",
	Reason(access.PoolNotDeclared): "the file has no such pool",
	connectorRemoved:               "the file has no such connector",
	notGranted:                     "the endpoint does not grant this tool",
	hidden:                         "classification hides the tool",
	notInOnlyTools:                 "onlyTools leaves the tool out",
	readOnly:                       "the tool is a write, and readOnly is set",
	noSubject:                      "the caller has no Workspace subject",
	held:                           "pinTools holds the tool until it is approved",
	becameWrite:                    "the tool becomes a write, which the routes for reads refuse",
}

// Loss is recorded calls that a configuration would refuse.
type Loss struct {
	Caller   string `json:"caller"`
	Endpoint string `json:"endpoint"`
	Address  string `json:"address"`
	Calls    int64  `json:"calls,omitzero"`
	LastAt   string `json:"lastAt,omitempty"`
	Reason   Reason `json:"reason,omitempty"`
	Why      string `json:"why,omitempty"`
	// Already is set when the configuration in force refuses them too.
	Already bool `json:"already,omitzero"`
	// Elsewhere is another path that would still serve them. A call records its
	// pool, and not which of two paths led there.
	Elsewhere string `json:"elsewhere,omitempty"`
}

// scenario is the present, under some rules.
type scenario struct {
	matrix.Facts
	rules    *access.Rules
	catalogs *catalog.Set
	callers  map[event.Actor]*access.Caller
}

func (s *scenario) Rules() *access.Rules   { return s.rules }
func (s *scenario) Catalogs() *catalog.Set { return s.catalogs }

func newScenario(now matrix.Facts, rules *access.Rules) *scenario {
	s := &scenario{Facts: now, rules: rules, callers: map[event.Actor]*access.Caller{}}
	var pinned []string
	for _, c := range rules.Connectors {
		if c.PinTools {
			pinned = append(pinned, c.ID)
		}
	}
	s.catalogs = now.Catalogs().Pinning(pinned...)
	for _, caller := range rules.Roster(now.People()) {
		actor := caller.Actor
		actor.ID = event.Storable(actor.ID) // as activity has it
		s.callers[actor] = caller
	}
	return s
}

// WhatIf replays calls against a configuration. It returns those that would be
// refused, and the access that the configuration adds to the one in force.
func WhatIf(now matrix.Facts, proposed access.Deployment, uses []activity.Use) (lost []Loss, added matrix.Matrix) {
	before, after := newScenario(now, now.Rules()), newScenario(now, access.Compile(proposed, event.Head{}))
	recorded := recordedTools(now)
	for _, use := range uses {
		if loss, refused := replay(before, after, use, recorded.find(before, use)); refused {
			lost = append(lost, loss)
		}
	}
	slices.SortFunc(lost, func(a, b Loss) int {
		return cmp.Or(strings.Compare(a.Caller, b.Caller), strings.Compare(a.Endpoint, b.Endpoint), strings.Compare(a.Address, b.Address))
	})
	return lost, matrix.Prospect(after).Beyond(matrix.Prospect(before))
}

func replay(before, after *scenario, use activity.Use, tool *catalog.Tool) (loss Loss, refused bool) {
	// A member of one pool reaches it at plain /mcp too.
	pools := []string{use.Pool}
	if endpoint, _ := before.admit(use.Actor, ""); use.Pool != "" && endpoint != nil && endpoint.Pool == use.Pool {
		pools = append(pools, "")
	}
	for _, pool := range pools {
		was, wasRefused := before.judge(use, pool, tool)
		class, reason := after.judge(use, pool, tool)
		if was == catalog.Read && class == catalog.Write {
			reason = becameWrite
		}
		path := access.PathTo(pool, use.Actor.Kind == access.AgentKind)
		if reason == "" {
			loss.Elsewhere = path
		} else if !refused {
			loss.Endpoint, loss.Reason, loss.Why, loss.Already, refused = path, reason, explanations[reason], wasRefused != "", true
		}
	}
	loss.Caller, loss.Address = access.NameOf(use.Actor), string(call.AddressOf(use.Connector, use.Tool))
	loss.Calls, loss.LastAt = use.Calls, event.Spell(use.Last)
	return loss, refused
}

// caller finds whom an actor names. Someone whose address has changed since is
// judged by the one that they then had.
func (s *scenario) caller(actor event.Actor) *access.Caller {
	if s.rules.Open {
		return s.rules.Recognise("")
	}
	if caller := s.callers[actor]; caller != nil || !strings.Contains(actor.ID, "@") {
		return caller
	}
	identity := person.Identity{Kind: actor.Kind, Namespace: actor.Namespace, Subject: actor.ID, Email: actor.ID}
	return s.rules.RecognisePerson(identity.ID(), person.State{Identity: identity}, false)
}

func (s *scenario) admit(actor event.Actor, pool string) (*access.Endpoint, Reason) {
	caller := s.caller(actor)
	if caller == nil {
		return nil, callerRemoved
	}
	endpoint, refusal := s.rules.Admit(caller, pool)
	return endpoint, Reason(refusal)
}

// judge returns the class that a call would run as, or why it would not run.
func (s *scenario) judge(use activity.Use, pool string, tool *catalog.Tool) (catalog.Class, Reason) {
	endpoint, reason := s.admit(use.Actor, pool)
	if endpoint == nil {
		return "", reason
	}
	grant := endpoint.Grant(use.Connector)
	switch {
	case s.rules.Root.Grant(use.Connector) == nil:
		return "", connectorRemoved
	case grant == nil:
		return "", notGranted
	case grant.Workspace != nil && grant.Workspace.ActsAs(s.caller(use.Actor), endpoint) == "":
		return "", noSubject
	}
	verdict, listed := grant.Lists(tool)
	switch {
	case !listed:
		return "", whyUnlisted(grant, tool)
	case tool.Digest != "" && s.catalogs.Pins(grant.ID).Holds(tool):
		return "", held
	}
	return verdict.Class, ""
}

// whyUnlisted only words a refusal that the grant has made.
func whyUnlisted(grant *access.Grant, tool *catalog.Tool) Reason {
	switch _, exists := grant.Verdict(tool); {
	case exists:
		return readOnly
	case grant.Classification[tool.Name] == catalog.OverrideHidden:
		return hidden
	case grant.Tools != nil && !grant.Tools[tool.Name]:
		return notGranted
	}
	return notInOnlyTools
}

// toolsByRecord has each catalog's tools, under the addresses that calls record.
type toolsByRecord map[string]map[call.Address]*catalog.Tool

func recordedTools(now matrix.Facts) toolsByRecord {
	byPartition := toolsByRecord{}
	for _, state := range now.Catalogs().States("") {
		if byPartition[state.Key.Partition] == nil {
			byPartition[state.Key.Partition] = map[call.Address]*catalog.Tool{}
		}
		for _, tool := range state.Tools.All() {
			byPartition[state.Key.Partition][recordedAs(state.Key.Connector, tool.Name)] = tool
		}
	}
	return byPartition
}

// find returns the tool that a call would meet today. One that its server no
// longer lists is judged by its name alone.
func (t toolsByRecord) find(now *scenario, use activity.Use) *catalog.Tool {
	partition := catalog.SharedPartition
	if grant, caller := now.rules.Root.Grant(use.Connector), now.caller(use.Actor); grant != nil && grant.Personal && caller != nil {
		partition = string(caller.Person)
	}
	return cmp.Or(t[partition][call.AddressOf(use.Connector, use.Tool)], &catalog.Tool{Name: use.Tool, Source: catalog.SourceRead})
}
