package commands

import (
	"context"
	"errors"
	"net/url"
	"time"

	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/grant"
	"github.com/connecta/connecta/domain/rawjson"
)

// consentFinishTime bounds an exchange and its commit, which outlive the browser's request.
const consentFinishTime = time.Minute

// Finish turns a callback into a grant. Only a callback that passes every
// check claims the consent, and that claim is spent whatever follows.
func (c *Consents) Finish(ctx context.Context, r *Request, connector string, answer url.Values) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), consentFinishTime)
	defer cancel()
	digest := c.states.Digest([]byte(answer.Get("state")))
	sealed, err := c.Store.Consent(ctx, digest)
	if err = errors.Join(err, c.catchUp(ctx)); err != nil {
		return err
	} else if sealed == nil {
		return ErrBadCallback
	}
	a, err := r.account(connector)
	if err != nil {
		return err
	}
	epoch, consent := c.epoch(a), c.consents.open(sealed, c.binding(a)...)
	if consent == nil {
		return ErrBadCallback
	} else if !consent.AcceptsIssuer(answer["iss"]) {
		c.report(ctx, connector, &grant.Failure{Step: grant.Exchange, Reason: grant.IssuerMismatch})
		return ErrBadCallback
	}
	if claimed, err := c.Store.ClaimConsent(ctx, digest, time.Now().Add(2*consentFinishTime)); err != nil {
		return err
	} else if !claimed {
		return ErrBadCallback
	}
	// Scopes that the server will not give must not spoil the next consent too.
	if err := c.Store.WantScopes(ctx, a.key.Stream(), nil, time.Now()); err != nil {
		return err
	}
	tokens, err := c.redeem(ctx, a, consent, answer)
	if err != nil {
		return err
	}
	return c.keep(ctx, a, consent, tokens, func() error { return c.stillWanted(ctx, a, digest, epoch) })
}

func (c *Consents) redeem(ctx context.Context, a account, consent *grant.Consent, answer url.Values) (grant.Tokens, error) {
	switch {
	case answer.Get("error") == "access_denied":
		return grant.Tokens{}, ErrConsentDeclined
	case answer.Has("error") || answer.Get("code") == "":
		return grant.Tokens{}, ErrConsentFailed
	case !grant.AsExpected(a.connector, answer):
		c.Logger.WarnContext(ctx, "a callback lacked its expectedCallbackParameters", "connector", a.key.Connector)
		return grant.Tokens{}, ErrConsentFailed
	case !c.stands(a, consent):
		return grant.Tokens{}, ErrConsentOutdated
	}
	tokens, failure := c.Issuers.Exchange(ctx, a.connector, consent, answer.Get("code"))
	if failure != nil {
		c.report(ctx, a.key.Connector, failure)
		return tokens, failure
	}
	return tokens, nil
}

// keep stores a grant. A disconnect or a revocation ends the consent first and
// removes the grant second, so asking again after the store closes the gap.
func (c *Consents) keep(ctx context.Context, a account, consent *grant.Consent, tokens grant.Tokens, stillWanted func() error) error {
	if err := stillWanted(); err != nil {
		return err
	}
	stored := credential.Stored{Key: a.key, Kind: credential.Grant, Destination: credential.Destination(a.connector)}
	valueID, err := c.Vault.Put(ctx, a.Caller.Actor, a.ID, stored, consent.Revision, rawjson.Marshal(grant.Grant{Terms: consent.Terms, Tokens: tokens}))
	if errors.Is(err, ErrCredentialChanged) {
		return ErrConsentOutdated
	} else if err != nil {
		return err
	}
	if err := stillWanted(); err != nil {
		_, undoing := c.Vault.Remove(ctx, event.System, a.ID, a.key, valueID, "requested")
		return errors.Join(err, undoing)
	}
	return nil
}

func (c *Consents) stillWanted(ctx context.Context, a account, digest string, epoch int) error {
	if err := c.catchUp(ctx); err != nil {
		return err
	}
	sealed, err := c.Store.Consent(ctx, digest)
	if err == nil && (sealed == nil || c.epoch(a) != epoch) {
		return ErrConsentOutdated
	}
	return err
}

// Disconnect removes the caller's grant, and then asks its issuer to revoke it.
// If only that fails, the error is a *grant.Failure.
func (c *Consents) Disconnect(ctx context.Context, r *Request, connector string) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), consentFinishTime)
	defer cancel()
	a, err := r.account(connector)
	if err != nil {
		return err
	}
	if err := c.Store.WantScopes(ctx, a.key.Stream(), nil, time.Now()); err != nil {
		return err
	}
	former, err := c.drop(ctx, a)
	if err != nil || former == nil {
		return err
	}
	if failure := c.revoke(ctx, a.connector, former); failure != nil {
		c.report(ctx, connector, failure)
		return failure
	}
	return nil
}

// drop ends an account's consents and its grant. It returns the grant that this call removed, if that opened.
func (c *Consents) drop(ctx context.Context, a account) (*grant.Grant, error) {
	if err := errors.Join(c.Store.EndConsents(ctx, a.key.Stream()), c.catchUp(ctx)); err != nil {
		return nil, err
	}
	former, _, unreadable := c.openGrant(ctx, a.key, c.Vault.State(a.key).ValueID)
	removed, err := c.Vault.Remove(ctx, a.Caller.Actor, a.ID, a.key, "", "requested")
	if unreadable != nil || !removed {
		former = nil
	}
	return former, err
}
