// Package signin recognises people in a browser: by a one-use link, through an
// OpenID Connect provider, or by an assertion of Cloudflare Access. It guards
// the routes that are not MCP, and keeps asking providers about their people.
//
// Nothing is stored for a caller until they have proved to be someone with a
// role, and no provider's own words reach a page or the log.
package signin

import (
	"context"
	"crypto/cipher"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/settings"
)

const (
	// maxVerifications is how many exchanges with providers may be under way.
	maxVerifications = 16
	// maxRedemptions is how many of them may be of codes, which anyone can make
	// up. The rest are kept for people who have signed in.
	maxRedemptions = 12
	// maxRedemptionsEach keeps one address from taking all of those.
	maxRedemptionsEach = 6
)

var redemptionQueue = settings.Queue{Concurrency: maxRedemptions, MaxQueueSize: 256, Timeout: providerDeadline}

var (
	// ErrSignInAgain means that nothing vouches for the person any more.
	ErrSignInAgain = errors.New("the person must sign in again")

	errBusy = errors.New("authentication is at capacity")
)

// Options are what a Service works on.
type Options struct {
	Deployment *commands.Deployment
	People     *commands.People
	Store      Store
	Keys       *keys.Ring
	// Folder identifies the data folder. Cookies ignore ports, so it tells apart
	// those of gateways on one host.
	Folder string
	// VerifyClientToken says whose access token it is, if it is live for the resource.
	VerifyClientToken func(r *commands.Request, token, resource string) (person.ID, bool)
	Logger            *slog.Logger
}

// Service signs people in and out.
type Service struct {
	Options
	attempts, refreshTokens cipher.AEAD
	verifications           chan struct{}
	redemptions             *admission.Gate

	// Caches, which any node can fill for itself.
	discovered sync.Map // issuer to *metadata
	teamKeys   sync.Map // issuer to *teamKeys
	assertions assertionCache

	discoveries, keyFetches, refreshes singleflight.Group
}

// New returns a Service. It contacts no provider.
func New(o Options) *Service {
	return &Service{
		Options: o, attempts: o.Keys.Sealer("sign-in-attempts"), refreshTokens: o.Keys.Sealer("sign-in-refresh-tokens"),
		verifications: make(chan struct{}, maxVerifications), redemptions: admission.NewRationedGate(redemptionQueue, maxRedemptionsEach),
	}
}

// Routes returns the routes.
func (s *Service) Routes() []web.Route {
	return []web.Route{
		{Pattern: "GET /ui/api/signin", Handler: s.describeSignIn},
		{Pattern: "GET " + accountPath, Handler: s.page(s.account)},
		{Pattern: "POST /clients/revoke", Handler: s.page(s.revokeClient)},
		{Pattern: "GET /signin", Handler: s.page(s.offerSignIn)},
		{Pattern: "POST /signin", Handler: s.page(s.beginAttempt)},
		{Pattern: "GET " + callbackPath, Handler: s.page(s.finishAttempt)},
		{Pattern: "GET " + linkPath, Handler: s.page(s.showLink)},
		{Pattern: "POST " + linkPath, Handler: s.page(s.useLink)},
		{Pattern: "POST /signout", Handler: s.page(s.signOut)},
	}
}

// verifying runs an exchange with a provider, unless too many are under way.
func verifying[T any](s *Service, exchange func() (T, error)) (result T, err error) {
	select {
	case s.verifications <- struct{}{}:
		defer func() { <-s.verifications }()
		return exchange()
	default:
		return result, errBusy
	}
}

// Verifications counts the exchanges with providers.
func (s *Service) Verifications() commands.Occupancy {
	return commands.Occupancy{Active: len(s.verifications), Limit: cap(s.verifications)}
}

// outage is a provider's failure to answer. It is a fixed code, safe to log.
type outage string

func (o outage) Error() string { return string(o) }

// unavailable answers a failure that a later try may not meet.
func (s *Service) unavailable(ctx context.Context, err error) *web.Denial {
	denial := &web.Denial{Status: http.StatusServiceUnavailable, RetryAfter: time.Second}
	if errors.Is(err, errBusy) {
		denial.Body = map[string]any{"error": map[string]any{"code": "authentication_busy", "message": "Authentication capacity reached.", "retryable": true}}
	} else {
		s.Logger.WarnContext(ctx, "a person could not be verified", "reason", err)
		denial.Body = map[string]string{"error": "identity verification is unavailable", "problem": "identity_unavailable"}
	}
	return denial
}
