package config

import (
	"os"
	"regexp"
	"testing"

	"github.com/connecta/connecta/fixtures/mutate"
)

// readsFiles keeps made-up paths from being opened.
var readsFiles = regexp.MustCompile(`\{file:|envFile`)

// Any text gives a tree or a problem, and no tree upsets the checks.
func FuzzParse(f *testing.F) {
	for _, path := range []string{"testdata/full.yaml", sample("codex/.codex/config.toml"), sample("vscode/.vscode/mcp.json")} {
		mutate.Add(f, readsFiles.ReplaceAll(must(os.ReadFile(path)), []byte("x")))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if readsFiles.Match(text) {
			return
		}
		root, problem := parse(text)
		if problem != nil {
			if problem.cause == "" {
				t.Error("a problem has no cause")
			}
			return
		}
		if l := (loader{dir: "testdata"}); isClientFile(root) {
			l.clientServers(root, "")
		} else if root.is(kindMap) {
			l.build(l.conform(root, fileShape()), Options{})
		}
	})
}
