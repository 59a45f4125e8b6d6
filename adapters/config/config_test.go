package config

import (
	"errors"
	"io/fs"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"

	"github.com/connecta/connecta/domain/settings"
)

// TestMain sets the variables once, so that tests can run in parallel.
func TestMain(m *testing.M) {
	for _, name := range []string{"SAMPLE_UNSET", "SAMPLE_REGION", "SAMPLE_HOST", "CODEX_HOME", "CLAUDE_CONFIG_DIR"} {
		os.Unsetenv(name)
	}
	os.Setenv("CRM_TOKEN", "crm-token")
	os.Setenv("SAMPLE_EMPTY", "")
	os.Setenv("SAMPLE_TRICKY", "${CRM_TOKEN}\nreadOnly: [")
	os.Setenv("SAMPLE_KEY", privateKey(minKeyBits))
	os.Setenv("SAMPLE_KEY_FILE", keyFile(os.Getenv("SAMPLE_KEY")))
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func load(t *testing.T, path string) File {
	t.Helper()
	file, err := Load(path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func loadText(t *testing.T, text string) File {
	t.Helper()
	return load(t, write(t, t.TempDir(), "connecta.yaml", text))
}

func expect[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Prefix{}), cmpopts.IgnoreFields(settings.Config{}, "Given"),
		cmpopts.IgnoreFields(settings.Connector{}, "Variables")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// withoutFile drops the file's name from the front of each message.
func withoutFile(path string, messages []string) []string {
	var short []string
	for _, message := range messages {
		short = append(short, strings.TrimPrefix(message, path+":"))
	}
	return short
}

func TestEveryKey(t *testing.T) {
	t.Parallel()
	const ms = time.Millisecond
	dir := must(filepath.Abs("testdata"))
	expect(t, load(t, "testdata/full.yaml"), File{ListenSet: true, Config: settings.Config{
		Listen: "0.0.0.0:9000", PublicURL: "https://connecta.example.com", AllowedOrigins: []string{"https://app.example.com"},
		TLS:            &settings.TLS{Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")},
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("192.0.2.1/32"), netip.MustParsePrefix("2001:db8::1/128")},
		DataDir:        filepath.Join(dir, "data"), VaultKey: []byte("0123456789abcdef0123456789abcdef"),
		Storage: settings.Storage{Database: "postgres://db.example/hub", Log: "esdb://log.example", StreamPrefix: "hub"}, RetentionDays: 30,
		Log: settings.Log{Level: "warn", JSON: true}, MetricsListen: "127.0.0.1:9464",
		Tracing: &settings.Tracing{URL: "https://otel.example/v1/traces", Headers: map[string]string{"X-Key": "k"}, SampleRatio: new(0.25)},
		Branding: settings.Branding{
			ProductName: "Hub", ProductURL: "https://example.com/hub", OwnerName: "IT", OwnerURL: "https://example.com/it", Description: "Our tools",
			FaviconSVG: "<svg></svg>", ThemeColor: "#123",
			Theme: settings.Theme{Accent: "#3366cc", Radius: "6px", FontFamily: `"Fira Sans", serif`, MonoFamily: "monospace", ColorScheme: "dark"},
		},
		Server: settings.ServerInfo{Name: "hub", Version: "1.10", Title: "The hub", WebsiteURL: "https://example.com"},
		People: []settings.Person{{Name: "alice", Token: "the-long-token-of-alice"}, {Name: "bob", Token: "the-long-token-of-bob"}, {Name: "carol", Token: "the-long-token-of-carol"}},
		Providers: []settings.Provider{{
			Kind: settings.OIDC, Title: "Example", Issuer: "https://id.example.com/tenant/", AllowedDomains: []string{"example.com"},
			ClientID: "id", ClientSecret: "secret", Scopes: []string{"openid", "email", "roles"}, GroupsClaim: "roles", TrustEmail: true,
		}, {
			Kind: settings.Clerk, Title: "Clerk", Issuer: "https://clerk.example.com",
			ClientID: "clerk-id", Scopes: []string{"openid", "email", "profile"}, GroupsClaim: "groups",
		}, {
			Kind: settings.CloudflareAccess, Title: "Cloudflare Access", Issuer: "https://acme.cloudflareaccess.com", Audience: "tag",
		}},
		Maintainers: []string{"alice", "dana@example.com"}, Auditors: []string{"carol", "group:Risk and Audit", "domain:audit.example"},
		Agents: []string{"ci"}, ReadOnly: true,
		Pools: []settings.Pool{
			{Name: "team", Description: "The team's tools", Tools: []string{"files", "crm.get.person"}, Members: []string{"bob"}, Native: true},
			{Name: "viewers", Tools: []string{"crm"}, Members: []string{"alice"}, ReadOnly: true, ExecuteCode: true},
			{Name: "bots", Tools: []string{"crm"}, Members: []string{"agent:ci"}, ReadOnly: true, ExecuteCode: true},
		},
		Connectors: []settings.Connector{{
			ID: "files", Title: "Files", Description: "The team's files", ReadOnly: true, OnlyTools: []string{"read"}, Skills: true,
			Guide:   &settings.Guide{Content: "Use `${path}`.\n", Summary: "Paths are relative", Required: true},
			Timeout: 2 * time.Minute, MaxResultBytes: 5000, Redact: &settings.Redact{Always: []string{"open sesame"}, Never: []string{"warn"}},
			Isolation:  settings.Isolation{PerCaller: true, IdleTimeout: time.Second, MaxProcesses: 3},
			Credential: &settings.Credential{Label: "Files key", Description: "From your profile", Placeholder: "fk_123", Env: "API_KEY"},
			Stdio: &settings.Stdio{
				Command: filepath.Join(dir, "bin", "files"), Args: []string{"--port", "08080", "1.10", "no"},
				Env: map[string]string{"DEBUG": "true", "LEVEL": "warn"}, Dir: filepath.Join(dir, "docs"),
			},
		}, {
			ID: "crm", LegacyOnly: true, PinTools: true,
			Remote: &settings.Remote{
				URL: "https://crm.example/mcp", Transport: settings.TransportSSE, SameOriginRedirects: true,
				Headers: map[string]string{"X-Region": "eu"}, AuthHeaders: map[string]string{"Authorization": "Bearer crm-token"},
			},
			Admission: &settings.CallAdmission{
				Queue:    settings.Queue{Concurrency: 2, Timeout: 30 * ms, RetryAfter: 40 * ms},
				MaxCalls: 5, Window: time.Minute, PartitionKey: []string{"tool", "args.account.id"}, MaxPartitions: 7,
			},
		}, {
			ID: "wiki", Personal: true, Remote: &settings.Remote{URL: "https://wiki.example/mcp"},
			Credential: &settings.Credential{Label: "API key", Header: "X-Key"},
		}, {
			ID: "mail", Remote: &settings.Remote{URL: "https://mail.example/mcp"},
			OAuth: &settings.OAuth{
				Scope: "read send", AuthorizationParams: map[string]string{"prompt": "consent"},
				Client: &settings.OAuthClient{Issuer: "https://id.mail.example", ClientID: "id", ClientSecret: "secret", AuthMethod: "client_secret_post"},
			},
		}, {
			ID: "chat", Remote: &settings.Remote{URL: "https://chat.example/mcp"},
			OAuth: &settings.OAuth{ClientMetadataURL: "https://example.com/client.json"},
		}},
		Classification: map[string]map[string]string{"crm": {"export_all": "hidden"}},
		Limits: settings.Limits{
			Discovery: settings.Discovery{Concurrency: 1, ProbeTimeout: 2 * ms, CatalogTTL: 3000 * ms, CatalogMinTTL: 500 * ms, CatalogMaxTTL: 6000 * ms},
			Calls:     settings.Calls{DefaultTimeout: 6 * ms, MaxResultBytes: 7},
			Results:   settings.Results{MaxStashEntries: 9},
			Execute: settings.Execute{
				MaxHostCalls: 10, MaxWrites: 11, HostCallTimeout: 12 * ms, Watchdog: 13 * ms,
				MaxResultChars: 4000, MaxEmittedBytes: 15, MaxEmittedBlocks: 16,
			},
			Requests: settings.Requests{
				Queue:        settings.Queue{Concurrency: 17, MaxQueueSize: 18, Timeout: 19 * ms, RetryAfter: 20 * ms},
				MaxBodyBytes: 21, MaxDuration: 22 * ms,
			},
			Programs: settings.Queue{Concurrency: 23, MaxQueueSize: 24, Timeout: 25 * ms},
		},
	}})
}

func TestDefaults(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	path := write(t, dir, "connecta.yaml", "maintainers: [owner]\nconnectors: {a: {command: a}}")
	want := settings.Default()
	want.DataDir = must(DefaultDataDir(path))
	want.Connectors = []settings.Connector{{ID: "a", Isolation: shared, Stdio: &settings.Stdio{Command: "a", Dir: dir}}}
	expect(t, load(t, path), File{Config: want})
}

func TestTheKeysThatAFileSetAreKnown(t *testing.T) {
	t.Parallel()
	expect(t, loadText(t, "calls: {maxResultBytes: 24000}\nconnectors:").Given, map[string]bool{"calls": true, "calls.maxResultBytes": true, "connectors": true})
}

func TestEmptyListsAreNotAbsent(t *testing.T) {
	t.Parallel()
	file := loadText(t, "allowedOrigins: []\nconnectors: {a: {command: a, onlyTools: []}}")
	expect(t, file.AllowedOrigins, []string{})
	expect(t, file.Connectors[0].OnlyTools, []string{})
}

func TestShortMaxTTLLowersTheDefaultMinimum(t *testing.T) {
	t.Parallel()
	expect(t, loadText(t, "discovery: {catalogMaxTtlSeconds: 0}\nconnectors:").Limits.Discovery.CatalogMinTTL, 0)
}

func TestReferences(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	write(t, dir, "token", "\ufeff${CRM_TOKEN}\r\n")
	for written, want := range map[string]string{
		"a ${CRM_TOKEN} b":              "a crm-token b",
		"${SAMPLE_EMPTY}":               "",
		"${SAMPLE_EMPTY:-x}":            "x",
		"${CRM_TOKEN:-${SAMPLE_UNSET}}": "crm-token",
		"${SAMPLE_UNSET:-${CRM_TOKEN}}": "crm-token",
		`${SAMPLE_UNSET:-{"a":{}}}`:     `{"a":{}}`,
		"${SAMPLE_TRICKY}":              "${CRM_TOKEN}\nreadOnly: [",
		"${file:token}":                 "${CRM_TOKEN}",
		"$${CRM_TOKEN}":                 "${CRM_TOKEN}",
		"$$${CRM_TOKEN}":                "$crm-token",
		"pa$$word $CRM_TOKEN $":         "pa$$word $CRM_TOKEN $",
	} {
		file := load(t, write(t, dir, "connecta.yaml", "connectors: {a: {command: a, args: ['"+written+"']}}"))
		expect(t, file.Connectors[0].Stdio.Args, []string{want})
	}
}

func TestGuideFromAFileKeepsItsText(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const guide = "# Guide\n\nWrite `${id}`.\n"
	write(t, dir, "guide.md", guide)
	file := load(t, write(t, dir, "connecta.yaml", "connectors: {a: {command: a, usageGuide: '${file:guide.md}'}}"))
	expect(t, file.Connectors[0].Guide, &settings.Guide{Content: guide})
}

func TestOneFileInManySpellings(t *testing.T) {
	t.Parallel()
	const plain = "connectors:\n  a: {url: 'https://é.example//mcp', timeoutMs: 1000}\n  b: {url: 'https://é.example//mcp', timeoutMs: 2000}\n"
	const json = `{"connectors": {"a": {"url": "https:\/\/\u00e9.example//mcp", "timeoutMs": 1e3}, /* b */` +
		"\r\n\t" + `"b": {"url": "https://é.example//mcp", "timeoutMs": 2000,},}} // end`
	want := loadText(t, plain).Connectors
	for name, text := range map[string]string{
		"BOM and CRLF": "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)),
		"markers":      "---\n" + plain + "---\n",
		"flow style":   "{connectors: {a: &a {url: 'https://é.example//mcp', timeoutMs: 1000}, b: {timeoutMs: 2000, <<: *a}}}",
		"JSON":         "\ufeff// start\r\n" + json,
	} {
		t.Run(name, func(t *testing.T) { expect(t, loadText(t, text).Connectors, want) })
	}
}

func TestOptionsApplyBeforeChecks(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "connecta.yaml", "listen: 0.0.0.0:1\ndataDir: a\nauth: [{type: open}]\nconnectors:")
	file := must(Load(path, Options{Listen: "[::1]:0", DataDir: "b"}))
	expect(t, []any{file.Listen, file.DataDir, file.Open}, []any{"[::1]:0", must(filepath.Abs("b")), true})

	path = write(t, t.TempDir(), "connecta.yaml", "auth: [{type: open}]\nconnectors:")
	for listen, want := range map[string]string{":8787": "only for a loopback address", "8787": "must be HOST:PORT"} {
		if _, err := Load(path, Options{Listen: listen}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("--listen %s: got %v, want %q", listen, err, want)
		}
	}
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "connecta.yaml", `auth:
  - {type: bearer, people: {al: t1, bo: t2, cy: t3}}
maintainers: [al]
pools:
  p: {tools: [a], members: [al, bo]}
  q: {tools: [a], members: [al, bo]}
connectors:
  a: {url: "http://crm.internal", auth: {type: headers, headers: {Key: k}}}`)
	expect(t, withoutFile(path, load(t, path).Warnings), []string{
		"2:41: auth[0].people.bo: is in several pools, so must connect to /mcp/<pool> and not to /mcp",
		"2:49: auth[0].people.cy: is not a maintainer, an auditor or a pool's member, so reaches nothing",
		"8:12: connectors.a.url: is plain HTTP, so its secret headers cross the network unencrypted",
	})
}

func TestOAuthIsNeverImpliedOverAnExposedConnection(t *testing.T) {
	t.Parallel()
	for url, want := range map[string]bool{"https://crm.example": true, "http://127.0.0.1:1": true, "http://crm.example": false} {
		if got := loadText(t, `connectors: {a: {url: "`+url+`"}}`).Config.Connectors[0].OAuth != nil; got != want {
			t.Errorf("%s: OAuth is implied: %v", url, got)
		}
	}
}

func TestDataDir(t *testing.T) {
	state, dir := t.TempDir(), t.TempDir()
	t.Setenv("XDG_STATE_HOME", state)
	t.Chdir(dir)
	before := must(DefaultDataDir("sub/connecta.yaml"))
	expect(t, filepath.Dir(before), filepath.Join(state, "connecta"))
	if _, err := DataDirOf("sub/connecta.yaml"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if before == must(DefaultDataDir("sub/other.yaml")) {
		t.Error("two files share a folder")
	}

	const unset = "connectors: {a: {url: '${SAMPLE_UNSET}'}}\n"
	expect(t, must(DataDirOf(write(t, dir, "sub/connecta.yaml", unset))), before)
	expect(t, must(DataDirOf(write(t, dir, "sub/connecta.yaml", unset+"dataDir: ../${CRM_TOKEN}"))), filepath.Join(dir, "crm-token"))
	if _, err := DataDirOf(write(t, dir, "sub/connecta.yaml", "dataDir: ${SAMPLE_UNSET}")); err == nil {
		t.Error("an unset variable in dataDir passed")
	}
}
