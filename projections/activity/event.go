package activity

import (
	"cmp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/program"
)

// Event is one row of activity, as operators and auditors read it.
type Event struct {
	SchemaVersion  int                `json:"schemaVersion"`
	Position       event.Position     `json:"position"`
	ID             string             `json:"id"`
	OccurredAt     string             `json:"occurredAt"`
	RequestID      string             `json:"requestId"`
	Kind           string             `json:"kind,omitempty"` // empty for a call
	Actor          event.Actor        `json:"actor"`
	Pool           string             `json:"pool,omitempty"`
	ConnectorID    string             `json:"connectorId"`
	ToolName       string             `json:"toolName"`
	Address        string             `json:"address"`
	Source         string             `json:"source"`
	Outcome        string             `json:"outcome"`
	Classification string             `json:"classification,omitempty"`
	CallID         string             `json:"callId,omitempty"`
	WriteOutcome   string             `json:"writeOutcome,omitempty"`
	DurationMs     int64              `json:"durationMs"`
	Attempts       int                `json:"attempts"`
	ResultBytes    *int               `json:"resultBytes,omitzero"`
	ErrorCode      string             `json:"errorCode,omitempty"`
	Friction       string             `json:"friction,omitempty"`
	Drift          *Drift             `json:"drift,omitzero"`
	HostCalls      *program.HostCalls `json:"hostCalls,omitzero"`
	Writes         *program.Writes    `json:"writes,omitzero"`
	PackageVersion string             `json:"packageVersion,omitempty"`
	ServerName     string             `json:"serverName"`
	ServerVersion  string             `json:"serverVersion,omitempty"`
	ClientName     string             `json:"clientName,omitempty"`
	ClientVersion  string             `json:"clientVersion,omitempty"`
}

// Drift counts how a catalog changed. It names no tool.
type Drift struct {
	Kind         string `json:"kind"`
	AddedTools   int    `json:"addedTools"`
	RemovedTools int    `json:"removedTools"`
	ChangedTools int    `json:"changedTools"`
}

// Server is what a deployment calls itself.
type Server struct{ Name, Version string }

// FromLog returns the row that List gives for an event, or false if it gives none.
// ServerOf is given the deployment that the event names, or zero.
func FromLog(e event.Event, serverOf func(deployment event.Revision) (Server, error)) (Event, bool, error) {
	r, ok, err := recordOf(&e, 0)
	if err != nil || !ok || r.kind == intent {
		return Event{}, false, err
	}
	p, o, err := r.split()
	if err != nil {
		return Event{}, false, err
	}
	server, err := serverOf(event.Revision(p.deployment))
	if err != nil {
		return Event{}, false, err
	}
	row := joined{
		Position: int64(e.Position), OccurredAt: e.Time.UnixMicro(), DurationMs: o.durationMs,
		ID: event.Storable(e.ID), RequestID: event.Storable(e.RequestID), CallID: o.callID,
		caller: p.caller, target: p.target, Detail: p.detail, ServerName: server.Name, ServerVersion: server.Version,
	}
	if o.resultBytes != noResult {
		row.ResultBytes = new(int(o.resultBytes))
	}
	shown, err := row.event()
	return shown, err == nil, err
}

// joined is a row of the activity view.
type joined struct {
	bun.BaseModel `bun:"table:?(gen)activity"`
	caller
	target

	Position, OccurredAt, DurationMs  int64
	ResultBytes                       *int
	ID, RequestID, CallID             string
	Detail, ServerName, ServerVersion string
}

func spell(micros int64) string { return event.Spell(time.UnixMicro(micros)) }

func (r joined) event() (Event, error) {
	// The other kinds have some of a call's fields, and some of their own.
	var ended struct {
		call.Ended
		Drift     *Drift             `json:"drift"`
		HostCalls *program.HostCalls `json:"hostCalls"`
		Writes    *program.Writes    `json:"writes"`
	}
	err := json.Unmarshal([]byte(r.Detail), &ended)
	e := Event{
		SchemaVersion: 1, Position: event.Position(r.Position), ID: r.ID, OccurredAt: spell(r.OccurredAt), RequestID: cmp.Or(r.RequestID, r.ID),
		Kind: r.Kind, Actor: r.actor(), Pool: r.Pool, Source: r.Source,
		ConnectorID: r.ConnectorID, ToolName: r.ToolName, Address: r.address(), Classification: string(ended.Classification),
		Outcome: r.Outcome, ErrorCode: r.ErrorCode, CallID: r.CallID, WriteOutcome: string(ended.WriteOutcome),
		DurationMs: r.DurationMs, Attempts: ended.Attempts, ResultBytes: r.ResultBytes,
		Drift: ended.Drift, HostCalls: ended.HostCalls, Writes: ended.Writes,
		PackageVersion: ended.Build, ServerName: r.ServerName, ServerVersion: cmp.Or(r.ServerVersion, ended.Build),
		ClientName: ended.ClientName, ClientVersion: ended.ClientVersion,
	}
	switch r.Kind {
	case KindCall:
		ended.ErrorCode = call.Code(r.ErrorCode)
		e.Kind, e.Friction = "", ended.Friction()
	case KindOperation:
		e.ToolName, e.Address = "program", "program"
	}
	return e, err
}

// Within reports whether a rule shows the event.
func (e Event) Within(rule Visibility) bool {
	if e.Kind == KindOperation {
		e.ToolName = ""
	}
	return rule == nil || rule(e.Actor, e.Pool, e.ConnectorID, e.ToolName)
}
