package differential

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A query's answer must not depend on its plan. So no expression in one can fail,
// equal values are spelt alike, and whatever depends on order sorts by every column.

// kind is a class of types whose values can stand for one another.
type kind uint8

const (
	integer kind = iota
	money        // numeric, with two decimals
	double       // float8, in quarters
	label
	truth
	instant
)

var kinds = []kind{integer, integer, integer, integer, money, double, label, label, truth, instant}

type column struct {
	sql  string
	kind kind
}

// relation is an item of FROM, or a query.
type relation struct {
	sql     string
	columns []column
}

const queriesPerData = 50

var tableColumns = []column{{"id", integer}, {"a", integer}, {"b", integer}, {"n", money}, {"f", double}, {"s", label}, {"p", truth}, {"t", instant}}

// tables returns the statements that make the three tables anew.
func tables(d dice) (sql string) {
	for i, types := range []string{"id int PRIMARY KEY, a int, b int8, s text", "id int8, a int2, b int, s varchar(80)", "id int NOT NULL, a int, b int, s text"} {
		sql += fmt.Sprintf("DROP TABLE IF EXISTS t%d; CREATE TABLE t%[1]d (%s, n numeric(8,2), f float8, p bool, t timestamp);", i, types)
		for id := range pick(d, 0, 1, 4, 6, 7, 8, 9, 10, 12) {
			values := each(tableColumns[1:], func(c column) string {
				if d.chance(18) {
					return "NULL"
				}
				return constant(d, c.kind)
			})
			sql += fmt.Sprintf("INSERT INTO t%d (id, a, b, n, f, s, p, t) VALUES (%d, %s);", i, id, commas(values))
		}
	}
	return sql
}

func constant(d dice, k kind) string {
	return d.choose([]string{
		integer: "«0|1|1|2|2|3|4|(-1)»",
		money:   "«0.00|1.00|1.50|2.00|2.25|(-3.10)»",
		double:  "«0|1|2|0.25|2.5|(-1.75)»::float8",
		label:   "'«|a|a|b|ab|B|long enough»'::text",
		truth:   "«true|false»",
		instant: "TIMESTAMP '2024-0«1-31|3-01|3-02» «00:00|12:30»'",
	}[k])
}

// writer draws one query.
type writer struct {
	dice
	names int
	// ctes are the WITH queries in reach, by name.
	ctes []relation
	// closed are the subqueries that can run by themselves.
	closed []string
}

// scope is what an expression may use.
type scope struct {
	own, outer []column
	// depth is how many levels of subqueries may still follow.
	depth int
}

func (s scope) inner() scope { return scope{outer: slices.Concat(s.own, s.outer), depth: s.depth - 1} }

func (w *writer) name(prefix string) string {
	w.names++
	return prefix + strconv.Itoa(w.names)
}

func (w *writer) someKinds() []kind {
	return several(w.dice, 1, 3, func() kind { return pick(w.dice, kinds...) })
}

func query(d dice) trial {
	w := &writer{dice: d}
	s := scope{depth: pick(d, 0, 1, 1, 1, 2, 2)}
	c := trial{about: "a query", parts: func() []trial {
		return each(w.closed, func(sql string) trial { return trial{about: "a query", sql: sql} })
	}}
	switch want := w.someKinds(); {
	case d.chance(6):
		c.about, c.sql, c.ordered, c.inexact = "statistics", w.statistics(s), true, true
	case d.chance(4):
		c.about, c.sql = "a query with a fault or a rarity", d.choose(pick(d, rarities...))
	case d.chance(40):
		c.sql, c.ordered = "("+w.body(s, want)+")"+w.orderAndLimit(len(want)), true
	default:
		c.sql = w.query(s, want)
	}
	return c
}

// query returns a query whose columns have some kinds, and are named c1, c2 and so on.
func (w *writer) query(s scope, want []kind) string {
	sql := w.body(s, want)
	if w.chance(15) {
		sql = "(" + sql + ")" + w.orderAndLimit(len(want))
	}
	if len(s.outer) == 0 && len(w.ctes) == 0 {
		w.closed = append(w.closed, sql)
	}
	return sql
}

