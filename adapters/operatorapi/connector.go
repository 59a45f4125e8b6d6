package operatorapi

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"net/http"
	"time"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
)

// storePatience bounds each read of a table, without which a page still has most of its use.
const storePatience = 2 * time.Second

// oversee is look for a route that members may not know of.
func (d *Dashboard) oversee(r *http.Request, request *commands.Request) (*scene, error) {
	if roleOf(request.Caller) == contract.PoolMember {
		return nil, errNotFound
	}
	return d.look(r, request, r.PathValue("id"))
}

func (s *scene) viewerKey() string {
	sum := sha256.Sum256([]byte("viewer " + s.request.Caller.Subject))
	return hex.EncodeToString(sum[:12])
}

func (d *Dashboard) serveData(w http.ResponseWriter, r *http.Request, request *commands.Request) error {
	s, err := d.oversee(r, request)
	if err != nil {
		return err
	}
	server, management := s.server(), contract.RequiresOperator
	if s.changes() && request.Caller.IsMaintainer() {
		management = contract.Manageable
	}
	data := contract.Data{
		ViewerKey: s.viewerKey(), ServerInfo: contract.ServerInfo{Name: server.Name, Version: server.Version}, ConnectaVersion: d.Build,
		ActivityEnabled: request.Caller.ReadsHistory(), OAuthManagement: management == contract.Manageable,
		CredentialManagement: contract.NoSlots, AccessTokenManagement: management,
	}
	for _, g := range s.grants {
		if data.Connectors = append(data.Connectors, s.outline(g.Connector)); g.Auth == "credential" {
			data.CredentialManagement = management
		}
	}
	for _, pool := range s.rules.Pools {
		data.Pools = append(data.Pools, pool.Name)
	}
	web.JSON(w, http.StatusOK, data)
	return nil
}

// outline is a connector before anything has been observed of it.
func (s *scene) outline(c *access.Connector) contract.Connector {
	_, manages := s.request.Rules.MayManage(s.request.Caller, c.ID)
	manages = manages && s.changes()
	return contract.Connector{
		ID: c.ID, Title: c.Title, Description: c.Description, AuthScope: scopeOf(c), Status: contract.StatusLoading, OAuth: c.Auth == "oauth",
		Permissions: contract.Permissions{
			Use: s.role == contract.Maintainer, ManageSharedAuth: manages && !c.Personal, ConnectPersonal: manages && c.Personal,
		},
	}
}

func (d *Dashboard) serveConnector(w http.ResponseWriter, r *http.Request, request *commands.Request) error {
	s, err := d.oversee(r, request)
	if err != nil {
		return err
	}
	s.relist(s.grants, true)
	g, recent := s.grants[0], s.recent(s.addLastDrift)
	shown, overlay := s.outline(g.Connector), s.overlay(g, recent, true)
	shown.ViewerKey, shown.Overlay, shown.Drift = s.viewerKey(), &overlay, recent.drift
	shown.Status, shown.Problem, shown.ToolCount = overlay.Status, overlay.Problem, len(overlay.Tools)
	for _, tool := range overlay.Tools {
		brief := contract.ConnectorTool{Name: tool.Name, Address: tool.Address, Description: tool.Description, Safety: "needs_approval"}
		if tool.Classification == catalog.Read {
			brief.Safety = "runs_in_programs"
		}
		shown.Tools = append(shown.Tools, brief)
	}
	if a, has := s.ownAccount(g.Connector); has {
		// A server that declares no auth shows that it takes a grant by asking for one.
		shown.Connected = a.usable && a.credential.Kind == credential.Grant
		shown.OAuth = shown.OAuth || shown.Connected || shown.Problem == contract.OAuthRequired
	}
	if s.present() {
		s.addUnlogged(&shown)
	}
	web.JSON(w, http.StatusOK, shown)
	return nil
}

// addUnlogged adds what only the present can tell.
func (s *scene) addUnlogged(shown *contract.Connector) {
	if glance := s.request.Glance(shown.ID); !glance.ConfirmedAt.IsZero() {
		shown.CatalogAccess = &contract.CatalogAccess{State: "stale", ObservedAt: event.Spell(glance.ConfirmedAt)}
		if glance.Fresh {
			shown.CatalogAccess.State = "fresh"
		}
	}
	slot, err := s.request.Slot(shown.ID)
	if err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(s.ctx, storePatience)
	defer cancel()
	if shown.Connected {
		if path := slot.RegistrationPath(ctx); path != "" {
			shown.Overlay.Auth = &contract.OverlayAuth{RegistrationPath: path}
		}
	}
	if auth := shown.Overlay.Auth; auth != nil {
		shown.RegistrationPath = auth.RegistrationPath
	}
	// Agents hold bearer tokens, so these two need a browser.
	if s.changes() && slot.Connector.Credential != nil {
		shown.Credential = describeSlot(ctx, slot)
	}
	if s.changes() && slot.Connector.Stdio != nil && s.request.Caller.IsMaintainer() {
		shown.Stderr = s.request.RecentOutput(shown.ID)
	}
}

func describeSlot(ctx context.Context, slot commands.Slot) *contract.Credential {
	state := slot.State()
	shown := &contract.Credential{CredentialSlot: *slotOf(slot.Connector.Credential), Configured: new(false), Removable: state.ValueID != "", HasTest: slot.Testable()}
	if !shown.Removable {
		return shown
	}
	shown.UpdatedAt = event.Spell(state.UpdatedAt)
	switch value, err := slot.Open(ctx); {
	case err == nil:
		shown.Configured, shown.Testable, shown.LastFour = new(true), slot.Testable(), credential.LastFour(value)
	case errors.Is(err, commands.ErrNoValue) && slot.Moved():
		shown.Problem = "credential_mismatch"
	default:
		shown.Configured, shown.Problem = nil, "credential_unreadable"
	}
	return shown
}
