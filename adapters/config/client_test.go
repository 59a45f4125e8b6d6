package config

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/connecta/connecta/domain/settings"
)

type (
	connectors = []settings.Connector
	texts      = map[string]string
)

func sample(path string) string {
	return must(filepath.Abs(filepath.Join("../../fixtures/clientfiles", path)))
}

var (
	bearer       = texts{"Authorization": "Bearer crm-token"}
	implied      = &settings.OAuth{Implied: true}
	shared       = settings.Isolation{IdleTimeout: 10 * time.Minute, MaxProcesses: 64}
	commentedKey = regexp.MustCompile(`(?m)^( *)# ( *(- )?\w+:( |$))`)
)

const crmURL = "https://crm.example/mcp"

var samples = map[string]struct {
	connectors connectors
	hidden     map[string]texts
	warnings   []string
}{
	"claude-desktop/claude_desktop_config.json": {
		connectors: connectors{
			{ID: "team-files", Title: "Team Files", Isolation: shared, Stdio: &settings.Stdio{
				Command: "npx", Args: []string{"-y", "@modelcontextprotocol/server-filesystem", "/srv/Café docs"}, Dir: sample("claude-desktop"),
			}},
			{ID: "crm", Isolation: shared, Stdio: &settings.Stdio{
				Command: "npx", Args: []string{"mcp-remote", crmURL, "--header", "Authorization:${CRM_TOKEN}"},
				Env: texts{"CRM_TOKEN": "Bearer sample"}, Dir: sample("claude-desktop"),
			}},
		},
		warnings: []string{"13:5: mcpServers.gateway: skipped: it points back at this gateway"},
	},
	"claude-code/.mcp.json": {
		connectors: connectors{
			{ID: "db", Isolation: shared, Stdio: &settings.Stdio{
				Command: sample("claude-code/bin/db-server"), Args: []string{"--region", "eu", "$CRM_TOKEN", "${SAMPLE_UNSET}"}, Dir: sample("claude-code"),
			}},
			{ID: "crm", Remote: &settings.Remote{URL: crmURL, Transport: "http", Headers: texts{"X-Toolsets": "people,deals"}, AuthHeaders: bearer}},
			{
				ID: "tickets", Remote: &settings.Remote{URL: "https://tickets.example/sse", Transport: "sse"},
				OAuth: &settings.OAuth{Client: &settings.OAuthClient{ClientID: "sample", AuthMethod: "none"}},
			},
		},
		warnings: []string{
			"5:66: mcpServers.db.args[3]: the variable SAMPLE_UNSET is not set",
			"15:24: mcpServers.wiki.headersHelper: skipped: a command that generates headers is not supported by this version",
			"20:30: mcpServers.tickets.oauth.clientId: this client must allow the gateway's redirect URI, <gateway>/oauth/callback/<connector id>",
			"22:5: mcpServers.connecta: skipped: it points back at this gateway",
		},
	},
	"claude-code-user/.claude.json": {
		connectors: connectors{
			{ID: "docs", OAuth: implied, Remote: &settings.Remote{URL: "https://docs.example/mcp", Transport: "http"}},
			{ID: "db", OAuth: implied, Remote: &settings.Remote{URL: "https://shop-db.example/sse", Transport: "sse"}},
			{ID: "db-2", OAuth: implied, Remote: &settings.Remote{URL: "https://blog-db.example/mcp", Transport: "http"}},
		},
		warnings: []string{
			"18:9: projects./srv/no-such-project.mcpServers.db: its id is db-2, because another server is db",
			"19:9: projects./srv/no-such-project.mcpServers.files: skipped: its project's folder is missing",
		},
	},
	"cursor/.cursor/mcp.json": {
		connectors: connectors{
			{ID: "search", Isolation: shared, Stdio: &settings.Stdio{
				Command: "uvx", Args: []string{"search-server", sample("cursor/src"), "cursor", "${CRM_TOKEN}"},
				Env: texts{"MODE": "fast", "PASSWORD": "pa$SWORD", "GREETING": "hello there"}, Dir: sample("cursor"),
			}},
			{ID: "browser", Isolation: shared, Stdio: &settings.Stdio{Command: "npx", Args: []string{"-y", "@playwright/mcp"}, Dir: sample("cursor")}},
			{ID: "crm", Remote: &settings.Remote{URL: crmURL, Transport: "http", AuthHeaders: bearer}},
		},
	},
	"vscode/.vscode/mcp.json": {
		connectors: connectors{
			{ID: "build", Isolation: shared, Stdio: &settings.Stdio{
				Command: "node", Args: []string{"server.js", "--region=eu"},
				Env: texts{"PORT": "3000", "RATIO": "1.10", "TOKEN": "crm-token"}, Dir: sample("vscode/tools"),
			}},
			{ID: "docs", OAuth: implied, Remote: &settings.Remote{URL: "https://docs.example//v2/mcp", Transport: "http"}},
		},
		warnings: []string{`20:33: servers.billing.headers.X-Api-Key: skipped: the input "key" has no default, and the gateway cannot ask for it`},
	},
	"copilot/mcp-config.json": {
		connectors: connectors{
			{ID: "notes", Isolation: shared, Stdio: &settings.Stdio{Command: "notes-server", Dir: sample("copilot")}},
			{ID: "crm", OnlyTools: []string{"get_person"}, Remote: &settings.Remote{URL: crmURL, Transport: "http", AuthHeaders: texts{"X-Team": "crm-token"}}},
		},
	},
	"codex/.codex/config.toml": {
		connectors: connectors{
			{ID: "logs", OnlyTools: []string{"tail", "purge"}, Timeout: 90500 * time.Millisecond, Isolation: shared, Stdio: &settings.Stdio{
				Command: "logs-server", Args: []string{"--format", "${CRM_TOKEN}"},
				Env: texts{"LEVEL": "warn", "CRM_TOKEN": "crm-token", "SAMPLE_UNSET": ""}, Dir: sample("codex"),
			}},
			{ID: "crm-eu", Title: "CRM (EU)", Remote: &settings.Remote{
				URL: crmURL, Headers: texts{"X-Region": "eu"}, AuthHeaders: texts{"Authorization": "Bearer crm-token", "X-Team": "crm-token"},
			}},
		},
		hidden: map[string]texts{"logs": {"purge": "hidden"}},
		warnings: []string{
			"10:26: mcp_servers.logs.env_vars: the variable SAMPLE_UNSET is not set",
			"23:54: mcp_servers.CRM (EU).env_http_headers.X-Trace: ignored: its variable is not set",
		},
	},
	"gemini/.gemini/settings.json": {
		connectors: connectors{
			{ID: "python", OnlyTools: []string{"lint", "format"}, Timeout: 2 * time.Minute, Isolation: shared, Stdio: &settings.Stdio{
				Command: "python3", Args: []string{"-m", "tools"}, Env: texts{"TOKEN": "crm-token", "PRICE": "$5"}, Dir: sample("gemini/tools"),
			}},
			{ID: "crm", Remote: &settings.Remote{URL: crmURL, Transport: "http", AuthHeaders: bearer}},
			{ID: "events", OAuth: implied, Remote: &settings.Remote{URL: "https://events.example/sse"}},
		},
		hidden: map[string]texts{"python": {"format": "hidden"}},
	},
	"windsurf/mcp_config.json": {
		connectors: connectors{{ID: "crm", Remote: &settings.Remote{URL: crmURL, AuthHeaders: texts{"API_KEY": "sample-from-file"}}}},
		hidden:     map[string]texts{"crm": {"delete_person": "hidden"}},
		warnings: []string{
			"5:66: mcpServers.crm.headers.Content-Type: ignored: the gateway sets this header itself",
			"9:5: mcpServers.gateway: skipped: it points back at this gateway",
		},
	},
}

