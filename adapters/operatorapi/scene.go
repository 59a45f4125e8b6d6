package operatorapi

import (
	"context"
	"net/http"
	"slices"
	"time"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/settings"
)

// scene is a deployment at one moment, as one caller looks at it. Who they are
// and what they may see is always decided by the present, in request.
type scene struct {
	*Dashboard
	ctx     context.Context
	request *commands.Request
	role    contract.Role

	at    time.Time // zero for the present
	views commands.Views
	rules *access.Rules
	// grants are those of plain /mcp, narrowed to the connector that was asked for.
	grants []*access.Grant
	// settings has what the log does not, by connector. It is empty in the past.
	settings map[string]*settings.Connector
}

func roleOf(caller *access.Caller) contract.Role {
	switch {
	case caller.IsMaintainer(), caller.Anonymous():
		return contract.Maintainer
	case caller.IsAuditor():
		return contract.Auditor
	}
	return contract.PoolMember
}

// look returns the scene of a request, narrowed to one connector unless only is empty.
func (d *Dashboard) look(r *http.Request, request *commands.Request, only string) (*scene, error) {
	s := &scene{
		Dashboard: d, ctx: r.Context(), request: request, role: roleOf(request.Caller),
		views: d.Views, rules: request.Rules, settings: make(map[string]*settings.Connector, len(request.Config.Connectors)),
	}
	var err error
	if s.at, err = timeParameter(r, "at"); err != nil {
		return nil, err
	}
	switch {
	case s.present():
		for i := range request.Config.Connectors {
			s.settings[request.Config.Connectors[i].ID] = &request.Config.Connectors[i]
		}
	case !request.Caller.ReadsHistory():
		return nil, errNotFound
	default:
		if s.views, err = d.Recall.At(s.ctx, d.History.Log(), s.at); err != nil {
			return nil, err
		}
		s.rules = s.views.Rules()
	}
	s.grants = slices.DeleteFunc(slices.Clone(s.rules.Root.Grants), func(g *access.Grant) bool { return only != "" && g.ID != only })
	if only != "" && len(s.grants) == 0 {
		return nil, errNotFound
	}
	return s, nil
}

func (s *scene) present() bool { return s.at.IsZero() }

// changes reports whether the caller could use the routes that change things.
func (s *scene) changes() bool { return s.present() && s.request.Caller.Interactive }

// orNull is nil for the zero value.
func orNull[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func scopeOf(c *access.Connector) contract.AuthScope {
	if c.Personal {
		return contract.Personal
	}
	return contract.Shared
}
