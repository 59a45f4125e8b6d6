package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httputil"
	"net/url"
	"sync"
)

func runRelay(ctx context.Context, args []string, out io.Writer) error {
	flags := newFlags()
	listen := flags.String("listen", anyPort, "the loopback `address` to serve")
	identity := tlsFlag(flags)
	to := flags.String("to", "", "the downstream's `URL`")
	if err := parse(flags, args, 0); err != nil {
		return err
	}
	target, err := loopbackURL(*to)
	if err != nil {
		return err
	}
	return serve(ctx, *listen, *identity, newRelay(target), out)
}

// newRelay is the yardstick: a well-tuned reverse proxy that reads no MCP,
// checks no token and records nothing.
func newRelay(target *url.URL) http.Handler {
	origin := &url.URL{Scheme: target.Scheme, Host: target.Host}
	proxy := &httputil.ReverseProxy{
		Rewrite:    func(r *httputil.ProxyRequest) { r.SetURL(origin) },
		Transport:  &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true},
		BufferPool: &buffers{sync.Pool{New: func() any { return new(copyBuffer) }}},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any gateway holds the whole request before it sends it on.
		if body, ok := readBody(w, r); ok {
			r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			proxy.ServeHTTP(w, r)
		}
	})
}

type copyBuffer [32 << 10]byte

type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte       { return b.pool.Get().(*copyBuffer)[:] }
func (b *buffers) Put(buffer []byte) { b.pool.Put((*copyBuffer)(buffer)) }
