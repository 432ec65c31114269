// Package rewrite turns the plain plan that the binder makes into one that can
// be run, and cheaply. It is not API.
//
// The passes, in order: constants are folded; subqueries become joins; conditions
// move down to the windows and joins that can use them; columns that nothing
// reads are dropped; and each aggregate is told how rows leave it.
package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Plan rewrites p in place.
func Plan(p *plan.Plan, env *funcs.Env) error {
	if _, continuous := p.Root.(*plan.ToStream); !continuous {
		p.Root = pinned(p.Root)
	}
	pinUnions(p.Root)
	if err := fold(p.Root, env, true); err != nil {
		return err
	}
	var err error
	if p.Root, err = decorrelate(p, env); err != nil {
		return err
	}
	p.Root = pusher{once: !p.Continuous}.push(p.Root, nil)
	if err := lookUpCaches(p); err != nil {
		return err
	}
	plan.Walk(p.Root, dropInstant)
	plan.Walk(p.Root, noteKeys)
	for range 2 { // dropping columns lets projections merge, which drops more
		p.Root = mergeProjections(prune(p.Root, setOf(p.Root.Columns())))
	}
	if p.Continuous {
		filterAtLookup(p.Root)
	}
	limitLeaderboards(p.Root, p.Continuous)
	chooseStrategies(p, p.Root, p.Continuous)
	if p.Continuous {
		noteUnbounded(p)
	} else {
		narrowScans(p.Root, env.Location())
	}
	return nil
}

// Shape does the part of Plan that holds for any parameters, and reports true, if p is a
// one-shot query with one projection of one filter of stored rows. Fill then does the rest.
func Shape(p *plan.Plan) bool {
	project, ok := p.Root.(*plan.Project)
	if !ok {
		return false
	}
	filter, ok := project.Input.(*plan.Filter)
	if !ok || isVolatile(filter.Cond) {
		return false
	}
	if scan, ok := filter.Input.(*plan.Scan); !ok || scan.Object.Kind == catalog.Cache {
		return false
	}
	p.Root = prune(p.Root, setOf(p.Root.Columns()))
	return true
}

// Fill finishes a plan that has been through Shape.
func Fill(p *plan.Plan, env *funcs.Env) error {
	err := fold(p.Root, env, true)
	if err == nil {
		narrowScans(p.Root, env.Location())
	}
	return err
}

// pinned returns n under a projection, which fixes its columns and their order.
func pinned(n plan.Node) *plan.Project {
	if p, ok := n.(*plan.Project); ok {
		return p
	}
	return &plan.Project{Input: n, Bindings: passing(n.Columns())}
}

// pinUnions pins the parts of unions, whose columns are matched by place.
func pinUnions(root plan.Node) {
	plan.Walk(root, func(n plan.Node) bool {
		if s, ok := n.(*plan.Shared); ok {
			s.Input = pinned(s.Input)
		}
		if u, ok := n.(*plan.Union); ok {
			for i, part := range u.Parts {
				u.Parts[i] = pinned(part)
			}
		}
		return true
	})
}

// passing returns bindings that pass columns on as they are.
func passing(columns []plan.Column) []plan.Binding {
	bindings := make([]plan.Binding, len(columns))
	for i, c := range columns {
		bindings[i] = plan.Binding{Column: c, Expr: c.Ref()}
	}
	return bindings
}

// extended returns n with more columns.
func extended(n plan.Node, more ...plan.Binding) *plan.Project {
	return &plan.Project{Input: n, Bindings: append(passing(n.Columns()), more...)}
}

// filtered returns the rows of n that meet all of conds.
func filtered(n plan.Node, conds []*expr.Expr) plan.Node {
	if cond := conjunction(conds); cond != nil {
		return &plan.Filter{Input: n, Cond: cond}
	}
	return n
}

// conjunction is expr.And, but nil where that is TRUE.
func conjunction(conds []*expr.Expr) *expr.Expr {
	if cond := expr.And(conds...); !cond.IsBool(true) {
		return cond
	}
	return nil
}

// split returns the expressions that match and those that do not, in order.
func split(es []*expr.Expr, match func(*expr.Expr) bool) (yes, no []*expr.Expr) {
	for _, e := range es {
		if match(e) {
			yes = append(yes, e)
		} else {
			no = append(no, e)
		}
	}
	return yes, no
}

