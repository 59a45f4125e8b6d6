package calls

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestAServerInASessionOfItsOwnEndsButADaemonLivesOn(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.Gateway){"stopped": (*rig.Gateway).Stop, "killed": (*rig.Gateway).Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := mockmcp.NewChild(t, mockmcp.Options{Stubborn: true})
			pidFile := filepath.Join(t.TempDir(), "daemon")
			const launcher = `setsid sleep 60 >/dev/null 2>&1 & echo $! >"$0"; exec setsid --fork --wait "$@"`
			args, _ := json.Marshal(append([]string{"-c", launcher, pidFile, child.Command}, child.Args...))
			g := rig.Start(t, "connectors: {s: {command: sh, args: "+string(args)+"}}")
			wantEcho(t, g.Owner(), "s.echo", `{}`)
			pids := child.PIDs()
			if group, _ := syscall.Getpgid(pids[0]); group != pids[0] {
				t.Fatalf("the server %d is in the group %d", pids[0], group)
			}
			written, _ := os.ReadFile(pidFile)
			daemon, err := strconv.Atoi(strings.TrimSpace(string(written)))
			if err != nil {
				t.Fatal(err)
			}
			defer func() { _ = syscall.Kill(daemon, syscall.SIGKILL) }()
			end(g)
			rig.Eventually(t, "the server is gone", func() bool { return !slices.ContainsFunc(pids, alive) })
			if !alive(daemon) {
				t.Error("the daemon was ended too")
			}
		})
	}
}
