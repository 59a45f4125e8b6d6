package commands

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/commands/admission"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/keys"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/settings"
)

// minReplyBytes is the least that a downstream's answer may hold. A larger
// stash raises it, up to maxReplyBytes.
const (
	minReplyBytes = 8 << 20
	maxReplyBytes = 256 << 20
)

// Deployment is the configuration in force, and the connections that it runs.
type Deployment struct {
	// Requests admits MCP requests, and Programs admits their runs.
	Requests, Programs *admission.Gate
	// Vault and Grants hold connectors' credentials. They are set before Apply.
	Vault  *Vault
	Grants Grants
	// DialAPI and Delegate serve HTTP APIs. They are set before Apply.
	DialAPI  DialAPI
	Delegate Delegate
	// Consents mints connection links. It is nil in a process that does not serve.
	Consents *Consents

	store         Store
	confirmations Confirmations
	dial          Dial
	keys          *keys.Ring
	logger        *slog.Logger
	build         string

	applying sync.Mutex // held from a reload's event to its switch
	current  atomic.Pointer[generation]
	closing  sync.WaitGroup // links that a reload retired
	closed   chan struct{}

	secretTests chan struct{} // a place for each test under way
	concealed   concealed
	strayCalls  Counters // those that named no connector of their caller's
}

// Services are what a Deployment works with.
type Services struct {
	Store         Store
	Confirmations Confirmations
	Dial          Dial
	Keys          *keys.Ring
	Logger        *slog.Logger
	// Build is the gateway's own version.
	Build string
}

// generation is one applied configuration, with the secrets and limits that
// the log does not hold. It is immutable but for its caches.
type generation struct {
	file       *ownFile        // nil before the first Apply, and after Close
	config     settings.Config // as much of the file as the rules agree with
	withheld   []string
	rules      *access.Rules
	connectors map[string]*connector
	cache      sync.Map
	personal   personalMemos
}

// derived returns a value that lasts as long as its configuration does.
func derived[T any](g *generation, key any, build func() T) T {
	return cached(&g.cache, key, build)
}

// connector is a configured connector and its running parts.
type connector struct {
	*settings.Connector
	links    *linkSet
	limiter  *admission.Limiter // nil without callAdmission
	counters *Counters
}

// NewDeployment returns a deployment that serves nothing until Apply.
func NewDeployment(s Services) *Deployment {
	d := &Deployment{
		Requests: admission.NewGate(settings.Queue{}), Programs: admission.NewGate(settings.Queue{}),
		store: s.Store, confirmations: s.Confirmations, dial: s.Dial, keys: s.Keys, logger: s.Logger, build: s.Build,
		closed: make(chan struct{}), secretTests: make(chan struct{}, maxSecretTests),
	}
	d.concealed.bySource = map[string][]string{}
	d.current.Store(&generation{})
	return d
}

// Apply puts a configuration in force, and records it if it differs from the
// last. Connectors that are reached as before keep their connections, and
// calls under way finish on the ones they have. It waits for no downstream.
func (d *Deployment) Apply(ctx context.Context, config settings.Config) error {
	d.applying.Lock()
	defer d.applying.Unlock()
	// A caller who hangs up must not leave the event appended and not in force.
	ctx = context.WithoutCancel(ctx)
	file := &ownFile{config, access.Describe(config, d.keys)}
	if err := d.record(ctx, file.described); err != nil {
		return fmt.Errorf("record the configuration: %w", err)
	}
	d.enforce(file)
	return nil
}

// enforce switches to the latest rules. The caller holds applying.
func (d *Deployment) enforce(file *ownFile) {
	previous, rules := d.current.Load(), d.store.Views.Rules()
	config, withheld := file.under(rules)
	d.Conceal("configuration", redact.Configured(file.config)...)
	next := &generation{file: file, config: config, withheld: withheld, rules: rules, connectors: map[string]*connector{}}
	for i := range config.Connectors {
		c := &config.Connectors[i]
		next.connectors[c.ID] = d.connect(c, next, previous)
	}
	d.current.Store(next)
	d.Requests.SetLimits(config.Limits.Requests.Queue)
	d.Programs.SetLimits(config.Limits.Programs)

	for id, old := range previous.connectors {
		if kept := next.connectors[id]; kept == nil || kept.links != old.links {
			d.closing.Go(old.links.retire)
		}
	}
	for _, c := range next.connectors {
		c.links.warm()
	}
	for _, warning := range next.rules.Warnings() {
		d.logger.Warn(warning)
	}
	for _, id := range withheld {
		d.logger.Warn("a connector is withheld, since this node's file does not define it as the configuration in force does", "connector", id)
	}
}

func (d *Deployment) record(ctx context.Context, described access.Deployment) error {
	if err := d.store.Views.Freshen(ctx, 0); err != nil {
		return err
	}
	return d.store.change(ctx, access.Stream, func() (event.Head, event.Fact) {
		rules := d.store.Views.Rules()
		if rules.Head.Revision > 0 && bytes.Equal(rawjson.Marshal(rules.Deployment), rawjson.Marshal(described)) {
			return rules.Head, nil
		}
		return rules.Head, described
	})
}

func (d *Deployment) connect(configured *settings.Connector, g, previous *generation) *connector {
	c, old := &connector{Connector: configured}, previous.connectors[configured.ID]
	if c.counters = new(Counters); old != nil {
		c.counters = old.counters
	}
	connection := g.rules.Root.Grant(c.ID).Connection
	replyBytes := min(max(g.config.Limits.Results.MaxStashBytes, minReplyBytes), maxReplyBytes)
	if old != nil && old.links.connection == connection && old.links.replyBytes == replyBytes {
		c.links = old.links
	} else {
		c.links = d.newLinkSet(configured, connection, replyBytes, previous.rules == nil)
	}
	if old != nil && reflect.DeepEqual(old.Admission, c.Admission) {
		c.limiter = old.limiter
	} else if c.Admission != nil {
		c.limiter = admission.NewLimiter(*c.Admission)
	}
	return c
}

// Close ends every connection and child. Calls still under way fail.
func (d *Deployment) Close() {
	d.applying.Lock()
	defer d.applying.Unlock()
	last := d.current.Load()
	select {
	case <-d.closed:
		return
	default:
		close(d.closed)
	}
	d.current.Store(&generation{config: last.config, rules: last.rules})
	for _, c := range last.connectors {
		d.closing.Go(c.links.retire)
	}
	d.closing.Wait()
}
