package signin

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"golang.org/x/oauth2"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/session"
	"github.com/connecta/connecta/domain/settings"
)

const (
	// recheckInterval is how long a provider's word on a person's groups holds.
	recheckInterval = time.Hour
	// recheckAhead keeps an access token from being issued with moments to live.
	recheckAhead = 5 * time.Minute
	// standingLifetime is how long an unused refresh token is kept.
	standingLifetime = 90 * 24 * time.Hour

	leaseLength = 2 * providerDeadline
	leasePoll   = 50 * time.Millisecond
)

// record stores a statement about someone who has a role, or once had one.
func (s *Service) record(ctx context.Context, rules *access.Rules, said statement) (person.State, error) {
	id, hasRole := said.ID(), rules.Knows(said.Identity)
	if !hasRole && s.People.State(id).Identity.Namespace == "" {
		return person.State{}, nil
	}
	state, err := s.People.SignIn(ctx, said.Identity)
	switch {
	case err != nil:
		return state, err
	case !hasRole:
		return state, s.Store.EndStanding(ctx, id)
	}
	return state, s.Store.PutStanding(ctx, session.Standing{
		Person: id, Epoch: state.Epoch, Checked: time.Now(), Refresh: s.sealRefreshToken(id, said.refreshToken),
		Version: rand.Text(), Expires: said.expires,
	})
}

func (s *Service) sealRefreshToken(id person.ID, token string) []byte {
	if token == "" {
		return nil
	}
	return s.refreshTokens.Seal(nil, nil, []byte(token), []byte(id))
}

// Recheck returns until when a person's recorded address and groups hold,
// having asked their provider again if that is due. Any error but
// ErrSignInAgain is a failure that a later try may not meet.
func (s *Service) Recheck(ctx context.Context, id person.ID) (validUntil time.Time, err error) {
	rules, config := s.Deployment.InForce()
	if _, declared := rules.Bearer(id); declared {
		return time.Now().Add(sessionLifetime), nil
	}
	identity := s.People.State(id).Identity
	configured, found := configuredProvider(config, identity.Namespace)
	if !found || !allowsDomain(configured, identity.Email) {
		return time.Time{}, ErrSignInAgain
	}
	standing, err := s.standingOf(ctx, id)
	switch {
	case err != nil:
		return time.Time{}, err
	case isAccess(configured):
		return standing.Expires, nil
	case isDue(standing):
		_, err, _ = s.refreshes.Do(string(id), func() (any, error) { return nil, s.refresh(rules, configured, id) })
		if err == nil {
			standing, err = s.standingOf(ctx, id)
		}
		if errors.Is(err, ErrSignInAgain) || standing == nil {
			return time.Time{}, err
		}
	}
	validUntil = standing.Checked.Add(recheckInterval)
	if len(standing.Refresh) == 0 && !dependsOnGroup(rules, identity) {
		validUntil = standing.Checked.Add(sessionLifetime)
	}
	if time.Now().Before(validUntil) {
		return validUntil, nil
	} else if err == nil {
		err = ErrSignInAgain
	}
	return time.Time{}, err
}

func isDue(s *session.Standing) bool {
	return len(s.Refresh) > 0 && time.Since(s.Checked) > recheckInterval-recheckAhead
}

func (s *Service) standingOf(ctx context.Context, id person.ID) (*session.Standing, error) {
	standing, err := s.Store.Standing(ctx, id)
	if err == nil && (standing == nil || standing.Epoch != s.People.State(id).Epoch) {
		return nil, ErrSignInAgain
	}
	return standing, err
}

// refresh asks the provider, unless another node does. It outlives whoever began it.
func (s *Service) refresh(rules *access.Rules, configured settings.Provider, id person.ID) error {
	p, err := s.discover(configured)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*leaseLength)
	defer cancel()
	for {
		standing, err := s.standingOf(ctx, id)
		if err != nil || !isDue(standing) {
			return err
		}
		if time.Now().After(standing.LeasedUntil) {
			if leased, err := s.revise(ctx, standing, time.Now().Add(leaseLength)); err != nil {
				return err
			} else if leased {
				return s.refreshLeased(ctx, rules, p, standing)
			}
		}
		time.Sleep(leasePoll)
	}
}

// revise stores a standing with a lease, unless it has been replaced since it was read.
func (s *Service) revise(ctx context.Context, standing *session.Standing, leasedUntil time.Time) (bool, error) {
	read := standing.Version
	standing.Version, standing.LeasedUntil = rand.Text(), leasedUntil
	return s.Store.SwapStanding(ctx, read, *standing)
}

func (s *Service) refreshLeased(ctx context.Context, rules *access.Rules, p provider, standing *session.Standing) error {
	asked := time.Now()
	identity, err := verifying(s, func() (person.Identity, error) { return s.askAgain(rules, p, standing) })
	if err == nil {
		_, err = s.People.SignIn(ctx, identity)
	}
	if err == nil {
		standing.Checked, standing.Expires = asked, asked.Add(standingLifetime)
	}
	// Whatever came of it, the provider may have replaced the refresh token.
	held, storeErr := s.revise(ctx, standing, time.Time{})
	switch {
	case !held:
		return storeErr // without one, a new sign-in has overtaken this
	case errors.Is(err, ErrSignInAgain):
		s.Logger.Info("a person must sign in again", "reason", "provider_refused")
		return errors.Join(err, s.endStanding(ctx, standing.Person))
	}
	return err
}

// endStanding ends the person's client grants too, or one that is idle now would
// go on under their next sign-in.
func (s *Service) endStanding(ctx context.Context, id person.ID) error {
	for grant := range s.People.State(id).Grants {
		if err := s.People.RevokeGrant(ctx, id, grant, person.SignInEnded); err != nil {
			return err
		}
	}
	return s.Store.EndStanding(ctx, id)
}

// askAgain leaves the newest refresh token in the standing, also when it fails.
func (s *Service) askAgain(rules *access.Rules, p provider, standing *session.Standing) (person.Identity, error) {
	known := s.People.State(standing.Person).Identity
	refreshToken, err := s.refreshTokens.Open(nil, nil, standing.Refresh, []byte(standing.Person))
	if err != nil {
		return known, ErrSignInAgain
	}
	ctx, cancel := p.exchangeContext()
	defer cancel()
	tokens, err := p.oauth("").TokenSource(ctx, &oauth2.Token{RefreshToken: string(refreshToken)}).Token()
	if err != nil {
		return known, tokenFailure(err)
	}
	standing.Refresh = s.sealRefreshToken(standing.Person, tokens.RefreshToken)

	c := claims{"sub": known.Subject}
	raw, _ := tokens.Extra("id_token").(string) // a refresh need not bring one
	if raw != "" {
		c, err = p.verifyIDToken(ctx, raw, "")
	}
	if err == nil {
		err = p.complete(ctx, c, tokens, rules)
	}
	if err != nil {
		return known, err
	}
	if c.text("sub") != known.Subject || raw == "" && c[p.GroupsClaim] == nil && dependsOnGroup(rules, known) {
		return known, ErrSignInAgain
	}
	identity := s.identityOf(ctx, p, c)
	if c["email"] == nil {
		identity.Email = known.Email
	}
	return identity, nil
}
