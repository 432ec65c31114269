package differential

import (
	"slices"
	"strings"
)

// operations has, for each kind, expressions that cannot fail. A hole is the letter of a kind.
var operations = [][]string{
	integer: {"(‹i› «+|-» ‹i›)", "(‹i› «%|/» «2|3»)", "abs(‹i›)", "length(‹l›)", "‹b›::int", "floor(‹m›)::int", "extract(day FROM ‹t›)::int"},
	money:   {"(‹m› «+|-» ‹m›)", "(‹m› * 2)", "round(‹i›, 2)"},
	double:  {"(‹d› «+|-» ‹d›)", "‹i›::float8"},
	label:   {"(‹l› || ‹l›)", "«upper|lower»(‹l›)", "left(‹l›, 1)", "‹i›::text", "concat(‹l›, ‹i›)"},
	truth: {
		"(‹i› «=|=|<>|<|<=|>|>=» ‹i›)", "(‹i› «=|<|>» ‹i›)", "(‹x› «=|<>|<|>=» ‹x›)", "(‹i› «=|<» «‹m›|‹d›»)", "(‹b› «AND|OR» ‹b›)", "(‹b› «AND|OR» ‹b›)",
		"(NOT ‹b›)", "(‹x› IS «|NOT »NULL)", "(‹x› IS «|NOT »DISTINCT FROM ‹x›)", "(‹b› IS «|NOT »«TRUE|FALSE»)", "(‹i› BETWEEN ‹i› AND ‹i›)",
		"(‹i› «|NOT »IN (1, 2, ‹i›))", "(‹l› LIKE '«a%|%b|_»')",
	},
	instant: {"(‹t› «+|-» INTERVAL '«1 day|1 month»')", "date_trunc('«day|month»', ‹t›)"},
}

var conditionals = []string{"coalesce(‹=›, ‹=›)", "nullif(‹=›, ‹=›)", "«greatest|least»(‹=›, ‹=›)", "CASE WHEN ‹b› THEN ‹=›«| ELSE ‹=›» END"}

// fill writes a template out. ‹=› is of kind k, and ‹x› of one kind throughout.
func (w *writer) fill(template string, k kind, operand func(kind) string) string {
	x := pick(w.dice, kinds...)
	return holePattern.ReplaceAllStringFunc(w.choose(template), func(hole string) string {
		return operand([]kind{integer, money, double, label, truth, instant, k, x}[strings.Index("imdlbt=x", strings.Trim(hole, "‹›"))])
	})
}

// value returns an expression of a kind, with operators up to some levels deep.
func (w *writer) value(s scope, k kind, levels int) string {
	switch {
	case levels > 0 && s.depth > 0 && (w.chance(8) || k == truth && w.chance(25)):
		return w.subquery(s, k)
	case levels > 0 && (w.chance(30) || k == truth && w.chance(85)):
		templates := operations[k]
		if w.chance(20) {
			templates = conditionals
		}
		return w.fill(pick(w.dice, templates...), k, func(k kind) string { return w.value(s, k, levels-1) })
	}
	columns := s.own
	if len(columns) == 0 || len(s.outer) > 0 && w.chance(20) {
		columns = s.outer
	}
	if columns = ofKind(columns, k); len(columns) == 0 || w.chance(10) {
		return constant(w.dice, k)
	}
	return pick(w.dice, columns...).sql
}

func ofKind(columns []column, k kind) []column {
	return slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k })
}

// condition returns a WHERE clause's expression, which in a subquery is often correlated.
func (w *writer) condition(s scope) string {
	if len(s.outer) == 0 || w.chance(30) {
		return w.value(s, truth, 2)
	}
	outer := pick(w.dice, s.outer...)
	sql := w.value(scope{own: s.own}, outer.kind, 0) + w.choose(" «=|=|=|<|>=|<>|IS NOT DISTINCT FROM» ") + outer.sql
	if w.chance(30) {
		sql += w.choose(" «AND|AND|OR» ") + w.value(s, truth, 1)
	}
	return sql
}

