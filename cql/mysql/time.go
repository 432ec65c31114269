package mysql

import (
	"slices"
	"strings"
	"time"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/freshet-sql/freshet/cql"
)

// temporal converts the functions that take a unit or a format, and gives nil for others.
func (r *reader) temporal(name string, args []ast.ExprNode) cql.Expr {
	unit := ast.TimeUnitInvalid
	args = slices.DeleteFunc(slices.Clone(args), func(arg ast.ExprNode) bool {
		u, ok := arg.(*ast.TimeUnitExpr)
		if ok {
			unit = u.Unit
		}
		return ok
	})
	switch n := len(args); {
	case name == "date_format" && n == 2:
		return r.dateFormat(r.value(args[0]), args[1])
	case name == "from_unixtime" && n == 2:
		return r.dateFormat(r.templated(name, r.value(args[0])), args[1])
	case name == "str_to_date" && n == 2:
		picture := r.picture(args[1])
		parsed := r.call("to_timestamp", r.value(args[0]), r.str(picture))
		if strings.Contains(picture, "HH") {
			return r.cast(parsed, "timestamp")
		}
		return r.cast(parsed, "date")
	case unit == ast.TimeUnitInvalid:
		return nil
	case name == "extract":
		e := r.templated(strings.ToLower(unit.String()), r.value(args[0]))
		r.refuse(e == nil, "EXTRACT of "+unit.String(), "Extract each field by itself.")
		return e
	case name == "timestampdiff":
		return r.difference(r.value(args[0]), r.value(args[1]), unit)
	case name == "timestampadd":
		return r.shift(r.value(args[1]), r.interval(r.value(args[0]), unit), unit)
	case name == "date_sub":
		return r.shift(r.value(args[0]), r.expand("- $1", r.interval(r.value(args[1]), unit)), unit)
	}
	return r.shift(r.value(args[0]), r.interval(r.value(args[1]), unit), unit)
}

var months = map[ast.TimeUnitType]int64{ast.TimeUnitMonth: 1, ast.TimeUnitQuarter: 3, ast.TimeUnitYear: 12}

// interval converts INTERVAL amount unit. Only seconds may have a fraction.
func (r *reader) interval(amount cql.Expr, unit ast.TimeUnitType) cql.Expr {
	first, last, compound := strings.Cut(strings.ToLower(unit.String()), "_")
	switch {
	case compound:
		l, ok := amount.(*cql.Literal)
		r.refuse(!ok || last == "microsecond", "this interval in "+unit.String(), "Add an interval for each unit.")
		return r.compoundInterval(l.Text, first, last)
	case months[unit] != 0:
		return r.expand("round(mysql.number($1)::numeric) * $2 * interval '1 month'", amount, r.integer(months[unit]))
	case unit == ast.TimeUnitSecond:
		return r.expand("mysql.number($1) * interval '1 second'", amount)
	}
	return r.expand("round(mysql.number($1)::numeric) * interval '1 "+first+"'", amount)
}

// compoundInterval reads the numbers of '1 02:30' DAY_MINUTE, which end at the last unit.
func (r *reader) compoundInterval(text, first, last string) cql.Expr {
	units := []string{"year", "month", "day", "hour", "minute", "second"}
	units = units[slices.Index(units, first) : slices.Index(units, last)+1]
	numbers := strings.FieldsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
	r.refuse(len(numbers) > len(units), "an interval with more numbers than units", "Name a wider range of units.")
	for i := range numbers {
		if numbers[i] += " " + units[len(units)-len(numbers)+i]; strings.HasPrefix(text, "-") {
			numbers[i] = "-" + numbers[i]
		}
	}
	return r.cast(r.str(strings.Join(numbers, " ")), "interval")
}

// shift adds an interval. A date stays one, if the unit is whole days.
func (r *reader) shift(at, by cql.Expr, unit ast.TimeUnitType) cql.Expr {
	if months[unit] == 0 && unit != ast.TimeUnitDay && unit != ast.TimeUnitWeek && unit != ast.TimeUnitYearMonth {
		return r.expand("mysql.moment($1) + $2", at, by)
	}
	if l, ok := at.(*cql.Literal); ok && l.Kind == cql.StringLiteral && len(l.Text) <= len(time.DateOnly) {
		at = r.cast(at, "date")
	}
	return r.typed("add_days", at, by)
}

// difference counts the whole units from one time to another.
func (r *reader) difference(from, to cql.Expr, unit ast.TimeUnitType) cql.Expr {
	from, to = r.cast(from, "timestamp"), r.cast(to, "timestamp")
	if months[unit] != 0 {
		return r.expand("(12 * extract(year FROM $1) + extract(month FROM $1))::int8 / $2", r.call("age", to, from), r.integer(months[unit]))
	}
	return r.expand("div(extract(epoch FROM $2 - $1), extract(epoch FROM $3))::int8", from, to, r.interval(r.integer(1), unit))
}

func (r *reader) dateFormat(at cql.Expr, format ast.ExprNode) cql.Expr {
	return r.call("to_char", r.cast(at, "timestamp"), r.str(r.picture(format)))
}

// pictures has the pattern of to_char for each letter of a date format.
var pictures = map[rune]string{
	'Y': "YYYY", 'y': "YY", 'm': "MM", 'c': "FMMM", 'M': "FMMonth", 'b': "Mon", 'd': "DD", 'e': "FMDD", 'D': "FMDDth", 'j': "DDD",
	'W': "FMDay", 'a': "Dy", 'H': "HH24", 'k': "FMHH24", 'h': "HH12", 'I': "HH12", 'l': "FMHH12", 'i': "MI", 's': "SS", 'S': "SS",
	'f': "US", 'p': "AM", 'T': "HH24:MI:SS", 'r': "HH12:MI:SS AM", 'v': "IW", 'x': "IYYY",
}

func (r *reader) picture(format ast.ExprNode) string {
	var out strings.Builder
	escaped, field := false, false
	for _, c := range r.constant(format, "a date format") {
		if !escaped && c == '%' {
			escaped = true
			continue
		}
		r.refuse(escaped && strings.ContainsRune("UuVXw", c), "%"+string(c)+" in a date format", "Use WEEK() or DAYOFWEEK().")
		isField := escaped && pictures[c] != ""
		switch {
		case isField && field && strings.HasSuffix(out.String(), pictures[c][:1]):
			out.WriteString(`""` + pictures[c]) // the two would read as another pattern
		case isField:
			out.WriteString(pictures[c])
		case strings.ContainsRune(" -/:", c):
			out.WriteRune(c)
		default:
			out.WriteString(`"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`).Replace(string(c)) + `"`)
		}
		escaped, field = false, isField
	}
	return out.String()
}
