package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/rig"
)

func TestTheDataFollowsItsFile(t *testing.T) {
	t.Parallel()
	const text = "connectors: {a: {command: absent}}\n"
	dir := t.TempDir()
	command := func(file string, args ...string) *exec.Cmd {
		return withEnv(rig.Command(t, append(args, "--config", filepath.Join(dir, file))...), "XDG_STATE_HOME="+dir)
	}
	dataOf := func(file string, flags ...string) string {
		serve := start(t, command(file, append(flags, "serve", "--listen", "127.0.0.1:0")...))
		serve.await("Owner token")
		must(t, serve.Process.Kill())
		serve.code()
		return regexp.MustCompile(`Data +(.*)`).FindStringSubmatch(serve.stdout())[1]
	}
	move := func(from, to string) { must(t, os.Rename(filepath.Join(dir, from), filepath.Join(dir, to))) }

	write(t, filepath.Join(dir, "first.yaml"), text)
	data := dataOf("first.yaml")
	move("first.yaml", "second.yaml")
	if got := dataOf("second.yaml"); got != data {
		t.Errorf("a renamed file has %s, want %s", got, data)
	}
	write(t, filepath.Join(dir, "first.yaml"), text)
	other := dataOf("first.yaml")
	dataOf("first.yaml", "--data", data)
	if other == data || dataOf("first.yaml") != other {
		t.Errorf("another file at the old path does not keep a folder of its own: %s", other)
	}

	must(t, os.Remove(filepath.Join(dir, "first.yaml")))
	write(t, filepath.Join(dir, "twin.yaml"), text)
	if got := dataOf("twin.yaml"); got == data || got == other {
		t.Errorf("another file with the same text was given %s", got)
	}

	move("second.yaml", "third.yaml")
	write(t, filepath.Join(dir, "third.yaml"), text+"readOnly: true\n")
	if checked := rig.Run(t, command("third.yaml", "check")); checked.Code != 0 || !strings.Contains(checked.Stderr, "--data "+data+" ") {
		t.Errorf("a file that was moved and edited is not told of its data: %+v", checked)
	}
	dataOf("third.yaml", "--data", data)
	if got := dataOf("third.yaml"); got != data {
		t.Errorf("a file that was moved and edited has %s, want %s", got, data)
	}
}