// fold computes what is constant. A one-shot statement fails for a constant that
// fails, as in PostgreSQL; a continuous query fails for the rows that reach it.
func fold(n plan.Node, env *funcs.Env, once bool) error {
	if _, ok := n.(*plan.ToStream); ok {
		once = false
	}
	for _, input := range plan.InputsOf(n) {
		if err := fold(input, env, once); err != nil {
			return err
		}
	}
	for _, e := range n.Exprs() {
		if !once {
			*e = expr.Fold(*e, env)
			continue
		}
		var err error
		if *e, err = expr.FoldStatement(*e, env); err != nil {
			return err
		}
	}
	return nil
}

func noteUnbounded(p *plan.Plan) {
	root := p.Root.(*plan.ToStream)
	unbounded, keys, frames := root.Emit == plan.Net && plan.Grows(root), false, false
	plan.Walk(root, func(n plan.Node) bool {
		if w, ok := n.(*plan.Window); ok && plan.KeepsKeys(w) {
			keys = true
		}
		if r, ok := n.(*plan.Running); ok && r.KeepsKeys() {
			frames = true
		}
		unbounded = unbounded || plan.Unbounded(n)
		return true
	})
	if !unbounded {
		return
	}
	notice := sqlerr.Notice{
		Code:    sqlerr.SuccessfulCompletion,
		Message: "the state of this query has no bound",
		Detail:  "It keeps rows or groups of events that never leave a window.",
		Hint:    "Give each stream a window, such as [RANGE 1 HOUR]. EXPLAIN shows what each operator keeps.",
	}
	if frames {
		notice.Detail = "OVER with PARTITION BY keeps something for every key that it has ever seen."
		notice.Hint = "If keys keep changing, let idle ones go with a frame such as RANGE INTERVAL '1 day' PRECEDING."
	}
	plan.Walk(root, func(n plan.Node) bool {
		switch n.(type) {
		case *plan.StreamJoin, *plan.Sample:
			if plan.Unbounded(n) {
				notice.Detail = "A lookup or as-of join, a gate or a sampler may keep something for every key that it has ever seen."
				notice.Hint = "That is little unless keys keep changing. An as-of join lets idle ones go with AND r.ts > l.ts - INTERVAL '1 hour'."
			}
		}
		return true
	})
	blamePatterns(root, &notice)
	if keys {
		notice.Detail = "A partitioned count window keeps rows for every key that it has ever seen."
		notice.Hint = "If keys keep changing, let idle ones go with a range: [PARTITION BY k ROWS n RANGE 1 DAY]."
	}
	p.Notices = append(p.Notices, notice)
}

// columnSet is a set of columns.
type columnSet map[expr.ColumnID]bool

func setOf(columns []plan.Column) columnSet {
	s := make(columnSet, len(columns))
	for _, c := range columns {
		s[c.ID] = true
	}
	return s
}

func (s columnSet) has(id expr.ColumnID) bool { return s[id] }

// covers reports whether e reads no column but those of s.
func (s columnSet) covers(e *expr.Expr) bool { return plan.Within(e, s.has) }

// meets reports whether e reads a column of s.
func (s columnSet) meets(e *expr.Expr) bool {
	return e.Find(func(e *expr.Expr) bool { return e.Op == expr.OpColumn && s[e.Column] }) != nil
}

// add adds the columns that e reads.
func (s columnSet) add(e *expr.Expr) {
	e.Walk(func(e *expr.Expr) bool {
		if e.Op == expr.OpColumn {
			s[e.Column] = true
		}
		return true
	})
}

// only returns the columns that are in s.
func (s columnSet) only(columns []plan.Column) []plan.Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c plan.Column) bool { return !s[c.ID] })
}

// definitions maps the columns of bindings to their expressions.
func definitions(bindings []plan.Binding) map[expr.ColumnID]*expr.Expr {
	by := make(map[expr.ColumnID]*expr.Expr, len(bindings))
	for _, b := range bindings {
		by[b.ID] = b.Expr
	}
	return by
}

// substitute replaces columns in the expressions of n itself.
func substitute(n plan.Node, by map[expr.ColumnID]*expr.Expr) {
	for _, e := range n.Exprs() {
		*e = (*e).Substitute(by)
	}
}
