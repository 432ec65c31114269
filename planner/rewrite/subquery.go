package rewrite

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// decorrelator turns every Apply into joins, innermost first. Each kind comes
// down to a lateral join, whose correlated conditions are pulled up into the join
// where they can be; otherwise the subquery is computed for the domain of the
// columns that it reads.
type decorrelator struct {
	plan *plan.Plan
	env  *funcs.Env
	err  error
	// reads counts the references to each column.
	reads map[expr.ColumnID]int
	// demands has the results that a filter wants to be true, or false, and that
	// nothing else reads.
	demands map[expr.ColumnID]bool
	// beneath leads from a former Apply to its input, a cheaper source of a domain.
	beneath    map[plan.Node]plan.Node
	lastWindow int
	copied     int
}

func decorrelate(p *plan.Plan, env *funcs.Env) (plan.Node, error) {
	d := &decorrelator{
		plan: p, env: env,
		reads: map[expr.ColumnID]int{}, demands: map[expr.ColumnID]bool{}, beneath: map[plan.Node]plan.Node{},
	}
	plan.Walk(p.Root, d.survey)
	root := d.rewrite(p.Root)
	return root, d.err
}

func (d *decorrelator) survey(n plan.Node) bool {
	for _, e := range n.Exprs() {
		for _, id := range (*e).Columns() {
			d.reads[id]++
		}
	}
	if w, ok := n.(*plan.Window); ok {
		d.lastWindow = max(d.lastWindow, w.ID)
	}
	return true
}

func (d *decorrelator) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

func (d *decorrelator) rewrite(n plan.Node) plan.Node {
	if f, ok := n.(*plan.Filter); ok {
		d.takeDemands(f)
	}
	for _, input := range n.Inputs() {
		*input = d.rewrite(*input)
	}
	a, ok := n.(*plan.Apply)
	if !ok || d.err != nil {
		return n
	}
	if plan.NeedsSharing(a.Input) && len(free(a.Input)) == 0 { // a domain reads it again
		a.Input = &plan.Shared{Input: pinned(a.Input), ID: d.plan.NewColumn("", types.Void).ID}
	}
	out := d.apply(a)
	d.beneath[out] = a.Input
	return out
}

// takeDemands takes out of f the conditions that a semi or an anti join can meet.
func (d *decorrelator) takeDemands(f *plan.Filter) {
	conds := f.Cond.Conjuncts()
	for a, ok := f.Input.(*plan.Apply); ok; a, ok = a.Input.(*plan.Apply) {
		mine, rest := split(conds, columnSet{a.Result.ID: true}.meets)
		if len(mine) != 1 || d.reads[a.Result.ID] != 1 || a.Kind != plan.Exists && a.Kind != plan.Any {
			continue
		}
		if e := mine[0]; e.Op == expr.OpColumn {
			d.demands[a.Result.ID], conds = true, rest
		} else if a.Kind == plan.Exists && e.IsNot() && e.Args[0].Op == expr.OpColumn {
			d.demands[a.Result.ID], conds = false, rest
		}
	}
	f.Cond = expr.And(conds...)
}

func (d *decorrelator) apply(a *plan.Apply) plan.Node {
	l := lateral{decorrelator: d, probe: a.Probe}
	if want, demanded := d.demands[a.Result.ID]; demanded {
		kind := plan.Anti
		if want {
			kind = plan.Semi
		}
		if a.Kind == plan.Exists {
			a.Subquery = anyRows(a.Subquery)
		}
		joined := l.join(a.Input, a.Subquery, kind, a.Cond)
		return extended(joined, plan.Binding{Column: a.Result, Expr: expr.Bool(want)})
	}
	var (
		joined plan.Node
		result *expr.Expr
	)
	switch a.Kind {
	case plan.LateralInner:
		return l.join(a.Input, a.Subquery, plan.Inner, a.Cond)
	case plan.LateralLeft:
		return l.join(a.Input, a.Subquery, plan.Left, a.Cond)
	case plan.Scalar:
		joined, result = l.scalar(a.Input, a.Subquery)
	case plan.Exists:
		joined, result = l.exists(a.Input, anyRows(a.Subquery))
	case plan.Any:
		joined, result = l.quantified(a.Input, a.Subquery, a.Cond)
	}
	return &plan.Project{
		Input:    joined,
		Bindings: append(passing(a.Input.Columns()), plan.Binding{Column: a.Result, Expr: result}),
	}
}

// anyRows strips from n what cannot change whether it has a row.
func anyRows(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		return anyRows(n.Input)
	case *plan.TopN:
		if n.Offset == nil && (n.Limit == nil || n.Limit.Op == expr.OpConst && n.Limit.Value.Word > 0) {
			return anyRows(n.Input)
		}
	}
	return n
}

// lateral builds the joins of one Apply.
type lateral struct {
	*decorrelator
	probe bool
}

var errManyRows = sqlerr.New(sqlerr.CardinalityViolation, "more than one row returned by a subquery used as an expression")

