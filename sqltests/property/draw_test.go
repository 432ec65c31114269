package property

import (
	"fmt"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// dice makes random choices. Each shrinks towards its first alternative.
type dice struct{ t *rapid.T }

var anyNumber = rapid.Uint64()

// below is nearly uniform, where rapid's own ranges favour their ends.
func (d dice) below(n int) int { return int(anyNumber.Draw(d.t, "") % uint64(n)) }

func (d dice) oneIn(n int) bool { return d.below(n) == n-1 }

func pick[T any](d dice, list ...T) T { return list[d.below(len(list))] }

// some draws from lo to hi distinct places below n.
func (d dice) some(n, lo, hi int) []int {
	var places []int
	for want := min(n, lo+d.below(hi-lo+1)); len(places) < want; {
		at := d.below(n)
		for slices.Contains(places, at) {
			at = (at + 1) % n
		}
		places = append(places, at)
	}
	return places
}

// generator draws the queries of a scenario.
type generator struct {
	dice
	*scenario
	aliases int
	// depth is how much more the query in hand may nest.
	depth int
	// untimed is set until the form in hand reads something that has a time.
	untimed bool
	// crowded is set if the log has a burst. Queries then do not nest, or the model
	// would take too long.
	crowded bool
	// named are the CTEs that the query in hand may read.
	named []*term
	// ctes are all those drawn so far, each after those in its body.
	ctes []cte
}

type cte struct{ name, body string }

func (c cte) clause() string { return "WITH " + c.name + " AS (" + c.body + ") " }

// writtenOut puts each CTE where it is read, which is where its streams count for a tie.
func (g *generator) writtenOut(sql string) string {
	for _, c := range slices.Backward(g.ctes) {
		sql = strings.ReplaceAll(strings.ReplaceAll(sql, c.clause(), ""), " "+c.name+" ", " ("+c.body+") ")
	}
	return sql
}

// rule is one way to draw a term. It may return nil, before it has drawn any
// other term, if it does not apply.
type rule struct {
	weight int
	draw   func(*generator) *term
}

// choose draws by one of the rules. The first must always apply, and not nest.
func (g *generator) choose(rules ...rule) *term {
	if g.depth <= 0 {
		return rules[0].draw(g)
	}
	sum := 0
	for _, r := range rules {
		sum += r.weight
	}
	at := g.below(sum)
	for _, r := range rules {
		if at -= r.weight; at < 0 {
			if t := r.draw(g); t != nil {
				return t
			}
			break
		}
	}
	return rules[0].draw(g)
}

// nested draws a part of a query, one level down.
func nested[T any](g *generator, draw func() T) T {
	g.depth--
	defer func() { g.depth++ }()
	return draw()
}

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprintf("a%d", g.aliases)
}

// ordering draws an ORDER BY of at least lo of n columns.
func (g *generator) ordering(n, lo int) ordering {
	return each(g.some(n, lo, n), func(place int) sortKey {
		k := sortKey{place: place, descending: g.oneIn(2)}
		k.nullsFirst = k.descending != g.oneIn(4)
		return k
	})
}

// scope is what an expression may read.
type scope []*expression

// scopeOf returns the columns of a term, which start at a place in the row.
func scopeOf(t *term, start int) (s scope) {
	for i, c := range t.columns {
		if !c.hidden && c.bound == nil {
			e := reference(c.name, c.kind, start+i)
			e.stored = c.stored
			s = append(s, e)
		}
	}
	return s
}

func (s scope) of(kinds ...kind) scope {
	return only(s, func(e *expression) bool { return len(kinds) == 0 || slices.Contains(kinds, e.kind) })
}

var constants = map[kind][]value{
	integer: {int64(1), int64(0), int64(2), int64(3)}, text: {"a", "b"}, float: {0.25, 1.0}, boolean: {true, false},
}

// leaf draws a column of a kind, or a constant if there is none.
func (g *generator) leaf(s scope, k kind) *expression {
	if columns := s.of(k); len(columns) > 0 {
		return pick(g.dice, columns...)
	}
	if k == timestamp {
		return &expression{sql: "NULL::" + g.timeType(), kind: k, eval: func(*run, []value) value { return nil }}
	}
	return constant(k, pick(g.dice, constants[k]...))
}

// value draws an expression of a kind.
func (g *generator) value(s scope, k kind) *expression {
	switch n := g.below(12); {
	case k == boolean && len(s) > 0 && (n > 5 || len(s.of(k)) == 0):
		return g.condition(s)
	case n == 11 && len(s) > 0:
		return caseWhen(g.test(s), g.leaf(s, k), g.leaf(pick(g.dice, s, nil), k))
	case n == 10:
		return coalesce(g.leaf(s, k), g.leaf(pick(g.dice, nil, s), k))
	case n >= 8 && k == integer:
		return arithmetic(pick(g.dice, "+", "-"), g.leaf(s, k), g.leaf(pick(g.dice, nil, s), k))
	}
	return g.leaf(s, k)
}

// anyValue draws an expression of the kind of some column.
func (g *generator) anyValue(s scope) *expression {
	if g.oneIn(12) {
		return g.value(s, boolean)
	}
	return g.value(s, pick(g.dice, s...).kind)
}

// fallible draws a division that may be by zero.
func (g *generator) fallible(s scope) *expression {
	g.fails = true
	divisor := g.leaf(s, integer)
	if len(s.of(integer)) == 0 {
		divisor = constant(integer, int64(2))
	}
	return arithmetic(pick(g.dice, "/", "%"), constant(integer, int64(7)), divisor)
}

func (g *generator) test(s scope) *expression {
	a := pick(g.dice, s...)
	switch n := g.below(8); {
	case n == 7:
		return isNull(a)
	case n == 6 || a.kind == timestamp && len(s.of(timestamp)) == 1:
		return not(isNull(a))
	case n == 5 || a.kind == timestamp:
		return comparison(pick(g.dice, comparisons...), a, g.leaf(s, a.kind))
	}
	return comparison(pick(g.dice, ">=", "<>", "<=", "=", "<", ">"), a, g.leaf(nil, a.kind))
}

func (g *generator) condition(s scope) *expression {
	switch g.below(8) {
	case 5:
		return or(g.test(s), g.test(s))
	case 6:
		return and(g.test(s), g.test(s))
	case 7:
		return not(g.test(s))
	}
	return g.test(s)
}

// link draws a condition that reads both sides, most often an equality.
func (g *generator) link(left, right scope) *expression {
	shared := only(left, func(e *expression) bool { return len(right.of(e.kind)) > 0 })
	if len(shared) == 0 {
		return g.condition(slices.Concat(left, right))
	}
	if common := scope(shared).of(integer, text); len(common) > 0 && !g.oneIn(4) {
		shared = common
	}
	a := pick(g.dice, shared...)
	b := g.value(right, a.kind)
	switch g.below(10) {
	case 5:
		return notDistinct(a, b)
	case 6:
		return comparison(pick(g.dice, comparisons...), a, b)
	case 7:
		return and(comparison("=", a, b), g.condition(slices.Concat(left, right)))
	case 8:
		return and(comparison("=", b, a), g.link(left, right))
	case 9:
		return or(comparison("=", a, b), g.test(slices.Concat(left, right)))
	}
	return comparison("=", a, b)
}
