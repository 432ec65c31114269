package expr_test

import (
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func TestSetCallYieldsBoundedChunks(t *testing.T) {
	b := newBinder()
	call := must(b.SetCall(expr.Call{Name: "regexp_matches", Args: []*expr.Expr{bound("'a1 b c3'"), bound(`'([a-z])(\d)?'`), bound("'g'")}}))
	generator, out := call.Open(b.Env), vec.NewChunk(types.Of(call.Columns))
	for range 2 { // the second start must not see what the first left
		if err := generator.Start([]types.Value{call.Args[0].Value, call.Args[1].Value, call.Args[2].Value}); err != nil {
			t.Fatal(err)
		}
		var got []string
		for more := true; more; got = append(got, "|") {
			out.Reset()
			more = must(generator.Next(out, 2))
			for i := range out.N {
				got = append(got, string(types.AppendText(nil, out.Cols[0].Type, out.Cols[0].Value(i), nil)))
			}
		}
		if want := "{a,1} {b,NULL} | {c,3} |"; strings.Join(got, " ") != want {
			t.Errorf("got %v, want %s", got, want)
		}
	}
}
