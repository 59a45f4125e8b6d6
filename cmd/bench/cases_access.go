package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"golang.org/x/oauth2"
)

// accessCases are small reads with one more feature turned on.
func accessCases() []benchCase {
	return []benchCase{
		smallOn(&setup{start: plainSetup.start.then(signInClient)}, "oauth-client", "The caller has an access token from the gateway's own server"),
		smallOn(&setup{start: configured(0, oauthConfig).then(connectAccount)}, "oauth-downstream", "The downstream takes an OAuth token from the vault"),
		smallOn(&setup{start: configured(workTools.count, func(s *suite) object {
			return with(workConfig(remote(originOf(s.downstream)+"/traced/mcp"), object{}), "tracing", object{"endpoint": originOf(s.downstream)})
		})}, "tracing", "Every call is traced and exported"),
		smallOn(&setup{start: configured(workTools.count, func(s *suite) object {
			return with(plainConfig(s), "metrics", object{"listen": anyPort})
		})}, "metrics", "Metrics are served"),
	}
}

// handleGuarded serves the work tools where a call must have a token or a trace, and what those need.
func handleGuarded(mux *http.ServeMux) {
	mux.HandleFunc("POST /v1/traces", func(w http.ResponseWriter, r *http.Request) { readBody(w, r) })
	mux.HandleFunc("POST /traced/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "tools/call" && r.Header.Get("Traceparent") == "" {
			http.Error(w, "no traceparent", http.StatusBadRequest)
			return
		}
		workTools.ServeHTTP(w, r)
	})
	mux.HandleFunc("POST /oauth/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+downstreamSecret {
			w.Header().Set("WWW-Authenticate", "Bearer")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		workTools.ServeHTTP(w, r)
	})
	// With no metadata, a server is its own issuer at these paths. This one consents at once.
	mux.HandleFunc("GET /authorize", func(w http.ResponseWriter, r *http.Request) {
		back, err := loopbackURL(r.FormValue("redirect_uri"))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		back.RawQuery = url.Values{"code": {"granted"}, "state": {r.FormValue("state")}}.Encode()
		http.Redirect(w, r, back.String(), http.StatusSeeOther)
	})
	mux.HandleFunc("POST /token", func(w http.ResponseWriter, _ *http.Request) {
		answerJSON(w, `{"access_token":"`+downstreamSecret+`","token_type":"Bearer","expires_in":3600}`)
	})
}

func oauthConfig(s *suite) object {
	return workConfig(object{"url": originOf(s.downstream) + "/oauth/mcp", "auth": object{"type": "oauth", "client": object{"clientId": "bench"}}}, object{})
}

// connectAccount presses Connect on the work connector's page.
func connectAccount(ctx context.Context, s *suite, g *gateway) error {
	b, err := s.signIn(ctx, *g)
	if err == nil {
		_, err = b.submit(ctx, "/oauth/connect/"+workConnector, url.Values{})
	}
	if err != nil {
		return err
	}
	return g.awaitTools(ctx, workTools.count)
}

// signInClient registers a client and allows it. Its token then stands for the owner's.
func signInClient(ctx context.Context, s *suite, g *gateway) error {
	b, err := s.signIn(ctx, *g)
	if err != nil {
		return err
	}
	client := oauth2.Config{RedirectURL: b.origin + "/health", Endpoint: oauth2.Endpoint{AuthURL: b.origin + "/oauth/authorize", TokenURL: b.origin + "/oauth/token"}}
	registration, err := b.send(ctx, http.MethodPost, "/oauth/register", "application/json",
		fmt.Sprintf(`{"client_name":"bench","token_endpoint_auth_method":"none","redirect_uris":[%q]}`, client.RedirectURL))
	registered := struct {
		ID *string `json:"client_id"`
	}{&client.ClientID}
	if err = errors.Join(err, json.Unmarshal([]byte(registration.body), &registered)); err != nil {
		return err
	}
	verifier := oauth2.GenerateVerifier()
	allowed, err := b.agree(ctx, client.AuthCodeURL("bench", oauth2.S256ChallengeOption(verifier)))
	if err != nil {
		return err
	}
	token, err := client.Exchange(ctx, allowed.url.Query().Get("code"), oauth2.VerifierOption(verifier))
	if err == nil {
		g.token = token.AccessToken
	}
	return err
}
