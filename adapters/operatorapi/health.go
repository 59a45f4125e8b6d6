package operatorapi

import (
	"context"
	"time"

	"github.com/connecta/connecta/adapters/operatorapi/contract"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
)

const (
	// listingPatience is how long an answer waits for the listings that it started.
	listingPatience = 300 * time.Millisecond
	// relistEvery spares a failing server from a page that keeps refreshing.
	relistEvery = 10 * time.Second
)

// account is one owner's credential for a connector, and the catalog listed with it.
type account struct {
	key        credential.Key
	credential credential.State
	catalog    catalog.State
	// usable is set when a credential is stored, and fits the connector.
	usable bool
}

func (s *scene) accountOf(c *access.Connector, owner credential.Owner) account {
	a := account{key: credential.Key{Connector: c.ID, Owner: owner}}
	a.credential = s.views.Credentials()[a.key.Stream()]
	a.catalog = s.views.Catalog(catalog.Key{Connector: c.ID, Partition: string(owner)}.Stream())
	configured := s.settings[c.ID]
	a.usable = a.credential.ValueID != "" && (configured == nil || s.request.Serves(a.credential, configured))
	return a
}

// ownAccount returns the account through which the caller sees a connector.
// Someone who has no use of a personal connector has none.
func (s *scene) ownAccount(c *access.Connector) (a account, has bool) {
	if !c.Personal {
		return s.accountOf(c, credential.Shared), true
	}
	caller := s.request.Caller
	_, manages := s.request.Rules.MayManage(caller, c.ID)
	return s.accountOf(c, credential.Of(caller.Person)), manages || caller.IsMaintainer()
}

type health struct {
	status  contract.Status
	problem contract.Problem
}

func needs(problem contract.Problem) health { return health{contract.StatusAuthRequired, problem} }
func fails(problem contract.Problem) health { return health{contract.StatusError, problem} }

// health judges an account by the log alone.
func (a account) health(c *access.Connector) health {
	code := call.Code(a.catalog.ErrorCode)
	refused := code == call.AuthRequired || code == "" && a.catalog.Fence == catalog.Retired
	switch {
	case c.Auth == "credential" && !a.usable && a.credential.ValueID != "":
		return needs(contract.CredentialMismatch)
	case c.Auth == "credential" && (!a.usable || refused):
		return needs(contract.CredentialRequired)
	case c.Auth == "oauth" && !a.usable, code == call.OAuthRequired, refused && a.usable:
		return needs(contract.OAuthRequired)
	case refused:
		return needs(contract.ConfiguredAuth)
	case code == call.PermissionDenied:
		return fails(contract.CallerRefused)
	case code == call.Unavailable, code == call.Timeout, code == call.RateLimited:
		return fails(contract.ConnectorUnavailable)
	case code != "":
		return fails(contract.CatalogFailed)
	case a.catalog.Tools == nil, a.catalog.Fence == catalog.CredentialChanged:
		return health{status: contract.StatusLoading}
	}
	return health{status: contract.StatusOK}
}

// observe returns a connector's health as the caller sees it, and its catalog if that is well.
func (s *scene) observe(c *access.Connector) (health, *catalog.State) {
	a, has := s.ownAccount(c)
	if !has {
		return health{status: contract.StatusPerCaller}, nil
	}
	if s.present() && s.settings[c.ID] == nil { // this node withholds it, since its own file differs
		return fails(contract.ConnectorUnavailable), nil
	}
	h := a.health(c)
	if h.status == contract.StatusOK {
		if c.Workspace.Mapped() {
			h.status = contract.StatusPerCaller
		}
		return h, &a.catalog
	}
	// While a credential is being tried, the last refusal may be of the one before it.
	if h.status == contract.StatusAuthRequired && a.usable && s.present() && s.request.Glance(c.ID).Listing {
		return health{status: contract.StatusLoading}, nil
	}
	return h, nil
}

type relisting struct {
	revision event.Revision
	at       time.Time
}

// relist has each new credential tried once, so that a page shows what came of
// it. With again, a catalog that is stale or failing is also asked for anew.
func (s *scene) relist(grants []*access.Grant, again bool) {
	if !s.present() {
		return
	}
	var started []<-chan struct{}
	for _, g := range grants {
		a, has := s.ownAccount(g.Connector)
		if !has || !a.usable && (g.Personal || !again) {
			continue
		}
		stored, _ := s.relisted.Load(a.key)
		last, _ := stored.(relisting)
		if last.revision != a.credential.Head.Revision || again && time.Since(last.at) > relistEvery {
			s.relisted.Store(a.key, relisting{a.credential.Head.Revision, time.Now()})
			if done := s.request.Relist(g.ID); done != nil {
				started = append(started, done)
			}
		}
	}
	ctx, cancel := context.WithTimeout(s.ctx, listingPatience)
	defer cancel()
	for _, done := range started {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}
