package commands

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/skill"
)

// skillSource is one request's use of a server's own skills. Nothing is kept
// between requests, so a withdrawn skill is gone at once.
type skillSource struct {
	line
	deadline call.Deadline
	catalog  skill.Catalog
}

// withSkills lists a server's skills, then runs use under the same deadline.
func (r *Request) withSkills(ctx context.Context, id string, use func(context.Context, *skillSource) *call.Error) *call.Error {
	if r.deployment.current.Load().connectors[id] == nil {
		return call.Errorf(call.NotFound, "Connector %q is no longer configured.", id)
	}
	l, failure := r.openLine(id)
	if failure != nil {
		return failure
	}
	defer l.release()
	source := &skillSource{l, call.NewDeadline(r.Arrived, time.Now(), 0, call.CallTool, l.connector.Connector, &r.Config.Limits), skill.Catalog{Connector: id}}
	ctx, cancel := context.WithDeadline(ctx, source.deadline.At())
	defer cancel()
	if failure := source.list(ctx, source.deadline.Within(r.Config.Limits.Discovery.ProbeTimeout, "discovery.probeTimeoutMs")); failure != nil {
		return failure
	}
	return use(ctx, source)
}

func (s *skillSource) list(ctx context.Context, deadline call.Deadline) *call.Error {
	ctx, cancel := context.WithDeadline(ctx, deadline.At())
	defer cancel()
	capabilities, err := s.capabilities(ctx)
	if err != nil {
		return s.faulted(err, "skills/list", deadline)
	}
	if !capabilities.Get("extensions").Get(skill.Extension).Exists() {
		failure := call.Errorf(call.UnsupportedCapability, "Connector %q is configured with skills: true, but its server does not offer skills.", s.connector.ID)
		failure.Connector = s.connector.ID
		failure.NextAction = &call.Action{Action: "inspect_capabilities", Purpose: "Ask the operator to check what the server supports. Other guides can still be read by name."}
		return failure
	}
	for params := []byte(nil); ; {
		page, err := s.send(ctx, "skills/list", params)
		if err != nil {
			return s.faulted(err, "skills/list", deadline)
		}
		redacted, _ := s.secrets().JSON(page.Raw)
		if next, err := s.catalog.Add(rawjson.Trusted(redacted).Indexed()); err != nil {
			return s.unusable(err)
		} else if next == "" {
			return nil
		}
		// The cursor goes back as it came, which redaction might not have left it.
		params = rawjson.Marshal(map[string]rawjson.Text{"cursor": page.Get("nextCursor").Raw})
	}
}

func (s *skillSource) read(ctx context.Context, uri string) (skill.Content, *call.Error) {
	file, listed := s.catalog.File(uri)
	if !listed {
		return skill.Content{}, skill.Unknown(uri)
	}
	_, original := skill.Origin(file.URI)
	answer, err := s.fetch(ctx, original)
	if err != nil {
		return skill.Content{}, s.faulted(err, "resources/read", s.deadline)
	}
	content, err := file.Receive(answer, s.secrets())
	if err != nil {
		return skill.Content{}, s.unusable(err)
	}
	return content, nil
}

func (s *skillSource) faulted(err error, method string, deadline call.Deadline) *call.Error {
	fault, now := faultOf(err), time.Now()
	if fault.Cause == call.Interrupted && !now.Before(deadline.At()) {
		failure := deadline.Passed(call.Address(method), call.StageConnector, true, now)
		failure.Connector = s.connector.ID
		return failure
	}
	return s.failure(fault)
}

func (s *skillSource) unusable(why error) *call.Error {
	failure := call.Errorf(call.ConnectorCallFailed, "Connector %q serves skills that cannot be used: %v.", s.connector.ID, why)
	failure.Connector, failure.NextAction = s.connector.ID, call.ContactOperator("Ask the operator to check the connector.")
	return failure
}

// downstreamSkills lists the skills of every source. One failure fails it all,
// since a list with a gap would read as complete. A personal connector that the
// caller has not connected is no gap: it has no skills of theirs.
func (r *Request) downstreamSkills(ctx context.Context) ([]*skill.Skill, *call.Error) {
	sources := r.library().Sources
	lists, failures := make([][]*skill.Skill, len(sources)), make([]*call.Error, len(sources))
	var listing sync.WaitGroup
	for i, id := range sources {
		listing.Go(func() {
			failures[i] = r.withSkills(ctx, id, func(_ context.Context, source *skillSource) *call.Error {
				lists[i] = source.catalog.Skills
				return nil
			})
			c := r.deployment.current.Load().connectors[id]
			if failures[i] != nil && failures[i].Code.WantsAuthorization() && c != nil && c.Personal {
				failures[i] = nil
			}
		})
	}
	listing.Wait()
	return slices.Concat(lists...), cmp.Or(failures...)
}

// withSkillsAt is withSkills for the source of a URI, if the caller has it.
func (r *Request) withSkillsAt(ctx context.Context, uri string, use func(context.Context, *skillSource) *call.Error) *call.Error {
	id, _ := skill.Origin(uri)
	if !slices.Contains(r.library().Sources, id) {
		return skill.Unknown(uri)
	}
	return r.withSkills(ctx, id, use)
}
