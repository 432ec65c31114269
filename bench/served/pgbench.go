package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/freshet-sql/freshet/bench/rig"
)

var tps = regexp.MustCompile(`tps = ([\d.]+)`)

// pgbench returns how many times a second its clients ran a prepared script.
func pgbench(url string, clients int, sql string) float64 {
	path := filepath.Join(scratch, "script.sql")
	rig.Check(os.WriteFile(path, []byte(sql+";\n"), 0o600))
	cmd := exec.Command("pgbench", "-n", "-M", "prepared", "-T", fmt.Sprint(int(span.Seconds())), "-c", fmt.Sprint(clients), "-f", path, url)
	cmd.Stderr = os.Stderr
	out := rig.Must(cmd.Output())
	return rig.Must(strconv.ParseFloat(string(tps.FindSubmatch(out)[1]), 64))
}

func inserts() {
	const (
		columns = "(sym integer, vol bigint)"
		insert  = "\\set sym random(1, 1000)\n\\set vol random(1, 1000)\nINSERT INTO bench_trades VALUES (:sym, :vol)"
	)
	s, end := durable()
	defer end()
	rig.Run(s.URL, "CREATE STREAM bench_trades "+columns+
		"; CREATE MATERIALIZED VIEW volumes AS SELECT sym, sum(vol) FROM bench_trades [RANGE 1 MINUTE] GROUP BY sym")
	header("Durable single inserts under a live view", "A second", "x PostgreSQL's")
	for _, clients := range []int{1, 16} {
		var theirs float64
		withTable(columns, func() { theirs = pgbench(*postgres, clients, insert) })
		ours := pgbench(s.URL, clients, insert)
		fmt.Printf("| %d clients | %.0f | %s |\n", clients, ours, ratio(ours, theirs))
	}
}

func reads() {
	const read = "\\set k random(1, 1000)\nSELECT total FROM bench_trades WHERE vol = :k"
	// PostgreSQL is read while it takes a COPY too, and also while it is idle.
	var idle, busy float64
	withTable("(vol bigint PRIMARY KEY, total float8)", func() {
		rig.Run(*postgres, "INSERT INTO bench_trades SELECT k, k FROM generate_series(1, 1000) k; ANALYZE bench_trades")
		idle = pgbench(*postgres, 1, read)
		during(func() {
			rig.Run(*postgres, "CREATE UNLOGGED TABLE bench_quotes (ts timestamp, sym text, bid float8, ask float8)")
			feed(*postgres, "bench_quotes")
			rig.Run(*postgres, "DROP TABLE bench_quotes")
		}, func() { busy = pgbench(*postgres, 1, read) })
	})
	s := rig.Start("--memory")
	defer s.End(os.Kill)
	rig.Run(s.URL, "CREATE STREAM trades "+tradeColumns+" WITH (retention = '0');"+
		"CREATE MATERIALIZED VIEW bench_trades AS SELECT vol, sum(price) AS total FROM trades GROUP BY vol")
	alone := feed(s.URL, "trades")
	header("Reads by key, one client", "A second", "x PostgreSQL's, idle", "x PostgreSQL's, during COPY", "Ingestion, against no reads")
	ours := pgbench(s.URL, 1, read)
	fmt.Printf("| Idle | %.0f | %s | | |\n", ours, ratio(ours, idle))
	var rates []float64
	during(func() { rates = append(rates, feed(s.URL, "trades")) }, func() { ours = pgbench(s.URL, 1, read) })
	fmt.Printf("| During COPY | %.0f | %s | %s | %s |\n", ours, ratio(ours, idle), ratio(ours, busy), ratio(rates[(len(rates)-1)/2], alone))
}

// during repeats a load for as long as f runs.
func during(load, f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	for {
		select {
		case <-done:
			return
		default:
			load()
		}
	}
}
