package config

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/connecta/connecta/adapters/httpapi"
	"github.com/connecta/connecta/domain/provider"
	"github.com/connecta/connecta/domain/settings"
)

const defaultMaxResponseBytes = 8 << 20

var (
	// apiKeys are only for an HTTP API. The first four each say that a connector is one.
	apiKeys = slices.Concat([]string{"baseUrl", "provider", "openapi", "tools"},
		[]string{"mode", "instructions", "testPath", "maxResponseBytes", "statuses", "encodedSlashes", "validateArgs"}, hatchKeys)
	mcpKeys = slices.Concat(stdioKeys, []string{"transport", "redirects", "versionNegotiation", "skills"})
)

func isAPI(n *node) bool {
	return slices.ContainsFunc(apiKeys[:4], func(key string) bool { return n.get(key) != nil })
}

// api reads a connector that is an HTTP API. A provider gives it its defaults.
func (l *loader) api(n *node, c *settings.Connector) {
	l.refuseKeys(n, mcpKeys, "is not for an HTTP API")
	p := l.apiProvider(n)
	if p == nil {
		return
	}
	mode := l.mode(n, p)
	c.API = &settings.API{
		Provider: n.get("provider").str(), Mode: n.get("mode").str(), KeyPrefixes: mode.KeyPrefixes,
		MaxResponseBytes: cmp.Or(p.MaxResponseBytes, defaultMaxResponseBytes), Statuses: p.Statuses,
		EncodedSlashes: n.get("encodedSlashes").boolOr(p.EncodedSlashes), Unchecked: !n.get("validateArgs").boolOr(true),
	}
	n.get("maxResponseBytes").setInt(&c.API.MaxResponseBytes)
	for _, meaning := range n.get("statuses").entries() {
		status, _ := strconv.Atoi(meaning.key)
		if c.API.Statuses == nil {
			c.API.Statuses = map[int]string{}
		}
		c.API.Statuses[status] = meaning.text
	}
	c.Title, c.Description = cmp.Or(c.Title, p.Title), cmp.Or(c.Description, p.Description)
	if c.Guide != nil {
		l.refuseKeys(n, []string{"instructions"}, "adds to the provider's guide, which usageGuide replaces; keep one")
	} else if guide := p.GuideFor(c.API.Mode, n.get("instructions").str()); guide.Content != "" {
		c.Guide = guide
	}
	if n.get("callAdmission") == nil {
		c.Admission = admissionOf(cmp.Or(mode.Budget, p.Budget))
	}

	c.Remote = &settings.Remote{URL: p.BaseURL}
	owned := l.apiAuth(n, c, p)
	c.Remote.Headers = l.apiHeaders(n.get("headers"), p, owned)
	l.baseURL(n, c)
	c.API.Hatch = l.hatch(n, p)
	c.API.Tools = l.declaredTools(n.get("tools"), c, owned)
	c.API.TestPath = cmp.Or(l.plainPath(n.get("testPath"), c.API), p.TestPath, simplestRead(n.get("tools")))
	if c.API.Hatch == nil && n.get("tools") == nil && !hasFault(n) {
		l.fail(n, "needs tools, openapi or provider")
	}
	for _, name := range n.get("onlyTools").items() {
		l.checkTool(name, name.text, c)
	}
}

// apiProvider returns an empty one for a connector that names none, and nil for a fault.
func (l *loader) apiProvider(n *node) *provider.Provider {
	name := n.get("provider")
	if name == nil {
		l.refuseKeys(n, []string{"mode", "instructions"}, "needs provider")
		return new(provider.Provider)
	}
	p := provider.Named(name.str())
	if known := provider.Names(); p == nil {
		l.fail(name, "unknown provider%s", cmp.Or(l.suggest(name.str(), slices.Values(known)), "; the providers are "+strings.Join(known, ", ")))
	}
	return p
}

func (l *loader) mode(n *node, p *provider.Provider) provider.Mode {
	name, known := n.get("mode"), strings.Join(slices.Sorted(maps.Keys(p.Modes)), " or ")
	mode, exists := p.Modes[name.str()]
	switch {
	case exists, n.get("provider") == nil:
	case known == "":
		l.fail(name, "this provider has no modes")
	case name != nil:
		l.fail(name, "must be %s", known)
	case !hasFault(n):
		l.fail(n, "needs mode: %s", known)
	}
	return mode
}

func admissionOf(budget provider.Budget) *settings.CallAdmission {
	if budget == (provider.Budget{}) {
		return nil
	}
	admission := &settings.CallAdmission{MaxCalls: budget.MaxCalls, Window: budget.Window, MaxPartitions: defaultMaxPartitions}
	if budget.MaxConcurrency > 0 {
		admission.Queue = defaultCallQueue
		admission.Queue.Concurrency = budget.MaxConcurrency
	}
	return admission
}

// apiHeaders lays the file's headers over a provider's. An API, unlike an MCP
// server, may be told what to answer in.
func (l *loader) apiHeaders(section *node, p *provider.Provider, seen nameSet) map[string]string {
	var headers map[string]string
	for _, n := range section.entries() {
		l.header(n, false, seen, strings.EqualFold(n.key, "accept"), &headers)
	}
	for name, value := range p.Headers {
		if !seen[strings.ToLower(name)] {
			seen[strings.ToLower(name)] = true
			put(&headers, name, value)
		}
	}
	return headers
}

func (l *loader) baseURL(n *node, c *settings.Connector) {
	given := n.get("baseUrl")
	if given == nil && c.Remote.URL == "" && !hasFault(n) {
		l.fail(n, "needs baseUrl, the only address to which its requests and credential go")
	}
	u := l.httpURL(given)
	if u == nil {
		return
	}
	c.Remote.URL = strings.TrimSuffix(given.trimmed(), "/")
	switch objection := httpapi.CheckPath(cmp.Or(u.EscapedPath(), "/"), true); {
	case strings.ContainsAny(given.text, "?#"):
		l.fail(given, "must not have a query or a fragment")
	case objection != "":
		l.fail(given, "its path %s", objection)
	case isExposed(u) && (c.API.Provider != "" || c.OAuth != nil || c.API.Delegation != nil):
		l.fail(given, "must be https://, unless it is on loopback")
	default:
		l.checkExposure(n, given, u)
	}
}

func (l *loader) checkExposure(n, address *node, u *url.URL) {
	l.checkSecretsInClear(n, address, u, n.get("auth") != nil)
}

// plainPath reads a path under the base URL that takes no argument.
func (l *loader) plainPath(n *node, api *settings.API) string {
	if objection := httpapi.CheckPath(n.str(), api.EncodedSlashes); objection != "" {
		l.fail(n, "the path %s", objection)
	} else if strings.ContainsAny(n.text, "{}") {
		l.fail(n, "must be a path without {arguments}")
	}
	return n.str()
}

// checkTool fails n if it names a tool that an API cannot have. An MCP server's
// tools are not known until it lists them.
func (l *loader) checkTool(n *node, name string, c *settings.Connector) {
	if c == nil || c.API == nil {
		return
	}
	if known := c.API.ToolNames(); !slices.Contains(known, name) && !slices.Contains(known, "") && len(known) > 0 {
		l.fail(n, "connector %s has no tool %q%s", c.ID, shown(name), l.suggest(name, slices.Values(known)))
	}
}
