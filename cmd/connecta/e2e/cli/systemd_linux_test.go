package cli

import (
	"fmt"
	"net"
	"os"
	"testing"
	"time"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestSystemdIsToldOnceTheGatewayServes(t *testing.T) {
	t.Parallel()
	socket := fmt.Sprint("@connecta-test-", os.Getpid())
	systemd, err := net.ListenPacket("unixgram", socket)
	must(t, err)
	defer systemd.Close()
	must(t, systemd.SetDeadline(time.Now().Add(rig.Patience)))

	g := rig.New(t, noConnectors)
	start(t, withEnv(g.Command("serve", "--listen", "127.0.0.1:0"), "NOTIFY_SOCKET="+socket))
	word := make([]byte, 64)
	n, _, err := systemd.ReadFrom(word)
	must(t, err)
	if string(word[:n]) != "READY=1" {
		t.Errorf("it sent %q", word[:n])
	}
	succeeds(t, g.Command("reload"), "Reloaded")
}
