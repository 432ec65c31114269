package differential

import (
	"maps"
	"slices"
	"strings"
)

// syntax has the forms that are not plain calls, each after its type. «a|b» is a choice.
const syntax = `
bool (‹E› «=|<>|<|<=|>|>=|!=» ‹E›)
bool (‹number› «=|<>|<|<=|>|>=» ‹number›)
bool (‹string› «=|<>|<|<=|>|>=» ‹string›)
bool (‹moment› «=|<>|<|<=|>|>=» ‹moment›)
bool (‹_E› «=|<>|<|<=|>|>=» ‹_E›)
any (‹any› «=|<» ‹any›)
any (‹any› «+|-|*|/|%» ‹any›)
any (‹number› «+|-|*|/|%» ‹number›)
bool (‹bool› «AND|OR» ‹bool›)
bool (NOT ‹bool›)
bool (‹bool› IS «|NOT »«TRUE|FALSE|UNKNOWN»)
bool (‹any› «IS NULL|IS NOT NULL|ISNULL|NOTNULL»)
bool (‹E› IS «|NOT »DISTINCT FROM ‹E›)
bool (‹number› IS «|NOT »DISTINCT FROM ‹number›)
bool (‹E› «|NOT »BETWEEN «|SYMMETRIC »‹E› AND ‹E›)
bool (‹E› «|NOT »IN (‹E›, ‹E›, ‹E›))
bool (‹number› «|NOT »IN (‹number›, ‹number›))
bool (‹E› «=|<>|<|>=» «ANY|ALL» (‹_E›))
bool (‹text› «LIKE|NOT ILIKE» «ANY|ALL» (ARRAY[‹like›, ‹like›]))
bool ((‹E›, ‹int4›) «=|<>|<|<=|>|>=|IS DISTINCT FROM» (‹E›, ‹int4›))
bool ((‹small›, ‹bool›) «|NOT »IN ((‹small›, ‹bool›), (‹small›, ‹bool›)))
bool (ROW(‹any›, ‹any›) IS «|NOT »NULL)
bool (‹string› «|NOT »«LIKE|ILIKE» ‹like›)
bool (‹text› «|NOT »«LIKE|ILIKE» ‹like› ESCAPE ‹escape›)
bool (‹text› «|NOT »SIMILAR TO ‹similar›)
bool (‹text› SIMILAR TO ‹similar› ESCAPE ‹escape›)
bool (‹unicode› IS «|NOT »«|NFC |NFKD »NORMALIZED)
bool ((‹moment›, ‹moment›) OVERLAPS (‹moment›, ‹interval›))
E CASE WHEN ‹bool› THEN ‹E› WHEN ‹bool› THEN ‹E› ELSE ‹E› END
E CASE ‹small› WHEN ‹small› THEN ‹E› WHEN ‹small› THEN ‹E› END
any CASE WHEN ‹bool› THEN ‹number› ELSE ‹number› END
any CASE WHEN ‹bool› THEN ‹any› ELSE ‹any› END
E «coalesce|greatest|least»(‹E›, ‹E›, ‹E›)
any «coalesce|greatest|least|nullif»(‹number›, ‹number›)
any «coalesce|greatest|least|nullif»(‹string›, ‹string›)
any «coalesce|greatest|least|nullif»(‹moment›, ‹moment›)
E nullif(‹E›, ‹E›)
_E ARRAY[‹E›, ‹E›]
any ARRAY[‹number›, ‹number›]
E (‹_E›)[‹small›]
_E (‹_E›)[‹small›:‹small›]
_E (‹_E›)[«:2|2:|:»]
jsonb (‹jsonb›)[‹key›]
jsonb (‹listb›)[‹small›]
record ROW(‹any›, ‹any›)
any (ROW(‹E›, ‹int4›)).«f1|f2»
text (‹text› COLLATE "C")
text substring(‹text› FROM ‹small› FOR ‹small›)
text substring(‹text› «FROM|FOR» ‹small›)
text substring(‹text› FROM ‹regex›)
text substring(‹text› SIMILAR ‹similar› ESCAPE ‹escape›)
text trim(«BOTH|LEADING|TRAILING» ‹text› FROM ‹text›)
text trim(‹string›)
text overlay(‹text› PLACING ‹text› FROM ‹small› FOR ‹small›)
text normalize(‹unicode›«|, NFD|, NFKC»)
text concat_ws(‹text›, VARIADIC ARRAY[‹E›, ‹E›])
int4 position(‹text› IN ‹text›)
numeric extract(«year|month|day|hour|second|epoch|dow|week|quarter» FROM ‹moment›)
timestamp (‹timestamptz› AT TIME ZONE ‹zone›)
timestamptz (‹timestamp› AT TIME ZONE ‹zone›)
interval make_interval(«days|weeks|years» => ‹small›, «mins|hours» => ‹int4›)
interval (INTERVAL '«1|1.5|1-2|3 4:05:06.789|4:05»' «YEAR|MONTH|DAY|HOUR|MINUTE|SECOND(1)|YEAR TO MONTH|DAY TO SECOND|MINUTE TO SECOND»)
any «1|-1|2147483648|9223372036854775808|1.50|1e3|.5|-2147483648|'a'|E'a\\n\x41'|U&'\0061'|$$it's$$|TRUE|NULL|DATE '2024-02-29'»
any «date|text|int4|float8|bool»(‹any›)
text pg_typeof(‹any›)::text
numeric CAST(‹number› AS «numeric(5,2)|numeric(3)|decimal(20,10)|numeric(2,-2)|numeric(2,4)»)
varchar CAST(‹any› AS varchar(«1|3|10»))
bpchar CAST(‹any› AS «char|char(3)|character(10)»)
timestamp CAST(‹moment› AS timestamp(«0|2|5»))
timestamptz CAST(‹moment› AS timestamp(«0|3») with time zone)
time CAST(‹time› AS time(«0|2»))
interval CAST(‹interval› AS interval«(0)|(2)| year| day| hour to minute»)
any CAST(‹_E› AS «text|int4|numeric(4,1)|varchar(2)|float8»[])
text CAST(‹_E› AS text)
text CAST(‹record› AS text)
_E CAST(CAST(‹_E› AS text) AS ‹=E›[])
E CAST(CAST(‹E› AS text) AS ‹=E›)
`