func (w *writer) subquery(s scope, k kind) string {
	inner := s.inner()
	operand := func(k kind) string { return w.value(s, k, 0) }
	switch x := pick(w.dice, kinds...); {
	case k == truth && w.chance(35):
		return "(" + w.maybe(40, "NOT ") + "EXISTS (" + w.query(inner, w.someKinds()) + "))"
	case k == truth && w.chance(20):
		return "((" + operand(x) + ", " + operand(integer) + w.choose(") «IN|NOT IN|< ANY» (") + w.query(inner, []kind{x, integer}) + "))"
	case k == truth:
		return "(" + operand(x) + w.choose(" «IN|IN|NOT IN|NOT IN|< ANY|>= ALL|<> ANY|= ALL» (") + w.query(inner, []kind{x}) + "))"
	case k == label && w.chance(25):
		return "ARRAY((" + w.body(inner, []kind{x}) + ")" + w.orderBy([]string{"1"}) + ")::text"
	case w.chance(40):
		return "((" + w.body(inner, []kind{k}) + ")" + w.orderBy([]string{"1"}) + " LIMIT 1)"
	}
	from := w.source(&inner)
	return "(SELECT " + w.aggregate(inner, k, "") + from + ")"
}

// aggregates has the calls that give each kind. ‹o› sorts by the argument, and ‹f› is the place of FILTER and OVER.
var aggregates = [][]string{
	integer: {"count(*)‹f›", "count(‹u›‹x›)‹f›", "(sum(‹u›‹i›)‹f› % 1000)::int", "«min|max|bit_or|bit_and»(‹i›)‹f›"},
	money:   {"«sum|min|max»(‹u›‹m›)‹f›", "round(«avg|stddev|var_pop»(‹u›«‹i›|‹m›»)‹f›, 2)"},
	double:  {"«sum|min|max»(‹u›‹d›)‹f›"},
	label:   {"«min|max»(‹l›)‹f›"},
	truth:   {"«bool_and|bool_or|every»(‹b›)‹f›"},
	instant: {"«min|max»(‹t›)‹f›"},
}

// aggregate returns a call that belongs to the query of s, or with over a window function.
func (w *writer) aggregate(s scope, k kind, over string) string {
	// A call that read only outer columns would belong to the outer query.
	own := scope{own: s.own}
	operand := func(k kind) string { return w.value(own, k, 1) }
	filter, distinct := w.maybe(20, " FILTER (WHERE "+w.value(own, truth, 1)+")"), ""
	if over == "" {
		distinct = w.maybe(25, "DISTINCT ")
		switch arg := pick(w.dice, s.own...); {
		case k == label && w.chance(60):
			call := w.choose("«array_agg|json_agg|jsonb_agg»(") + distinct + arg.sql
			if arg.kind == label {
				call = "string_agg(" + distinct + arg.sql + ", ','"
			}
			return "left(" + call + w.orderBy([]string{arg.sql}) + ")" + filter + "::text, 200)"
		case k == integer && w.chance(8):
			return w.choose("(«rank|dense_rank|percent_rank|cume_dist»(") + pick(w.dice, "NULL", constant(w.dice, arg.kind), constant(w.dice, arg.kind)) +
				") WITHIN GROUP (" + w.orderBy([]string{arg.sql}) + ")" + filter + " * 100)::int"
		case arg.kind == k && w.chance(20):
			return w.choose("«mode()|percentile_disc(0.5)|percentile_disc(0.2)» WITHIN GROUP (ORDER BY "+arg.sql+"«| DESC»)") + filter
		}
	}
	return w.fill(strings.NewReplacer("‹f›", filter+over, "‹u›", distinct).Replace(pick(w.dice, aggregates[k]...)), k, operand)
}

func (w *writer) grouped(s scope, want []kind) string {
	from := w.source(&s)
	keys := several(w.dice, 0, 3, func() column {
		key := pick(w.dice, s.own...)
		if key.kind == integer && w.chance(25) {
			key.sql = "(" + key.sql + " % 2)"
		}
		return key
	})
	// A subquery can read a grouped column, but not a grouped expression.
	after := scope{own: slices.Clone(keys), outer: s.outer}
	if !strings.Contains(commas(texts(keys)), "%") {
		after.depth = s.depth
	}
	item := func(k kind) string {
		switch {
		case k == integer && len(keys) > 0 && w.chance(12):
			return "grouping(" + commas(texts(keys[w.IntN(len(keys)):])) + ")"
		case len(ofKind(keys, k)) > 0 && w.chance(60):
			return w.value(after, k, 1)
		case k == integer && w.chance(10):
			return "rank() OVER (ORDER BY " + w.aggregate(s, integer, "") + ")"
		}
		return w.aggregate(s, k, "")
	}
	sql := "SELECT " + selectList(each(want, item)) + from + w.groupBy(texts(keys))
	if w.chance(25) {
		sql += " HAVING " + w.aggregate(s, integer, "") + w.choose(" «>|<=|<>» ") + w.value(after, integer, 1)
	}
	return sql
}

