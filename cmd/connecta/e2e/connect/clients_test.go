package connect

import (
	"fmt"
	"net/http"
	"strconv"
	"testing"

	"github.com/connecta/connecta/fixtures/mockoauth"
	"github.com/connecta/connecta/fixtures/rig"
)

func staticClient(secret, more string) string {
	return fmt.Sprintf("auth: {type: oauth, client: {clientId: %q, clientSecret: %q, %s}}", mockoauth.StaticID, secret, more)
}

func TestAStaticClientGoesOnlyToItsIssuer(t *testing.T) {
	t.Parallel()
	w, other := start(t, mockoauth.Options{AuthMethod: "client_secret_post"}, oauth), mockoauth.Start(t, mockoauth.Options{})
	const post = "tokenEndpointAuthMethod: client_secret_post"
	alice := w.Login("alice")
	w.Reload(config(w.server.URL, staticClient(mockoauth.StaticSecret, post)))
	w.connect(alice, "restart", "team")
	w.wantAccount("alice", "team")
	w.wantReceived("/register", 0)

	for _, issuer := range []string{"", ", issuer: " + w.server.Issuer} {
		w.Reload(config(other.URL, staticClient(mockoauth.StaticSecret, post+issuer)))
		w.want(alice.Get(w.link(alice, "restart")), http.StatusBadGateway, "not the one that was named")
	}
	w.Reload(config(w.server.URL, staticClient(mockoauth.StaticSecret, "issuer: "+other.Issuer)))
	w.wantUnconnected("alice")
	w.want(alice.JSON(http.MethodDelete, "/ui/oauth/s", ""), http.StatusOK, "oauth_revocation_failed")
	if w.wantReceived("/revoke", 0); len(other.Received("/authorize")) > 0 {
		t.Error("the other issuer was asked")
	}
}

func TestAWrongClientSecretKeepsTheGrantUntilItIsMended(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{AuthMethod: "client_secret_basic"}, staticClient(mockoauth.StaticSecret, ""))
	w.connect(w.Login("alice"), "restart", "team")
	w.wantAccount("alice", "team")
	w.Reload(config(w.server.URL, staticClient("an outdated secret", "")))
	w.server.EndAccessTokens()
	w.wantFailure(w.agent("alice").Read("s.whoami", "{}"), "connector_call_failed")
	w.Reload(config(w.server.URL, staticClient(mockoauth.StaticSecret, "")))
	w.eventuallyWorks()
}

func TestAForgottenRegistrationIsMadeAgain(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{AuthMethod: "client_secret_post"}, oauth)
	alice := w.Login("alice")
	w.connect(alice, "restart", "first")
	w.server.ForgetClients()
	w.server.EndAccessTokens()
	w.wantUnconnected("alice")
	w.connect(alice, "continue", "second")
	w.wantReceived("/register", 2)

	// This server's token endpoint does not say that the client is at fault.
	w.server.ForgetClients()
	w.server.Intercept("refresh_token", mockoauth.Answer(http.StatusBadRequest, `{"error":"invalid_grant"}`))
	if page := alice.Get(w.link(alice, "restart")); page.Status != http.StatusBadRequest {
		t.Fatalf("consent answered %d", page.Status)
	}
	w.connect(alice, "restart", "third")
	w.wantAccount("alice", "third")
}

func TestTheMetadataDocumentIsServedFromAPublicURLAlone(t *testing.T) {
	t.Parallel()
	const public = "https://gateway.example"
	w := start(t, mockoauth.Options{Metadata: map[string]any{"client_id_metadata_document_supported": true}}, oauth)
	w.want(w.Browser().Get("/oauth/client-metadata/s"), http.StatusNotFound, "")
	w.connect(w.Login("alice"), "restart", "team")
	w.wantReceived("/register", 1)

	w.Reload(config(w.server.URL, "auth: {type: oauth, scope: read}") + "publicUrl: " + public + "\ntrustedProxies: [127.0.0.1]")
	visitor := w.Browser()
	visitor.Header, visitor.StopAt = map[string]string{"X-Forwarded-Proto": "https"}, public
	page := w.want(visitor.Get("/oauth/client-metadata/s"), http.StatusOK, "")
	rig.Parse(t, page.Body).Want("client_id", `"`+public+`/oauth/client-metadata/s"`, "redirect_uris", `["`+public+`/oauth/callback/s"]`,
		"token_endpoint_auth_method", `"none"`, "application_type", `"web"`, "scope", `"read"`)
	if cache := page.Header.Get("Cache-Control"); cache != "public, max-age=300" {
		t.Errorf("Cache-Control: %s", cache)
	}
	w.want(visitor.Get("/oauth/client-metadata/other"), http.StatusNotFound, "")
	w.want(visitor.JSON(http.MethodPost, "/oauth/client-metadata/s", ""), http.StatusMethodNotAllowed, "")
}

func TestAMissingScopeIsAskedForAtTheNextConsent(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{ChallengeScope: "read", Metadata: map[string]any{"scopes_supported": []string{"offline_access"}}},
		"auth: {type: oauth, scope: ignored, authorizationParams: {audience: api}}")
	alice := w.Login("alice")
	w.connect(alice, "restart", "team")
	w.wantFailure(w.agent("alice").Read("s.administer", "{}"), needed)
	w.wantAccount("alice", "team")
	w.connect(alice, "continue", "team")
	w.agent("alice").Read("s.administer", "{}").Want("content.0.text", `"team"`)
	for i, scope := range []string{"read offline_access", "read offline_access admin"} {
		if asked := w.server.Received("/authorize")[i]; asked.Get("scope") != scope || asked.Get("audience") != "api" || asked.Get("prompt") != "consent" {
			t.Errorf("consent %d asked for %v", i, asked)
		}
	}

	w.server.Intercept("/mcp", func(w http.ResponseWriter, _ *http.Request) bool {
		w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="admin"`)
		w.WriteHeader(http.StatusForbidden)
		return true
	})
	w.wantFailure(w.agent("alice").Read("s.administer", "{}"), "provider_permission_denied")
}

func TestOnlySoManyScopesAreWanted(t *testing.T) {
	t.Parallel()
	w := start(t, mockoauth.Options{ChallengeScope: "read"}, oauth)
	w.connect(w.Login("alice"), "restart", "team")
	w.wantAccount("alice", "team")
	demand := func(scopes string) rig.JSON {
		w.server.Intercept("/mcp", func(w http.ResponseWriter, _ *http.Request) bool {
			w.Header().Set("WWW-Authenticate", `Bearer error="insufficient_scope", scope="`+scopes+`"`)
			w.WriteHeader(http.StatusForbidden)
			return true
		})
		return w.agent("alice").Read("s.administer", "{}")
	}
	scopes := "read"
	for i := range 255 {
		scopes += " s" + strconv.Itoa(i)
	}
	w.wantFailure(demand(scopes), needed)
	w.wantFailure(demand("another"), "provider_permission_denied")
}
