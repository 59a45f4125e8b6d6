package authserver

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/domain/person"

	"golang.org/x/oauth2"

	"github.com/connecta/connecta/adapters/signin"
	"github.com/connecta/connecta/adapters/web"
)

var (
	codeVerifier = lazy.Regexp(`^[A-Za-z0-9._~-]{43,128}$`)

	codeReused  = invalidGrant("The code had already been used, so its grant is revoked.")
	tokenReused = invalidGrant("The refresh token had already been replaced, so its grant is revoked.")
	signInEnded = invalidGrant("The person must sign in again.")
)

// refreshClaims make a refresh token one turn of a family. Whoever presents a
// turn within its grace is given the same successor, so a family never forks,
// and one stored number tells every replaced token from the current one.
type refreshClaims struct {
	// Family is a secret, of which only the digest is stored.
	Family string `json:"f"`
	Turn   int    `json:"t"`
}

func (x *exchange) token() error {
	form, who, err := x.readForm()
	if err != nil {
		return err
	}
	switch form.Get("grant_type") {
	case "authorization_code":
		return x.redeemCode(form, who)
	case "refresh_token":
		return x.refresh(form, who)
	case "":
		return invalidRequest("grant_type is missing.")
	default:
		return badRequest("unsupported_grant_type", "grant_type must be authorization_code or refresh_token.")
	}
}

// redeemCode takes a replay for one only when all else is right, so that
// someone who has merely seen a code cannot end its grant.
func (x *exchange) redeemCode(form url.Values, who claimant) error {
	code, verifier, redirectURI := form.Get("code"), form.Get("code_verifier"), form.Get("redirect_uri")
	if who.id == "" || code == "" || !codeVerifier().MatchString(verifier) {
		return invalidRequest("The request needs a client_id, a code, and a code_verifier of 43 to 128 characters.")
	}
	g, err := x.standing(x.State.ClientGrantOfCode(x.ctx, x.digest(code)))
	if err != nil {
		return err
	}
	if subtle.ConstantTimeCompare([]byte(oauth2.S256ChallengeFromVerifier(verifier)), []byte(g.stored.Challenge)) != 1 ||
		redirectURI != "" && redirectURI != g.stored.RedirectURI {
		return invalidGrant("The code_verifier or the redirect_uri is not that of the authorization request.")
	}
	if err := x.checkUse(form, who, g); err != nil {
		return err
	}
	if g.stored.Turn > 0 {
		return x.end(g, endedByCodeReuse, codeReused)
	}
	expires, err := x.accessExpiry(g)
	if err != nil {
		return err
	}
	next := refreshClaims{Family: rand.Text() + rand.Text(), Turn: 1}
	first, err := x.State.RedeemClientGrant(x.ctx, g.ID, x.digest(next.Family), time.Now().Add(idleLifetime))
	if err != nil {
		return err
	} else if !first {
		return x.end(g, endedByCodeReuse, codeReused)
	}
	x.issue(g, expires, next)
	return nil
}

// refresh rotates last, so that any failure leaves the presented token good.
func (x *exchange) refresh(form url.Values, who claimant) error {
	var presented refreshClaims
	if token := form.Get("refresh_token"); token == "" {
		return invalidRequest("refresh_token is missing.")
	} else if !x.refreshTokens.open(token, &presented) {
		return noGrant
	}
	g, err := x.standing(x.State.ClientGrantOfFamily(x.ctx, x.digest(presented.Family)))
	if err == nil {
		err = x.checkUse(form, who, g)
	}
	if err == nil {
		err = x.checkTurn(g, presented.Turn)
	}
	if err != nil {
		return err
	}
	expires, err := x.accessExpiry(g)
	if err != nil {
		return err
	}
	now := time.Now()
	turn, err := x.State.AdvanceClientGrant(x.ctx, g.ID, presented.Turn, now.Add(refreshGrace), now.Add(idleLifetime))
	if err != nil {
		return err
	} else if turn == 0 {
		return noGrant
	}
	x.issue(g, expires, refreshClaims{presented.Family, turn})
	return nil
}

// checkUse checks that a grant is used by its own client, for its own endpoint.
func (x *exchange) checkUse(form url.Values, who claimant, g *grant) error {
	if !strings.HasPrefix(g.Resource, x.origin+"/") {
		return invalidGrant("The grant was given at another address of this gateway.")
	}
	path, err := namedEndpoint(x.origin, form["resource"])
	if err != nil || path != "" && x.origin+path != g.Resource {
		return badRequest("invalid_target", "The grant is for another resource.")
	}
	return x.authenticate(who, g)
}

func (x *exchange) checkTurn(g *grant, turn int) error {
	if turn >= g.stored.Turn {
		return nil
	}
	if inGrace, err := x.State.InGrace(x.ctx, g.ID, turn); err != nil || inGrace {
		return err
	}
	return x.end(g, endedByTokenReuse, tokenReused)
}

// accessExpiry returns how long the person may be taken on trust.
func (x *exchange) accessExpiry(g *grant) (time.Time, error) {
	validUntil, err := x.Recheck(x.ctx, g.stored.Person)
	switch latest := time.Now().Add(accessLifetime); {
	case errors.Is(err, signin.ErrSignInAgain):
		return time.Time{}, x.end(g, person.SignInEnded, signInEnded)
	case err != nil:
		return time.Time{}, unavailable("The person's identity provider cannot be reached. The grant stands: try again shortly.")
	case validUntil.After(latest):
		return latest, nil
	}
	return validUntil, nil
}

// issue names no scope, which tells a client that it has all it asked for.
func (x *exchange) issue(g *grant, expires time.Time, next refreshClaims) {
	claims := accessClaims{
		Issuer: x.origin, Person: g.stored.Person, Resource: g.Resource, ClientID: g.ClientID,
		IssuedAt: time.Now().Unix(), Expires: expires.Unix(), ID: rand.Text(), Epoch: g.epoch, Grant: g.ID,
	}
	web.JSON(x.w, http.StatusOK, map[string]any{
		"access_token": x.accessTokens.sign(claims), "token_type": "Bearer",
		"expires_in":    max(claims.Expires-claims.IssuedAt, 1), // clients read 0 as never
		"refresh_token": x.refreshTokens.sign(next),
	})
}
