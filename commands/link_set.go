package commands

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/settings"
)

// linkSet is a connector's links: one for each owner of a credential, made on
// demand and replaced when the credential changes. It outlives reloads that do
// not change how the server is reached.
type linkSet struct {
	deployment *Deployment
	settings   *settings.Connector
	connection string
	replyBytes int
	// restores is set when no earlier set of this process may still owe a fence.
	restores bool
	seats    *seats // nil when one connection serves everyone

	// challenged is set once the server has asked for OAuth.
	challenged atomic.Bool

	byOwner atomic.Pointer[map[credential.Owner]*link] // copied to be changed

	mu      sync.Mutex // guards the next two, and stores to byOwner
	retired bool
	tended  map[credential.Owner]event.Revision
	closing sync.WaitGroup // links that have been replaced
}

func (d *Deployment) newLinkSet(c *settings.Connector, connection string, replyBytes int, restores bool) *linkSet {
	s := &linkSet{
		deployment: d, settings: c, connection: connection, replyBytes: replyBytes, restores: restores,
		tended: map[credential.Owner]event.Revision{},
	}
	if c.Personal || c.Isolation.PerCaller {
		s.seats = newSeats(c.Isolation)
	}
	s.byOwner.Store(&map[credential.Owner]*link{})
	return s
}

func (s *linkSet) usesVault() bool { return s.settings.Credential != nil || s.settings.OAuth != nil }

func (s *linkSet) existing(owner credential.Owner) *link { return (*s.byOwner.Load())[owner] }

// of returns the link of an owner's credential as it is now.
func (s *linkSet) of(owner credential.Owner) (*link, *call.Error) {
	for {
		if l := s.existing(owner); l != nil && !l.outdated() {
			return l, nil
		}
		if failure := s.renew(owner); failure != nil {
			return nil, failure
		}
	}
}

// renew makes an owner's link, and retires the one before it.
func (s *linkSet) renew(owner credential.Owner) *call.Error {
	s.mu.Lock()
	defer s.mu.Unlock()
	former := s.existing(owner)
	if s.retired {
		return reconfigured(s.settings.ID)
	} else if former != nil && !former.outdated() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), appendTimeout)
	defer cancel()
	l, err := s.newLink(ctx, credential.Key{Connector: s.settings.ID, Owner: owner}, former)
	if err != nil {
		s.deployment.logger.Error("a credential could not be read", "connector", s.settings.ID, "error", err)
		return call.Errorf(call.Unavailable, "The credential of connector %q cannot be read just now. Nothing was sent.", s.settings.ID).RetryableAfter(0)
	}
	if former == nil && s.restores && !l.missing {
		l.restore(ctx)
	}
	links := maps.Clone(*s.byOwner.Load())
	links[owner] = l
	s.byOwner.Store(&links)

	l.settleSoon()
	if former != nil {
		s.closing.Go(func() {
			former.retire()
			l.settleSoon() // a listing of the former's may have landed meanwhile
		})
	}
	return nil
}

// newLink returns the link of the credential that an owner has now, if any.
func (s *linkSet) newLink(ctx context.Context, key credential.Key, former *link) (*link, error) {
	l, c := s.emptyLink(key), s.settings
	var state credential.State
	if s.usesVault() {
		l.credentialStream = key.Stream()
		state = s.deployment.store.Views.Credentials()[l.credentialStream]
	}
	if l.revision = state.Head.Revision; l.revision > 0 {
		l.connection = s.deployment.keys.Tokens.Digest(fmt.Appendf(nil, "connection %s %d %s", s.connection, l.revision, state.ValueID))
	}
	if c.Personal {
		l.ownerStream = person.ID(key.Owner).Stream()
		l.epoch = s.deployment.store.Views.People()[l.ownerStream].Epoch
	}
	if l.epoch > 0 {
		l.connection = s.deployment.keys.Tokens.Digest(fmt.Appendf(nil, "connection %s in epoch %d", l.connection, l.epoch))
	}

	var secret string
	switch {
	case !state.Serves(c, s.deployment.keys):
		l.missing = c.Credential != nil || c.OAuth != nil && !c.OAuth.Implied
		if state.IsFor(c) {
			l.whyMissing = " " + otherArguments(c.ID)
			l.logger.Warn("a connector is not started." + l.whyMissing)
		}
	case state.Kind == credential.Grant:
		l.grantID = state.ValueID
	default:
		plain, _, err := s.deployment.Vault.Open(ctx, key, state.ValueID)
		if err != nil && !errors.Is(err, ErrNoValue) {
			return nil, err
		}
		secret = string(plain)
		l.missing = credential.CheckFor(c, secret) != nil
		if c.Stdio != nil {
			s.deployment.Conceal(key.Stream(), secret)
		}
	}
	l.equip(secret, former)
	return l, nil
}

