package postgres

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// progressTable, in the schema of a sink's table, has the number of each sink's next row.
const progressTable = "freshet_sinks"

// sink writes each batch in one transaction with the number of the row after it, so
// PostgreSQL itself says what it has.
type sink struct {
	config  *pgxpool.Config
	timeout time.Duration
	object  *catalog.Object
	fields  []types.Field
	// named is the table as the option has it, and key the places of the columns of the option key.
	named string
	key   []int

	// These are set by Resume. Both names are ready for SQL.
	conn            *pgconn.PgConn
	table, progress string
	upsert          *upserter // nil if rows are only added
}

// NewSink takes the options of a sink. It connects to nothing.
func NewSink(s *option.Set, o *catalog.Object, _ option.Resolver) connectors.Sink {
	k := &sink{config: server(s), object: o, fields: o.Fields(), named: tableOption(s)}
	k.timeout = option.Read(s, "timeout", time.Minute, option.Timeout)
	k.key = option.Read(s, "key", nil, func(given cql.Option) ([]int, error) {
		names, err := option.List(given)
		if err != nil {
			return nil, err
		}
		return k.places(names, `option "key"`)
	})
	return k
}

func (k *sink) places(names []string, owner string) (places []int, err error) {
	for _, name := range names {
		place := k.object.Column(name)
		if place < 0 {
			return nil, sqlerr.New(sqlerr.UndefinedColumn, "%s names %q, which is not a column of the sink", owner, name).Suggest(name, k.object.ColumnNames())
		}
		places = append(places, place)
	}
	return places, nil
}

func (k *sink) Batching() connectors.Batching {
	return connectors.Batching{Rows: 10_000, WholeSteps: k.object.Outlet.Shape == catalog.Mirror}
}

func (k *sink) Close() {
	if k.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = k.conn.Close(ctx) // what was not committed is sent again
		k.conn = nil
	}
}

// query runs a statement with text parameters, and returns the first column.
func (k *sink) query(ctx context.Context, sql string, params ...string) (column []string, err error) {
	values := make([][]byte, len(params))
	for i, p := range params {
		values[i] = []byte(p)
	}
	result := k.conn.ExecParams(ctx, sql, values, nil, nil, nil).Read()
	for _, row := range result.Rows {
		column = append(column, string(row[0]))
	}
	return column, failure(result.Err)
}

func (k *sink) Resume(ctx context.Context, logged connectors.Progress, _ int64) (connectors.Progress, error) {
	k.Close()
	err := connectors.Within(ctx, k.timeout, func(ctx context.Context) (err error) {
		if k.conn, err = pgconn.ConnectConfig(ctx, &k.config.ConnConfig.Config); err != nil {
			return failure(err)
		}
		if err = k.findTables(ctx); err == nil {
			err = k.prepare(ctx)
		}
		if err == nil {
			logged.Next, err = k.readProgress(ctx, logged.Next)
		}
		return err
	})
	return logged, err
}

// session makes a commit one that a crash of PostgreSQL keeps, and lets a statement see
// the commit that it has waited for.
const session = `SELECT set_config('default_transaction_isolation', 'read committed', false),
	CASE WHEN current_setting('synchronous_commit') = 'off' THEN set_config('synchronous_commit', 'on', false) END`

func (k *sink) findTables(ctx context.Context) error {
	if _, err := k.query(ctx, session); err != nil {
		return err
	}
	names, err := k.query(ctx, `SELECT unnest(ARRAY[nspname, relname]) FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)`, k.named)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		var columns []string
		for _, f := range k.fields {
			columns = append(columns, cql.QuoteIdent(f.Name)+" "+f.Type.String())
		}
		return sqlerr.New(sqlerr.UndefinedTable, "PostgreSQL: relation %s does not exist", k.named).
			WithHint("Create it there: CREATE TABLE %s (%s).", k.named, strings.Join(columns, ", "))
	}
	k.table, k.progress = pgx.Identifier(names).Sanitize(), pgx.Identifier{names[0], progressTable}.Sanitize()
	// IF NOT EXISTS would need the right to create a table that is there.
	if names, err = k.query(ctx, "SELECT 1 WHERE to_regclass($1) IS NULL", k.progress); len(names) > 0 {
		_, err = k.query(ctx, "CREATE TABLE IF NOT EXISTS "+k.progress+" (label text PRIMARY KEY, name text NOT NULL, next_row bigint NOT NULL)")
	}
	return err
}

