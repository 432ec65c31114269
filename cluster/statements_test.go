//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/internal/testserver/natsserver"
)

// pair is a cluster of two nodes on one NATS server, and a single server to compare with.
type pair struct {
	*testing.T
	nats   *natsserver.Server
	nodes  []*testserver.Server
	conns  []*pgconn.PgConn
	single *pgconn.PgConn
	turn   int
}

func newPair(t *testing.T, manual bool) *pair {
	t.Helper()
	t.Parallel()
	p := &pair{T: t, nats: natsserver.Start(t)}
	p.nodes = []*testserver.Server{startNode(t, p.nats.URL, manual), startNode(t, p.nats.URL, manual)}
	p.single = p.connect(startSingle(t, manual))
	p.reconnect()
	return p
}

func (p *pair) connect(url string) (conn *pgconn.PgConn) {
	eventually(p.T, "connecting", func() (err error) {
		conn, err = pgconn.Connect(p.Context(), url)
		return err
	})
	p.Cleanup(func() { _ = conn.Close(context.Background()) }) // Its node may have gone.
	return conn
}

func (p *pair) reconnect() {
	p.conns = []*pgconn.PgConn{p.connect(p.nodes[0].URL), p.connect(p.nodes[1].URL)}
}

// next runs statements on the nodes in turn, but for a transaction block.
func (p *pair) next(sql string) ([]string, error) {
	ctx, cancel := context.WithTimeout(p.Context(), deadline)
	defer cancel()
	if p.conns[p.turn].TxStatus() == 'I' {
		p.turn = 1 - p.turn
	}
	return query(ctx, p.conns[p.turn], sql)
}

// same checks that the cluster says what the single server does, errors and their positions included.
func (p *pair) same(sql string) {
	p.Helper()
	got, err := p.next(sql)
	want, wantErr := query(p.Context(), p.single, sql)
	if e, ok := errors.AsType[*pgconn.PgError](wantErr); ok != strings.HasSuffix(sql, "-- fails") {
		p.Errorf("%s\non one server: %v", sql, wantErr)
	} else if own, _ := errors.AsType[*pgconn.PgError](err); ok && (own == nil || own.Code != e.Code || own.Position != e.Position) || !ok && err != nil {
		p.Errorf("%s\n got %#v\nwant %#v", sql, err, wantErr)
	} else if d := difference(got, want); d != "" {
		p.Errorf("%s\n%s", sql, d)
	}
}

