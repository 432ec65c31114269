//go:build unix

package cluster_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/cluster"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/pgwire"
)

const beNode = "FRESHET_BE_NODE"

// TestMain makes the test's own program a node, when startNode starts it.
func TestMain(m *testing.M) {
	if os.Getenv(beNode) == "" {
		flag.Parse()
		os.Exit(m.Run())
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // it ends when the test does, however that ends
		os.Exit(1)
	}()
	if err := runNode(os.Args[1], os.Args[2], os.Args[3] == "true"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runNode(url, address string, manual bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	listener, err := pgwire.Listen(address)
	if err != nil {
		return err
	}
	// Checkpoints come often, so that faults meet them.
	options := core.Options{Logger: slog.Default(), ManualClock: manual, CheckpointBytes: 256 << 10}
	node, err := cluster.Join(ctx, cluster.Options{URL: url, Name: address, Engine: options})
	if err != nil {
		return err
	}
	server := pgwire.Start(node.Engine(), listener, pgwire.Options{Log: options.Logger})
	<-ctx.Done()
	server.Close()
	return node.Close()
}

func startNode(t *testing.T, url string, manual bool) *testserver.Server {
	t.Helper()
	s := testserver.Program(t, func(s *testserver.Server) *exec.Cmd {
		cmd := exec.Command(must(os.Executable()), url, s.Addr(), fmt.Sprint(manual))
		cmd.Env = append(os.Environ(), beNode+"=1")
		must(cmd.StdinPipe())
		return cmd
	})
	s.URL = "postgres://freshet@" + s.Addr() + "/freshet?sslmode=disable"
	logOnFailure(t, "node", s)
	return s
}

func logOnFailure(t *testing.T, kind string, s *testserver.Server) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("%s %s:\n%s", kind, s.Addr(), s.Log())
		}
	})
}

// startSingle returns the URL of one server to compare with.
func startSingle(t *testing.T, manual bool) string {
	t.Helper()
	engine := must(core.Open(core.Options{ManualClock: manual}))
	server := pgwire.Start(engine, must(pgwire.Listen("127.0.0.1:0")), pgwire.Options{})
	t.Cleanup(func() {
		server.Close()
		_ = engine.Close() // It has nothing to save.
	})
	return server.URL() + "?sslmode=disable"
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// deadline is for what must come to pass, on a machine however busy.
const deadline = 2 * time.Minute

// eventually waits until try succeeds.
func eventually(t *testing.T, what string, try func() error) {
	t.Helper()
	for end := time.Now().Add(deadline); ; time.Sleep(50 * time.Millisecond) {
		if err := try(); err == nil {
			return
		} else if time.Now().After(end) {
			t.Fatalf("%s: %v", what, err)
		}
	}
}

// run returns the rows of the last of some statements, on a connection of their own.
func run(url string, limit time.Duration, sql string) ([]string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	conn, err := pgconn.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	defer func() { _ = conn.Close(ctx) }() // It may be broken.
	return query(ctx, conn, sql)
}

// query returns a statement's tag if it has no columns. It sorts rows that have no order.
func query(ctx context.Context, conn *pgconn.PgConn, sql string) (rows []string, err error) {
	results, err := conn.Exec(ctx, sql).ReadAll()
	if err != nil {
		return nil, err
	}
	last := results[len(results)-1]
	if !last.CommandTag.Select() && len(last.Rows) == 0 {
		return []string{last.CommandTag.String()}, nil
	}
	for _, row := range last.Rows {
		rows = append(rows, line(row))
	}
	if !strings.Contains(sql, "ORDER BY") && !strings.HasPrefix(sql, "EXPLAIN") {
		slices.Sort(rows)
	}
	return rows, nil
}

func line(row [][]byte) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		cells[i] = string(cell)
	}
	return strings.Join(cells, "|")
}

func codeOf(err error) string {
	if e, ok := errors.AsType[*pgconn.PgError](err); ok {
		return e.Code
	}
	return ""
}

// difference returns "" for equal rows, and else where they first differ.
func difference(got, want []string) string {
	if slices.Equal(got, want) {
		return ""
	}
	at := 0
	for at < min(len(got), len(want)) && got[at] == want[at] {
		at++
	}
	return fmt.Sprintf("%d rows in place of %d; from row %d on\n got %q\nwant %q",
		len(got), len(want), at+1, got[at:min(at+6, len(got))], want[at:min(at+6, len(want))])
}
