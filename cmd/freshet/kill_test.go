package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

var kills = flag.Int("kills", 4, "how often to kill the server")

const killSchema = `CREATE STREAM events (writer int, batch int, pad text);
CREATE TABLE progress (writer int PRIMARY KEY, batches int);
INSERT INTO progress SELECT generate_series(0, 3), 0;
CREATE MATERIALIZED VIEW totals AS SELECT writer, count(*) AS n, sum(batch) AS total FROM events GROUP BY writer;
CREATE STREAM marks AS SELECT writer, batch FROM events WHERE writer = 1;`

// batchRows is the size of each writer's transactions. The last one's are staged.
var batchRows = [...]int64{1, 1, 300, 9000}

// Writers commit numbered batches until the server is killed in their midst. Each
// acknowledged batch must then be there once, in the stream, the table and the view.
func TestKillUnderLoad(t *testing.T) {
	dir, rng := t.TempDir(), rand.New(rand.NewPCG(1, 1))
	must(t, os.WriteFile(filepath.Join(dir, "init.sql"), []byte(killSchema+"ALTER STREAM events SET (retention = '20 MB');"), 0o600))
	var acknowledged [len(batchRows)]int64
	for round := 0; ; round++ {
		server, url := startServer(t, dir)
		checkBatches(t, connect(t, url), &acknowledged)
		if round == *kills {
			return
		}
		var clients sync.WaitGroup
		commits := make(chan struct{}, 1)
		for w := range batchRows {
			conn := connect(t, url)
			clients.Go(func() { writeBatches(conn, w, &acknowledged[w], commits) })
		}
		if conn := connect(t, url); round%2 == 1 {
			clients.Go(func() {
				for err := error(nil); err == nil; {
					_, err = conn.Exec(context.Background(), "CHECKPOINT")
				}
			})
		}
		for range 1 + rng.IntN(150) {
			<-commits
		}
		must(t, server.Process.Kill())
		_ = server.Wait() // it says that it was killed
		clients.Wait()
	}
}

func writeBatches(conn *pgx.Conn, w int, acknowledged *int64, commits chan struct{}) {
	for {
		_, err := conn.Exec(context.Background(), fmt.Sprintf(`BEGIN;
			INSERT INTO events SELECT %d, %d, repeat('x', 1000) FROM generate_series(1, %d);
			UPDATE progress SET batches = batches + 1 WHERE writer = %[1]d; COMMIT`, w, *acknowledged+1, batchRows[w]))
		if err != nil {
			return
		}
		*acknowledged++
		select {
		case commits <- struct{}{}:
		default:
		}
	}
}

func checkBatches(t *testing.T, conn *pgx.Conn, acknowledged *[len(batchRows)]int64) {
	for w, rows := range batchRows {
		var batches, n, total int64
		must(t, conn.QueryRow(t.Context(), `SELECT batches, coalesce(n, 0), coalesce(total, 0)
			FROM progress LEFT JOIN totals USING (writer) WHERE writer = $1`, w).Scan(&batches, &n, &total))
		if extra := batches - acknowledged[w]; extra < 0 || extra > 1 || n != batches*rows || total != rows*batches*(batches+1)/2 {
			t.Fatalf("writer %d: %d batches were acknowledged; there are %d, with %d rows that sum to %d", w, acknowledged[w], batches, n, total)
		}
		acknowledged[w] = batches
	}
	var wrong, retained, kept int64
	must(t, conn.QueryRow(t.Context(), `SELECT (SELECT count(*) FROM events), retained_rows FROM freshet.streams WHERE name = 'events'`).Scan(&kept, &retained))
	rows, err := conn.Query(t.Context(), fmt.Sprintf("SUBSCRIBE marks WITH (after = 0, limit = %d)", acknowledged[1]))
	must(t, err)
	for rows.Next() {
		var seq, batch int64
		if must(t, rows.Scan(&seq, nil, nil, nil, &batch)); seq != batch {
			wrong++
		}
	}
	if must(t, rows.Err()); wrong > 0 || kept != retained {
		t.Fatalf("%d resumed events have another number; %d of %d retained ones were read", wrong, kept, retained)
	}
}

func startServer(t *testing.T, dir string) (*exec.Cmd, string) {
	server := exec.Command("freshet", "serve", "--listen", "127.0.0.1:0", "--http", "off", "--init", "init.sql")
	var log strings.Builder
	server.Dir, server.Stderr = dir, &log
	out, err := server.StdoutPipe()
	must(t, err)
	must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Kill(), server.Wait() })
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port := regexp.MustCompile(`psql .* -p (\d+)`).FindStringSubmatch(lines.Text()); port != nil {
			return server, "postgres://freshet@127.0.0.1:" + port[1] + "/freshet?sslmode=disable"
		}
	}
	t.Fatalf("the server did not start: %v\n%s", server.Wait(), log.String())
	return nil, ""
}

func connect(t *testing.T, url string) *pgx.Conn {
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
