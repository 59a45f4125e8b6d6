// Package access decides who is admitted where, and which tools they reach,
// from the configuration as the log records it.
package access

import (
	"encoding/json"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/settings"
)

// Stream holds the configurations that were applied, as TypeApplied events.
const (
	Stream      = "deployment"
	TypeApplied = "deployment.applied"
)

// Deployment is the part of a configuration that the log may hold. It is an
// allow-list, because people put keys in arguments, variables and URLs.
type Deployment struct {
	ServerName     string      `json:"serverName"`
	ServerVersion  string      `json:"serverVersion,omitempty"`
	PublicOrigin   string      `json:"publicOrigin,omitempty"`
	AllowedOrigins []string    `json:"allowedOrigins,omitzero"`
	Open           bool        `json:"open,omitzero"`
	People         []Person    `json:"people,omitempty"`
	Providers      []Provider  `json:"providers,omitempty"`
	Agents         []string    `json:"agents,omitempty"`
	Maintainers    []string    `json:"maintainers,omitempty"`
	Auditors       []string    `json:"auditors,omitempty"`
	ReadOnly       bool        `json:"readOnly,omitzero"`
	RetentionDays  int         `json:"retentionDays,omitzero"`
	Pools          []Pool      `json:"pools,omitempty"`
	Connectors     []Connector `json:"connectors"`
}

// EventType implements event.Fact.
func (Deployment) EventType() (string, int) { return TypeApplied, 2 }

// Person is a caller with a bearer token.
type Person struct {
	Name        string `json:"name"`
	TokenDigest string `json:"tokenDigest"`
}

// Provider vouches for people. Its issuer is their namespace.
type Provider struct {
	Kind           settings.ProviderKind `json:"kind"`
	Issuer         string                `json:"issuer"`
	AllowedDomains []string              `json:"allowedDomains,omitempty"`
}

// Pool is a named set of tools and members.
type Pool struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Tools       []string `json:"tools"`
	Members     []string `json:"members"`
	ReadOnly    bool     `json:"readOnly,omitzero"`
	Native      bool     `json:"native,omitzero"`
	ExecuteCode bool     `json:"executeCode,omitzero"`
	Owner       string   `json:"owner,omitempty"`
}

// Connector is a downstream service, without its secrets.
type Connector struct {
	ID             string                      `json:"id"`
	Title          string                      `json:"title,omitempty"`
	Description    string                      `json:"description,omitempty"`
	ReadOnly       bool                        `json:"readOnly,omitzero"`
	OnlyTools      []string                    `json:"onlyTools,omitzero"`
	PinTools       bool                        `json:"pinTools,omitzero"`
	Classification map[string]catalog.Override `json:"classification,omitempty"`

	// Auth is headers, credential, oauth or workspace, and empty when none is declared.
	Auth string `json:"auth,omitempty"`
	// Personal gives each person a credential of their own, and PerCaller each caller a child.
	Personal  bool `json:"personal,omitzero"`
	PerCaller bool `json:"perCaller,omitzero"`

	Executable string   `json:"executable,omitempty"`
	Variables  []string `json:"variables,omitempty"`
	Origin     string   `json:"origin,omitempty"`
	Headers    []string `json:"headers,omitempty"`

	// API is nil for an MCP server, and Workspace without delegation.
	API       *API       `json:"api,omitzero"`
	Workspace *Workspace `json:"workspace,omitzero"`

	// Connection is a keyed digest of how the server is reached: a catalog holds
	// only for the connection that listed it. Definition covers every setting.
	Connection string `json:"connection"`
	Definition string `json:"definition"`
}

// API is what makes a connector an HTTP API. Paths and where a description
// comes from are left out, like the rest of a URL.
type API struct {
	Provider string `json:"provider,omitempty"`
	Mode     string `json:"mode,omitempty"`
	// Tools are the names of the declared tools.
	Tools      []string                    `json:"tools,omitempty"`
	Hatch      bool                        `json:"hatch,omitzero"`
	Operations map[string]settings.Verdict `json:"operations,omitempty"`
}

