package redact

import (
	"strings"

	"github.com/connecta/connecta/domain/lazy"
)

var (
	wordBreak = lazy.Regexp(`([a-z0-9])([A-Z])`)
	nonWord   = lazy.Regexp(`[^a-z0-9]+`)

	// Names are matched in lower case, with _ between their words.
	secretWord = lazy.Regexp(`(key|token|secret|password|passwd|passphrase|credential|signature|cookie|authorization)s?\d*(_|$)` +
		`|(^|_)(o?auth|session|sessionid|pass|pwd|pw|pat|sig|jwt|bearer|creds)(_|$)`)
	// secretEnding is a name that says its value is the secret itself.
	secretEnding = lazy.Regexp(`(token|secret|password|passwd|passphrase|authorization|cookie|(api|access|secret|private|license|master)_?key|(^|_)(pass|pwd|pat))$`)
	// settingEnding is a name that says its value is something about a secret.
	settingEnding = lazy.Regexp(`_(file|path|dir|directory|url|uri|endpoint|host|domain|port|mode|type|method|scheme|provider|name|user|username|email|` +
		`address|vault|env|var|prefix|scopes?|audience|issuer|region|algorithm|format|version|ttl|timeout|expiry|limit|enabled)$|(project|space|sort|partition|primary)_keys?$`)

	urlShape  = lazy.Regexp(`^[A-Za-z][\w+.:-]*://`)
	pathShape = lazy.Regexp(`^(~|\.\.?)[/\\]|^[A-Za-z]:[/\\]|^(/[\w\pL .@-]+)+/?$|^[\w./-]+\.(json|pem|key|p8|p12|txt|ya?ml)$`)
	// wordsShape is a few words or a small number, such as "service_account" or "3600".
	wordsShape = lazy.Regexp(`^[A-Za-z][a-z]{0,14}([ _-]?[A-Z][a-z]{2,14}|[ _,-][a-z]{1,14}){0,2}\d?$|^[A-Z]{1,15}(_[A-Z]{1,15}){0,2}$|^\d{1,7}$`)
	// issuedShape is a token that its issuer marks as one, so that scanners can find it.
	issuedShape = lazy.Regexp(`^(gh[opsur]_|github_pat_|glpat-|xox[abp]-|sk-|[rs]k_(live|test)_|ntn_|lin_api_|hf_|npm_|cta_)[\w-]{20,}$`)
	switchShape = lazy.Regexp(`(?i)^(true|false|yes|no|on|off|none|null|0|1)$`)
)

func normalize(name string) string {
	name = strings.ToLower(wordBreak().ReplaceAllString(name, "${1}_${2}"))
	return strings.Trim(nonWord().ReplaceAllString(name, "_"), "_")
}

// isSecret judges a value by its name, and by its shape where the name leaves doubt.
func isSecret(name, value string) bool {
	if name == "PWD" && strings.HasPrefix(value, "/") { // the shell's working folder
		return false
	}
	name = normalize(name)
	switch {
	case issuedShape().MatchString(value) && isOpaque(value):
		return true
	case !secretWord().MatchString(name), switchShape().MatchString(value), isPath(value):
		return false
	case settingEnding().MatchString(name):
		return !isURL(value) && !strings.ContainsAny(value, "./") && looksGenerated(value)
	}
	return secretEnding().MatchString(name) || !wordsShape().MatchString(value)
}

func isURL(value string) bool { return urlShape().MatchString(value) }

// isWebhookName reports a URL whose last path segment is its credential.
func isWebhookName(name string) bool { return strings.Contains(normalize(name), "webhook") }

// isPath tells a file's path from a base64 key that happens to start with a slash.
func isPath(value string) bool {
	return pathShape().MatchString(value) && (value[0] != '/' || strings.Contains(value, ".") || !looksGenerated(value))
}

// looksGenerated reports a long value that changes between letters and digits,
// or into upper case, more often than words do.
func looksGenerated(value string) bool {
	changes := 0
	for i := 1; i < len(value); i++ {
		before, c := value[i-1], value[i]
		if before >= 'a' && before <= 'z' && c >= 'A' && c <= 'Z' || isDigit(before) != isDigit(c) {
			changes++
		}
	}
	return len(value) >= 16 && changes*5 >= len(value) && !strings.Contains(value, "@")
}

// isOpaque reports a generated value in both cases, which a UUID, a hash or a slug is not.
func isOpaque(value string) bool {
	return looksGenerated(value) && strings.ToLower(value) != value && strings.ToUpper(value) != value
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }
