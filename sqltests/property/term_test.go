package property

import (
	"fmt"
	"slices"
	"strings"
)

type column struct {
	// name is as an expression writes it, with the alias of its item of FROM.
	name string
	kind kind
	// stored is set for a column of a base stream or table, whose integers are small.
	stored bool
	// hidden is set for a column that only its name reaches.
	hidden bool
	// bound is the window whose window_start (edge 0) or window_end (1) it is.
	bound *window
	edge  int
}

// term is a query or an item of FROM: its SQL, and what it means.
type term struct {
	sql     string
	columns []column
	traits
	// eval returns the rows at the step in hand. Its callers use run.rows.
	eval func(r *run) []*row
}

type traits struct {
	// stream is set if the rows are events that never leave, and instant if they
	// are those of [NOW]. Either way a row keeps its address from step to step.
	stream, instant bool
	// streamed is set if a stream is read other than through a named view.
	streamed bool
	// ordered is set if the rows are events, in an order that the dialect fixes.
	ordered bool
	// complete is set for a query that cannot take a further ORDER BY.
	complete bool
	// leaves counts the inputs that are multiplied, to keep results small.
	leaves int
	feet
}

// feet are what gives a result its steps: its topmost windows, and the relations
// that it reads outside them.
type feet struct {
	windows   []*window
	relations []*object
	// buried are the windows beneath those, in the same form.
	buried []*window
	// inner are the forms whose output it reads, however deep its windows.
	inner []*form
	// speakers are those of them that its events come from.
	speakers []*form
	// joinsOnce is set if some event in it is joined once, so that the result
	// depends on what a relation held earlier.
	joinsOnce bool
}

func (t traits) perEvent() bool { return t.stream || t.instant }

// beside returns the traits of a relation made of two.
func (t traits) beside(u traits) traits {
	return traits{
		streamed: t.streamed || u.streamed, leaves: t.leaves + u.leaves,
		feet: feet{
			union(t.windows, u.windows), union(t.relations, u.relations), union(t.buried, u.buried),
			union(t.inner, u.inner), union(t.speakers, u.speakers), t.joinsOnce || u.joinsOnce,
		},
	}
}

// meeting returns the traits of a join or a subquery that keeps t's rows.
func (t traits) meeting(u traits) traits {
	both := t.beside(u)
	if t.perEvent() && !u.streamed {
		both.stream, both.instant, both.speakers, both.joinsOnce = t.stream, t.instant, t.speakers, true
	}
	return both
}

// settled returns the traits of a relation computed from t's rows as a whole.
func (t traits) settled() traits { return t.beside(traits{}) }

// mostRows bounds a result. Joins of views of joins can reach millions.
const mostRows = 2000

// rows evaluates a term, once in a step.
func (r *run) rows(t *term) []*row {
	rows, ok := r.results[t]
	if !ok {
		if rows = t.eval(r); len(rows) > mostRows {
			r.world.giveUp()
		}
		r.results[t] = rows
	}
	return rows
}

// flatMap returns what f gives for each of rows. If t's rows are events, each is
// asked only at the step in which it enters.
func (r *run) flatMap(t *term, rows []*row, f func(*row) []*row) []*row {
	var out []*row
	for _, x := range rows {
		if t.perEvent() {
			out = append(out, r.once(t, x, func() []*row { return f(x) })...)
		} else {
			out = append(out, f(x)...)
		}
	}
	return out
}

// scan reads an object by its name. A stream still needs a window.
func scan(o *object) *term {
	if o.body != nil {
		t := renamed(o.body, o.name)
		t.streamed = t.stream
		return t
	}
	t := &term{sql: o.name, columns: o.columns, eval: func(r *run) []*row { return r.inputs[o] }}
	t.stream, t.streamed, t.ordered, t.leaves = o.stream, o.stream, o.ordered, 1
	if !o.stream {
		t.relations = []*object{o}
	}
	return t
}

// renamed is t under another text.
func renamed(t *term, sql string) *term {
	u := &term{sql: sql, columns: t.columns, traits: t.traits, eval: func(r *run) []*row { return r.rows(t) }}
	u.complete = false
	return u
}

