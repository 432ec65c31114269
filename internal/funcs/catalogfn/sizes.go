package catalogfn

import (
	"fmt"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerSizes(r *funcs.Registry) {
	bytes := func(c Catalog, in []types.Value) (int64, error) {
		if _, exists := c.Name(Relation, in[0].Word); !exists {
			return 0, funcs.ErrNull
		}
		_, n := c.Size(in[0].Word)
		return n, nil
	}
	for _, name := range []string{"pg_relation_size", "pg_table_size", "pg_total_relation_size"} {
		ask(r, name, args{types.RegClass}, types.Int8, bytes)
	}
	// A table's size includes its keys.
	constant(r, "pg_indexes_size", args{types.RegClass}, types.Int8, types.IntValue(0))
	ask(r, "pg_stat_get_live_tuples", args{oid}, types.Int8, func(c Catalog, in []types.Value) (int64, error) {
		rows, _ := c.Size(max(in[0].Word, 1))
		return rows, nil
	})
	for _, class := range []Class{Database, Tablespace} {
		for _, t := range []types.Type{oid, types.Name} {
			ask(r, "pg_"+string(class)+"_size", args{t}, types.Int8, func(c Catalog, in []types.Value) (int64, error) {
				if _, err := identify(c, class, t, in[0]); err != nil {
					return 0, err
				}
				_, n := c.Size(0)
				return n, nil
			})
		}
	}
	r.Func("pg_size_pretty", args{types.Int8}, text, funcs.Pure1(prettySize))
	r.Func("pg_size_pretty", args{types.Numeric}, text, funcs.Try1(func(_ *funcs.Call, n types.Value) (string, error) {
		whole, err := types.Fit(nil, wholeNumber, n, true)
		if err == nil {
			whole, err = types.Parse(nil, types.Int8, types.AppendText(nil, types.Numeric, whole, nil), nil)
		}
		return prettySize(whole.Word), err
	}))
}

var wholeNumber, _ = types.Lookup("numeric", []int64{19}) // It is a valid type.

// prettySize gives a size in the least unit that leaves fewer than 10,240 of them.
func prettySize(n int64) string {
	const limit = 10 * 1024
	if -limit < n && n < limit {
		return fmt.Sprintf("%d bytes", n)
	}
	halves, units := n/512, []string{"kB", "MB", "GB", "TB", "PB"}
	for max(halves, -halves) >= 2*limit-1 && len(units) > 1 {
		halves, units = halves/1024, units[1:]
	}
	return fmt.Sprintf("%d %s", halves/2+halves%2, units[0])
}
