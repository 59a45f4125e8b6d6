package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"
)

const (
	anyPort      = "127.0.0.1:0"
	maxBodyBytes = 32 << 20
)

// loopback returns host:port as an address to dial or listen on, if it is on
// this machine. No name is ever resolved.
func loopback(hostPort string) (string, error) {
	if host, port, err := net.SplitHostPort(hostPort); err == nil && host == "localhost" {
		hostPort = "127.0.0.1:" + port
	}
	address, err := netip.ParseAddrPort(hostPort)
	if err != nil || !address.Addr().IsLoopback() {
		return "", fmt.Errorf("%q is not a loopback address with a port", hostPort)
	}
	return hostPort, nil
}

func loopbackURL(raw string) (*url.URL, error) {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, fmt.Errorf("%q is not an HTTP URL", raw)
	}
	parsed.Host, err = loopback(parsed.Host)
	return parsed, err
}

func originOf(mcpURL string) string { return strings.TrimSuffix(mcpURL, "/mcp") }

func tlsFlag(flags *flag.FlagSet) *string {
	return flags.String("tls", "", "serve TLS, with the certificate and key in this PEM `file`")
}

// serve prints the server's MCP URL, then answers until ctx ends.
func serve(ctx context.Context, listen, identity string, handler http.Handler, out io.Writer) error {
	address, err := loopback(listen)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if identity == "" {
		fmt.Fprintf(out, "http://%s/mcp\n", listener.Addr())
		err = server.Serve(listener)
	} else {
		fmt.Fprintf(out, "https://%s/mcp\n", listener.Addr())
		err = server.ServeTLS(listener, identity, identity)
	}
	if !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// readBody reads a request's body whole, or answers the request and returns false.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, bool) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
	}
	return body, err == nil
}
