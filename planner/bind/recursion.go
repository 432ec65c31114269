package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// selfReference is what a CTE's own name means in the second half of its UNION.
type selfReference struct {
	previous *plan.Previous
	// pos is where the name is used, or 0.
	pos int
}

// cteQuery binds the query of a CTE. One that may recurse is known to only once the
// second half of its UNION has been bound.
func (b *binder) cteQuery(c *cte, outer *scope) result {
	op, ok := c.Query.Body.(*cql.SetOp)
	if !c.recursive || !ok || op.Op != cql.Union {
		return b.query(c.Query, outer)
	}
	sc := b.with(c.Query.With, outer)
	start := b.query(op.Left, sc)
	b.recursions++
	self := &selfReference{previous: &plan.Previous{Recursion: b.recursions}}
	for _, column := range start.cols {
		self.previous.Cols = append(self.previous.Cols, b.plan.NewColumn(column.Name, column.Type))
	}
	c.self = self
	sides := [2]result{start, b.query(op.Right, sc)}
	b.checkUnused(sc, outer)
	switch c.self = nil; {
	case self.pos == 0:
		return b.sorted(b.combined(op, sides), c.Query, sc)
	case sortsOrLimits(c.Query):
		unsupported(c.Pos(), "ORDER BY, LIMIT or OFFSET in a recursive query", "Put it in the query that reads this one.")
	}
	self.check(c.Name, sides[1].node)
	return b.recursion(c, op, self.previous, sides)
}

// recur binds a CTE's name within its own query.
func (b *binder) recur(c *cte, pos int) result {
	switch {
	case b.continuous:
		fail(plan.ErrContinuousRecursion.At(pos))
	case c.self == nil:
		fail(sqlerr.New(sqlerr.InvalidRecursion, "recursive query %q does not have the form non-recursive-term UNION [ALL] recursive-term", c.Name).At(pos))
	case c.self.pos != 0:
		failAt(pos, sqlerr.InvalidRecursion, "recursive reference to query %q must not appear more than once", c.Name)
	}
	c.self.pos = pos
	return result{relation: relation{node: c.self.previous}, cols: c.self.previous.Cols}
}

// check refuses the places where one round's rows cannot stand for all. It reports
// whether the reference is beneath n.
func (s *selfReference) check(name string, n plan.Node) bool {
	at := slices.IndexFunc(plan.InputsOf(n), func(input plan.Node) bool { return s.check(name, input) })
	if at < 0 {
		return n == s.previous
	}
	var within string
	switch n := n.(type) {
	case *plan.Aggregate:
		if len(n.Calls) > 0 {
			within = "an aggregate, INTERSECT or EXCEPT"
		}
	case *plan.Join:
		if n.Kind == plan.Full || n.Kind == plan.Left && at == 1 || n.Kind == plan.Right && at == 0 {
			within = "an outer join"
		}
	case *plan.Apply:
		if at == 1 && n.Kind != plan.LateralInner {
			within = "a subquery"
		}
	}
	if within != "" {
		failAt(s.pos, sqlerr.InvalidRecursion, "recursive reference to query %q must not appear within %s", name, within)
	}
	return true
}

func (b *binder) recursion(c *cte, op *cql.SetOp, previous *plan.Previous, sides [2]result) result {
	checkSides(op, sides)
	n := &plan.Recursion{ID: previous.Recursion, Cols: b.copies(previous.Cols), Distinct: !op.All}
	var rows [2][]plan.Binding
	for i, column := range n.Cols {
		pair := b.unify("UNION", []*expr.Expr{sides[0].cols[i].Ref(), placed(sides[1].value(i), op.Right.Pos())})
		if overall := pair[0].Type; overall.OID() != column.Type.OID() || overall.Mod != column.Type.Mod {
			fail(sqlerr.New(sqlerr.DatatypeMismatch, "recursive query %q column %d has type %s in non-recursive term but type %s overall",
				c.Name, i+1, column.Type, overall).WithHint("Cast the column in the first half of the UNION.").At(op.Left.Pos()))
		}
		if n.Distinct {
			checkComparable(column.Type, "equality", op.Pos())
		}
		for side, e := range pair {
			rows[side] = append(rows[side], b.binding(column.Name, e))
		}
	}
	for side, input := range n.Inputs() {
		b.settle(&sides[side].relation)
		*input = &plan.Project{Input: sides[side].node, Bindings: rows[side]}
	}
	return result{relation: relation{node: n, streamed: sides[0].streamed || sides[1].streamed}, cols: n.Cols}
}
