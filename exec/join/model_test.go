package join

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// row is a row of either side. A negative key is null.
type row struct {
	key, n int64
	text   string
}

var rowTypes = []types.Type{types.Int8, types.Int8, types.Text}

func (r row) values() []types.Value {
	key := types.IntValue(r.key)
	if r.key < 0 {
		key = types.Null
	}
	return []types.Value{key, types.IntValue(r.n), types.TextValue(r.text)}
}

func (r row) String() string { return render(r.values()) }

const padding = "- - - "

func render(values []types.Value) (text string) {
	for _, v := range values {
		if v.Null {
			text += "- "
		} else {
			text += fmt.Sprint(v.Word+int64(len(v.Bytes)), " ")
		}
	}
	return text
}

// shape is a join that tests can both plan and work out with nested loops.
type shape struct {
	kind plan.JoinKind
	// keyed joins on key; fallible on 12 / key instead, which fails for 0.
	keyed, fallible, nullsMatch bool
	// cond adds l.n / r.n > 0, which fails if r.n is 0.
	cond, probe bool
}

func shapes() (all []shape) {
	for kind := plan.Inner; kind <= plan.Anti; kind++ {
		for _, s := range []shape{{}, {keyed: true}, {keyed: true, nullsMatch: true}, {keyed: true, fallible: true, nullsMatch: true}} {
			for _, cond := range []bool{false, true} {
				s.kind, s.cond = kind, cond
				all = append(all, s)
			}
		}
	}
	return all
}

func divide(a, b *expr.Expr) *expr.Expr {
	e, err := new(expr.Resolver).Operator("/", a, b, 0)
	if err != nil {
		panic(err)
	}
	return e
}

func (s shape) plan() *plan.Join {
	var p plan.Plan
	var cols [2][]plan.Column
	var keys [2]*expr.Expr
	number := func(n int64) *expr.Expr { return expr.Const(types.Int8, types.IntValue(n)) }
	for side := range cols {
		for _, t := range rowTypes {
			cols[side] = append(cols[side], p.NewColumn("c", t))
		}
		if keys[side] = cols[side][0].Ref(); s.fallible {
			keys[side] = divide(number(12), keys[side])
		}
	}
	n := &plan.Join{Left: &plan.Values{Cols: cols[left]}, Right: &plan.Values{Cols: cols[right]}, Kind: s.kind, Probe: s.probe}
	if s.keyed {
		n.Keys = []plan.JoinKey{{Left: keys[left], Right: keys[right], NullsMatch: s.nullsMatch}}
	}
	if s.cond {
		n.Cond = expr.Compare(expr.Gt, divide(cols[left][1].Ref(), cols[right][1].Ref()), number(0))
	}
	return n
}

// join returns the result, in the left's order, and the rows and pairs that fail.
func (s shape) join(sides [2][]row) (result, failed []string) {
	for side, rows := range sides {
		sides[side] = slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
			if s.fallible && r.key == 0 {
				failed = append(failed, r.String())
			}
			return s.fallible && r.key == 0
		})
	}
	used := make([]bool, len(sides[right]))
	for _, l := range sides[left] {
		matched := false
		for i, r := range sides[right] {
			switch {
			case s.keyed && (l.key != r.key || l.key < 0 && !s.nullsMatch):
			case s.cond && r.n == 0:
				failed = append(failed, l.String()+r.String())
			case !s.cond || l.n >= r.n:
				if matched, used[i] = true, true; s.kind <= plan.Full {
					result = append(result, l.String()+r.String())
				}
			}
		}
		if s.kind == plan.Semi && matched || s.kind == plan.Anti && !matched {
			result = append(result, l.String())
		} else if !matched && (s.kind == plan.Left || s.kind == plan.Full) {
			result = append(result, l.String()+padding)
		}
	}
	for i, r := range sides[right] {
		if !used[i] && (s.kind == plan.Right || s.kind == plan.Full) {
			result = append(result, padding+r.String())
		}
	}
	return result, failed
}

type change struct {
	row
	sign int8
}

// step is the changes of both sides in one step, and their rows after it.
type step struct {
	changes [2][]change
	after   [2][]row
}

func randomRow(rng *rand.Rand) row {
	return row{key: rng.Int64N(4) - 1, n: rng.Int64N(4), text: strings.Repeat("x", 100*rng.IntN(3))}
}

// randomSteps grow both sides and then empty them. Rows have duplicates, leave
// in any order, and may come and go in one step. A stream's never leave.
func randomSteps(rng *rand.Rand, stream bool) (steps []step) {
	const growing = 40
	var rows [2][]row
	for len(steps) < growing || len(rows[left])+len(rows[right]) > 0 {
		var s step
		for side := range rows {
			for range max(rng.IntN(6)-2, 0) {
				switch {
				case len(steps) < growing && (rng.IntN(4) > 0 || stream && side == left):
					r := randomRow(rng)
					rows[side], s.changes[side] = append(rows[side], r), append(s.changes[side], change{r, 1})
				case len(rows[side]) > 0:
					r := rows[side][rng.IntN(len(rows[side]))]
					i := slices.Index(rows[side], r)
					rows[side], s.changes[side] = slices.Delete(rows[side], i, i+1), append(s.changes[side], change{r, -1})
				}
			}
			s.after[side] = slices.Clone(rows[side])
		}
		if steps = append(steps, s); stream {
			rows[left] = nil
		}
	}
	return steps
}

// batches returns the steps from lo up to hi, each timed by its number.
func batches(steps []step, lo, hi int) []*vec.Batch {
	in := []*vec.Batch{vec.NewBatch(rowTypes), vec.NewBatch(rowTypes)}
	for i := lo; i < hi; i++ {
		for side, changes := range steps[i].changes {
			for _, c := range changes {
				in[side].Append(c.values()...)
				in[side].Mark(vec.Stamp{Time: int64(i)}, c.sign)
			}
		}
	}
	return in
}
