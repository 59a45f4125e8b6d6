package settings

import "time"

// Connector is one downstream service. Exactly one of Stdio and Remote is set.
//
// Stored digests cover the JSON of this type and its parts, so a new field
// must be omitted while it is zero.
type Connector struct {
	ID          string
	Title       string
	Description string
	Guide       *Guide
	ReadOnly    bool
	// OnlyTools, when not nil, hides every tool that it does not name.
	OnlyTools []string
	// PinTools withholds a new or changed tool until it is approved.
	PinTools bool `json:",omitzero"`
	// Skills exposes the downstream's own skills.
	Skills bool

	// Timeout raises this connector's default deadline and response ceiling.
	// It and MaxResultBytes are zero when unset.
	Timeout        time.Duration
	MaxResultBytes int
	Admission      *CallAdmission

	// Redact is nil when the file leaves it to the rules what is secret.
	Redact *Redact `json:",omitzero"`
	// Variables are those of the gateway's that the address, headers, arguments
	// or child's variables refer to. Their values are part of those already.
	Variables map[string]string `json:"-"`

	// LegacyOnly skips the server/discover probe (versionNegotiation: legacy).
	LegacyOnly bool
	Stdio      *Stdio
	Remote     *Remote
	// API is set, beside Remote, for an HTTP API.
	API *API `json:",omitzero"`

	// Personal gives each person a credential, catalog and child of their own.
	Personal bool
	// At most one of these is set.
	Credential *Credential
	OAuth      *OAuth
	// Isolation has defaults for any child. Its PerCaller is opt-in.
	Isolation Isolation
}

// Redact lists values that are secret, or are not, whatever they look like.
type Redact struct{ Always, Never []string }

// Guide is the operator's advice to agents on using a connector.
type Guide struct {
	Content  string
	Summary  string
	Required bool
}

// Stdio is an MCP server run as a child process.
type Stdio struct {
	// Command is an absolute path, or a bare name to find on the child's PATH.
	Command string
	Args    []string
	// Env is added to a safe list of the gateway's own variables.
	Env map[string]string
	Dir string
}

// Transport pins how a remote server is reached.
type Transport string

// The transports. TransportAuto tries Streamable HTTP, then legacy SSE.
const (
	TransportAuto Transport = ""
	TransportHTTP Transport = "http"
	TransportSSE  Transport = "sse"
)

// Remote is an MCP server or an API, reached over HTTP.
type Remote struct {
	URL       string
	Transport Transport
	// Headers are not secret. AuthHeaders are, and are redacted from results.
	Headers             map[string]string
	AuthHeaders         map[string]string
	SameOriginRedirects bool
}

// CallAdmission bounds the calls to one connector.
type CallAdmission struct {
	// Queue.Concurrency is zero when only the budget applies.
	Queue Queue
	// MaxCalls in any Window. Both are zero when there is no budget.
	MaxCalls int
	Window   time.Duration
	// PartitionKey gives each distinct value its own queue and budget. Each
	// part is "tool", or "args." and a dotted path into the arguments.
	PartitionKey  []string
	MaxPartitions int
}
