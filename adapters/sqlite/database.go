// Package sqlite keeps the log and the gateway's tables in SQLite files.
//
// The log, the forgettable state and the read models each have a file, so that
// a projector's transaction never holds the lock that a call waits for.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/connecta/connecta/adapters/sqlstate"
	"github.com/connecta/connecta/schema"
)

// maxConnections bounds one file's readers and writers in this process.
const maxConnections = 8

// checkpointBytes is how large a write-ahead log grows before it is folded in.
const checkpointBytes = 16 << 20

// A commit writes whole pages. The log's is often one small event, a view's many rows, and the state's a stashed result.
var pageBytes = map[schema.Database]int{schema.Log: 2048, schema.State: 16384, schema.Views: 8192}

var pragmas = []string{
	"busy_timeout(5000)",
	"synchronous(NORMAL)",
	"foreign_keys(ON)",
	"fullfsync(ON)", // without it macOS does not flush the drive
	"journal_size_limit(33554432)",
}

// open opens one of the files in dir, and creates or migrates it as needed.
func open(ctx context.Context, dir string, database schema.Database) (*bun.DB, error) {
	_, _ = sqlite.Fdatasync(true) // as durable as fsync, and cheaper, on the systems that have it
	path, err := filepath.Abs(filepath.Join(dir, string(database)+".db"))
	if err != nil {
		return nil, err
	}
	address := url.URL{
		Scheme:   "file",
		Path:     "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{"_pragma": append(slices.Clip(pragmas), fmt.Sprintf("wal_autocheckpoint(%d)", checkpointBytes/pageBytes[database])), "_txlock": {"immediate"}}.Encode(),
	}
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	pool, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(maxConnections)
	pool.SetMaxIdleConns(maxConnections)
	db := bun.NewDB(pool, sqlitedialect.New())
	if err := migrate(ctx, db, dir, database); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), db.Close())
	}
	return db, nil
}

// createPrivately makes a missing file, which SQLite would make readable by all.
// It must not open one that exists: closing it would drop this process's locks.
func createPrivately(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func migrate(ctx context.Context, db *bun.DB, dir string, database schema.Database) error {
	scripts := schema.Migrations(database)
	pending := func() ([]string, error) {
		var version int
		if err := db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version); err != nil {
			return nil, err
		}
		return schema.Pending(scripts, version)
	}
	if todo, err := pending(); len(todo) == 0 {
		return err
	}

	// SQLite does not wait for a rival when it turns on the write-ahead log.
	lock := flock.New(filepath.Join(dir, "migrate.lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	todo, err := pending()
	if len(todo) == 0 {
		return err
	}
	if _, err := db.ExecContext(ctx, fmt.Sprintf("PRAGMA page_size = %d; PRAGMA journal_mode = WAL", pageBytes[database])); err != nil {
		return err
	}
	err = db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		_, err := tx.Tx.ExecContext(ctx, fmt.Sprintf("%s\nPRAGMA user_version = %d", strings.Join(todo, "\n"), len(scripts)))
		return err
	})
	if err != nil || database != schema.Views {
		return err
	}
	return makeShrinking(ctx, db)
}

// makeShrinking has a file give back the room of deleted rows, such as a
// rebuild's. That rewrites it, which is quick while it has no rows.
func makeShrinking(ctx context.Context, db *bun.DB) error {
	var mode int
	if err := db.QueryRowContext(ctx, "PRAGMA auto_vacuum").Scan(&mode); err != nil || mode != 0 {
		return err
	}
	_, err := db.ExecContext(ctx, "PRAGMA auto_vacuum = FULL; VACUUM")
	return err
}

// openBeside opens a file of tables, and refuses one that was made for another log.
func openBeside(ctx context.Context, dir string, database schema.Database, logID string) (*bun.DB, error) {
	db, err := open(ctx, dir, database)
	if err != nil {
		return nil, err
	}
	owner, err := sqlstate.Settle(ctx, db, "log_id", logID)
	if err == nil && owner != logID {
		err = fmt.Errorf("%s.db in %s belongs to another log than log.db: restore the files of one data folder together", database, dir)
	}
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return db, nil
}

// OpenViews opens the read models of a log. Deleting their file loses nothing.
func OpenViews(ctx context.Context, dir, logID string) (*bun.DB, error) {
	db, err := openBeside(ctx, dir, schema.Views, logID)
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && (failure.Code() == sqlite3.SQLITE_NOTADB || failure.Code() == sqlite3.SQLITE_CORRUPT) {
		err = fmt.Errorf("%w: stop any gateway and delete that file, which is rebuilt from the log", err)
	}
	return db, err
}