func (w *writer) groupBy(keys []string) string {
	switch all := commas(keys); {
	case len(keys) == 0:
		return w.maybe(20, " GROUP BY ()")
	case w.chance(60):
		return " GROUP BY " + all
	case w.chance(50):
		return w.choose(" GROUP BY «||DISTINCT »«|"+keys[0]+", »«ROLLUP|CUBE» (") + all + ")"
	default:
		sets := several(w.dice, 1, 3, func() string { return "(" + commas(keys[w.IntN(len(keys)+1):]) + ")" })
		return " GROUP BY GROUPING SETS ((" + all + "), " + commas(sets) + ")"
	}
}

// windowed returns a query whose window functions either treat peers alike, or
// share one order in which only equal rows are peers.
func (w *writer) windowed(s scope, want []kind) string {
	from := w.source(&s)
	own := scope{own: s.own}
	some := func(low int) []string {
		return texts(several(w.dice, low, 2, func() column { return pick(w.dice, s.own...) }))
	}
	partition := func() string { return w.maybe(60, "PARTITION BY "+commas(some(1))) }
	total := w.chance(50)
	if total {
		from += " WINDOW win AS (" + partition() + w.orderBy(append(some(0), texts(s.own)...)) + ")"
	}
	item := func(k kind) string {
		var over string
		switch key := pick(w.dice, s.own...); {
		case w.chance(25):
			return w.value(own, k, 0)
		case total:
			over = " OVER (win" + w.maybe(70, w.frame("ROWS", "«0|1|2|5»")) + ")"
		case w.chance(20):
			over = " OVER (" + partition() + ")"
		case w.chance(40) && offsets[key.kind] != "":
			over = " OVER (" + partition() + w.orderBy([]string{key.sql}) + w.frame("RANGE", offsets[key.kind]) + ")"
		default:
			over = " OVER (" + partition() + w.orderBy(some(1)) + w.maybe(50, w.frame("GROUPS", "«0|1|2»")) + ")"
		}
		return w.windowCall(own, k, over, total)
	}
	return "SELECT " + selectList(each(want, item)) + from
}

var offsets = map[kind]string{integer: "«0|1|2»", money: "«0.5|1»", double: "«0.25|2»", instant: "INTERVAL '«12 hours|1 day|1 month»'"}

// orderedCalls need an order in which only equal rows are peers. rankingCalls have the integers first, then the texts.
var (
	orderedCalls = []string{
		"«lag|lead»(‹=›«|, 2|, -1|, 0|, 1, ‹=›|, (‹i› % 3)::int»)‹f›", "«first_value|last_value»(‹=›)‹f›", "nth_value(‹=›, «1|2|3»)‹f›",
	}
	rankingCalls = []string{"row_number()‹f›", "ntile(«1|2|3|20»)‹f›", "«rank|dense_rank»()‹f›", "«percent_rank|cume_dist»()‹f›::text"}
)

func (w *writer) windowCall(s scope, k kind, over string, total bool) string {
	var templates []string
	if total {
		templates = slices.Clip(orderedCalls)
	}
	switch {
	case k == integer && total:
		templates = append(templates, rankingCalls[:2]...)
	case k == integer:
		templates = rankingCalls[2:3]
	case k == label && total && !strings.Contains(over, "UNBOUNDED") && strings.Contains(over, "ROWS"): // Or it could take gigabytes.
		templates = append(templates, "left(«string_agg(‹l›, '-')|array_agg(‹x›)»‹f›::text, 200)")
	case k == label:
		templates = append(templates, rankingCalls[3])
	}
	if templates == nil || w.chance(40) {
		return w.aggregate(s, k, over)
	}
	return w.fill(strings.Replace(pick(w.dice, templates...), "‹f›", over, 1), k, func(k kind) string { return w.value(s, k, 0) })
}

