package redact

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
)

const minPathKey = 24

var (
	// Patterns, not net/url, read these: a database URL may list several hosts
	// or hold an unescaped password, which that parser refuses.
	userinfo   = lazy.Regexp(`^[^/\s]*://([^/?\s:]*)(?::([^/\s]*))?@`)
	queryValue = lazy.Regexp(`[?&]([\w.-]+)=([^&#\s]+)`)
	// dsnPassword finds the password in "host=db password=x" and "Server=db;Pwd=x".
	dsnPassword = lazy.Regexp(`(?i)[;\s](?:password|pwd|accountkey|sharedaccesskey)=('[^']+'|"[^"]+"|[^;\s]+)`)
	// assignment matches --flag=value, NAME=value and "Header: value".
	assignment = lazy.Regexp(`(?s)^([\w.-]+)(?:=|:\s*)(.+)$`)
	// schemed splits "Bearer abc" into its scheme and its token.
	schemed  = lazy.Regexp(`(?i)^(bearer|basic|token|bot|oauth|digest|ssws|splunk|sso-key|[\w-]*(?:key|token))\s+(\S.*)$`)
	anyWord  = lazy.Regexp(`^([A-Za-z][\w-]*)\s+(\S.*)$`)
	pemArmor = lazy.Regexp(`-----[A-Z0-9 ]+-----`)
)

// OfConnector returns the set of the secrets that a connector's configuration
// sends, and of those that the vault or a grant has supplied to it.
func OfConnector(c settings.Connector, supplied []string) *Set {
	known, guessed := credentials(c, len(supplied) > 0)
	return Union(New(append(known, supplied...)), whole(guessed))
}

// credentials leaves out the public parts around a known secret, such as a
// scheme word or a host, because every run of one is blanked out of results.
func credentials(c settings.Connector, hasOthers bool) (known, guessed []string) {
	var found collector
	if c.Remote != nil {
		for name, value := range c.Remote.Headers {
			found.named(name, value)
		}
		// The file calls these headers plain, and is believed if there is a credential.
		found.ifAlone, found.likely = append(found.ifAlone, found.likely...), nil
		for name, value := range c.Remote.AuthHeaders {
			found.secret(name, value)
		}
		found.url(c.Remote.URL, true)
	}
	if c.Stdio != nil {
		for name, value := range c.Stdio.Env {
			found.named(name, value)
		}
		found.arguments(c.Stdio.Args)
	}
	for name, value := range c.Variables {
		if isSecret(name, value) {
			found.named(name, value)
		}
	}
	stated := cmp.Or(c.Redact, new(settings.Redact))
	found.known = without(found.known, stated.Never)
	if !hasOthers && len(found.known) == 0 && c.Credential == nil && (c.OAuth == nil || c.OAuth.Implied) && c.Delegation() == nil {
		found.likely = append(found.likely, found.ifAlone...)
	}
	for _, value := range stated.Always {
		found.add(value)
	}
	return found.known, without(found.likely, slices.Concat(found.known, stated.Never))
}

// without returns the distinct values that are no part of any of the others.
func without(values, others []string) []string {
	slices.Sort(values)
	return slices.DeleteFunc(slices.Compact(values), func(value string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return strings.Contains(other, value) })
	})
}

type collector struct {
	known []string
	// These only look like keys. The second are ids if there is another credential.
	likely, ifAlone []string
}

func (c *collector) add(value string) {
	if value = strings.TrimSpace(value); value != "" {
		c.known = append(c.known, value)
	}
}

func (c *collector) arguments(args []string) {
	for i, arg := range args {
		flag := ""
		if i > 0 && strings.HasPrefix(args[i-1], "-") && !strings.Contains(args[i-1], "=") && !strings.HasPrefix(arg, "--") {
			flag = args[i-1]
		}
		guesses := len(c.likely)
		c.named(flag, arg)
		if parts := assignment().FindStringSubmatch(arg); parts != nil && !strings.HasPrefix(parts[2], "//") {
			c.assigned(parts[1], parts[2], guesses)
			// --env=NAME=value and --header=Name:value hold a second assignment.
			if inner := assignment().FindStringSubmatch(parts[2]); inner != nil && strings.HasPrefix(arg, "-") {
				c.assigned(inner[1], inner[2], guesses)
			}
		}
	}
}

// assigned is named for the value inside an argument. Its name says more than
// the whole did, so the guesses past those made before the argument are dropped.
func (c *collector) assigned(name, value string, guesses int) {
	if looksRandom(value) {
		c.likely = c.likely[:guesses]
	}
	c.named(name, value)
}

