package redact

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/settings"
)

func TestEverySecretOfAConfigurationIsFoundWholeAndNothingElse(t *testing.T) {
	key := []byte("0123456789abcdefghijklmnopqrstuv")
	lines := []string{"MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj", "MzEfYyjiWA4R4/M2bS1GB4t7NXp98C3SC6dVMvDuictGeurT8jNbvJZHtCSuYEvu"}
	set := Unsent(Configured(settings.Config{
		VaultKey:  key,
		Storage:   settings.Storage{Database: "postgres://app:db%2Fpass-91@db/x", Log: "esdb://admin:changeit@log"},
		People:    []settings.Person{{Token: "correct-horse-battery"}},
		Providers: []settings.Provider{{ClientSecret: "oidc-Secret-77"}},
		Tracing:   &settings.Tracing{Headers: map[string]string{"Authorization": "Bearer otel-Key-1234"}},
		Connectors: []settings.Connector{
			{OAuth: &settings.OAuth{Client: &settings.OAuthClient{ClientSecret: "client-Secret-88"}}},
			{API: &settings.API{Delegation: &settings.Delegation{PrivateKey: "-----BEGIN PRIVATE KEY-----\n" + strings.Join(lines, "\n") + "\n-----END PRIVATE KEY-----\n"}}},
		},
	}))
	for _, secret := range append(lines, base64.StdEncoding.EncodeToString(key), "db%2Fpass-91", "db/pass-91", "correct-horse-battery", "oidc-Secret-77", "otel-Key-1234", "client-Secret-88") {
		if got := set.Text("é" + secret + "é"); got != "é"+Mark+"é" {
			t.Errorf("%s reads %s", secret, got)
		}
		for _, before := range []string{"", "a", "ab"} {
			if encoded := base64.StdEncoding.EncodeToString([]byte(before + secret + " and more")); !strings.Contains(set.Text(encoded), Mark) {
				t.Errorf("%s is not found in base64 after %q", secret, before)
			}
		}
	}
	ordinary := "changeit correct-horse oidc-Secret-78 -----BEGIN PRIVATE KEY----- " + lines[0][:40]
	if got := set.Text(ordinary); got != ordinary {
		t.Errorf("ordinary text reads %s", got)
	}
}

func TestManyLargeUnsentSecretsWithholdNothing(t *testing.T) {
	var secrets []string
	for i := range 40 {
		secrets = append(secrets, fmt.Sprint(i, strings.Repeat("Zq7", 5000)))
	}
	if got := Unsent(secrets).Text("plain " + secrets[7]); got != "plain "+Mark {
		t.Errorf("the text reads %.80s", got)
	}
}