// throughStarter loads what init would write, in another folder, from these files.
func throughStarter(t *testing.T, from ...string) (file File, text string, warnings []string) {
	t.Helper()
	dir := t.TempDir()
	data, warnings, err := Starter(from, filepath.Join(dir, "connecta.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return load(t, write(t, dir, "connecta.yaml", string(data))), string(data), warnings
}

func TestClientFiles(t *testing.T) {
	t.Parallel()
	for name, want := range samples {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path := sample(name)
			started, text, warnings := throughStarter(t, path)
			started.Warnings = warnings
			for _, file := range []File{load(t, path), started} {
				expect(t, file.Connectors, want.connectors)
				expect(t, file.Classification, want.hidden)
				expect(t, withoutFile(path, file.Warnings), want.warnings)
			}
			for _, secret := range []string{"crm-token", "sample-from-file", "SWORD"} {
				if strings.Contains(text, secret) {
					t.Errorf("the starter holds %q in place of its reference", secret)
				}
			}
		})
	}
}

func idsOf(file File) []string {
	var ids []string
	for _, c := range file.Connectors {
		ids = append(ids, c.ID)
	}
	return ids
}

func TestOddEntryCostsOnlyItself(t *testing.T) {
	t.Parallel()
	for entry, c := range map[string]struct {
		kept    bool
		warning string
	}{
		`7`:                                             {false, "has no command or url"},
		`{"command": "a", "args": "b"}`:                 {false, "args: skipped: must be a list"},
		`{"command": "a", "env": {"A": []}}`:            {false, "env.A: skipped: must be text"},
		`{"command": "a", "envFile": "missing"}`:        {false, "envFile: skipped: open"},
		`{"command": "a", "excludeTools": {"b": true}}`: {false, "must be a list of tool names"},
		`{"command": "${command:pick}"}`:                {false, "only the editor can resolve"},
		`{"url": "ws://a.example", "type": "ws"}`:       {false, "this transport is not supported"},
		`{"url": "${SAMPLE_UNSET}/mcp"}`:                {false, "the variable SAMPLE_UNSET is not set"},
		`{"url": "http://[::1]:8787/mcp/team"}`:         {false, "points back"},
		`{"command": "C:\\bin\\connecta.exe", "args": ["--config", "a", "stdio"]}`:           {false, "points back"},
		`{"command": "sh", "args": ["-c", "go run ./cmd/connecta stdio"]}`:                   {false, "points back"},
		`{"command": "connecta", "args": ["stdio", "--url=http://localhost:8787/mcp"]}`:      {false, "points back"},
		`{"command": "connecta", "args": ["stdio", "--url", "https://other.example/mcp"]}`:   {true, ""},
		`{"command": "server", "args": ["--root", "/src/connecta", "--transport", "stdio"]}`: {true, ""},
		`{"command": "connecta", "args": ["sample-server", "crm"]}`:                          {true, ""},
		`{"command": "npx", "args": ["mcp-remote", "http://localhost:87870/mcp"]}`:           {true, ""},
		`{"url": "http://localhost:8788/mcp", "oauth": {"enabled": false}}`:                  {true, ""},
		`{"command": "a", "tools": {"b": {"approval_mode": "prompt"}}}`:                      {true, ""},
		`{"command": "a", "trust": true, "env": {"A": "pa$s3cret"}}`:                         {true, ""},
		`{"command": "a", "args": ["${SAMPLE_UNSET}"], "env": {"SAMPLE_UNSET": "b"}}`:        {true, ""},
		`{"command": "a", "timeout": 60}`:                                                    {true, "timeout: ignored"},
		`{"command": "a", "command": "b"}`:                                                   {true, "ignored: it is set again on line 1"},
	} {
		file := loadText(t, `{"mcpServers": {"odd": `+entry+`, "good": {"command": "good"}}}`)
		warnings := strings.Join(file.Warnings, "\n")
		if kept := len(file.Connectors) == 2; kept != c.kept || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%s: got %v and %q, want %+v", entry, idsOf(file), warnings, c)
		}
	}
}

