package config

import (
	"fmt"
	"strings"
	"testing"
)

func problemsOf(t *testing.T, text string) []string {
	t.Helper()
	path := write(t, t.TempDir(), "file", text)
	_, err := Load(path, Options{})
	if err == nil {
		t.Fatal("the file loaded")
	}
	if strings.Contains(err.Error(), "s3cret") {
		t.Errorf("a secret is quoted: %v", err)
	}
	return withoutFile(path, strings.Split(err.Error(), "\n"))
}

// expectProblems wants each text to have exactly one.
func expectProblems(t *testing.T, wants map[string]string) {
	for text, want := range wants {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			if got := problemsOf(t, text); len(got) != 1 || !strings.Contains(got[0], want) {
				t.Errorf("%s\ngot %q", text, got)
			}
		})
	}
}

func top(text string) string    { return text + "\nconnectors: {a: {command: a}}" }
func child(text string) string  { return "connectors: {a: {command: a, " + text + "}}" }
func remote(text string) string { return "connectors: {a: {url: 'http://a.internal', " + text + "}}" }

func TestProblemsComeTogetherInOrder(t *testing.T) {
	t.Parallel()
	expect(t, problemsOf(t, `pools:
  team: {tools: [file], members: [owner]}
readonly: true
connectors:
  files:
    comand: npx
  crm:
    url: ${SAMPLE_UNSET}
accessTokens: {}
`), []string{
		`2:18: pools.team.tools[0]: unknown connector "file"; did you mean "files"?`,
		`3:1: readonly: unknown key; did you mean "readOnly"?`,
		`6:5: connectors.files.comand: unknown key; did you mean "command"?`,
		`8:10: connectors.crm.url: the variable SAMPLE_UNSET is not set`,
		`9:1: accessTokens: not supported by this version`,
	})
}

