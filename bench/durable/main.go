// Command durable measures what durability costs: COPY against memory, and a
// restart against the length of the history. It runs the freshet binary, with its
// data under the temporary folder.
package main

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/bench/rig"
)

var rows = flag.Int("rows", 20_000_000, "rows to COPY; a restart has a twentieth as many rows of state")

func main() {
	flag.Parse()
	dir := rig.Must(os.MkdirTemp("", "freshet-bench"))
	defer func() { rig.Check(os.RemoveAll(dir)) }()
	copies(dir)
	restarts(dir)
}

func copies(dir string) {
	file := rig.Must(os.Create(filepath.Join(dir, "trades.csv")))
	var text []byte
	for i, start := 0, time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC); i < *rows; i++ {
		text = start.Add(time.Duration(i)*2*time.Millisecond).AppendFormat(text, "2006-01-02 15:04:05.000,S")
		text = append(strconv.AppendInt(text, int64(i*7919%1000), 10), ',')
		text = append(strconv.AppendFloat(text, float64(i*31%50000)/100, 'f', 2, 64), ',')
		text = append(strconv.AppendInt(text, int64(i*13%900), 10), '\n')
		if len(text) > 1<<20 || i == *rows-1 {
			rig.Must(file.Write(text))
			text = text[:0]
		}
	}
	rig.Check(file.Sync())
	rig.Check(file.Close())
	fmt.Printf("| COPY of %d rows into a windowed view | Rows a second | CPU seconds |\n|---|--:|--:|\n", *rows)
	for _, kept := range [][2]string{{"In memory", "--memory"}, {"Durable", "--data=" + filepath.Join(dir, "copy")}} {
		s := rig.Start(kept[1], "--files", dir)
		rig.Run(s.URL, `CREATE STREAM trades (ts timestamp, sym text, price float8, vol bigint) WITH (time = 'ts');
			CREATE MATERIALIZED VIEW bars AS SELECT sym, min(price), max(price), sum(vol) FROM trades [RANGE 1 MINUTE SLIDE 1 MINUTE] GROUP BY sym`)
		took := rig.Run(s.URL, "COPY trades FROM 'trades.csv' (FORMAT csv)")
		fmt.Printf("| %s | %.0f | %.1f |\n", kept[0], float64(*rows)/took.Seconds(), s.End(os.Interrupt).Seconds())
	}
}

func restarts(dir string) {
	keys := *rows / 20
	fmt.Printf("\n| Events behind %d groups | Restart after kill -9 | After SIGINT | Longest insert during a checkpoint |\n|--:|--:|--:|--:|\n", keys)
	data := filepath.Join(dir, "restart")
	s := rig.Start("--data", data)
	rig.Run(s.URL, "CREATE STREAM s (k bigint, v bigint); CREATE MATERIALIZED VIEW totals AS SELECT k, count(*), sum(v) FROM s GROUP BY k")
	for pass := 1; pass <= 30; pass++ {
		rig.Run(s.URL, fmt.Sprintf("INSERT INTO s SELECT k, k %% 100 FROM generate_series(1, %d) k", keys))
		if pass != 3 && pass != 30 {
			continue
		}
		s.End(os.Kill)
		s = rig.Start("--data", data)
		killed, stall := s.Startup, longestInsert(s.URL)
		s.End(os.Interrupt)
		s = rig.Start("--data", data)
		fmt.Printf("| %d | %.2f s | %.2f s | %d ms |\n", pass*keys, killed.Seconds(), s.Startup.Seconds(), stall.Milliseconds())
	}
	s.End(os.Kill)
}

func longestInsert(url string) (longest time.Duration) {
	const insert = "INSERT INTO s VALUES (1, 1)"
	rig.Run(url, insert) // the first change of a view builds its index
	var finished atomic.Bool
	go func() {
		rig.Run(url, "CHECKPOINT")
		finished.Store(true)
	}()
	for !finished.Load() {
		longest = max(longest, rig.Run(url, insert))
	}
	return longest
}
