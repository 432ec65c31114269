//go:build unix

package clients

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	_ "github.com/jackc/pgx/v5/stdlib"
)

func TestDatabaseSQL(t *testing.T) {
	db, err := sql.Open("pgx", start(t).url)
	must(t, err)
	defer db.Close()
	ctx, at := t.Context(), time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)

	tx, err := db.BeginTx(ctx, nil)
	must(t, err)
	insert, err := tx.PrepareContext(ctx, "INSERT INTO trades VALUES ($1, $2, $3, $4)")
	must(t, err)
	defer insert.Close()
	for vol := range 4 {
		_, err = insert.ExecContext(ctx, at, "GO", nil, vol)
		must(t, err)
	}
	must(t, tx.Commit())

	var (
		last  time.Time
		price sql.NullFloat64
		total int64
	)
	must(t, db.QueryRowContext(ctx, "SELECT max(ts), max(price), max(t.vol) FROM trades JOIN totals t USING (sym) WHERE sym = $1", "GO").
		Scan(&last, &price, &total))
	if !last.Equal(at) || price.Valid || total != 6 {
		t.Errorf("got %v, %v and %d", last, price, total)
	}

	rows, err := db.QueryContext(ctx, "SELECT venue, lot FROM listings")
	must(t, err)
	defer rows.Close()
	columns, err := rows.ColumnTypes()
	must(t, errors.Join(err, rows.Err()))
	length, _ := columns[0].Length()
	precision, scale, _ := columns[1].DecimalSize()
	if got := fmt.Sprintln(columns[0].DatabaseTypeName(), length, columns[1].DatabaseTypeName(), precision, scale); got != "VARCHAR 4 NUMERIC 8 2\n" {
		t.Errorf("the columns are %s", got)
	}
}

// pgx asks for binary results, so this also sends every column of every catalog in that form.
func TestPgxReadsEveryCatalog(t *testing.T) {
	conn := start(t).connect(t)
	rows, _ := conn.Query(t.Context(), `SELECT oid::regclass::text, ARRAY(SELECT atttypid FROM pg_attribute WHERE attrelid = c.oid ORDER BY attnum)
		FROM pg_class c WHERE relkind IN ('r', 'v')`)
	relations, err := pgx.CollectRows(rows, pgx.RowToStructByPos[struct {
		Name  string
		Types []uint32
	}])
	if must(t, err); len(relations) < 200 {
		t.Fatalf("pg_class has %d relations", len(relations))
	}
	for _, r := range relations {
		rows, _ := conn.Query(t.Context(), "SELECT * FROM "+r.Name)
		var sent []uint32
		for _, f := range rows.FieldDescriptions() {
			sent = append(sent, f.DataTypeOID)
		}
		if _, err := pgx.CollectRows(rows, pgx.RowToMap); err != nil || fmt.Sprint(sent) != fmt.Sprint(r.Types) {
			t.Errorf("%s has the types %v, and pg_attribute says %v: %v", r.Name, sent, r.Types, err)
		}
	}
}

// Tools find a column's key, nullability and comment by the relation that it comes from.
func TestResultsNameTheirOrigins(t *testing.T) {
	conn := start(t).connect(t)
	for query, want := range map[string]string{
		"SELECT lot AS n, lot + 1, l.sym FROM listings l ORDER BY isin":        "listings.lot - listings.sym",
		"SELECT v.*, t.vol FROM venues v, (SELECT * FROM totals LIMIT 1) t":    "venues.venue totals.vol",
		"SELECT sym, max(vol) FROM trades [RANGE 1 MINUTE] GROUP BY sym":       "trades.sym -",
		"SELECT element_time, vol FROM trades":                                 "- trades.vol",
		"SELECT sym FROM trades UNION ALL SELECT sym FROM listings ORDER BY 1": "-",
	} {
		described, err := conn.Prepare(t.Context(), "", query)
		must(t, err)
		var origins []string
		for _, f := range described.Fields {
			var origin string
			must(t, conn.QueryRow(t.Context(), `SELECT coalesce(max(attrelid::regclass || '.' || attname), '-')
				FROM pg_attribute WHERE attrelid = $1 AND attnum = $2`, f.TableOID, f.TableAttributeNumber).Scan(&origin))
			origins = append(origins, origin)
		}
		if got := strings.Join(origins, " "); got != want {
			t.Errorf("%s has columns from %s, want %s", query, got, want)
		}
	}
}

func TestOneSessionWatchesAndStopsAnother(t *testing.T) {
	s := start(t)
	watcher, worker, ctx := s.connect(t), s.connect(t), t.Context()
	pid := worker.PgConn().PID()
	await := func(want string) {
		t.Helper()
		var got string
		for deadline := time.Now().Add(patience); got != want; {
			must(t, watcher.QueryRow(ctx, `SELECT coalesce(max(format('%s at %s, %s: %s', application_name, client_addr, state, query)), 'gone')
				FROM pg_stat_activity WHERE pid = $1`, pid).Scan(&got))
			if time.Now().After(deadline) {
				t.Fatalf("pg_stat_activity says %q, want %q", got, want)
			}
		}
	}
	signal := func(function string, want bool) {
		t.Helper()
		var sent bool
		if must(t, watcher.QueryRow(ctx, "SELECT "+function+"($1)", pid).Scan(&sent)); sent != want {
			t.Fatalf("%s gave %v", function, sent)
		}
	}
	for _, statement := range []string{"SET application_name = 'worker'", "SELECT 'redis://u:hunter2@h'"} {
		_, err := worker.Exec(ctx, statement)
		must(t, err)
	}
	await("worker at 127.0.0.1, idle: SELECT 'redis://u:*******@h'")
	_, err := worker.Exec(ctx, "BEGIN")
	must(t, err)
	await("worker at 127.0.0.1, idle in transaction: BEGIN")

	done := make(chan error)
	go func() {
		_, err := worker.Exec(ctx, "SELECT pg_sleep(1000)")
		done <- err
	}()
	await("worker at 127.0.0.1, active: SELECT pg_sleep(1000)")
	signal("pg_cancel_backend", true)
	if e, ok := errors.AsType[*pgconn.PgError](<-done); !ok || e.Code != "57014" {
		t.Fatalf("the statement ended with %v", e)
	}
	await("worker at 127.0.0.1, idle in transaction (aborted): SELECT pg_sleep(1000)")

	signal("pg_terminate_backend", true)
	await("gone")
	signal("pg_cancel_backend", false)
	if worker.Ping(ctx) == nil {
		t.Error("the session is still there")
	}
}
