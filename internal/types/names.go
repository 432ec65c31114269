package types

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Info is what pg_type says of a kind.
type Info struct {
	Kind Kind
	// Name is the internal name, such as int4. An array's is "_" + Name.
	Name string
	// SQLName is the name that format_type prints, such as integer.
	SQLName string
	OID     uint32
	// ArrayOID is zero if there are no arrays of this kind.
	ArrayOID uint32
	// Size is the length of a value in PostgreSQL, or negative if it varies.
	Size int16
	// Category is typcategory, which groups the types that convert to each other.
	Category byte
	// Preferred marks the type that its category converts to when in doubt.
	Preferred bool
}

var infos = [...]Info{
	{KindUnknown, "unknown", "unknown", 705, 0, -2, 'X', false},
	{KindBool, "bool", "boolean", 16, 1000, 1, 'B', true},
	{KindInt2, "int2", "smallint", 21, 1005, 2, 'N', false},
	{KindInt4, "int4", "integer", 23, 1007, 4, 'N', false},
	{KindInt8, "int8", "bigint", 20, 1016, 8, 'N', false},
	{KindFloat4, "float4", "real", 700, 1021, 4, 'N', false},
	{KindFloat8, "float8", "double precision", 701, 1022, 8, 'N', true},
	{KindNumeric, "numeric", "numeric", 1700, 1231, -1, 'N', false},
	{KindText, "text", "text", 25, 1009, -1, 'S', true},
	{KindVarchar, "varchar", "character varying", 1043, 1015, -1, 'S', false},
	{KindChar, "bpchar", "character", 1042, 1014, -1, 'S', false},
	{KindBytea, "bytea", "bytea", 17, 1001, -1, 'U', false},
	{KindDate, "date", "date", 1082, 1182, 4, 'D', false},
	{KindTime, "time", "time without time zone", 1083, 1183, 8, 'D', false},
	{KindTimestamp, "timestamp", "timestamp without time zone", 1114, 1115, 8, 'D', false},
	{KindTimestampTZ, "timestamptz", "timestamp with time zone", 1184, 1185, 8, 'D', true},
	{KindInterval, "interval", "interval", 1186, 1187, 16, 'T', true},
	{KindUUID, "uuid", "uuid", 2950, 2951, 16, 'U', false},
	{KindJSON, "json", "json", 114, 199, -1, 'U', false},
	{KindJSONB, "jsonb", "jsonb", 3802, 3807, -1, 'U', false},
	{KindRecord, "record", "record", 2249, 2287, -1, 'P', false},
	{KindVoid, "void", "void", 2278, 0, 4, 'P', false},
	{KindName, "name", "name", 19, 1003, 64, 'S', false},
	{KindByte, "char", `"char"`, 18, 1002, 1, 'Z', false},
	{KindOID, "oid", "oid", 26, 1028, 4, 'N', true},
	{KindRegClass, "regclass", "regclass", 2205, 2210, 4, 'N', false},
	{KindRegType, "regtype", "regtype", 2206, 2211, 4, 'N', false},
	{KindRegProc, "regproc", "regproc", 24, 1008, 4, 'N', false},
	{KindRegNamespace, "regnamespace", "regnamespace", 4089, 4090, 4, 'N', false},
	{KindRegRole, "regrole", "regrole", 4096, 4097, 4, 'N', false},
	{KindInt2Vector, "int2vector", "int2vector", 22, 1006, -1, 'A', false},
	{KindOIDVector, "oidvector", "oidvector", 30, 1013, -1, 'A', false},
	{KindRegProcedure, "regprocedure", "regprocedure", 2202, 2207, 4, 'N', false},
	{KindRegOperator, "regoperator", "regoperator", 2204, 2209, 4, 'N', false},
	{KindJSONPath, "jsonpath", "jsonpath", 4072, 4073, -1, 'U', false},
}

// All describes every kind, in the order of their numbers.
func All() []Info { return slices.Clone(infos[:]) }

// Info describes k. A number that is no kind is described as unknown.
func (k Kind) Info() Info {
	if int(k) >= len(infos) {
		k = KindUnknown
	}
	return infos[k]
}

