package property

import (
	"slices"
)

// shape is what is asked of a SELECT.
type shape struct {
	// kinds are those of its columns, or nil for any.
	kinds []kind
	// outermost is set if all its columns are sure to be read.
	outermost bool
	fallible  bool
}

func (g *generator) selection(want shape) *term { return g.selectionOf(g.from(), want) }

func (g *generator) selectionOf(from *term, want shape) *term {
	s, columns := &selection{from: from}, scopeOf(from, 0)
	if g.oneIn(2) || g.crowded && g.oneIn(2) {
		g.group(s, columns, want)
	} else {
		g.fill(s, columns, want)
	}
	if g.depth > 0 && g.oneIn(4) {
		g.addSubquery(s, columns, want)
	}
	return s.term()
}

func (g *generator) where(s *selection, columns scope, want shape) {
	if g.oneIn(3) {
		s.where = g.condition(columns)
	}
	if keys := columns.of(integer, text); len(keys) > 0 && (g.oneIn(12) || g.crowded && g.oneIn(2)) {
		s.where = and(s.where, g.selector(pick(g.dice, keys...)))
	}
	if want.fallible && g.oneIn(3) {
		s.where = and(s.where, comparison(">=", g.fallible(columns), g.leaf(nil, integer)))
	}
}

// selector holds a column to a constant or two. The engine finds such a query's events
// by an index, and lets it sleep through the others.
func (g *generator) selector(key *expression) *expression {
	e := comparison("=", key, g.leaf(nil, key.kind))
	if g.oneIn(2) {
		return or(e, comparison("=", g.leaf(nil, key.kind), key))
	}
	return e
}

// bounds draws none, one or both of a window's bounds, as places in from. Whether
// a window shows them decides its ticks, so they must be sure to be read.
func (g *generator) bounds(from *term, want shape) (places []int) {
	for i, c := range from.columns {
		if c.bound != nil && want.kinds == nil && (want.outermost || c.bound.slides || c.bound.session) && g.oneIn(2) {
			c.bound.shown, g.restless = true, g.restless || !c.bound.slides && !c.bound.session
			places = append(places, i)
		}
	}
	return places
}

// fill draws the clauses of a SELECT that does not group.
func (g *generator) fill(s *selection, columns scope, want shape) {
	g.where(s, columns, want)
	s.list = each(want.kinds, func(k kind) *expression { return g.value(columns, k) })
	if want.kinds != nil {
		return
	}
	for range 1 + g.below(3) {
		s.list = append(s.list, g.anyValue(columns))
	}
	for _, at := range g.bounds(s.from, want) {
		s.list = append(s.list, reference(s.from.columns[at].name, timestamp, at))
	}
	if want.fallible {
		s.list = append(s.list, g.fallible(columns))
	}
}

// group draws the clauses of a SELECT that groups.
func (g *generator) group(s *selection, columns scope, want shape) {
	g.where(s, columns, want)
	for _, at := range g.some(len(columns), 0, 2) {
		key := columns[at]
		if key.kind == integer && g.oneIn(5) {
			key = arithmetic("%", key, constant(integer, int64(2)))
		}
		s.keys = append(s.keys, key)
	}
	moving := g.groupBounds(s, want)
	results := g.aggregates(s, columns, 1+g.below(3), want.fallible)
	if g.oneIn(4) {
		s.having = g.condition(results)
	}
	s.list = slices.Concat(results, moving)
	if want.kinds != nil {
		// The list must still call an aggregate, or the query would not group.
		s.list = each(want.kinds, func(k kind) *expression { return g.value(results, k) })
		s.having = and(s.having, or(isNull(results[len(results)-1]), g.test(results)))
	} else if len(s.keys) > 0 && s.implied == 0 && g.oneIn(4) {
		s.list = s.list[1:]
	}
	if want.fallible && g.oneIn(2) {
		s.list = append(s.list, g.fallible(results))
	}
}

