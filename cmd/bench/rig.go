package main

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	connectaPackage = "github.com/connecta/connecta/cmd/connecta"
	catalogsLimit   = time.Minute
)

// rig owns the processes and files of one run.
type rig struct {
	self, connecta, folder string
	// identity is the PEM file of those that serve TLS. It is all that the processes trust.
	identity string
	trust    *x509.CertPool
	servers  []server
}

// newRig builds connecta, unless it is given a binary.
func newRig(ctx context.Context, connecta string) (*rig, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "connecta-bench-")
	if err != nil {
		return nil, err
	}
	r := &rig{self: self, connecta: connecta, folder: folder, identity: filepath.Join(folder, "identity.pem")}
	if r.trust, err = writeIdentity(r.identity); err == nil && connecta == "" {
		r.connecta, err = build(ctx, folder)
	}
	if err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func build(ctx context.Context, folder string, flags ...string) (binary string, err error) {
	binary = filepath.Join(folder, "connecta.exe") // Windows needs the suffix, and others allow it
	fmt.Fprintln(os.Stderr, "building", binary)
	args := slices.Concat([]string{"build", "-o", binary}, flags, []string{connectaPackage})
	if output, err := exec.CommandContext(ctx, "go", args...).CombinedOutput(); err != nil {
		return "", fmt.Errorf("building connecta (run in its checkout, or pass -connecta): %w\n%s", err, output)
	}
	return binary, nil
}

func writeJSON(path string, value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o600)
}

func (r *rig) close() {
	for _, s := range slices.Backward(r.servers) {
		s.stop()
	}
	_ = os.RemoveAll(r.folder)
}

func (r *rig) start(ctx context.Context, binary string, args ...string) (server, error) {
	s, err := startServer(ctx, append(os.Environ(), "SSL_CERT_FILE="+r.identity), binary, args...)
	if err == nil {
		r.servers = append(r.servers, s)
	}
	return s, err
}

// gateway is a running connecta.
type gateway struct {
	server
	site
	bridge  func() *exec.Cmd
	token   string
	trust   *x509.CertPool
	started time.Time
}

func (g gateway) endpoint(path, era string) endpoint {
	return endpoint{url: g.url + path, headers: []string{"Authorization: Bearer " + g.token}, era: era, trust: g.trust, bridge: g.bridge}
}

func (r *rig) serve(ctx context.Context, at site) (g gateway, err error) {
	g = gateway{site: at, trust: r.trust, started: time.Now()}
	g.server, err = r.start(ctx, r.connecta, "serve", "--config", at.config, "--data", at.data, "--listen", anyPort)
	return g, err
}

// startGateway serves a configuration from a new data folder, which stopping it removes.
func (r *rig) startGateway(ctx context.Context, config object) (gateway, error) {
	folder, err := os.MkdirTemp(r.folder, "gateway-")
	if err != nil {
		return gateway{}, err
	}
	at := site{filepath.Join(folder, "connecta.json"), filepath.Join(folder, "data")}
	if err := writeConfig(at.config, config); err != nil {
		return gateway{}, err
	}
	g, err := r.serve(ctx, at)
	if err != nil {
		return g, err
	}
	stop := g.stop
	g.stop = func() { stop(); _ = os.RemoveAll(folder) }
	token, err := os.ReadFile(filepath.Join(at.data, "owner.token"))
	g.token = strings.TrimSpace(string(token))
	return g, err
}

// writeConfig keeps the gateway quiet, unless it has something to warn of.
func writeConfig(path string, config object) error {
	return writeJSON(path, with(config, "log", object{"level": "warn"}))
}

type searchPage struct {
	CatalogErrors []json.RawMessage
	Tools         []struct{ Address string }
	Total         int
}

func (c *client) search(query string, limit int) (searchPage, error) {
	call := toolCall("search_tools", fmt.Sprintf(`{"query":%s,"limit":%d}`, quote(query), limit))
	var result struct {
		IsError           bool
		Content           json.RawMessage
		StructuredContent *searchPage
	}
	if err := c.request(call, &result); err != nil {
		return searchPage{}, err
	}
	if result.IsError || result.StructuredContent == nil {
		return searchPage{}, fmt.Errorf("searching for %q: %.300s", query, result.Content)
	}
	return *result.StructuredContent, nil
}

// awaitTools browses until every catalog has loaded, and checks that no tool is missing.
func (g gateway) awaitTools(ctx context.Context, want int) error {
	c, err := connect(g.endpoint("", legacy))
	if err != nil {
		return err
	}
	defer c.close()
	ctx, cancel := context.WithTimeout(ctx, catalogsLimit)
	defer cancel()
	for {
		page, err := c.search("", 1)
		switch {
		case err != nil || page.Total == want:
			return err
		case len(page.CatalogErrors) == 0:
			return fmt.Errorf("the gateway lists %d tools of %d", page.Total, want)
		case pause(ctx, 100*time.Millisecond) != nil:
			return fmt.Errorf("%d catalogs did not load, such as %s", len(page.CatalogErrors), page.CatalogErrors[0])
		}
	}
}
