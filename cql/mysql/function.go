package mysql

import (
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	mysqlconst "github.com/pingcap/tidb/pkg/parser/mysql"

	"github.com/freshet-sql/freshet/cql"
)

// expand returns an expression of the default dialect, with arguments for its parameters.
func (r *reader) expand(template string, args ...cql.Expr) cql.Expr {
	e, err := cql.ParseExpr(template)
	if err != nil {
		panic(err)
	}
	r.shares = true
	relocate(e, func(cql.Loc) cql.Loc { return r.loc() })
	replace(reflect.ValueOf(&e).Elem(), func(n cql.Node) cql.Node {
		if p, ok := n.(*cql.Param); ok {
			return args[p.Number-1]
		}
		return nil
	})
	return e
}

// synonyms are the functions that have another name in templates.
var synonyms = map[string]string{
	"lcase": "lower", "ucase": "upper", "substr": "substring", "mid": "substring", "character_length": "char_length",
	"ceiling": "ceil", "pow": "power", "ln": "log", "position": "locate", "dayofmonth": "day", "octet_length": "length",
	"current_timestamp": "now", "localtime": "now", "localtimestamp": "now", "sysdate": "now",
	"current_date": "curdate", "current_time": "curtime", "schema": "database", "adddate": "date_add", "subdate": "date_sub",
}

// templates spells out, by name and number of arguments, the functions that
// PostgreSQL lacks or that mean something else there. #n is argument n as a
// number, and @n as a time.
var templates = map[string]string{
	"ifnull/2": "coalesce($1, $2)", "isnull/1": "($1 IS NULL)::int4", "database/0": "current_database()",
	"rand/0": "random()", "uuid/0": "gen_random_uuid()::text",

	"length/1": "octet_length($1)", "char_length/1": "char_length($1::text)", "lower/1": "lower($1::text)", "upper/1": "upper($1::text)",
	"left/2": "left($1::text, ($2 * ($2 > 0)::int4)::int4)", "right/2": "right($1::text, ($2 * ($2 > 0)::int4)::int4)",
	"lpad/3": "lpad($1::text, $2::int4, $3::text)", "rpad/3": "rpad($1::text, $2::int4, $3::text)",
	"repeat/2": "repeat($1::text, $2::int4)", "space/1": "repeat(' ', $1::int4)",
	"instr/2": "strpos($1::text, $2::text)", "locate/2": "strpos($2::text, $1::text)",
	"locate/3":    "CASE WHEN $3 < 1 OR strpos(substr($2::text, $3::int4), $1::text) = 0 THEN 0 ELSE strpos(substr($2::text, $3::int4), $1::text) + $3 - 1 END",
	"substring/2": suffix, "substring/3": "left(" + suffix + ", ($3 * ($3 > 0)::int4)::int4)",
	"substring_index/3": "array_to_string(CASE WHEN $3 >= 0 THEN (string_to_array($1, $2))[:$3::int4] " +
		"WHEN $3 < 0 THEN (string_to_array($1, $2))[cardinality(string_to_array($1, $2)) + $3::int4 + 1:] END, $2)",
	"find_in_set/2":    "CASE WHEN $1::text || $2 IS NOT NULL THEN coalesce(array_position(string_to_array($2, ','), $1::text), 0) END",
	"strcmp/2":         "($1::text > $2::text)::int4 - ($1::text < $2::text)::int4",
	"regexp_replace/3": "regexp_replace($1, $2, $3, 'g')", "regexp_like/2": "($1 ~ $2)::int4",
	"unhex/1": "decode($1, 'hex')", "hex/1": "mysql.hex($1)",

	"abs/1": "abs(#1)", "sign/1": "sign(#1)::int4", "ceil/1": "ceil(#1 + 0.0)", "floor/1": "floor(#1 + 0.0)",
	"round/1": "round(#1 + 0.0)", "round/2": "mysql.round(#1, $2::int4)", "truncate/2": "mysql.trunc(#1, $2::int4)",
	"sqrt/1": "CASE WHEN #1 >= 0 THEN sqrt(#1::float8) END", "power/2": "power(#1::float8, #2::float8)", "exp/1": "exp(#1::float8)",
	"log/1": "CASE WHEN #1 > 0 THEN ln(#1::float8) END", "log10/1": "CASE WHEN #1 > 0 THEN log(#1::float8) END",
	"log2/1": "CASE WHEN #1 > 0 THEN log(2, #1::numeric)::float8 END",
	"log/2":  "CASE WHEN #1 > 0 AND #1 <> 1 AND #2 > 0 THEN ln(#2::float8) / ln(#1::float8) END",

	"now/0": "date_trunc('second', localtimestamp)", "now/1": "localtimestamp", "curdate/0": "current_date",
	"curtime/0": "date_trunc('second', localtimestamp)::time", "utc_timestamp/0": "date_trunc('second', now() AT TIME ZONE 'UTC')",
	"date/1": "@1::date", "time/1": "@1::time", "timestamp/1": "@1::timestamp",
	ast.DateLiteral + "/1": "$1::date", ast.TimeLiteral + "/1": "$1::time", ast.TimestampLiteral + "/1": "$1::timestamp",
	"year/1": "extract(year FROM @1)::int4", "quarter/1": "extract(quarter FROM @1)::int4", "month/1": "extract(month FROM @1)::int4",
	"day/1": "extract(day FROM @1)::int4", "hour/1": "extract(hour FROM @1 + interval '0')::int4",
	"minute/1": "extract(minute FROM @1 + interval '0')::int4", "second/1": "floor(extract(second FROM @1 + interval '0'))::int4",
	"microsecond/1": "extract(microsecond FROM @1 + interval '0')::int4 % 1000000",
	"dayofweek/1":   "extract(dow FROM @1)::int4 + 1", "weekday/1": "extract(isodow FROM @1)::int4 - 1",
	"dayofyear/1": "extract(doy FROM @1)::int4", "weekofyear/1": "extract(week FROM @1)::int4",
	"week/1":    "(extract(doy FROM @1)::int4 + 6 - extract(dow FROM @1)::int4) / 7",
	"dayname/1": "to_char(@1::timestamp, 'FMDay')", "monthname/1": "to_char(@1::timestamp, 'FMMonth')",
	"last_day/1": "(date_trunc('month', @1::timestamp) + interval '1 month - 1 day')::date", "datediff/2": "@1::date - @2::date",
	"unix_timestamp/0": "floor(extract(epoch FROM now()))::int8", "unix_timestamp/1": "trim_scale(extract(epoch FROM @1::timestamptz))",
	"from_unixtime/1": "to_timestamp(#1::float8)::timestamp",

	"json_unquote/1": "$1::jsonb #>> '{}'",
}

