package stored

import (
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/codec"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// nodes has every kind of plan node, one to a line.
var nodes = []plan.Node{
	&plan.Aggregate{},
	&plan.Apply{},
	&plan.Bounds{},
	&plan.Expand{},
	&plan.Filter{},
	&plan.Join{},
	&plan.Match{},
	&plan.Over{},
	&plan.Project{},
	&plan.Running{},
	&plan.Sample{},
	&plan.Scan{},
	&plan.StreamJoin{},
	&plan.ToStream{},
	&plan.TopN{},
	&plan.Union{},
	&plan.Values{},
	&plan.Window{},
}

// addPlans has functions stored by name, since a plan holds their code.
func addPlans(c *codec.Codec) {
	codec.Union(c, nodes...)
	codec.As(c, (*expr.Expr).Stored, expr.Stored.Expr)
	codec.As(c, expr.StoreSet, expr.StoredSet.Func)
	codec.As(c, (*aggs.Func).Stored, aggs.Stored.Func)
}
