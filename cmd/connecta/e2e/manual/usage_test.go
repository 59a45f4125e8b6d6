package manual

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/connecta/connecta/adapters/cli"
	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/rig"
)

const flagName = `--([a-z-]+)`

// This reaches the commands in prose and tables too, which stand for many and cannot be run.
func TestNamedCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	root := cli.New(cli.App{Version: "1"})
	root.InitDefaultVersionFlag()
	for _, page := range manual.Pages() {
		mentions := matches("[`(]connecta ([a-z-][^`)]*)", page.Prose(t))
		mentions = append(mentions, matches(`(?m)(?:^|\$ |exec connecta )connecta ([^#\n]*)`, strings.Join(page.Examples(t, "sh", "console"), ""))...)
		for _, mention := range mentions {
			cmd, rest, err := root.Find(strings.Fields(mention))
			if err != nil || len(rest) > 0 && cmd.HasSubCommands() && !strings.HasPrefix(rest[0], "-") {
				t.Errorf("%s: no command fits %q", page, mention)
			}
			for _, flag := range matches(flagName, mention) {
				if cmd.Flag(flag) == nil {
					t.Errorf("%s: %q names an unknown --%s", page, mention, flag)
				}
			}
		}
	}
}

func TestEveryCommandAndFlagIsDocumented(t *testing.T) {
	t.Parallel()
	var text string
	for _, page := range manual.Pages() {
		text += page.Text(t)
	}
	for todo := []*cobra.Command{cli.New(cli.App{})}; len(todo) > 0; todo = todo[1:] {
		cmd := todo[0]
		if cmd.Hidden || cmd.HasParent() && cmd.Parent().Name() == "completion" {
			continue
		}
		todo = append(todo, cmd.Commands()...)
		if name := strings.TrimPrefix(cmd.CommandPath(), "connecta "); !strings.Contains(text, "`"+name) && !strings.Contains(text, cmd.CommandPath()) {
			t.Errorf("no page names %s", cmd.CommandPath())
		}
		for _, flag := range matches(flagName, cmd.LocalFlags().FlagUsages()) {
			if !strings.Contains(text, "--"+flag) {
				t.Errorf("no page names --%s of %s", flag, cmd.CommandPath())
			}
		}
	}
}

func TestGoCommandsNamePackagesThatExist(t *testing.T) {
	t.Parallel()
	for _, page := range manual.Pages() {
		for _, line := range matches("\\bgo (?:run|test|install|generate) ([^`\n]*)", page.Text(t)) {
			for _, folder := range matches(`(?:^| )\./([\w/]+)`, line) {
				if _, err := os.Stat(filepath.Join(rig.Root(), folder)); err != nil {
					t.Errorf("%s: %v", page, err)
				}
			}
		}
	}
}
