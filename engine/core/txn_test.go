package core

import (
	"context"
	"strconv"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const accounts = "CREATE TABLE t (id int PRIMARY KEY, v int NOT NULL, tag text UNIQUE); INSERT INTO t VALUES (1, 10), (2, 20);"

func TestConstraints(t *testing.T) {
	c := manual(t)
	c.do(accounts)
	c.fails("INSERT INTO t VALUES (3, 0), (1, 0)", "23505", "Key (id)=(1) already exists")
	c.fails("INSERT INTO t VALUES (3, NULL)", "23502", "(3, null, null)")
	c.fails("UPDATE t SET tag = 'x'", "23505", "t_tag_key")
	c.want("UPDATE t SET id = 3 - id; SELECT id, v FROM t ORDER BY id", "1 20, 2 10")
	c.want("DELETE FROM t WHERE id = 1; INSERT INTO t VALUES (1, 5); SELECT sum(v) FROM t", "15")
}

func TestACommitIsAtomicAndOneStep(t *testing.T) {
	c := manual(t)
	c.do(accounts + "CREATE STREAM s (t int) WITH (time = 't'); CREATE STREAM sums AS SELECT sum(v) FROM t")
	c.do("BEGIN; UPDATE t SET v = v + 1; INSERT INTO s VALUES (5); INSERT INTO t VALUES (3, 100)")
	c.want("SELECT sum(v) FROM t", "132")
	c.want("SELECT * FROM sums", "30")
	c.noticed("until it commits")
	c.other().want("INSERT INTO s VALUES (6); SELECT sum(v) FROM t", "30")
	c.fails("COMMIT", "22023", "late")
	c.want("SELECT sum(v) FROM t", "30")
	c.want("BEGIN; TRUNCATE t; INSERT INTO t VALUES (1, 1); INSERT INTO t VALUES (2, 2); COMMIT; SELECT * FROM sums", "30, 3")
}

func TestConcurrentTransactionsConflict(t *testing.T) {
	a := manual(t)
	b := a.other()
	a.do(accounts + "CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1), (1)")
	for _, test := range []struct{ first, second, code string }{
		{"UPDATE t SET v = v + 1 WHERE id = 1", "UPDATE t SET v = v + 1 WHERE id = 2", ""},
		{"UPDATE t SET v = v + 1 WHERE id = 1", "UPDATE t SET v = v + 1 WHERE id = 1", "40001"},
		{"INSERT INTO t VALUES (3, 0)", "INSERT INTO t VALUES (3, 1)", "23505"},
		{"UPDATE keyless SET v = 2", "INSERT INTO keyless VALUES (3)", ""},
		{"UPDATE keyless SET v = 4", "DELETE FROM keyless WHERE v = 2", "40001"},
		{"INSERT INTO keyless VALUES (5)", "ALTER TABLE keyless ADD COLUMN w int", "40001"},
	} {
		a.do("BEGIN; " + test.first)
		b.do(test.second)
		if _, err := a.try("COMMIT"); err != nil || test.code != "" {
			a.isError(err, sqlerr.Code(test.code), "")
		}
	}
	a.want("SELECT id, v FROM t ORDER BY id", "1 12, 2 21, 3 1")
}

func TestWritesFollowTheirOwnDDL(t *testing.T) {
	c := manual(t)
	c.do(`BEGIN; CREATE TABLE a (v int); CREATE TABLE gone (v int); CREATE STREAM s (v int); CREATE STREAM lost (v int);
		INSERT INTO a VALUES (1), (2); INSERT INTO gone VALUES (1); INSERT INTO s VALUES (1); INSERT INTO lost VALUES (1);
		DROP TABLE gone; DROP STREAM lost; CREATE UNIQUE INDEX ON a (v);
		ALTER TABLE a ADD COLUMN w int DEFAULT 7; ALTER STREAM s ADD COLUMN w text; INSERT INTO s VALUES (2, 'x');
		CREATE TABLE b AS SELECT sum(w) FROM a`)
	c.fails("CREATE UNIQUE INDEX ON a (w)", "23505", "(w)=(7)")
	c.want("COMMIT; SELECT * FROM a, b", "1 7 14, 2 7 14")
	c.want("SELECT * FROM s", "1 NULL, 2 x")
	c.fails("INSERT INTO a VALUES (1)", "23505", "a_v_key")
}

func TestSavepoints(t *testing.T) {
	c := manual(t)
	c.do(accounts + "CREATE STREAM s (v int); BEGIN; INSERT INTO s VALUES (1); UPDATE t SET v = 11 WHERE id = 1")
	mark := c.txn.Mark()
	for range 2 {
		c.do("INSERT INTO s VALUES (2); DELETE FROM t; INSERT INTO t VALUES (1, 0); TRUNCATE t; INSERT INTO t VALUES (2, 0)")
		c.txn.RollbackTo(mark)
	}
	c.want("COMMIT; SELECT (SELECT sum(v) FROM s), sum(v) FROM t", "1 31")
}

func TestLocksDoNotDeadlock(t *testing.T) {
	c := manual(t)
	c.do("CREATE TABLE a (v int); CREATE TABLE b (v int)")
	ctx, cat := context.Background(), c.core.Catalog()
	first, second := c.core.NewTxn(), c.core.NewTxn()
	if first.Lock(ctx, cat.Find("", "a")) != nil || second.Lock(ctx, cat.Find("", "b")) != nil {
		t.Fatal("a free table could not be locked")
	}
	errs := make(chan error)
	for txn, name := range map[*Txn]string{first: "b", second: "a"} {
		go func() {
			err := txn.Lock(ctx, cat.Find("", name))
			txn.Rollback()
			errs <- err
		}()
	}
	if a, b := <-errs, <-errs; (a == nil) == (b == nil) {
		t.Errorf("got %v and %v, want one failure", a, b)
	}
}

// appender returns a function that commits a batch of events to a stream with a view.
func appender(t testing.TB, o Options, n int) func() {
	c := open(t, o)
	c.do(`CREATE STREAM s (t bigint, k int, v float8) WITH (time = 't', retention = '16 MB');
		CREATE MATERIALIZED VIEW m AS SELECT k, sum(v) FROM s [RANGE 10 SECONDS SLIDE 10 SECONDS] GROUP BY k`)
	s := c.core.Catalog().Find("", "s")
	rows, now := vec.NewChunk(s.Types()), int64(0)
	return func() {
		rows.Reset()
		for range n {
			now++
			rows.Append(types.IntValue(now), types.IntValue(now%16), types.FloatValue(1))
		}
		if err := c.txn.Insert(s, rows); err != nil {
			t.Fatal(err)
		}
		if _, err := c.txn.Commit(context.Background()); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAppendingAllocatesOnlyHistory(t *testing.T) {
	for _, rows := range []int{1, 100} {
		if allocs := testing.AllocsPerRun(2000, appender(t, Options{}, rows)); allocs > 0 {
			t.Errorf("%v allocations for each commit of %d rows", allocs, rows)
		}
	}
}

func BenchmarkCommit(b *testing.B) {
	for _, rows := range []int{1, vec.ChunkRows} {
		b.Run(strconv.Itoa(rows), func(b *testing.B) {
			b.ReportAllocs()
			for commit := appender(b, Options{}, rows); b.Loop(); {
				commit()
			}
		})
	}
}
