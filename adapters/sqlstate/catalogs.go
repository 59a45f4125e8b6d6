package sqlstate

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/catalog"
)

type confirmationRow struct {
	bun.BaseModel `bun:"catalog_confirmations"`

	Stream      string `bun:",pk"`
	Connection  string
	Generation  int
	ConfirmedAt int64
	TTLMs       *int64 `bun:"ttl_ms"`
}

// Confirm notes when a catalog was last listed.
func (s *State) Confirm(ctx context.Context, stream string, c catalog.Confirmation) error {
	row := confirmationRow{Stream: stream, Connection: c.Connection, Generation: c.Generation, ConfirmedAt: c.At.UnixMicro()}
	if c.TTL != nil {
		row.TTLMs = new(c.TTL.Milliseconds())
	}
	_, err := s.db.NewInsert().Model(&row).On("CONFLICT (stream) DO UPDATE").Returning("NULL").Exec(ctx)
	return err
}

// Confirmation returns when a catalog was last listed, or nil.
func (s *State) Confirmation(ctx context.Context, stream string) (*catalog.Confirmation, error) {
	row := confirmationRow{Stream: stream}
	if err := s.db.NewSelect().Model(&row).WherePK().Scan(ctx); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	c := &catalog.Confirmation{Connection: row.Connection, Generation: row.Generation, At: time.UnixMicro(row.ConfirmedAt)}
	if row.TTLMs != nil {
		c.TTL = new(time.Duration(*row.TTLMs) * time.Millisecond)
	}
	return c, nil
}

// ForgetCatalog erases a catalog's confirmation and private definitions.
func (s *State) ForgetCatalog(ctx context.Context, stream string) error {
	if err := s.erase(ctx, "DELETE FROM catalog_confirmations WHERE stream = ?", stream); err != nil {
		return err
	}
	return s.erase(ctx, "DELETE FROM private_definitions WHERE stream = ?", stream)
}
