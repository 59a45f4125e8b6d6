// Package commands holds the gateway's use cases. Each decides from the views,
// acts on a downstream, and appends what happened to the log.
package commands

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/settings"
	"github.com/connecta/connecta/domain/token"
)

// Views are the in-memory projections. Reading one never waits.
type Views interface {
	Rules() *access.Rules
	Tokens() *token.Slots
	// People maps each person stream to its state. It must not be changed.
	People() map[string]person.State
	Catalog(stream string) catalog.State
	Catalogs() *catalog.Set
	// Credentials maps each credential stream to its state. It must not be changed.
	Credentials() map[string]credential.State
	// Freshen returns once the views have been caught up by a read of the log
	// that began within the given time.
	Freshen(ctx context.Context, within time.Duration) error
}

// Downstream is a connection to one server. Its errors are *call.Fault.
type Downstream interface {
	ListTools(ctx context.Context) (catalog.Listing, error)
	CallTool(ctx context.Context, out call.Outbound) (rawjson.Value, error)
	// Request sends any other method, which must be safe to repeat.
	Request(ctx context.Context, method string, params []byte, trace call.Trace) (rawjson.Value, error)
	Capabilities(ctx context.Context) (rawjson.Value, error)
	// RecentOutput is what a child wrote outside the protocol, not redacted.
	RecentOutput() []string
	Close()
}

// Notices are what a Downstream reports, or asks, of its own accord. None of them blocks.
type Notices struct {
	ToolsChanged func()
	Reconnected  func()
	Down         func(*call.Fault)
	// Token is asked for each request's bearer token. It is nil without a grant.
	Token func() string
}

// Dial returns a Downstream that connects on first use.
type Dial func(connector settings.Connector, maxReplyBytes int, notices Notices) Downstream

// faultOf returns a Downstream's error as the fault that it is.
func faultOf(err error) *call.Fault {
	fault := &call.Fault{Cause: call.Malformed, Sent: true}
	errors.As(err, &fault)
	return fault
}

// Store changes the streams that hold state.
type Store struct {
	Log   event.Log
	Views Views
	// Beside is set when another process may serve the log: in a command, and in
	// every node of a shared log.
	Beside bool
}

// maxConflicts bounds the retries of one change against other writers.
const maxConflicts = 8

// change appends the fact that decide draws from the views, if there is one,
// and decides again if another writer came first. On return the fact is on the
// disk and in the views.
func (s Store) change(ctx context.Context, stream string, decide func() (event.Head, event.Fact)) error {
	return s.changeAs(ctx, event.System, "", stream, decide)
}

// changeAccess is change for a fact that admits or shuts out, made by an actor.
// On return every process that serves the log obeys it.
func (s Store) changeAccess(ctx context.Context, actor event.Actor, requestID, stream string, decide func() (event.Head, event.Fact)) error {
	err := s.changeAs(ctx, actor, requestID, stream, decide)
	if err == nil && s.Beside {
		time.Sleep(freshness)
	}
	return err
}

func (s Store) changeAs(ctx context.Context, actor event.Actor, requestID, stream string, decide func() (event.Head, event.Fact)) error {
	for range maxConflicts {
		head, fact := decide()
		if fact == nil {
			return nil
		}
		events := []event.Event{event.New(uuid.NewString(), time.Now(), actor, requestID, fact)}
		event.Seal(stream, head, events)
		err := s.Log.Append(ctx, events, event.Synced)
		conflict := errors.Is(err, event.ErrConflict)
		if err == nil || conflict {
			err = s.Views.Freshen(ctx, 0)
		}
		if err != nil || !conflict {
			return err
		}
	}
	return fmt.Errorf("append to %s: %w", stream, event.ErrConflict)
}
