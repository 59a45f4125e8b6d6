package vault

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/mockmcp"
	"github.com/connecta/connecta/fixtures/rig"
)

func readThrough(c rig.Client, path string) string {
	return c.Read("files.read_file", `{"path":`+rig.Quote(path)+`}`).Want("isError", "").At("content.0.text").Text()
}

func TestAFileServerShowsNoSecretOfTheGatewaysOrAnothersAndChangesNothingElse(t *testing.T) {
	t.Parallel()
	const (
		header   = "github_pat_11Ab3dE5fG7hJ9kL1mN3pQ5rS7"
		added    = "Xw9Lq2Vt7Nc4Rb8K"
		ordinary = "postgres github_pat_ github_pat_11Ab3dE5f is no secret"
	)
	child := rig.Stdio(mockmcp.NewChild(t, mockmcp.Options{}))
	config := "connectors:\n  files: {" + child + "}\n  s: {" + child + ", auth: {type: credential, env: LOGIN}}\n" +
		"  db: {command: absent, env: {PGPASSWORD: postgres}}\n" +
		"  remote: {url: " + mockmcp.Start(t, mockmcp.Options{}).URL + ", auth: {type: headers, headers: {Authorization: Bearer " + header + "}}}\n"
	g := rig.Start(t, config)
	owner := g.Owner()
	g.SetCredential("s", secretOf("ann"))
	wantAccount(t, owner, "ann")
	g.Reload(config + "  later: {command: absent, env: {API_KEY: " + added + "}}\n")

	for _, name := range []string{"owner.token", "vault.key"} {
		if name == "vault.key" && g.Database != "" {
			continue // it is in the file
		}
		if got := readThrough(owner, filepath.Join(g.Data, name)); got != "[redacted]\n" {
			t.Errorf("%s reads %q", name, got)
		}
	}
	rig.Parse(t, readThrough(owner, filepath.Join(g.Data, "serve.json"))).Want("controlToken", `"[redacted]"`)
	file := readThrough(owner, g.ConfigFile)
	for _, secret := range []string{header, added, g.VaultKey()} {
		if strings.Contains(file, secret) || !strings.Contains(file, "Authorization: Bearer [redacted]") {
			t.Errorf("the file reads %s", file)
		}
	}
	notes := filepath.Join(t.TempDir(), "notes")
	if err := os.WriteFile(notes, []byte(ordinary+secretOf("ann")), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := readThrough(owner, notes); got != ordinary+"[redacted]" {
		t.Errorf("the notes read %q", got)
	}
	code := `async () => btoa((await connecta.call("files.read_file", {path: ` + rig.Quote(filepath.Join(g.Data, "owner.token")) + `})).data.trim())`
	owner.Tool("execute_code", `{"code":`+rig.Quote(code)+`}`).Want("structuredContent.result", `"W3JlZGFjdGVkXQ=="`)
}

func TestASecretIsWithheldFromOtherArgsUntilItIsKept(t *testing.T) {
	t.Parallel()
	configOf := func(child *mockmcp.Child) string {
		return team + "connectors: {s: {" + rig.Stdio(child) + ", authScope: personal, auth: {type: credential, env: LOGIN}}}"
	}
	first, second := mockmcp.NewChild(t, mockmcp.Options{}), mockmcp.NewChild(t, mockmcp.Options{})
	g := rig.Start(t, configOf(first))
	bob := g.Login("bob")
	put(t, g.Login("ann"), secretOf("ann"))
	put(t, bob, secretOf("bob"))
	wantAccount(t, client(g, "bob"), "bob")

	g.Reload(configOf(second))
	refusal := client(g, "bob").Read("s.whoami", `{}`).Want("structuredContent.error.code", `"auth_required"`)
	for _, told := range []string{refusal.String(), bob.Get("/credentials/s").Text()} {
		if !strings.Contains(told, "connecta credential keep s") {
			t.Errorf("the way out is not in %s", told)
		}
	}
	if len(second.PIDs()) > 0 {
		t.Error("the other program was started")
	}
	g.Run("credential", "keep", "s")
	wantAccount(t, client(g, "ann"), "ann")
	wantAccount(t, client(g, "bob"), "bob")
	if again := rig.Run(t, g.Command("credential", "keep", "s")); again.Code != 1 {
		t.Errorf("keeping nothing: exit %d", again.Code)
	}
	rig.ValidateEvents(t, g.Events())
	wantNoTrace(t, g)
}
