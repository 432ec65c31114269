package bind

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// tableSample keeps each row of r by chance. There are no blocks, so SYSTEM is BERNOULLI.
func (b *binder) tableSample(r *relation, s *cql.TableSample, outer *scope) {
	if b.continuous {
		unsupported(s.Pos(), "TABLESAMPLE in a continuous query", "Thin a stream with [EVERY n ROWS].")
	}
	if s.Method != "system" && s.Method != "bernoulli" {
		fail(sqlerr.New(sqlerr.UndefinedObject, "tablesample method %s does not exist", s.Method).WithHint("Use BERNOULLI or SYSTEM.").At(s.Pos()))
	}
	c := b.clause(&scope{parent: outer}, "TABLESAMPLE", nil)
	percent := c.convert(c.expr(s.Percent), types.Float8, c.name)
	chance := expr.Apply(sampleChance, types.Float8, expr.Coalesce(percent, expr.Const(types.Float8, types.FloatValue(-1))))
	r.node = &plan.Filter{Input: r.node, Cond: expr.Compare(expr.Lt, b.function("random"), chance.At(s.Percent.Pos()))}
}

var sampleChance = &funcs.Func{
	Signature: funcs.Signature{Name: "sample_chance", Args: funcs.Args{types.Float8}, Result: types.Float8},
	Impl: funcs.Try1(func(_ *funcs.Call, percent float64) (float64, error) {
		if !(percent >= 0 && percent <= 100) {
			return 0, sqlerr.New(sqlerr.InvalidTablesampleArgument, "sample percentage must be between 0 and 100")
		}
		return percent / 100, nil
	}),
}