func aliased(t *term, alias string) *term {
	u := renamed(t, t.sql+" "+alias)
	u.columns = each(t.columns, func(c column) column {
		c.name = alias + "." + c.name
		return c
	})
	return u
}

func subquery(t *term) *term { return renamed(t, "("+t.sql+")") }

// joined is a JOIN of a kind such as "LEFT". A cross join has no condition.
func joined(how string, left, right *term, on *expression) *term {
	t := &term{sql: fmt.Sprintf("%s %s JOIN %s", left.sql, how, right.sql), columns: slices.Concat(left.columns, right.columns)}
	if on != nil {
		t.sql += " ON " + on.sql
	}
	kept, other := left, right
	pair := func(a, b []value) []value { return slices.Concat(a, b) }
	if how == "RIGHT" || (how == "INNER" || how == "CROSS") && right.perEvent() && !left.streamed {
		kept, other = right, left
		pair = func(a, b []value) []value { return slices.Concat(b, a) }
	}
	if t.traits = kept.meeting(other.traits); how == "FULL" {
		t.traits = kept.beside(other.traits)
	}
	t.eval = func(r *run) []*row {
		others, matched := r.rows(other), map[*row]bool{}
		out := r.flatMap(t, r.rows(kept), func(x *row) (out []*row) {
			for _, y := range others {
				if values := pair(x.values, y.values); on == nil || on.eval(r, values) == true {
					out, matched[y] = append(out, x.with(values)), true
				}
			}
			if out == nil && how != "INNER" && how != "CROSS" {
				out = append(out, x.with(pair(x.values, make([]value, len(other.columns)))))
			}
			return out
		})
		for _, y := range others {
			if how == "FULL" && !matched[y] {
				out = append(out, &row{values: pair(make([]value, len(kept.columns)), y.values)})
			}
		}
		return out
	}
	return t
}

// combined is a set operation such as "EXCEPT ALL".
func combined(operation string, left, right *term) *term {
	t := &term{sql: fmt.Sprintf("(%s) %s (%s)", left.sql, operation, right.sql), columns: left.columns, traits: left.beside(right.traits)}
	t.stream, t.leaves = operation == "UNION ALL" && left.stream && right.stream, max(left.leaves, right.leaves)
	verb, all := strings.CutSuffix(operation, " ALL")
	t.eval = func(r *run) []*row {
		a, b := r.rows(left), r.rows(right)
		switch {
		case verb == "UNION" && all:
			return slices.Concat(a, b)
		case verb == "UNION":
			return distinct(slices.Concat(a, b))
		case !all:
			a = distinct(a)
		}
		if verb == "EXCEPT" {
			return minus(a, b)
		}
		return minus(a, minus(a, b))
	}
	return t
}

// sortKey is an item of ORDER BY that names an output column.
type sortKey struct {
	place                  int
	descending, nullsFirst bool
}

type ordering []sortKey

// sql writes the keys with the given texts for the columns.
func (o ordering) sql(columns []string) string {
	return strings.Join(each(o, func(k sortKey) string {
		s := columns[k.place]
		if k.descending {
			s += " DESC"
		}
		if k.nullsFirst != k.descending {
			s += []string{" NULLS LAST", " NULLS FIRST"}[count(k.nullsFirst)]
		}
		return s
	}), ", ")
}

func (o ordering) compare(a, b *row) int {
	for _, k := range o {
		x, y := a.values[k.place], b.values[k.place]
		c := compare(x, y)
		if (x == nil || y == nil) && k.nullsFirst || x != nil && y != nil && k.descending {
			c = -c
		}
		if c != 0 {
			return c
		}
	}
	return 0
}

// sorted orders rows by o, and then by their columns from left to right.
func (o ordering) sorted(rows []*row) []*row {
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b *row) int { return slices.CompareFunc(a.values, b.values, compare) })
	slices.SortStableFunc(rows, o.compare)
	return rows
}

func names(columns []column) []string { return each(columns, func(c column) string { return c.name }) }

