package web

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/settings"
)

// IsHTTPS reports whether the client's own connection is encrypted. Only a
// trusted proxy is believed about that.
func IsHTTPS(r *http.Request, config *settings.Config) bool {
	forwarded := r.Header["X-Forwarded-Proto"]
	if r.TLS != nil || forwarded == nil {
		return r.TLS != nil
	}
	first, _, _ := strings.Cut(forwarded[0], ",")
	return isProxy(addressOf(r.RemoteAddr), config) && strings.EqualFold(strings.TrimSpace(first), "https")
}

// ClientNetwork says where a request comes from, for sharing out room among those
// who have not signed in. One IPv6 client has a whole /64 to choose from.
func ClientNetwork(r *http.Request, config *settings.Config) netip.Prefix {
	client := addressOf(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")) {
		if !isProxy(client, config) {
			break
		}
		client = addressOf(strings.TrimSpace(hop))
	}
	network, _ := client.Prefix(min(client.BitLen(), 64))
	return network
}

// addressOf reads an address with or without its port. Anything else gives the zero one.
func addressOf(text string) netip.Addr {
	withPort, err := netip.ParseAddrPort(text)
	address := withPort.Addr()
	if err != nil {
		address, _ = netip.ParseAddr(text)
	}
	return address.Unmap().WithZone("")
}

func isProxy(address netip.Addr, config *settings.Config) bool {
	return slices.ContainsFunc(config.TrustedProxies, func(proxies netip.Prefix) bool { return proxies.Contains(address) })
}

// Origin returns where the gateway is reached, for links, audiences and
// same-origin checks: publicUrl's origin, or without one the request's own.
func Origin(r *http.Request, request *commands.Request) string {
	if origin := request.Rules.PublicOrigin; origin != "" {
		return origin
	}
	scheme := "http://"
	if IsHTTPS(r, request.Config) {
		scheme = "https://"
	}
	last := lastOrigin.Load()
	if last == nil || !strings.HasPrefix(*last, scheme) || (*last)[len(scheme):] != r.Host {
		last = new(scheme + r.Host)
		lastOrigin.Store(last)
	}
	return *last
}

// lastOrigin spares each call an allocation, since nearly all name the same host.
var lastOrigin atomic.Pointer[string]