func TestEachFaultIsOneProblem(t *testing.T) {
	t.Parallel()
	people := func(text string) string {
		return top("auth: [{type: bearer, people: {al: s3cret, " + text + "}}]\nmaintainers: [al]")
	}
	pool := func(text string) string { return top("pools: {p: {members: [owner], " + text + "}}") }
	bomb := "a0: &a0 [x, x]\n"
	for i := range 40 {
		bomb += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}

	expectProblems(t, map[string]string{
		"":                            "the file is empty",
		"# nothing\n---\n":            "the file is empty",
		"{}":                          "1:1: needs connectors",
		"- a":                         "1:1: must hold keys and values",
		"connectors:\n---\nlisten: x": "3:1: a second YAML document",
		"connectors:\n\ta: {}":        "2:1: invalid YAML",
		"connectors:\n  a: é\xff":     "2:7: this is not UTF-8",
		"a: [${X}]":                   `quote a reference: "${VAR}"`,
		"a: [@org/pkg]":               "quote text that starts with @",
		"a:\n\tb: c":                  "indent with spaces, not tabs",
		"```json\n{}\n```":            "1:1: remove this Markdown fence",
		"a:\u00a0b\nc: d":             "line 1 holds a no-break space",
		"[mcp_servers.a]\nx = [":      "2:",
		child("timeoutMs: '5'"):       "without quotes, units or references",
		remote(`auth: {type: headers, headers: {A: "Bearer\_s3cret"}}`): "must be ASCII",
		"é: é\nb: \x1b": "2:4: invalid YAML: control characters",
		"a: *s3cret":    "quote text that starts with *",
		"a: !s3cret":    "1:4: YAML tags are not supported",
		"a: &a [*a]":    "nested more than 100 levels",
		bomb:            "once its aliases are expanded",
		top("listen: localhost:1\nlisten: localhost:2"): "2:1: listen: is already set on line 1",
		"{\n\"é\": \"s3cret\" \"b\"}":                   "2:15: invalid JSON",
		`{"a": "C:\s3cret"}`:                            `1:7: invalid JSON: invalid value`,
		"[mcp_servers.a]\nx = s3cret":                   "2:5: invalid TOML",
		"[mcp_servers.a]\nx=1\nx=2":                     "3:1: invalid TOML",
		`{"mcpServers": {}}`:                            "holds no MCP server",
		"connectors:\nservers: {}":                      "2:1: servers: unknown key",
		top("listen: 8787"):                             "1:9: listen: must be HOST:PORT",
		top("listen: 'a:70000'"):                        "listen: must be HOST:PORT",
		top("readOnly: yes"):                            "readOnly: must be true or false",
		top("readOnly:"):                                "readOnly: has no value",
		top("vault: {key: s3cret}"):                     "vault.key: must be 32 bytes in base64",
		top("auditors: [carol]"):                        "without auth the only person is owner",
		top("auth: []"):                                 "auth: must not be empty",
		top("auth: [{type: bearer}]"):                   "auth[0]: needs people",
		top("classification: {b: {}}"):                  "classification.b: unknown connector",

		top("publicUrl: 'https://al:s3cret@a.example'"):                      "must not hold a user name or password",
		top("publicUrl: 'https://a.example?s3cret'"):                         "must not have a query",
		top("allowedOrigins: ['https://A.example:443/']"):                    "write https://a.example",
		top("allowedOrigins: ['https://*.example']"):                         "must be an exact origin",
		top("allowedOrigins: ['*', 'https://a.example']"):                    "must stand alone",
		top("auth: [{type: open}]\nlisten: ':1'"):                            "would listen on :1",
		top("auth: [{type: open}]\npublicUrl: 'https://a.example'"):          "publicUrl is not one",
		top("auth: [{type: open}]\nmaintainers: [owner]"):                    "an open gateway has no people",
		top("auth: [{type: bearer, people: {al: s3cret}}]"):                  "at least one of its people in maintainers",
		top("maintainers: [owner, owner]"):                                   "maintainers[1]: is listed twice",
		top("classification: {a: {t: reed}}"):                                `did you mean "read"?`,
		top("discovery: {catalogMinTtlSeconds: 9, catalogMaxTtlSeconds: 8}"): "must not exceed catalogMaxTtlSeconds",
		top("discovery: {catalogTtlSeconds: .nan}"):                          "must be from 0 to 86400",
		top("execute: {maxResultChars: 3999}"):                               "must be from 4000 to 1000000",

		top("auth: [{type: open}, {type: bearer, people: {al: t}}]\nmaintainers: [al]"):                    "must be the only entry",
		top("auth: [{type: bearer, people: {al: t}}, {type: bearer, people: {al: u}}]\nmaintainers: [al]"): "declared twice",

		people("bo: s3cret"):                  "people.bo: has the same token as al",
		people("bo: '${SAMPLE_EMPTY}'"):       "the token is empty",
		people("bo: cta_s3cret"):              "must not start with cta_",
		people("bo: 'Bearer s3cret'"):         "without spaces",
		people("bo:s3cret"):                   "people.bo…: the name must be",
		people("bo: b") + "\nauditors: [ali]": `unknown person "ali"; did you mean "al"?`,

		pool(""):                                "pools.p: needs tools",
		pool("tools: []"):                       "tools: must not be empty",
		pool("tools: ['a.*']"):                  "has no wildcards",
		pool("tools: [a.]"):                     "needs a tool's name",
		pool("tools: [a], executeCode: true"):   "only for a pool with surface: native",
		pool(`tools: [a], description: "a\Lb"`): "must be one line",
		pool("tools: [a], description: " + strings.Repeat("😀", 251)): "longer than 500",

		"connectors: {A.b: {command: a}}":                                                     "the name must be 1 to 64 lower-case",
		"connectors: {a: {}}":                                                                 "needs command or url",
		"connectors: {a: {url: 'ftp://s3cret'}}":                                              "must be an absolute http:// or https:// URL",
		"connectors: {a: {url: 'http://localhost:8787/mcp'}}":                                 "is this gateway's own address",
		"publicUrl: https://a.example\nconnectors: {a: {url: 'https://a.example:443/mcp/p'}}": "is this gateway's own address",

		child("url: 'https://a.example'"):     "has both command and url",
		child("headers: {A: b}"):              "only for a connector with url",
		child("args: -y"):                     "args: must be a list",
		child("args: ['s3cret${']"):           "write $${ for a literal",
		child("args: ['${file:missing}']"):    "missing",
		child(`args: ["a\0"]`):                "NUL",
		child("env: {TOKEN=s3cret}"):          "env.TOKEN…: the name must be",
		"---\n" + child("envFile: file"):      "only NAME=value lines",
		child("timeoutMs: 1.5"):               "must be a whole number",
		child("timeoutMs: 0"):                 "must be from 1 to",
		child("callAdmission: false"):         "must be keys and values",
		child("callAdmission: null"):          "has no value",
		child("callAdmission: {rules: [{}]}"): "needs maxConcurrency, budget or both",
		child("usageGuide: {content: a, summary: " + strings.Repeat("x", 121) + "}"): "longer than 120",

		child("callAdmission: {rules: [{maxConcurrency: 1}, {maxConcurrency: 2}]}"):                                    "must not hold more than 1",
		child("callAdmission: {rules: [{maxConcurrency: 1, partitionKey: id}]}"):                                       "must be tool, or args.",
		child("callAdmission: {rules: [{maxQueueSize: 1, budget: {kind: rolling-window, maxCalls: 1, windowMs: 1}}]}"): "maxQueueSize: needs maxConcurrency",

		remote("cwd: a"):                                                  "only for a connector with command",
		remote("requireHttps: true"):                                      "must be https://",
		remote("headers: {X-API-Key: s3cret}"):                            "looks secret",
		remote("headers: {Mcp-Name: a}"):                                  "sets this header itself",
		remote("headers: {A: b, a: c}"):                                   "set twice",
		remote(`headers: {A: "s3cret\r\nB: c"}`):                          "must be one line",
		remote("auth: {type: headers, headers: {Host: a}}"):               "sets this header itself",
		remote("auth: {type: headers, headers: {A: ''}}"):                 "must not be empty",
		remote("auth: {type: headers, headers: {A: b}}, headers: {a: c}"): "set twice",
	})
}