func limited(q *term, o ordering, limit, offset int) *term {
	t := &term{sql: fmt.Sprintf("%s ORDER BY %s LIMIT %d", q.sql, o.sql(names(q.columns)), limit), columns: q.columns, traits: q.settled()}
	if t.complete = true; offset > 0 {
		t.sql += fmt.Sprintf(" OFFSET %d", offset)
	}
	t.eval = func(r *run) []*row {
		rows := o.sorted(r.rows(q))
		return rows[min(offset, len(rows)):min(offset+limit, len(rows))]
	}
	return t
}

// withTies keeps the first rows of a query, and the peers of the last.
func withTies(q *term, o ordering, limit int) *term {
	t := &term{sql: fmt.Sprintf("%s ORDER BY %s FETCH FIRST %d ROWS WITH TIES", q.sql, o.sql(names(q.columns)), limit), columns: q.columns, traits: q.settled()}
	t.complete = true
	t.eval = func(r *run) []*row {
		rows := r.rows(q)
		return only(rows, func(x *row) bool { return len(only(rows, func(y *row) bool { return o.compare(y, x) < 0 })) < limit })
	}
	return t
}

// deduplicated makes a plain SELECT into a SELECT DISTINCT.
func deduplicated(q *term) *term {
	return &term{
		sql: "SELECT DISTINCT" + strings.TrimPrefix(q.sql, "SELECT"), columns: q.columns, traits: q.settled(),
		eval: func(r *run) []*row { return distinct(r.rows(q)) },
	}
}

// firstOfEach makes a plain SELECT into a SELECT DISTINCT ON the first key of o.
func firstOfEach(q *term, o ordering) *term {
	t := &term{columns: q.columns, traits: q.settled()}
	t.sql = fmt.Sprintf("SELECT DISTINCT ON (%s)%s ORDER BY %s", q.columns[o[0].place].name, strings.TrimPrefix(q.sql, "SELECT"), o.sql(names(q.columns)))
	t.complete = true
	t.eval = func(r *run) []*row {
		return each(groups(o.sorted(r.rows(q)), keyAt([]int{o[0].place})), func(g []*row) *row { return g[0] })
	}
	return t
}

// analytic is a window function over a relation. It is given a sorted partition,
// a row's place in it, and the places of the row's peers, from lo up to hi.
type analytic struct {
	sql  string
	eval func(rows []*row, o ordering, at, lo, hi int) int
}

var analytics = []analytic{
	{"row_number()", func(_ []*row, _ ordering, at, _, _ int) int { return at + 1 }},
	{"rank()", func(_ []*row, _ ordering, _, lo, _ int) int { return lo + 1 }},
	{"count(*)", func(_ []*row, _ ordering, _, _, hi int) int { return hi }},
	{"dense_rank()", func(rows []*row, o ordering, at, _, _ int) int {
		return len(slices.CompactFunc(slices.Clone(rows[:at+1]), func(a, b *row) bool { return o.compare(a, b) == 0 }))
	}},
}

// ranked adds a window function to the columns of a query.
func ranked(q *term, alias string, f analytic, partition []int, o ordering) *term {
	t := &term{columns: append(slices.Clip(q.columns), column{name: fmt.Sprintf("c%d", len(q.columns))}), traits: q.settled()}
	t.sql = fmt.Sprintf("SELECT *, %s OVER (%sORDER BY %s) AS c%d FROM (%s) %s",
		f.sql, partitionBy(q.columns, partition), o.sql(names(q.columns)), len(q.columns), q.sql, alias)
	t.eval = func(r *run) (out []*row) {
		for _, rows := range groups(o.sorted(r.rows(q)), keyAt(partition)) {
			for at, x := range rows {
				lo := slices.IndexFunc(rows, func(y *row) bool { return o.compare(x, y) == 0 })
				hi := lo + len(only(rows, func(y *row) bool { return o.compare(x, y) == 0 }))
				out = append(out, &row{values: append(slices.Clip(x.values), int64(f.eval(rows, o, at, lo, hi)))})
			}
		}
		return out
	}
	return t
}

func partitionBy(columns []column, places []int) string {
	if len(places) == 0 {
		return ""
	}
	return "PARTITION BY " + strings.Join(each(places, func(i int) string { return columns[i].name }), ", ") + " "
}
