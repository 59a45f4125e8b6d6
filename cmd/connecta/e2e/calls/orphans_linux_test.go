package calls

import (
	"encoding/json"
	"slices"
	"syscall"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestADescendantInASessionOfItsOwnEndsToo(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*rig.Gateway){"stopped": (*rig.Gateway).Stop, "killed": (*rig.Gateway).Kill} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			child := mockmcp.NewChild(t, mockmcp.Options{Stubborn: true})
			args, _ := json.Marshal(append([]string{"--fork", "--wait", child.Command}, child.Args...))
			g := rig.Start(t, "connectors: {s: {command: setsid, args: "+string(args)+"}}")
			wantEcho(t, g.Owner(), "s.echo", `{}`)
			pids := child.PIDs()
			if group, _ := syscall.Getpgid(pids[0]); group != pids[0] {
				t.Fatalf("the server %d is in the group %d", pids[0], group)
			}
			end(g)
			rig.Eventually(t, "the server is gone", func() bool { return !slices.ContainsFunc(pids, alive) })
		})
	}
}