// atMostOne is true of a count of rows, or fails.
var atMostOne = funcs.Intrinsic(&funcs.Func{
	Signature: funcs.Signature{Name: "at_most_one", Args: funcs.Args{types.Int8}, Result: types.Bool},
	Impl: funcs.Try1(func(_ *funcs.Call, rows int64) (bool, error) {
		if rows > 1 {
			return false, errManyRows
		}
		return true, nil
	}),
})

// scalar joins left to the one value of sub. The rows are counted before the
// join and judged after it, so that a key which no row asks for cannot fail.
func (l lateral) scalar(left, sub plan.Node) (plan.Node, *expr.Expr) {
	value := sub.Columns()[0].Ref()
	if oneRow(sub) {
		return l.attach(left, sub), value
	}
	count, first := l.aggregate("count"), l.aggregate("first", value)
	joined := l.attach(left, &plan.Aggregate{Input: sub, Calls: []plan.AggCall{count, first}, Always: true})
	return joined, expr.Case(expr.Apply(atMostOne, types.Bool, count.Ref()), first.Ref(), expr.Null(value.Type))
}

func (l lateral) exists(left, sub plan.Node) (plan.Node, *expr.Expr) {
	found := l.plan.NewColumn("found", types.Bool)
	marked := extended(&plan.Aggregate{Input: sub}, plan.Binding{Column: found, Expr: expr.Bool(true)})
	return l.join(left, marked, plan.Left, nil), expr.IsNotNull(found.Ref())
}

// quantified joins left to the three-valued answer of whether cond holds for a
// row of sub.
func (l lateral) quantified(left, sub plan.Node, cond *expr.Expr) (plan.Node, *expr.Expr) {
	unknown, no := expr.Null(types.Bool), expr.Bool(false)
	key, hashed := joinKey(cond, setOf(left.Columns()), setOf(sub.Columns()))
	if !hashed || key.NullsMatch || key.Left.Type.Kind == types.KindRecord {
		some, unsure := l.aggregate("bool_or", cond), l.aggregate("bool_or", expr.IsNull(cond))
		joined := l.attach(left, &plan.Aggregate{Input: sub, Calls: []plan.AggCall{some, unsure}, Always: true})
		return joined, expr.Case(some.Ref(), expr.Bool(true), unsure.Ref(), unknown, no)
	}
	// An equality is looked up. Only a miss needs more: whether the subquery has a
	// null, which is itself null if it has no rows.
	nulls := l.aggregate("bool_or", expr.IsNull(key.Right))
	summary := &plan.Aggregate{Input: l.copy(sub), Calls: []plan.AggCall{nulls}, Always: true}
	joined, found := l.exists(left, &plan.Filter{Input: sub, Cond: cond})
	l.beneath[joined] = left
	return l.attach(joined, summary), expr.Case(
		found, expr.Bool(true),
		expr.IsNull(nulls.Ref()), no,
		expr.Or(nulls.Ref(), expr.IsNull(key.Left)), unknown,
		no)
}

func (d *decorrelator) aggregate(name string, args ...*expr.Expr) plan.AggCall {
	f, args, err := aggs.Resolve(&expr.Resolver{Env: d.env}, expr.Call{Name: name, Args: args})
	if err != nil {
		panic(err) // these take every type
	}
	return plan.AggCall{Column: d.plan.NewColumn(name, f.Result), Func: f, Args: args}
}

// oneRow reports whether n always has exactly one row.
func oneRow(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Values:
		return len(n.Rows) == 1
	case *plan.Aggregate:
		return n.Always
	case *plan.Project:
		return oneRow(n.Input)
	}
	return false
}

// attach joins left to a subquery that has exactly one row.
func (l lateral) attach(left, sub plan.Node) plan.Node {
	if len(outerColumns(left, sub)) == 0 {
		return &plan.Join{Left: left, Right: sub, Probe: l.probe}
	}
	switch sub := sub.(type) {
	case *plan.Values:
		return extended(left, plan.Bindings(sub.Cols, sub.Rows[0])...)
	case *plan.Project:
		return &plan.Project{Input: l.attach(left, sub.Input), Bindings: append(passing(left.Columns()), sub.Bindings...)}
	}
	kept := left.Columns()
	groups, results := l.withoutEmptyGroup(sub.(*plan.Aggregate))
	return results(l.join(left, groups, plan.Left, nil), kept)
}

