package engine_test

import (
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

func TestReadersDoNotWaitForALongCommit(t *testing.T) {
	reached, release := make(chan struct{}), make(chan struct{})
	hold := engine.Func1("hold", func(v int64) (int64, error) {
		if v == 90_000 {
			close(reached)
			<-release
		}
		return v, nil
	})
	f := open(t, engine.Options{Functions: []engine.Function{hold}}, `CREATE STREAM s (k integer, v bigint);
		CREATE MATERIALIZED VIEW totals AS SELECT k, count(hold(v)) AS n FROM s GROUP BY k;
		INSERT INTO s VALUES (1, 0), (2, 0)`)
	const whole, byKey = "SELECT sum(n)::text FROM totals", "SELECT n::text FROM totals WHERE k = 1"
	f.want(whole, "2")

	writer, written := f.another(engine.ConnOptions{}), make(chan error)
	go func() {
		_, err := writer.Exec(t.Context(), "INSERT INTO s SELECT v % 2 + 1, v FROM generate_series(1, 100000) v")
		written <- err
	}()
	<-reached
	f.want(whole, "2")
	f.want(byKey, "1")
	close(release)
	must(t, <-written)
	f.want(byKey, "50001")
}
