package types

import (
	"slices"
	"testing"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func mustLookup(t *testing.T, name string, mods ...int64) Type {
	t.Helper()
	typ, err := Lookup(name, mods)
	if err != nil {
		t.Fatal(err)
	}
	return typ
}

func mustParse(t *testing.T, typ Type, text string) Value {
	t.Helper()
	v, err := Parse(nil, typ, []byte(text), nil)
	if err != nil {
		t.Fatalf("%s %q: %v", typ, text, err)
	}
	return v
}

func codeOf(err error) sqlerr.Code {
	if err == nil {
		return ""
	}
	return sqlerr.From(err).Code
}

func TestNamesAndModifiersArePostgreSQLs(t *testing.T) {
	qualified := func(typ Type, fields string) Type {
		typ, err := IntervalOf(typ, fields)
		if err != nil {
			t.Fatal(err)
		}
		return typ
	}
	for _, c := range []struct {
		typ    Type
		name   string
		typmod int32
	}{
		{mustLookup(t, "int"), "integer", -1},
		{mustLookup(t, "float", 24), "real", -1},
		{mustLookup(t, "char"), `"char"`, -1},
		{mustLookup(t, "bpchar", 3), "character(3)", 7},
		{mustLookup(t, "_varchar", 10), "character varying(10)[]", 14},
		{mustLookup(t, "decimal", 10), "numeric(10,0)", 655364},
		{mustLookup(t, "numeric", 5, -2), "numeric(5,-2)", 329730},
		{mustLookup(t, "timestamptz", 0), "timestamp(0) with time zone", 0},
		{mustLookup(t, "time", 9), "time(6) without time zone", 6},
		{mustLookup(t, "interval", 3), "interval(3)", 2147418115},
		{qualified(Interval, "year"), "interval year", 327679},
		{qualified(mustLookup(t, "interval", 2), "day to second"), "interval day to second(2)", 470286338},
	} {
		if c.typ.String() != c.name || c.typ.Modifier() != c.typmod {
			t.Errorf("got %s with typmod %d, want %s with %d", c.typ, c.typ.Modifier(), c.name, c.typmod)
		}
	}
}

func TestLookupRefuses(t *testing.T) {
	for _, c := range []struct {
		name string
		mods []int64
		code sqlerr.Code
		hint string
	}{
		{"intger", nil, sqlerr.UndefinedObject, `Did you mean "integer"?`},
		{"money", nil, sqlerr.FeatureNotSupported, "Use numeric instead."},
		{"text", []int64{5}, sqlerr.SyntaxError, ""},
		{"varchar", []int64{0}, sqlerr.InvalidParameterValue, ""},
		{"numeric", []int64{1001}, sqlerr.InvalidParameterValue, ""},
		{"time", []int64{-1}, sqlerr.InvalidParameterValue, ""},
	} {
		if _, err := Lookup(c.name, c.mods); codeOf(err) != c.code || sqlerr.From(err).Hint != c.hint {
			t.Errorf("Lookup(%s, %v): %#v", c.name, c.mods, err)
		}
	}
}

func TestEveryKindIsFoundByNameAndOID(t *testing.T) {
	for k, info := range All() {
		for _, typ := range []Type{{Kind: Kind(k)}, {Kind: Kind(k), Array: info.ArrayOID != 0}} {
			if byOID, _ := FromOID(typ.OID()); byOID != typ || mustLookup(t, typ.Name()) != typ {
				t.Errorf("%s is not found as itself", typ)
			}
		}
	}
}

// ascending lists values of each type in order. Those in one group are equal.
var ascending = []struct {
	typ    Type
	groups [][]string
}{
	{Bool, [][]string{{"f"}, {"t", "yes"}}},
	{Int2, [][]string{{"-32768"}, {"1"}}},
	{OID, [][]string{{"1"}, {"-1", "4294967295"}}},
	{Float8, [][]string{{"-inf"}, {"0", "-0"}, {"1e-320"}, {"inf"}, {"nan"}}},
	{Numeric, [][]string{{"-inf"}, {"0", "0.00"}, {"1", "1.000000000000000000000000000000000000000000"}, {"10"}, {"inf"}, {"nan"}}},
	{Text, [][]string{{""}, {"B"}, {"a"}, {"a "}, {"é"}}},
	{Char, [][]string{{"", " "}, {"a", "a  "}, {"a\t"}}},
	{Date, [][]string{{"-infinity"}, {"1969-12-31"}, {"infinity"}}},
	{TimestampTZ, [][]string{{"2000-01-01 00:00+00", "2000-01-01 01:00+01"}, {"infinity"}}},
	{Interval, [][]string{{"-1 second"}, {"1 day", "24 hours"}, {"1 month", "30 days"}}},
	{JSONB, [][]string{{"null"}, {"1", "1.0"}, {`{"a":[1.0]}`, `{"a": [1]}`}}},
	{UUID, [][]string{{"00000000-0000-0000-0000-0000000000ff"}, {"ff000000000000000000000000000000"}}},
	{Int2Vector, [][]string{{""}, {"1 2"}, {"2"}}},
	{ArrayOf(Numeric), [][]string{{"{}"}, {"{1}", "{1.0}"}, {"{1.50,2e40}", "{1.5,2e40}"}, {"{1.5,NULL}"}, {"{NULL}"}}},
	{ArrayOf(Float4), [][]string{{"{0,1}", "{-0,1}"}, {"{NaN}"}}},
}

func TestCompareAndCanonicalAgree(t *testing.T) {
	for _, c := range ascending {
		var values, records []Value
		var ranks []int
		for rank, group := range c.groups {
			for _, text := range group {
				v := mustParse(t, c.typ, text)
				record := AppendRecord(nil, []Type{Int4, c.typ, c.typ}, []Value{Null, v, v})
				values, records, ranks = append(values, v), append(records, BytesValue(record)), append(ranks, rank)
			}
		}
		checkOrder(t, c.typ, values, ranks)
		checkOrder(t, Record, records, ranks)
	}
}

func checkOrder(t *testing.T, typ Type, values []Value, ranks []int) {
	t.Helper()
	for i, a := range values {
		for j, b := range values {
			want := min(max(ranks[i]-ranks[j], -1), 1)
			x, y := Canonical(nil, typ, a), Canonical(make([]byte, 0, 256), typ, b)
			if Compare(typ, a, b) != want || Compare(typ, x, b) != want || x.Identical(y) != (want == 0) {
				t.Errorf("%s: %s and %s do not compare as %d", typ, AppendText(nil, typ, a, nil), AppendText(nil, typ, b, nil), want)
			}
		}
	}
}

func TestFormsComeBack(t *testing.T) {
	for _, c := range ascending {
		for _, text := range slices.Concat(c.groups...) {
			v := mustParse(t, c.typ, text)
			if back := mustParse(t, c.typ, string(AppendText(nil, c.typ, v, nil))); !back.Identical(v) {
				t.Errorf("%s %q changed on its way through text", c.typ, text)
			}
			sent := AppendBinary(nil, c.typ, v)
			if back, err := ParseBinary(make([]byte, 0, 256), c.typ, sent); err != nil || !back.Identical(v) {
				t.Errorf("%s %q changed on its way through binary: %v", c.typ, text, err)
			}
		}
	}
}

func TestDamagedBinaryIsRefusedOrValid(t *testing.T) {
	for _, c := range ascending {
		for _, text := range slices.Concat(c.groups...) {
			sent := AppendBinary(nil, c.typ, mustParse(t, c.typ, text))
			for i := range sent {
				flipped := slices.Clone(sent)
				flipped[i] ^= 0x81
				for _, data := range [][]byte{sent[:i], flipped} {
					if v, err := ParseBinary(nil, c.typ, data); err == nil {
						mustParse(t, c.typ, string(AppendText(nil, c.typ, v, nil)))
					} else if codeOf(err) == sqlerr.InternalError {
						t.Errorf("%s %x: %v has no SQLSTATE", c.typ, data, err)
					}
				}
			}
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, c := range []struct {
		typ  Type
		text string
		code sqlerr.Code
	}{
		{Text, "a\x00", sqlerr.CharacterNotInRepertoire},
		{Int4, "\xff", sqlerr.CharacterNotInRepertoire},
		{ArrayOf(Text), "{\xc3}", sqlerr.CharacterNotInRepertoire},
		{mustLookup(t, "varchar", 2), "abc", sqlerr.StringDataRightTruncation},
		{mustLookup(t, "_bpchar", 2), `{"éé  "}`, ""},
		{mustLookup(t, "_numeric", 3, 1), "{1,99.95}", sqlerr.NumericValueOutOfRange},
		{ArrayOf(Int4), "{{1},{2}}", sqlerr.FeatureNotSupported},
		{ArrayOf(Int4), "[0:1]={1,2}", sqlerr.FeatureNotSupported},
		{Record, "(1,2)", sqlerr.FeatureNotSupported},
	} {
		if _, err := Parse(nil, c.typ, []byte(c.text), nil); codeOf(err) != c.code {
			t.Errorf("%s %q: got %v, want code %q", c.typ, c.text, err, c.code)
		}
	}
}

func TestArrayAccess(t *testing.T) {
	for _, elem := range []Type{Int4, Text} {
		array := mustParse(t, ArrayOf(elem), "{1,NULL,3}").Bytes
		if ArrayLen(elem, array) != 3 || !ArrayAt(elem, array, 2).Identical(mustParse(t, elem, "3")) {
			t.Errorf("%s: wrong length or last element", elem)
		}
		for _, i := range []int{-1, 1, 3} {
			if !ArrayAt(elem, array, i).Identical(Null) {
				t.Errorf("%s: element %d is not null", elem, i)
			}
		}
		for bounds, want := range map[[2]int]string{{-5, 1}: "{1}", {1, 99}: "{NULL,3}", {2, 1}: "{}", {7, 9}: "{}"} {
			slice := BytesValue(ArraySlice(elem, array, bounds[0], bounds[1]))
			if got := string(AppendText(nil, ArrayOf(elem), slice, nil)); got != want {
				t.Errorf("%s: slice %v is %s, want %s", elem, bounds, got, want)
			}
		}
	}
}

func TestCommonInputAndOutputDoNotAllocate(t *testing.T) {
	buf, out := make([]byte, 0, 256), make([]byte, 0, 256)
	for typ, text := range map[Type]string{
		Bool: "t", Int8: "-42", Float8: "1.25", Numeric: "19.99", Text: "é", ArrayOf(Numeric): "{1.5,NULL}",
		UUID: "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", TimestampTZ: "2024-01-02 03:04:05+00",
	} {
		input := []byte(text)
		allocations := testing.AllocsPerRun(10, func() {
			v, _ := Parse(buf, typ, input, nil)
			out = AppendText(out[:0], typ, v, nil)
		})
		if allocations != 0 || string(out) != text {
			t.Errorf("%s: got %s with %v allocations", typ, out, allocations)
		}
	}
}
