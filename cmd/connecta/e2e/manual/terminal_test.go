//go:build unix

package manual

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/manual"
	"github.com/connecta/connecta/fixtures/rig"
)

// terminal types a page's commands into sh, as a user with a home of their own.
type terminal struct {
	t         *testing.T
	home, dir string
	origin    string // stands in for gatewayOrigins
}

var gatewayOrigins = []string{"https://connecta.example.com", "http://127.0.0.1:8787"}

func newTerminal(t *testing.T, home string) *terminal {
	write(t, filepath.Join(home, ".curlrc"), "fail\nsilent\nshow-error\n")
	if err := os.Symlink(rig.Binary(t), filepath.Join(home, "connecta")); err != nil {
		t.Fatal(err)
	}
	return &terminal{t: t, home: home, dir: home}
}

func (term *terminal) command(line string) *exec.Cmd {
	for _, origin := range gatewayOrigins {
		line = strings.ReplaceAll(line, origin, term.origin)
	}
	cmd := exec.Command("sh", "-c", strings.NewReplacer(" /backups/", " ~/", " /tmp/", " ~/").Replace(line))
	cmd.Dir = term.dir
	cmd.Env = []string{"HOME=" + term.home, "PATH=" + term.home + ":" + os.Getenv("PATH"), "TOKEN=token-of-alice", "GORACE=atexit_sleep_ms=0"}
	return cmd
}

var (
	comment = regexp.MustCompile(`\s+(#.*|&)$`)
	// The rest build, install, or belong to other products.
	runnable = regexp.MustCompile(`^(connecta|curl|mkdir ~|cd ~)`)
)

// follow runs the page's commands in order, and checks the output that it shows.
func (term *terminal) follow(page manual.Page, beforeEach func(line string)) {
	for _, block := range page.Examples(term.t, "sh", "console") {
		lines, shown := strings.Split(block, "\n"), ""
		if line, isConsole := strings.CutPrefix(lines[0], "$ "); isConsole {
			lines, shown = []string{line}, strings.Join(lines[1:], "\n")
		}
		for _, line := range lines {
			if line = comment.ReplaceAllString(strings.Replace(line, "go run ./cmd/", "", 1), ""); runnable.MatchString(line) {
				beforeEach(line)
				term.wantShown(shown, term.run(line))
			}
		}
	}
}

func (term *terminal) run(line string) string {
	switch {
	case strings.HasPrefix(line, "connecta serve"), strings.HasPrefix(line, "connecta demo"):
		term.serve(line)
		return ""
	case strings.HasPrefix(line, "curl"):
		rig.Program(term.t, "curl")
		if hosts := matches(`(https?://[^/]+)`, line); !slices.Contains(gatewayOrigins, hosts[0]) {
			term.t.Fatalf("%s would leave this machine", line)
		}
	}
	output := rig.Run(term.t, term.command(line+" && pwd > ~/.folder"))
	folder, err := os.ReadFile(filepath.Join(term.home, ".folder"))
	if output.Code != 0 || err != nil {
		term.t.Fatalf("%s: exit %d\n%s", line, output.Code, output.Stderr)
	}
	term.dir = strings.TrimSpace(string(folder))
	return output.Stdout
}

// serve leaves a gateway running on a free port until the test ends.
func (term *terminal) serve(line string) {
	var log strings.Builder
	cmd := term.command("exec " + line + " --listen 127.0.0.1:0")
	cmd.Stderr = &log
	printed, _ := cmd.StdoutPipe() // it fails only once the command has started
	if err := cmd.Start(); err != nil {
		term.t.Fatal(err)
	}
	term.t.Cleanup(func() {
		_ = cmd.Process.Signal(os.Interrupt)
		if err := cmd.Wait(); err != nil {
			term.t.Errorf("%s: %v\n%s", line, err, &log)
		}
	})
	first, _ := bufio.NewReader(printed).ReadString('\n')
	origins := matches(`(http://.*)/mcp`, first)
	if origins == nil {
		term.t.Fatalf("%s printed %q", line, first)
	}
	term.origin = origins[0]
}

// varying matches numbers, digests and the width of columns.
var varying = regexp.MustCompile(`[\da-f]*\d[\da-f]*|…| +`)

func (term *terminal) wantShown(shown, printed string) {
	for line := range strings.Lines(shown) {
		pattern := varying.ReplaceAllStringFunc(regexp.QuoteMeta(strings.TrimSpace(line)), func(part string) string {
			if part[0] == ' ' {
				return " +"
			}
			return `\w*`
		})
		if !regexp.MustCompile(`(?m)^ *` + pattern + ` *$`).MatchString(printed) {
			term.t.Errorf("the page shows\n%sbut the command printed\n%s", line, printed)
		}
	}
}
