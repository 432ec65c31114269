package pgwire

import (
	"strconv"
	"testing"
)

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
