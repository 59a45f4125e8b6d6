package commands

import (
	"context"
	"errors"
	"slices"

	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/grant"
	"github.com/connecta/connecta/domain/settings"
)

// Revoking runs remove, and then asks the issuers to revoke the chosen grants
// that it removed. It names the connectors whose issuers did not confirm that.
func (s *OAuthServices) Revoking(
	ctx context.Context, connectors []settings.Connector, chosen func(credential.Key) bool, remove func() error,
) (unconfirmed []string, err error) {
	held := map[credential.Key]*grant.Grant{}
	for _, state := range s.Vault.store.Views.Credentials() {
		if state.Kind != credential.Grant || state.ValueID == "" || !chosen(state.Key) {
			continue
		}
		if held[state.Key], _, err = s.openGrant(ctx, state.Key, state.ValueID); errors.Is(err, ErrNoValue) {
			held[state.Key] = nil
		} else if err != nil {
			return nil, err
		}
	}
	err = remove()
	for key, former := range held {
		if s.Vault.State(key).ValueID != "" {
			continue
		}
		i := slices.IndexFunc(connectors, func(c settings.Connector) bool { return c.ID == key.Connector && c.OAuth != nil })
		if former == nil || i < 0 || s.revoke(ctx, &connectors[i], former) != nil {
			unconfirmed = append(unconfirmed, key.Connector)
		}
	}
	slices.Sort(unconfirmed)
	return unconfirmed, err
}

func (s *OAuthServices) revoke(ctx context.Context, c *settings.Connector, former *grant.Grant) *grant.Failure {
	if !former.Terms.Suit(c) { // a new client's secret would go to the old issuer
		return &grant.Failure{Step: grant.Revocation, Reason: grant.IssuerMismatch}
	}
	return s.Issuers.Revoke(ctx, c, former)
}
