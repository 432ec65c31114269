package main

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/bench/rig"
)

// withViews feeds the trades to so many views, in whose text N is their number.
func withViews(count int, view string, after func(*rig.Server)) float64 {
	s := rig.Start("--memory")
	defer s.End(os.Kill)
	sql := "CREATE STREAM trades " + tradeColumns + " WITH (time = 'ts', retention = '0');"
	for i := range count {
		sql += fmt.Sprintf("CREATE MATERIALIZED VIEW v%d AS %s;", i, strings.ReplaceAll(view, "{N}", fmt.Sprintf("%03d", i)))
	}
	rig.Run(s.URL, sql)
	rate := feed(s.URL, "trades")
	after(s)
	return rate
}

func views() {
	header("Views that differ in an equality filter", "Million rows a second, 1 view", "1,000 views", "Ratio")
	for _, window := range []string{"[RANGE 1 MINUTE]", "[RANGE 10 MINUTES SLIDE 10 MINUTES]", "[CurrentDay]"} {
		view := "SELECT count(*), sum(vol) FROM trades " + window + " WHERE sym = 'S{N}'"
		one, many := withViews(1, view, func(*rig.Server) {}), withViews(1000, view, func(*rig.Server) {})
		fmt.Printf("| `%s` | %.2f | %.2f | %s |\n", window, one/1e6, many/1e6, ratio(many, one))
	}
}

var resident = regexp.MustCompile(`VmRSS:\s+(\d+)`)

func sharedWindows() {
	header("Memory of views over one window, MiB", "1 view", "100 views")
	for _, window := range []string{"[RANGE 1 MINUTE]", "[RANGE 1 DAY]"} {
		fmt.Printf("| `%s` |", window)
		for _, count := range []int{1, 100} {
			withViews(count, "SELECT count(*), sum(vol + {N}) FROM trades "+window, func(s *rig.Server) {
				status := rig.Must(os.ReadFile(fmt.Sprintf("/proc/%d/status", s.Pid())))
				fmt.Printf(" %d |", rig.Must(strconv.Atoi(string(resident.FindSubmatch(status)[1])))/1024)
			})
		}
		fmt.Println()
	}
}

// race returns the best seconds of two commands, which take turns so that a slow
// spell of the machine falls on both.
func race(commands func() [2]*exec.Cmd) (first, second float64) {
	best := [2]time.Duration{time.Hour, time.Hour}
	for range 5 {
		for i, command := range commands() {
			began := time.Now()
			rig.Check(command.Run())
			best[i] = min(best[i], time.Since(began))
		}
	}
	return best[0].Seconds(), best[1].Seconds()
}

func cores() {
	header("freshet run", "Seconds, 1 core", "2 cores", "Ratio")
	for _, workload := range strings.Fields(*workloads) {
		one, two := race(func() [2]*exec.Cmd {
			return [2]*exec.Cmd{overFiles(*data, workload, "taskset", "-c", "0"), overFiles(*data, workload, "taskset", "-c", "0,1")}
		})
		fmt.Printf("| %s | %.2f | %.2f | %s |\n", workload, one, two, ratio(one, two))
	}
}

func keys() {
	few, many := keyedData(1000), keyedData(1_000_000)
	header("freshet run", "ns an event, 1,000 keys", "1,000,000 keys", "Ratio")
	for _, workload := range []string{"tumble", "hop", "lastn", "daily", "range", "sliding", "topn", "pattern"} {
		a, b := race(func() [2]*exec.Cmd { return [2]*exec.Cmd{overFiles(few, workload), overFiles(many, workload)} })
		fmt.Printf("| %s | %.0f | %.0f | %s |\n", workload, a*1e9/float64(*rows), b*1e9/float64(*rows), ratio(b, a))
	}
}

// keyedData writes trades of so many symbols, two million to a minute so that a
// window holds most of those.
func keyedData(symbols int) string {
	dir := rig.Must(os.MkdirTemp(scratch, "keys"))
	for _, name := range []string{"quotes.csv", "symbols.csv"} {
		rig.Check(os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	file := rig.Must(os.Create(filepath.Join(dir, "trades.csv")))
	w, rng, start := bufio.NewWriter(file), rand.New(rand.NewPCG(1, 1)), time.Date(2024, 1, 15, 0, 0, 0, 0, time.UTC)
	for i := range *rows {
		at := start.Add(time.Duration(i) * 30 * time.Microsecond).Format("2006-01-02 15:04:05.000")
		rig.Must(fmt.Fprintf(w, "%s,S%06d,%d.%02d,%d\n", at, rng.IntN(symbols), 20+rng.IntN(180), rng.IntN(100), 1+rng.IntN(1000)))
	}
	rig.Check(w.Flush())
	rig.Check(file.Close())
	return dir
}
