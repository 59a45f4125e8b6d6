//go:build unix

package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

// firstSteps are the pages whose reader has no gateway yet.
var firstSteps = []manual.Page{"README.md", "docs/getting-started.md"}

func TestANewcomerGetsFromTheirClientsFilesToACall(t *testing.T) {
	t.Parallel()
	for _, page := range firstSteps {
		t.Run(string(page), func(t *testing.T) {
			t.Parallel()
			term, remote := newTerminal(t, t.TempDir()), mockmcp.Start(t, mockmcp.Options{})
			write(t, filepath.Join(term.home, ".cursor", "mcp.json"), `{"mcpServers":{"notes":{`+rig.Stdio(mockmcp.NewChild(t, mockmcp.Options{}))+`}}}`)
			write(t, filepath.Join(term.home, ".claude.json"), fmt.Sprintf(`{"mcpServers":{"crm":{"type":"http","url":%q}}}`, remote.URL))
			term.follow(page, func(string) {})

			for _, address := range []string{"notes.echo", "crm.echo"} {
				request := `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"call_tool","arguments":{"address":"` + address + `"}}}`
				term.run("echo '" + request + "' | connecta stdio")
				term.wantShown("1 2027-01-02T03:04:05.6Z owner "+address+" call_tool success 1", term.run("connecta activity"))
			}
		})
	}
}

// stages bring about what a command is shown to find.
var stages = map[string]func(company){
	"connecta audit matrix": func(c company) { c.Run("token", "issue", "ci") },
	"connecta check --against-history": func(c company) {
		c.WriteConfig(strings.Replace(c.config, "[crm], members: [bob]", "[crm, files], members: [bob, carol], readOnly: true", 1))
	},
	"connecta catalog diff crm": func(c company) {
		c.crm.SetTools(append(slices.Clone(crmTools[:2]), mockmcp.Tool{Name: "delete_person", Description: "Delete a person.\u200b", ReadOnly: true})...)
		rig.Eventually(c.t, "the change is held", func() bool { return strings.Contains(c.Run("tools", "crm"), "held") })
	},
	"connecta catalog diff shop": func(c company) {
		write(c.t, c.path("shop.yaml"), strings.Replace(shopDescription, "name: page", "name: offset", 1)+"  /refunds: {post: {operationId: createRefund}}\n")
		c.Run("reload")
		rig.Eventually(c.t, "the change is held", func() bool { return strings.Contains(c.Run("tools", "shop"), "held") })
	},
	"connecta credential keep": func(c company) {
		notes := c.config + "  notes: {command: notes-mcp, args: [%s], auth: {type: credential, env: KEY}}\n"
		c.WriteConfig(fmt.Sprintf(notes, "old"))
		c.SetCredential("notes", "the-key-of-the-notes")
		c.WriteConfig(fmt.Sprintf(notes, "new"))
	},
	"connecta credential set": func(c company) {
		c.WriteConfig(strings.Replace(c.config, "pinTools: true", "auth: {type: credential}", 1))
		write(c.t, c.path("key.txt"), "the-key-of-the-crm\n")
	},
	"connecta log import": func(c company) { _ = os.Remove(c.ConfigFile) }, // an auditor's folder has none
}

func TestEachPagesCommandsRun(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages() {
		typed := matches(`(?m)^(?:\$ )?(connecta|curl) `, strings.Join(page.Examples(t, "sh", "console"), ""))
		if typed == nil || slices.Contains(firstSteps, page) {
			continue
		}
		t.Run(string(page), func(t *testing.T) {
			t.Parallel()
			start := func(t *testing.T) company { return startCompany(t, "") }
			if page == "docs/hatches.md" {
				start = startShop
			}
			c := start(t)
			term := newTerminal(t, c.path("."))
			term.origin = c.Origin
			term.follow(page, func(line string) {
				for beginning, stage := range stages {
					if strings.HasPrefix(line, beginning) {
						stage(c)
					}
				}
			})
		})
	}
}
