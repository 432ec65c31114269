package match

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// verdict says whether an event can be taken as a variable.
type verdict int8

const (
	no verdict = iota
	yes
	failed
)

// divide splits a variable's condition into what the event alone decides and what
// depends on the match, which may be nil. What can fail stays behind its guards.
func divide(n *plan.Match, variable int) (alone, dependent *expr.Expr) {
	ofEvent := func(id expr.ColumnID) bool {
		return !slices.ContainsFunc(n.Tracked, func(t plan.MatchTerm) bool { return t.ID == id })
	}
	var early, late []*expr.Expr
	for _, e := range n.Variables[variable].Cond.Conjuncts() {
		if plan.Within(e, ofEvent) && (late == nil || !e.Fallible()) {
			early = append(early, e)
		} else {
			late = append(late, e)
		}
	}
	if late != nil {
		dependent = expr.And(late...)
	}
	return expr.And(early...), dependent
}

// conditions decides, for a batch at a time, what does not depend on the match.
type conditions struct {
	reader   *reader
	programs []*expr.Program // by variable
	events   []int32
	// verdicts has a row for each event of the batch, and a column for each variable.
	verdicts []verdict
	failures [][]expr.Failure // by variable
}

func newConditions(s source) *conditions {
	conds := make([]*expr.Expr, len(s.node.Variables))
	for v := range conds {
		conds[v], _ = divide(s.node, v)
	}
	c := &conditions{reader: s.reader(conds...), failures: make([][]expr.Failure, len(conds))}
	for _, cond := range conds {
		c.programs = append(c.programs, expr.Compile(cond, c.reader.layout, s.env))
	}
	return c
}

// evaluate tries every variable on n events from first on.
func (c *conditions) evaluate(first int32, n int) {
	width := len(c.programs)
	c.events, c.verdicts = vec.Sequence(c.events, int(first), int(first)+n), vec.Sized(c.verdicts, n*width)
	rows, verdicts := c.reader.read(c.events, nil), c.verdicts
	for v, program := range c.programs {
		var holds *vec.Vector
		holds, c.failures[v] = program.Eval(rows)
		for i, w := range holds.Words[:n] {
			verdicts[i*width+v] = verdict(w)
		}
		for _, f := range c.failures[v] {
			verdicts[int(f.Row)*width+v] = failed
		}
	}
}

// of returns the verdicts on the i-th event of the batch, by variable.
func (c *conditions) of(i int) []verdict { return c.verdicts[i*len(c.programs):][:len(c.programs)] }

// failure returns why a verdict is failed.
func (c *conditions) failure(event, variable int32) *sqlerr.Error {
	failures := c.failures[variable]
	i, _ := slices.BinarySearchFunc(failures, event-c.events[0], func(f expr.Failure, row int32) int { return cmp.Compare(f.Row, row) })
	return failures[i].Err
}
