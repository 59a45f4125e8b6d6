package redact_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/settings"
)

const key = "Zx81Kq07Lm42Vb93Tn"

func header(name, value string) settings.Connector {
	return settings.Connector{Remote: &settings.Remote{AuthHeaders: map[string]string{name: value}}}
}

func address(url string) settings.Connector {
	return settings.Connector{Remote: &settings.Remote{URL: url, Headers: map[string]string{"X-Region": "europe-west"}}}
}

func env(variables ...string) settings.Connector {
	child := &settings.Stdio{Env: map[string]string{}}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		child.Env[name] = value
	}
	return settings.Connector{Stdio: child}
}

func args(list ...string) settings.Connector {
	return settings.Connector{Stdio: &settings.Stdio{Args: list}}
}

func TestCredentials(t *testing.T) {
	const opaque = "aB3dE5fG7hJ9kL1mN2pQ4rS6"
	basic := func(login string) string { return base64.StdEncoding.EncodeToString([]byte(login)) }
	for name, c := range map[string]struct {
		connector settings.Connector
		want      []string
	}{
		"bearer":           {header("Authorization", "Bearer "+key), []string{key}},
		"unknown scheme":   {header("Authorization", "Signature "+key), []string{key}},
		"any auth header":  {header("X-Tenant", "plainword"), []string{"plainword"}},
		"basic":            {header("Authorization", "Basic "+basic("ann@example.com:pass word")), []string{basic("ann@example.com:pass word"), "pass word"}},
		"key as user":      {header("Authorization", "Basic "+basic("userkey:")), []string{basic("userkey:"), "userkey"}},
		"cookies":          {header("Cookie", "lang=en; session_id="+key), []string{key}},
		"userinfo":         {address("https://operator:p%40ssword@example.com/mcp"), []string{"p%40ssword", "p@ssword"}},
		"query":            {address("https://example.com/mcp?project=warehouse&apiKey=" + key + "&author=somebody"), []string{key}},
		"key in the path":  {address("https://example.com/api/mcp/s/" + opaque + "%3D/mcp"), []string{opaque + "="}},
		"key in a bridge":  {args("mcp-remote", "https://example.com/"+opaque+"/sse?v=2"), []string{opaque}},
		"ids in the path":  {address("https://example.com/mcp/4c1f8e08-f692-40df-ab5b-c50146ba0c9c/CustomerRelationshipTools"), nil},
		"document address": {args("https://docs.example.com/d/" + opaque + "/edit"), nil},
		"marked token":     {env("GH=ghp_"+opaque, "MODEL=sk-learn-random-forest-2024-v2", "SHEET="+opaque), []string{"ghp_" + opaque}},
		"marked argument":  {args("server", "xoxb-"+opaque), []string{"xoxb-" + opaque}},
		"variables":        {env("GITHUB_TOKEN="+key, "PGPASSWORD=swordfish", "STRIPE_KEY=sk_test_abc123", "HOME=/home/ann"), []string{key, "swordfish", "sk_test_abc123"}},
		"slash first":      {env("AWS_SECRET_ACCESS_KEY=/" + key + "/" + key), []string{"/" + key + "/" + key}},
		"database":         {env("DATABASE_URL=postgres://reporting:s3cr#t@pw@db1:5432,db2:5432/orders"), []string{"s3cr#t@pw"}},
		"database login":   {env("DATABASE_URL=postgres://reporting@db/orders"), nil},
		"connection":       {env("DB=Server=db;User Id=reporting;Password=swordfish;"), []string{"swordfish"}},
		"webhook":          {env("SLACK_WEBHOOK_URL=https://hooks.example.com/services/T1/" + key), []string{key}},
		"headers as JSON":  {env(`HEADERS={"Authorization":"Bearer ` + key + `","Version":"2022-06-28"}`), []string{key}},
		"service account":  {env(`CREDENTIALS={"type":"service_account","private_key":"-----BEGIN PRIVATE KEY-----\n` + key + `\n-----END PRIVATE KEY-----\n"}`), []string{key}},
		"flags":            {args("-y", "server", "--api-key", key, "--password=swordfish", "--name", "production"), []string{key, "swordfish"}},
		"header flag":      {args("--header", "Authorization: Bearer "+key, "--env=DB_PASS=swordfish", "-e", "TOKEN"), []string{key, "swordfish"}},
		"address argument": {args("postgres://app:swordfish@db/orders", "--no-auth", "/srv/projects"), []string{"swordfish"}},
		"settings about secrets": {env("AUTH_MODE=interactive", "KEY_FILE=/etc/keys/server.pem", "TOKEN_URL=https://example.com/oauth/token",
			"GOOGLE_APPLICATION_CREDENTIALS=~/account.json", "AUTH=service_account", "SESSION_NAME=research-2026", "MAX_TOKENS=100000",
			"USE_TOKEN=true", "KEYBOARD=international", "SSH_AUTH_SOCK=/run/user/1000/agent", "PROJECT_KEY=PLATFORM", "API_KEY="), nil},
	} {
		known, _ := redact.KnownAndGuessed(c.connector, false)
		wantValues(t, name, c.want, known)
	}
}

func wantValues(t *testing.T, name string, want, got []string) {
	t.Helper()
	less := func(a, b string) bool { return a < b }
	if diff := cmp.Diff(want, got, cmpopts.SortSlices(less), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestASchemeWithoutItsTokenIsNoShortSecret(t *testing.T) {
	remote := &settings.Remote{URL: "https://crm.example/mcp", AuthHeaders: map[string]string{"Authorization": "Bearer "}}
	if redact.OfConnector(settings.Connector{Remote: remote}, nil).Short() {
		t.Error("the word Bearer was taken for a credential")
	}
}
