package number

import (
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// bind returns a call of a function over columns of text, where "" is a null.
func bind(t *testing.T, name string, typ types.Type, columns ...[]string) *funcs.Call {
	t.Helper()
	r := funcs.NewRegistry()
	Register(r)
	args := slices.Repeat([]types.Type{typ}, len(columns))
	f := r.Funcs(name)[slices.IndexFunc(r.Funcs(name), func(f *funcs.Func) bool { return slices.Equal(f.Args, args) })]
	c := funcs.NewCall(f, funcs.Site{Env: new(funcs.Env), Args: args, Result: f.Result})
	for k, column := range columns {
		c.In[k] = vec.New(typ)
		for _, text := range column {
			v, err := types.Parse(nil, typ, []byte(text), nil)
			if err != nil {
				v = types.Null
			}
			c.In[k].Append(v)
		}
	}
	return c
}

func TestABatchMixesSmallLongAndNullValues(t *testing.T) {
	left := []string{"1.5", "", "140737488355327", "1e20", "1", "NaN"}
	right := []string{"-2.25", "1", "140737488355327", "1", "0.0000001", ""}
	for symbol, want := range map[string][]string{
		"+": {"-0.75", "", "281474976710654", "100000000000000000001", "1.0000001", ""},
		"-": {"3.75", "", "0", "99999999999999999999", "0.9999999", ""},
		"*": {"-3.375", "", "19807040628565802923409276929", "100000000000000000000", "0.0000001", ""},
	} {
		c := bind(t, symbol, types.Numeric, left, right)
		got := make([]string, len(left))
		for i, out := 0, c.Run(len(left), nil); i < len(got); i++ {
			if !out.IsNull(i) {
				got[i] = string(types.AppendText(nil, types.Numeric, out.Value(i), nil))
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", symbol, got, want)
		}
		if n := testing.AllocsPerRun(5, func() { c.Run(len(left), nil) }); n != 0 {
			t.Errorf("%s allocates %v times for each batch", symbol, n)
		}
	}
}

func TestOnlyWantedRowsFail(t *testing.T) {
	c := bind(t, "/", types.Numeric, []string{"1", "1", "", "1"}, []string{"0", "0", "0", "2"})
	c.Run(4, []bool{true, false, false, false})
	if len(c.Failures) != 1 || c.Failures[0].Row != 1 || c.Failures[0].Err.Code != sqlerr.DivisionByZero {
		t.Errorf("failures are %v, want a division by zero in row 1", c.Failures)
	}
}

func TestRandomCoversItsRangeAndNoMore(t *testing.T) {
	const n = 1000
	c := bind(t, "random", types.Int4, slices.Repeat([]string{"-1"}, n), slices.Repeat([]string{"1"}, n))
	seen := slices.Compact(slices.Sorted(slices.Values(c.Run(n, nil).Words)))
	if !slices.Equal(seen, []int64{-1, 0, 1}) {
		t.Errorf("random(-1, 1) gave %v", seen)
	}
}