// warm lists the shared catalog in the background, if its credential is at hand.
func (s *linkSet) warm() {
	if s.settings.Personal {
		return
	}
	if l, _ := s.of(credential.Shared); l != nil && !l.missing {
		l.warm()
	}
}

// tend acts on a credential's state once, and reports whether that was now.
func (s *linkSet) tend(state credential.State) (acted bool) {
	if !s.usesVault() || s.settings.Personal == (state.Owner == credential.Shared) {
		return false
	}
	s.mu.Lock()
	tended := s.tended[state.Owner] == state.Head.Revision
	s.mu.Unlock()
	if tended {
		return false
	}
	l := s.existing(state.Owner)
	if l != nil && l.outdated() || l == nil && s.deployment.store.Views.Catalog(catalogOf(state.Key).Stream()).Tools != nil {
		if _, failure := s.of(state.Owner); failure != nil {
			return false
		}
		s.warm()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tended[state.Owner] = state.Head.Revision
	return true
}

// retire closes each link once its calls have finished, or the gateway stops.
func (s *linkSet) retire() {
	s.mu.Lock()
	s.retired = true
	s.mu.Unlock()
	for _, l := range *s.byOwner.Load() {
		s.closing.Go(l.retire)
	}
	s.closing.Wait()
}

// Tend follows the changes of credentials that no request has met yet, so that
// a cleared one's child and catalog do not linger. Call it every second or so.
func (d *Deployment) Tend() {
	g := d.latest()
	for _, state := range d.store.Views.Credentials() {
		if c := g.connectors[state.Connector]; c != nil && c.links.tend(state) {
			g.personal.forget(state.Owner)
		}
	}
	g.personal.forgetIdle()
}

// ownerFor returns whose credential the caller uses, which is nobody's for one
// who is no person at a personal connector.
func (r *Request) ownerFor(c *settings.Connector) credential.Owner {
	if c.Personal {
		return credential.Of(r.Caller.Person)
	}
	return credential.Shared
}

// reach returns a connector as it is configured now, and the caller's link to
// it. A failure may come with either: with a link, its credential is missing.
func (r *Request) reach(id string) (*connector, *link, *call.Error) {
	for {
		g := r.deployment.current.Load()
		c := g.connectors[id]
		if c == nil {
			return nil, nil, g.absent(id)
		}
		owner := r.ownerFor(c.Connector)
		if owner == "" {
			return c, nil, r.authorizationFailure(c, call.NeedsPerson, call.NeedsPerson.Missing(id))
		}
		switch l, failure := c.links.of(owner); {
		case failure == nil && l.missing:
			return c, l, r.explain(c, l.missingFailure())
		case failure == nil || g == r.deployment.current.Load():
			return c, l, failure
		}
	}
}

// use is reach for a caller who will send something. Unless it fails, the link
// stays open until it is released.
func (r *Request) use(id string) (*connector, *link, *call.Error) {
	for {
		if c, l, failure := r.reach(id); failure != nil || l.acquire() {
			return c, l, failure
		}
	}
}