func (w *writer) body(s scope, want []kind) string {
	below := scope{outer: s.outer, depth: s.depth - 1}
	switch {
	case s.depth > 0 && w.chance(14):
		return "(" + w.query(below, want) + w.choose(") «UNION|INTERSECT|EXCEPT»«| ALL» (") + w.query(below, want) + ")"
	case s.depth > 0 && w.chance(10):
		return w.with(below, want)
	case w.chance(30):
		return w.grouped(s, want)
	case w.chance(25):
		return w.windowed(s, want)
	}
	from := w.source(&s)
	items := each(want, func(k kind) string { return w.value(s, k, 2) })
	if w.chance(10) {
		// The key is the first column, so that the order settles which row stays.
		return "SELECT * FROM (SELECT DISTINCT ON (1) " + selectList(items) + from + w.orderBy(ordinals(len(want))) + ") AS " + w.name("d")
	}
	return "SELECT " + w.maybe(15, "DISTINCT ") + selectList(items) + from
}

func (w *writer) with(s scope, want []kind) string {
	has, name := w.someKinds(), w.name("w")
	definition := name + w.choose(" AS «||MATERIALIZED |NOT MATERIALIZED »(") + w.query(s, has) + ")"
	if w.chance(35) {
		definition, has = w.recursive(s, name, has)
	}
	w.ctes = append(w.ctes, relation{name, numbered(has)})
	defer func() { w.ctes = w.ctes[:len(w.ctes)-1] }()
	return "SELECT * FROM (WITH " + definition + " SELECT * FROM (" + w.query(s, want) + ") AS q) AS " + w.name("q")
}

// recursive returns a WITH query that ends because it counts its turns, in one more column.
func (w *writer) recursive(s scope, name string, has []kind) (string, []kind) {
	// The two terms must agree in their types, not only their kinds.
	typed := func(items []string) (list []string) {
		for i, k := range has {
			list = append(list, "CAST("+items[i]+" AS "+[]string{"int8", "numeric", "float8", "text", "bool", "timestamp"}[k]+")")
		}
		return list
	}
	start := "SELECT " + commas(typed(texts(numbered(has)))) + ", 0 FROM (" + w.query(s, has) + ") AS q"
	all := append(slices.Clone(has), integer)
	previous := w.alias(name, numbered(all))
	from, turn := previous.sql, previous.columns[len(has)].sql
	if s.own = previous.columns; w.chance(70) {
		other := w.alias(w.choose("t«0|1|2»"), tableColumns)
		s.own = slices.Concat(s.own, other.columns)
		from += w.choose(" «INNER|LEFT» JOIN ") + other.sql + " ON " + other.columns[0].sql + " = " + w.value(s, integer, 0)
	}
	step := "SELECT " + commas(typed(each(has, func(k kind) string { return w.value(s, k, 1) }))) + ", " + turn + " + 1 FROM " + from +
		" WHERE " + turn + w.choose(" < «1|2|3»")
	return "RECURSIVE " + name + " (" + commas(texts(numbered(all))) + ") AS (" + start + w.choose(" UNION«| ALL» ") + step + ")", all
}

func numbered(has []kind) []column {
	columns := make([]column, len(has))
	for i, k := range has {
		columns[i] = column{"c" + strconv.Itoa(i+1), k}
	}
	return columns
}

func selectList(items []string) string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = fmt.Sprintf("%s AS c%d", item, i+1)
	}
	return commas(list)
}

func ordinals(n int) (list []string) {
	for i := range n {
		list = append(list, strconv.Itoa(i+1))
	}
	return list
}

func texts(columns []column) []string { return each(columns, func(c column) string { return c.sql }) }

func (w *writer) orderBy(keys []string) string {
	return " ORDER BY " + commas(each(keys, func(key string) string { return key + w.choose("«|| DESC»«||| NULLS FIRST| NULLS LAST»") }))
}

