package core

import (
	"context"
	"testing"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const votes = `CREATE STREAM s (t int, k text) WITH (time = 't', time_unit = 's');
	INSERT INTO s VALUES (1, 'a'), (2, 'b'), (3, 'a');`

func TestDrop(t *testing.T) {
	c := manual(t)
	c.do(votes + "CREATE VIEW v AS SELECT k FROM s; CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM v")
	c.fails("DROP STREAM s", "2BP01", "view v depends on stream s\nmaterialized view m depends on view v")
	c.fails("DROP TABLE s", "42809", "Write STREAM")
	c.fails("DROP STREAM ss", "42P01", `Did you mean "s"`)
	c.do("DROP TABLE IF EXISTS t")
	c.noticed("skipping")
	c.do("DROP VIEW v CASCADE")
	c.noticed("cascades to materialized view m")
	c.want("INSERT INTO s VALUES (4, 'c'); SELECT count(*) FROM freshet.queries", "0")
}

func TestAlter(t *testing.T) {
	c := manual(t)
	c.do(votes + `ALTER STREAM s SET (lateness = '5 seconds'); INSERT INTO s VALUES (4, 'waits');
		CREATE VIEW v AS SELECT * FROM s WHERE t > 2; CREATE STREAM d AS SELECT * FROM v;
		ALTER STREAM s ADD COLUMN n int DEFAULT 7; ALTER STREAM s RENAME TO r; ALTER STREAM r RENAME COLUMN t TO at;
		INSERT INTO r VALUES (5, 'new', 8); CLOSE STREAM r`)
	c.want("SELECT * FROM r WHERE at > 2", "3 a 7, 4 waits 7, 5 new 8")
	c.want("SELECT * FROM v", "3 a, 4 waits, 5 new")
	c.want("SELECT * FROM d", "3 a, 4 waits, 5 new")
	c.want("SHOW CREATE r", "CREATE STREAM r (at integer, k text, n integer DEFAULT 7) WITH (time = 'at', time_unit = 's', lateness = '5 seconds')")
	c.want("SHOW CREATE v", "CREATE VIEW v AS SELECT *\nFROM r AS s\nWHERE t > 2")
	c.fails("ALTER STREAM r SET (time = 'n')", "0A000", "fixed")
	c.fails("ALTER VIEW v RENAME TO d", "42P07", "exists")

	c.do("CREATE TABLE t (a int CHECK (a > 0)); INSERT INTO t VALUES (1), (1)")
	c.fails("ALTER TABLE t ADD COLUMN b int NOT NULL", "23502", "null")
	c.fails("ALTER TABLE t ADD COLUMN b float8 DEFAULT random()", "0A000", "volatile")
	c.fails("ALTER TABLE t ADD PRIMARY KEY (a)", "23505", "(a)=(1)")
	c.want("ALTER TABLE t ADD COLUMN b text DEFAULT 'x'; ALTER TABLE t RENAME COLUMN a TO z; SELECT * FROM t", "1 x, 1 x")
	c.fails("INSERT INTO t VALUES (0)", "23514", "t_a_check")
}

func TestReplaceIsOneStepForDependants(t *testing.T) {
	c := manual(t)
	c.do(votes + `CREATE MATERIALIZED VIEW m AS SELECT k, count(*) AS n FROM s GROUP BY k;
		CREATE STREAM totals AS SELECT sum(n) FROM m;
		CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT k, 10 * count(*) AS n FROM s GROUP BY k`)
	c.want("SELECT * FROM totals", "3, 30")
	c.want("INSERT INTO s VALUES (3, 'c'); SELECT * FROM totals", "3, 30, 40")
	c.fails("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT k FROM s", "42P16", "stream totals")
	c.fails("CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT 'x' AS k, count(*) AS n FROM totals", "42P19", "itself")

	c.do(`CREATE STREAM other (k text); CREATE MATERIALIZED VIEW top AS SELECT max(n) FROM m;
		CREATE OR REPLACE MATERIALIZED VIEW m AS SELECT k, count(*) AS n FROM other GROUP BY k`)
	c.want("INSERT INTO other VALUES ('z'), ('z'); SELECT * FROM top", "2")
}

func TestReplacingAViewRestartsTheQueriesOnIt(t *testing.T) {
	c := manual(t)
	c.do(votes + `CREATE VIEW v AS SELECT k FROM s WHERE k = 'a'; CREATE VIEW w AS SELECT * FROM v;
		CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM w; CREATE STREAM d AS CHANGES(SELECT * FROM m);
		CREATE STREAM e AS SELECT * FROM v; CREATE STREAM direct AS CHANGES(SELECT count(*) FROM v);
		CREATE OR REPLACE VIEW v AS SELECT k FROM s WHERE k = 'b'; INSERT INTO s VALUES (4, 'b')`)
	c.want("SELECT * FROM d", "+ 2, - 2, + 1, - 1, + 2")
	c.want("SELECT * FROM e", "a, a, b")
	c.want("SELECT * FROM direct", "+ 1, - 1, + 2, - 2, + 1, - 1, + 2")

	c.do(accounts + `CREATE VIEW rich AS SELECT id, v FROM t WHERE v > 15;
		CREATE STREAM newly AS ISTREAM(SELECT * FROM rich) DIFFERENCE USING (id);
		CREATE OR REPLACE VIEW rich AS SELECT id, 2 * v AS v FROM t`)
	c.want("SELECT * FROM newly", "2 20, 1 20")
}

func TestTruncateStartsDependantsAfresh(t *testing.T) {
	c := manual(t)
	c.do(votes + `CREATE STREAM d AS SELECT k FROM s; CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM d [RANGE 1 HOUR];
		CLOSE STREAM s; TRUNCATE s CASCADE`)
	c.want("SELECT * FROM m", "0")
	c.want("INSERT INTO s VALUES (0, 'z'); SELECT * FROM d, m", "z 1")
}

func TestCancelledBackfillLeavesNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(context.Background())
	c := open(t, Options{ManualClock: true, Log: &recording{hook: func(e *journal.Entry) {
		if e.Begin != nil {
			cancel()
		}
	}}})
	c.do(votes)
	parsed, _ := cql.Parse("CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM s")
	_, err := c.txn.Define(ctx, parsed[0].Statement, c.options().Env, nil)
	c.isError(err, "57014", "cancel")
	c.fails("SELECT * FROM m", "42P01", "m")
	c.want("CREATE MATERIALIZED VIEW m AS SELECT count(*) FROM s; INSERT INTO s VALUES (4, 'a'); SELECT * FROM m", "4")
}

