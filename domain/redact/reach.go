package redact

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/settings"
)

// minPhrase is the length from which a few words are no longer ordinary text.
const minPhrase = 16

// Configured lists every secret in a configuration, whoever it is for.
func Configured(config settings.Config) []string {
	var found collector
	found.add(base64.StdEncoding.EncodeToString(config.VaultKey))
	found.url(config.Storage.Database, false)
	found.url(config.Storage.Log, false)
	for _, p := range config.People {
		found.add(p.Token)
	}
	for _, p := range config.Providers {
		found.add(p.ClientSecret)
	}
	if config.Tracing != nil {
		for name, value := range config.Tracing.Headers {
			found.named(name, value)
		}
	}
	for _, c := range config.Connectors {
		found.connector(c)
	}
	return append(found.known, found.likely...)
}

func (c *collector) connector(connector settings.Connector) {
	known, guessed := credentials(connector, false)
	c.known, c.likely = append(c.known, known...), append(c.likely, guessed...)
	if oauth := connector.OAuth; oauth != nil && oauth.Client != nil {
		c.add(oauth.Client.ClientSecret)
	}
	if oauth := connector.OAuth; oauth != nil && oauth.Server != nil {
		for name, value := range oauth.Server.TokenRequestHeaders {
			c.named(name, value)
		}
	}
	if delegation := connector.Delegation(); delegation != nil {
		c.add(delegation.PrivateKey)
	}
}

// Unsent returns the set of secrets that a server was not sent, but could read.
// Each is matched whole, and one that reads as a word is left out: a password
// such as "postgres" must not be blanked out of every file that is served.
// A key of several lines is matched a line at a time, however they end.
func Unsent(secrets []string) *Set {
	var values []string
	for _, secret := range secrets {
		for line := range strings.Lines(pemArmor().ReplaceAllString(secret, "\n")) {
			line = strings.TrimSpace(line)
			if length := utf8.RuneCountInString(line); length >= minPhrase || length >= runLength && !wordsShape().MatchString(line) {
				values = append(values, line)
			}
		}
	}
	return whole(values)
}
