package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

var joinKinds = map[cql.JoinKind]plan.JoinKind{
	cql.InnerJoin: plan.Inner, cql.CrossJoin: plan.Inner, cql.LeftJoin: plan.Left, cql.RightJoin: plan.Right, cql.FullJoin: plan.Full,
}

// pairing says how two relations are joined.
type pairing struct {
	kind plan.JoinKind
	// cond is nil if every pair matches.
	cond *expr.Expr
	// lateral is set if the right side reads columns of the left.
	lateral bool
}

func (b *binder) join(j *cql.Join, at reach) source {
	if j.Mode != "" {
		return b.streamJoin(j, at)
	}
	left := b.fromItem(j.Left, at)
	next := at.after(left)
	right := b.fromItem(j.Right, next)
	p := pairing{kind: joinKinds[j.Kind], lateral: next.lateral.used}
	if p.lateral && (p.kind == plan.Right || p.kind == plan.Full) {
		fail(sqlerr.New(sqlerr.InvalidColumnReference, "invalid reference to the left side of a %s JOIN", j.Kind).
			WithDetail("The combining JOIN type must be INNER or LEFT for a LATERAL reference.").At(j.Right.Pos()))
	}
	src := source{namespace: left.merge(right.namespace, j.Right.Pos())}
	var subqueries stage
	var merged []plan.Binding
	if j.On != nil {
		p.cond = b.joinCondition(j, at, src.namespace, &subqueries)
	} else {
		p.cond, merged = b.using(j, &src.namespace, left.columns, right.columns)
	}
	var stream relation
	banded := left.isStream() && right.isStream() && len(subqueries.steps) == 0
	if banded {
		stream, banded = b.banded(left.node, right.node, p.kind, p.cond.Conjuncts())
	}
	switch {
	case banded:
		src.relation = stream
		src.retime(stream.time)
	case len(subqueries.steps) == 0:
		src.relation = b.combine(left.relation, right.relation, p)
	case p.kind == plan.Full:
		src.relation = b.fullJoinOnSubqueries(j, at, left.relation, right.relation, p.cond, &subqueries, &src.namespace)
	default:
		src.relation = b.combineOnSubqueries(left.relation, right.relation, p, &subqueries)
	}
	src.node = extend(src.node, merged...)
	markNullable(left.tables, p.kind == plan.Right || p.kind == plan.Full)
	markNullable(right.tables, p.kind == plan.Left || p.kind == plan.Full)
	if j.Alias != nil {
		src.rename(j.Alias)
	}
	return src
}

func (b *binder) joinCondition(j *cql.Join, at reach, ns namespace, subqueries *stage) *expr.Expr {
	return b.clause(&scope{parent: at.outer, namespace: ns}, "JOIN conditions", subqueries).condition(j.On, "JOIN/ON")
}

func markNullable(tables []*table, nullable bool) {
	for _, t := range tables {
		t.nullable = t.nullable || nullable
	}
}

// rename puts a whole join under one alias.
func (ns *namespace) rename(alias *cql.Alias) {
	cols := shown(ns.columns)
	checkAliases(alias, len(cols))
	for i, name := range alias.Columns {
		cols[i].Name = name.Name
	}
	for _, c := range ns.columns {
		if c.hidden {
			cols = append(cols, c)
		}
	}
	ns.columns, ns.tables = cols, []*table{{name: alias.Name, columns: cols}}
}

