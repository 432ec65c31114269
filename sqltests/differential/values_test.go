package differential

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// source draws the text of a value.
type source func(dice) string

// oneOf draws from a list that has ¦ between its items, and may break lines after one.
func oneOf(list string) source {
	items := strings.Split(strings.NewReplacer("¦\n\t\t", "¦", "␤", "\n", "␉", "\t").Replace(list), "¦")
	return func(d dice) string { return pick(d, items...) }
}

func either(sources ...source) source { return func(d dice) string { return pick(d, sources...)(d) } }

func joined(low, high int, separator string, item source) source {
	return func(d dice) string {
		return strings.Join(several(d, low, high, func() string { return item(d) }), separator)
	}
}

func sequence(parts ...source) source {
	return func(d dice) string { return strings.Join(each(parts, func(part source) string { return part(d) }), "") }
}

func whole(low, high int) source {
	return func(d dice) string { return strconv.Itoa(d.between(low, high)) }
}

func decimal(d dice) string {
	digits := func(most int) string { return joined(1, most, "", whole(0, 9))(d) }
	most := pick(d, 1, 2, 2, 4, 9, 22)
	return d.maybe(30, "-") + digits(most) + d.maybe(75, "."+digits(most))
}

func float(exponents int) source {
	return func(d dice) string {
		return strconv.FormatFloat(d.NormFloat64()*math.Pow10(d.between(-exponents, exponents)), 'g', d.between(1, 17), 64)
	}
}

func day(d dice) string {
	year := pick(d, d.between(1990, 2040), d.between(1990, 2040), d.between(1, 3000))
	return fmt.Sprintf("%04d-%02d-%02d", year, d.between(1, 12), d.between(1, 28))
}

func clock(d dice) string {
	return fmt.Sprintf("%02d:%02d:%02d", d.IntN(24), d.IntN(60), d.IntN(60)) + d.maybe(40, "."+whole(0, 999999)(d))
}

func document(depth int) source {
	scalar := oneOf(`null¦true¦false¦0¦1¦2¦-1.50¦1e2¦12345678901234567890¦"a"¦"b"¦""¦"1"¦"é\n\"q\""¦"\u00e9\ud83d\ude00"¦[]¦{}`)
	if depth == 0 {
		return scalar
	}
	inner := document(depth - 1)
	member := sequence(oneOf(`"a"¦"b"¦"c"¦"aa"¦""¦"é"¦"1"`), oneOf(":¦: ¦ : "), inner)
	object := sequence(oneOf("{¦{ "), joined(1, 3, ",", member), oneOf("}"))
	return either(scalar, object, object, sequence(oneOf("["), joined(1, 4, ", ", inner), oneOf("]¦ ]")))
}

func path(start string, depth int) source {
	step := oneOf(`.a¦.a¦.b¦.c¦."é"¦.*¦.*¦[*]¦[*]¦[0]¦[1]¦[last]¦[0 to 1]¦[last - 1, 0]¦[1.5]¦.**¦.**{1}¦.**{1 to last}¦.**{last}`)
	if depth > 0 {
		step = either(step, step, sequence(oneOf(" ? ("), predicate("@", depth-1), oneOf(")")))
	}
	return sequence(oneOf(start), joined(0, 2, "", step), oneOf("¦¦¦¦¦¦¦¦¦¦.type()¦.size()¦.abs()¦.floor()¦.ceiling()¦.double()"))
}

func arithmetic(start string, depth int) source {
	term := either(path(start, depth), oneOf(`0¦1¦2¦-1.5¦1e2¦"a"¦null¦true¦$a`))
	return either(term, term, sequence(term, oneOf(" + ¦ - ¦ * ¦ / ¦ % "), term))
}

func predicate(start string, depth int) source {
	simple := either(
		sequence(path(start, depth), oneOf(" == ¦ != ¦ <> ¦ < ¦ <= ¦ > ¦ >= "), arithmetic(start, 0)),
		sequence(oneOf("exists ("), path(start, depth), oneOf(")")),
		sequence(path(start, 0), oneOf(` starts with "a"¦ like_regex "^[ab]"¦ like_regex "A.*" flag "i"¦ == 1¦ > 0`)))
	return either(simple, simple, sequence(simple, oneOf(" && ¦ || "), simple), sequence(oneOf("!("), simple, oneOf(")")),
		sequence(oneOf("("), simple, oneOf(") is unknown")))
}

