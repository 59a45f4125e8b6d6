package activity

import (
	"context"
	"time"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/call"
	"github.com/connecta/connecta/domain/event"
)

// WritePending is the outcome of a write that has neither ended nor met its deadline.
const WritePending = "pending"

// Write is a call that may have changed something, as of its intent.
type Write struct {
	Position   event.Position `json:"position"`
	CallID     string         `json:"callId"`
	RequestID  string         `json:"requestId"`
	OccurredAt string         `json:"occurredAt"`
	Actor      event.Actor    `json:"actor"`
	Pool       string         `json:"pool,omitempty"`
	Address    string         `json:"address"`
	// Outcome is WritePending or a call.WriteOutcome.
	Outcome string `json:"outcome"`
	// Unended marks a write with no recorded end, which has no row in activity.
	Unended bool `json:"unended,omitzero"`
}

type writeRow struct {
	bun.BaseModel `bun:"table:?(gen)writes"`
	caller

	Position, OccurredAt, Deadline int64
	CallID, RequestID              string
	ConnectorID, ToolName, Outcome string
}

// WriteQuery selects writes. Its query's kinds and outcomes do not apply.
type WriteQuery struct {
	Query
	// Unknown keeps the writes of which nobody knows whether they took effect.
	Unknown bool
	// Now tells a write that is pending from one whose end was never recorded.
	Now time.Time
}

// Writes returns one page. The last row's position continues it.
func Writes(ctx context.Context, db bun.IDB, q WriteQuery) ([]Write, error) {
	var rows []writeRow
	q.Outcome, q.Failed, q.Succeeded = "", false, false
	now := q.Now.UnixMicro()
	err := inSearch(ctx, db, q.Query, 1<<intent, named{}, func(s *search) error {
		if q.Unknown {
			unknown := s.tx.NewSelect().TableExpr("?(gen)activity_intents").Where(inDoubt).Where("(outcome <> '' OR deadline <= ?)", now)
			if err := s.keepTo(ctx, unknown); err != nil {
				return err
			}
		}
		return s.page(ctx, &rows)
	})
	writes := make([]Write, len(rows))
	for i, r := range rows {
		unended := r.Outcome == ""
		if unended && r.Deadline > now {
			r.Outcome = WritePending
		} else if unended {
			r.Outcome = string(call.WriteUnknown)
		}
		address := target{ConnectorID: r.ConnectorID, ToolName: r.ToolName}.address()
		writes[i] = Write{event.Position(r.Position), r.CallID, r.RequestID, spell(r.OccurredAt), r.actor(), r.Pool, address, r.Outcome, unended}
	}
	return writes, err
}
