package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/settings"
)

const oidc = "{type: oidc, issuer: 'https://id.example', clientId: a}"

func signIn(entries string) string {
	return top("auth: [" + entries + "]\nmaintainers: [al@a.example]")
}

func TestNetworkAndSignInProblems(t *testing.T) {
	t.Parallel()
	issuer := func(url string) string { return signIn("{type: oidc, clientId: a, issuer: '" + url + "'}") }
	access := func(keys string) string { return signIn("{type: cloudflareAccess, audience: a, " + keys + "}") }
	clerk := func(key string) string { return signIn("{type: clerk, clientId: a, publishableKey: " + key + "}") }
	expectProblems(t, map[string]string{
		top("log: {level: loud}"):                                          "must be debug",
		top("metrics: {listen: '9464'}"):                                   "metrics.listen: must be",
		top("metrics: {listen: '127.0.0.1:8787'}"):                         "must differ from listen",
		top("tracing: {endpoint: 'otel.example:4318'}"):                    "must be an absolute http:// or https:// URL",
		top("tracing: {endpoint: 'https://otel.example?s3cret'}"):          "must not have a query",
		top("tracing: {endpoint: 'https://otel.example', sampleRatio: 2}"): "must be from 0 to 1",

		top("tls: {cert: a}"): "tls: needs key",
		top("tls: {cert: a, key: b}\npublicUrl: http://a.example"): "must be https://, because tls is set",
		top("publicUrl: https://A.example/mcp"):                    "must not have a path: write https://a.example",
		top("trustedProxies: [proxy.example]"):                     "must be an IP address",
		top("trustedProxies: [10.0.0.0/33]"):                       "must be an IP address",

		top("auth: [" + oidc + "]"):                                                      "at least one of its people in maintainers",
		signIn(oidc) + "\nlisten: ':1'":                                                  "a provider needs publicUrl",
		signIn(oidc + ", " + oidc):                                                       "auth[1]: has the same issuer",
		signIn(oidc + ", {type: bearer, people: {al@a.example: s3cret}}"):                "would be read as an email address",
		signIn("{type: oidc, clientId: a}"):                                              "needs issuer",
		signIn("{type: oidc, isuer: a, clientId: a}"):                                    `did you mean "issuer"?`,
		signIn("{type: okta}"):                                                           "must be bearer or oidc",
		issuer("http://id.example"):                                                      "must be https://, unless it is on loopback",
		issuer("https://id.example?s3cret"):                                              "must not have a query",
		issuer("https://id.example/.well-known/openid-configuration"):                    "must be the issuer itself",
		signIn("{type: oidc, issuer: 'https://id.example', clientId: a, scopes: [a b]}"): "must be one scope",
		clerk("sk_live_s3cret"):                                                          "must be a Clerk publishable key",
		clerk("pk_live_s3cret"):                                                          "must be a Clerk publishable key",
		clerk("pk_live_YS5leGFtcGxlL2Ik"):                                                "must be a Clerk publishable key", // a.example/b$
		access("team: a.example/"):                                                       "must be the team's name",
		access("team: a, clientSecret: s3cret"):                                          "clientSecret: does not go with type cloudflareAccess",
		access("team: a, allowedDomains: []"):                                            "must not be empty",
		access("team: a, allowedDomains: ['@a.example']"):                                "needs one exact domain",
	})
}

func TestListProblems(t *testing.T) {
	t.Parallel()
	auditors := func(entries string) string { return signIn(oidc) + "\nauditors: [" + entries + "]" }
	members := func(entries string) string {
		return top("agents: [ci]\npools: {p: {tools: [a], members: [" + entries + "]}}")
	}
	expectProblems(t, map[string]string{
		top("auditors: ['group:a']"):           "needs a provider in auth",
		top("auditors: [al@a.example]"):        "needs a provider in auth",
		auditors("owner"):                      "write a bearer name, an email address",
		auditors("'*@a.example'"):              "unknown person",
		auditors("'user:s3cret'"):              "unknown person",
		auditors("'group: a'"):                 "right after the colon",
		auditors("'group:'"):                   "right after the colon",
		auditors("'domain:*.example'"):         "needs one exact domain",
		auditors("al@"):                        "needs one exact domain",
		auditors("al@a.example, Al@A.example"): "auditors[1]: is listed twice",

		top("agents: [CI]"):                            "must be 1 to 64 lower-case",
		top("agents: [ci, ci]"):                        "is listed twice",
		top("agents: [ci]\nmaintainers: ['agent:ci']"): "can only be a member of a pool",
		top("agents: [ci]\nauth: [{type: open}]"):      "an open gateway has no agents",
		members("'agent:ci', owner"):                   "pools.p.members[1]: a pool's members are all people or all agents",
		members("'agent:deploy'"):                      "declare it in agents",
		members("ci"):                                  "an agent is written agent:ci",
	})
}

