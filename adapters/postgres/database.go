// Package postgres keeps the log and the gateway's tables in PostgreSQL, where
// several nodes share them.
//
// The log, the forgettable state and the read models each have a schema and a
// pool of connections, so that a slow query never holds one that a call waits for.
package postgres

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"maps"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/pgdialect"

	"github.com/connecta/connecta/domain/lazy"
	"github.com/connecta/connecta/schema"
)

const (
	// maxConnections bounds each of a process's three pools.
	maxConnections = 6
	connectTime    = 5 * time.Second
	// pingTime is how long a connection that has been idle has to show that it lives.
	pingTime = time.Second
)

// part is one of the three sets of tables.
type part struct {
	schema  string
	scripts schema.Database
	// patience is how long a statement may take. Without it a connection that has
	// gone silent would be waited for until the system gave it up.
	patience time.Duration
	durable  bool
	settings map[string]string
}

var (
	logPart = part{"connecta_log", schema.PostgresLog, 5 * time.Second, true, map[string]string{
		// A plan that was made while the table was small must stay right as it grows.
		"plan_cache_mode": "force_generic_plan", "enable_seqscan": "off", "enable_bitmapscan": "off", "enable_sort": "off",
	}}
	statePart = part{"connecta_state", schema.State, 10 * time.Second, true, nil}
	viewsPart = part{"connecta_views", schema.Views, 5 * time.Minute, false, nil}
)

// everySession overrides what the server's own defaults might break.
var everySession = map[string]string{
	"default_transaction_isolation": "read committed",
	"client_encoding":               "UTF8",
	"standard_conforming_strings":   "on",
	"jit":                           "off",
	// A node that stops inside a transaction loses its locks.
	"idle_in_transaction_session_timeout": "10s",
}

// unambiguous matches a URL in which no part of the password can be taken for
// the name of a host or a database, which errors show.
var unambiguous = lazy.Regexp(`^postgres(ql)?://([^@/?#]*@)?[^@]*$`)

var errBadURL = errors.New("storage.database is not a usable PostgreSQL URL: " +
	"check its port, options and certificate files, and percent-encode any @ / ? # or % in the password")

// errSearchPath stops two deployments from becoming one where someone meant to keep them apart.
var errSearchPath = errors.New("storage.database cannot set search_path, since connecta's schemas have fixed names: " +
	"give each deployment a database of its own")

func (p part) configure(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil || !unambiguous().MatchString(url) {
		return nil, errBadURL // the driver's own error quotes the URL
	}
	if given := config.ConnConfig.RuntimeParams; strings.Contains(given["options"], "search_path") || given["search_path"] != "" {
		return nil, errSearchPath
	}
	config.MaxConns, config.MaxConnIdleTime, config.PingTimeout = maxConnections, time.Minute, pingTime
	config.HealthCheckPeriod = config.MaxConnIdleTime
	config.AfterConnect = p.prepare
	conn := config.ConnConfig
	conn.ConnectTimeout, conn.Tracer = cmp.Or(conn.ConnectTimeout, connectTime), deadlines(p.patience)
	// bun spells out its values, so there is no statement to prepare for the next time.
	conn.DefaultQueryExecMode = pgx.QueryExecModeExec
	if p.scripts == schema.PostgresLog {
		conn.DefaultQueryExecMode = pgx.QueryExecModeCacheStatement
	}
	conn.RuntimeParams["search_path"] = p.schema
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "connecta")
	maps.Copy(conn.RuntimeParams, everySession)
	maps.Copy(conn.RuntimeParams, p.settings)
	return config, nil
}

// prepare refuses an encoding in which one call to an oddly named tool would stop
// a view for good. It keeps the server's durability only if that waits for the disk.
func (p part) prepare(ctx context.Context, conn *pgx.Conn) error {
	if encoding := conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s: create the database with ENCODING 'UTF8'", encoding)
	}
	setting := `'off'`
	if p.durable {
		setting = `coalesce(nullif(current_setting('synchronous_commit'), 'off'), 'on')`
	}
	_, err := conn.Exec(ctx, `SELECT set_config('synchronous_commit', `+setting+`, false)`)
	return err
}

// deadlines gives every statement one.
type deadlines time.Duration

type (
	cancelKey  struct{}
	patientKey struct{}
)

// Patiently lifts the time limit of statements, for copying or changing whole tables.
func Patiently(ctx context.Context) context.Context {
	return context.WithValue(ctx, patientKey{}, true)
}

func (d deadlines) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	if ctx.Value(patientKey{}) != nil {
		return ctx
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(d))
	return context.WithValue(ctx, cancelKey{}, cancel)
}

func (deadlines) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryEndData) {
	if cancel, ok := ctx.Value(cancelKey{}).(context.CancelFunc); ok {
		cancel()
	}
}

// database is a part, open. Closing its DB closes its pool.
type database struct {
	*bun.DB
	pool *pgxpool.Pool
	name string
}

// connector lets a sql.DB close the pool that it draws from.
type connector struct {
	driver.Connector
	pool *pgxpool.Pool
}

// Close does not wait long, since the pool asks a server that may be silent to
// cancel what each broken connection was doing.
func (c connector) Close() error {
	closed := make(chan struct{})
	go func() { c.pool.Close(); close(closed) }()
	select {
	case <-closed:
	case <-time.After(pingTime):
	}
	return nil
}

// open connects to a part, and creates or migrates it as needed.
func (p part) open(ctx context.Context, url string) (database, error) {
	url, byDefault := verifiedByDefault(url)
	config, err := p.configure(url)
	if err != nil {
		return database{}, err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return database{}, err
	}
	std := sql.OpenDB(connector{stdlib.GetPoolConnector(pool), pool})
	std.SetMaxIdleConns(0) // the pool keeps them
	conn := config.ConnConfig
	db := database{bun.NewDB(std, pgdialect.New()), pool, "PostgreSQL at " + net.JoinHostPort(conn.Host, strconv.Itoa(int(conn.Port))) + "/" + conn.Database}
	if err := p.migrate(ctx, db.DB); err != nil {
		if byDefault && isTLSFailure(err) {
			err = fmt.Errorf("%w\n%s", err, verifiedAdvice)
		}
		return database{}, errors.Join(fmt.Errorf("open %s in %s: %w", p.schema, db.name, err), db.Close())
	}
	return db, nil
}
