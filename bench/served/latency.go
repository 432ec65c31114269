package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/bench/rig"
)

const (
	insertRows  = 100
	insertEvery = time.Millisecond
	latencyOf   = "(seq bigint, sym integer, price float8)"
)

func latency() {
	header("Insert to subscriber, 100,000 events a second", "Median, µs", "99th percentile, µs")
	count := int(*span / insertEvery)
	s := rig.Start("--memory")
	defer s.End(os.Kill)
	rig.Run(s.URL, "CREATE STREAM bench_trades "+latencyOf)
	reader := rig.Connect(s.URL)
	defer rig.Close(reader)
	// The subscriber gets every event. It has begun once its cursor is declared.
	rig.Must(reader.Exec(context.Background(), "BEGIN; DECLARE events CURSOR FOR SUBSCRIBE SELECT seq FROM bench_trades"))
	fetched := 0
	report("Freshet", openLoop(s.URL, count, insertText(), func(n int) {
		for fetched < (n+1)*insertRows {
			fetched += int(rig.Must(reader.Exec(context.Background(), fmt.Sprint("FETCH ", insertRows, " FROM events"))).RowsAffected())
		}
	}))

	withTable(latencyOf, func() {
		listener := rig.Connect(*postgres)
		defer rig.Close(listener)
		rig.Must(listener.Exec(context.Background(), "LISTEN inserted"))
		report("PostgreSQL", openLoop(*postgres, count, "WITH i AS ("+insertText()+") SELECT pg_notify('inserted', $1::text)", func(int) {
			rig.Must(listener.WaitForNotification(context.Background()))
		}))
	})
}

func insertText() string {
	values := make([]string, insertRows)
	for i := range values {
		values[i] = fmt.Sprintf("($%d, $%d, $%d)", 3*i+1, 3*i+2, 3*i+3)
	}
	return "INSERT INTO bench_trades VALUES " + strings.Join(values, ", ")
}

// openLoop runs an insert on a fixed schedule. It returns how long after its place
// there each was heard of, so that a delay counts against those behind it too.
func openLoop(url string, count int, insert string, await func(n int)) []time.Duration {
	writer := rig.Connect(url)
	defer rig.Close(writer)
	rig.Must(writer.Exec(context.Background(), "SET synchronous_commit = off"))
	start, delays, done := time.Now().Add(100*time.Millisecond), make([]time.Duration, count), make(chan struct{})
	go func() {
		defer close(done)
		for n := range count {
			await(n)
			delays[n] = time.Since(start.Add(time.Duration(n) * insertEvery))
		}
	}()
	args := make([]any, 0, 3*insertRows)
	for n := range count {
		args = args[:0]
		for i := range insertRows {
			args = append(args, int64(n*insertRows+i), int32(i), 1.5)
		}
		sleepUntil(start.Add(time.Duration(n) * insertEvery))
		rig.Must(writer.Exec(context.Background(), insert, args...))
	}
	<-done
	return delays
}

func report(name string, delays []time.Duration) {
	delays = delays[len(delays)/10:] // the first tenth warms up
	slices.Sort(delays)
	fmt.Printf("| %s | %d | %d |\n", name, delays[len(delays)/2].Microseconds(), delays[len(delays)*99/100].Microseconds())
}
