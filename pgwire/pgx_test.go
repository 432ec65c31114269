package pgwire

import (
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

func TestValuesRoundTrip(t *testing.T) {
	conn := connectPgx(t, startServer(t, Options{}))
	day := time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC)
	values := map[string]any{
		"boolean": true, "smallint": int16(-3), "integer": int32(1 << 30), "bigint": int64(-1 << 62),
		"real": float32(1.5), "float8": 0.1, "numeric": 12.25, "text": "naïve", "bytea": []byte{0, 255},
		"date": day, "timestamp": day.Add(time.Microsecond), "interval": 90 * time.Minute,
		"uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "jsonb": `{"a": [1]}`,
		"integer[]": []int32{1, 2}, "text[]": []string{"a b", ""},
	}
	for _, mode := range []pgx.QueryExecMode{pgx.QueryExecModeCacheStatement, pgx.QueryExecModeExec, pgx.QueryExecModeSimpleProtocol} {
		for name, want := range values {
			got := reflect.New(reflect.TypeOf(want))
			err := conn.QueryRow(t.Context(), "SELECT $1::"+name, mode, want).Scan(got.Interface())
			if err != nil || !reflect.DeepEqual(got.Elem().Interface(), want) {
				t.Errorf("%s, %v: got %v, %v; want %v", name, mode, got.Elem(), err, want)
			}
		}
	}
}

func TestBinaryCopyAndBatch(t *testing.T) {
	const n = 20_000
	ctx, conn := t.Context(), connectPgx(t, startServer(t, Options{}))
	_, err := conn.Exec(ctx, "CREATE TABLE t (id integer PRIMARY KEY, name text)")
	must(t, err)
	_, err = conn.CopyFrom(ctx, pgx.Identifier{"t"}, []string{"id", "name"},
		pgx.CopyFromSlice(n, func(i int) ([]any, error) { return []any{i, "a longer name"}, nil }))
	must(t, err)

	var batch pgx.Batch
	batch.Queue("INSERT INTO t VALUES ($1)", n)
	batch.Queue("INSERT INTO t VALUES ($1)", 0)
	if e, ok := errors.AsType[*pgconn.PgError](conn.SendBatch(ctx, &batch).Close()); !ok || e.Code != "23505" || e.Detail == "" {
		t.Errorf("a duplicate key gave %v", e)
	}

	rows, _ := conn.Query(ctx, "SELECT id FROM t ORDER BY id")
	ids, err := pgx.CollectRows(rows, pgx.RowTo[int])
	if err != nil || len(ids) != n || ids[n-1] != n-1 {
		t.Errorf("got %d rows, %v; want %d", len(ids), err, n)
	}
}

func TestSubscriptionRowsComeAtOnce(t *testing.T) {
	s := startServer(t, Options{})
	ctx, writer, reader := t.Context(), connectPgx(t, s), connectPgx(t, s)
	_, err := writer.Exec(ctx, stream+"; INSERT INTO s VALUES (1)")
	must(t, err)
	rows, err := reader.Query(ctx, "SUBSCRIBE SELECT v FROM s [ROWS 5] WHERE v > $1 WITH (limit = 3)", 0)
	must(t, err)
	defer rows.Close()
	for want := 1; want <= 3; want++ {
		var got int
		if !rows.Next() || rows.Scan(nil, nil, nil, &got) != nil || got != want {
			t.Fatalf("got %d, %v; want %d", got, rows.Err(), want)
		}
		_, err = writer.Exec(ctx, "INSERT INTO s VALUES ($1)", want+1)
		must(t, err)
	}
	if rows.Next() || rows.Err() != nil {
		t.Errorf("the limit did not end it: %v", rows.Err())
	}
}
