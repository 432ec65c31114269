package pgwire

import (
	"strconv"
	"testing"
)

// From its third run on, a prepared read is not bound again.
func TestPreparedReadFollowsChanges(t *testing.T) {
	ctx, conn := t.Context(), connectPgx(t, startServer(t, Options{}))
	for _, c := range []struct {
		change string
		factor int
	}{
		{`CREATE TABLE t (k integer PRIMARY KEY, v integer); INSERT INTO t SELECT i, i FROM generate_series(1, 500) i;
			CREATE MATERIALIZED VIEW m AS SELECT k, sum(v) AS total FROM t GROUP BY k`, 1},
		{"UPDATE t SET v = -v; UPDATE t SET v = -2 * v", 2},
		{"CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT sum(3 * v) AS total, k FROM t GROUP BY k", 6},
	} {
		_, err := conn.Exec(ctx, c.change)
		must(t, err)
		for k := 100; k <= 500; k += 100 {
			var got int
			if err := conn.QueryRow(ctx, "SELECT total + $2 FROM m WHERE k = $1", k, k).Scan(&got); err != nil || got != (c.factor+1)*k {
				t.Errorf("after %s: key %d gave %d, %v", c.change, k, got, err)
			}
		}
	}
}

func BenchmarkReadByKey(b *testing.B) {
	ctx, conn := b.Context(), connectPgx(b, startServer(b, Options{})).PgConn()
	_, err := conn.Exec(ctx, `CREATE STREAM s (k integer);
		CREATE MATERIALIZED VIEW m AS SELECT k, count(*) FROM s GROUP BY k;
		INSERT INTO s SELECT generate_series(0, 99999)`).ReadAll()
	must(b, err)
	_, err = conn.Prepare(ctx, "read", "SELECT count FROM m WHERE k = $1", nil)
	must(b, err)
	b.ReportAllocs()
	for i := 0; b.Loop(); i += 7919 {
		result := conn.ExecPrepared(ctx, "read", [][]byte{strconv.AppendInt(nil, int64(i%100000), 10)}, nil, nil).Read()
		if result.Err != nil || len(result.Rows) != 1 {
			b.Fatal(result.Rows, result.Err)
		}
	}
}