var (
	words = either(
		oneOf(`¦ ¦a¦b¦abc¦ABC¦abcabc¦Hello, World¦  padded  ¦a,b,,c¦foo bar_baz 42¦it's¦"quoted"¦back\slash¦100%¦line␤break¦tab␉bed¦
		héllo wörld¦ÀÉÎõü¦straße¦日本語¦😀 ok¦select¦NULL¦12¦-3.5¦true¦2024-02-29¦{a,b}¦a longer text, of more than seven bytes`),
		joined(0, 8, "", oneOf("a¦a¦b¦b¦c¦A¦B¦ ¦,¦1¦é")))
	dayEdges = oneOf(`1970-01-01¦2000-01-01¦1999-12-31¦2024-02-29¦2023-01-31¦2021-01-03¦2020-12-31¦2024-03-10¦2024-11-03¦2024-03-31¦
		2018-11-04¦2011-12-30¦1900-02-28¦1582-10-10¦0001-01-01¦9999-12-31¦12345-06-07`)
	momentEdges = oneOf(`infinity¦-infinity¦epoch¦2024-03-10 02:30¦2024-11-03 01:30¦2024-10-27 01:30¦2024-04-07 01:45¦
		1969-12-31 23:59:59.999999¦0044-03-15 12:00 BC¦0001-12-31 23:59:59 BC¦4713-01-01 00:00 BC¦200000-01-01 00:00`)
	moments = either(momentEdges, dayEdges, sequence(either(day, dayEdges), oneOf(" "), clock), sequence(day, oneOf(" ¦T"), clock))
	floats  = oneOf("0¦-0¦1¦-1¦0.5¦-0.5¦1.5¦2.5¦0.1¦2¦10¦30¦45¦90¦180¦NaN¦Infinity¦-Infinity¦32767.5¦2147483647.5¦1e15¦1e-5")
)

// scalars has the valid values of each type.
var scalars = map[string]source{
	"bool":    oneOf("true¦false"),
	"int2":    either(whole(-3, 10), whole(-200, 200), oneOf("0¦1¦-1¦32767¦-32768¦255")),
	"int4":    either(whole(-3, 10), whole(-3, 10), whole(-99999, 99999), oneOf("0¦1¦-1¦2147483647¦-2147483648¦32768¦65536¦31¦32")),
	"int8":    either(whole(-3, 10), whole(-1e12, 1e12), oneOf("0¦-1¦9223372036854775807¦-9223372036854775808¦2147483648¦9007199254740993¦64")),
	"float4":  either(floats, float(1), float(8), oneOf("3.4028235e38¦1e-38¦1e-45¦16777216¦0.25¦100")),
	"float8":  either(floats, float(0), float(2), float(20), oneOf("1.7976931348623157e308¦5e-324¦1e-300¦1e300¦9223372036854775808¦710")),
	"numeric": either(decimal, decimal, whole(-3, 10), oneOf("0¦0.00¦1.0¦0.5¦-2.5¦9.995¦0.0001¦1e20¦1e-20¦NaN¦Infinity¦-Infinity¦2147483647.5")),
	"text":    words,
	"varchar": words,
	"bpchar":  words,
	"name":    words,
	"bytea":   either(oneOf(`¦abc¦a\000b¦\\¦\xdeadbeef¦\xc3a9¦\xff`), sequence(oneOf(`\x`), joined(0, 10, "", oneOf("00¦61¦62¦25¦7f¦80")))),
	"date":    either(day, day, dayEdges, dayEdges, oneOf("infinity¦-infinity¦0044-03-15 BC¦0001-12-31 BC¦4713-01-01 BC¦5874897-12-31")),
	"time":    either(clock, clock, oneOf("00:00¦24:00¦12:00¦23:59:59.999999¦00:00:00.5")),

	"timestamp":   moments,
	"timestamptz": either(moments, moments, sequence(day, oneOf(" "), clock, oneOf("Z¦+00¦-08¦+05:30¦ Europe/Paris¦ EST"))),
	"interval": either(
		oneOf(`0¦1 day¦24 hours¦1 month¦30 days¦1 year¦-1 day¦1 hour¦15 minutes¦1 microsecond¦1 month -1 day¦-1 day +25 hours¦1.5 weeks¦
		P1Y2M3DT4H5M6.5S¦100000 years¦2000000000 days¦2000000000 hours`),
		sequence(whole(-30, 30), oneOf(" months "), whole(-40, 40), oneOf(" days ¦ days -"), clock),
		sequence(whole(-100, 400), oneOf("¦.25"), oneOf(" seconds¦ minutes¦ hours¦ days¦ months¦ years"))),
	"uuid":  oneOf("00000000-0000-0000-0000-000000000000¦a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11¦FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF"),
	"json":  document(2),
	"jsonb": document(2),

	"jsonpath": sequence(oneOf("¦¦¦strict ¦lax "), either(path("$", 2), path("$", 2), predicate("$", 1), arithmetic("$", 1))),
}

