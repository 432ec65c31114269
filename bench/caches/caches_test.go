//go:build bench && unix

// Package caches compares joins with a cache to a join with a local table, and to a
// client that makes one round trip for each event. It starts its own servers.
package caches

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
)

const (
	cards     = 100_000
	batchRows = 10_000
	// Each figure is the best of this many runs, which take turns.
	runs = 5

	columns = " cards (id bigint PRIMARY KEY, region text, lim bigint)"
	rows    = " SELECT i, 'region ' || i % 50, i % 1000 FROM generate_series(1, 100000) i;"
	// The query does little but join: one event in a hundred is over its card's limit.
	query = `CREATE STREAM pay (card bigint, amount bigint) WITH (retention = '0');
		CREATE STREAM alerts AS SELECT card, region FROM pay JOIN cards ON id = card WHERE amount > lim`
)

// backend is a server that has the cards.
type backend struct {
	name, options string
	// get asks for one card with the system's own client.
	get func(id int64)
}

func postgres(b *testing.B) backend {
	server := testserver.Postgres(b)
	server.Exec("CREATE TABLE" + columns + "; INSERT INTO cards" + rows + "ANALYZE cards")
	conn, err := pgx.Connect(b.Context(), server.URL)
	must(b, err)
	return backend{"PostgreSQL", "connector = 'postgres', table = 'cards', url = '" + server.URL + "'", func(id int64) {
		var region string
		var limit int64
		must(b, conn.QueryRow(b.Context(), "SELECT region, lim FROM cards WHERE id = $1", id).Scan(&region, &limit))
	}}
}

func redisHashes(b *testing.B) backend {
	server := testserver.Redis(b)
	server.Do("EVAL", "for i = 1, ARGV[1] do redis.call('HSET', 'card:' .. i, 'region', 'region ' .. i % 50, 'lim', i % 1000) end", 0, cards)
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), Password: testserver.Password})
	return backend{"Redis", "connector = 'redis', key = 'card:{id}', url = '" + server.URL + "'", func(id int64) {
		must(b, client.HGetAll(b.Context(), "card:"+strconv.FormatInt(id, 10)).Err())
	}}
}

func (s backend) cache() string {
	return "CREATE CACHE" + columns + " WITH (" + s.options + ", ttl = '1 hour', max_size = 200000);"
}

// compare prints the best rates of two things, and the first as a multiple of the second.
func compare(name string, first, second func() float64) {
	var best [2]float64
	for range runs {
		best = [2]float64{max(best[0], first()), max(best[1], second())}
	}
	fmt.Printf("%-44s %10.0f %10.0f %7.2f\n", name, best[0], best[1], best[0]/best[1])
}

// BenchmarkWarm goes by CPU time, since neither join waits for anything.
func BenchmarkWarm(b *testing.B) {
	cache := redisHashes(b).cache()
	fmt.Printf("%-44s %10s %10s %7s\n", "Events per CPU second", "warm cache", "table", "ratio")
	for _, keys := range []int64{1000, cards} {
		events := drawn(5_000_000, keys)
		cached, local := open(b, cache), open(b, "CREATE TABLE"+columns+"; INSERT INTO cards"+rows)
		cached.feed(events)
		rate := func(j *join) func() float64 {
			return func() float64 { return perSecond(len(events), cpuTime, func() { j.feed(events) }) }
		}
		compare(fmt.Sprintf("5,000,000 events of %d keys", keys), rate(cached), rate(local))
		cached.close()
		local.close()
	}
}

// BenchmarkCold starts each run with an empty cache.
func BenchmarkCold(b *testing.B) {
	backends := []backend{postgres(b), redisHashes(b)}
	fmt.Printf("%-44s %10s %10s %7s\n", "Events per second", "cold cache", "trip each", "ratio")
	for _, s := range backends {
		run := func(name string, events []int64) {
			compare(s.name+", "+name, func() float64 {
				cold := open(b, s.cache())
				defer cold.close()
				return perSecond(len(events), wallTime, func() { cold.feed(events) })
			}, func() float64 {
				const trips = 5000
				return perSecond(trips, wallTime, func() {
					for _, id := range events[:trips] {
						s.get(id)
					}
				})
			})
		}
		run("1,000,000 events of 1000 keys", drawn(1_000_000, 1000))
		run("1,000,000 events of 100000 keys", drawn(1_000_000, cards))
		run("100,000 events that all miss", distinct())
	}
}

func drawn(n int, keys int64) []int64 {
	random, ids := rand.New(rand.NewPCG(1, 1)), make([]int64, n)
	for i := range ids {
		ids[i] = 1 + random.Int64N(keys)
	}
	return ids
}

func distinct() (ids []int64) {
	for _, i := range rand.New(rand.NewPCG(1, 1)).Perm(cards) {
		ids = append(ids, int64(i+1))
	}
	return ids
}

func wallTime() int64 { return time.Now().UnixNano() }

func cpuTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for other arguments
	return usage.Utime.Nano() + usage.Stime.Nano()
}

func perSecond(events int, clock func() int64, f func()) float64 {
	began := clock()
	f()
	return float64(events) / time.Duration(clock()-began).Seconds()
}

// join is an engine that runs the query.
type join struct {
	b      *testing.B
	engine *engine.Engine
	conn   *engine.Conn
	sent   int
}

func open(b *testing.B, reference string) *join {
	e, err := engine.Open(engine.Options{})
	must(b, err)
	conn, err := e.Connect(engine.ConnOptions{})
	must(b, err)
	_, err = conn.Exec(b.Context(), reference+query)
	must(b, err)
	return &join{b: b, engine: e, conn: conn}
}

func (j *join) close() { must(j.b, j.engine.Close()) }

// feed appends events, and returns once all their alerts have come.
func (j *join) feed(events []int64) {
	amounts := make([]int64, batchRows)
	for i := 0; i < batchRows; i += 100 {
		amounts[i] = 1000
	}
	for batch := range slices.Chunk(events, batchRows) {
		_, err := j.conn.Append(j.b.Context(), "pay", engine.Column{Name: "card", Values: batch}, engine.Column{Name: "amount", Values: amounts})
		must(j.b, err)
	}
	j.sent += len(events)
	result, err := j.conn.Query(j.b.Context(), "SELECT count(*) FROM alerts")
	must(j.b, err)
	defer result.Close()
	var alerts int
	if result.Next() {
		must(j.b, result.Scan(&alerts))
	}
	if alerts != j.sent/100 {
		j.b.Fatalf("%d events gave %d alerts", j.sent, alerts)
	}
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}
