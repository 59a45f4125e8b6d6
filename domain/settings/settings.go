// Package settings is a checked configuration, with its defaults filled in.
//
// It holds secrets, so it never enters the log: access.Deployment is the part
// that does.
package settings

import (
	"net/netip"
	"time"
)

// DefaultListen is the address served when the file names none.
const DefaultListen = "127.0.0.1:8787"

// Config is one configuration file, or its equivalent built in code.
type Config struct {
	Listen    string
	PublicURL string
	// TLS is nil for cleartext. X-Forwarded-Proto and -For are believed from TrustedProxies alone.
	TLS            *TLS
	TrustedProxies []netip.Prefix
	// AllowedOrigins is nil for the default: PublicURL's origin and loopback.
	// A lone "*" allows every origin.
	AllowedOrigins []string
	DataDir        string
	// VaultKey is 32 bytes, or nil for a key made in DataDir.
	VaultKey []byte
	Storage  Storage
	// Rollback applies the configuration even if a shared log has superseded it.
	Rollback bool
	// RetentionDays is zero when calls are kept for ever.
	RetentionDays int
	Server        ServerInfo
	Branding      Branding

	Log Log
	// MetricsListen is an address that serves /metrics to anyone, or empty.
	MetricsListen string
	// Tracing is nil when it is off.
	Tracing *Tracing

	// With Open unset and no People or Providers, the one person is the generated
	// owner. An entry of a list of people is a bearer name, an email address in
	// lower case, group:<name> or domain:<name>.
	Open        bool
	People      []Person
	Providers   []Provider
	Agents      []string
	Maintainers []string
	Auditors    []string

	ReadOnly bool
	// Pools and Connectors keep the file's order, which clients see.
	Pools      []Pool
	Connectors []Connector
	// Classification maps a connector id, then a tool name, to read,
	// read-repeatable, write or hidden.
	Classification map[string]map[string]string

	Limits Limits

	// Given holds the dotted path of every key that the file set, such as calls.maxResultBytes.
	Given map[string]bool
}

// Storage names the servers that hold the data. With none, it is in DataDir.
// The URLs may hold passwords.
type Storage struct {
	// Database is PostgreSQL, which holds the log too unless Log is set.
	Database string
	// Log is EventStoreDB, where StreamPrefix keeps deployments apart.
	Log, StreamPrefix string
}

// ServerInfo is how the gateway names itself to clients.
type ServerInfo struct {
	Name       string
	Version    string // empty for the build's version
	Title      string
	WebsiteURL string
}

// Person is a caller who signs in with a bearer token.
type Person struct {
	Name  string
	Token string
}

// Pool is a set of tools and the people who reach it at /mcp/<name>.
type Pool struct {
	Name        string
	Description string
	// Tools holds connector ids and exact connector.tool addresses.
	Tools []string
	// Members are all people, or all agents written agent:<name>.
	Members []string
	// ReadOnly has already inherited the deployment's value.
	ReadOnly bool
	// Native lists each downstream tool by itself, in place of the meta-tools.
	Native bool
	// ExecuteCode is false only on a native pool that turned programs off.
	ExecuteCode bool
	// Owner is the Workspace address that the pool's agents act as, if any.
	Owner string
}

// Default returns the configuration of an empty file.
func Default() Config {
	return Config{
		Listen:         DefaultListen,
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("::1/128")},
		Server:         ServerInfo{Name: "connecta"},
		Limits: Limits{
			Discovery: Discovery{
				Concurrency:   4,
				ProbeTimeout:  30 * time.Second,
				CatalogTTL:    300 * time.Second,
				CatalogMinTTL: 5 * time.Second,
				CatalogMaxTTL: 24 * time.Hour,
			},
			Calls:   Calls{MaxResultBytes: 24_000},
			Results: Results{MaxStashBytes: 256 << 20, MaxStashEntries: 4096},
			Execute: Execute{
				MaxHostCalls:     20,
				MaxWrites:        10,
				HostCallTimeout:  15 * time.Second,
				Watchdog:         55 * time.Second,
				ReadRoute:        true,
				MaxResultChars:   24_000,
				MaxEmittedBytes:  4_000_000,
				MaxEmittedBlocks: 32,
			},
			Requests: Requests{
				Queue:        Queue{Concurrency: 1024, MaxQueueSize: 4096, Timeout: 5 * time.Second, RetryAfter: time.Second},
				MaxBodyBytes: 4 << 20,
				MaxDuration:  300 * time.Second,
			},
			Programs: Queue{Concurrency: 16, MaxQueueSize: 256, Timeout: 5 * time.Second, RetryAfter: time.Second},
		},
	}
}
