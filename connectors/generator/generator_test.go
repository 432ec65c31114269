package generator_test

import (
	"context"
	"errors"
	"math"
	"strconv"
	"testing"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/generator"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// clock jumps to the time that is waited for, and then some way further.
type clock struct{ now, overshoot int64 }

func (c *clock) Now() int64 { return c.now }

func (c *clock) Sleep(ctx context.Context, until int64) error {
	c.now = max(c.now, until+c.overshoot)
	return ctx.Err()
}

var stream = &catalog.Object{
	Columns: []catalog.Column{
		{Name: "ts", Type: types.Timestamp}, {Name: "sensor_id", Type: types.Text},
		{Name: "value", Type: types.Float8}, {Name: "id", Type: types.Int8}, {Name: "note", Type: types.JSONB},
	},
}

func run(t *testing.T, seed string, c *clock) *vec.Chunk {
	t.Helper()
	options := []cql.Option{{Name: "rate", Value: "4"}, {Name: "keys", Value: "3"}, {Name: "limit", Value: "5000"}, {Name: "seed", Value: seed}}
	source, err := generator.New(options, stream)
	if err != nil {
		t.Fatal(err)
	}
	all := vec.NewChunk(stream.Types())
	err = source.Run(t.Context(), c, func(rows *vec.Chunk) error {
		if rows.Cols[0].Words[rows.N-1]*1000 > c.now {
			t.Error("an event came before its time")
		}
		all.AppendRange(rows, 0, rows.N)
		return nil
	})
	if err != nil || all.N != 5000 {
		t.Fatalf("%d rows, error %v", all.N, err)
	}
	return all
}

func TestEventsDependOnTheSeedAndNotOnBatches(t *testing.T) {
	a, b, other := run(t, "1", &clock{}), run(t, "1", &clock{overshoot: 1e12}), run(t, "2", &clock{})
	if a.Identical(0, other, 0) {
		t.Error("the seed changes nothing")
	}
	for i := range a.N {
		row, n := a.Row(nil, i), int64(i+1)
		if !a.Identical(i, b, i) || row[0].Word != n*250_000 || row[1].Text() != "sensor-"+strconv.Itoa(i%3+1) || row[3].Word != n || !row[4].Null {
			t.Fatalf("row %d is %v", i, row)
		}
		if v := row[2].Float(); v < 0 || v > 100 || i >= 3 && math.Abs(v-a.Cols[2].Floats()[i-3]) > 6 {
			t.Fatalf("row %d jumps to %v", i, v)
		}
	}
}

func TestItEndsWithItsContext(t *testing.T) {
	source, _ := generator.New(nil, stream)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := source.Run(ctx, &clock{}, func(*vec.Chunk) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for _, o := range []cql.Option{{Name: "rate", Value: "0"}, {Name: "rate", Value: "NaN"}, {Name: "keys", Value: "0"}, {Name: "rat", Value: "1"}} {
		if _, err := generator.New([]cql.Option{o}, stream); err == nil || sqlerr.From(err).Code != sqlerr.InvalidParameterValue {
			t.Errorf("%s = %s gave %v", o.Name, o.Value, err)
		}
	}
}