func TestAPanicFailsOneQueryAndItsDependants(t *testing.T) {
	c := manual(t)
	c.do(`CREATE STREAM s (v text);
		CREATE MATERIALIZED VIEW bad AS SELECT max(v) FROM s; CREATE MATERIALIZED VIEW above AS SELECT * FROM bad;
		CREATE MATERIALIZED VIEW good AS SELECT count(*) FROM s; ALTER STREAM s SET (retention = '0')`)
	// A word that points outside its vector makes whatever reads the text panic.
	rows := vec.NewChunk([]types.Type{types.Text})
	rows.Append(types.IntValue(0))
	rows.Append(types.IntValue(0))
	rows.Cols[0].Words[1] = -1
	if err := c.txn.Insert(c.core.Catalog().Find("", "s"), rows); err != nil {
		t.Fatal(err)
	}
	c.do("COMMIT")
	c.fails("SELECT * FROM above", "XX000", `materialized view "bad" has failed`)
	c.want("SELECT name, status FROM freshet.queries", "bad failed, above failed, good running")
	c.do("CREATE OR REPLACE MATERIALIZED VIEW bad WITH (history = 'none') AS SELECT max(v) FROM s; INSERT INTO s VALUES ('x')")
	c.want("SELECT * FROM above, good", "x 3")
}
