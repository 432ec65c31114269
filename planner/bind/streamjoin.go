package bind

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// eventJoin is a LOOKUP, ASOF or POSITIONAL JOIN, or a gate, while it is bound.
type eventJoin struct {
	*binder
	// name is the construct, as errors call it.
	name        string
	pos         int
	left, right source
	// window is set if the left side has one. The join then goes beneath it, so
	// that an event is joined once, as it enters, and leaves as it came.
	window *plan.Window
	node   *plan.StreamJoin
}

// newEventJoin binds the two sides, neither of which may read an outer query.
func (b *binder) newEventJoin(name string, left, right cql.TableExpr, at reach, pos int) *eventJoin {
	j := &eventJoin{binder: b, name: name, pos: pos}
	j.left, j.right = b.fromItem(left, at.sealed()), b.fromItem(right, at.sealed())
	events := j.left.node
	if !j.left.time.Used() {
		if j.window = windowOf(events); j.window == nil {
			fail(sqlerr.New(sqlerr.WrongObjectType, "the left side of %s must be a stream", name).
				WithHint("To join a table, use JOIN. After a window, put %s before any ordinary join. To join the changes of any result, write ISTREAM(…).", name).
				At(left.Pos()))
		}
		events = j.window.Input
	}
	j.node = &plan.StreamJoin{Join: plan.Join{Left: events, Right: j.right.node}}
	return j
}

// sealed returns the reach of something that runs in steps of its own.
func (r reach) sealed() reach {
	return reach{outer: &scope{parent: r.outer, sealed: true}, lateral: &scope{parent: r.lateral, sealed: true}}
}

// windowOf returns the window whose rows n shows, with all their columns, or nil.
func windowOf(n plan.Node) *plan.Window {
	switch n := n.(type) {
	case *plan.Window:
		return n
	case *plan.Bounds:
		return windowOf(n.Input)
	case *plan.Filter:
		return windowOf(n.Input)
	}
	return nil
}

// streamJoin binds a LOOKUP, an ASOF or a POSITIONAL JOIN.
func (b *binder) streamJoin(written *cql.Join, at reach) (src source) {
	b.continuously(func() {
		left, right := written.Left, bare(written.Right)
		if written.Mode == cql.PositionalJoin {
			left = bare(left)
		}
		j := b.newEventJoin(string(written.Mode)+" JOIN", left, right, at, written.Pos())
		src.namespace = j.left.merge(j.right.namespace, written.Right.Pos())
		j.node.Kind = joinKinds[written.Kind]
		var cond *expr.Expr
		var merged []plan.Binding
		if written.On != nil {
			cond = j.condition(written.On, src.namespace, at, "JOIN/ON")
		} else {
			cond, merged = b.using(written, &src.namespace, j.left.columns, j.right.columns)
		}
		switch written.Mode {
		case cql.LookupJoin:
			j.lookup(written, cond)
		case cql.AsOfJoin:
			j.asOf(written, cond)
		case cql.PositionalJoin:
			j.positional(written)
		}
		src.relation = j.finish()
		src.node = extend(src.node, merged...)
		src.retime(cmp.Or(src.time, j.left.hiddenTime()))
		markNullable(j.right.tables, written.Kind == cql.LeftJoin)
		if written.Alias != nil {
			src.rename(written.Alias)
		}
	})
	return src
}

func (j *eventJoin) condition(x cql.Expr, ns namespace, at reach, construct string) *expr.Expr {
	cond := j.clause(&scope{parent: at.sealed().outer, namespace: ns}, "the condition of "+j.name, nil).condition(x, construct)
	if !plan.Within(cond, columnsOf(j.node.Left, j.node.Right)) {
		unsupported(x.Pos(), "window_start or window_end in the condition of "+j.name,
			"An event is joined as it enters the window. Use its own time, or move the condition to WHERE.")
	}
	return cond
}

// columnsOf returns a test of whether a column is one of some nodes'.
func columnsOf(nodes ...plan.Node) func(expr.ColumnID) bool {
	var ids []expr.ColumnID
	for _, n := range nodes {
		ids = append(ids, plan.IDs(n.Columns())...)
	}
	return func(id expr.ColumnID) bool { return slices.Contains(ids, id) }
}

// setCondition divides conds between the keys of n and the rest of its condition.
func setCondition(n *plan.StreamJoin, conds []*expr.Expr) {
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	var rest []*expr.Expr
	for _, cond := range conds {
		if key, ok := plan.KeyOf(cond, left, right); ok && key.Left.Contains(expr.OpColumn) {
			n.Keys = append(n.Keys, key)
		} else {
			rest = append(rest, cond)
		}
	}
	if len(rest) > 0 {
		n.Cond = expr.And(rest...)
	}
}

