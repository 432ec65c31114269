package rewrite

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

// cacher turns each join with a cache into a lookup. In a continuous query that
// goes beneath the window, so that an event leaves with the answer it entered with.
//
//	Join on c.id = s.id AND c.max < s.v        Filter found AND c.max < s.v
//	  Window [ROWS 3]                     =>     Window [ROWS 3]
//	    Scan s                                     Lookup c by s.id
//	  Scan c                                         Scan s
type cacher struct {
	plan *plan.Plan
	// lastWindow is the greatest ID of a window.
	lastWindow int
}

func lookUpCaches(p *plan.Plan) error {
	c, found := &cacher{plan: p}, false
	plan.Walk(p.Root, func(n plan.Node) bool {
		if w, ok := n.(*plan.Window); ok {
			c.lastWindow = max(c.lastWindow, w.ID)
		}
		found = found || cacheOf(n) != nil
		return true
	})
	if !found {
		return nil
	}
	return c.rewrite(&p.Root, false)
}

// cacheOf returns the scan of the cache that n only filters and projects, or nil.
func cacheOf(n plan.Node) *plan.Scan {
	if scan, ok := plan.BeneathRowwise(n).(*plan.Scan); ok && scan.Object.Kind == catalog.Cache {
		return scan
	}
	return nil
}

// cachesLast orders the parts of a join so that each cache comes after those that
// can give it a key.
func cachesLast(parts []plan.Node) []plan.Node {
	isCache := func(n plan.Node) bool { return cacheOf(n) != nil }
	caches := slices.DeleteFunc(slices.Clone(parts), func(n plan.Node) bool { return !isCache(n) })
	return append(slices.DeleteFunc(parts, isCache), caches...)
}

// rewrite replaces the node in a place. live is set where results change in steps.
func (c *cacher) rewrite(place *plan.Node, live bool) (err error) {
	var join plan.Join
	switch n := (*place).(type) {
	case *plan.Window, *plan.ToStream:
		live = true
	case *plan.Join:
		if join = *n; n.Kind == plan.Right && cacheOf(n.Left) != nil {
			join.Left, join.Right, join.Kind = n.Right, n.Left, plan.Left
		}
	case *plan.StreamJoin:
		if n.Matching == plan.Lookup {
			join = n.Join
			join.Probe = true
		}
	}
	switch {
	case cacheOf(*place) != nil && !live:
		// Constants may give it its key.
		join = plan.Join{Left: &plan.Values{Rows: [][]*expr.Expr{{}}}, Right: *place}
	case cacheOf(*place) != nil:
		return needsKey(cacheOf(*place))
	case join.Right == nil || cacheOf(join.Right) == nil:
		for _, input := range (*place).Inputs() {
			if err := c.rewrite(input, live); err != nil {
				return err
			}
		}
		return nil
	}
	if err := c.rewrite(&join.Left, live); err != nil {
		return err
	}
	*place, err = c.lookUp(&join, (*place).Columns(), live)
	return err
}

func needsKey(scan *plan.Scan) *sqlerr.Error {
	var names []string
	for _, i := range scan.Object.Key {
		names = append(names, scan.Object.Columns[i].Name)
	}
	return sqlerr.New(sqlerr.FeatureNotSupported, "cache %q can be read only by its whole key", scan.Object.Name).At(scan.Pos).
		WithDetail("An inner or a left join must give each of (%s) a value with =.", strings.Join(names, ", ")).
		WithHint("For any other query, use a table: CREATE TABLE ... WITH (connector = ..., refresh = '1 minute').")
}

// unfolded returns the columns of a cache's filters and projections in terms of those
// looked up, and the conditions that its rows meet.
func unfolded(n plan.Node, looked []plan.Column) (map[expr.ColumnID]*expr.Expr, []*expr.Expr) {
	switch n := n.(type) {
	case *plan.Filter:
		by, conds := unfolded(n.Input, looked)
		return by, append(conds, n.Cond.Substitute(by).Conjuncts()...)
	case *plan.Project:
		below, conds := unfolded(n.Input, looked)
		by := definitions(n.Bindings)
		for id, e := range by {
			by[id] = e.Substitute(below)
		}
		return by, conds
	}
	return definitions(plan.Bindings(n.Columns(), plan.Refs(looked))), nil
}

