// Package sqlstate keeps what the log must not hold, because it has to be
// forgettable: the vault, the stash, sessions and OAuth state.
//
// Its SQL runs on SQLite and on PostgreSQL, and other processes use the same
// tables. A change is therefore one statement, or goes through transact.
package sqlstate

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/uptrace/bun"
)

// Engine is what the databases do differently.
type Engine interface {
	// String names the place for a person, and holds no secret.
	fmt.Stringer
	// Carefully runs changes whose commits are synced, and which zero what
	// they free if the database can.
	Carefully(ctx context.Context, change func(bun.IDB) error) error
	// Scrub drops what copies it can of the rows that have been deleted.
	Scrub(ctx context.Context) error
	// Columns is a query for the table and name of every column, in the order
	// that they were made.
	Columns() string
	// OneWriter reports whether a transaction that writes keeps out all others.
	OneWriter() bool
}

// State is the tables.
type State struct {
	db     *bun.DB
	engine Engine
	// stashing spares this process's results from undoing each other's transactions.
	stashing sync.Mutex
}

// New takes over a database that has been migrated.
func New(db *bun.DB, engine Engine) *State { return &State{db: db, engine: engine} }

// DB returns the database, for copying it.
func (s *State) DB() *bun.DB { return s.db }

// Close closes the database.
func (s *State) Close() error { return s.db.Close() }

// UseKey binds the tables to the vault key that a check identifies, and refuses
// any other from then on.
func (s *State) UseKey(ctx context.Context, check string) error {
	held, err := Settle(ctx, s.db, "key_check", check)
	if err == nil && held != check {
		err = fmt.Errorf("the data in %s was sealed with another vault key: restore that vault.key file or setting", s.engine)
	}
	return err
}

// Settle returns the value that a database's meta table holds under name, which
// is the given one if it held none.
func Settle(ctx context.Context, db *bun.DB, name, value string) (string, error) {
	read := func() (held string, err error) {
		err = db.NewRaw("SELECT value FROM meta WHERE name = ?", name).Scan(ctx, &held)
		return held, err
	}
	if held, err := read(); !errors.Is(err, sql.ErrNoRows) {
		return held, err
	}
	if _, err := db.ExecContext(ctx, "INSERT INTO meta VALUES (?, ?) ON CONFLICT DO NOTHING", name, value); err != nil {
		return "", err
	}
	return read()
}

// Settled reports whether the meta table holds a name.
func (s *State) Settled(ctx context.Context, name string) (bool, error) {
	return s.db.NewSelect().Table("meta").Where("name = ?", name).Exists(ctx)
}

// Unsettle lets the next Settle of a name stand.
func (s *State) Unsettle(ctx context.Context, name string) error {
	_, err := s.db.ExecContext(ctx, "DELETE FROM meta WHERE name = ?", name)
	return err
}

// Table is a table's name and columns, which are the same on every database.
type Table struct {
	Name    string
	Columns []string
}

// Tables lists the tables, meta too, each after those that it refers to.
func (s *State) Tables(ctx context.Context) ([]Table, error) {
	var tableOf, columns []string
	if err := s.db.NewRaw(s.engine.Columns()).Scan(ctx, &tableOf, &columns); err != nil {
		return nil, err
	}
	var tables []Table
	for i, name := range tableOf {
		if i == 0 || name != tableOf[i-1] {
			tables = append(tables, Table{Name: name})
		}
		last := &tables[len(tables)-1]
		last.Columns = append(last.Columns, columns[i])
	}
	return tables, nil
}

// Reclaim deletes the expired rows of every table that has an expires_at column.
func (s *State) Reclaim(ctx context.Context) error {
	tables, err := s.Tables(ctx)
	for _, table := range tables {
		if slices.Contains(table.Columns, "expires_at") {
			err = errors.Join(err, s.reclaim(ctx, table.Name))
		}
	}
	return err
}

func (s *State) reclaim(ctx context.Context, table string) error {
	_, err := s.db.NewDelete().Table(table).Where("expires_at <= ?", time.Now().UnixMicro()).Exec(ctx)
	return err
}

// Spend reports whether this was a nonce's first use.
func (s *State) Spend(ctx context.Context, nonce string, expires time.Time) (first bool, err error) {
	return s.changesRow(ctx, "INSERT INTO spent_nonces VALUES (?, ?) ON CONFLICT DO NOTHING", nonce, expires.UnixMicro())
}

// transact runs a transaction as if no other ran, perhaps more than once.
// SQLite has one writer. PostgreSQL undoes one of two that cross, which unlike a
// lock leaves nobody waiting for a node that has stopped.
func transact(ctx context.Context, db bun.IDB, change func(context.Context, bun.Tx) error) error {
	const attempts, serializationFailure, deadlock = 50, "40001", "40P01"
	for attempt := 1; ; attempt++ {
		err := db.RunInTx(ctx, &sql.TxOptions{Isolation: sql.LevelSerializable}, change)
		var refusal interface{ SQLState() string }
		if attempt == attempts || !errors.As(err, &refusal) || refusal.SQLState() != serializationFailure && refusal.SQLState() != deadlock {
			return err
		}
		time.Sleep(rand.N(time.Duration(attempt) * time.Millisecond))
	}
}

func (s *State) scanIfAny(ctx context.Context, into any, query string, values ...any) error {
	if err := s.db.QueryRowContext(ctx, query, values...).Scan(into); !errors.Is(err, sql.ErrNoRows) {
		return err
	}
	return nil
}

func (s *State) changesRow(ctx context.Context, statement string, values ...any) (bool, error) {
	return changed(s.db.ExecContext(ctx, statement, values...))
}

// changed reports whether a statement changed a row.
func changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}
