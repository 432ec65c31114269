package property

import (
	"fmt"
	"slices"
	"strings"
)

// expression is a scalar's SQL, and what it means for a row.
type expression struct {
	sql    string
	kind   kind
	stored bool // as in column
	eval   func(r *run, values []value) value
}

func evalAll(r *run, list []*expression, values []value) []value {
	return each(list, func(e *expression) value { return e.eval(r, values) })
}

func reference(sql string, k kind, place int) *expression {
	return &expression{sql: sql, kind: k, eval: func(_ *run, values []value) value { return values[place] }}
}

func constant(k kind, v value) *expression {
	sql := literal(v) + []string{integer: "", text: "::text", float: "::float8", boolean: "::boolean"}[k]
	return &expression{sql: sql, kind: k, eval: func(*run, []value) value { return v }}
}

// call is a function that fails if an argument does.
func call(format string, k kind, f func(args []value) value, args ...*expression) *expression {
	return &expression{
		sql: fmt.Sprintf(format, each(args, func(e *expression) any { return e.sql })...), kind: k,
		eval: func(r *run, values []value) value {
			if given := evalAll(r, args, values); !slices.Contains(given, value(failure{})) {
				return f(given)
			}
			return failure{}
		},
	}
}

func strict(f func(a, b value) value) func([]value) value {
	return func(args []value) value {
		if args[0] == nil || args[1] == nil {
			return nil
		}
		return f(args[0], args[1])
	}
}

func arithmetic(operator string, a, b *expression) *expression {
	return call("(%s "+strings.ReplaceAll(operator, "%", "%%")+" %s)", integer, strict(func(a, b value) value {
		x, y := a.(int64), b.(int64)
		switch {
		case operator == "+":
			return x + y
		case operator == "-":
			return x - y
		case y == 0:
			return failure{}
		case operator == "/":
			return x / y
		}
		return x % y
	}), a, b)
}

var comparisons = []string{"=", "<", ">=", "<>", ">", "<="}

func holds(operator string) func([]value) value {
	return strict(func(a, b value) value {
		c := compare(a, b)
		return []bool{c == 0, c < 0, c >= 0, c != 0, c > 0, c <= 0}[slices.Index(comparisons, operator)]
	})
}

func comparison(operator string, a, b *expression) *expression {
	return call("(%s "+operator+" %s)", boolean, holds(operator), a, b)
}

func notDistinct(a, b *expression) *expression {
	return call("(%s IS NOT DISTINCT FROM %s)", boolean, func(v []value) value { return compare(v[0], v[1]) == 0 }, a, b)
}

// decide is OR if winner is true, and AND if it is false.
func decide(winner bool, values []value) value {
	switch {
	case slices.Contains(values, value(winner)):
		return winner
	case slices.Contains(values, nil):
		return nil
	}
	return !winner
}

func and(a, b *expression) *expression {
	if a == nil {
		return b
	}
	return call("(%s AND %s)", boolean, func(v []value) value { return decide(false, v) }, a, b)
}

func or(a, b *expression) *expression {
	return call("(%s OR %s)", boolean, func(v []value) value { return decide(true, v) }, a, b)
}

func not(a *expression) *expression {
	return call("(NOT %s)", boolean, func(v []value) value {
		if v[0] == nil {
			return nil
		}
		return v[0] == false
	}, a)
}

func isNull(a *expression) *expression {
	return call("(%s IS NULL)", boolean, func(v []value) value { return v[0] == nil }, a)
}

func coalesce(a, b *expression) *expression {
	return call("coalesce(%s, %s)", a.kind, func(v []value) value { return v[count(v[0] == nil)] }, a, b)
}

func caseWhen(when, then, otherwise *expression) *expression {
	return call("CASE WHEN %s THEN %s ELSE %s END", then.kind, func(v []value) value { return v[2-count(v[0] == true)] }, when, then, otherwise)
}

func exists(s *selection) *expression {
	return &expression{sql: "EXISTS (" + s.sql() + ")", kind: boolean, eval: func(r *run, values []value) value {
		return len(s.given(r, values)) > 0
	}}
}

// quantified is a comparison with ANY or ALL of a subquery's rows.
func quantified(a *expression, operator string, all bool, s *selection) *expression {
	words := operator + []string{" ANY", " ALL"}[count(all)]
	if short, ok := map[string]string{"= ANY": "IN", "<> ALL": "NOT IN"}[words]; ok {
		words = short
	}
	return &expression{sql: fmt.Sprintf("(%s %s (%s))", a.sql, words, s.sql()), kind: boolean, eval: func(r *run, values []value) value {
		left := a.eval(r, values)
		return decide(!all, each(s.given(r, values), func(x *row) value { return holds(operator)([]value{left, x.values[0]}) }))
	}}
}

func scalar(s *selection) *expression {
	return &expression{sql: "(" + s.sql() + ")", kind: s.list[0].kind, eval: func(r *run, values []value) value {
		switch rows := s.given(r, values); len(rows) {
		case 0:
			return nil
		case 1:
			return rows[0].values[0]
		}
		return failure{}
	}}
}
