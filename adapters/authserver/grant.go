package authserver

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/domain/person"
)

// Why a grant ends, as the log records it.
const (
	endedByClient     = "client_revoked"
	endedByCodeReuse  = "code_reused"
	endedByTokenReuse = "refresh_token_reused"
	endedByDisuse     = "expired"
)

// recordTimeout bounds a revocation, which a caller who hangs up cannot cancel.
const recordTimeout = 10 * time.Second

var noGrant = invalidGrant("The grant is unknown, has expired or has been revoked.")

// grant is one that stands: what the log says of it, and what is stored.
type grant struct {
	person.Grant
	epoch  int
	stored *sqlstate.ClientGrant
}

func (s *Server) digest(secret string) string { return s.digests.Digest([]byte(secret)) }

// makeGrant returns the code that redeems it. The row comes before the event,
// so a grant in the log that has no row has expired.
func (x *exchange) makeGrant(c consent) (code string, err error) {
	if err := x.endExpiredGrants(c.Person); err != nil {
		return "", err
	}
	code = rand.Text() + rand.Text()
	err = x.State.AddClientGrant(x.ctx, sqlstate.ClientGrant{
		ID: c.ID, Person: c.Person, Confidential: sqlstate.Flag(c.Client.Confidential),
		RedirectURI: c.RedirectURI, Challenge: c.Challenge, CodeDigest: x.digest(code),
	}, x.request.Arrived.Add(codeLifetime))
	if err == nil {
		err = x.People.MakeGrant(x.ctx, c.Person, c.Epoch, person.Grant{ID: c.ID, ClientID: c.Client.ID, ClientName: c.Client.Name, Resource: c.Origin + c.Path})
	}
	if errors.Is(err, person.ErrRevoked) {
		return "", staleForm
	}
	return code, err
}

// endExpiredGrants keeps abandoned grants from crowding out those in use.
func (x *exchange) endExpiredGrants(who person.ID) error {
	recorded := x.People.State(who).Grants
	live, err := x.State.ClientGrantIDs(x.ctx, who)
	for id := range recorded {
		if err == nil && !slices.Contains(live, id) {
			err = x.People.RevokeGrant(x.ctx, who, id, endedByDisuse)
		}
	}
	return err
}

// standing takes the result of a lookup, and fails with noGrant unless the log
// agrees. It catches up first, since another node may just have made the grant.
func (x *exchange) standing(stored *sqlstate.ClientGrant, err error) (*grant, error) {
	if err == nil && stored == nil {
		err = noGrant
	}
	if err == nil {
		err = x.People.Store.Views.Freshen(x.ctx, 0)
	}
	if err != nil {
		return nil, err
	}
	state := x.People.State(stored.Person)
	recorded, stands := state.Grants[stored.ID]
	if !stands {
		return nil, noGrant
	}
	return &grant{recorded, state.Epoch, stored}, nil
}

// end revokes a grant, and then returns answer.
func (x *exchange) end(g *grant, reason string, answer error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(x.ctx), recordTimeout)
	defer cancel()
	if err := x.People.RevokeGrant(ctx, g.stored.Person, g.ID, reason); err != nil {
		return err
	}
	if err := x.State.DeleteClientGrant(ctx, g.ID); err != nil {
		return err
	}
	return answer
}
