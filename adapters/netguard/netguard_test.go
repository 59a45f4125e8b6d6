package netguard

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyOrdinaryAddressesArePublic(t *testing.T) {
	for want, addrs := range map[bool]string{
		true: `1.2.3.4 100.63.255.255 100.128.0.0 172.15.255.255 172.32.0.0 223.255.255.255
			2600::1 2001:200::1 ::ffff:1.2.3.4 64:ff9b::1.2.3.4`,
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.0 100.127.255.255 127.0.0.1 127.9.9.9 169.254.1.1 172.16.0.1
			172.31.255.255 192.0.0.8 192.0.2.1 192.168.1.1 198.19.0.1 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1
			255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 2600::1%eth0 fc00::1 fd00::1 fec0::1 ff02::1 100::1 2001:db8::1
			::ffff:127.0.0.1 ::ffff:10.0.0.1 ::10.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::10.0.0.1 64:ff9b::127.0.0.1
			64:ff9b:1::1 2002:a00:1::1 2001:0:102:304::1`,
	} {
		for addr := range strings.FieldsSeq(addrs) {
			if got := IsPublic(netip.MustParseAddr(addr)); got != want {
				t.Errorf("IsPublic(%s) = %v", addr, got)
			}
		}
	}
}

func TestCheckReadsOnlyTheURL(t *testing.T) {
	own, loopback := Options{Trusted: []string{"http://Wiki.internal/mcp"}}, Options{AllowLoopback: true}
	for _, c := range []struct {
		Options
		allowed, refused string
	}{
		{Options{}, "https://a.example/x?y https://1.2.3.4:8443", `http://a.example https://u:p@a.example https://a.example/#f
			https://localhost https://A.LocalHost. https://127.0.0.1 https://[::1] https://10.0.0.1 https://[::ffff:10.0.0.1]
			file:///x javascript:x //a.example /x https:// https://%`},
		{own, "http://wiki.internal:80/token https://a.example", "http://wiki.internal:81 http://u@wiki.internal http://localhost"},
		{loopback, "http://localhost:1 http://[::1]:1 https://a.example", "http://a.example https://10.0.0.1 ftp://localhost"},
	} {
		for u := range strings.FieldsSeq(c.allowed) {
			if err := c.Check(u); err != nil {
				t.Errorf("%+v refuses %s", c.Options, u)
			}
		}
		for u := range strings.FieldsSeq(c.refused) {
			if err := c.Check(u); !errors.Is(err, ErrRefused) {
				t.Errorf("%+v allows %s", c.Options, u)
			}
		}
	}
}

// listen returns a loopback server's URL and how many requests reached it.
func listen(t *testing.T, handler http.HandlerFunc) (string, *atomic.Int32) {
	var hits atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { hits.Add(1); handler(w, r) }))
	t.Cleanup(server.Close)
	return server.URL, &hits
}

func get(client *http.Client, u string) (int, error) {
	response, err := client.Get(u)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.ReadAll(response.Body)
	return response.StatusCode, err
}

func TestLoopbackIsDialledOnlyWhenAllowed(t *testing.T) {
	u, hits := listen(t, func(http.ResponseWriter, *http.Request) {})
	pastCheck := &http.Client{Transport: transport(nil, Options{}.checkDial)}
	for _, client := range []*http.Client{Client(Options{}), pastCheck} {
		for _, u := range []string{u, strings.Replace(u, "127.0.0.1", "localhost", 1)} {
			if _, err := get(client, u); !errors.Is(err, ErrRefused) || hits.Load() != 0 {
				t.Errorf("%s: %v after %d requests", u, err, hits.Load())
			}
		}
	}
	for _, o := range []Options{{AllowLoopback: true}, {Trusted: []string{u + "/mcp"}}} {
		if status, err := get(Client(o), u); status != http.StatusOK {
			t.Errorf("%+v: %d, %v", o, status, err)
		}
	}
}

func TestAnExchangeIsBounded(t *testing.T) {
	u, hits := listen(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/", http.StatusTemporaryRedirect)
		case "/slow":
			<-r.Context().Done()
		default:
			_, _ = w.Write(make([]byte, 1001))
		}
	})
	client := Client(Options{AllowLoopback: true, MaxBytes: 1000})
	if status, _ := get(client, u+"/moved"); status != http.StatusTemporaryRedirect || hits.Load() != 1 {
		t.Errorf("a redirect gave %d after %d requests", status, hits.Load())
	}
	if _, err := get(client, u); !errors.As(err, new(*http.MaxBytesError)) {
		t.Errorf("a large body gave %v", err)
	}
	if _, err := get(Client(Options{AllowLoopback: true, Timeout: 20 * time.Millisecond}), u+"/slow"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a slow server gave %v", err)
	}
}

func TestAProxyIsAskedOnlyForNamesThatResolveToPublicAddresses(t *testing.T) {
	address, hits := listen(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
	proxy, _ := url.Parse(address)
	for _, c := range []struct {
		second string
		asked  int32
	}{{"10.0.0.1", 0}, {"2600::1", 1}} {
		lookUp := func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("1.2.3.4"), netip.MustParseAddr(c.second)}, nil
		}
		_, err := get(&http.Client{Transport: guard{proxy: http.ProxyURL(proxy), lookUp: lookUp}}, "https://a.example")
		if hits.Load() != c.asked || errors.Is(err, ErrRefused) != (c.asked == 0) {
			t.Errorf("with %s: %v after %d requests to the proxy", c.second, err, hits.Load())
		}
	}
}
