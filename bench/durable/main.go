// Command durable measures what durability costs: COPY against memory, single
// inserts against PostgreSQL, and a restart against the length of the history. It
// runs the freshet binary, with its data under the temporary folder.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

var (
	freshet  = flag.String("freshet", "bin/freshet", "the binary to measure")
	rows     = flag.Int("rows", 20_000_000, "rows to COPY; a restart has a twentieth as many rows of state")
	postgres = flag.String("postgres", "", "the URL of a PostgreSQL database on the same disk, in which to make table durable_bench")
	span     = flag.Duration("span", 4*time.Second, "how long each run of inserts lasts")
)

func main() {
	flag.Parse()
	dir := must(os.MkdirTemp("", "freshet-bench"))
	defer func() { check(os.RemoveAll(dir)) }()
	copies(dir)
	inserts(dir)
	restarts(dir)
}

func copies(dir string) {
	file := must(os.Create(filepath.Join(dir, "trades.csv")))
	var text []byte
	for i, start := 0, time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC); i < *rows; i++ {
		text = start.Add(time.Duration(i)*2*time.Millisecond).AppendFormat(text, "2006-01-02 15:04:05.000,S")
		text = append(strconv.AppendInt(text, int64(i*7919%1000), 10), ',')
		text = append(strconv.AppendFloat(text, float64(i*31%50000)/100, 'f', 2, 64), ',')
		text = append(strconv.AppendInt(text, int64(i*13%900), 10), '\n')
		if len(text) > 1<<20 || i == *rows-1 {
			must(file.Write(text))
			text = text[:0]
		}
	}
	check(file.Sync())
	check(file.Close())
	fmt.Printf("| COPY of %d rows into a windowed view | Rows a second | CPU seconds |\n|---|--:|--:|\n", *rows)
	for _, kept := range [][2]string{{"In memory", "--memory"}, {"Durable", "--data=" + filepath.Join(dir, "copy")}} {
		s := start(kept[1], "--files", dir)
		run(s.url, `CREATE STREAM trades (ts timestamp, sym text, price float8, vol bigint) WITH (time = 'ts');
			CREATE MATERIALIZED VIEW bars AS SELECT sym, min(price), max(price), sum(vol) FROM trades [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY sym`)
		took := run(s.url, "COPY trades FROM 'trades.csv' (FORMAT csv)")
		fmt.Printf("| %s | %.0f | %.1f |\n", kept[0], float64(*rows)/took.Seconds(), s.end(os.Interrupt).Seconds())
	}
}

func inserts(dir string) {
	s := start("--data", filepath.Join(dir, "inserts"))
	defer s.end(os.Kill)
	fmt.Print("\n| Single inserts a second | 1 client | 16 clients |\n|---|--:|--:|\n")
	for _, target := range [][3]string{{"Freshet, stream", s.url, "STREAM"}, {"Freshet, table", s.url, "TABLE"}, {"PostgreSQL, table", *postgres, "TABLE"}} {
		if name, url, kind := target[0], target[1], target[2]; url != "" {
			run(url, "CREATE "+kind+" durable_bench (k bigint, v float8)")
			fmt.Printf("| %s | %.0f | %.0f |\n", name, insertRate(url, 1), insertRate(url, 16))
			run(url, "DROP "+kind+" durable_bench")
		}
	}
}

func insertRate(url string, clients int) float64 {
	var done atomic.Int64
	var all sync.WaitGroup
	begin := make(chan time.Time)
	for range clients {
		conn := connect(url)
		all.Go(func() {
			for end := <-begin; time.Now().Before(end); {
				must(conn.Exec(context.Background(), "INSERT INTO durable_bench VALUES ($1, $2)", done.Add(1), 1.5))
			}
			check(conn.Close(context.Background()))
		})
	}
	end := time.Now().Add(*span)
	for range clients {
		begin <- end
	}
	all.Wait()
	return float64(done.Load()) / span.Seconds()
}

func restarts(dir string) {
	keys := *rows / 20
	fmt.Printf("\n| Events behind %d groups | Restart after kill -9 | After SIGINT | Longest insert during a checkpoint |\n|--:|--:|--:|--:|\n", keys)
	data := filepath.Join(dir, "restart")
	s := start("--data", data)
	run(s.url, "CREATE STREAM s (k bigint, v bigint); CREATE MATERIALIZED VIEW totals AS SELECT k, count(*), sum(v) FROM s GROUP BY k")
	for pass := 1; pass <= 30; pass++ {
		run(s.url, fmt.Sprintf("INSERT INTO s SELECT k, k %% 100 FROM generate_series(1, %d) k", keys))
		if pass != 3 && pass != 30 {
			continue
		}
		s.end(os.Kill)
		s = start("--data", data)
		killed, stall := s.startup, longestInsert(s.url)
		s.end(os.Interrupt)
		s = start("--data", data)
		fmt.Printf("| %d | %.2f s | %.2f s | %d ms |\n", pass*keys, killed.Seconds(), s.startup.Seconds(), stall.Milliseconds())
	}
	s.end(os.Kill)
}

func longestInsert(url string) (longest time.Duration) {
	const insert = "INSERT INTO s VALUES (1, 1)"
	run(url, insert) // the first change of a view builds its index
	var finished atomic.Bool
	go func() {
		run(url, "CHECKPOINT")
		finished.Store(true)
	}()
	for !finished.Load() {
		longest = max(longest, run(url, insert))
	}
	return longest
}
