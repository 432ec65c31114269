package pgwire

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/engine/core"
)

var crowdSteps = flag.Int("steps", 10, "how many things each connection of TestCrowd does")

const crowdSize = 100

// member is one connection of a crowd. Only its own cancel requests reach it.
type member struct {
	t    *testing.T
	conn *pgx.Conn
	id   int
	rand *rand.Rand
	// acknowledged counts the events that the whole crowd has committed.
	acknowledged *atomic.Int64
}

// TestCrowd mixes DDL, inserts, subscriptions and cancels on a durable engine with the
// real clock. Then every view must agree with its stream, which must have exactly the
// acknowledged events. "make race" runs it for longer under the race detector.
func TestCrowd(t *testing.T) {
	s := serveEngine(t, core.Options{Data: "/data", FS: vfs.NewMem(), CheckpointBytes: 64 << 10, MaxMemory: 1 << 30}, Options{})
	login(t, s, `CREATE STREAM s (k int, v int); CREATE TABLE t (k int PRIMARY KEY, n int); CREATE ROLE readers;
		CREATE MATERIALIZED VIEW total AS SELECT count(*) AS n FROM s; CREATE STREAM echo AS SELECT * FROM s`)
	var acknowledged atomic.Int64
	members := make([]*member, crowdSize)
	for i := range members {
		members[i] = &member{t, connectPgx(t, s), i, rand.New(rand.NewPCG(uint64(i), 0)), &acknowledged}
	}
	var all sync.WaitGroup
	for _, m := range members {
		all.Go(func() {
			for i := 0; i < *crowdSteps && !t.Failed(); i++ {
				actions := []func(){m.insert, m.insert, m.copyIn, m.upsert, m.define, m.define, m.read, m.subscribe, m.cancel}
				actions[m.rand.IntN(len(actions))]()
			}
		})
	}
	all.Wait()

	counts := []string{"SELECT count(*) FROM s", "TABLE total", "SELECT count(*) FROM echo"}
	for _, o := range s.core.Catalog().OfKind("MATERIALIZED VIEW") {
		counts = append(counts, "SELECT coalesce(sum(n), 0)::bigint FROM "+o.Name)
	}
	conn := connectPgx(t, s)
	for _, sql := range counts {
		var n int64
		if must(t, conn.QueryRow(t.Context(), sql).Scan(&n)); n != acknowledged.Load() || n == 0 {
			t.Errorf("%s: %d, want %d", sql, n, acknowledged.Load())
		}
	}
}

// check passes the errors that come of another's DDL, if they are listed.
func (m *member) check(what string, err error, allowed ...string) bool {
	if err != nil && !slices.Contains(allowed, codeOf(err)) {
		m.t.Errorf("%s: %v", what, err)
	}
	return err == nil
}

func (m *member) exec(sql string, allowed ...string) {
	_, err := m.conn.Exec(m.t.Context(), sql)
	m.check(sql, err, allowed...)
}

// view names one of a few views that the crowd fights over.
func (m *member) view() string { return fmt.Sprint("v", m.rand.IntN(4)) }

var overtaken = []string{"42P01", "40001", "55000"}

func (m *member) insert() {
	if _, err := m.conn.Exec(m.t.Context(), "INSERT INTO s VALUES ($1, $2)", m.id, m.rand.IntN(100)); m.check("INSERT", err) {
		m.acknowledged.Add(1)
	}
}

func (m *member) copyIn() {
	rows := strings.Repeat(fmt.Sprintf("%d\t1\n", m.id), 1+m.rand.IntN(100))
	if tag, err := m.conn.PgConn().CopyFrom(m.t.Context(), strings.NewReader(rows), "COPY s FROM STDIN"); m.check("COPY", err) {
		m.acknowledged.Add(tag.RowsAffected())
	}
}

func (m *member) upsert() {
	m.exec(fmt.Sprintf("INSERT INTO t VALUES (%d, 1) ON CONFLICT (k) DO UPDATE SET n = t.n + 1", m.rand.IntN(10)))
}

func (m *member) define() {
	statements := []string{
		"CREATE OR REPLACE MATERIALIZED VIEW %s AS SELECT k, count(*) AS n FROM s GROUP BY k",
		"CREATE OR REPLACE MATERIALIZED VIEW %s AS SELECT v AS k, count(*) AS n FROM s [RANGE 1 DAY] LEFT JOIN t USING (k) GROUP BY v",
		"DROP MATERIALIZED VIEW IF EXISTS %s",
		"GRANT SELECT ON %s TO readers",
		"COMMENT ON MATERIALIZED VIEW %s IS 'busy'; CHECKPOINT",
	}
	m.exec(fmt.Sprintf(statements[m.rand.IntN(len(statements))], m.view()), "42P01")
}

func (m *member) read() {
	m.exec(fmt.Sprintf("SELECT sum(n) FROM %s; SELECT * FROM freshet.queries; SELECT * FROM pg_stat_activity", m.view()), overtaken...)
}

func (m *member) subscribe() {
	subjects := []string{"echo", m.view(), "(SELECT k, max(v) FROM s [ROWS 10] GROUP BY k)"}
	m.exec(fmt.Sprintf("SUBSCRIBE %s WITH (timeout = '5 milliseconds')", subjects[m.rand.IntN(len(subjects))]), overtaken...)
}

// cancel asks again and again, since a request that comes before its statement is lost.
func (m *member) cancel() {
	statements := []string{
		"SUBSCRIBE s", "COPY (SUBSCRIBE (SELECT count(*) FROM s)) TO STDOUT", "SELECT pg_sleep(3600)",
		fmt.Sprintf("CREATE MATERIALIZED VIEW own%d AS SELECT count(*) AS n FROM s; SELECT pg_sleep(3600)", m.id),
	}
	running, ended := context.WithCancel(m.t.Context())
	var asking sync.WaitGroup
	asking.Go(func() {
		for running.Err() == nil {
			m.check("a cancel request", m.conn.PgConn().CancelRequest(m.t.Context()))
			select {
			case <-running.Done():
			case <-time.After(20 * time.Millisecond):
			}
		}
	})
	m.exec(statements[m.rand.IntN(len(statements))], "57014", "42P07")
	ended()
	asking.Wait()
}
