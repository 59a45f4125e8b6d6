package oauthclient

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/grant"
	"github.com/connecta/connecta/domain/settings"
)

// Discover finds a connector's authorization server.
func (Client) Discover(ctx context.Context, c *settings.Connector) (*grant.Server, *grant.Failure) {
	if c.OAuth.Server != nil {
		return grant.Described(c.OAuth), nil
	}
	s := begin(grant.Discovery, c)
	challenge, failure := s.probe(ctx, c.Remote)
	if failure != nil {
		return nil, failure
	}
	resource, failure := s.findResource(ctx, c.Remote.URL, challenge["resource_metadata"])
	if failure != nil {
		return nil, failure
	}
	var metadata *oauthex.AuthServerMeta
	if resource != nil {
		metadata, failure = s.chooseServer(ctx, resource.AuthorizationServers, configuredIssuer(c))
	} else {
		origin, path := split(c.Remote.URL)
		resource = &oauthex.ProtectedResourceMetadata{Resource: origin + path}
		metadata, failure = s.assumeServer(ctx, origin, configuredIssuer(c), challenge != nil)
	}
	if failure != nil {
		return nil, failure
	}
	scopes := strings.Fields(challenge["scope"])
	if len(scopes) == 0 {
		scopes = resource.ScopesSupported
	}
	return s.describe(metadata, resource.Resource, scopes)
}