func TestAnUnclearSwitchLeavesAServerOff(t *testing.T) {
	t.Parallel()
	file := loadText(t, `{"mcpServers": {
		"one": {"command": "a", "disabled": 1}, "no": {"command": "b", "enabled": "no"}, "off": {"command": "c", "disabled": "true"},
		"on": {"command": "d", "disabled": false, "enabled": true}, "unsaid": {"command": "e", "disabled": null}}}`)
	expect(t, idsOf(file), []string{"on", "unsaid"})
	expect(t, len(file.Warnings), 2)
}

func TestSpacesAroundACommandAreDropped(t *testing.T) {
	t.Parallel()
	file := loadText(t, `{"mcpServers": {"a": {"command": " npx ", "args": [" a "]}, "b": {"command": " npx b"}}}`)
	for i, want := range [][]string{{"npx", " a "}, {"npx", "b"}} {
		child := file.Connectors[i].Stdio
		expect(t, append([]string{child.Command}, child.Args...), want)
	}
}

func TestTOMLSpellings(t *testing.T) {
	t.Parallel()
	const others = "[[hooks.start]]\nx = 1\n[hooks.start.run]\ny = 1\n[[hooks.start]]\nx = 2\n[hooks.start.run]\ny = 2\n"
	want := connectors{{ID: "a", Timeout: 1000 * time.Second, OAuth: implied, Remote: &settings.Remote{URL: crmURL}}}
	for _, text := range []string{
		others + "[mcp_servers.a]\nurl = '" + crmURL + "'\ntool_timeout_sec = 1_000",
		"mcp_servers.a.url = '" + crmURL + "'\r\nmcp_servers.'a'.tool_timeout_sec = '1000'\r\n",
		"\ufeff# Servers\n\n[mcp_servers] # all\na = { url = '" + crmURL + "', tool_timeout_sec = 1e3 }",
	} {
		expect(t, loadText(t, text).Connectors, want)
	}
}

func TestPointingBackFollowsListen(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "mcp.json", `{"servers": {"a": {"url": "http://localhost:8787/mcp"}, "b": {"url": "http://127.0.0.1:9000/mcp"}}}`)
	expect(t, idsOf(must(Load(path, Options{Listen: "localhost:9000"}))), []string{"a"})
}