// gives checks that the cluster's SQLSTATE, or its last row and a "$", starts with a text.
func (p *pair) gives(sql, want string) {
	p.Helper()
	rows, err := p.next(sql)
	got := fmt.Sprint(codeOf(err), " ", err)
	if err == nil && len(rows) > 0 {
		got = rows[len(rows)-1] + "$"
	}
	if !strings.HasPrefix(got, want) {
		p.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// script runs a file that has a statement on each line. One that is followed by "=> text"
// is for the cluster alone. At "RESTART" both nodes stop, and start again.
func (p *pair) script(path string) {
	for text := range strings.Lines(string(must(os.ReadFile(path)))) {
		switch sql, want, own := strings.Cut(strings.TrimSpace(text), " => "); {
		case sql == "" || strings.HasPrefix(sql, "--"):
		case sql == "RESTART":
			p.nodes[0].Stop()
			p.nodes[1].Stop()
			p.nodes[0].Start()
			p.nodes[1].Start()
			p.reconnect()
		case own:
			p.gives(sql, want)
		default:
			p.same(sql)
		}
	}
}

func TestAClusterAnswersLikeOneServer(t *testing.T) { newPair(t, true).script("testdata/queries.sql") }

func TestEachOperatorRunsInACluster(t *testing.T) { newPair(t, true).script("testdata/operators.sql") }

func TestStagesAgreeWithOneServer(t *testing.T) { newPair(t, true).script("testdata/stages.sql") }

func TestDefinitionsAndRolesHoldOnEveryNode(t *testing.T) {
	p := newPair(t, false)
	p.script("testdata/definitions.sql")
	for _, node := range p.nodes {
		as := func(credentials string) string { return strings.Replace(node.URL, "freshet@", credentials+"@", 1) }
		if _, err := run(as("ann:wrong"), deadline, "SELECT 1"); codeOf(err) != "28P01" {
			t.Errorf("with a wrong password: %v", err)
		}
		if rows, err := run(as("ann:secret"), deadline, "SELECT count(*) FROM n"); err != nil || len(rows) != 1 {
			t.Errorf("with the password: %v, %v", rows, err)
		}
		for _, sql := range []string{"SELECT * FROM s", "SUBSCRIBE s", "INSERT INTO s VALUES (9, 'a', 1)", "DROP STREAM s CASCADE", "CREATE ROLE bob"} {
			if _, err := run(as("ann:secret"), deadline, sql); codeOf(err) != "42501" {
				t.Errorf("%s: %v", sql, err)
			}
		}
	}
}

// The source's and the sink's brokers are the cluster's own NATS server.
func TestSourcesAndSinksRunOnce(t *testing.T) {
	p := newPair(t, false)
	js := p.nats.Connect()
	in, out := must(js.CreateStream(t.Context(), streamConfig("in"))), must(js.CreateStream(t.Context(), streamConfig("out")))
	p.gives("CREATE STREAM s (ts bigint, k int) WITH (time = 'ts', lateness = '0', partition_by = 'k', partitions = 3)", "CREATE")
	p.gives("CREATE STREAM c AS SELECT k, count(*) AS n FROM s GROUP BY k", "CREATE")
	p.gives(fmt.Sprintf("CREATE SINK o FROM c WITH (connector = 'nats', url = '%s', subject = 'out')", p.nats.URL), "CREATE")
	p.gives(fmt.Sprintf("CREATE SOURCE i INTO s WITH (connector = 'nats', url = '%s', subject = 'in', start = 'earliest')", p.nats.URL), "CREATE")
	const events = 600
	home := -1
	for i := 1; i <= events; i++ {
		must(js.Publish(t.Context(), "in", fmt.Appendf(nil, `{"ts": %d, "k": %d}`, i, i%6)))
		switch i {
		case events / 2:
			eventually(t, "finding home", func() (err error) {
				home, err = ownerOf(p.nodes, p.nodes[0], "partition IS NULL AND (SELECT count(*) FROM c) > 0")
				return err
			})
		case events * 3 / 4:
			p.nodes[home].Kill()
		}
	}
	var want, got []string
	for i := range events {
		want = append(want, fmt.Sprintf(`{"k":%d,"n":%d}`, (i+1)%6, i/6+1))
	}
	eventually(t, "the sink's rows", func() error {
		if n := must(out.Info(t.Context())).State.Msgs; n < events {
			return fmt.Errorf("%d of %d", n, must(in.Info(t.Context())).State.Msgs)
		}
		return nil
	})
	for seq := range must(out.Info(t.Context())).State.Msgs {
		got = append(got, strings.ReplaceAll(strings.TrimSpace(string(must(out.GetMsg(t.Context(), seq+1)).Data)), " ", ""))
	}
	if d := difference(got, want); d != "" {
		t.Error(d)
	}
}

// ownerOf asks a node which of some nodes serves the engine that a condition picks.
func ownerOf(nodes []*testserver.Server, ask *testserver.Server, condition string) (int, error) {
	rows, err := run(ask.URL, deadline, "SELECT owner FROM freshet.partitions WHERE state = 'serving' AND "+condition)
	at := slices.IndexFunc(nodes, func(s *testserver.Server) bool { return slices.Contains(rows, s.Addr()) })
	if at < 0 {
		return 0, fmt.Errorf("no owner in %v: %w", rows, err)
	}
	return at, nil
}

func streamConfig(name string) jetstream.StreamConfig {
	return jetstream.StreamConfig{Name: name, Subjects: []string{name}}
}
