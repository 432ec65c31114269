// Command served measures a running server over the wire, beside PostgreSQL if it is
// given one. Its arguments name the parts to run; with none, it runs all.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/bench/rig"
)

var (
	rows      = flag.Int("rows", 5_000_000, "events in each stream")
	data      = flag.String("data", "", "a folder that bench/gen has filled with as many rows; by default one is made")
	workloads = flag.String("workloads", "filter enrich tumble hop lastn daily range sliding topn interval asof pattern", "the queries of part copy")
	flink     = flag.String("flink", "", "the file of Flink's rates that compare.py has written")
	postgres  = flag.String("postgres", "", "the URL of a PostgreSQL database on the same disk, in which to make and drop table bench_trades")
	span      = flag.Duration("span", 5*time.Second, "how long each run of inserts or reads lasts")
)

// scratch is the folder for data folders and scripts.
var scratch string

func main() {
	flag.Parse()
	scratch = rig.Must(os.MkdirTemp("", "freshet-bench"))
	defer func() { rig.Check(os.RemoveAll(scratch)) }()
	if *data == "" {
		*data = scratch
		rig.Check(exec.Command("go", "run", "./bench/gen", "-rows", fmt.Sprint(*rows), "-out", *data).Run())
	}
	for _, part := range []struct {
		name string
		run  func()
	}{{"copy", copies}, {"inserts", inserts}, {"latency", latency}, {"views", views}, {"windows", sharedWindows}, {"reads", reads}, {"cores", cores}, {"keys", keys}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
			fmt.Println()
		}
	}
}

const (
	tradeColumns = "(ts timestamp, sym text, price float8, vol bigint)"
	createTrades = "CREATE STREAM trades " + tradeColumns + " WITH (time = 'ts');"
)

// durable starts a server on an empty data folder, and returns how to end it.
func durable() (*rig.Server, func()) {
	dir := filepath.Join(scratch, "data")
	s := rig.Start("--data", dir)
	return s, func() {
		s.End(os.Kill)
		rig.Check(os.RemoveAll(dir))
	}
}

// withTable runs f if there is a PostgreSQL, which has table bench_trades meanwhile.
func withTable(columns string, f func()) {
	if *postgres == "" {
		return
	}
	rig.Run(*postgres, "CREATE TABLE bench_trades "+columns)
	defer rig.Run(*postgres, "DROP TABLE bench_trades")
	f()
}

func header(columns ...string) {
	rule := "|---"
	for i, c := range columns {
		if fmt.Print("| ", c, " "); i > 0 {
			rule += "|--:"
		}
	}
	fmt.Printf("|\n%s|\n", rule)
}

// ratio is blank if there is nothing to compare with.
func ratio(ours, theirs float64) string {
	if theirs == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f", ours/theirs)
}
