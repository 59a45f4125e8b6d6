package sqlstate

import (
	"context"
	"crypto/cipher"
	"fmt"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/domain/keys"
)

type definitionRow struct {
	bun.BaseModel `bun:"private_definitions"`

	Stream     string `bun:",pk"`
	Digest     string `bun:",pk"`
	Definition []byte
	Sealed     int
}

func (r definitionRow) place() []byte { return []byte(r.Stream + "\x00" + r.Digest) }

// Catalogs is the tables, with the key to the definitions of private catalogs.
type Catalogs struct {
	*State
	sealer cipher.AEAD
}

// Catalogs first seals the definitions that an earlier release stored in clear.
func (s *State) Catalogs(ctx context.Context, ring *keys.Ring) (*Catalogs, error) {
	c := &Catalogs{s, ring.Sealer("private-definitions")}
	var rows []definitionRow
	if err := s.db.NewSelect().Model(&rows).Where("sealed = 0").Scan(ctx); err != nil || len(rows) == 0 {
		return c, err
	}
	err := s.engine.Carefully(ctx, func(db bun.IDB) error {
		return transact(ctx, db, func(ctx context.Context, tx bun.Tx) error {
			for _, row := range rows {
				if _, err := tx.NewUpdate().Model(new(c.seal(row))).WherePK().Exec(ctx); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, fmt.Errorf("seal the private tool definitions: %w", err)
	}
	return c, s.engine.Scrub(ctx)
}

func (c *Catalogs) seal(row definitionRow) definitionRow {
	row.Definition, row.Sealed = c.sealer.Seal(nil, nil, row.Definition, row.place()), 1
	return row
}

// SaveDefinitions replaces a private catalog's definitions, by digest.
func (c *Catalogs) SaveDefinitions(ctx context.Context, stream string, definitions map[string][]byte) error {
	rows := make([]definitionRow, 0, len(definitions))
	for digest, definition := range definitions {
		rows = append(rows, c.seal(definitionRow{Stream: stream, Digest: digest, Definition: definition}))
	}
	return c.engine.Carefully(ctx, func(db bun.IDB) error {
		return transact(ctx, db, func(ctx context.Context, tx bun.Tx) error {
			_, err := tx.NewDelete().Model((*definitionRow)(nil)).Where("stream = ?", stream).Exec(ctx)
			if err == nil && len(rows) > 0 {
				_, err = tx.NewInsert().Model(&rows).On("CONFLICT DO NOTHING").Exec(ctx)
			}
			return err
		})
	})
}

// Definitions returns a private catalog's definitions, by digest. One that will
// not open is left out, and so is listed again.
func (c *Catalogs) Definitions(ctx context.Context, stream string) (map[string][]byte, error) {
	var rows []definitionRow
	err := c.db.NewSelect().Model(&rows).Where("stream = ?", stream).Scan(ctx)
	definitions := make(map[string][]byte, len(rows))
	for _, row := range rows {
		if definition, err := c.sealer.Open(nil, nil, row.Definition, row.place()); err == nil {
			definitions[row.Digest] = definition
		}
	}
	return definitions, err
}
