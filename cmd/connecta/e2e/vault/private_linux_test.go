package vault

import (
	"fmt"
	"os"
	"syscall"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

// Root reads any process, so this goes by whom the kernel gives the files to.
func TestTheGatewaysEnvironmentAndMemoryAreClosedToItsUser(t *testing.T) {
	t.Parallel()
	serve := rig.New(t, "connectors: {}").Command("serve", "--listen", "127.0.0.1:0")
	if os.Getuid() == 0 {
		serve.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Gid: 65534}}
	}
	printed, err := serve.StdoutPipe()
	if err == nil {
		err = serve.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = serve.Process.Kill(); _ = serve.Wait() }()
	if _, err := printed.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"environ", "mem"} {
		var info syscall.Stat_t
		if err := syscall.Stat(fmt.Sprintf("/proc/%d/%s", serve.Process.Pid, name), &info); err != nil || info.Uid != 0 || info.Gid != 0 {
			t.Errorf("%s belongs to %d:%d, and not to root: %v", name, info.Uid, info.Gid, err)
		}
	}
}
