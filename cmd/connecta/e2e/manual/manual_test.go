// Package manual tests the documentation against the real binary. Its YAML is
// loaded in adapters/config, its SQL runs in e2e/history, and its checker of
// exports in e2e/proof.
package manual

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

// matches returns the first group of each match.
func matches(pattern, text string) (groups []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// anchors spells a page's headings as GitHub does.
func anchors(t *testing.T, page manual.Page) (all []string) {
	for _, heading := range matches(`(?m)^#+ (.*)`, page.Prose(t)) {
		all = append(all, regexp.MustCompile(`[^\w-]`).ReplaceAllString(strings.ReplaceAll(strings.ToLower(heading), " ", "-"), ""))
	}
	return all
}

func TestLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages() {
		for _, link := range matches(`\]\(([^):]+)\)`, page.Prose(t)) {
			target := page
			file, anchor, _ := strings.Cut(link, "#")
			if file != "" {
				target = manual.Page(path.Join(path.Dir(string(page)), file))
			}
			if _, err := os.Stat(filepath.Join(rig.Root(), string(target))); err != nil || anchor != "" && !slices.Contains(anchors(t, target), anchor) {
				t.Errorf("%s: %s leads nowhere", page, link)
			}
		}
	}
}

func TestTheReadmeLeadsToEveryPage(t *testing.T) {
	t.Parallel()
	readme := manual.Page("README.md").Text(t)
	for _, page := range manual.Pages() {
		if page != "README.md" && !strings.Contains(readme, "("+string(page)+")") {
			t.Errorf("the README lacks %s", page)
		}
	}
}
