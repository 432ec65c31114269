// Package rank has the operators that put rows in order: sorting, top-N and
// PostgreSQL's window functions. Rows that tie go in the order they entered, and
// of identical rows the oldest leaves first. It is not API.
package rank

import (
	"math"
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// NewTopN returns the operator of n.
func NewTopN(n *plan.TopN, c op.Config) op.Operator {
	l, s := newLayout(n.Input.Columns(), n.Partition, n.Order), newSpan(n, c)
	switch {
	case !c.Once:
		return newTopN(n, l, s, c)
	case len(n.Partition)+len(n.Order) == 0 && !n.WithTies:
		return &cut{span: s}
	}
	return newSorted(l, s, c)
}

// NewOver returns the operator of n.
func NewOver(n *plan.Over, c op.Config) op.Operator {
	l := newLayout(n.Input.Columns(), n.Partition, n.Order)
	e := newEvaluator(n, l, c)
	if c.Once {
		return newOverOnce(n, e, c)
	}
	return newOver(n, e, c)
}

// endless is more rows than there can be, and small enough to add to.
const endless = math.MaxInt / 4

// span is the places that a TopN keeps of each partition, counted from 0.
type span struct {
	from, to int
	// ties also keeps the rows that tie with the one before to.
	ties bool
}

func newSpan(n *plan.TopN, c op.Config) span {
	from := rowCount(n.Offset, 0, c)
	limit := rowCount(n.Limit, endless, c)
	if limit == 0 {
		return span{}
	}
	return span{from: from, to: min(from+limit, endless), ties: n.WithTies}
}

// rowCount returns a constant that the planner has checked.
func rowCount(e *expr.Expr, otherwise int, c op.Config) int {
	if e == nil {
		return otherwise
	}
	v, err := expr.Evaluate(e, c.Env)
	if err != nil || v.Null {
		return otherwise
	}
	return int(min(max(v.Word, 0), endless))
}

// layout is the columns of the rows that an operator works on: the input's, and
// then the expressions that are not among those.
type layout struct {
	input            []plan.Column
	exprs            []*expr.Expr
	partition, order ordering
}

func newLayout(input []plan.Column, partition []*expr.Expr, order []plan.SortKey) *layout {
	l := &layout{input: input, exprs: plan.Refs(input)}
	l.partition = ordering{l.places(partition), make(state.Order, len(partition))}
	keys, directions := plan.Sorting(order)
	l.order = ordering{l.places(keys), directions}
	return l
}

// place returns the column that holds e, which it adds if there is none.
func (l *layout) place(e *expr.Expr) int {
	i := slices.IndexFunc(l.exprs, e.Equal)
	if i < 0 {
		i, l.exprs = len(l.exprs), append(l.exprs, e)
	}
	return i
}

func (l *layout) places(es []*expr.Expr) []int {
	columns := make([]int, len(es))
	for i, e := range es {
		columns[i] = l.place(e)
	}
	return columns
}

func (l *layout) types() []types.Type { return expr.Types(l.exprs) }

// total reports whether the partition and the order name all the input's columns.
func (l *layout) total() bool {
	keys := l.partition.then(l.order).columns
	for column := range l.input {
		if !slices.Contains(keys, column) {
			return false
		}
	}
	return true
}

// widener returns what turns the input's rows into the layout's.
func (l *layout) widener(c op.Config) *basic.Project { return basic.NewProject(l.exprs, l.input, c) }

// narrow makes dst the input's columns of the given rows of src.
func (l *layout) narrow(dst, src *vec.Chunk, rows []int32) {
	for i := range l.input {
		dst.Cols[i].Gather(src.Cols[i], rows)
	}
	dst.N = len(rows)
}

// ordering sorts rows by some of their columns.
type ordering struct {
	columns    []int
	directions state.Order
}

func (o ordering) then(p ordering) ordering {
	return ordering{slices.Concat(o.columns, p.columns), slices.Concat(o.directions, p.directions)}
}

func (o ordering) compare(a *vec.Chunk, i int32, b *vec.Chunk, j int32) int {
	for k, column := range o.columns {
		if c := o.directions[k].Compare(a.Cols[column], int(i), b.Cols[column], int(j)); c != 0 {
			return c
		}
	}
	return 0
}

// run returns how many of some sorted rows tie with the first.
func (o ordering) run(c *vec.Chunk, rows []int32) int {
	if len(o.columns) == 0 {
		return len(rows)
	}
	n := 1
	for n < len(rows) && o.compare(c, rows[0], c, rows[n]) == 0 {
		n++
	}
	return n
}