// prepare has PostgreSQL check the columns and the key.
func (k *sink) prepare(ctx context.Context) (err error) {
	key := k.key
	if key == nil && k.object.Outlet.Shape == catalog.Mirror {
		if key, err = k.primaryKey(ctx); err != nil {
			return err
		}
	}
	if key == nil {
		_, err = k.query(ctx, "EXPLAIN "+insertion(k.table, k.fields, byDefault))
		return err
	}
	k.upsert = &upserter{fields: k.fields, key: key}
	return k.upsert.prepare(ctx, k.conn, k.table, k.object.Outlet.Shape == catalog.Mirror)
}

func (k *sink) primaryKey(ctx context.Context) ([]int, error) {
	names, err := k.query(ctx, `SELECT attname FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
		WHERE conrelid = $1::regclass AND contype = 'p' ORDER BY attnum`, k.table)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidTableDefinition, "PostgreSQL's table %s has no primary key by which to change its rows", k.named).
			WithHint("Give it one, or name a unique key in the option key. To append changes, read a stream of CHANGES(...).")
	}
	return k.places(names, "the primary key of "+k.named)
}

// readProgress waits, for its row's lock, until any transaction that an earlier
// connection has left in doubt has ended.
func (k *sink) readProgress(ctx context.Context, logged int64) (int64, error) {
	next, err := k.query(ctx, "INSERT INTO "+k.progress+` AS p VALUES ($1, $2, $3)
		ON CONFLICT (label) DO UPDATE SET name = $2, next_row = greatest(p.next_row, $3) RETURNING next_row`,
		k.object.Outlet.Label, k.object.Name, strconv.FormatInt(logged, 10))
	if err != nil || len(next) == 0 {
		return logged, err
	}
	return strconv.ParseInt(next[0], 10, 64)
}

func (k *sink) Write(ctx context.Context, b connectors.Delivery) (connectors.Progress, error) {
	err := connectors.Within(ctx, k.timeout, func(ctx context.Context) error {
		err := k.transact(ctx, b)
		if err == nil || !aboutRows(err) {
			return err
		}
		if _, failed := k.query(ctx, "ROLLBACK"); failed != nil {
			return failed
		}
		return connectors.Refuse(err)
	})
	if err == nil {
		return b.Sent(), nil
	}
	if !connectors.IsRefusal(err) {
		k.Close() // so that its transaction holds no lock until the next attempt
	}
	return b.Progress, err
}

// aboutRows reports whether an error is a data exception, a broken constraint, or a
// value too large for an index.
func aboutRows(err error) bool {
	code := sqlerr.From(err).Code
	return slices.Contains([]sqlerr.Code{"22", "23"}, code[:2]) || code == sqlerr.ProgramLimitExceeded
}

func (k *sink) transact(ctx context.Context, b connectors.Delivery) error {
	if _, err := k.query(ctx, "BEGIN"); err != nil {
		return err
	}
	// Rows that were refused are counted with the next that is not.
	moved, err := k.query(ctx, "UPDATE "+k.progress+" SET next_row = $3 WHERE label = $1 AND next_row <= $2 RETURNING 1",
		k.object.Outlet.Label, strconv.FormatInt(b.Next, 10), strconv.FormatInt(b.End, 10))
	switch {
	case err != nil:
	case len(moved) == 0:
		err = sqlerr.New(sqlerr.SerializationFailure, "the sink's row in %s was changed by another writer", k.progress)
	case k.upsert != nil:
		err = k.upsert.write(ctx, k.conn, b)
	default:
		err = copyRows(ctx, k.conn, k.table, k.fields, b)
	}
	if err == nil {
		_, err = k.query(ctx, "COMMIT")
	}
	return err
}
