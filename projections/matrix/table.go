// Package matrix keeps in SQL who can call which tool, through which endpoint
// and as whom.
package matrix

import (
	"context"
	"slices"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/access"
	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/domain/matrix"
	"github.com/connecta/connecta/domain/person"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/current"
)

const rowsPerStatement = 500

type seatRow struct {
	bun.BaseModel `bun:"table:?(gen)matrix_seats"`

	ID, Caller, CallerKind, ActorID, Namespace string
	Person                                     person.ID
	Endpoint, Pool, Reach                      string
}

type reachRow struct {
	bun.BaseModel `bun:"table:?(gen)matrix_reaches"`

	ID                                string
	Place                             int
	Connector, RunsAs, Subject, Tools string
}

type toolRow struct {
	bun.BaseModel `bun:"table:?(gen)matrix_tools"`

	ID             string
	Place          int
	Tool           string
	Classification catalog.Class
}

// Table projects the state streams. Its zero value only names the view.
type Table struct{ now current.Present }

// New returns the table of a log's state.
func New(now current.Present) Table { return Table{now} }

// Name implements projections.Table.
func (Table) Name() string { return "matrix" }

// Version implements projections.Table.
func (Table) Version() int { return 1 }

// Scope implements projections.Table.
func (Table) Scope() event.Scope { return event.StateStreams }

// idle are the frequent events that cannot change the matrix.
var idle = []string{catalog.TypeFenced, catalog.TypeHealthChanged, person.TypeGrantMade, person.TypeGrantRevoked}

func matters(e event.Event) bool { return !slices.Contains(idle, e.Type) }

// Prepare implements projections.Preparer, since a command has yet to fold the log.
func (t Table) Prepare(ctx context.Context, events []event.Event) error {
	if !slices.ContainsFunc(events, matters) {
		return nil
	}
	return t.now.Freshen(ctx, 0)
}

// Project implements projections.Table.
func (t Table) Project(ctx context.Context, tx projections.Tx, events []event.Event) error {
	if !slices.ContainsFunc(events, matters) {
		return nil
	}
	if err := t.now.Freshen(ctx, 0); err != nil {
		return err
	}
	return store(ctx, tx, matrix.Of(t.now))
}

func store(ctx context.Context, tx bun.IDB, m matrix.Matrix) error {
	seats, reaches, toolSets := map[string]matrix.Seat{}, map[string]*matrix.Reach{}, map[string]*matrix.ToolSet{}
	for _, seat := range m {
		seats[seat.ID()], reaches[seat.Reach.ID] = seat, seat.Reach
	}
	for _, reach := range reaches {
		for _, grant := range reach.Grants {
			toolSets[grant.Tools.ID] = grant.Tools
		}
	}
	if err := keep(ctx, tx, seats, seatRows); err != nil {
		return err
	}
	if err := keep(ctx, tx, reaches, reachRows); err != nil {
		return err
	}
	return keep(ctx, tx, toolSets, toolRows)
}

func seatRows(s matrix.Seat) []seatRow {
	return []seatRow{{
		ID: s.ID(), Caller: access.NameOf(s.Actor), CallerKind: s.Actor.Kind, ActorID: s.Actor.ID, Namespace: s.Actor.Namespace,
		Person: s.Person, Endpoint: s.Endpoint, Pool: s.Pool, Reach: s.Reach.ID,
	}}
}

func reachRows(r *matrix.Reach) (rows []reachRow) {
	for i, g := range r.Grants {
		rows = append(rows, reachRow{ID: r.ID, Place: i, Connector: g.Connector, RunsAs: g.RunsAs.Kind, Subject: g.RunsAs.Subject, Tools: g.Tools.ID})
	}
	return rows
}

func toolRows(set *matrix.ToolSet) (rows []toolRow) {
	for i, tool := range set.Tools {
		rows = append(rows, toolRow{ID: set.ID, Place: i, Tool: tool.Name, Classification: tool.Class})
	}
	return rows
}

// keep makes a table hold the rows of exactly the wanted ids, and empties that map.
func keep[T, Row any](ctx context.Context, tx bun.IDB, wanted map[string]T, rowsOf func(T) []Row) error {
	var stored, stale []string
	if err := tx.NewSelect().Model((*Row)(nil)).Distinct().Column("id").Scan(ctx, &stored); err != nil {
		return err
	}
	for _, id := range stored {
		if _, ok := wanted[id]; !ok {
			stale = append(stale, id)
		}
		delete(wanted, id)
	}
	for ids := range slices.Chunk(stale, rowsPerStatement) {
		if _, err := tx.NewDelete().Model((*Row)(nil)).Where("id IN (?)", bun.List(ids)).Exec(ctx); err != nil {
			return err
		}
	}
	var missing []Row
	for _, value := range wanted {
		missing = append(missing, rowsOf(value)...)
	}
	for rows := range slices.Chunk(missing, rowsPerStatement) {
		if _, err := tx.NewInsert().Model(&rows).Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
