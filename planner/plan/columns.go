package plan

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
)

// Used reports whether an optional column is there.
func (c Column) Used() bool { return c.ID != 0 }

// Ref returns an expression that reads c.
func (c Column) Ref() *expr.Expr { return expr.Col(c.ID, c.Name, c.Type) }

// IDs returns the IDs of columns.
func IDs(columns []Column) []expr.ColumnID {
	return each(columns, func(c Column) expr.ColumnID { return c.ID })
}

// Types returns the types of columns.
func Types(columns []Column) []types.Type {
	return each(columns, func(c Column) types.Type { return c.Type })
}

// Names returns the names of columns.
func Names(columns []Column) []string {
	return each(columns, func(c Column) string { return c.Name })
}

// Refs returns expressions that read columns.
func Refs(columns []Column) []*expr.Expr { return each(columns, Column.Ref) }

// Exprs returns the expressions of bindings.
func Exprs(bindings []Binding) []*expr.Expr {
	return each(bindings, func(b Binding) *expr.Expr { return b.Expr })
}

// Sorting returns the expressions of an ordering, and how each sorts.
func Sorting(keys []SortKey) ([]*expr.Expr, state.Order) {
	return each(keys, func(k SortKey) *expr.Expr { return k.Expr }),
		each(keys, func(k SortKey) state.Direction {
			return state.Direction{Descending: k.Descending, NullsFirst: k.NullsFirst}
		})
}

// Places returns where each of the wanted columns stands among columns.
func Places(columns []Column, wanted []expr.ColumnID) []int {
	ids := IDs(columns)
	return each(wanted, func(id expr.ColumnID) int { return slices.Index(ids, id) })
}

// InputsOf returns the inputs of n.
func InputsOf(n Node) []Node { return each(n.Inputs(), func(in *Node) Node { return *in }) }

// Walk calls visit for n and, where it returns true, for the nodes beneath.
func Walk(n Node, visit func(Node) bool) {
	if visit(n) {
		for _, in := range n.Inputs() {
			Walk(*in, visit)
		}
	}
}

func each[T, U any](list []T, f func(T) U) []U {
	out := make([]U, len(list))
	for i, x := range list {
		out[i] = f(x)
	}
	return out
}

func bound(bindings []Binding) []Column {
	return each(bindings, func(b Binding) Column { return b.Column })
}

// with returns a copy of columns, followed by those of more that are used.
func with(columns []Column, more ...Column) []Column {
	out := append(make([]Column, 0, len(columns)+len(more)), columns...)
	for _, c := range more {
		if c.Used() {
			out = append(out, c)
		}
	}
	return out
}

// places collects where a node holds expressions.
type places []**expr.Expr

func (p places) each(es ...**expr.Expr) places {
	for _, e := range es {
		if *e != nil {
			p = append(p, e)
		}
	}
	return p
}

func (p places) list(es []*expr.Expr) places {
	for i := range es {
		p = append(p, &es[i])
	}
	return p
}

func (p places) order(keys []SortKey) places {
	for i := range keys {
		p = append(p, &keys[i].Expr)
	}
	return p
}

func (p places) call(c *AggCall) places {
	return p.list(c.Args).list(c.Direct).each(&c.Filter).order(c.Order)
}

func (p places) bindings(bs []Binding) places {
	for i := range bs {
		p = append(p, &bs[i].Expr)
	}
	return p
}
