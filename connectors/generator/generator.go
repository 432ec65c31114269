// Package generator is a source of made-up sensor readings, for demonstrations
// and load tests. Its events depend only on its options and on the time at which
// it starts. It is not API.
package generator

import (
	"context"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	minRate, maxRate = 1e-6, 1e9
	maxKeys          = 1_000_000
)

// generator emits rate events a second, from keys sensors in turn.
//
// State: one number for each key and each column that walks.
type generator struct {
	stream            *catalog.Object
	rate              float64
	keys, seed, limit int64
}

// New returns a generator of events for stream.
func New(options []cql.Option, stream *catalog.Object) (connectors.Source, error) {
	g := &generator{stream: stream, rate: 10, keys: 10, seed: 1, limit: math.MaxInt64}
	for _, o := range options {
		if err := g.set(o); err != nil {
			return nil, err
		}
	}
	if _, err := g.columns(nil); err != nil {
		return nil, err
	}
	return g, nil
}

func (g *generator) set(o cql.Option) (err error) {
	switch o.Name {
	case "rate":
		if g.rate, err = strconv.ParseFloat(o.Value, 64); err != nil || math.IsNaN(g.rate) || g.rate < minRate || g.rate > maxRate {
			return option.Invalid(o, "a number of events a second, from 0.000001 to 1000000000")
		}
	case "keys":
		g.keys, err = option.Int(o, 1, maxKeys)
	case "seed":
		g.seed, err = option.Int(o, math.MinInt64, math.MaxInt64)
	case "limit":
		g.limit, err = option.Int(o, 0, math.MaxInt64)
	default:
		return option.Unknown(o, "a generator", []string{"rate", "keys", "seed", "limit"})
	}
	return err
}

// Run emits event n, counted from 1, once n/rate seconds have passed.
func (g *generator) Run(ctx context.Context, clock connectors.Clock, emit func(*vec.Chunk) error) error {
	columns, err := g.columns(rand.New(rand.NewPCG(uint64(g.seed), 0)))
	if err != nil {
		return err
	}
	start, rows := clock.Now(), vec.NewChunk(g.stream.Types())
	due := func(n int64) int64 { return start + int64(math.Round(float64(n)*1e9/g.rate)) }
	for n := int64(0); n < g.limit; {
		if err := clock.Sleep(ctx, due(n+1)); err != nil {
			return err
		}
		rows.Reset()
		for now := clock.Now(); n < g.limit && rows.N < vec.ChunkRows && due(n+1) <= now; n++ {
			e := event{number: n + 1, key: n % g.keys, nanos: due(n + 1)}
			for i, next := range columns {
				rows.Cols[i].Append(next(e))
			}
			rows.N++
		}
		if err := emit(rows); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
