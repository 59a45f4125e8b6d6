package config

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/provider"
	"github.com/connecta/connecta/domain/settings"
)

func privateKey(bits int) string {
	key := must(x509.MarshalPKCS8PrivateKey(must(rsa.GenerateKey(rand.Reader, bits))))
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
}

func keyFile(key string) string {
	return string(must(json.Marshal(texts{"client_email": "robot@example.com", "private_key": key, "private_key_id": "k1"})))
}

func TestEveryKeyOfAnAPI(t *testing.T) {
	t.Parallel()
	file := load(t, "testdata/api.yaml")
	expect(t, file.Warnings, nil)
	expect(t, file.Pools[0].Owner, "bots@example.com")
	expect(t, string(file.Connectors[0].API.Tools[0].Definition), `{"name":"get_invoice","title":"Invoice","description":"Fetch one.",`+
		`"inputSchema":{"type":"object","properties":{"id":{"maximum":9007199254740993,"minimum":16},"dry":{},`+
		`"etag":{"pattern":"^(?!${x})"},"fields":{"default":null}}},"outputSchema":{"type":"array"},`+
		`"annotations":{"readOnlyHint":false,"destructiveHint":false,"idempotentHint":true,"openWorldHint":false}}`)
	file.Connectors[0].API.Tools[0].Definition = nil
	expect(t, file.Connectors[:3], []settings.Connector{{
		ID: "billing", Remote: &settings.Remote{URL: "https://billing.example/v1", Headers: texts{"Accept": "application/vnd.billing+json"}},
		Credential: &settings.Credential{Label: "API key", Query: "api_key"},
		API: &settings.API{
			TestPath: "/me", MaxResponseBytes: 1000, Statuses: map[int]string{404: "not_found"}, EncodedSlashes: true, Unchecked: true,
			Tools: []settings.APITool{{
				Name: "get_invoice", Method: "POST", Path: "/invoices/{id}:send", Query: []string{"dry"}, Headers: texts{"If-Match": "etag"},
				Body: "fields", ContentType: "application/x-www-form-urlencoded",
			}},
		},
	}, {
		ID: "shop", Personal: true, Remote: &settings.Remote{URL: "https://shop.example"},
		OAuth: &settings.OAuth{
			Client: &settings.OAuthClient{ClientID: "id", ClientSecret: "secret", AuthMethod: "client_secret_post"},
			Server: &settings.OAuthServer{
				AuthorizationEndpoint: "https://id.shop.example/authorize", TokenEndpoint: "https://id.shop.example/token",
				RevocationEndpoint: "https://id.shop.example/revoke", RevokesByJSON: true, NoPKCE: true,
				TokenRequestHeaders: texts{"Accept": "application/vnd.shop+json"}, CallbackParameters: texts{"realm": "7"},
			},
		},
		API: &settings.API{MaxResponseBytes: 8 << 20, Hatch: &settings.Hatch{
			Source: must(filepath.Abs("testdata/shop.yaml")), Prefix: "shop",
			Operations: map[string]settings.Verdict{"searchOrders": "read", "DELETE /stores/*": "refuse"},
			Paging: []settings.Paging{
				{Param: "after", Next: "meta.next", Items: "data", More: "meta.more", Total: "meta.total"},
				{Param: "from", LastItem: "id"}, {Param: "page", Link: true}, {Param: "offset", Count: "items"},
			},
			Withheld: []string{"card.number"}, IdempotencyHeader: "Idempotency-Key", Synonyms: [][]string{{"order", "purchase"}},
		}},
	}, {
		ID: "mail", Remote: &settings.Remote{URL: "https://mail.example"},
		API: &settings.API{
			MaxResponseBytes: 8 << 20, Hatch: &settings.Hatch{Source: "https://mail.example/discovery", Prefix: "mail"},
			Delegation: &settings.Delegation{
				ClientEmail: "robot@example.com", PrivateKey: os.Getenv("SAMPLE_KEY"), TokenEndpoint: googleTokenEndpoint,
				Scopes: []string{"read", "send"}, Subjects: texts{"alice": "alice@example.com", "domain:example.com": "self"},
			},
		},
	}})
}

func TestAProviderGivesDefaultsThatTheFileOverrides(t *testing.T) {
	t.Parallel()
	p := provider.Named("stripe")
	plain := load(t, "testdata/api.yaml").Connectors[3]
	expect(t, []any{plain.Title, plain.Remote.URL, plain.Credential.Label, plain.Credential.Scheme, plain.API.Hatch.Source, plain.Admission.MaxCalls},
		[]any{p.Title, p.BaseURL, p.Credential.Label, "Bearer", p.Hatch.Source, p.Modes["sandbox"].Budget.MaxCalls})
	expect(t, []bool{strings.HasSuffix(plain.Guide.Content, "Ask before a refund."), plain.API.TakesKey("sk_test_1"), plain.API.TakesKey("sk_live_1")},
		[]bool{true, true, false})

	own := loadText(t, `connectors: {pay: {provider: stripe, mode: production, title: Pay, baseUrl: "http://localhost:1", withheld: [email],
  openapi: "http://localhost:1/spec", callAdmission: {rules: [{maxConcurrency: 1}]}, auth: {type: headers, headers: {Authorization: Bearer rk_live_1}}}}`).Connectors[0]
	expect(t, []any{own.Title, own.Remote.URL, own.Credential == nil, own.API.Hatch.Source, own.API.Hatch.Prefix, own.Admission.MaxCalls, own.API.Hatch.Withheld},
		[]any{"Pay", "http://localhost:1", true, "http://localhost:1/spec", p.Hatch.Prefix, 0, append(p.Hatch.Withheld, "email")})
}

