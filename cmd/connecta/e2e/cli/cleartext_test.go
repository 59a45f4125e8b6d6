package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/connecta/connecta/fixtures/pgcluster"
	"github.com/connecta/connecta/fixtures/rig"
)

func TestNoSecretTravelsInClearUnlessTheFileSaysSo(t *testing.T) {
	t.Parallel()
	const wide, auth = "connectors: {}\nlisten: 0.0.0.0:8787\n", ", auth: {type: credential}"
	const tracing = "connectors: {}\ntracing: {endpoint: 'http://otel.example.com'"
	remote := func(keys string) string { return "connectors: {s: {url: " + keys + "}}" }
	for file, refusal := range map[string]string{
		wide: "Set tls, or publicUrl",
		wide + "publicUrl: https://gateway.example.com":              "",
		wide + "publicUrl: http://localhost:8787":                    "",
		wide + "publicUrl: http://gateway:8787":                      "",
		remote("http://mcp.example.com" + auth):                      "requireHttps: false",
		remote("http://8.8.8.8" + auth):                              "requireHttps: false",
		remote("http://mcp.example.com, requireHttps: false" + auth): "",
		remote("http://mcp.example.com"):                             "",
		remote("http://sidecar:8080" + auth):                         "",
		remote("http://crm.tools.svc.cluster.local" + auth):          "",
		remote("http://10.0.0.7" + auth):                             "",
		tracing + ", headers: {X-Key: abc}}":                         "requireHttps: false",
		tracing + ", headers: {X-Key: abc}, requireHttps: false}":    "",
		tracing + "}": "",
	} {
		path := filepath.Join(t.TempDir(), "connecta.yaml")
		write(t, path, file)
		checked := rig.Run(t, rig.Command(t, "check", "--config", path))
		if (checked.Code != 0) != (refusal != "") || !strings.Contains(checked.Stderr, refusal) {
			t.Errorf("%s\nexit %d: %s", file, checked.Code, checked.Stderr)
		}
	}
}

func TestADatabaseOffLoopbackMustProveItself(t *testing.T) {
	t.Parallel()
	local, _, _ := strings.Cut(pgcluster.Database(t), "?")
	// This address reaches the same cluster, and is not loopback by its name.
	remote := strings.Replace(local, "127.0.0.1", "0.0.0.0", 1)
	succeeds(t, rig.NewNode(t, local, noConnectors).Command("token", "list"))
	fails(t, rig.NewNode(t, remote, noConnectors).Command("token", "list"), "sslrootcert=", "sslmode=disable")
	chosen := rig.NewNode(t, local, noConnectors)
	write(t, chosen.ConfigFile, strings.Replace(read(t, chosen.ConfigFile), local, remote+"?sslmode=disable", 1))
	succeeds(t, chosen.Command("token", "list"))
}
