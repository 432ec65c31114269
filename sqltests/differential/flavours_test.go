package differential

// flavour is a part of a type's values that means something to a function, such as
// the names of units among texts.
type flavour struct {
	of   string
	draw source
	// bounded is set where another value could ask for gigabytes or hours.
	bounded bool
}

var (
	keys       = oneOf("a¦a¦b¦c¦aa¦¦é¦0¦1¦-1¦5")
	timeFields = oneOf(`YYYY¦YYYY¦MM¦MM¦DD¦DD¦HH24¦HH12¦HH¦MI¦SS¦MS¦US¦FF1¦FF3¦FF6¦SSSS¦AM¦pm¦A.M.¦Y,YYY¦YYY¦YY¦Y¦IYYY¦IY¦BC¦a.d.¦MONTH¦Month¦
		mon¦Mon¦DAY¦Day¦Dy¦dy¦DDD¦IDDD¦D¦ID¦W¦WW¦IW¦CC¦J¦Q¦RM¦rm¦TZ¦tz¦TZH¦TZM¦OF¦"at"¦T`)
	timeLayouts = oneOf(`YYYY-MM-DD¦YYYY-MM-DD HH24:MI:SS¦YYYY-MM-DD"T"HH24:MI:SS.US¦YYYYMMDD¦DD/MM/YYYY¦MM/DD/YY¦DD Mon YYYY¦
		Month DD, YYYY¦YYYY-MM-DD HH12:MI AM¦IYYY-IW-ID¦YYYY-DDD¦YYYY-MM-DD HH24:MI:SS TZH:TZM¦FXYYYY-MM-DD¦YYYY-MM¦HH24:MI¦J¦YYYY BC`)
)