func (j *eventJoin) needKeys() {
	if len(j.node.Keys) == 0 {
		fail(sqlerr.New(sqlerr.FeatureNotSupported, "%s needs an equality between its two sides", j.name).
			WithHint("Write ON l.key = r.key, or USING (key). If all rows are of one key, give each side a constant column in a subquery.").At(j.pos))
	}
}

func (j *eventJoin) needStream(right cql.TableExpr, hint string) {
	if !j.right.isStream() {
		fail(sqlerr.New(sqlerr.WrongObjectType, "the right side of %s must be a stream with no window", j.name).
			WithHint("%s", hint).At(right.Pos()))
	}
}

// finish returns the join's result.
func (j *eventJoin) finish() relation {
	r, n := j.left.relation, j.node
	switch {
	case n.Matching == plan.Positional:
		return j.events(n)
	case j.window == nil:
		if r.node = j.newWindow(n); r.instant != nil {
			r.instant.joined = true
		}
		return r
	case n.Matching == plan.Gate && !slices.Contains([]windows.Kind{windows.Unbounded, windows.Range, windows.Slid, windows.Calendar}, j.window.Spec.Kind):
		// What such a window holds depends on its other events, even those that are shut out.
		n.Passed = j.plan.NewColumn("passed", types.Bool)
		r.node = &plan.Filter{Input: r.node, Cond: n.Passed.Ref()}
	case n.Kind == plan.Inner && j.window.Spec.Kind != windows.Unbounded:
		// An event that finds no partner still takes its place in the window.
		found := j.binding("found", expr.Bool(true))
		n.Right, n.Kind = extend(n.Right, found), plan.Left
		r.node = &plan.Filter{Input: r.node, Cond: found.Ref()}
	}
	j.window.Input, j.window.Keep = n, n.Columns()
	return r
}

// hiddenTime returns the column that an unqualified element_time means, if any.
func (ns namespace) hiddenTime() plan.Column {
	if c, n := named(ns.columns, elementTime); n == 1 && c.hidden {
		return c.Column
	}
	return plan.Column{}
}

// retime makes an unqualified element_time mean one column, that of a join's
// result, and not those of both its sides.
func (ns *namespace) retime(time plan.Column) {
	if time.Used() {
		ns.columns = slices.DeleteFunc(slices.Clone(ns.columns), func(c column) bool { return c.hidden && c.Name == elementTime })
		ns.columns = append(ns.columns, column{Column: time, hidden: true})
	}
}

func (j *eventJoin) positional(written *cql.Join) {
	const hint = "To window the pairs, write (SELECT … FROM l POSITIONAL JOIN r) […]."
	if !j.left.isStream() {
		fail(sqlerr.New(sqlerr.WrongObjectType, "the left side of %s must be a stream with no window", j.name).WithHint(hint).At(written.Left.Pos()))
	}
	j.needStream(written.Right, hint)
	j.node.Matching = plan.Positional
}

func (j *eventJoin) lookup(written *cql.Join, cond *expr.Expr) {
	n := j.node
	if !j.right.isStream() {
		j.settle(&j.right.relation)
		n.Right = j.right.node
	}
	j.setAside(n.Right, written.Right.Pos())
	setCondition(n, cond.Conjuncts())
	if written.LatestBy != nil {
		n.By = j.clause(&scope{namespace: j.right.namespace}, "LATEST BY", nil).key(written.LatestBy, "ordering")
	}
}

// setAside keeps the streams and views beneath n from counting for the query's time.
func (j *eventJoin) setAside(n plan.Node, pos int) {
	plan.Walk(n, func(n plan.Node) bool {
		if followsTime(n) {
			unsupported(pos, "looking up in a subquery or a window that follows its streams' time",
				"LOOKUP JOIN does not wait for its right side. Make that a materialized view or a derived stream, and look up in it.")
		}
		if scan, ok := n.(*plan.Scan); ok {
			scan.Aside = len(scan.Object.Origins) > 0 || scan.Object.Timing != nil
		}
		// The steps of such a scan are not at its events' times.
		if p, ok := n.(*plan.Project); ok {
			last := len(p.Bindings) - 1
			if scan, ok := p.Input.(*plan.Scan); ok && last >= 0 && p.Bindings[last].Expr.Op == expr.OpStepTime {
				scan.Time = j.plan.NewColumn(elementTime, p.Bindings[last].Type)
				p.Bindings[last].Expr = scan.Time.Ref()
			}
		}
		return true
	})
}

