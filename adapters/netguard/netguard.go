// Package netguard fetches URLs that a downstream server or a client named, so
// that neither can aim the gateway at the network that it runs in.
//
// The address is checked as the socket connects, so a name cannot resolve one
// way for the check and another for the request. Behind an environment proxy
// the gateway dials only the proxy: the name must then resolve here, to public
// addresses alone, and what the proxy resolves it to is the proxy's to police.
package netguard

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"syscall"
	"time"

	"github.com/connecta/connecta/domain/access"
)

// ErrRefused is in the error of a request that was never sent because of
// where it was going.
var ErrRefused = errors.New("the URL is not a public HTTPS address")

// Options say what a client may fetch. The zero value allows public HTTPS only.
type Options struct {
	// Trusted holds URLs that the operator wrote. Their origins are not checked.
	Trusted []string
	// AllowLoopback adds this machine, over HTTP too.
	AllowLoopback bool
	// MaxBytes bounds a response's body, 256 KiB by default. Reading past it
	// fails with *http.MaxBytesError.
	MaxBytes int64
	// Timeout bounds a whole exchange, 10 seconds by default.
	Timeout time.Duration
}

// Client returns a client that sends each request once, on a connection of its
// own, and returns a redirect as the response. It is cheap and needs no closing.
func Client(o Options) *http.Client {
	return &http.Client{
		Transport:     guard{o, http.ProxyFromEnvironment, net.DefaultResolver.LookupNetIP},
		Timeout:       cmp.Or(o.Timeout, 10*time.Second),
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// Check returns ErrRefused for a URL that its text alone rules out.
func (o Options) Check(rawURL string) error {
	u, err := url.Parse(rawURL)
	if err != nil || u.User != nil || u.Fragment != "" || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return ErrRefused
	}
	if o.trusts(rawURL) || o.AllowLoopback && isLoopbackHost(u.Hostname()) {
		return nil
	}
	addr, err := netip.ParseAddr(u.Hostname())
	if u.Scheme != "https" || isLoopbackHost(u.Hostname()) || err == nil && !IsPublic(addr) {
		return ErrRefused
	}
	return nil
}

func (o Options) trusts(rawURL string) bool {
	return slices.ContainsFunc(o.Trusted, func(trusted string) bool { return access.SameOrigin(trusted, rawURL) })
}

// checkDial is a net.Dialer's Control, which runs before each connect.
func (o Options) checkDial(_, address string, _ syscall.RawConn) error {
	to, err := netip.ParseAddrPort(address)
	if err == nil && (IsPublic(to.Addr()) || o.AllowLoopback && to.Addr().Unmap().IsLoopback()) {
		return nil
	}
	return ErrRefused
}

type guard struct {
	Options
	proxy  func(*http.Request) (*url.URL, error)
	lookUp func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

func (g guard) RoundTrip(r *http.Request) (*http.Response, error) {
	transport, err := g.route(r)
	if err != nil {
		if r.Body != nil {
			r.Body.Close()
		}
		return nil, err
	}
	response, err := transport.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, cmp.Or(g.MaxBytes, 256<<10))
	}
	return response, err
}

func (g guard) route(r *http.Request) (*http.Transport, error) {
	if err := g.Check(r.URL.String()); err != nil {
		return nil, err
	}
	proxy, err := g.proxy(r)
	switch {
	case err != nil:
		return nil, err
	case g.trusts(r.URL.String()):
		return transport(proxy, nil), nil
	case proxy == nil || isLoopbackHost(r.URL.Hostname()):
		return transport(nil, g.checkDial), nil
	}
	addrs, err := g.lookUp(r.Context(), "ip", r.URL.Hostname())
	if err == nil && slices.ContainsFunc(addrs, func(addr netip.Addr) bool { return !IsPublic(addr) }) {
		err = ErrRefused
	}
	return transport(proxy, nil), err
}

// transport keeps no connection: net/http resends only on one that it reused.
func transport(proxy *url.URL, control func(string, string, syscall.RawConn) error) *http.Transport {
	return &http.Transport{
		Proxy:                  http.ProxyURL(proxy),
		DialContext:            (&net.Dialer{Control: control, Timeout: 10 * time.Second}).DialContext,
		TLSHandshakeTimeout:    10 * time.Second,
		DisableKeepAlives:      true,
		MaxResponseHeaderBytes: 64 << 10,
	}
}
