package redact

import (
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/lazy"
)

// A UUID or a hash looks the same as a key and as an id. A key that is missed
// leaks unseen and for good, while a masked id shows and can be excepted, so a
// random value counts as a key unless something says that it is an id.

var (
	// idEnding is a name, or the path segment before a value, that says what the value stands for.
	idEnding = lazy.Regexp(`(^|_)(d|id|ref|org|db|doc|app|env|rev|tag|raw|blob|tree|base|zone|site|team|user|host|root|home|dir|file|path|page|view|repo|name|hash)s?\d*$|` +
		`(uuid|udid|guid|[a-z]{4}id|account|address|board|branch|bucket|calendar|channel|checksum|cluster|collection|commit|contract|customer|database|dataset|deployment|digest|` +
		`directory|document|domain|endpoint|environment|fingerprint|folder|group|hostname|image|index|instance|model|organi[sz]ation|parent|project|region|repository|` +
		`revision|sha|sheet|space|store|subscription|table|tenant|username|vault|version|wallet|warehouse)(e?s)?\d*$`)
	// appID is what several services call their only key.
	appID = lazy.Regexp(`app_?id$`)

	tokenShape  = lazy.Regexp(`^[\w.:~+=-]+$|^[A-Za-z0-9+][A-Za-z0-9+/]{31,}$|^[A-Za-z0-9+/]{30,}==?$`)
	hexShape    = lazy.Regexp(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{16,}`)
	separator   = lazy.Regexp(`[^A-Za-z0-9]+`)
	plainPiece  = lazy.Regexp(`^\d{0,3}[A-Z]?[a-z]*\d{0,4}$|^[A-Z]*\d{0,4}$|^\d+[A-Z]?$`)
	mcpEndpoint = lazy.Regexp(`^https?://(mcp\.|[^?]*/(mcp|sse)(/|\?|$))`)
)

// looksRandom reports one token that is not made of words and numbers.
func looksRandom(value string) bool {
	if len(value) < 16 || !tokenShape().MatchString(value) || isPath(value) {
		return false
	}
	if hex := hexShape().FindString(value); hex != "" {
		return strings.ContainsAny(hex, "abcdefABCDEF")
	}
	rest := strings.Join(slices.DeleteFunc(separator().Split(value, -1), plainPiece().MatchString), "")
	// Names in camel case change case as often, but not for as long without a digit.
	return looksGenerated(rest) && (len(rest) >= 24 || strings.ContainsAny(rest, "0123456789"))
}

// guess collects a random value whose name does not call it secret.
func (c *collector) guess(name, value string) {
	switch name = normalize(name); {
	case !looksRandom(value):
	case appID().MatchString(name):
		c.ifAlone = append(c.ifAlone, value)
	case !idEnding().MatchString(name):
		c.likely = append(c.likely, value)
	}
}

// guessInURL looks at a URL's path and query. Where a connector is reached with
// no other credential, its address is the key, whatever its parts are called.
func (c *collector) guessInURL(address string, isEndpoint bool) {
	part := func(name, value string) {
		if value = unescapeURL(value); !isEndpoint {
			c.guess(name, value)
		} else if looksRandom(value) {
			c.ifAlone = append(c.ifAlone, value)
		}
	}
	segments := pathSegments(address)
	for i, segment := range segments {
		name := ""
		if i > 0 {
			name = segments[i-1]
		}
		part(name, segment)
	}
	for _, pair := range queryValue().FindAllStringSubmatch(address, -1) {
		part(pair[1], pair[2])
	}
}

func pathSegments(address string) []string {
	address, _, _ = strings.Cut(address, "?")
	segments := strings.Split(address, "/")
	return segments[min(len(segments), 3):] // past the scheme and the host
}