// withoutEmptyGroup returns a as it would be with a GROUP BY, so that it has no
// row for no input, and a function that restores a's results, beside the columns
// kept, above an outer join to that.
func (d *decorrelator) withoutEmptyGroup(a *plan.Aggregate) (plan.Node, func(plan.Node, []plan.Column) plan.Node) {
	found := d.plan.NewColumn("found", types.Bool)
	groups := &plan.Aggregate{Input: a.Input, Calls: slices.Clone(a.Calls)}
	empty := &plan.Aggregate{Input: &plan.Values{}, Always: true}
	var results []plan.Binding
	for i, call := range a.Calls {
		groups.Calls[i].Column = d.plan.NewColumn(call.Name, call.Type)
		result := groups.Calls[i].Ref()
		switch {
		case call.Func.Name == "count" || call.Func.Name == "regr_count":
			result = expr.Coalesce(result, expr.Const(types.Int8, types.IntValue(0)))
		case !aggs.Is(call.Func.Name):
			// Only running a user's aggregate tells what it makes of no rows.
			none := plan.AggCall{Column: d.plan.NewColumn(call.Name, call.Type), Func: call.Func}
			for _, arg := range call.Args {
				none.Args = append(none.Args, expr.Null(arg.Type))
			}
			empty.Calls = append(empty.Calls, none)
			result = expr.Case(found.Ref(), result, none.Ref())
		}
		results = append(results, plan.Binding{Column: call.Column, Expr: result})
	}
	restore := func(joined plan.Node, kept []plan.Column) plan.Node {
		if len(empty.Calls) > 0 {
			joined = &plan.Join{Left: joined, Right: empty, Probe: plan.AppendOnly(joined)}
		}
		return &plan.Project{Input: joined, Bindings: append(passing(kept), results...)}
	}
	return extended(groups, plan.Binding{Column: found, Expr: expr.Bool(true)}), restore
}

// join joins each row of left to the rows that sub has for it.
func (l lateral) join(left, sub plan.Node, kind plan.JoinKind, cond *expr.Expr) plan.Node {
	cond = conjunction([]*expr.Expr{cond})
	if kind == plan.Inner || kind == plan.Left && cond == nil {
		if grafted, ok := graft(left, sub, kind == plan.Left); ok {
			return filtered(grafted, cond.Conjuncts())
		}
	}
	outer := outerColumns(left, sub)
	if len(outer) > 0 && oneRow(sub) && kind == plan.Inner {
		return filtered(l.attach(left, sub), cond.Conjuncts())
	}
	right, conds, ok := puller{l.plan, setOf(outer)}.pull(sub)
	if !ok {
		var copies []plan.Column
		right, copies = domain{l, l.source(left, outer), outer}.push(sub)
		conds = sameAs(outer, copies)
	}
	return &plan.Join{Left: left, Right: right, Kind: kind, Cond: conjunction(append(conds, cond)), Probe: l.probe}
}

// source returns the least part of left that has the given columns.
func (d *decorrelator) source(left plan.Node, columns []plan.Column) plan.Node {
	for {
		input, ok := d.beneath[left]
		if !ok || len(setOf(input.Columns()).only(columns)) < len(columns) {
			return left
		}
		left = input
	}
}

// graft runs sub directly on the rows of left, if it reads no relation: it is
// expressions and set-returning functions over one row. With outer, a row for
// which sub gives nothing is kept.
func graft(left, sub plan.Node, outer bool) (plan.Node, bool) {
	switch sub := sub.(type) {
	case *plan.Values:
		if len(sub.Rows) == 1 {
			return extended(left, plan.Bindings(sub.Cols, sub.Rows[0])...), true
		}
	case *plan.Filter:
		if input, ok := graft(left, sub.Input, outer); ok && !outer {
			return &plan.Filter{Input: input, Cond: sub.Cond}, true
		}
	case *plan.Project:
		// Under an outer join each column must come out null for a padded row.
		own := setOf(sub.Input.Columns())
		padded := !outer || oneRow(sub) ||
			!slices.ContainsFunc(sub.Bindings, func(b plan.Binding) bool { return !b.Expr.NullIfNull(own.has) })
		if input, ok := graft(left, sub.Input, outer); ok && padded {
			return &plan.Project{Input: input, Bindings: append(passing(left.Columns()), sub.Bindings...)}, true
		}
	case *plan.Expand:
		if input, ok := graft(left, sub.Input, outer); ok && (!outer || oneRow(sub.Input) && len(sub.Input.Columns()) == 0) {
			return &plan.Expand{Input: input, Calls: sub.Calls, Ordinality: sub.Ordinality, Outer: sub.Outer || outer}, true
		}
	}
	return nil, false
}

// outerColumns returns the columns of left that sub reads.
func outerColumns(left, sub plan.Node) []plan.Column {
	columns := free(sub).only(left.Columns())
	seen := columnSet{}
	return slices.DeleteFunc(columns, func(c plan.Column) bool {
		repeated := seen[c.ID]
		seen[c.ID] = true
		return repeated
	})
}

// free returns the columns that n, or a node beneath it, reads from outside.
func free(n plan.Node) columnSet {
	own := columnSet{}
	for _, e := range n.Exprs() {
		own.add(*e)
	}
	inputs := plan.InputsOf(n)
	if len(own) > 0 {
		for _, input := range inputs {
			for _, c := range input.Columns() {
				delete(own, c.ID)
			}
		}
	}
	for _, input := range inputs {
		for id := range free(input) {
			own[id] = true
		}
	}
	return own
}

// reads reports whether n, or a node beneath it, reads a column of s from outside.
func (s columnSet) reads(n plan.Node) bool {
	for id := range free(n) {
		if s[id] {
			return true
		}
	}
	return false
}

func sameAs(left, right []plan.Column) []*expr.Expr {
	conds := make([]*expr.Expr, len(left))
	for i := range left {
		conds[i] = expr.Compare(expr.NotDistinct, left[i].Ref(), right[i].Ref())
	}
	return conds
}
