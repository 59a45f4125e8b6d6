package commands

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
)

// link is one owner's way to a server with one credential, and what this
// process knows about the freshness of the catalog that it lists.
type link struct {
	deployment *Deployment
	set        *linkSet
	logger     *slog.Logger
	key        catalog.Key
	stream     string
	connection string
	client     Downstream // nil while the credential is missing

	credential credential.Key
	// credentialStream was at revision when the link was made. It is empty for a
	// connector that takes nothing from the vault.
	credentialStream string
	revision         event.Revision
	// ownerStream was at epoch when the link was made. It is empty for a shared link.
	ownerStream string
	epoch       int
	missing     bool
	whyMissing  string
	grantID     string // the value id of an OAuth grant
	sending     atomic.Pointer[sending]
	delegated   delegated

	childSecrets atomic.Pointer[childSecrets]

	resources atomic.Pointer[advertised]

	// fences counts fences from the moment that they are met, which is before
	// the log has them. A catalog confirmed under a lower count is not used.
	fences atomic.Int64
	// refusals counts those of the fences that retired the catalog.
	refusals atomic.Int64
	// gaps counts reconnections, across which a change may have gone unannounced.
	gaps      atomic.Int64
	confirmed atomic.Pointer[confirmation]
	used      atomic.Bool // a caller has wanted the catalog since it was last listed

	writing       sync.Mutex // orders this link's changes to its stream, and guards the next two
	reportedTools *catalog.Tools
	reportedRules *access.Rules

	mu       sync.Mutex // guards the rest
	users    int
	retired  bool
	idle     chan struct{} // closed when a retired link's last user leaves
	flight   *flight
	unlogged catalog.Fence // met, but not yet in the log
	outage   *outage

	ctx   context.Context // ends when the link closes
	stop  context.CancelFunc
	tasks sync.WaitGroup
}

func (s *linkSet) emptyLink(key credential.Key) *link {
	l := &link{
		deployment: s.deployment, set: s, logger: s.deployment.logger.With("connector", key.Connector),
		credential: key, key: catalogOf(key), connection: s.connection, idle: make(chan struct{}),
	}
	if l.stream = l.key.Stream(); key.Owner != credential.Shared {
		l.logger = l.logger.With("owner", key.Owner)
	}
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l
}

func (l *link) acquire() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.retired {
		l.users++
	}
	return !l.retired
}

func (l *link) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.users--; l.users == 0 && l.retired {
		close(l.idle)
	}
}

// retire closes the link once its calls have finished, or the gateway stops.
func (l *link) retire() {
	l.mu.Lock()
	l.retired = true
	busy := l.users > 0
	l.mu.Unlock()
	if busy {
		select {
		case <-l.idle:
		case <-l.deployment.closed:
		}
	}
	l.close()
}

func (l *link) close() {
	l.mu.Lock()
	l.retired = true
	l.stop()
	l.mu.Unlock()
	if !l.missing {
		l.client.Close()
	}
	l.tasks.Wait()
	l.recordFence() // one that is still owed must outlive the link
}

// current reports whether the link is still the one configured, with the
// credential in force. Only that one may record a listing, or health.
func (l *link) current() bool {
	c := l.deployment.current.Load().connectors[l.key.Connector]
	return c != nil && c.links == l.set && !l.outdated()
}

// inBackground runs a task that close waits for. The caller holds mu.
func (l *link) inBackground(task func()) (started bool) {
	if l.ctx.Err() != nil {
		return false
	}
	l.tasks.Go(task)
	return true
}

// toolsChanged takes the catalog out of use before the next reply is read.
// It is listed again at once only if it is in use, so that a server which
// announces changes for ever does not make an idle gateway's log grow.
func (l *link) toolsChanged() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.unlogged == "" { // a flood of announcements shares one append
		l.inBackground(l.recordFence)
	}
	l.meetFence(catalog.Invalidated)
	if l.used.Load() {
		l.takeOff()
	}
}

func (l *link) reconnected() {
	l.gaps.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.outage = nil
	if l.used.Load() {
		l.takeOff()
	}
}

func (l *link) wentDown(fault *call.Fault) {
	gaps := l.gaps.Add(1)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.inBackground(func() { l.recordHealth(fault, gaps) })
}