func TestEveryProviderLoads(t *testing.T) {
	t.Parallel()
	for _, name := range provider.Names() {
		p, keys := provider.Named(name), "provider: "+name
		for mode := range p.Modes {
			keys = "provider: " + name + ", mode: " + mode
		}
		var auths []string
		if p.Credential != nil {
			auths = append(auths, "")
		}
		if p.OAuth != nil {
			auths = append(auths, "auth: {type: oauth, clientId: id, clientSecret: secret}")
		}
		if p.OAuth != nil && p.OAuth.Delegation {
			auths = append(auths, `auth: {type: workspace, serviceAccount: "${SAMPLE_KEY_FILE}", subject: a@example.com}`)
		}
		if auths == nil {
			t.Errorf("%s has no way to authenticate", name)
		}
		for _, auth := range auths {
			expect(t, loadText(t, "connectors: {a: {"+keys+", "+auth+"}}").Warnings, nil)
		}
	}
}

const (
	aRead    = "name: t, description: d, annotations: {readOnlyHint: true}"
	takesID  = "inputSchema: {type: object, properties: {id: {}}}"
	explicit = "type: oauth, clientId: id, authorizationEndpoint: 'https://a.example/a'"
	robot    = "type: workspace, scope: s, serviceAccount: '${SAMPLE_KEY_FILE}'"
)

func api(text string) string {
	return "connectors: {a: {baseUrl: 'https://a.example', tools: [{" + aRead + ", method: GET, path: /t}], " + text + "}}"
}

func tool(text string) string {
	return "connectors: {a: {baseUrl: 'https://a.example', auth: {type: credential, header: X-Key}, tools: [{" + text + "}]}}"
}

func TestTheSimplestReadTestsACredential(t *testing.T) {
	t.Parallel()
	expect(t, loadText(t, api("")).Connectors[0].API.TestPath, "/t")
	expect(t, loadText(t, tool(aRead+", method: GET, path: '/t/{id}', "+takesID)).Connectors[0].API.TestPath, "")
	expect(t, loadText(t, tool("name: t, description: d, annotations: {readOnlyHint: false}, method: GET, path: /t")).Connectors[0].API.TestPath, "")
}

