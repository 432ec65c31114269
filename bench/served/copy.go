package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/bench/rig"
)

// pieceBytes is about the size of one COPY.
const pieceBytes = 32 << 20

// feed copies files of the data set to relations, and returns the rate of the first.
// They take turns, a piece at a time, as live streams would.
func feed(url string, relations ...string) float64 {
	conn := rig.Connect(url)
	defer rig.Close(conn)
	rest := make([][]byte, len(relations))
	for i, name := range relations {
		rest[i] = rig.Must(os.ReadFile(filepath.Join(*data, strings.TrimPrefix(name, "bench_")+".csv")))
	}
	began := time.Now()
	for pieces := len(rest[0])/pieceBytes + 1; pieces > 0; pieces-- {
		for i, name := range relations {
			end := len(rest[i])/pieces - 1
			end += bytes.IndexByte(rest[i][end:], '\n') + 1
			copyIn(conn, name, rest[i][:end])
			rest[i] = rest[i][end:]
		}
	}
	return float64(*rows) / time.Since(began).Seconds()
}

func copyIn(conn *pgx.Conn, relation string, csv []byte) {
	rig.Must(conn.PgConn().CopyFrom(context.Background(), bytes.NewReader(csv), "COPY "+relation+" FROM STDIN (FORMAT csv)"))
}

func script(name string) string {
	return string(rig.Must(os.ReadFile(filepath.Join("bench", "freshet", name+".sql"))))
}

// overFiles returns the command that runs a workload with no server.
func overFiles(dir, workload string, prefix ...string) *exec.Cmd {
	args := append(prefix, rig.Must(filepath.Abs(*rig.Freshet)), "run", "--format", "csv", "-c", script("schema")+script(workload))
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	return cmd
}

func copies() {
	var table float64
	withTable(tradeColumns, func() { table = feed(*postgres, "bench_trades") })
	flinkRates := map[string]float64{}
	if *flink != "" {
		rig.Check(json.Unmarshal(rig.Must(os.ReadFile(*flink)), &flinkRates))
	}
	header("Durable COPY into a live view", "Million rows a second", "x Flink on files", "x PostgreSQL's COPY")
	for _, workload := range strings.Fields(*workloads) {
		rate := copyInto(workload)
		fmt.Printf("| %s | %.2f | %s | %s |\n", workload, rate/1e6, ratio(rate, flinkRates[workload]), ratio(rate, table))
	}
}

// copyInto keeps a workload as a view, whose answer must be that over the files.
func copyInto(workload string) float64 {
	_, want, _ := strings.Cut(string(rig.Must(overFiles(*data, workload).Output())), "\n")
	s, end := durable()
	defer end()
	rig.Run(s.URL, createTrades+`CREATE STREAM quotes (ts timestamp, sym text, bid float8, ask float8) WITH (time = 'ts');
		CREATE TABLE symbols (sym text PRIMARY KEY, name text, sector text, threshold float8)`)
	feed(s.URL, "symbols")
	columns, streams := []string{"a", "b", "c", "d", "e", "f"}[:strings.Count(want, ",")+1], []string{"trades"}
	if strings.Contains(script(workload), "quotes") {
		streams = append(streams, "quotes")
	}
	rig.Run(s.URL, "CREATE MATERIALIZED VIEW answer ("+strings.Join(columns, ", ")+") AS "+script(workload))
	rate := feed(s.URL, streams...)

	rig.Run(s.URL, "CLOSE STREAM trades; CLOSE STREAM quotes")
	conn, got := rig.Connect(s.URL), new(strings.Builder)
	defer rig.Close(conn)
	if rig.Must(conn.PgConn().CopyTo(context.Background(), got, "COPY (SELECT * FROM answer) TO STDOUT (FORMAT csv)")); got.String() != want {
		panic(fmt.Sprintf("%s: the view has %q, and the files give %q", workload, got, want))
	}
	return rate
}
