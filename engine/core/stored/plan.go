package stored

import (
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/planner/plan"
)

// nodes has every kind of plan node, one to a line.
var nodes = []plan.Node{
	&plan.Aggregate{},
	&plan.Apply{},
	&plan.Bounds{},
	&plan.CacheLookup{},
	&plan.Expand{},
	&plan.Filter{},
	&plan.Join{},
	&plan.Match{},
	&plan.Over{},
	&plan.Previous{},
	&plan.Project{},
	&plan.Recursion{},
	&plan.Running{},
	&plan.Sample{},
	&plan.Scan{},
	&plan.Shared{},
	&plan.StreamJoin{},
	&plan.ToStream{},
	&plan.TopN{},
	&plan.Union{},
	&plan.Values{},
	&plan.Window{},
}

// Native are the functions and aggregates of the program that runs the engine,
// by name. They are in neither the catalog nor the log, and a plan only names them.
type Native struct {
	Functions  map[string][]*funcs.Func
	Aggregates map[string][]*aggs.Func
}

// addPlans has functions stored by name, since a plan holds their code.
func addPlans(c *codec.Codec, n Native) {
	codec.Union(c, nodes...)
	codec.As(c, (*expr.Expr).Stored, func(s expr.Stored) (*expr.Expr, error) { return s.Expr(n.Functions) })
	codec.As(c, expr.StoreSet, expr.StoredSet.Func)
	codec.As(c, (*aggs.Func).Stored, func(s aggs.Stored) (*aggs.Func, error) { return s.Func(n.Aggregates) })
}