func TestCredentialProblems(t *testing.T) {
	t.Parallel()
	oauth := func(keys string) string { return remote("auth: {type: oauth, " + keys + "}") }
	var many strings.Builder
	for i := range 33 {
		fmt.Fprintf(&many, "p%d: a, ", i)
	}
	expectProblems(t, map[string]string{
		child("auth: {type: oauth}"):                           "type oauth is only for a connector with url",
		child("auth: {type: credential}"):                      "needs env",
		child("auth: {type: credential, env: A=s3cret}"):       "must be a variable's name",
		child("auth: {type: credential, env: A, header: B}"):   "header: is only for a connector with url",
		child("auth: {type: credential, env: A}, env: {A: b}"): "also set in the connector's env",
		child("maxProcesses: 2"):                               "needs isolation: caller or authScope: personal",

		remote("isolation: caller"):                                           "only for a connector with command",
		remote("auth: {type: request}"):                                       "type request is not supported",
		remote("auth: {type: headers}"):                                       "needs headers",
		remote("auth: {type: credential, env: A}"):                            "only for a connector with command",
		remote("auth: {type: credential, header: Host}"):                      "sets this header itself",
		remote("auth: {type: credential, header: 'A: s3cret'}"):               "must be an HTTP header's name",
		remote(`auth: {type: credential, scheme: "a\nb"}`):                    "must be printable ASCII",
		remote("auth: {type: credential, credential: {fields: []}}"):          "fields: unknown key",
		remote("auth: {type: credential, header: X-K}, headers: {x-k: a}"):    "set twice",
		remote("auth: {type: headers, headers: {A: b}}, authScope: personal"): "cannot be personal",

		oauth("headers: {A: s3cret}"):                                                       "does not go with type oauth",
		oauth(`scope: '"a"'`):                                                               "without quotes",
		oauth("authorizationParams: {Redirect_URI: a}"):                                     "sets this parameter itself",
		oauth("authorizationParams: {a: ' '}"):                                              "must not be empty",
		oauth(`authorizationParams: {a: "b\tc"}`):                                           "without control characters",
		oauth("authorizationParams: {" + many.String() + "}"):                               "more than 32",
		oauth("authorizationParams: {a: " + strings.Repeat("x", 2049) + "}"):                "longer than 2048",
		oauth("clientMetadataUrl: 'https://a.example/'"):                                    "with a path",
		oauth("clientMetadataUrl: 'http://a.example/c'"):                                    "must be an https://",
		oauth("clientMetadataUrl: 'https://a.example/c', client: {clientId: a}"):            "keep one",
		oauth("client: {clientId: a, issuer: 'http://a.example'}"):                          "must be https://",
		oauth("client: {clientId: a, tokenEndpointAuthMethod: client_secret_post}"):         "needs clientSecret",
		oauth("client: {clientId: a, clientSecret: s3cret, tokenEndpointAuthMethod: none}"): "none sends no secret",
	})
}

func TestIssuers(t *testing.T) {
	t.Parallel()
	for entry, want := range map[string]string{
		"{type: oidc, clientId: a, issuer: 'http://127.0.0.1:1/'}":                          "http://127.0.0.1:1/",
		"{type: cloudflareAccess, audience: a, team: 'http://127.0.0.1:1/'}":                "http://127.0.0.1:1",
		"{type: clerk, clientId: a, publishableKey: pk_test_YS5leGFtcGxlJA==}":              "https://a.example",
		"{type: clerk, clientId: a, publishableKey: pk_test_YS5leGFtcGxlJA}":                "https://a.example",
		"{type: cloudflareAccess, audience: a, team: 'https://Acme.cloudflareaccess.com/'}": "https://acme.cloudflareaccess.com",
	} {
		expect(t, loadText(t, signIn(entry)).Providers[0].Issuer, want)
	}
}

func TestAgentsKeepTheOwner(t *testing.T) {
	t.Parallel()
	file := loadText(t, top("agents: [ci]\npools: {p: {tools: [a], members: ['agent:ci']}, q: {tools: [a], members: [owner]}}"))
	expect(t, []any{file.Open, len(file.People), len(file.Warnings)}, []any{false, 0, 0})
}

func TestABearerNameMayLookLikeAnAddress(t *testing.T) {
	t.Parallel()
	file := loadText(t, top("auth: [{type: bearer, people: {Al@a.example: t}}]\nmaintainers: [Al@a.example]"))
	expect(t, file.Maintainers, []string{"Al@a.example"})
}

func TestCredentialDefaults(t *testing.T) {
	t.Parallel()
	expect(t, loadText(t, remote("auth: {type: credential}")).Connectors[0].Credential,
		&settings.Credential{Label: "API key", Header: "Authorization", Scheme: "Bearer"})
	expect(t, loadText(t, "connectors: {a: {url: 'https://a.example', authScope: personal}}").Connectors[0].OAuth, implied)
}

