package format_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

func randomNumber(r *rand.Rand) string {
	digits := func() string { return fmt.Sprintf("%020d", r.Uint64())[19-r.IntN(1+r.IntN(20)):] }
	return []string{"", "", "-"}[r.IntN(3)] + digits() + []string{"", "." + digits()}[r.IntN(2)]
}

func randomTime(r *rand.Rand) string {
	layouts := []string{time.DateOnly, time.DateTime, "2006-01-02 15:04:05.000", time.RFC3339Nano, "2006-01-02 15:04:05.999999-07"}
	at := time.Unix(1710036000+r.Int64N(1<<r.IntN(38))-r.Int64N(1<<r.IntN(35)), r.Int64N(1e9))
	return at.In(time.FixedZone("", (r.IntN(9)-4)*5400)).Format(layouts[r.IntN(len(layouts))])
}

func nearbyTime(r *rand.Rand) string {
	return fmt.Sprintf("2024-01-15 23:30:%02d.%03d", r.IntN(70), r.IntN(1000))
}

func randomWord(r *rand.Rand) string { return "abcdefghij klmnopqrstuvwxyz"[:1+r.IntN(26)] }

// spoil changes one byte of one text in three.
func spoil(r *rand.Rand, text string) string {
	const others = "0123456789.-+:/ eTZ\x00\x7f\xc3"
	b := []byte(text)
	if r.IntN(3) == 0 {
		b[r.IntN(len(b))] = others[r.IntN(len(others))]
	}
	return string(b)
}

func TestQuickPathsAgreeWithParse(t *testing.T) {
	zone, err := datetime.LoadZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	varchar, _ := types.Lookup("varchar", []int64{5})
	r := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		types []types.Type
		text  func(*rand.Rand) string
	}{
		{[]types.Type{types.Int2, types.Int4, types.Int8, types.Float8, types.Numeric}, randomNumber},
		{[]types.Type{types.Date, types.Timestamp, types.TimestampTZ}, randomTime},
		{[]types.Type{types.Timestamp}, nearbyTime},
		{[]types.Type{types.Text, varchar}, randomWord},
	} {
		for _, typ := range c.types {
			lines, want := make([]string, 20_000), vec.NewChunk([]types.Type{typ})
			o := format.Defaults(format.CSV)
			o.Time.Zone, o.Reject = zone, func(format.BadRow) {}
			var good []int
			for i := range lines {
				lines[i] = spoil(r, c.text(r))
				if v, err := types.ParseIn(nil, typ, []byte(lines[i]), o.Time); err == nil {
					want.Append(v)
					good = append(good, i)
				}
			}
			d, n := format.NewDecoder(strings.NewReader(strings.Join(lines, "\n")), []types.Field{{Type: typ}}, o), 0
			for got, _ := d.Next(); got != nil; got, _ = d.Next() {
				for i := range got.N {
					if line := int(d.Line(i)) - 1; n == len(good) || line != good[n] || !got.Identical(i, want, n) {
						t.Fatalf("%s: %q was read as %s", typ, lines[line], show(got, i))
					}
					n++
				}
			}
			if n != len(good) {
				t.Errorf("%s: %d rows, want %d", typ, n, len(good))
			}
		}
	}
}

var tradeFields = []types.Field{{Type: types.Timestamp}, {Type: types.Text}, {Type: types.Float8}, {Type: types.Int8}}

func trades(n int) []byte {
	r, at := rand.New(rand.NewPCG(1, 3)), time.Date(2024, 1, 15, 23, 30, 0, 0, time.UTC)
	var data []byte
	for range n {
		at = at.Add(2 * time.Millisecond)
		data = at.AppendFormat(data, "2006-01-02 15:04:05.000")
		data = fmt.Appendf(data, ",S%03d,%.2f,%d\n", r.IntN(1000), 20+180*r.Float64(), 1+r.IntN(1000))
	}
	return data
}

func drain(t testing.TB, data []byte) {
	d := format.NewDecoder(bytes.NewReader(data), tradeFields, format.Defaults(format.CSV))
	for {
		if c, err := d.Next(); err != nil {
			t.Fatal(err)
		} else if c == nil {
			return
		}
	}
}

func TestDecodingDoesNotAllocateForEachRow(t *testing.T) {
	data := trades(100_000)
	if n := testing.AllocsPerRun(1, func() { drain(t, data) }); n > 200 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkDecodeCSV(b *testing.B) {
	const rows = 1_000_000
	data := trades(rows)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		drain(b, data)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/rows, "ns/row")
}