// using returns the condition of USING or NATURAL, and puts one column of ns in
// the place of each pair. It also returns those of them that must be computed.
func (b *binder) using(j *cql.Join, ns *namespace, left, right []column) (*expr.Expr, []plan.Binding) {
	names := j.Using
	if j.Natural {
		names = commonNames(left, right, j.Loc)
	}
	if len(names) == 0 {
		return nil, nil
	}
	var conds []*expr.Expr
	var merged []column
	var computed []plan.Binding
	for _, name := range names {
		if _, n := named(merged, name.Name); n > 0 {
			failAt(name.Pos(), sqlerr.DuplicateColumn, "column name %q appears more than once in USING clause", name.Name)
		}
		l, r := usingColumn(left, name, "left"), usingColumn(right, name, "right")
		pair := b.unify("JOIN/USING", []*expr.Expr{l.Ref().At(name.Pos()), r.Ref().At(name.Pos())})
		conds = append(conds, b.operator("=", l.Ref(), r.Ref(), name.Pos()))
		value := pair[0]
		switch j.Kind {
		case cql.RightJoin:
			value = pair[1]
		case cql.FullJoin:
			value = b.function("coalesce", pair...)
		default:
		}
		c := plan.Column{ID: value.Column, Name: name.Name, Type: value.Type}
		if value.Op != expr.OpColumn {
			computed = append(computed, b.binding(name.Name, value))
			c = computed[len(computed)-1].Column
		}
		merged = append(merged, column{Column: c, hidden: l.hidden && r.hidden})
		ns.columns = slices.DeleteFunc(ns.columns, func(c column) bool { return c.ID == l.ID || c.ID == r.ID })
	}
	ns.columns = slices.Concat(merged, ns.columns)
	if j.UsingAlias != "" {
		*ns = ns.merge(namespace{tables: []*table{{name: j.UsingAlias, columns: merged}}}, j.Pos())
	}
	return expr.And(conds...), computed
}

func commonNames(left, right []column, at cql.Loc) []cql.Ident {
	var names []cql.Ident
	for _, l := range shown(left) {
		if r, n := named(right, l.Name); n > 0 && !r.hidden {
			names = append(names, cql.Ident{Loc: at, Name: l.Name})
		}
	}
	return names
}

func usingColumn(cols []column, name cql.Ident, side string) column {
	c, n := named(cols, name.Name)
	if n == 0 {
		failAt(name.Pos(), sqlerr.UndefinedColumn, "column %q specified in USING clause does not exist in %s table", name.Name, side)
	}
	if n > 1 {
		failAt(name.Pos(), sqlerr.AmbiguousColumn, "common column name %q appears more than once in %s table", name.Name, side)
	}
	return c
}

// combine joins two relations. A stream that meets tables is put on the left,
// where each of its events is joined once.
func (b *binder) combine(left, right relation, p pairing) relation {
	if right.time.Used() && !left.streamed && !p.lateral && (p.kind == plan.Inner || p.kind == plan.Right) {
		left, right = right, left
		if p.kind == plan.Right {
			p.kind = plan.Left
		}
	}
	b.settle(&right)
	if p.lateral {
		return b.lateral(left, right, p)
	}
	if p.kind == plan.Right || p.kind == plan.Full {
		b.settle(&left)
	}
	probe := b.meet(&left, right.streamed)
	left.node = &plan.Join{Left: left.node, Right: right.node, Kind: p.kind, Cond: p.cond, Probe: probe}
	return left
}

// lateral joins each row of left to what right gives for it.
func (b *binder) lateral(left, right relation, p pairing) relation {
	always := p.cond == nil || p.cond.IsBool(true)
	if expand, ok := right.node.(*plan.Expand); ok && isUnit(expand.Input) && (always || p.kind == plan.Inner) {
		expand.Input, expand.Outer = left.node, p.kind == plan.Left
		left.node = expand
		if !always {
			left.node = &plan.Filter{Input: expand, Cond: p.cond}
		}
		return left
	}
	apply := &plan.Apply{Subquery: right.node, Kind: plan.LateralInner, Cond: p.cond, Probe: b.meet(&left, right.streamed)}
	if p.kind == plan.Left {
		apply.Kind = plan.LateralLeft
	}
	apply.Input, left.node = left.node, apply
	return left
}

// combineOnSubqueries is combine for a condition that has subqueries. They run
// above an inner join, and beside the side that an outer join may leave out.
func (b *binder) combineOnSubqueries(left, right relation, p pairing, subqueries *stage) relation {
	switch p.kind {
	case plan.Inner:
		r := b.combine(left, right, pairing{kind: plan.Inner, lateral: p.lateral})
		b.filter(&r, subqueries, p.cond)
		return r
	case plan.Right:
		left, right = right, left
	}
	b.settle(&right)
	b.filter(&right, subqueries, p.cond)
	return b.lateral(left, right, pairing{kind: plan.Left})
}