var flavours = map[string]flavour{
	"small":    {"int4", whole(-2, 6), false},
	"count":    {"int4", whole(-2, 12), true},
	"count8":   {"int8", whole(-2, 25), true},
	"amount":   {"numeric", either(whole(-3, 9), oneOf("0.5¦-1.25¦2.50¦0.0¦NaN¦Infinity")), true},
	"scale":    {"int4", either(whole(-4, 8), whole(-30, 30)), true},
	"exponent": {"numeric", either(whole(-5, 12), oneOf("0.5¦-0.5¦2.25¦0.001¦100¦-30.5¦1e20¦NaN¦Infinity¦-Infinity")), true},
	"sizes":    {"_int4", oneOf("{0}¦{1}¦{3}¦{-1}¦{NULL}¦{}"), true},
	"bounds":   {"_int4", oneOf("{1}¦{1}¦{1}¦{NULL}¦{}"), true},
	"year":     {"int4", either(whole(1990, 2030), whole(-50, 50)), false},
	"month":    {"int4", whole(0, 13), false},
	"minute":   {"int4", whole(0, 60), false},
	"seconds":  {"float8", oneOf("0¦1.5¦30¦59.9999999¦60¦12.345678"), false},
	"step":     {"interval", oneOf("1 day¦-1 day¦7 hours¦1 month¦1 week¦0¦1 day -1 hour"), true},
	"soon":     {"timestamp", oneOf("2024-01-31¦2024-03-08 02:30¦2024-03-12¦2024-03-31 01:00¦2024-04-08"), true},
	"soontz":   {"timestamptz", oneOf("2024-01-31¦2024-03-08 02:30¦2024-03-12¦2024-03-31 01:00¦2024-04-08"), true},
	"stride":   {"interval", oneOf("15 minutes¦1 hour¦1 day¦7 days¦1.5 seconds¦1 month¦0¦-1 hour"), false},
	"offset":   {"interval", oneOf("0¦2 hours¦-08:00¦05:30¦1 day"), false},
	"unit": {"text", oneOf(`microseconds¦milliseconds¦second¦minute¦hour¦day¦week¦month¦quarter¦year¦decade¦century¦millennium¦epoch¦
		dow¦isodow¦doy¦isoyear¦julian¦timezone¦timezone_hour¦timezone_minute¦DAYS¦mon¦h¦fortnight`), false},
	"zone": {"text", oneOf(`UTC¦America/New_York¦Europe/Paris¦asia/tokyo¦Asia/Kathmandu¦Australia/Lord_Howe¦EST¦PDT¦CET¦MSK¦UTC+3¦+05:30¦-8¦
		EST5EDT¦Etc/GMT+5¦Mars/Base`), false},
	"timeformat": {"text", either(timeLayouts, joined(1, 4, "", sequence(oneOf("¦¦¦¦FM¦TM"), timeFields, oneOf("¦¦¦¦¦TH¦th"), oneOf(" ¦ ¦-¦:¦")))), false},
	"timelayout": {"text", timeLayouts, false},
	"timetext": {"text", either(day, sequence(day, oneOf(" ¦T"), clock, oneOf("¦¦ +05:30¦ -08")),
		oneOf("20240229¦29/02/2024¦02/30/24¦05 Dec 2000¦March 7, 1999¦2024-03-10 02:30 AM¦2020-53-7¦2023-366¦2024-7¦13:45¦2451187¦44 BC")), false},
	"numberformat": {"text", either(
		oneOf("999¦9,999.99¦FM999,999,990.00¦0000¦9G999D99¦RN¦FMRN¦rn¦9.99EEEE¦999th¦99V99¦$999.99¦L999¦990.0%¦\"n=\"99¦B999.9¦.99¦"),
		sequence(oneOf("¦¦FM"), oneOf("¦¦¦S¦MI¦SG¦PL"), joined(1, 6, "", oneOf("9¦9¦9¦0¦,9")), oneOf("¦.¦.9¦.99¦.00¦D909"), oneOf("¦¦¦¦S¦MI¦PR"))), false},
	"numbertext": {"text", either(decimal, oneOf("1,234.56¦ 12¦12-¦<12>¦+5¦$12.50¦1 234¦.5¦")), false},
	"like":       {"text", joined(0, 4, "", oneOf(`%¦%¦%¦_¦a¦b¦A¦c¦é¦\%¦\¦#_¦ `)), false},
	"similar":    {"text", joined(0, 4, "", oneOf(`%¦%¦_¦a¦b¦(a|b)¦[a-c]+¦c*¦a{2}¦b?¦.¦#"%#"¦#"a+#"¦\d¦|¦(`)), false},
	"escape":     {"text", oneOf(`#¦#¦#¦\¦¦é¦ab`), false},
	"regex":      {"text", either(regex(2), regex(2), regex(1), oneOf(everydayPatterns)), false},
	"flags":      {"text", oneOf("¦¦i¦g¦g¦gi¦n¦x¦c¦s¦w¦p¦q¦b¦e¦z"), false},
	"rewrite":    {"text", oneOf(`¦X¦<\&>¦\1¦\2-\1¦\\¦\x¦é`), false},
	"format":     {"text", joined(1, 3, "", oneOf("%s¦%s¦%I¦%L¦%%¦%1$s¦%2$L¦%5s¦%-5s¦ and ¦%d¦%¦%0$s")), true},
	"codec":      {"text", oneOf("hex¦base64¦escape¦HEX¦rot13"), false},
	"encoded":    {"text", oneOf(`6162¦YWJj¦YQ==¦YQ=¦a\000b¦¦6¦de ad¦Y Q = =¦\9`), false},
	"encoding":   {"name", oneOf("UTF8¦utf-8¦LATIN1¦nothing"), true},
	"normal":     {"text", oneOf("NFC¦NFD¦NFKC¦NFKD"), false},
	"unicode":    {"text", oneOf(`d\0061t\+000061¦\u00e9¦\U0001F600¦\d83d\de00¦\\¦\12¦\0000¦ﬁ²¦é`), false},
	"identifier": {"text", oneOf(`a.b¦"A b".C¦ a . b ¦a.¦f(x)¦1a¦""¦é`), false},
	"treatment":  {"text", oneOf("use_json_null¦delete_key¦return_target¦raise_exception¦other"), false},
	"key":        {"text", keys, false},
	"path":       {"_text", sequence(oneOf("{"), joined(0, 3, ",", oneOf("a¦a¦b¦c¦0¦1¦-1¦9¦NULL")), oneOf("}")), false},
	"pairs":      {"_text", oneOf("{}¦{a,1}¦{a,1,b,NULL}¦{b,x,a,y}¦{NULL,1}¦{a}"), false},
	"object":     {"json", sequence(oneOf(`{"a": ¦{"b":1, "a":`), document(1), oneOf(`}¦, "c": null}`)), false},
	"objectb":    {"jsonb", sequence(oneOf(`{"a": ¦{"b":1, "a":`), document(1), oneOf(`}¦, "c": null}`)), false},
	"list":       {"json", sequence(oneOf("["), joined(0, 3, ", ", document(1)), oneOf("]")), false},
	"listb":      {"jsonb", sequence(oneOf("["), joined(0, 3, ", ", document(1)), oneOf("]")), false},
	"fraction":   {"float8", oneOf("0¦1¦0.5¦0.25¦0.9¦0.333¦-0.75"), false},
	"measure":    {"float8", either(whole(-9, 9), oneOf("0.5¦2.25¦-7.125¦10.75")), true},
	"measure4":   {"float4", either(whole(-9, 9), oneOf("0.5¦2.25¦-7.125¦10.75")), true},
}

const everydayPatterns = `^\s+|\s+$¦\d+¦(\w+) (\w+)¦[^,]*¦^(.*?),(.*)$¦[[:upper:]][[:lower:]]+¦\s*,\s*¦(?i)hello¦\mb¦o\M¦(.)\1¦\y¦¦
		(\d{4})-(\d\d)¦(?<=a)b¦\w+(?=,)¦^(?!a).¦***=a.¦(¦[a¦a{2,1}¦*a¦\¦[z-a]¦\q¦(a)\2¦[[:nothing:]]¦\x61\142¦\(a\)\1¦a\{2\}¦\<b¦a)¦(?e)a|\b)`

