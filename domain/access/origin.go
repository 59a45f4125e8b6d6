package access

import (
	"cmp"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"unicode"
)

// AllowsOrigin reports whether a page of the origin may call the gateway.
func (r *Rules) AllowsOrigin(origin string) bool {
	if r.AllowedOrigins != nil {
		return slices.Contains(r.AllowedOrigins, "*") || slices.Contains(r.AllowedOrigins, origin)
	}
	u, err := url.Parse(origin)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || originOf(origin) != origin {
		return false
	}
	return SameOrigin(origin, r.PublicOrigin) || IsLoopback(u.Host)
}

// AllowsHost guards a loopback listener against DNS rebinding, where a page
// reaches it under the attacker's own host name.
func (r *Rules) AllowsHost(host string) bool {
	if IsLoopback(host) {
		return true
	}
	public, err := url.Parse(r.PublicOrigin)
	return err == nil && public.Host != "" && strings.EqualFold(hostname(host), public.Hostname())
}

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// SameOrigin reports whether two HTTP URLs share a scheme, host and port.
func SameOrigin(a, b string) bool {
	first := canonicalOrigin(a)
	return first != "" && first == canonicalOrigin(b)
}

func canonicalOrigin(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || defaultPorts[u.Scheme] == "" {
		return ""
	}
	return u.Scheme + " " + strings.Map(lowerASCII, u.Hostname()) + " " + cmp.Or(u.Port(), defaultPorts[u.Scheme])
}

// lowerASCII leaves other letters alone: İ lowers to i, but names another host.
func lowerASCII(r rune) rune {
	if r > unicode.MaxASCII {
		return r
	}
	return unicode.ToLower(r)
}

// IsLoopback reports whether a host, with or without a port, is this machine.
func IsLoopback(host string) bool { return IsLoopbackName(hostname(host)) }

// IsLoopbackName is IsLoopback for a bare name or address. It asks no resolver:
// a name that means loopback today may not tomorrow.
func IsLoopbackName(name string) bool {
	if strings.EqualFold(name, "localhost") {
		return true
	}
	address, err := netip.ParseAddr(name)
	return err == nil && address.IsLoopback()
}

func hostname(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		return name
	}
	return strings.Trim(host, "[]")
}
