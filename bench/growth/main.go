// Command growth measures what must not grow: the time per event as a window
// gets larger, and memory as ever new keys pass through a window. It runs the
// freshet binary end to end, from CSV.
package main

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

var (
	freshet = flag.String("freshet", "bin/freshet", "the binary to measure")
	rows    = flag.Int("rows", 5_000_000, "events in each timed run, and in the shorter run for memory")
)

// In the queries, s is the stream and N the window's size. In the join, each
// event meets the one before it.
var queries = []struct{ name, sql string }{
	{"sum", "SELECT sum(v) FROM s [ROWS N]"},
	{"max", "SELECT max(v) FROM s [ROWS N]"},
	{"count distinct", "SELECT count(DISTINCT v) FROM s [ROWS N]"},
	{"top-N", "SELECT id, v FROM s [ROWS N] ORDER BY v DESC LIMIT 10"},
	{"equi-join", "SELECT a.v, b.v FROM s [ROWS N] a JOIN s [ROWS N] b ON a.id = b.id + 1"},
}

var sizes = []int{1_000, 10_000, 100_000, 1_000_000}

const columns = "t bigint, id bigint, v bigint"

func main() {
	flag.Parse()
	if err := timePerEvent(); err != nil {
		log.Fatal(err)
	}
	for _, n := range []int{*rows, 10 * *rows} {
		if err := memory(n); err != nil {
			log.Fatal(err)
		}
	}
}

// writeEvents writes an event for each millisecond. No id comes twice, and the
// values are all but distinct.
func writeEvents(to io.Writer, n int) error {
	w, r := bufio.NewWriter(to), rand.New(rand.NewPCG(1, 1))
	for i := range n {
		if _, err := fmt.Fprintf(w, "%d,%d,%d\n", i, i, r.IntN(1e9)); err != nil {
			return err
		}
	}
	return w.Flush()
}

func timePerEvent() error {
	dir, err := os.MkdirTemp("", "growth")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // The figures are out by then.
	path := filepath.Join(dir, "events.csv")
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	if err := writeEvents(f, *rows); err != nil {
		return err
	}
	if err := f.Close(); err != nil {
		return err
	}
	view := fmt.Sprintf("CREATE VIEW s AS SELECT * FROM read_stream('%s', time => 't', header => false, columns => '%s');", path, columns)
	fmt.Printf("%-16s", "ns per event")
	for _, size := range sizes {
		fmt.Printf("%10d", size)
	}
	fmt.Printf("%10s\n", "ratio")
	for _, q := range queries {
		fmt.Printf("%-16s", q.name)
		var times []float64
		for _, size := range sizes {
			sql := strings.ReplaceAll(q.sql, "ROWS N", fmt.Sprint("ROWS ", size))
			took, err := bestOfThree(view + "SELECT count(*) FROM ISTREAM(" + sql + ") AS result")
			if err != nil {
				return err
			}
			times = append(times, float64(took)/float64(*rows))
			fmt.Printf("%10.0f", times[len(times)-1])
		}
		fmt.Printf("%10.1f\n", times[len(times)-1]/times[0])
	}
	return nil
}

func bestOfThree(script string) (time.Duration, error) {
	best := time.Duration(1<<63 - 1)
	for range 3 {
		cmd, start := exec.Command(*freshet, "run", "-c", script), time.Now()
		cmd.Stderr = os.Stderr
		if err := cmd.Run(); err != nil {
			return 0, err
		}
		best = min(best, time.Since(start))
	}
	return best, nil
}

// memory feeds n events with keys that never repeat to a live view, lets the
// stream go quiet, and prints the peak memory and the state that is left.
func memory(n int) error {
	cmd := exec.Command(*freshet, "run", "--format", "csv", "-c", `
		CREATE STREAM s (`+columns+`) WITH (time = 't', retention = '0');
		CREATE MATERIALIZED VIEW by_id AS SELECT id, sum(v), max(v) FROM s [RANGE 1 MINUTE] GROUP BY id;
		COPY s FROM STDIN (FORMAT csv, atomic false);
		ADVANCE STREAM s TO `+fmt.Sprint(n+60_000)+`;
		SELECT state_rows FROM freshet.queries`)
	feed, w := io.Pipe()
	go func() { w.CloseWithError(writeEvents(w, n)) }()
	cmd.Stdin, cmd.Stderr = feed, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return err
	}
	left := strings.TrimSpace(strings.TrimPrefix(string(out), "state_rows"))
	fmt.Printf("%d events: peak %s, then state_rows = %s\n", n, peakMemory(cmd.ProcessState), left)
	return nil
}