// lookUp returns the given columns of a join whose right side is a cache.
func (c *cacher) lookUp(j *plan.Join, columns []plan.Column, live bool) (plan.Node, error) {
	scan := cacheOf(j.Right)
	l := &plan.CacheLookup{Cache: scan.Object, Ordinals: scan.Ordinals, Found: c.plan.NewColumn("found", types.Bool)}
	for _, column := range scan.Cols {
		l.Cols = append(l.Cols, c.plan.NewColumn(column.Name, column.Type))
	}
	by, conds := unfolded(j.Right, l.Cols)
	for _, k := range j.Keys {
		conds = append(conds, k.Cond().Substitute(by))
	}
	for _, cond := range j.Cond.Conjuncts() {
		conds = append(conds, cond.Substitute(by))
	}
	conds, ok := takeKeys(l, conds, setOf(j.Left.Columns()))
	if !ok || j.Kind == plan.Right || j.Kind == plan.Full {
		return nil, needsKey(scan)
	}
	var n plan.Node
	switch {
	case !live:
		l.Input, n = j.Left, l
	case j.Probe:
		c.lastWindow++
		l.Input = j.Left
		n = &plan.Window{Input: l, ID: c.lastWindow, Keep: l.Columns()}
	case sink(j.Left, l):
		n = j.Left
	default:
		return nil, sqlerr.New(sqlerr.FeatureNotSupported, "a continuous query can look up in cache %q only with a key that each event brings", scan.Object.Name).
			WithDetail("The key is taken from a table, an aggregate or more than one window, which change after the events have entered.").
			WithHint("Use a table in place of the cache, or make a stream of the rows first: ISTREAM(...) JOIN the cache.").At(scan.Pos)
	}
	// A condition that fails must not be tried where there is no row.
	match := l.Found.Ref()
	if cond := conjunction(conds); cond != nil {
		match = expr.Case(match, expr.IsTrue(cond), expr.Bool(false))
	}
	switch j.Kind {
	case plan.Anti:
		n = &plan.Filter{Input: n, Cond: expr.Not(expr.IsTrue(match))}
	case plan.Left:
		matched := plan.Binding{Column: c.plan.NewColumn("matched", types.Bool), Expr: match}
		n = extended(n, matched)
		for id, e := range by {
			if len(conds) > 0 || e.Op != expr.OpColumn {
				by[id] = expr.Case(matched.Ref(), e, expr.Null(e.Type))
			}
		}
	default:
		n = &plan.Filter{Input: n, Cond: match}
	}
	out := &plan.Project{Input: n, Bindings: passing(columns)}
	substitute(out, by)
	return out, nil
}

// takeKeys finds in conds a value for each column of the cache's key, and returns
// those that are still to be tested.
func takeKeys(l *plan.CacheLookup, conds []*expr.Expr, left columnSet) ([]*expr.Expr, bool) {
	for _, ordinal := range l.Cache.Key {
		column := l.Cols[slices.Index(l.Ordinals, ordinal)]
		var key plan.JoinKey
		i := slices.IndexFunc(conds, func(cond *expr.Expr) (ok bool) {
			key, ok = joinKey(cond, left, setOf([]plan.Column{column}))
			return ok && widens(key.Right, column)
		})
		if i < 0 {
			return nil, false
		}
		if l.Keys = append(l.Keys, key.Left); key.Right.Op == expr.OpColumn {
			conds = slices.Delete(conds, i, i+1)
		}
	}
	return conds, true
}

// widens reports whether e is a column, as it is or converted without a loss.
func widens(e *expr.Expr, column plan.Column) bool {
	for e.IsCast() && expr.CanCoerce(e.Args[0].Type, e.Type, funcs.Implicit) && e.Type == e.Type.Base() {
		e = e.Args[0]
	}
	return e.Op == expr.OpColumn && e.Column == column.ID
}

// sink puts l beneath the window whose events have its keys, and passes its columns
// up through n. It reports whether there is such a window.
func sink(n plan.Node, l *plan.CacheLookup) bool {
	within := func(columns []plan.Column) bool {
		return !slices.ContainsFunc(l.Keys, func(e *expr.Expr) bool { return !setOf(columns).covers(e) })
	}
	added := append(slices.Clip(l.Cols), l.Found)
	switch n := n.(type) {
	case *plan.Window:
		if !within(n.Keep) {
			return false
		}
		if n.Admit != nil && !n.Admit.Fallible() {
			l.Keys[0] = expr.Case(n.Admit, l.Keys[0], expr.Null(l.Keys[0].Type)) // what will not be kept is not asked for
		}
		l.Input, n.Input, n.Keep = n.Input, l, slices.Concat(n.Keep, added)
		return true
	case *plan.Filter, *plan.Bounds, *plan.Expand, *plan.Running, *plan.Over, *plan.TopN:
		return sink(plan.InputsOf(n)[0], l)
	case *plan.Project:
		substitute(l, definitions(n.Bindings))
		n.Bindings = slices.Concat(n.Bindings, passing(added))
		return sink(n.Input, l)
	case *plan.Join:
		for side, input := range plan.InputsOf(n) {
			// A row that is padded has nulls for the answer, so its key must be null too.
			bare := slices.ContainsFunc(l.Keys, func(e *expr.Expr) bool { return e.Op == expr.OpColumn })
			if within(input.Columns()) && (bare || !n.Kind.Pads(side == 1)) {
				return sink(input, l)
			}
		}
	}
	return false
}

// filterAtLookup spares the events that a join with a cache drops a second merge into
// steps. It applies where the rest are only projected and emitted, so that a step without
// rows is as good as none.
//
//	Istream                              Istream
//	  Filter found AND c.max < s.v   =>    Window [RANGE UNBOUNDED]
//	    Window [RANGE UNBOUNDED]             Lookup c by s.id, if found AND c.max < s.v
//	      Lookup c by s.id
func filterAtLookup(root plan.Node) {
	s, ok := root.(*plan.ToStream)
	if !ok || s.Emit != plan.Istream {
		return
	}
	place := &s.Input
	for project, ok := (*place).(*plan.Project); ok; project, ok = (*place).(*plan.Project) {
		place = &project.Input
	}
	f, ok := (*place).(*plan.Filter)
	if !ok {
		return
	}
	w, ok := f.Input.(*plan.Window)
	if !ok || w.Spec.Kind != windows.Unbounded || w.Admit != nil || w.Seq.Used() {
		return
	}
	if l, ok := w.Input.(*plan.CacheLookup); ok {
		l.Cond, *place = f.Cond, w
	}
}
