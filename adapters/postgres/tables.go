package postgres

import (
	"context"
	"errors"
	"fmt"

	"github.com/uptrace/bun"

	"github.com/connecta/connecta/adapters/sqlstate"
)

// OpenViews opens the read models of a log. Dropping their schema loses nothing.
func OpenViews(ctx context.Context, url, logID string) (*bun.DB, error) {
	db, err := viewsPart.openBeside(ctx, url, logID)
	return db.DB, err
}

// OpenState opens the state that goes with a log.
func OpenState(ctx context.Context, url, logID string) (*sqlstate.State, error) {
	db, err := statePart.openBeside(ctx, url, logID)
	if err != nil {
		return nil, err
	}
	return sqlstate.New(db.DB, engine(db)), nil
}

// openBeside refuses tables that were made for another log.
func (p part) openBeside(ctx context.Context, url, logID string) (database, error) {
	db, err := p.open(ctx, url)
	if err != nil {
		return database{}, err
	}
	owner, err := sqlstate.Settle(ctx, db.DB, "log_id", logID)
	if err == nil && owner != logID {
		err = fmt.Errorf("%s in %s belongs to another log: check storage.log, or restore one deployment's schemas together", p.schema, db.name)
	}
	if err != nil {
		return database{}, errors.Join(err, db.Close())
	}
	return db, nil
}

type engine database

func (e engine) String() string { return e.name }

// Carefully has nothing to add, since every commit of the state is synced.
func (e engine) Carefully(_ context.Context, change func(bun.IDB) error) error { return change(e.DB) }

// Scrub leaves deleted rows, which are sealed, to the server's vacuum.
func (engine) Scrub(context.Context) error { return nil }

func (engine) Columns() string {
	return `SELECT relname, attname FROM pg_class t JOIN pg_attribute ON attrelid = t.oid
		WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND attnum > 0 AND NOT attisdropped
		ORDER BY EXISTS (SELECT FROM pg_constraint WHERE conrelid = t.oid AND contype = 'f'), t.oid, attnum`
}

func (engine) OneWriter() bool { return false }