// named collects what is secret in a value that its name alone describes.
func (c *collector) named(name, value string) {
	value = strings.TrimSpace(value)
	if document, err := rawjson.Parse([]byte(value)); err == nil && len(document.Children()) > 0 {
		c.document(name, document)
		return
	}
	passwords := dsnPassword().FindAllStringSubmatch(";"+value, -1)
	for _, match := range passwords {
		c.add(strings.Trim(match[1], `'"`))
	}
	switch {
	case isURL(value):
		c.url(value, mcpEndpoint().MatchString(value))
		if isWebhookName(name) {
			c.add(value[strings.LastIndexByte(value, '/')+1:])
		}
	case len(passwords) == 0 && isSecret(name, value):
		c.secret(name, value)
	default:
		c.guess(name, value)
	}
}

// document collects from JSON, such as a map of headers or a service account.
func (c *collector) document(name string, v rawjson.Value) {
	if v.Kind() == rawjson.String {
		c.named(name, v.Text())
	}
	for _, child := range v.Children() {
		if v.Kind() == rawjson.Object {
			name = child.Name()
		}
		c.document(name, child)
	}
}

func (c *collector) url(address string, isEndpoint bool) {
	if parts := userinfo().FindStringSubmatch(address); parts != nil {
		// Only on the web does a user name with no password serve as a token.
		if strings.HasPrefix(address, "http") {
			c.login(parts[1], parts[2])
			c.login(unescapeURL(parts[1]), unescapeURL(parts[2]))
		} else {
			c.add(parts[2])
			c.add(unescapeURL(parts[2]))
		}
	}
	c.pathKeys(address)
	c.guessInURL(address, isEndpoint)
	for _, pair := range queryValue().FindAllStringSubmatch(address, -1) {
		if value := unescapeURL(pair[2]); isSecret(pair[1], value) {
			c.add(pair[2])
			c.add(value)
		}
	}
}

// pathKeys collects the key that some hosted MCP servers put in their path.
// In any other URL, such a segment is more often a document's id.
func (c *collector) pathKeys(address string) {
	segments := pathSegments(address)
	if !slices.Contains(segments, "mcp") && !slices.Contains(segments, "sse") {
		return
	}
	for _, segment := range segments {
		if key := unescapeURL(segment); len(key) >= minPathKey && isOpaque(key) {
			c.add(key)
		}
	}
}

func unescapeURL(text string) string { return string(percent.undo(nil, []byte(text))) }

// login collects a password. Some services take the key as the user name and a
// filler as the password; any other user name is ordinary data, such as an email.
func (c *collector) login(user, password string) {
	isFiller := len(password) <= 1 || password == "x-oauth-basic" || password == "api_token"
	if isFiller || looksGenerated(user) {
		c.add(user)
	}
	if !isFiller {
		c.add(password)
	}
}

// secret collects a value known to be secret, less its public framing.
func (c *collector) secret(name, value string) {
	name, value = strings.ToLower(name), strings.TrimSpace(value)
	parts := schemed().FindStringSubmatch(value)
	if parts == nil && strings.HasSuffix(name, "authorization") {
		parts = anyWord().FindStringSubmatch(value)
	}
	switch {
	case strings.Contains(name, "cookie") && strings.Contains(value, "="):
		c.cookies(value)
	case pemArmor().MatchString(value):
		for _, body := range pemArmor().Split(value, -1) {
			c.add(body)
		}
	case parts != nil:
		c.token(parts[1], parts[2])
	case strings.EqualFold(value, "bearer"): // its token's variable is empty
	default:
		c.add(value)
	}
}

func (c *collector) token(scheme, token string) {
	c.add(strings.TrimPrefix(token, "token="))
	if decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(token, "=")); err == nil && strings.EqualFold(scheme, "basic") {
		user, password, _ := strings.Cut(string(decoded), ":")
		c.login(user, password)
	}
}

func (c *collector) cookies(header string) {
	for cookie := range strings.SplitSeq(header, ";") {
		// A short cookie with a plain name is a preference, and no cause for a warning.
		if name, value, _ := strings.Cut(cookie, "="); len(value) >= runLength || isSecret(name, value) {
			c.add(strings.Trim(value, `"`))
		}
	}
}

// Secret lists what to redact of a secret from the vault: all of it, or of a
// Basic login its encoding and whichever part is not ordinary data.
func Secret(secret string, basic bool) []string {
	var found collector
	if user, password, isLogin := strings.Cut(secret, ":"); basic && isLogin {
		found.add(base64.StdEncoding.EncodeToString([]byte(secret)))
		found.login(user, password)
	} else {
		found.add(secret)
	}
	return found.known
}
