package spread

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// stages gathers the calls of an aggregate's two stages. Once failed is set, what its
// methods return is of no use.
type stages struct {
	plan          *plan.Plan
	resolver      expr.Resolver
	first, second []plan.AggCall
	failed        bool
}

// splitAggregate puts a second stage in the place of n, the last of the nodes above the
// cut. It returns the first stage, and the place of the second's input. If some call
// cannot be merged, it returns nil and changes nothing.
func splitAggregate(p *plan.Plan, n *plan.Aggregate, above []*plan.Node) (plan.Node, *plan.Node) {
	s := &stages{plan: p, resolver: expr.Resolver{Env: &funcs.Env{}}}
	second, results := &plan.Aggregate{Always: n.Always}, &plan.Project{}
	for _, k := range n.Keys {
		second.Keys = append(second.Keys, plan.Binding{Column: k.Column, Expr: k.Ref()})
	}
	results.Input, results.Bindings = second, slices.Clone(second.Keys)
	for _, c := range n.Calls {
		results.Bindings = append(results.Bindings, plan.Binding{Column: c.Column, Expr: s.call(c)})
	}
	if s.failed {
		return nil, nil
	}
	var first plan.Node = &plan.Aggregate{Input: n.Input, Keys: n.Keys, Calls: s.first, Always: n.Always, Strategy: n.Strategy}
	*above[len(above)-1] = results

	// The window is evaluated when any partition's is, so its bounds are the latest of theirs.
	for _, at := range slices.Backward(above[:len(above)-1]) {
		bounds, ok := (*at).(*plan.Bounds)
		if _, filters := (*at).(*plan.Filter); filters {
			continue
		} else if !ok || len(streamsOf(n)) > 1 {
			break
		}
		own := &plan.Bounds{Input: first, Window: bounds.Window, Start: p.NewColumn("start", p.TimeType), End: p.NewColumn("end", p.TimeType)}
		for _, pair := range [][2]plan.Column{{bounds.Start, own.Start}, {bounds.End, own.End}} {
			if pair[0].Used() {
				results.Bindings = append(results.Bindings, plan.Binding{Column: pair[0], Expr: s.merge("max", pair[1].Ref())})
			}
		}
		first, *at = own, bounds.Input
	}
	second.Calls = s.second
	return first, &second.Input
}

// call adds what a call needs to both stages, and returns its result.
func (s *stages) call(c plan.AggCall) *expr.Expr {
	switch name := c.Func.Name; {
	case !c.Func.Mergeable || c.Distinct:
	case name == "count":
		return s.count(c)
	case name == "sum":
		return s.sum(c, c.Type)
	case name == "avg" && c.Type.Base() != types.Interval:
		return s.check(s.resolver.Operator("/", s.sum(c, c.Type), s.cast(s.count(c), c.Type), 0))
	case slices.Contains([]string{"min", "max", "bool_and", "bool_or", "every", "bit_and", "bit_or", "bit_xor", "spelling"}, name):
		return s.add(&s.second, plan.AggCall{Func: c.Func, Args: []*expr.Expr{s.add(&s.first, c)}})
	}
	s.failed = true
	return expr.Null(c.Type)
}

func (s *stages) count(c plan.AggCall) *expr.Expr {
	total := s.merge("sum", s.add(&s.first, s.resolve("count", c)))
	return expr.Coalesce(s.cast(total, types.Int8), expr.Const(types.Int8, types.IntValue(0)))
}

func (s *stages) sum(c plan.AggCall, result types.Type) *expr.Expr {
	if arg := c.Args[0].Type.Base(); arg == types.Float4 || arg == types.Float8 {
		c.Func = aggs.Terms(arg)
		return s.add(&s.second, plan.AggCall{Func: aggs.SumOfTerms(result.Base()), Args: []*expr.Expr{s.add(&s.first, c)}})
	}
	return s.cast(s.merge("sum", s.add(&s.first, s.resolve("sum", c))), result)
}

func (s *stages) merge(name string, partial *expr.Expr) *expr.Expr {
	return s.add(&s.second, s.resolve(name, plan.AggCall{Args: []*expr.Expr{partial}}))
}

// resolve returns c as a call of another aggregate.
func (s *stages) resolve(name string, c plan.AggCall) plan.AggCall {
	f, args, err := aggs.Resolve(&s.resolver, expr.Call{Name: name, Args: slices.Clone(c.Args)})
	if err != nil {
		s.failed, f = true, aggs.Spelling(types.Int8)
	}
	c.Func, c.Args = f, args
	return c
}

func (s *stages) add(stage *[]plan.AggCall, c plan.AggCall) *expr.Expr {
	c.Column = s.plan.NewColumn(c.Func.Name, c.Func.Result)
	*stage = append(*stage, c)
	return c.Ref()
}

func (s *stages) cast(e *expr.Expr, to types.Type) *expr.Expr {
	return s.check(s.resolver.Cast(e, to, 0))
}

func (s *stages) check(e *expr.Expr, err error) *expr.Expr {
	if err != nil {
		s.failed = true
		return expr.Null(types.Int8)
	}
	return e
}
