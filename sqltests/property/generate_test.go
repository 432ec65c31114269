package property

import "slices"

// streamRules draw a stream that can take a window.
func streamRules() []rule {
	return []rule{
		{12, (*generator).namedStream},
		{2, (*generator).streamSubquery},
		{2, (*generator).formSubquery},
	}
}

// fromRules draw what follows FROM.
func fromRules() []rule {
	return []rule{
		{5, (*generator).item},
		{3, (*generator).join},
	}
}

// queryRules draw a whole query.
func queryRules() []rule {
	return []rule{
		{14, func(g *generator) *term { return g.selection(shape{}) }},
		{2, (*generator).topN},
		{2, (*generator).distinct},
		{2, (*generator).setOperation},
		{2, (*generator).ranking},
		{1, (*generator).with},
	}
}

// mostLeaves bounds how many inputs a join multiplies.
const mostLeaves = 3

func (g *generator) stream() *term { return g.choose(streamRules()...) }
func (g *generator) from() *term   { return g.choose(fromRules()...) }
func (g *generator) query() *term  { return g.choose(queryRules()...) }

// object draws one of the objects that pass a test, with a liking for the newest.
func (g *generator) object(test func(*object) bool) *object {
	objects := only(g.objects, func(o *object) bool { return test(o) && (!g.untimed || len(o.origins) > 0) })
	if len(objects) == 0 {
		return nil
	}
	g.untimed = false
	if last := objects[len(objects)-1]; (last.form != nil || last.body != nil) && g.oneIn(3) {
		return last
	}
	return pick(g.dice, objects...)
}

func (g *generator) namedStream() *term {
	return scan(g.object(func(o *object) bool { return o.stream }))
}

// bare draws a stream without a window, as an item of FROM.
func (g *generator) bare() *term { return aliased(windowed(g.stream(), unbounded("")), g.alias()) }

// streamQuery draws a query that is a stream, with columns of the given kinds, if any.
func (g *generator) streamQuery(kinds []kind) *term {
	from := g.bare()
	if o := g.object(func(o *object) bool { return !o.stream }); o != nil && g.oneIn(4) && !scan(o).perEvent() {
		right := aliased(scan(o), g.alias())
		from = joined(pick(g.dice, "INNER", "LEFT"), from, right, g.link(scopeOf(from, 0), scopeOf(right, len(from.columns))))
	}
	s := &selection{from: from}
	g.fill(s, scopeOf(from, 0), shape{kinds: kinds})
	return s.term()
}

func (g *generator) streamSubquery() *term {
	return nested(g, func() *term {
		q := g.streamQuery(nil)
		if g.oneIn(3) {
			q = combined("UNION ALL", q, g.streamQuery(kindsOf(q)))
		}
		return subquery(q)
	})
}

func (g *generator) formSubquery() *term {
	named := g.named
	defer func() { g.named = named }()
	g.named = nil
	return nested(g, func() *term { return g.form(g.word(), false).term() })
}

func (g *generator) word() string {
	return pick(g.dice, "ISTREAM", "CHANGES", "RSTREAM", "ISTREAM", "CHANGES", "DSTREAM")
}

// form draws a continuous query. Only a named one may fail, since what a failure
// in a subquery drops depends on whether its column is read.
func (g *generator) form(word string, named bool) *form {
	f := &form{word: word}
	if g.untimed = true; g.oneIn(2) {
		f.body = g.query()
	} else {
		f.body = g.selection(shape{outermost: true, fallible: named && g.oneIn(4)})
	}
	n := len(f.body.columns)
	if word != "" && !f.body.complete && g.oneIn(2) {
		f.order = g.ordering(n, n)
	}
	if word == "ISTREAM" && g.oneIn(5) {
		f.using = g.some(n, 1, 2)
	}
	return f
}

// item draws an item of FROM, with its alias.
func (g *generator) item() *term {
	if len(g.named) > 0 && g.oneIn(2) {
		return aliased(pick(g.dice, g.named...), g.alias())
	}
	var t *term
	if g.oneIn(4) {
		if o := g.object(func(o *object) bool { return !o.stream }); o != nil {
			t = scan(o)
		}
	}
	if t == nil {
		t = g.choose(
			rule{6, func(g *generator) *term {
				stream := g.stream()
				return windowed(stream, g.window(stream))
			}},
			rule{1, func(g *generator) *term { return subquery(nested(g, g.query)) }},
		)
	}
	return aliased(t, g.alias())
}

func (g *generator) join() *term {
	left := nested(g, g.from)
	right := nested(g, g.item)
	if left.leaves+right.leaves > mostLeaves {
		return left
	}
	how := pick(g.dice, "INNER", "LEFT", "FULL", "INNER", "LEFT", "RIGHT", "CROSS")
	if how == "CROSS" {
		return joined(how, left, right, nil)
	}
	return joined(how, left, right, g.link(scopeOf(left, 0), scopeOf(right, len(left.columns))))
}

func kindsOf(t *term) []kind { return each(t.columns, func(c column) kind { return c.kind }) }

func (g *generator) topN() *term {
	q := g.selection(shape{})
	if g.oneIn(5) {
		return withTies(q, g.ordering(len(q.columns), 1), 1+g.below(3))
	}
	return limited(q, g.ordering(len(q.columns), 1), 1+g.below(3), pick(g.dice, 0, 0, 1, 2))
}

func (g *generator) distinct() *term {
	q := g.selection(shape{})
	if n := len(q.columns); g.oneIn(2) {
		return firstOfEach(q, g.ordering(n, n))
	}
	return deduplicated(q)
}

func (g *generator) setOperation() *term {
	return nested(g, func() *term {
		left := g.query()
		operation := pick(g.dice, "UNION", "EXCEPT", "INTERSECT") + pick(g.dice, " ALL", "")
		return combined(operation, left, g.selection(shape{kinds: kindsOf(left)}))
	})
}

// ranking draws a window function over a relation, and often a top-N of each group.
func (g *generator) ranking() *term {
	q := nested(g, g.query)
	if q.perEvent() {
		return q
	}
	n, f := len(q.columns), pick(g.dice, analytics...)
	least := 1
	if f.sql == "row_number()" {
		least = n // or tied rows could have either number
	}
	t := ranked(q, g.alias(), f, g.some(n, 0, 1), g.ordering(n, least))
	if g.oneIn(3) {
		return t
	}
	from := aliased(subquery(t), g.alias())
	columns := scopeOf(from, 0)
	best := comparison(pick(g.dice, "<=", "=", "<"), columns[n], constant(integer, int64(1+g.below(3))))
	return (&selection{from: from, where: best, list: columns[:n+g.below(2)]}).term()
}

// with draws a query that reads a CTE, perhaps more than once.
func (g *generator) with() *term {
	return nested(g, func() *term {
		body, name := g.query(), "w"+g.alias()
		named, defined := g.named, cte{name, body.sql}
		defer func() { g.named = named }()
		g.ctes = append(g.ctes, defined)
		g.named = append(slices.Clip(named), renamed(body, name))
		from := aliased(renamed(body, name), g.alias())
		if right := g.item(); from.leaves+right.leaves <= mostLeaves {
			from = joined(pick(g.dice, "INNER", "LEFT"), from, right, g.link(scopeOf(from, 0), scopeOf(right, len(from.columns))))
		}
		q := g.selectionOf(from, shape{})
		return renamed(q, defined.clause()+q.sql)
	})
}