func (w *writer) frame(mode, offset string) string {
	bounds := []string{"UNBOUNDED PRECEDING", offset + " PRECEDING", "CURRENT ROW", offset + " FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := w.IntN(4)
	return w.choose(" " + mode + " BETWEEN " + bounds[start] + " AND " + bounds[w.between(max(start, 1), 4)] +
		"«||||| EXCLUDE CURRENT ROW| EXCLUDE GROUP| EXCLUDE TIES»")
}

// statistics returns a query whose floats are compared within the tolerance.
func (w *writer) statistics(s scope) string {
	from := w.source(&s)
	own := scope{own: s.own}
	call := w.fill(pick(w.dice,
		"«avg|var_pop|var_samp|stddev_pop|stddev_samp»(«‹d›|‹i›|‹m›»)",
		"«corr|covar_pop|covar_samp|regr_slope|regr_intercept|regr_r2|regr_sxy|regr_count»(‹d›, ‹i›)",
		"percentile_cont(«0.5|0.1|0.75») WITHIN GROUP (ORDER BY «‹d›|‹i›»)"), double, func(k kind) string { return w.value(own, k, 0) })
	return "SELECT " + pick(w.dice, s.own...).sql + ", " + call + from + " GROUP BY 1 ORDER BY 1"
}

// rarities are queries that are wrong whatever the plan, or of a shape that the writer does not make.
var rarities = strings.Split(`SELECT «a|id|a + 1|t0.*», count(*) FROM t0 GROUP BY «id|a|b|3|a + 1»
SELECT «a|x.a|t0.a|z|y.z|x.*» FROM t0 AS x «, t1|JOIN t1 USING (a)|NATURAL JOIN t1|, t1 AS x|JOIN t1 USING (z)|NATURAL FULL JOIN t2»
SELECT a FROM t0 WHERE «sum(a) > 1|rank() OVER () = 1|a|s|generate_series(1, 2) = 1|a IN (SELECT a, b FROM t1)|s = 1»
SELECT «sum(sum(a))|sum(sum(a)) OVER ()|sum(rank() OVER ())|rank()|abs(a) OVER ()|count(DISTINCT a) OVER ()|grouping(a)|sum(s)» FROM t0
SELECT «a|a, b|s|NULL|'1'|n|f» FROM t0 «UNION|EXCEPT ALL» SELECT «a|s|n|NULL|t» FROM t1
SELECT DISTINCT «a|ON (a) a|ON (b) b» FROM t0 ORDER BY «a|b|2|0|-a|'a'»
SELECT a FROM t0 ORDER BY a «LIMIT -1|OFFSET -1|LIMIT NULL|LIMIT a|LIMIT 1.6|LIMIT '2'|LIMIT (SELECT 2)|LIMIT true|USING >»
SELECT (SELECT «g|g, g» FROM generate_series(1, «0|1|2») AS g)
SELECT sum(g) OVER (ORDER BY «g|g, g|g::text» «ROWS|RANGE|GROUPS» «-1|1|NULL|g|1.5» «PRECEDING|FOLLOWING») FROM generate_series(1, 3) AS g
SELECT «ntile(0)|nth_value(g, 0)|ntile(NULL)|lag(g, NULL)|lag(g, 1, 0.5)» OVER (ORDER BY g) FROM generate_series(1, 3) AS g
SELECT id, generate_series(1, a), «unnest(ARRAY[b, 7])|generate_series(1, generate_series(1, 2))|1 + generate_series(b, 2)» FROM t«0|1»
SELECT * FROM «ROWS FROM (generate_series(1, 3), unnest(ARRAY['a']))|unnest(ARRAY[1, 2], ARRAY['a'])|abs(-1)|coalesce(1, 2)»«| WITH ORDINALITY»
SELECT «x|(x).a|to_json(x)|row_to_json(x)|to_jsonb(x)|x IS NULL|x::text|(x).*» FROM (SELECT a, s, t FROM t«0|1») AS x
SELECT id, (SELECT «max(x.a)|max(x.a + y.a)|count(x.a)» FROM t1 AS y «LIMIT 1|WHERE y.id = 0») FROM t0 AS x«| GROUP BY id»
SELECT * FROM «json|jsonb»_to_record«('{"a": 1, "b": [1, 2], "c": "x"}')|set('[{"a": 1}, {"b": null, "c": {}}]')» AS r (a «int|text|bool», b «int[]|jsonb», c text)
SELECT a AS b, b AS a FROM t0 «GROUP BY a, b|GROUP BY a|WHERE a > b|GROUP BY 1, 2 HAVING a > 1»
SELECT * FROM t0, «|LATERAL »(SELECT t0.a) AS x«| (p)| (p, q)»
WITH RECURSIVE r (g) AS (SELECT 1 «UNION|UNION ALL» SELECT «g + 1|g % 3 + 1|g + 0.5|g, g|max(g)|'2'» FROM r) SELECT * FROM r LIMIT 5
WITH RECURSIVE r (g) AS («SELECT 1 UNION |SELECT 1 EXCEPT |»SELECT g FROM «r|r, r AS q (h)|t0 LEFT JOIN r ON a = g|(SELECT (TABLE r) AS g) AS q») TABLE r
«TABLE t0|VALUES (1, 'a'), (2.5, NULL)|VALUES (1), ('a')|VALUES (1), (1, 2)|SELECT FROM t1|SELECT *|SELECT count(*) HAVING false»`, "\n")