// groupBounds draws bounds for a grouped list. A session's become keys; the others
// are the same for all groups, even one of no rows, and are returned.
func (g *generator) groupBounds(s *selection, want shape) (moving []*expression) {
	for _, at := range g.bounds(s.from, want) {
		c := s.from.columns[at]
		if c.bound.session {
			s.keys, s.implied = append(s.keys, reference(c.name, timestamp, at)), s.implied+1
			continue
		}
		moving = append(moving, &expression{sql: c.name, kind: timestamp, eval: func(r *run, _ []value) value {
			return r.windows[c.bound].edges[c.edge]
		}})
	}
	return moving
}

// aggregates gives s n aggregates, and returns its keys and those as a scope.
func (g *generator) aggregates(s *selection, columns scope, n int, fallible bool) (results scope) {
	s.grouped = true
	for i, key := range s.keys {
		results = append(results, reference(key.sql, key.kind, i))
	}
	for range n {
		a := g.aggregate(columns, s.from.ordered)
		if fallible && g.oneIn(3) {
			a.function, a.arg = functions[g.below(4)], g.fallible(columns)
		}
		s.aggregates = append(s.aggregates, a)
		results = append(results, reference(a.sql(), a.kind(), len(results)))
	}
	return results
}

func (g *generator) aggregate(columns scope, ordered bool) *aggregate {
	a := &aggregate{function: functions[0]}
	if g.oneIn(5) {
		a.filter = g.test(columns)
	}
	f := pick(g.dice, pick(g.dice, functions[:6], functions)...)
	args := only(columns.of(f.args...), func(e *expression) bool { return e.stored || !f.small })
	switch {
	case slices.Equal(f.args, []kind{boolean}):
		a.function, a.arg = f, g.test(columns)
	case len(args) == 0 || f.inOrder && !ordered || g.oneIn(8):
	default:
		a.function, a.arg = f, pick(g.dice, args...)
		if f.inOrder && f.args == nil {
			// The dialect does not say whether first and last skip a NULL.
			a.arg = coalesce(g.leaf(columns, integer), constant(integer, int64(-1)))
		}
	}
	return a
}

// addSubquery puts a subquery in the WHERE or the list of s.
func (g *generator) addSubquery(s *selection, columns scope, want shape) {
	inner := &selection{from: nested(g, g.item)}
	if inner.from.leaves+s.from.leaves > mostLeaves {
		return
	}
	s.inner = inner.from
	own := scopeOf(inner.from, len(s.from.columns))
	if g.oneIn(3) {
		inner.where = g.condition(own)
	}
	if !g.oneIn(3) {
		inner.where = and(inner.where, g.link(columns, own))
	}
	inner.list = []*expression{pick(g.dice, own...)}
	if g.oneIn(3) {
		inner.list = g.aggregates(inner, own, 1, false)
	}
	k := inner.list[0].kind
	var e *expression
	switch n := g.below(6); {
	case n >= 3 && (inner.grouped || want.fallible && !s.grouped):
		g.fails = g.fails || !inner.grouped
		if e = scalar(inner); !s.grouped && want.kinds == nil && g.oneIn(2) {
			s.list = append(s.list, e)
			return
		}
		s.where = and(s.where, comparison(pick(g.dice, comparisons...), g.leaf(columns, k), e))
		return
	case n%3 == 0:
		e = exists(inner)
	case n%3 == 1:
		e = quantified(g.leaf(columns, k), "=", false, inner)
	default:
		e = quantified(g.leaf(columns, k), pick(g.dice, "<>", "<>", ">=", "<", "="), !g.oneIn(3), inner)
	}
	switch n := g.below(6); {
	case n == 5 && !s.grouped && want.kinds == nil:
		s.list = append(s.list, e)
	case n == 4:
		s.where = and(s.where, or(e, g.test(columns)))
	case n >= 2:
		s.where = and(s.where, not(e))
	default:
		s.where = and(s.where, e)
	}
}
