package config

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"strconv"
	"strings"

	"github.com/connecta/connecta/adapters/netguard"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/lazy"
)

const wantListenAddress = "must be HOST:PORT, such as 127.0.0.1:8787"

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func isListenAddress(address string) bool {
	host, port, err := net.SplitHostPort(address)
	return err == nil && isPort(port) && !strings.ContainsAny(host, "/ \t")
}

func isPort(port string) bool {
	_, err := strconv.ParseUint(port, 10, 16)
	return err == nil
}

// parseHTTP returns nil for anything but an absolute HTTP(S) URL.
func parseHTTP(text string) *url.URL {
	u, err := url.Parse(strings.TrimSpace(text))
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || !isPort(portOf(u)) {
		return nil
	}
	return u
}

func portOf(u *url.URL) string { return cmp.Or(u.Port(), defaultPorts[u.Scheme]) }

// origin spells u's origin as a browser sends it.
func origin(u *url.URL) string {
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":"+defaultPorts[u.Scheme])
}

func (l *loader) httpURL(n *node) *url.URL {
	u := parseHTTP(n.str())
	switch {
	case u == nil:
		l.fail(n, "must be an absolute http:// or https:// URL")
	case u.User != nil:
		l.fail(n, "must not hold a user name or password")
		return nil
	}
	return u
}

// issuer keeps its spelling, since tokens and metadata must match it exactly.
func (l *loader) issuer(n *node) string {
	switch u := l.httpURL(n); {
	case u == nil:
	case isExposed(u):
		l.fail(n, "must be https://, unless it is on loopback")
	case strings.ContainsAny(n.text, "?#"):
		l.fail(n, "must not have a query or a fragment")
	case strings.Contains(u.Path, "/.well-known/"):
		l.fail(n, "must be the issuer itself, without the /.well-known/ part")
	}
	return n.trimmed()
}

// isExposed says that requests to u cross the network unencrypted.
func isExposed(u *url.URL) bool {
	return u != nil && u.Scheme == "http" && !access.IsLoopbackName(u.Hostname())
}

// crossesInternet says that requests to u may leave the private network, unencrypted.
func crossesInternet(u *url.URL) bool {
	if !isExposed(u) {
		return false
	}
	if address, err := netip.ParseAddr(u.Hostname()); err == nil {
		return netguard.IsPublic(address)
	}
	return !privateName().MatchString(u.Hostname())
}

// privateName matches the hosts that public DNS does not have.
var privateName = lazy.Regexp(`(?i)^[^.]+$|\.(internal|local|localhost|localdomain|lan|home\.arpa|svc|test)\.?$`)

// checkSecretsInClear refuses to send a section's secrets across the internet
// unencrypted, unless its requireHttps is false, and warns of any other network.
func (l *loader) checkSecretsInClear(section, address *node, u *url.URL, hasSecrets bool) {
	switch required := section.get("requireHttps"); {
	case !isExposed(u):
	case required.boolOr(false):
		l.fail(address, "must be https://, because requireHttps is set")
	case hasSecrets && required == nil && crossesInternet(u):
		l.fail(address, "must be https://, since secrets go to it; if the host is on a network that you trust, write requireHttps: false")
	case hasSecrets:
		l.warn(address, "is plain HTTP, so its secret headers cross the network unencrypted")
	}
}

func listensOnLoopback(listen string) bool {
	host, _, _ := net.SplitHostPort(listen)
	return access.IsLoopbackName(host)
}

// isOurs says whether target reaches the gateway that listens at listen and,
// when publicURL is set, is published there.
func isOurs(target, listen, publicURL string) bool {
	u := parseHTTP(target)
	if u == nil {
		return false
	}
	if public := parseHTTP(publicURL); public != nil && origin(public) == origin(u) &&
		(strings.HasPrefix(u.Path+"/", "/mcp/") || strings.HasPrefix(u.Path, "/agent/")) {
		return true
	}
	host, port, _ := net.SplitHostPort(listen)
	return port == portOf(u) && (strings.EqualFold(host, u.Hostname()) || isLocalhost(host) && isLocalhost(u.Hostname()))
}

// isLocalhost covers the spellings by which this machine reaches itself.
func isLocalhost(host string) bool {
	switch strings.ToLower(host) {
	case "", "localhost", "127.0.0.1", "::1", "0.0.0.0", "::":
		return true
	}
	return false
}