func (w *writer) orderAndLimit(columns int) string {
	keys := ordinals(columns)
	w.Shuffle(columns, func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	if w.chance(10) {
		return w.orderBy(keys) + w.choose(" FETCH FIRST «1|2|3» ROWS «ONLY|WITH TIES»")
	}
	return w.orderBy(keys) + w.choose("«| LIMIT 0| LIMIT 1| LIMIT 3| LIMIT 5| LIMIT 5| LIMIT ALL»«||| OFFSET 1| OFFSET 3»")
}

// source returns FROM and WHERE, and puts their columns in scope.
func (w *writer) source(s *scope) string {
	r := w.from(*s, pick(w.dice, 0, 0, 0, 1, 1, 2))
	s.own = r.columns
	if w.chance(50) || len(s.outer) > 0 && w.chance(70) {
		return " FROM " + r.sql + " WHERE " + w.condition(*s)
	}
	return " FROM " + r.sql
}

func (w *writer) from(s scope, joins int) relation {
	if joins == 0 {
		return w.item(s)
	}
	onLeft := w.IntN(joins)
	left := w.from(s, onLeft)
	how := w.choose(" «INNER|LEFT|LEFT|RIGHT|FULL» JOIN ")
	var right relation
	if w.chance(20) {
		how = w.choose(" «INNER|LEFT» JOIN LATERAL ")
		right = w.derived(scope{outer: slices.Concat(left.columns, s.outer), depth: s.depth})
	} else {
		right = w.from(s, joins-1-onLeft)
	}
	s.own = slices.Concat(left.columns, right.columns)
	var on string
	switch k := pick(w.dice, left.columns...).kind; {
	case w.chance(8) && !strings.Contains(how, "LATERAL"):
		how = " CROSS JOIN "
	case w.chance(10):
		on = " ON true"
	case w.chance(80) || how == " FULL JOIN ":
		on = " ON " + w.value(scope{own: left.columns}, k, 1) + " = " + w.value(scope{own: right.columns}, k, 0)
		if w.chance(35) {
			on += " AND " + w.value(s, truth, 1)
		}
	default:
		on = " ON " + w.value(s, truth, 2)
	}
	return relation{"(" + left.sql + how + right.sql + on + ")", s.own}
}

func (w *writer) alias(sql string, columns []column) relation {
	name := w.name("r")
	return relation{sql + " AS " + name, each(columns, func(c column) column { return column{name + "." + c.sql, c.kind} })}
}

func (w *writer) item(s scope) relation {
	switch {
	case len(w.ctes) > 0 && w.chance(50):
		cte := pick(w.dice, w.ctes...)
		return w.alias(cte.sql, cte.columns)
	case w.chance(25):
		return w.derived(scope{outer: s.outer, depth: s.depth})
	case w.chance(6):
		return w.alias(w.choose("(t«0|1» AS x «INNER|LEFT|RIGHT|FULL» JOIN (SELECT a, s, b AS z FROM t«1|2») AS y USING (a, s))"),
			append(slices.Clone(tableColumns), column{"z", integer}))
	}
	return w.alias(w.choose("t«0|1|2»"), tableColumns)
}

// derived returns a subquery or a function as an item of FROM.
func (w *writer) derived(s scope) relation {
	has := w.someKinds()
	var sql string
	switch leaves := (scope{outer: s.outer}); {
	case s.depth > 0 && w.chance(75):
		s.depth--
		sql = "(" + w.query(s, has) + ")"
	case w.chance(35):
		sql, has = "generate_series("+w.value(leaves, integer, 0)+" % 3::int8, "+w.choose("«2|3|4»«||, 2»)"), []kind{integer}
	case w.chance(35):
		sql = "unnest(ARRAY[" + commas(several(w.dice, 1, 3, func() string { return w.value(leaves, has[0], 0) })) + "]) WITH ORDINALITY"
		has = []kind{has[0], integer}
	default:
		sql = "(VALUES " + commas(several(w.dice, 1, 3, func() string {
			return "(" + commas(each(has, func(k kind) string { return w.value(leaves, k, 1) })) + ")"
		})) + ")"
	}
	r := w.alias(sql, numbered(has))
	r.sql += " (" + commas(texts(numbered(has))) + ")"
	return r
}