// probe asks for something without a token. It returns the parameters of the
// challenge, which are nil only if there was no 401.
func (s step) probe(ctx context.Context, remote *settings.Remote) (map[string]string, *grant.Failure) {
	header := http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	for name, value := range remote.Headers {
		header.Set(name, value)
	}
	for _, r := range []request{
		{http.MethodPost, remote.URL, `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, header}, // some let anyone shake hands
		{http.MethodGet, remote.URL, "", header},                                                // legacy SSE
	} {
		response, failure := s.open(ctx, r)
		if failure != nil {
			return nil, failure
		}
		response.Body.Close()
		if response.StatusCode == http.StatusUnauthorized {
			return bearerChallenge(response.Header.Values("WWW-Authenticate")...), nil
		}
	}
	return nil, nil
}

func bearerChallenge(headers ...string) map[string]string {
	for _, header := range headers {
		challenges, _ := oauthex.ParseWWWAuthenticate([]string{header}) // the well-known URLs remain
		for _, challenge := range challenges {
			if challenge.Scheme == "bearer" && challenge.Params != nil {
				return challenge.Params
			}
		}
	}
	return map[string]string{}
}

// MissingScopes returns what an insufficient_scope challenge asks for.
func (Client) MissingScopes(header string) []string {
	if challenge := bearerChallenge(header); challenge["error"] == "insufficient_scope" {
		return strings.Fields(challenge["scope"])
	}
	return nil
}

// findResource returns a server's RFC 9728 metadata, or nil if it has none.
func (s step) findResource(ctx context.Context, serverURL, named string) (*oauthex.ProtectedResourceMetadata, *grant.Failure) {
	origin, path := split(serverURL)
	root := origin + "/.well-known/oauth-protected-resource"
	urls := []string{root + path, root}
	if u, _ := url.Parse(serverURL); path != "" { // only a slash straight after the host is left out
		urls = slices.Insert(urls, 0, root+u.EscapedPath())
	}
	if named != "" {
		if !access.SameOrigin(named, serverURL) {
			return nil, s.fail(grant.URLRefused)
		}
		urls = []string{named}
	}
	resource, failure := fetchFirst(ctx, s, urls, func(m *oauthex.ProtectedResourceMetadata) bool { return m.Resource != "" })
	switch {
	case failure != nil || resource == nil && named == "":
		return nil, failure
	case resource == nil:
		return nil, s.fail(grant.NoMetadata)
	case !grant.Covers(resource.Resource, serverURL):
		return nil, s.fail(grant.ResourceMismatch)
	}
	return resource, nil
}

// chooseServer takes the configured client's issuer, or else the first listed.
func (s step) chooseServer(ctx context.Context, issuers []string, configured string) (*oauthex.AuthServerMeta, *grant.Failure) {
	if len(issuers) == 0 {
		return nil, s.fail(grant.NoMetadata)
	}
	chosen := slices.IndexFunc(issuers, func(issuer string) bool { return configured == "" || grant.SameIssuer(issuer, configured) })
	if chosen < 0 {
		return nil, s.fail(grant.IssuerMismatch)
	}
	metadata, failure := s.fetchServer(ctx, issuers[chosen])
	switch {
	case failure != nil:
		return nil, failure
	case metadata == nil:
		return nil, s.fail(grant.NoMetadata)
	case !grant.SameIssuer(metadata.Issuer, issuers[chosen]):
		return nil, s.fail(grant.IssuerMismatch)
	}
	return metadata, nil
}

// assumeServer is for a server that names no issuer. In MCP 2025-03-26 it is
// its own, has default endpoints, and has PKCE without saying so.
func (s step) assumeServer(ctx context.Context, origin, configured string, challenged bool) (*oauthex.AuthServerMeta, *grant.Failure) {
	if configured != "" && !grant.SameIssuer(configured, origin) {
		return s.chooseServer(ctx, []string{configured}, configured)
	}
	metadata, failure := s.fetchServer(ctx, origin)
	switch {
	case failure != nil:
		return nil, failure
	case metadata == nil && !challenged:
		return nil, s.fail(grant.NotProtected)
	case metadata == nil:
		metadata = &oauthex.AuthServerMeta{
			Issuer: origin, AuthorizationEndpoint: origin + "/authorize", TokenEndpoint: origin + "/token", RegistrationEndpoint: origin + "/register",
		}
	case !access.SameOrigin(metadata.Issuer, origin) || configured != "" && !grant.SameIssuer(metadata.Issuer, origin):
		return nil, s.fail(grant.IssuerMismatch)
	}
	if metadata.CodeChallengeMethodsSupported == nil {
		metadata.CodeChallengeMethodsSupported = []string{"S256"}
	}
	return metadata, nil
}

func (s step) fetchServer(ctx context.Context, issuer string) (*oauthex.AuthServerMeta, *grant.Failure) {
	if s.guard.Check(issuer) != nil || strings.Contains(issuer, "?") {
		return nil, s.fail(grant.URLRefused)
	}
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	origin, path := split(issuer)
	urls := []string{origin + oauth + path, origin + openID + path, origin + path + openID}
	return fetchFirst(ctx, s, urls, func(m *oauthex.AuthServerMeta) bool { return m.Issuer != "" })
}

// fetchFirst returns the first of the URLs' documents that is one, or nil. An
// outage ends the search, so that it cannot lead to a weaker fallback.
func fetchFirst[T any](ctx context.Context, s step, urls []string, usable func(*T) bool) (*T, *grant.Failure) {
	for _, u := range slices.Compact(urls) {
		status, body, failure := s.send(ctx, request{method: http.MethodGet, url: u})
		if failure != nil && failure.Reason != grant.Malformed {
			return nil, failure
		}
		if document := new(T); status == http.StatusOK && json.Unmarshal(body, document) == nil && usable(document) {
			return document, nil
		}
	}
	return nil, nil
}

func (s step) describe(m *oauthex.AuthServerMeta, resource string, scopes []string) (*grant.Server, *grant.Failure) {
	switch {
	case m.AuthorizationEndpoint == "" || m.TokenEndpoint == "":
		return nil, s.fail(grant.Malformed)
	case s.guard.Check(m.AuthorizationEndpoint) != nil || s.guard.Check(m.TokenEndpoint) != nil:
		return nil, s.fail(grant.URLRefused)
	case !slices.Contains(m.CodeChallengeMethodsSupported, "S256"):
		return nil, s.fail(grant.NoPKCE)
	}
	return &grant.Server{
		Resource: resource, Scopes: scopes, Issuer: m.Issuer,
		AuthorizationEndpoint: m.AuthorizationEndpoint, TokenEndpoint: m.TokenEndpoint,
		RegistrationEndpoint: m.RegistrationEndpoint, RevocationEndpoint: m.RevocationEndpoint,
		AuthMethods:    m.TokenEndpointAuthMethodsSupported,
		TakesDocuments: m.ClientIDMetadataDocumentSupported,
		SendsIssuer:    m.AuthorizationResponseIssParameterSupported,
		OffersOffline:  slices.Contains(m.ScopesSupported, grant.OfflineAccess),
	}, nil
}

// split returns the origin of a checked URL, and its path without a final slash.
func split(checked string) (origin, path string) {
	u, _ := url.Parse(checked)
	return u.Scheme + "://" + u.Host, strings.TrimSuffix(u.EscapedPath(), "/")
}
