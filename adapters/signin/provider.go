package signin

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/connecta/connecta/adapters/netguard"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/settings"
)

const (
	// providerDeadline bounds all the requests of one sign-in or one refresh.
	providerDeadline = 10 * time.Second
	// discoveryLifetime is how long a provider's metadata and keys are believed.
	discoveryLifetime = time.Hour
	maxProviderBytes  = 1 << 20

	googleIssuer = "https://accounts.google.com"
)

// provider is an OpenID Connect provider, as configured and as it describes itself.
type provider struct {
	settings.Provider
	*metadata
}

type metadata struct {
	KeysURL     string   `json:"jwks_uri"`
	Offered     []string `json:"scopes_supported"`
	AuthMethods []string `json:"token_endpoint_auth_methods_supported"`
	SendsIssuer bool     `json:"authorization_response_iss_parameter_supported"`

	described *oidc.Provider
	client    *http.Client
	verifier  *oidc.IDTokenVerifier
	expires   time.Time
}

func configuredProvider(config *settings.Config, issuer string) (settings.Provider, bool) {
	if i := slices.IndexFunc(config.Providers, func(p settings.Provider) bool { return p.Issuer == issuer }); i >= 0 {
		return config.Providers[i], true
	}
	return settings.Provider{}, false
}

// discover fetches a provider's metadata on first use, once for all who wait.
func (s *Service) discover(configured settings.Provider) (provider, error) {
	if known, ok := s.discovered.Load(configured.Issuer); ok && time.Now().Before(known.(*metadata).expires) {
		return provider{configured, known.(*metadata)}, nil
	}
	found, err, _ := s.discoveries.Do(configured.Issuer, func() (any, error) {
		found, err := verifying(s, func() (*metadata, error) { return fetchMetadata(configured.Issuer) })
		if err == nil {
			s.discovered.Store(configured.Issuer, found)
		}
		return found, err
	})
	return provider{configured, found.(*metadata)}, err
}

// clientOf reaches only the operator's provider, which may be on a private network.
func clientOf(deadline time.Duration, addresses ...string) *http.Client {
	return netguard.Client(netguard.Options{Trusted: addresses, MaxBytes: maxProviderBytes, Timeout: deadline})
}

func fetchMetadata(issuer string) (*metadata, error) {
	described, err := oidc.NewProvider(oidc.ClientContext(context.Background(), clientOf(providerDeadline, issuer)), issuer)
	if _, mismatch := errors.AsType[*oidc.IssuerMismatchError](err); mismatch {
		return nil, outage("discovery_names_another_issuer")
	}
	m := &metadata{described: described, expires: time.Now().Add(discoveryLifetime)}
	if err != nil || described.Claims(m) != nil {
		return nil, outage("discovery_failed")
	}
	addresses := []string{described.Endpoint().AuthURL, described.Endpoint().TokenURL, m.KeysURL}
	if address := described.UserInfoEndpoint(); address != "" {
		addresses = append(addresses, address)
	}
	for _, address := range addresses {
		if !strings.HasPrefix(address, "https://") && !access.SameOrigin(address, issuer) {
			return nil, outage("discovery_names_insecure_endpoint")
		}
	}
	m.client = clientOf(providerDeadline, addresses...)
	// The audience is checked apart, since a reload may change the client.
	m.verifier = described.VerifierContext(oidc.ClientContext(context.Background(), m.client), &oidc.Config{SkipClientIDCheck: true})
	return m, nil
}

// exchangeContext outlives the caller: a code or a refresh token works only once.
func (p provider) exchangeContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(oidc.ClientContext(context.Background(), p.client), providerDeadline)
}

// oauth names the way to authenticate, since the library would find it by sending a request twice.
func (p provider) oauth(redirect string) *oauth2.Config {
	endpoint := p.described.Endpoint()
	endpoint.AuthStyle = oauth2.AuthStyleInParams
	if p.ClientSecret != "" && (len(p.AuthMethods) == 0 || slices.Contains(p.AuthMethods, "client_secret_basic")) {
		endpoint.AuthStyle = oauth2.AuthStyleInHeader
	}
	return &oauth2.Config{ClientID: p.ClientID, ClientSecret: p.ClientSecret, Endpoint: endpoint, RedirectURL: redirect}
}

// authorizationURL asks for a refresh token, in the way that the provider wants.
func (p provider) authorizationURL(a attempt, redirect string) string {
	config := p.oauth(redirect)
	config.Scopes = slices.DeleteFunc(slices.Clone(p.Scopes), func(scope string) bool { return scope == oidc.ScopeOfflineAccess })
	options := []oauth2.AuthCodeOption{oidc.Nonce(a.Nonce), oauth2.S256ChallengeOption(a.Verifier)}
	switch {
	case p.Issuer == googleIssuer:
		options = append(options, oauth2.AccessTypeOffline, oauth2.ApprovalForce)
		if len(p.AllowedDomains) == 1 && !isGmail(p.AllowedDomains[0]) {
			options = append(options, oauth2.SetAuthURLParam("hd", p.AllowedDomains[0]))
		}
	case slices.Contains(p.Offered, oidc.ScopeOfflineAccess) || slices.Contains(p.Scopes, oidc.ScopeOfflineAccess):
		config.Scopes = append(config.Scopes, oidc.ScopeOfflineAccess)
		// The standard ties that scope to prompt=consent. Entra does not, and with
		// it shuts out everyone whose tenant leaves consent to administrators.
		if issuer, _ := url.Parse(p.Issuer); issuer.Hostname() != "login.microsoftonline.com" {
			options = append(options, oauth2.ApprovalForce)
		}
	}
	return config.AuthCodeURL(a.State, options...)
}

// tokenFailure tells the refusal of a grant from a failure that says nothing of
// the person, such as an outage or the gateway's own wrong secret.
func tokenFailure(err error) error {
	answer, answered := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !answered || answer.Response.StatusCode >= http.StatusInternalServerError || answer.Response.StatusCode == http.StatusTooManyRequests:
		return outage("token_endpoint_unavailable")
	// Keycloak, for one, answers a wrong secret with unauthorized_client.
	case answer.ErrorCode == "invalid_client" || answer.ErrorCode == "unauthorized_client" ||
		answer.Response.StatusCode == http.StatusUnauthorized && answer.ErrorCode != "invalid_grant":
		return outage("client_credentials_refused")
	case answer.ErrorCode == "" || answer.ErrorCode == "temporarily_unavailable" || answer.ErrorCode == "server_error":
		return outage("token_endpoint_unavailable")
	}
	return ErrSignInAgain
}
