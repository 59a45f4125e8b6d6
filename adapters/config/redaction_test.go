package config

import (
	"testing"

	"github.com/connecta/connecta/domain/settings"
)

func TestAClientsEntryStatesItsSecrets(t *testing.T) {
	t.Parallel()
	path := write(t, t.TempDir(), ".mcp.json", `{"mcpServers": {"notes": {"command": "notes", "args": ["${CRM_TOKEN}"],
		"env": {"START": "first-page"}, "redact": {"always": ["open sesame"], "never": ["START"]}}}}`)
	started, _, _ := throughStarter(t, path)
	for _, file := range []File{load(t, path), started} {
		expect(t, file.Connectors[0].Redact, &settings.Redact{Always: []string{"open sesame"}, Never: []string{"first-page"}})
		expect(t, file.Connectors[0].Variables, map[string]string{"CRM_TOKEN": "crm-token"})
	}
}
