package differential

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// unrepeatable are the overloads whose value is the server's, the session's or
// chance's. Only their types are compared. The functions that describe the catalog
// are not tried here at all.
var unrepeatable = strings.Fields(`now() clock_timestamp() statement_timestamp() transaction_timestamp() age(timestamp)
	age(timestamptz) random() setseed(float8) gen_random_uuid() version() current_user() session_user() current_schema()
	current_schemas(bool) current_setting(text,bool) set_config(text,text,bool) pg_backend_pid() pg_sleep(float8)`)

// ownOverloads are those that PostgreSQL 15 lacks, of a name that it has.
var ownOverloads = strings.Fields(`random(int4,int4) random(int8,int8) min(bool) max(bool) min(bytea) max(bytea) min(uuid) max(uuid)
	min(jsonb) max(jsonb) min(record) max(record) min(oid) max(oid)`)

// transcendental functions of floats are compared within the tolerance, so nothing is computed from them.
var transcendental = strings.Fields(`exp ln log log10 pow power ^ cbrt ||/ sin cos tan cot asin acos atan atan2 sind cosd tand cotd
	asind acosd atand atan2d sinh cosh tanh asinh acosh atanh`)

// floatAggregates are exact in Freshet and rounded at each row in PostgreSQL. They
// get well-conditioned data, and are compared within the tolerance.
var floatAggregates = strings.Fields(`sum avg var_pop var_samp variance stddev stddev_pop stddev_samp corr covar_pop covar_samp
	regr_avgx regr_avgy regr_sxx regr_syy regr_sxy regr_slope regr_intercept regr_r2`)

// The generator also keeps away from two things. Arguments that size a result, such
// as the count of repeat, stay small (see flavour.bounded), since Freshet's values end
// at 128 MiB and PostgreSQL's at 1 GB. And a query has nothing whose answer would
// depend on the plan: see the top of query_test.go.

func (a answer) failed(code, text string) bool {
	return a.failure != nil && a.failure.Code == code && strings.Contains(a.failure.Message, text)
}

// unanswered returns the reason why PostgreSQL's answer is none to compare with, if it is none.
func unanswered(want answer) string {
	switch {
	case want.failed("57014", ""):
		return "PostgreSQL ran out of time"
	case want.failed("XX000", ""):
		return "PostgreSQL had an internal error: " + want.failure.Message
	case want.failed("0A000", "FULL JOIN is only supported with"):
		return "the dialect has FULL JOIN on any condition, and PostgreSQL only on one that it can hash or merge"
	}
	return ""
}

// excuse returns the reason why a difference is allowed, if it is.
func excuse(o outcome) string {
	switch got, want := o.got, o.want; {
	case got.failed("0A000", "more than one dimension") || got.failed("0A000", "first subscript is not 1"):
		return "the dialect's arrays have one dimension, which starts at 1"
	case want.failed("42725", "(unknown)") && slices.Contains([]string{"trunc", "age", "bit_count", "unnest", "@@"}, o.about),
		want.failed("42725", "unknown @@"), want.failed("42725", "unknown ?| unknown"), want.failed("42725", "unknown @> ") && got.failed("42883", ""),
		want.failed("42725", " <@ unknown") && got.failed("42883", ""):
		return "the dialect has no macaddr, xid, bit, tsvector, point or range, whose overloads make a bare literal ambiguous in PostgreSQL"
	case got.failed("42883", "function timezone(") && got.failed("42883", ", time without time zone)"):
		return "the dialect has no timetz, which a time in a zone would be"
	case strings.Contains(o.sql, `COLLATE "C"`) && strings.ContainsFunc(o.sql, func(c rune) bool { return c > unicode.MaxASCII }) &&
		got.failure == nil && want.failure == nil && got.header() == want.header():
		return `the dialect has one collation, so COLLATE "C" does not confine letters to ASCII`
	case o.about == "jsonb_set_lax" && strings.Contains(o.sql, "use_json_null") && len(want.rows) > 1 && strings.Contains(o.sql, "NULL"):
		return "PostgreSQL 15 keeps use_json_null's replacement for the rows that follow"
	case got.failed("42883", "json[]") || got.failed("42883", "equality operator for type json") && strings.HasPrefix(o.about, "array_"),
		got.failed("42883", "comparison function for type json"), got.failed("42883", "ordering operator for type json") && want.failure != nil:
		return "json cannot be compared, which Freshet says at once and PostgreSQL only if its plan comes to it"
	case got.failed("22008", "") && strings.HasPrefix(o.about, "make_interval") || got.failed("22023", "time zone offset is out of range"),
		o.about == "right" && strings.Contains(o.sql, "-2147483648"),
		o.about == "to_char" && strings.Contains(o.sql, "'99V99'") && strings.Contains(got.String(), "####") && want.failure == nil,
		o.about == "width_bucket" && strings.Contains(want.String(), "-2147483648"):
		return "PostgreSQL 15 overflows unnoticed in make_interval, right, to_char's V, width_bucket and an interval as a time zone"
	case got.failed("22007", "for an interval value") && want.failure == nil && isoFields.MatchString(o.sql):
		return "PostgreSQL gives an interval the Julian day and the ISO week of a date about the year 0"
	case got.failed("22008", "") && o.about == "age" && want.failure == nil:
		return "PostgreSQL 15 takes infinity in age for a date in the year 294277"
	case (strings.Contains(o.sql, "CASE") || strings.Contains(o.sql, "coalesce")) && agreeButForModifiers(o):
		return "PostgreSQL's planner gives CASE or COALESCE the type modifier of a branch, if it finds that one certain"
	case tiesBesideFrame.MatchString(o.sql) && got.failure == nil && want.failure == nil && got.header() == want.header():
		return "under EXCLUDE TIES, PostgreSQL 15's nth_value and its like pick the current row even if it is outside the frame"
	case want.failed("42803", "subquery uses ungrouped column") && got.failure == nil && strings.Contains(o.sql, "USING (a, s)"):
		return "PostgreSQL 15 forgets, within a subquery, that a merged column of JOIN … USING is grouped"
	}
	return ""
}

// agreeButForModifiers reports whether only PostgreSQL's further type modifiers differ.
func agreeButForModifiers(o outcome) bool {
	o.want.columns = slices.Clone(o.want.columns)
	for i := range min(len(o.got.columns), len(o.want.columns)) {
		if o.got.columns[i].TypeModifier < 0 {
			o.want.columns[i].TypeModifier = -1
		}
	}
	return o.agree(o.got, o.want)
}

func conditional(about string) bool {
	return strings.HasPrefix(about, "CASE") || strings.Contains(about, "coalesce")
}

const evaluationOrder = "an operand fails alike on both, and whether it is reached, or reached first, depends on PostgreSQL's plan"

// dependsOnOrder reports whether a difference is only in reaching an operand that fails by itself.
// CASE and COALESCE promise an order, so they are held to it.
func dependsOnOrder(whole, operand outcome) bool {
	failure := operand.want.failure
	return failure != nil && (!conditional(whole.about) || whole.got.failure != nil && whole.want.failure != nil) &&
		(whole.got.failed(failure.Code, "") || whole.want.failed(failure.Code, ""))
}

var (
	isoFields       = regexp.MustCompile(`J|I[YWD]`)
	tiesBesideFrame = regexp.MustCompile(`_value\([^()]*\) OVER \(win ROWS BETWEEN (\d FOLLOWING AND \w+ \w+|\w+ \w+ AND \d PRECEDING) EXCLUDE TIES`)
)