// suffix is the text from a place on, which counts from the end if it is negative.
const suffix = "CASE WHEN $2 > 0 THEN substr($1::text, $2::int4) ELSE right($1::text, ((0 - $2) * ($2 + char_length($1::text) >= 0)::int4)::int4) END"

var shorthand = strings.NewReplacer("#1", "mysql.number($1)", "#2", "mysql.number($2)", "@1", "mysql.moment($1)", "@2", "mysql.moment($2)")

// function converts a call. One that is not known here is PostgreSQL's.
func (r *reader) function(n *ast.FuncCallExpr) cql.Expr {
	name := n.FnName.L
	if other := synonyms[name]; other != "" {
		name = other
	}
	if e := r.special(name, n.Args); e != nil {
		return e
	}
	args := each(n.Args, r.value)
	if e := r.templated(name, args...); e != nil {
		return e
	}
	c := r.call(n.FnName.L, args...)
	c.Name.Schema = n.Schema.L
	return c
}

func (r *reader) templated(name string, args ...cql.Expr) cql.Expr {
	template, ok := templates[name+"/"+strconv.Itoa(len(args))]
	if !ok {
		return nil
	}
	return r.expand(shorthand.Replace(template), args...)
}

// special converts the functions that no template can spell, and gives nil for others.
func (r *reader) special(name string, args []ast.ExprNode) cql.Expr {
	switch n := len(args); {
	case name == "if" && n == 3:
		return r.expand("CASE WHEN $1 THEN $2 ELSE $3 END", r.condition(args[0]), r.value(args[1]), r.value(args[2]))
	case name == "concat" && n > 0:
		return r.concat(each(args, r.value))
	case (name == "greatest" || name == "least") && n > 0:
		values := each(args, r.value)
		return r.expand("CASE WHEN $1 IS NOT NULL THEN $2 END", &cql.Row{Loc: r.loc(), Fields: values}, r.call(name, values...))
	case name == "field" && n > 1:
		values := each(args, r.value)
		c := &cql.Case{Loc: r.loc(), Operand: values[0], Else: r.integer(0)}
		for i, v := range values[1:] {
			c.Whens = append(c.Whens, cql.When{Loc: r.loc(), Cond: v, Then: r.integer(int64(i + 1))})
		}
		return c
	case name == "trim" && n > 0:
		return r.trim(args)
	case name == "json_extract" && n == 2:
		return r.jsonPath(r.value(args[0]), r.constant(args[1], "a JSON path"))
	case name == "convert" && n == 2:
		return r.cast(r.value(args[0]), "text")
	}
	return r.temporal(name, args)
}

