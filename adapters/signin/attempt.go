package signin

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/oauth2"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/rawjson"
)

const (
	callbackPath    = "/signin/callback"
	attemptLifetime = 15 * time.Minute
)

// attempt is a sign-in that has gone to a provider. The browser holds it,
// sealed, so that one which is never finished costs the gateway nothing.
type attempt struct {
	Issuer, State, Nonce, Verifier, Return string
	Expires                                int64
}

func (s *Service) beginAttempt(v *visit) error {
	target := localPath(v.http.PostFormValue("return"))
	configured, found := configuredProvider(v.Config, v.http.PostFormValue("issuer"))
	if !found || isAccess(configured) {
		v.showSignIn(http.StatusBadRequest, target, "That way to sign in is no longer offered.")
		return nil
	}
	p, err := s.discover(configured)
	if err != nil {
		s.showFailure(v, target, configured.Title, err)
		return nil
	}
	a := attempt{p.Issuer, rand.Text(), rand.Text(), oauth2.GenerateVerifier(), target, time.Now().Add(attemptLifetime).Unix()}
	sealed := s.attempts.Seal(nil, nil, rawjson.Marshal(a), []byte(v.Origin))
	v.setCookie(attemptCookie, base64.RawURLEncoding.EncodeToString(sealed), attemptLifetime)
	web.SeeOther(v.w, p.authorizationURL(a, v.Origin+callbackPath))
	return nil
}

// attemptOf returns the attempt that this browser began, if the state is its own.
func (s *Service) attemptOf(v *visit, state string) (a attempt, found bool) {
	content, err := base64.RawURLEncoding.DecodeString(v.cookie(attemptCookie))
	if err == nil {
		content, err = s.attempts.Open(nil, nil, content, []byte(v.Origin))
	}
	if err == nil {
		err = json.Unmarshal(content, &a)
	}
	return a, err == nil && time.Now().Unix() < a.Expires && subtle.ConstantTimeCompare([]byte(state), []byte(a.State)) == 1
}

func (s *Service) finishAttempt(v *visit) error {
	answer := v.http.URL.Query()
	a, begun := s.attemptOf(v, answer.Get("state"))
	configured, found := configuredProvider(v.Config, a.Issuer)
	if !begun || !found || isAccess(configured) {
		v.showSignIn(http.StatusBadRequest, v.waitingAt(), "That sign-in has expired, or began in another browser.")
		return nil
	}
	v.clearCookie(attemptCookie)
	var said statement
	p, err := s.discover(configured)
	if err == nil {
		said, err = s.redeem(v, p, a, answer)
	}
	if err != nil {
		s.showFailure(v, a.Return, configured.Title, err)
		return nil
	}
	state, err := s.record(v.context(), v.Rules, said)
	switch {
	case err != nil:
		return err
	case v.Rules.Knows(said.Identity):
		return s.openSession(v, said.ID(), state.Epoch, a.Return)
	}
	s.Logger.InfoContext(v.context(), "a person was not signed in", "reason", "no_role")
	known := state.Identity.Namespace != "" || len(p.AllowedDomains) > 0
	v.showNoRole(noRole{said.Identity, known && allowsDomain(configured, said.Email)})
	return nil
}

// redeem sends the code to nobody but the provider that the attempt went to.
func (s *Service) redeem(v *visit, p provider, a attempt, answer url.Values) (statement, error) {
	if (p.SendsIssuer || answer.Has("iss")) && answer.Get("iss") != p.Issuer || answer.Has("error") || answer.Get("code") == "" {
		return statement{}, ErrSignInAgain
	}
	from := web.ClientNetwork(v.http, v.Config).String()
	if s.redemptions.Enter(v.context(), from) != nil {
		return statement{}, errBusy
	}
	defer s.redemptions.Leave(from)
	return verifying(s, func() (statement, error) {
		ctx, cancel := p.exchangeContext()
		defer cancel()
		tokens, err := p.oauth(v.Origin+callbackPath).Exchange(ctx, answer.Get("code"), oauth2.VerifierOption(a.Verifier))
		if err != nil {
			return statement{}, tokenFailure(err)
		}
		raw, _ := tokens.Extra("id_token").(string)
		c, err := p.verifyIDToken(ctx, raw, a.Nonce)
		if err == nil {
			err = p.complete(ctx, c, tokens, v.Rules)
		}
		return statement{s.identityOf(v.context(), p, c), tokens.RefreshToken, time.Now().Add(standingLifetime)}, err
	})
}

func (s *Service) showFailure(v *visit, target, title string, err error) {
	if errors.Is(err, ErrSignInAgain) {
		s.Logger.InfoContext(v.context(), "a person was not signed in", "reason", "provider_refused")
		v.showSignIn(http.StatusBadRequest, target, title+" did not sign you in.")
		return
	}
	s.unavailable(v.context(), err).SetRetryAfter(v.w)
	v.showSignIn(http.StatusServiceUnavailable, target,
		"The gateway could not finish with "+title+". Try again in a moment. If this goes on, the gateway's log says why.")
}

// statement is what a provider has just said of a person.
type statement struct {
	person.Identity
	refreshToken string
	expires      time.Time
}
