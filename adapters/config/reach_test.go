package config

import (
	"strings"
	"testing"
)

func TestNoPoolHasAChildThatIsGivenTheDataFolder(t *testing.T) {
	t.Parallel()
	const file = "dataDir: data\nagents: [ci]\nconnectors: {files: {command: a, args: [.]}, docs: {command: a, args: [./docs]}}\n"
	pool := func(tool string) string {
		return file + "pools: {bots: {tools: [" + tool + "], members: ['agent:ci']}}"
	}
	if warnings := loadText(t, pool("docs")).Warnings; len(warnings) != 1 || !strings.Contains(warnings[0], "files: is given a folder") {
		t.Errorf("the warnings are %q", warnings)
	}
	for _, tool := range []string{"files", "files.read"} {
		if problems := problemsOf(t, pool(tool)); !strings.Contains(problems[0], "the pool bots could reach") {
			t.Errorf("%s: the problems are %q", tool, problems)
		}
	}
}

func TestAClientsFileIsServedOnLoopbackAlone(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), "mcp.json", `{"mcpServers": {"a": {"command": "a"}}}`)
	if _, err := Load(path, Options{Listen: ":8787"}); err == nil || !strings.Contains(err.Error(), "connecta init") {
		t.Errorf("got %v", err)
	}
}

func TestAClientsFileCanAllowCleartext(t *testing.T) {
	t.Parallel()
	const server = `{"url": "http://mcp.corp.example/mcp", "headers": {"Authorization": "Bearer abcdefgh"}`
	path := write(t, t.TempDir(), "mcp.json", `{"mcpServers": {"a": `+server+`}, "b": `+server+`, "requireHttps": false}}}`)
	file, err := Load(path, Options{})
	if err != nil || len(file.Connectors) != 1 || file.Connectors[0].ID != "b" {
		t.Errorf("got %+v, %v", file.Connectors, err)
	}
}
