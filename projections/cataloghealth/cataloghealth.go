// Package cataloghealth is the operator's view of each catalog: whether its
// connector answers, and whether a fence stands.
package cataloghealth

import (
	"context"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/catalog"
	"github.com/connecta/connecta/domain/event"
	"github.com/connecta/connecta/projections"
	"github.com/connecta/connecta/projections/current"
)

type row struct {
	bun.BaseModel `bun:"table:?(gen)catalog_health"`

	Connector  string `bun:",pk"`
	Partition  string `bun:",pk"`
	ErrorCode  string
	Fence      catalog.Fence
	Generation int
	Tools      int
	Unusable   int
	ChangedAt  int64
}

// Table projects catalog events. Its zero value only names the view.
type Table struct{ now current.Present }

// New returns the table of a log's state.
func New(now current.Present) Table { return Table{now} }

// Name implements projections.Table.
func (Table) Name() string { return "cataloghealth" }

// Version implements projections.Table.
func (Table) Version() int { return 1 }

// Scope implements projections.Table.
func (Table) Scope() event.Scope { return event.StateStreams }

// Prepare implements projections.Preparer, since a command has yet to fold the log.
func (t Table) Prepare(ctx context.Context, _ []event.Event) error { return t.now.Freshen(ctx, 0) }

// Project implements projections.Table.
func (t Table) Project(ctx context.Context, tx projections.Tx, events []event.Event) error {
	changed := map[string]bool{}
	for _, e := range events {
		if catalog.Concerns(e) {
			changed[e.Stream] = true
		}
	}
	if len(changed) == 0 {
		return nil
	}
	if err := t.now.Freshen(ctx, 0); err != nil {
		return err
	}
	rows := make([]row, 0, len(changed))
	for stream := range changed {
		s := t.now.Catalogs().State(stream)
		rows = append(rows, row{
			Connector: s.Key.Connector, Partition: s.Key.Partition, ErrorCode: s.ErrorCode, Fence: s.Fence, Generation: s.Generation,
			Tools: len(s.Tools.All()), Unusable: len(s.Unusable), ChangedAt: s.ChangedAt.UnixMicro(),
		})
	}
	_, err := tx.NewInsert().Model(&rows).On("CONFLICT (connector, partition) DO UPDATE").Exec(ctx)
	return err
}
