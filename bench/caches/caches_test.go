//go:build bench && unix

// Package caches compares joins with a cache to a join with a local table, and to a
// client that makes one round trip for each event. It starts its own servers.
package caches

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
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
	runs = 7

	columns = " cards (id bigint PRIMARY KEY, region text, lim bigint)"
	rows    = " SELECT i, 'region ' || i % 50, i % 1000 FROM generate_series(1, 100000) i;"
	query   = `CREATE STREAM pay (card bigint, amount bigint) WITH (retention = '0');
		CREATE MATERIALIZED VIEW spent AS
		SELECT region, count(*) AS n, sum(amount) FILTER (WHERE amount > lim) FROM pay JOIN cards ON id = card GROUP BY region`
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

func BenchmarkCaches(b *testing.B) {
	backends := []backend{postgres(b), redisHashes(b)}
	fmt.Printf("%-11s %-22s %12s %12s %6s\n", "", "events", "cache, 1/s", "other, 1/s", "ratio")
	for _, s := range backends {
		cache := "CREATE CACHE" + columns + " WITH (" + s.options + ", ttl = '1 hour', max_size = 200000);"
		report := func(events string, cached, other func() float64) {
			var best [2]float64
			for range runs {
				best = [2]float64{max(best[0], cached()), max(best[1], other())}
			}
			fmt.Printf("%-11s %-22s %12.0f %12.0f %6.2f\n", s.name, events, best[0], best[1], best[0]/best[1])
		}
		fmt.Println("Warm, against a local table")
		for _, keys := range []int64{1000, cards} {
			events := drawn(1_000_000, keys)
			cached, local := open(b, cache), open(b, "CREATE TABLE"+columns+"; INSERT INTO cards"+rows)
			cached.rate(events)
			report(fmt.Sprintf("1,000,000 of %d keys", keys), func() float64 { return cached.rate(events) }, func() float64 { return local.rate(events) })
			cached.close()
			local.close()
		}
		fmt.Println("Cold, against a round trip for each event")
		for name, events := range map[string][]int64{"1,000,000 of 100000 keys": drawn(1_000_000, cards), "100,000, all misses": distinct()} {
			report(name, func() float64 {
				cold := open(b, cache)
				defer cold.close()
				return cold.rate(events)
			}, func() float64 {
				return perSecond(2000, func() {
					for _, id := range events[:2000] {
						s.get(id)
					}
				})
			})
		}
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

func perSecond(events int, f func()) float64 {
	began := time.Now()
	f()
	return float64(events) / time.Since(began).Seconds()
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

// rate appends events, and stops the watch once the view shows that all have joined.
func (j *join) rate(events []int64) float64 {
	return perSecond(len(events), func() {
		for batch := range slices.Chunk(events, batchRows) {
			_, err := j.conn.Append(j.b.Context(), "pay", engine.Column{Name: "card", Values: batch}, engine.Column{Name: "amount", Values: batch})
			must(j.b, err)
		}
		j.sent += len(events)
		result, err := j.conn.Query(j.b.Context(), "SELECT sum(n)::bigint FROM spent")
		must(j.b, err)
		defer result.Close()
		var joined int
		if result.Next() {
			must(j.b, result.Scan(&joined))
		}
		if joined != j.sent {
			j.b.Fatalf("%d of %d events joined", joined, j.sent)
		}
	})
}

func must(b *testing.B, err error) {
	if err != nil {
		b.Fatal(err)
	}
}