// families are holes that take any of several types.
var families = map[string][]string{
	"any":    scalarTypes,
	"number": {"int2", "int4", "int8", "float4", "float8", "numeric"},
	"string": {"text", "varchar", "bpchar"},
	"moment": {"date", "timestamp", "timestamptz"},
}

// readAs has the types that share another's spellings.
var readAs = map[string]string{"int4": "int2|int8", "float8": "float4", "jsonb": "json", "timestamptz": "timestamp|date"}

func syntaxForms() (forms []form) {
	for line := range strings.Lines(strings.TrimSpace(syntax)) {
		result, text, _ := strings.Cut(strings.TrimSpace(line), " ")
		forms = append(forms, form{name: text, text: text, result: result})
	}
	for _, name := range slices.Sorted(maps.Keys(spellings)) {
		to := strings.TrimSuffix(name+"|"+readAs[name], "|")
		forms = append(forms, slices.Repeat([]form{{name: "input", text: "(‹spelt " + name + "›)::«" + to + "»", result: "any"}}, 4)...)
	}
	return append(forms,
		form{name: "clock", text: "«current_date|current_timestamp|localtime|localtimestamp|current_timestamp(2)|localtime(0)»", place: typeOnly},
		form{name: "session", text: "«current_user|session_user|user|current_role|current_catalog|current_schema»", place: typeOnly})
}

// casts returns a form for each of PostgreSQL's casts among our types, and some that try any pair.
func (s *servers) casts() (forms []form) {
	pairs := s.ask(s.postgres, `SELECT s.typname, t.typname FROM pg_cast JOIN pg_type AS s ON s.oid = castsource
		JOIN pg_type AS t ON t.oid = casttarget ORDER BY 1, 2`).rows
	for _, name := range scalarTypes {
		pairs = append(pairs, []string{name, "text"}, []string{"any", name})
	}
	for _, pair := range pairs {
		if from, to := pair[0], pair[1]; (from == "any" || slices.Contains(scalarTypes, from)) && slices.Contains(scalarTypes, to) {
			f := form{name: "a cast to " + to, text: "(‹" + from + "›)::" + to, result: to}
			if from == "any" {
				f.result = "any" // It would seldom let whatever held it run.
			}
			forms = append(forms, f, f)
		}
	}
	return forms
}
