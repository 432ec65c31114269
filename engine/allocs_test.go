package engine_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/engine"
)

// TestEventsAllocateNothing keeps each query of the benchmark as a view. Once it is
// warm, a batch may allocate a little, and an event nothing.
func TestEventsAllocateNothing(t *testing.T) {
	const batch, symbols, most = 4000, 200, 2 * 200 // each Append is a statement, and takes about 100
	for _, workload := range strings.Fields("filter enrich tumble hop lastn daily range sliding topn interval asof pattern") {
		query, err := os.ReadFile("../bench/freshet/" + workload + ".sql")
		must(t, err)
		_, inner, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(string(query)), "AS result;"), "FROM ")
		f := open(t, engine.Options{ManualClock: true}, fmt.Sprintf(`
			CREATE STREAM trades (ts timestamp, sym text, price float8, vol bigint) WITH (time = 'ts', retention = '0');
			CREATE STREAM quotes (ts timestamp, sym text, bid float8, ask float8) WITH (time = 'ts', retention = '0');
			CREATE TABLE symbols AS SELECT 'S' || i AS sym, 'Company ' || i AS name, 'tech' AS sector, 100::float8 AS threshold FROM generate_series(0, %d) i;
			CREATE MATERIALIZED VIEW answer AS SELECT count(*), max(r.element_time) FROM %s AS r`, symbols, inner))
		events := newTicks(batch, symbols)
		feed := func() {
			events.next()
			for stream, columns := range map[string][]engine.Column{"trades": events.trades, "quotes": events.quotes} {
				_, err := f.Append(t.Context(), stream, columns...)
				must(t, err)
			}
		}
		for range 20 {
			feed()
		}
		if allocs := testing.AllocsPerRun(5, feed); allocs > most {
			t.Errorf("%s: %d events of each stream took %.0f allocations", workload, batch, allocs)
		}
		f.want("SELECT (count > 0)::text FROM answer", "true")
	}
}

// ticks is a batch of trades and of quotes, 5 ms apart.
type ticks struct {
	times          []time.Time
	trades, quotes []engine.Column
}

func newTicks(n, symbols int) *ticks {
	times, syms, prices, volumes := make([]time.Time, n), make([]string, n), make([]float64, n), make([]int64, n)
	for i := range n {
		times[i] = time.Unix(0, 0).Add(time.Duration(i) * 5 * time.Millisecond)
		syms[i], prices[i], volumes[i] = fmt.Sprint("S", i*i%symbols), float64(i*7919%20000)/100, int64(i*13%1000)
	}
	ts, sym := engine.Column{Name: "ts", Values: times}, engine.Column{Name: "sym", Values: syms}
	return &ticks{
		times:  times,
		trades: []engine.Column{ts, sym, {Name: "price", Values: prices}, {Name: "vol", Values: volumes}},
		quotes: []engine.Column{ts, sym, {Name: "bid", Values: prices}, {Name: "ask", Values: prices}},
	}
}

func (k *ticks) next() {
	for i, at := range k.times {
		k.times[i] = at.Add(time.Duration(len(k.times)) * 5 * time.Millisecond)
	}
}
