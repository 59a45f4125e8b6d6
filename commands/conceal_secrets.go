package commands

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/domain/redact"
)

// concealed is the secrets within a child's reach. It runs as the gateway's
// user, so it can read the configuration, the data folder and its siblings'
// environments.
type concealed struct {
	mu       sync.Mutex // guards bySource, and stores to set
	bySource map[string][]string
	set      atomic.Pointer[redact.Set] // nil until it is needed
}

// Conceal has secrets redacted from what any child returns, in place of the
// source's earlier ones.
func (d *Deployment) Conceal(source string, secrets ...string) {
	c := &d.concealed
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Equal(c.bySource[source], secrets) {
		c.bySource[source] = secrets
		c.set.Store(nil)
	}
}

func (c *concealed) now() *redact.Set {
	if set := c.set.Load(); set != nil {
		return set
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.set.Load() == nil {
		c.set.Store(redact.Unsent(slices.Concat(slices.Collect(maps.Values(c.bySource))...)))
	}
	return c.set.Load()
}

// childSecrets is a link's own secrets, the concealed ones, and their union.
type childSecrets struct{ own, concealed, all *redact.Set }

// secrets returns all that must be redacted from the server's answers. It is
// the same set until one of them changes.
func (l *link) secrets() *redact.Set {
	own := l.sending.Load().secrets
	if l.set.settings.Stdio == nil {
		return own
	}
	concealed, last := l.deployment.concealed.now(), l.childSecrets.Load()
	if last == nil || last.own != own || last.concealed != concealed {
		last = &childSecrets{own, concealed, redact.Union(own, concealed)}
		l.childSecrets.Store(last)
	}
	return last.all
}