func TestOurKeysAreNeverSkippedAsAClients(t *testing.T) {
	t.Parallel()
	got := problemsOf(t, `{"readOnly": true, "mcpServers": {"a": {"command": "a"}}}`)
	expect(t, got[0], "1:1: needs connectors")
}

func TestNamesBecomeDistinctIDs(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 80)
	var entries []string
	for _, name := range []string{"My Server", "my.server", "my-server", "my-server-2", "Café", "@org/pkg", "天气", long + "a", long + "b"} {
		entries = append(entries, `"`+name+`": {"command": "a"}`)
	}
	expect(t, idsOf(loadText(t, `{"mcpServers": {`+strings.Join(entries, ",")+`}}`)), []string{
		"my-server-3", "my-server-4", "my-server", "my-server-2", "cafe", "org-pkg", "server-4d9473", long[:56], long[:56] + "-2",
	})
}

func TestStarterMergesFiles(t *testing.T) {
	t.Parallel()
	empty, other := write(t, t.TempDir(), "mcp.json", ""), write(t, t.TempDir(), "settings.json", `{"theme": "dark"}`)
	file, _, warnings := throughStarter(t,
		empty, other, sample("cursor/.cursor/mcp.json"), sample("gemini/.gemini/settings.json"), sample("windsurf/mcp_config.json"))
	expect(t, idsOf(file), []string{"search", "browser", "crm", "python", "events", "crm-2"})
	expect(t, file.Classification["crm-2"], texts{"delete_person": "hidden"})
	expect(t, warnings[:2], []string{empty + ": holds no MCP client's servers", other + ": holds no MCP client's servers"})
}

func TestSkeletonLoadsWithAndWithoutItsExamples(t *testing.T) {
	file, text, _ := throughStarter(t)
	expect(t, file.Connectors, nil)

	t.Setenv("ALICE_TOKEN", "a")
	t.Setenv("BOB_TOKEN", "b")
	expect(t, idsOf(loadText(t, commentedKey.ReplaceAllString(text, "$1$2"))), []string{"files", "crm"})
}

// Text that is no reference survives a client's file and the starter, whatever YAML or we might make of it.
func TestLiteralTextSurvives(t *testing.T) {
	t.Parallel()
	pieces := []string{
		"$", "{", "}", "${", "${CRM_TOKEN}", "a", "-", " ", ": ", " #", "\n", "\r", "\t", `"`, "'", `\`, ",", "[", "<<", "*", "!", "~",
		"null", "no", "true", "08", "1.0", "./", "é", "😀", "\u2028", "\u0085", "\ufeff", "\x1b",
	}
	random := rand.New(rand.NewPCG(1, 2))
	var args []string
	for range 2000 {
		var text string
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		args = append(args, text)
	}
	entry := map[string]any{"command": "a", "args": args}
	path := write(t, t.TempDir(), "claude_desktop_config.json", string(must(json.Marshal(map[string]any{"mcpServers": map[string]any{"a": entry}}))))
	started, _, _ := throughStarter(t, path)
	expect(t, load(t, path).Connectors[0].Stdio.Args, args)
	expect(t, started.Connectors[0].Stdio.Args, args)
}

func TestDollarBeforeAClientsReference(t *testing.T) {
	t.Parallel()
	file := loadText(t, `{"servers": {"a": {"command": "a", "args": ["$${env:CRM_TOKEN}$", "$$${env:CRM_TOKEN}{"]}}}`)
	expect(t, file.Connectors[0].Stdio.Args, []string{"$crm-token$", "$$crm-token{"})
}

func TestDiscover(t *testing.T) {
	home, project := t.TempDir(), t.TempDir()
	for _, name := range []string{"HOME", "USERPROFILE", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, home)
	}
	t.Chdir(project)
	expect(t, Discover(), nil)

	const text = `{"mcpServers": {"a": {"command": "a", "args": ["${workspaceFolder}"]}}}`
	write(t, project, ".vscode/mcp.json", text)
	desktop := write(t, must(os.UserConfigDir()), "Claude/claude_desktop_config.json", text)
	cursor := write(t, home, ".cursor/mcp.json", text)
	expect(t, Discover(), []string{filepath.FromSlash(".vscode/mcp.json"), desktop, cursor})
	// The user's own file serves the folder that they work in, not their whole home.
	expect(t, load(t, cursor).Connectors[0].Stdio, &settings.Stdio{Command: "a", Args: []string{project}, Dir: project})

	t.Chdir(home)
	expect(t, Discover(), []string{filepath.FromSlash(".cursor/mcp.json"), desktop})
}