func TestLimits(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("[", 1<<20)
	for name, c := range map[string]struct{ text, want string }{
		"large":     {"a: " + strings.Repeat("x", maxFileBytes), "larger than 4 MiB"},
		"deep JSON": {`{"a": "]]", /* ]] */ "b":` + deep, "nested more than 100"},
		"deep YAML": {"a: " + deep, "invalid YAML"},
		"deep TOML": {"a = " + deep, "invalid TOML"},
		"defaults":  {"connectors:\ndataDir: '" + strings.Repeat("${SAMPLE_UNSET:-", 50) + strings.Repeat("}", 50) + "'", "holds a ${"},
		"many":      {"connectors: {a: {command: a, args: [" + strings.Repeat("[],", 150) + "]}}", "and 50 more"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if got := problemsOf(t, c.text); !strings.Contains(got[len(got)-1], c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestBadStorageAndBranding(t *testing.T) {
	t.Parallel()
	branding := func(text string) string { return top("ui: {branding: {" + text + "}}") }
	expectProblems(t, map[string]string{
		top("storage: {database: 'mysql://u:s3cret@db'}"):    "database: must be a postgres:// URL",
		top("storage: {database: 'postgres://u:s3cret@db'}"): "database: needs vault.key",
		top("storage: {log: 'https://u:s3cret@log'}"):        "log: must be an esdb://",
		top("storage: {streamPrefix: 'a b'}"):                "streamPrefix: must be 1 to 64",
		top("storage: {streamPrefix: staging}"):              "streamPrefix: applies only to storage.log",
		top("activity: {retentionDays: 0}"):                  "retentionDays: must be from 1 to 36500",
		branding("productUrl: 'javascript:alert(1)'"):        "productUrl: must be an absolute",
		branding("favicon: {svg: logo.svg}"):                 "must be SVG markup",
		branding("themeColor: red"):                          "themeColor: must be a colour",
		branding("theme: {accent: '#fff;x:y'}"):              "accent: must be a colour",
		branding("theme: {radius: 'calc(1px)'}"):             "must be a length",
		branding("theme: {fontFamily: 'a} body {b'}"):        "must be a list of font names",
		branding("theme: {colorScheme: sepia}"):              "must be system or light or dark",
	})
}