// OID returns the number by which PostgreSQL's clients know t.
func (t Type) OID() uint32 {
	if t.Array {
		return t.Kind.Info().ArrayOID
	}
	return t.Kind.Info().OID
}

// FromOID returns the type that has an OID.
func FromOID(oid uint32) (Type, bool) {
	for _, info := range &infos {
		if oid != 0 && (oid == info.OID || oid == info.ArrayOID) {
			return Type{Kind: info.Kind, Array: oid == info.ArrayOID}, true
		}
	}
	return Unknown, false
}

// Size returns PostgreSQL's typlen.
func (t Type) Size() int16 {
	if t.Array {
		return -1
	}
	return t.Kind.Info().Size
}

// Category returns PostgreSQL's typcategory.
func (t Type) Category() byte {
	if t.Array && t.Kind != KindRecord {
		return 'A'
	}
	return t.Kind.Info().Category
}

// Preferred reports whether t is a preferred type of its category.
func (t Type) Preferred() bool { return !t.Array && t.Kind.Info().Preferred }

// Name returns t's name in pg_type, such as int4 or _text.
func (t Type) Name() string {
	if t.Array {
		return "_" + t.Kind.Info().Name
	}
	return t.Kind.Info().Name
}

// String returns t as format_type prints it.
func (t Type) String() string {
	if t.Array {
		return t.Elem().String() + "[]"
	}
	name := t.Kind.Info().SQLName
	if t.Mod == 0 {
		return name
	}
	if first, zone, ok := strings.Cut(name, " with"); ok {
		return first + t.modifierText() + " with" + zone
	}
	return name + t.modifierText()
}

var byName = func() map[string]Type {
	names := map[string]Type{
		"int": Int4, "float": Float8, "decimal": Numeric, "dec": Numeric,
		"char varying": Varchar, "nchar": Char, "national character": Char,
	}
	for _, info := range &infos {
		t := Type{Kind: info.Kind}
		names[info.Name], names[info.SQLName] = t, t
		if info.ArrayOID != 0 {
			names["_"+info.Name] = ArrayOf(t)
		}
	}
	return names
}()

// substitutes names the type to use for each of PostgreSQL's that Freshet lacks.
var substitutes = map[string]string{
	"timetz": "timestamptz", "time with time zone": "timestamptz", "money": "numeric",
	"bit": "bytea", "varbit": "bytea", "bit varying": "bytea", "xml": "text",
	"inet": "text", "cidr": "text", "macaddr": "text", "macaddr8": "text", "tsvector": "text", "tsquery": "text",
	"point": "float8[]", "line": "float8[]", "lseg": "float8[]", "box": "float8[]", "path": "float8[]",
	"polygon": "float8[]", "circle": "float8[]", "pg_lsn": "bigint",
	"int4range": "two integer columns", "int8range": "two bigint columns", "numrange": "two numeric columns",
	"daterange": "two date columns", "tsrange": "two timestamp columns", "tstzrange": "two timestamptz columns",
	"smallserial": "smallint", "serial2": "smallint", "serial": "integer", "serial4": "integer",
	"bigserial": "bigint", "serial8": "bigint",
}

// Lookup returns the type with a SQL or internal name, and the numbers written
// after it in parentheses. As in pg_type, char is the one-byte type; the
// standard's CHAR is bpchar. See [IntervalOf] for an interval's fields.
func Lookup(name string, mods []int64) (Type, error) {
	t, ok := byName[name]
	switch {
	case !ok && substitutes[name] != "":
		return Unknown, sqlerr.Unsupported("type "+name, "Use "+substitutes[name]+" instead.")
	case !ok:
		return Unknown, sqlerr.New(sqlerr.UndefinedObject, `type "%s" does not exist`, name).
			Suggest(name, slices.Sorted(maps.Keys(byName)))
	case len(mods) == 0:
		return t, nil
	case name == "float" && len(mods) == 1:
		return floatOf(mods[0])
	}
	return t.withModifiers(mods)
}

func floatOf(bits int64) (Type, error) {
	switch {
	case bits < 1 || bits > 53:
		return Unknown, invalidModifier("precision for type float must be between 1 and 53 bits")
	case bits <= 24:
		return Float4, nil
	}
	return Float8, nil
}
