package live

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/connecta/connecta/commands"
	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/credential"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/retention"
	"github.com/connecta/connecta/domain/token"
	"github.com/connecta/connecta/projections/activity"
)

// entry is an encoded frame, and what decides who gets it. An event has at most
// one, so that a position tells exactly which frames a peer has.
type entry struct {
	frame    []byte
	position event.Position
	row      *activity.Event
	// calledAt is zero for all but a call.
	calledAt time.Time
	// owner is the partition of a catalog that is not everyone's.
	owner string

	changesAccess bool
	// skips marks a reset that stands for calls, which the next such reset makes needless.
	skips bool
}

func (f Frame) entry() entry {
	return entry{
		frame: rawjson.Marshal(f), position: f.Position, row: f.Event,
		changesAccess: f.Type == Reload || f.Type == People, skips: f.Reason == TooFast,
	}
}

func (e *entry) shownTo(reader *access.Caller, history access.History) bool {
	switch {
	case history.Whole():
		return true
	case e.row != nil:
		return e.row.Within(history.Shows)
	}
	return e.owner == "" || e.owner == string(reader.Person)
}

// encoder turns events into entries. It is for one goroutine at a time.
type encoder struct {
	log   event.Log
	views commands.Views
	// servers is what each deployment called itself, which its rows repeat.
	servers map[event.Revision]activity.Server
}

func newEncoder(log event.Log, views commands.Views) encoder {
	return encoder{log, views, map[event.Revision]activity.Server{}}
}

// await returns once the JSON routes would show the events. The SQL views need
// no waiting for, since a query catches them up.
func (c encoder) await(ctx context.Context, events []event.Event) error {
	if slices.ContainsFunc(events, func(e event.Event) bool { return event.StateStreams.Covers(e.Stream) }) {
		return c.views.Freshen(ctx, 0)
	}
	return nil
}

// encode stands a reset in for each run of calls that affords turns down, and does not decode those.
func (c encoder) encode(ctx context.Context, events []event.Event, affords func(at time.Time) bool) ([]entry, error) {
	var (
		entries []entry
		skipped event.Position
	)
	ownUp := func() {
		if skipped != 0 {
			entries, skipped = append(entries, Frame{Type: Reset, Position: skipped, Reason: TooFast}.entry()), 0
		}
	}
	for _, e := range events {
		isCall := e.Type == call.TypeCompleted || e.Type == call.TypeRefused
		if isCall && !affords(e.Time) {
			skipped = e.Position
		} else if isCall || event.StateStreams.Covers(e.Stream) {
			next, err := c.entryOf(ctx, e)
			if err != nil {
				return nil, fmt.Errorf("event %d: %w", e.Position, err)
			}
			if isCall {
				next.calledAt = e.Time
			}
			if ownUp(); next.frame != nil {
				entries = append(entries, next)
			}
		}
	}
	ownUp()
	return entries, nil
}

// entryOf has no frame for an event that concerns no page.
func (c encoder) entryOf(ctx context.Context, e event.Event) (entry, error) {
	row, isRow, err := activity.FromLog(e, func(named event.Revision) (activity.Server, error) { return c.serverOf(ctx, named) })
	if isRow || err != nil {
		return Frame{Type: Activity, Position: e.Position, Event: &row}.entry(), err
	}
	data, err := rawjson.Parse(e.Data)
	return stateEntry(e, data), err
}

// serverOf takes a change of catalog, which names no deployment, to be of the present one.
func (c encoder) serverOf(ctx context.Context, named event.Revision) (activity.Server, error) {
	revision := cmp.Or(named, c.views.Rules().Head.Revision)
	if server, known := c.servers[revision]; known || revision < 1 {
		return server, nil
	}
	applied, err := c.log.ReadStream(ctx, access.Stream, revision-1, 1)
	if err != nil || len(applied) == 0 {
		return activity.Server{}, err
	}
	deployment, err := rawjson.Parse(applied[0].Data)
	if err != nil {
		return activity.Server{}, err
	}
	c.servers[revision] = activity.Server{Name: deployment.Get("serverName").Text(), Version: deployment.Get("serverVersion").Text()}
	return c.servers[revision], nil
}

func stateEntry(e event.Event, data rawjson.Value) entry {
	frame, owner := Frame{Position: e.Position}, ""
	switch {
	case catalog.Concerns(e):
		frame.Type, frame.ConnectorID = Catalog, data.Get("connector").Text()
		if e.Type == catalog.TypeHealthChanged {
			frame.Type = Health
		}
		if partition := data.Get("partition").Text(); partition != catalog.SharedPartition {
			owner = partition
		}
	case credential.Concerns(e):
		// Everyone's matrix counts those who have connected, but whose account and where is their own affair.
		if frame.Type = Credential; data.Get("owner").Text() == string(credential.Shared) {
			frame.ConnectorID = data.Get("connector").Text()
		}
	case strings.HasPrefix(e.Stream, token.Stream("")):
		frame.Type, frame.Agent = Token, data.Get("agent").Text()
	case person.Concerns(e):
		frame.Type = People
	case e.Type == access.TypeApplied:
		frame.Type = Reload
	case e.Type == retention.TypeExpired:
		frame.Type, frame.Reason = Reset, Expired
	default:
		return entry{}
	}
	encoded := frame.entry()
	encoded.owner = owner
	return encoded
}