// constant returns an argument that must be a string in quotes.
func (r *reader) constant(n ast.ExprNode, what string) string {
	l, ok := r.value(n).(*cql.Literal)
	r.refuse(!ok || l.Kind != cql.StringLiteral, what+" that is not a literal", "Write it in quotes.")
	return l.Text
}

// concat joins values as text, and is null if one is.
func (r *reader) concat(values []cql.Expr) cql.Expr {
	if len(values) == 1 {
		return r.cast(values[0], "text")
	}
	half := (len(values) + 1) / 2
	return &cql.Binary{Loc: r.loc(), Op: "||", Left: r.concat(values[:half]), Right: r.concat(values[half:])}
}

// trim converts TRIM, which removes a whole string where PostgreSQL's removes any of its characters.
func (r *reader) trim(args []ast.ExprNode) cql.Expr {
	text := r.cast(r.value(args[0]), "text")
	if len(args) == 1 {
		return r.call("btrim", text)
	}
	run := "(?:" + regexp.QuoteMeta(r.constant(args[1], "a string to trim")) + ")+"
	ends := []string{"^" + run, run + "$"}
	if d, ok := args[len(args)-1].(*ast.TrimDirectionExpr); ok && d.Direction == ast.TrimLeading {
		ends = ends[:1]
	} else if ok && d.Direction == ast.TrimTrailing {
		ends = ends[1:]
	}
	return r.call("regexp_replace", text, r.str(strings.Join(ends, "|")), r.str(""), r.str("g"))
}

var pathStep = regexp.MustCompile(`\.([\pL\pN_$]+)|\."([^"\\]*)"|\[(\d{1,9})\]`)

func (r *reader) jsonPath(doc cql.Expr, path string) cql.Expr {
	r.refuse(pathStep.ReplaceAllString(path, "") != "$", "the JSON path "+path, "Use only keys and indexes, as in $.a[0].b.")
	steps := each(pathStep.FindAllStringSubmatch(path, -1), func(m []string) cql.Expr { return r.str(m[1] + m[2] + m[3]) })
	if doc = r.cast(doc, "jsonb"); steps == nil {
		return doc
	}
	return r.call("jsonb_extract_path", slices.Insert(steps, 0, doc)...)
}

// conversion converts CAST and CONVERT.
func (r *reader) conversion(n *ast.FuncCastExpr) cql.Expr {
	to := r.columnType(n.Tp)
	switch kind := n.Tp.GetType(); {
	case n.FunctionType == ast.CastBinaryOperator:
		return r.value(n.Expr) // text compares by its bytes anyway
	case kind == mysqlconst.TypeLonglong && mysqlconst.HasUnsignedFlag(n.Tp.GetFlag()):
		return r.expand("mysql.unsigned(mysql.signed($1))", r.value(n.Expr))
	case kind == mysqlconst.TypeLonglong:
		return r.typed("signed", r.value(n.Expr))
	case kind == mysqlconst.TypeNewDecimal || kind == mysqlconst.TypeDouble || kind == mysqlconst.TypeFloat:
		return &cql.Cast{Loc: r.loc(), X: r.number(n.Expr), Type: to}
	case kind == mysqlconst.TypeDuration:
		return r.cast(r.value(n.Expr), "time")
	case to.Name == "bytea":
		return r.expand("convert_to($1::text, 'UTF8')", r.value(n.Expr))
	}
	return &cql.Cast{Loc: r.loc(), X: r.value(n.Expr), Type: to}
}
