package pgwire

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestLiveIsDescribedWithoutBeingCreated(t *testing.T) {
	ctx, conn := t.Context(), connectPgx(t, startServer(t, Options{}))
	_, err := conn.Exec(ctx, stream+"; INSERT INTO s VALUES (1), (2)")
	must(t, err)
	described, err := conn.Prepare(ctx, "chart", "SELECT * FROM freshet.live($1, 'SELECT sum(v) AS total FROM s [ROWS 5]') WHERE total > $2")
	must(t, err)
	if len(described.Fields) != 1 || described.Fields[0].Name != "total" {
		t.Errorf("described as %v", described.Fields)
	}
	if tag, err := conn.Exec(ctx, "SELECT * FROM freshet.queries"); err != nil || tag.RowsAffected() != 0 {
		t.Errorf("describing left %v, %v", tag, err)
	}
	var total int
	if err := conn.QueryRow(ctx, "chart", "totals", 2).Scan(&total); err != nil || total != 3 {
		t.Errorf("got %d, %v; want 3", total, err)
	}

	// With the query as a parameter, only a portal has columns.
	const whole = "SELECT * FROM freshet.live($1, $2) WHERE max > $3"
	err = conn.QueryRow(ctx, whole, pgx.QueryExecModeExec, "totals", "SELECT max(v) FROM s [ROWS 5]", 1).Scan(&total)
	if err != nil || total != 2 {
		t.Errorf("got %d, %v; want 2", total, err)
	}
	if _, err := conn.Prepare(ctx, "whole", whole); err == nil || !strings.Contains(err.Error(), "0A000") {
		t.Errorf("describing the statement gave %v", err)
	}
}

func TestLiveFromManyConnections(t *testing.T) {
	s := startServer(t, Options{})
	_, err := connectPgx(t, s).Exec(t.Context(), stream+"; INSERT INTO s VALUES (1)")
	must(t, err)
	var wg sync.WaitGroup
	for i := range 8 {
		conn := connectPgx(t, s)
		wg.Go(func() {
			// All agree on one view, and two parties keep replacing the other.
			sql := fmt.Sprintf(`SELECT a.n + b.n FROM freshet.live('agreed', 'SELECT count(*) AS n FROM s [ROWS 5]') a,
				freshet.live('disputed', 'SELECT count(*) + %d AS n FROM s [ROWS 5]') b`, i%2)
			for range 20 {
				var got int
				if err := conn.QueryRow(t.Context(), sql).Scan(&got); err != nil || got != 2+i%2 {
					t.Errorf("got %d, %v; want %d", got, err, 2+i%2)
				}
			}
		})
	}
	wg.Wait()
}
