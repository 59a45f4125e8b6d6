package sqlite

import (
	"context"
	"errors"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/schema"
)

// OpenState opens state.db, and refuses one that was made for another log.
func OpenState(ctx context.Context, dir, logID string) (*sqlstate.State, error) {
	db, err := openBeside(ctx, dir, schema.State, logID)
	if err != nil {
		return nil, err
	}
	return sqlstate.New(db, engine{db, dir}), nil
}

type engine struct {
	db  *bun.DB
	dir string
}

func (e engine) String() string { return e.dir }

// Carefully is for inserts too, since they move rows.
func (e engine) Carefully(ctx context.Context, change func(bun.IDB) error) (err error) {
	conn, err := e.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() {
		_, _ = conn.ExecContext(context.WithoutCancel(ctx), "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF") // left on, they cost only time
		err = errors.Join(err, conn.Close())
	}()
	if _, err := conn.ExecContext(ctx, "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON"); err != nil {
		return err
	}
	return change(conn)
}

// Scrub empties the write-ahead log.
func (e engine) Scrub(ctx context.Context) error {
	_, err := e.db.ExecContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)")
	return err
}

func (engine) Columns() string {
	return `SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c
		WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' ORDER BY t.rowid, c.cid`
}

func (engine) OneWriter() bool { return true }
