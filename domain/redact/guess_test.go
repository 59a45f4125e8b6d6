package redact_test

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/settings"
)

const (
	uuid = "4c1f8e08-f692-40df-ab5b-c50146ba0c9c"
	hash = "9f86d081884c7d659a2feaa0c55ad015"
)

func changed(c settings.Connector, change func(*settings.Connector)) settings.Connector {
	change(&c)
	return c
}

func TestRandomValuesAreKeysUnlessKnownToBeIDs(t *testing.T) {
	withToken := func(c *settings.Connector) {
		c.Remote.AuthHeaders = map[string]string{"Authorization": "Bearer " + key}
	}
	plainHeaders := func(c *settings.Connector) { c.Remote.Headers = map[string]string{"X-Api": hash, "X-Tenant-Id": uuid} }
	inPath := "https://example.com/servers/" + uuid + "/mcp"
	for name, c := range map[string]struct {
		connector settings.Connector
		want      []string
	}{
		"path":              {address(inPath), []string{uuid}},
		"any path":          {address("https://example.com/v3/" + hash), []string{hash}},
		"query":             {address("https://example.com/mcp?instance_id=" + uuid), []string{uuid}},
		"bot in the path":   {address("https://example.com/bot110201543:" + key), []string{"bot110201543:" + key}},
		"path and header":   {changed(address(inPath), withToken), nil},
		"path and query":    {address(inPath + "?apiKey=" + key), nil},
		"path and vault":    {changed(address(inPath), func(c *settings.Connector) { c.Credential = new(settings.Credential) }), nil},
		"path and OAuth":    {changed(address(inPath), func(c *settings.Connector) { c.OAuth = new(settings.OAuth) }), nil},
		"plain header":      {changed(address("https://example.com/mcp"), plainHeaders), []string{hash}},
		"header and header": {changed(changed(address("https://example.com/mcp"), plainHeaders), withToken), nil},
		"bridge":            {args("mcp-remote", inPath), []string{uuid}},
		"bridge and header": {args("mcp-remote", inPath, "--header", "Authorization: Bearer "+key), nil},
		"plain names":       {env("EXA="+uuid, "WEATHER_API="+hash, "TOKEN="+key), []string{uuid, hash}},
		"other address":     {env("RPC=https://example.com/v2/"+hash, "PLAN=https://example.com/d/"+uuid+"/edit", "TOKEN="+key), []string{hash}},
		"arguments":         {args("server", uuid, "--api="+hash), []string{uuid, hash}},
		"named arguments":   {args("--workspace", uuid, "--project-id="+hash, "-e", "TENANT="+uuid, "--env=ZONE="+hash), nil},
		"inside JSON":       {env(`SETTINGS={"maps":"` + hash + `","tenantId":"` + uuid + `"}`), []string{hash}},
		"app id alone":      {env("WEATHER_APPID=" + hash), []string{hash}},
		"app id and key":    {env("SEARCH_APP_ID="+hash, "SEARCH_KEY="+key), nil},
		"named ids": {env("AZURE_TENANT_ID="+uuid, "NOTION_DATABASE="+hash, "clientId="+uuid, "GIT_SHA="+hash, "WALLET=0x"+hash,
			"DB_HOST="+hash+".example.com", "CF_ACCOUNT="+hash, "ROOT_PAGE="+uuid, "PROJECTID="+uuid), nil},
		"words and numbers": {args("gpt-4o-mini-2024-07-18", "Meta-Llama-3.1-8B-Instruct", "2026-01-01T00:00:00Z", "getUserByIdAndName", "my-project-123456-a1",
			"1234567890123456789", "/tmp/"+hash+"/notes", "@scope/server-v2@1.2.3", "registry.example/app:"+hash, "CustomerRelationshipTools"), nil},
		"excepted": {changed(env("START="+uuid), func(c *settings.Connector) { c.Redact = &settings.Redact{Never: []string{uuid}} }), nil},
	} {
		_, guessed := redact.KnownAndGuessed(c.connector, false)
		wantValues(t, name, c.want, guessed)
	}
}

func TestAPathIsNoKeyOnceThereIsAGrant(t *testing.T) {
	c := changed(address("https://example.com/"+uuid+"/mcp"), func(c *settings.Connector) { c.OAuth = &settings.OAuth{Implied: true} })
	if before, after := redact.OfConnector(c, nil).Text(uuid), redact.OfConnector(c, []string{key}).Text(uuid); before != redact.Mark || after != uuid {
		t.Errorf("without a token %q, and with one %q", before, after)
	}
}

func TestAGuessMatchesOnlyInFull(t *testing.T) {
	secrets := redact.OfConnector(env("EXA="+uuid), nil)
	sibling := "4c1f8e09" + uuid[8:]
	for text, want := range map[string]string{
		"key " + uuid + ", id " + sibling:    "key [redacted], id " + sibling,
		strings.ReplaceAll(uuid, "-", "%2D"): "[redacted]",
		`{"a":"\u0034` + uuid[1:] + `"}`:     `{"a":"[redacted]"}`,
	} {
		if got := secrets.Text(text); got != want {
			t.Errorf("%s became %s", text, got)
		}
	}
	for _, lead := range []string{"", "a", "ab"} {
		if got := secrets.Text(base64.StdEncoding.EncodeToString([]byte(lead + uuid + "!"))); len(got) > len(redact.Mark)+8 {
			t.Errorf("in base64 after %q: %s", lead, got)
		}
	}
}

func TestGeneratedKeysAreRecognised(t *testing.T) {
	random := rand.NewChaCha8([32]byte{1})
	for name, spell := range map[string]func([]byte) string{
		"UUID":      func(b []byte) string { return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]) },
		"hex":       func(b []byte) string { return hex.EncodeToString(b[:16]) },
		"base64":    base64.StdEncoding.EncodeToString,
		"base64url": base64.RawURLEncoding.EncodeToString,
	} {
		missed, data := 0, make([]byte, 32)
		for range 1000 {
			_, _ = random.Read(data)
			if _, guessed := redact.KnownAndGuessed(env("SERVICE="+spell(data)), false); len(guessed) == 0 {
				missed++
			}
		}
		// By chance, a few in base64 read like words.
		if missed > 0 && !strings.HasPrefix(name, "base64") || missed > 3 {
			t.Errorf("%d of 1000 keys in %s were missed", missed, name)
		}
	}
}

func TestAFolderOrAnAddressInAVariableIsNoSecret(t *testing.T) {
	for _, c := range []struct {
		name, value string
		secret      bool
	}{
		{"PWD", "/Users/ann/Dropbox (Work)/c++", false},
		{"PWD", "/srv/k8s/app1/v2/e2e", false},
		{"SSH_KEY", "/home/josé/.ssh/id_rsa", false},
		{"KEY_VAULT", "my-vault-prod01", false},
		{"DBUS_SESSION_BUS_ADDRESS", "unix:path=/run/user/1000/bus", false},
		{"PWD", "hunter2-hunter2", true},
		{"MYSQL_PWD", "/hunter2+(hunter2)", true},
	} {
		found := redact.Configured(settings.Config{Connectors: []settings.Connector{{Variables: map[string]string{c.name: c.value}}}})
		if slices.Contains(found, c.value) != c.secret {
			t.Errorf("%s=%s: the secrets are %q", c.name, c.value, found)
		}
	}
}