func regex(depth int) source {
	atom := oneOf(`a¦a¦b¦b¦c¦.¦.¦[ab]¦[^a]¦\w¦\W¦\s¦\d¦é¦,`)
	constraint := oneOf(`^¦$¦\y¦\Y¦\m¦\M¦(?=a)¦(?!b)¦(?<=a)¦(?<![ab])`)
	if depth > 0 {
		atom = either(atom, atom, sequence(oneOf("(¦(¦(?:"), regex(depth-1), oneOf(")")))
	}
	piece := sequence(atom, oneOf("¦¦¦¦¦*¦*¦+¦+¦?¦*?¦+?¦??¦{2}¦{1,2}¦{0,2}?"))
	branch := joined(1, 3, "", either(piece, piece, piece, piece, piece, piece, piece, constraint))
	return either(branch, branch, branch, joined(2, 2, "|", branch), sequence(oneOf("(a|b)¦(.)¦(\\w+)¦(a*)"), branch, oneOf(`\1¦\1+¦\1?`)))
}

// tastes has, for a function or an operator, the flavours that its arguments may
// take in their order. A flavour applies where its type is the argument's, a bar
// parts alternatives, and a dash is a plain value.
var tastes = map[string]string{
	"repeat": "- count", "lpad": "- count", "rpad": "- count", "factorial": "count8", "array_fill": "- sizes bounds",
	"round": "- scale", "trunc": "- scale", "^": "- exponent", "pow": "- exponent", "power": "- exponent", "exp": "exponent",
	"generate_series": "count|count8|amount|soon|soontz count|count8|amount|soon|soontz count|count8|amount|step",
	"asin":            "fraction", "acos": "fraction", "asind": "fraction", "acosd": "fraction", "atanh": "fraction",

	"date_part": "unit", "extract": "unit", "date_trunc": "unit - zone", "date_bin": "stride", "timezone": "zone|offset",
	"make_date": "year month month", "make_time": "month minute seconds",
	"make_timestamp": "year month month month minute seconds", "make_timestamptz": "year month month month minute seconds zone",
	"make_interval": "small small small small small small seconds",
	"to_date":       "timetext timelayout", "to_timestamp": "timetext timelayout", "to_number": "numbertext numberformat",

	"~~": "- like", "~~*": "- like", "!~~": "- like", "!~~*": "- like", "like_escape": "like escape", "similar_to_escape": "similar escape",
	"~": "- regex", "~*": "- regex", "!~": "- regex", "!~*": "- regex", "substring": "- regex|small escape|small",
	"regexp_like": "- regex flags", "regexp_match": "- regex flags", "regexp_matches": "- regex flags",
	"regexp_split_to_array": "- regex flags", "regexp_split_to_table": "- regex flags", "regexp_count": "- regex small flags",
	"regexp_instr": "- regex small small small flags small", "regexp_substr": "- regex small small flags small",
	"regexp_replace": "- regex rewrite flags|small small flags",

	"format": "format", "encode": "- codec", "decode": "encoded codec", "convert_from": "- encoding", "convert_to": "- encoding",
	"normalize": "unicode normal", "is_normalized": "unicode normal", "unistr": "unicode", "parse_ident": "identifier",
	"get_bit": "- count8", "set_bit": "- count8 small", "get_byte": "- small", "set_byte": "- small",

	"->": "- key|small", "->>": "- key|small", "#>": "- path", "#>>": "- path", "#-": "- path", "?": "- key", "?|": "- path", "?&": "- path",
	"json_extract_path": "- key key key", "json_extract_path_text": "- key key key",
	"jsonb_extract_path": "- key key key", "jsonb_extract_path_text": "- key key key",
	"jsonb_exists": "- key", "jsonb_exists_any": "- path", "jsonb_exists_all": "- path",
	"jsonb_set_lax": "objectb path - - treatment", "@?": "objectb", "@@": "objectb", "jsonb_path_query": "- - objectb",
	"jsonb_path_query_array": "objectb - objectb", "jsonb_path_query_first": "listb - objectb",
	"jsonb_path_exists": "- - objectb", "jsonb_path_match": "- - objectb",
	"jsonb_set": "objectb path", "jsonb_insert": "objectb path", "json_object": "pairs pairs", "jsonb_object": "pairs pairs",
	"json_each": "object", "json_each_text": "object", "json_object_keys": "object",
	"jsonb_each": "objectb", "jsonb_each_text": "objectb", "jsonb_object_keys": "objectb",
	"json_array_elements": "list", "json_array_elements_text": "list", "json_array_length": "list",
	"jsonb_array_elements": "listb", "jsonb_array_elements_text": "listb", "jsonb_array_length": "listb",
}
