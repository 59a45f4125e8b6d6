package config

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/manual"
)

// supplyReferences gives an example the variables and files that it names, all of those in dir.
func supplyReferences(t *testing.T, dir, text string) string {
	t.Helper()
	return regexp.MustCompile(`\$\{(file:)?[\w./-]+\}`).ReplaceAllStringFunc(text, func(reference string) string {
		name, isFile := strings.CutPrefix(strings.Trim(reference, "${}"), "file:")
		value := "a-sample-value-of-" + name
		switch filepath.Base(name) {
		case "DATABASE_URL":
			value = "postgres://db.example/connecta"
		case "CONNECTA_VAULT_KEY", "vault.key":
			value = base64.StdEncoding.EncodeToString(make([]byte, 32))
		case "service-account.json":
			value = os.Getenv("SAMPLE_KEY_FILE")
		case "logo.svg":
			value = "<svg></svg>"
		}
		if !isFile {
			t.Setenv(name, value)
			return reference
		}
		name = strings.TrimPrefix(name, "/")
		write(t, dir, name, value)
		return "${file:" + name + "}"
	})
}

func TestDocumentedExamplesLoad(t *testing.T) {
	validate, dir, loaded := validator(t), t.TempDir(), 0
	for _, page := range manual.Pages() {
		for _, text := range page.Examples(t, "yaml") {
			if strings.Contains(text, "\nhatch:") { // a provider's data, which its own package reads
				continue
			}
			if !strings.Contains(text, "connectors:") { // it shows only some keys
				text += "connectors: {crm: {command: crm}}"
			}
			loaded++
			t.Run(string(page), func(t *testing.T) {
				expect(t, load(t, write(t, dir, "connecta.yaml", supplyReferences(t, dir, text))).Warnings, nil)
				if err := validate(decodeYAML(t, []byte(text))); err != nil {
					t.Errorf("%s: %v", text, err)
				}
			})
		}
	}
	if loaded == 0 {
		t.Fatal("no examples")
	}
}

func TestDocumentedClientEntriesPointBack(t *testing.T) {
	t.Setenv("CONNECTA_TOKEN", "token")
	blocks := slices.Concat(manual.Page("docs/clients.md").Examples(t, "json", "toml"), manual.Page("docs/getting-started.md").Examples(t, "json"))
	if len(blocks) == 0 {
		t.Fatal("no examples")
	}
	for _, text := range blocks {
		if got := problemsOf(t, text); !strings.Contains(got[0], "points back at this gateway") {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestEveryKeyIsDocumented(t *testing.T) {
	t.Parallel()
	page := manual.Page("docs/configuration.md").Text(t)
	for _, key := range properties() {
		if !regexp.MustCompile("[`.]" + key + "[`.:]").MatchString(page) {
			t.Errorf("docs/configuration.md lacks %s", key)
		}
	}
}
