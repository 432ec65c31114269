package timefn

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// What PostgreSQL answers for each function is replayed by the tests of
// package builtin, a row at a time.

func find(t *testing.T, name string, args ...types.Type) *funcs.Func {
	t.Helper()
	r := funcs.NewRegistry()
	Register(r)
	for _, f := range r.Funcs(name) {
		if slices.Equal(f.Args, args) {
			return f
		}
	}
	t.Fatalf("no %s%v", name, args)
	return nil
}

func envIn(t *testing.T, zone string) *funcs.Env {
	t.Helper()
	z, err := datetime.LoadZone(zone)
	if err != nil {
		t.Fatal(err)
	}
	return &funcs.Env{Zone: z.Location()}
}

// An infinity at the end of a batch sends all of it down the general path.
func TestLoopsAgreeWithTheGeneralPath(t *testing.T) {
	const n = 500
	rng, column := rand.New(rand.NewPCG(1, 1)), vec.New(types.TimestampTZ)
	for ts := int64(-3 * datetime.MicrosPerDay); column.Len() < n; ts += rng.Int64N(1<<rng.IntN(39)) - 1e8 {
		column.AppendWord(ts)
	}
	column.SetNull(7)
	column.AppendWord(datetime.Infinity)

	tz, unit, origin := types.TimestampTZ, types.TextValue("day"), types.IntValue(123456789)
	length := types.BytesValue(datetime.Interval{Days: 1, Micros: 7e6}.Encode(nil))
	for f, consts := range map[*funcs.Func][]*types.Value{
		find(t, "+", types.Interval, tz):            {&length, nil},
		find(t, "-", tz, types.Interval):            {nil, &length},
		find(t, "date", tz):                         {nil},
		find(t, "date_trunc", types.Text, tz):       {&unit, nil},
		find(t, "date_bin", types.Interval, tz, tz): {&length, nil, &origin},
	} {
		for _, zone := range []string{"UTC", "5.75", "-11"} {
			c := funcs.NewCall(f, funcs.Site{Env: envIn(t, zone), Args: f.Args, Result: f.Result, Consts: consts})
			c.In[slices.Index(consts, nil)] = column
			general := slices.Clone(c.Run(n+1, nil).Words)
			if !slices.Equal(c.Run(n, nil).Words, general[:n]) || general[n] != datetime.Infinity {
				t.Errorf("%s in zone %s: the two paths differ", f.Name, zone)
			}
			if allocs := testing.AllocsPerRun(3, func() { c.Run(n, nil) }); allocs != 0 {
				t.Errorf("%s in zone %s: %v allocations", f.Name, zone, allocs)
			}
		}
	}
}

func TestTheClockIsTheStatements(t *testing.T) {
	env := envIn(t, "Asia/Tokyo")
	env.Now = datetime.Days(2024, 2, 28)*datetime.MicrosPerDay + 20*datetime.MicrosPerHour + 250_000
	for name, want := range map[string]string{
		"now": "2024-02-29 05:00:00.25+09", "clock_timestamp": "2024-02-29 05:00:00.25+09",
		"current_date": "2024-02-29", "localtime": "05:00:00.25", "localtimestamp": "2024-02-29 05:00:00.25",
	} {
		f := find(t, name)
		v := funcs.NewCall(f, funcs.Site{Env: env, Result: f.Result}).Run(1, nil).Value(0)
		if got := string(types.AppendText(nil, f.Result, v, env.Zone)); got != want || f.Volatility <= funcs.Zoned {
			t.Errorf("%s is %s with volatility %d, want %s and more than Zoned", name, got, f.Volatility, want)
		}
	}
}