// Describe returns what the log records of a configuration.
func Describe(config settings.Config, ring *keys.Ring) Deployment {
	d := Deployment{
		ServerName:     config.Server.Name,
		ServerVersion:  config.Server.Version,
		PublicOrigin:   originOf(config.PublicURL),
		AllowedOrigins: config.AllowedOrigins,
		Open:           config.Open,
		Agents:         config.Agents,
		Maintainers:    config.Maintainers,
		Auditors:       config.Auditors,
		ReadOnly:       config.ReadOnly,
		RetentionDays:  config.RetentionDays,
	}
	for _, p := range config.People {
		d.People = append(d.People, Person{p.Name, ring.Tokens.Digest([]byte(p.Token))})
	}
	for _, p := range config.Providers {
		d.Providers = append(d.Providers, Provider{p.Kind, p.Issuer, p.AllowedDomains})
	}
	for _, p := range config.Pools {
		d.Pools = append(d.Pools, Pool{p.Name, p.Description, p.Tools, p.Members, p.ReadOnly, p.Native, p.ExecuteCode || !p.Native, p.Owner})
	}
	for _, c := range config.Connectors {
		d.Connectors = append(d.Connectors, describeConnector(c, config.Classification[c.ID], ring.Connectors))
	}
	return d
}

func describeConnector(c settings.Connector, overrides map[string]string, digester *keys.Digester) Connector {
	connection := []any{c.Stdio, c.Remote, c.LegacyOnly, c.Personal, c.Credential, c.OAuth, c.Isolation}
	if c.API != nil {
		connection = append(connection, c.API)
	}
	if c.Redact != nil {
		connection = append(connection, c.Redact)
	}
	described := Connector{
		ID:             c.ID,
		Title:          c.Title,
		Description:    c.Description,
		ReadOnly:       c.ReadOnly,
		OnlyTools:      c.OnlyTools,
		PinTools:       c.PinTools,
		Classification: make(map[string]catalog.Override, len(overrides)),
		Auth:           authOf(c),
		Personal:       c.Personal,
		PerCaller:      c.Isolation.PerCaller,
		Connection:     digestOf(digester, connection),
		API:            describeAPI(c.API),
		Definition:     digestOf(digester, c),
	}
	for tool, override := range overrides {
		described.Classification[tool] = catalog.Override(override)
	}
	if c.Stdio != nil {
		described.Executable = executableName(c.Stdio.Command)
		described.Variables = slices.Sorted(maps.Keys(c.Stdio.Env))
	} else {
		described.Origin = originOf(c.Remote.URL)
		described.Headers = slices.AppendSeq(slices.Collect(maps.Keys(c.Remote.Headers)), maps.Keys(c.Remote.AuthHeaders))
		slices.Sort(described.Headers)
	}
	if d := c.Delegation(); d != nil {
		described.Workspace = &Workspace{d.Subject, d.Subjects}
	}
	return described
}

func describeAPI(api *settings.API) *API {
	if api == nil {
		return nil
	}
	described := &API{Provider: api.Provider, Mode: api.Mode, Hatch: api.Hatch != nil}
	for _, tool := range api.Tools {
		described.Tools = append(described.Tools, tool.Name)
	}
	if api.Hatch != nil {
		described.Operations = api.Hatch.Operations
	}
	return described
}

func authOf(c settings.Connector) string {
	switch {
	case c.Delegation() != nil:
		return "workspace"
	case c.Credential != nil:
		return "credential"
	case c.OAuth != nil && !c.OAuth.Implied:
		return "oauth"
	case c.Remote != nil && len(c.Remote.AuthHeaders) > 0:
		return "headers"
	}
	return ""
}

func digestOf(digester *keys.Digester, plainData any) string {
	encoded, _ := json.Marshal(plainData) // settings hold nothing without a JSON form
	return digester.Digest(encoded)
}

// executableName leaves out what looks like a whole command line in the wrong
// place, since that may hold a key.
func executableName(command string) string {
	name := filepath.Base(command)
	if strings.Contains(name, " ") || strings.Contains(command, " -") || strings.Contains(command, "://") {
		return ""
	}
	return name
}

func originOf(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host
}