func TestEachFaultOfAnAPIIsOneProblem(t *testing.T) {
	t.Parallel()
	get := func(text string) string { return tool(aRead + ", method: GET, " + text) }
	at := func(base string) string { return strings.Replace(api(""), "https://a.example", base, 1) }
	weak := string(must(json.Marshal(keyFile(privateKey(1024)))))
	expectProblems(t, map[string]string{
		"connectors: {a: {baseUrl: 'https://a.example'}}":       "needs tools, openapi or provider",
		"connectors: {a: {openapi: a.yaml}}":                    "needs baseUrl",
		"connectors: {a: {provider: strip}}":                    `unknown provider; did you mean "stripe"?`,
		"connectors: {a: {provider: stripe}}":                   "needs mode: production or sandbox",
		"connectors: {a: {provider: stripe, mode: live}}":       "mode: must be production or sandbox",
		"connectors: {a: {url: 'https://a.example', mode: up}}": "mode: is only for an HTTP API",

		"connectors: {a: {provider: stripe, mode: sandbox, baseUrl: 'http://a.example'}}":                                            "baseUrl: must be https://",
		"connectors: {a: {provider: stripe, mode: sandbox, auth: {type: headers, headers: {Authorization: Bearer sk_live_s3cret}}}}": "must start with sk_test_",
		"connectors: {a: {provider: stripe, mode: sandbox, auth: {" + robot + ", subject: a@b.example}}}":                            "has no Workspace delegation",

		at("https://a.example?key=s3cret"): "must not have a query",
		at("https://a.example/v1/../v2"):   "its path has a segment that is empty or only dots",
		at("https://u:s3cret@a.example"):   "must not hold a user name",

		api("redirects: same-origin"):                              "redirects: is not for an HTTP API",
		api("instructions: x"):                                     "instructions: needs provider",
		api("withheld: [x]"):                                       "withheld: needs openapi or provider",
		api("statuses: {500: conflict}"):                           "the name must be 401, 403, 404 or 409",
		api("testPath: me"):                                        "testPath: the path does not start with a slash",
		api("onlyTools: [tt]"):                                     `connector a has no tool "tt"; did you mean "t"?`,
		api("authScope: personal"):                                 "personal needs auth type credential or oauth",
		api("openapi: 'http://a.example/spec'"):                    "openapi: must be https://",
		api("openapi: a, paging: [{param: p}]"):                    "needs exactly one of next, lastItem, link and count",
		api("openapi: a, searchSynonyms: [[Bill, check]]"):         "must be one word in lower case",
		api("openapi: a, idempotencyHeader: Host"):                 "idempotencyHeader: the gateway sets this header itself",
		api("") + "\nclassification: {a: {u: read}}":               `classification.a.u: connector a has no tool "u"`,
		api("") + "\npools: {p: {tools: [a.u], members: [owner]}}": `pools.p.tools[0]: connector a has no tool "u"`,

		api("auth: {type: credential, parameter: key, header: X}"):                                             "header: does not go with parameter",
		api("auth: {" + explicit + "}"):                                                                        "needs tokenEndpoint",
		api("auth: {" + explicit + ", tokenEndpoint: 'http://a.example'}"):                                     "tokenEndpoint: must be https://",
		api("auth: {" + explicit + ", tokenEndpoint: 'https://a.example', clientSecret: ''}"):                  "clientSecret: must not be empty",
		api("auth: {" + explicit + ", tokenEndpoint: 'https://a.example', tokenRequestHeaders: {Cookie: a}}"):  "cannot be sent to the token endpoint",
		api("auth: {" + explicit + ", tokenEndpoint: 'https://a.example', apiOrigins: ['https://b.example']}"): "lacks the origin of baseUrl",
		remote("auth: {type: oauth, tokenEndpoint: 'https://a.example'}, requireHttps: false"):                 "tokenEndpoint: does not go with type oauth",
		child("auth: {" + robot + "}"):                                                                         "type workspace is only for an HTTP API",

		api("auth: {" + robot + "}"):                                                                 "needs subject",
		api("auth: {" + robot + ", subject: nobody}"):                                                "subject: must be an email address",
		api("auth: {" + robot + ", subject: {ownr: a@b.example}}"):                                   `unknown person "ownr"`,
		api("auth: {" + robot + ", subject: {owner: self}}"):                                         "a bearer name has no address of its own",
		api("auth: {" + robot + ", subject: {'agent:ci': a@b.example}}"):                             "an agent acts as its pool's owner",
		api("auth: {" + robot + ", subject: {'group:g': self}}"):                                     "may be in several groups",
		api("auth: {type: workspace, scope: s, subject: a@b.example, serviceAccount: s3cret}"):       "must be the text of a service account's JSON key",
		api("auth: {type: workspace, scope: s, subject: a@b.example, serviceAccount: " + weak + "}"): "RSA of at least 2048 bits",

		tool("name: t, description: d, annotations: {}, method: GET, path: /t"):         "needs readOnlyHint",
		tool("name: t, annotations: {readOnlyHint: true}, method: GET, path: /t"):       "needs description",
		tool(aRead + ", method: GET, path: /t}, {" + aRead + ", method: GET, path: /u"): "already has a tool of this name",
		tool(aRead + ", method: POST, path: '/{id}', body: id, " + takesID):             `the argument "id" already goes somewhere else`,
		get("path: '/t?a=b'"):                                                                    "has a query or a fragment",
		get("path: '//b.example/t'"):                                                             "a segment that is empty",
		get("path: '/t/{id'"):                                                                    "has a brace",
		get("path: '/t/{idd}', " + takesID):                                                      `inputSchema has no property "idd"; did you mean "id"?`,
		get("path: /t, body: id, " + takesID):                                                    "a GET request has no body",
		get("path: /t, headers: {x-key: id}, " + takesID):                                        "x-key: no argument may set this header",
		get("path: /t, headers: {X-HTTP-Method-Override: id}, " + takesID):                       "Override: no argument may set this header",
		get("path: /t, inputSchema: {type: array}"):                                              "needs type: object",
		get("path: /t, inputSchema: {type: object, properties: {a: {type: strng}}}"):             "type is not valid JSON Schema",
		get("path: /t, inputSchema: {type: object, properties: {a: {$ref: 'file:other.json'}}}"): "leads nowhere",
		get("path: /t, inputSchema: {type: object, type: object}"):                               "type is already set on line 1",
		get("path: /t, inputSchema: {type: object, maximum: .inf}"):                              "a number that JSON can hold",
	})
}

func TestWarningsOfAnAPI(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		tool(aRead + ", method: DELETE, path: /t"):                                                  "makes a DELETE request a read",
		strings.Replace(api("auth: {type: credential}, requireHttps: false"), "https:", "http:", 1): "is plain HTTP",
		api("") + "\npools: {p: {tools: [a], members: [owner], owner: a@b.example}}":                "only agents act as a pool's owner",
		api("auth: {"+robot+", subject: {owner: a@b.example}}") +
			"\nagents: [ci]\npools: {p: {tools: [a], members: ['agent:ci']}}": "do not see it until the pool has an owner",
	} {
		if got := loadText(t, text).Warnings; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s\ngot %q", text, got)
		}
	}
}