// scalarTypes are the types that casts and polymorphic functions are tried on.
var scalarTypes = strings.Fields(`bool int2 int4 int8 float4 float8 numeric text varchar bpchar bytea date time timestamp timestamptz
	interval uuid json jsonb`)

// arrayOf draws arrays, some of whose elements are null.
func arrayOf(element source) source {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`)
	return sequence(oneOf("{"), joined(0, 4, ",", func(d dice) string {
		if d.chance(10) {
			return "NULL"
		}
		return `"` + escape.Replace(element(d)) + `"`
	}), oneOf("}"))
}

// spellings has other ways to write a value of each type, right and wrong.
var spellings = map[string]source{
	"bool":     oneOf("t¦ F ¦yes¦n¦on¦of¦o¦1¦0¦2¦tru¦truee¦"),
	"int4":     oneOf(" 12 ¦+5¦-0¦007¦1.0¦1e3¦¦-¦2147483648¦-2147483649¦1 2¦99999999999999999999x"),
	"float8":   oneOf(" 1.5 ¦.5¦5.¦1e¦1E+3¦inf¦-INF¦+Infinity¦nan¦1e400¦1e-400¦1e-310¦¦.¦1,5¦infinit"),
	"numeric":  oneOf(" 1.50 ¦.5¦5.¦1e¦1E+3¦1.5e-3¦inf¦-INF¦nan¦-nan¦¦.¦+.0¦1..2¦1e1000¦--1"),
	"bytea":    oneOf(`\x¦\x1¦\xGG¦\x 61 62¦\101¦\400¦\¦a\\b¦\X61`),
	"uuid":     oneOf("{a0eebc99-9c0b4ef8-bb6d6bb9-bd380a11}¦a0ee-bc99-9c0b-4ef8-bb6d-6bb9-bd38-0a11¦a0eebc99¦ a0eebc999c0b4ef8bb6d6bb9bd380a11¦"),
	"jsonb":    oneOf(`¦ 1 ¦01¦1.¦-¦[1,]¦{"a"}¦{a:1}¦"\u0000"¦"\ud83d"¦"\x"¦nul¦[1] 2¦1E+2¦-0¦-0.0¦"␤"¦{"a":1,"a":2}`),
	"jsonpath": either(scalars["jsonpath"], oneOf(`¦$.¦$[¦@¦last¦$ ? (1)¦$.a b¦1 + (2 > 1)¦-$.a¦-(-1)¦(1).abs()¦($.a + 1).abs()¦$."\x41\v"¦$.f()¦.5¦$"a b"`)),
	"_int4":    oneOf(`{ 1 , 2 }¦{1,}¦{,}¦{1¦1,2¦{"1",null}¦{} ¦{}x¦[1:2]={3,4}¦{a}¦{1 2}`),
	"_text":    oneOf(`{a b, c }¦{"a\"b",NULL,"NULL"}¦{a\,b}¦{""}¦{"a"b}¦{a"b"}¦{é}`),
	"time":     oneOf("4:05 PM¦12:00 AM¦13:00 PM¦040506¦04:05:06.789-08¦allballs¦24:00:01¦23:59:60¦1:2:3¦25:00¦12¦2024-01-01 10:00¦T10:11"),
	"timestamptz": either(
		oneOf("20240229T101112¦2024-02-29T10:11:12.1234567Z¦Thu Feb 29 10:11:12 2024 PST¦J2451187¦¦soon¦10:00¦2024-01-01 10:00 Mars/Base"),
		sequence(oneOf(`2024-2-9¦2023-02-29¦2024-13-01¦1/8/1999¦13/1/1999¦01/02/03¦January 8, 1999¦8 Jan 99¦1999-Jan-08¦19990108¦990108¦
		1999.008¦2024/03/10¦0000-01-01¦08-Jan-1999`),
			oneOf("¦¦ 4:05 pm¦ 04:05:06.7¦ 24:00¦ 23:59:60¦ 25:00¦ 040506"), oneOf("¦¦ BC¦ +2¦ -0330¦ UTC¦ PDT¦ CET¦ z¦ +16¦ Asia/Tokyo¦ UTC+3"))),
	"interval": either(
		oneOf("1-2¦-1-2 3 4:05:06¦3 4:05¦1:2.5¦P1W¦PT1.5H¦P0001-02-03T04:05:06¦P¦¦5¦1 day 1 day¦@ 1 hour ago¦1 fortnight¦100:00:00¦1:60¦3000000000 days"),
		joined(1, 3, " ", sequence(oneOf("1¦-2¦+3¦1.5¦-0.25¦100"), oneOf("¦ "), oneOf("us¦ms¦s¦min¦m¦h¦hrs¦d¦w¦mon¦y¦decade¦century¦millennium")))),
}