// followsTime reports whether what n gives depends on when its input's rows come.
func followsTime(n plan.Node) bool {
	switch n := n.(type) {
	case *plan.Window:
		return n.Spec.Kind != windows.Unbounded && n.Spec.Kind != windows.Rows
	case *plan.Running:
		return n.Frame.Timed
	case *plan.Sample:
		return n.Spec.Gap > 0 || n.Spec.KeepLast
	case *plan.Scan, *plan.Values, *plan.Filter, *plan.Project, *plan.Expand, *plan.Union,
		*plan.Join, *plan.Apply, *plan.Aggregate, *plan.TopN, *plan.Over:
		return false
	}
	return true
}

const asOfHint = "Write ON l.key = r.key AND l.ts >= r.ts, where ts is each stream's time column or element_time."

func (j *eventJoin) asOf(written *cql.Join, cond *expr.Expr) {
	j.needStream(written.Right, "For the latest row of a table or a view, use LOOKUP JOIN. To leave out stale events, add r.ts > l.ts - INTERVAL '5 seconds'.")
	n := j.node
	n.Matching = plan.AsOf
	t := j.timesOf(n, cond.Conjuncts(), false)
	if n.Band = t.band; written.On == nil {
		n.Band.Low = plan.NoLow // USING (key, ts) is not about equal times
	}
	if n.Band.High > 0 && (n.Band.High != plan.NoHigh || n.Band.Low >= 0) {
		fail(sqlerr.New(sqlerr.FeatureNotSupported, "ASOF JOIN cannot look for a later event").
			WithHint("%s For later events, use a JOIN with r.ts BETWEEN l.ts AND l.ts + INTERVAL '1 minute'.", asOfHint).At(j.pos))
	}
	left, right := columnsOf(n.Left), columnsOf(n.Right)
	for _, e := range t.rest {
		ordering := slices.Contains([]expr.Comparison{expr.Lt, expr.Le, expr.Gt, expr.Ge}, e.Comparison())
		if ordering && !plan.Within(e, left) && !plan.Within(e, right) && (n.Band.High == plan.NoHigh || isTime(e.Args[0].Type)) {
			fail(sqlerr.New(sqlerr.FeatureNotSupported, "the time condition of ASOF JOIN is not about the two streams' times").
				WithDetail("%s does not compare them, with no more than a fixed offset.", e).WithHint(asOfHint).At(cmp.Or(e.Pos, j.pos)))
		}
	}
	n.Band.High = min(n.Band.High, 0)
	setCondition(n, t.rest)
	j.needKeys()
}

func isTime(t types.Type) bool {
	return slices.Contains([]types.Type{types.Timestamp, types.TimestampTZ, types.Date, types.Time}, t.Base())
}

// gate binds GATED BY.
func (b *binder) gate(written *cql.Gate, at reach) (src source) {
	b.continuously(func() {
		j := b.newEventJoin("GATED BY", written.Data, bare(written.Control), at, written.Pos())
		j.needStream(written.Control, "To filter by a table, use WHERE EXISTS (…).")
		n, both := j.node, j.left.merge(j.right.namespace, written.Control.Pos())
		n.Matching, n.Kind = plan.Gate, plan.Semi
		if written.On != nil {
			if setCondition(n, j.condition(written.On, both, at, "GATED BY/ON").Conjuncts()); n.Cond != nil {
				unsupported(written.On.Pos(), "anything but equalities of the two streams in the ON of a gate",
					"Write ON d.key = c.key. Put conditions on the control stream in WHEN, and the others in WHERE.")
			}
		}
		// A name that both streams have is the control stream's.
		data := &scope{parent: at.sealed().outer, namespace: j.left.namespace}
		n.Cond = b.clause(&scope{parent: data, namespace: j.right.namespace}, "the condition of a gate", nil).condition(written.When, "WHEN")
		if data.used {
			fail(sqlerr.New(sqlerr.InvalidColumnReference, "the condition of a gate can read only the control stream").
				WithHint("Put conditions on the gated stream in WHERE. To compare the two, use ASOF JOIN.").At(written.When.Pos()))
		}
		if written.Lockout != nil {
			if n.Lockout = nanoseconds(written.Lockout); n.Lockout < 0 {
				failAt(written.Lockout.Pos(), sqlerr.InvalidParameterValue, "LOCKOUT must not be negative")
			}
		}
		src = source{namespace: j.left.namespace, relation: j.finish()}
	})
	return src
}
