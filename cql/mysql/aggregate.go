package mysql

import (
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/freshet-sql/freshet/cql"
)

func (r *reader) aggregate(n *ast.AggregateFuncExpr) cql.Expr {
	defer r.aliasing(nil)()
	return r.summary(strings.ToLower(n.F), n.Args, cql.Call{Distinct: n.Distinct, OrderBy: r.order(n.Order)})
}

func (r *reader) windowFunction(n *ast.WindowFuncExpr) cql.Expr {
	defer r.aliasing(nil)()
	r.refuse(n.IgnoreNull || n.FromLast, "IGNORE NULLS or FROM LAST", "Filter or order the rows otherwise.")
	over := r.over(&n.Spec)
	if n.Spec.OnlyAlias {
		over.Base, over.Bare = n.Spec.Name.L, true
	}
	return r.summary(strings.ToLower(n.Name), n.Args, cql.Call{Distinct: n.Distinct, Over: over})
}

// summary converts an aggregate or a window function, whose clauses are those of like.
func (r *reader) summary(name string, args []ast.ExprNode, like cql.Call) cql.Expr {
	call := func(name string, args ...cql.Expr) *cql.Call {
		c := r.call(name, args...)
		c.Distinct, c.OrderBy, c.Over = like.Distinct, like.OrderBy, like.Over
		return c
	}
	switch name {
	case "count":
		r.refuse(len(args) > 1, "COUNT of several columns", "Count the rows of a SELECT DISTINCT.")
		if v, ok := args[0].(*driver.ValueExpr); ok && v.Kind() != driver.KindNull && !like.Distinct {
			c := call(name)
			c.Star = true
			return c
		}
	case "sum":
		return call(name, r.typed("addend", r.value(args[0])))
	case "avg":
		x := r.typed("addend", r.value(args[0]))
		return r.typed("divide", call("sum", x), call("count", x))
	case "std", "stddev", "stddev_pop":
		return call("stddev_pop", r.cast(r.number(args[0]), "float8"))
	case "variance", "var_pop":
		return call("var_pop", r.cast(r.number(args[0]), "float8"))
	case "stddev_samp", "var_samp":
		return call(name, r.cast(r.number(args[0]), "float8"))
	case "bit_or", "bit_xor":
		return r.expand("mysql.unsigned(coalesce($1, 0))", call(name, r.cast(r.number(args[0]), "int8")))
	case "bit_and":
		return r.expand("mysql.unsigned(coalesce($1, -1))", call(name, r.cast(r.number(args[0]), "int8")))
	case "json_arrayagg":
		name = "json_agg"
	case "json_objectagg":
		name = "json_object_agg"
	case "group_concat":
		last := len(args) - 1
		values := each(args[:last], r.value)
		c := call("string_agg", r.concat(values), r.value(args[last]))
		for i, by := range c.OrderBy {
			if c.Distinct && cql.Equal(by.Expr, values[0]) || isNumber(by.Expr) {
				c.OrderBy[i].Expr = c.Args[0]
			}
		}
		return c
	}
	return call(name, each(args, r.value)...)
}

func (r *reader) over(n *ast.WindowSpec) *cql.WindowSpec {
	w := &cql.WindowSpec{Loc: r.loc(), Base: n.Ref.L, OrderBy: r.order(n.OrderBy)}
	if n.PartitionBy != nil {
		w.PartitionBy = each(n.PartitionBy.Items, r.key)
	}
	if f := n.Frame; f != nil {
		modes := map[ast.FrameType]cql.FrameMode{ast.Rows: cql.FrameRows, ast.Ranges: cql.FrameRange, ast.Groups: cql.FrameGroups}
		w.Frame = &cql.Frame{Loc: r.loc(), Mode: modes[f.Type], Start: r.frameBound(&f.Extent.Start), End: r.frameBound(&f.Extent.End)}
		r.refuse(w.Frame.Start.Kind > w.Frame.End.Kind || w.Frame.Start.Kind == cql.UnboundedFollowing || w.Frame.End.Kind == cql.UnboundedPreceding,
			"a frame that starts after its end", "Swap its bounds.")
	}
	return w
}

func (r *reader) frameBound(n *ast.FrameBound) cql.FrameBound {
	b := cql.FrameBound{Loc: r.loc(), Kind: cql.Following}
	switch {
	case n.Type == ast.CurrentRow:
		b.Kind = cql.CurrentRow
	case n.UnBounded && n.Type == ast.Preceding:
		b.Kind = cql.UnboundedPreceding
	case n.UnBounded:
		b.Kind = cql.UnboundedFollowing
	case n.Type == ast.Preceding:
		b.Kind = cql.Preceding
	}
	if b.Offset = r.value(n.Expr); n.Unit != ast.TimeUnitInvalid {
		b.Offset = r.interval(b.Offset, n.Unit)
	}
	return b
}