func TestTeamWarnings(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "connecta.yaml", `publicUrl: http://a.example
auth: [{type: oidc, issuer: "https://id.example", clientId: a, allowedDomains: [a.example]}]
maintainers: [al@b.example]
agents: [ci, idle]
pools:
  p: {tools: [a], members: ["group:g"]}
  q: {tools: [a], members: ["group:g"]}
  r: {tools: [a], members: ["agent:ci"]}
connectors:
  a: {url: "http://crm.internal", authScope: personal, auth: {type: oauth}}`)
	expect(t, withoutFile(path, load(t, path).Warnings), []string{
		"1:12: publicUrl: is plain HTTP, so sessions and tokens cross the network unencrypted",
		"3:15: maintainers[0]: is outside allowedDomains, so cannot sign in",
		"4:14: agents[1]: is in no pool, so reaches nothing",
		"7:29: pools.q.members[0]: is in several pools, so must connect to /mcp/<pool> and not to /mcp",
		"8:15: pools.r.tools[0]: is personal, so this pool's agents do not see it",
		"10:12: connectors.a.url: is plain HTTP, so its secret headers cross the network unencrypted",
	})
}

func TestGroupsNeedAProviderThatReportsThem(t *testing.T) {
	t.Parallel()
	const without = "{type: cloudflareAccess, team: a, audience: a}, {type: oidc, clientId: a, issuer: 'https://accounts.google.com'}"
	for entries, want := range map[string]int{without: 1, without + ", " + oidc: 0} {
		expect(t, len(loadText(t, signIn(entries)+"\nauditors: ['group:a']").Warnings), want)
	}
}

func TestAClientsOAuthIsImported(t *testing.T) {
	t.Parallel()
	public := &settings.OAuthClient{ClientID: "id", AuthMethod: "none"}
	private := &settings.OAuthClient{ClientID: "id", ClientSecret: "crm-token", AuthMethod: "client_secret_basic"}
	for keys, c := range map[string]struct {
		want    *settings.OAuth
		warning string
	}{
		`"auth": {"CLIENT_ID": "id", "CLIENT_SECRET": "${env:CRM_TOKEN}", "scopes": ["a", "b"]}`: {&settings.OAuth{Scope: "a b", Client: private}, "names no issuer"},
		`"oauth": {"enabled": true, "clientId": "id", "clientSecret": "${CRM_TOKEN}"}`:           {&settings.OAuth{Client: private}, "redirect URI"},
		`"oauth": {"client_id": "id"}, "scopes": ["a"], "oauth_resource": "https://a.example"`:   {&settings.OAuth{Scope: "a", Client: public}, "oauth_resource: ignored"},
		`"oauth": {"scopes": "a b"}`:                                  {&settings.OAuth{Scope: "a b"}, ""},
		`"oauth": {"enabled": true, "tokenUrl": "https://a.example"}`: {implied, "tokenUrl: ignored"},
		`"oauth": {"enabled": false, "clientId": "id"}`:               {implied, ""},
		`"auth": "oauth", "authProviderType": "dynamic_discovery"`:    {implied, ""},
		`"oauth": {"clientId": "id"}, "headers": {"X-Key": "k"}`:      {nil, ""},
	} {
		path := write(t, t.TempDir(), "mcp.json", `{"mcpServers": {"a": {"url": "`+crmURL+`", `+keys+`}}}`)
		file := load(t, path)
		started, text, _ := throughStarter(t, path)
		expect(t, file.Connectors[0].OAuth, c.want)
		expect(t, started.Connectors[0].OAuth, c.want)
		if warnings := strings.Join(file.Warnings, "\n"); !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got %q, want %q", keys, warnings, c.warning)
		}
		if strings.Contains(text, "crm-token") {
			t.Errorf("%s: the starter holds the secret in place of its reference", keys)
		}
	}
}

func TestWeakTokensAndCleartextWarnOnlyBeyondLoopback(t *testing.T) {
	t.Parallel()
	const (
		people  = "\nauth: [{type: bearer, people: {alice: hunter2, bob: sixteen-letters!}}]\nmaintainers: [alice, bob]\nconnectors: {a: {command: a}}"
		guessed = "2:39: auth[0].people.alice: the token has under 16 characters, so it could be guessed; make one with `openssl rand -hex 32`"
	)
	for reach, want := range map[string][]string{
		"listen: 127.0.0.1:1":                              nil,
		"publicUrl: http://localhost:1":                    nil,
		"listen: 0.0.0.0:1\npublicUrl: http://localhost:1": {"3" + guessed[1:]},
		"publicUrl: https://gw.example":                    {guessed},
		"publicUrl: http://gw.example":                     {"1:12: publicUrl: is plain HTTP, so sessions and tokens cross the network unencrypted", guessed},
	} {
		path := write(t, t.TempDir(), "connecta.yaml", reach+people)
		expect(t, withoutFile(path, load(t, path).Warnings), want)
	}
}
