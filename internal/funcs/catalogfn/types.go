package catalogfn

import (
	"cmp"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

const (
	utf8Name   = "UTF8"
	utf8Number = 6
)

func registerTypes(r *funcs.Registry) {
	ask(r, "format_type", args{oid, integer}, text, formatType).OnNull()
	ask(r, "oidvectortypes", args{types.OIDVector}, text, func(c Catalog, in []types.Value) (string, error) {
		var names []string
		for t := range types.Elements(oid, in[0].Bytes) {
			name, _ := formatType(c, []types.Value{t, types.Null}) // It fails for a null alone.
			names = append(names, name)
		}
		return strings.Join(names, ", "), nil
	})
	for name, measure := range measures {
		r.Func(name, args{oid, integer}, integer, funcs.Try2(func(_ *funcs.Call, typ, modifier int64) (int64, error) {
			if t := modified(typ, modifier); !t.Array {
				if n, ok := measure(t); ok {
					return int64(n), nil
				}
			}
			return 0, funcs.ErrNull
		}))
	}
	r.Func("_pg_interval_type", args{oid, integer}, text, funcs.Try2(func(_ *funcs.Call, typ, modifier int64) (string, error) {
		if t := modified(typ, modifier); t.Base() == types.Interval && t.IntervalFields() != 0 {
			return strings.ToUpper(strings.TrimPrefix(t.String(), "interval ")), nil
		}
		return "", funcs.ErrNull
	}))

	constant(r, "getdatabaseencoding", nil, types.Name, types.TextValue(utf8Name))
	constant(r, "pg_client_encoding", nil, types.Name, types.TextValue(utf8Name))
	r.Func("pg_encoding_to_char", args{integer}, types.Name, funcs.Pure1(func(n int64) string {
		return map[int64]string{0: "SQL_ASCII", utf8Number: utf8Name}[n]
	}))
	r.Func("pg_char_to_encoding", args{types.Name}, integer, funcs.Pure1(func(name string) int64 {
		if strings.EqualFold(strings.ReplaceAll(name, "-", ""), utf8Name) {
			return utf8Number
		}
		return -1
	}))
}

// modified returns a type with a typmod, if it takes one.
func modified(typ, modifier int64) types.Type {
	t, _ := types.FromOID(uint32(typ))
	switch t.Kind {
	case types.KindChar, types.KindVarchar, types.KindNumeric,
		types.KindTime, types.KindTimestamp, types.KindTimestampTZ, types.KindInterval:
		return t.WithModifier(int32(modifier))
	}
	return t
}

func formatType(c Catalog, in []types.Value) (string, error) {
	typ, modifier := in[0], in[1]
	name, exists := c.Name(Type, typ.Word)
	switch t := modified(typ.Word, modifier.Word); {
	case typ.Null:
		return "", funcs.ErrNull
	case typ.Word == 0:
		return "-", nil
	case !exists:
		return "???", nil
	case modifier.Null:
	case t.Mod != 0:
		return t.String(), nil
	case t.Kind == types.KindChar: // "character" would read back as character(1)
		return strings.Replace(name, "character", "bpchar", 1), nil
	}
	return name, nil
}

// measures are what information_schema says of a column's type.
var measures = map[string]func(types.Type) (int, bool){
	"_pg_char_max_length": types.Type.Length,
	"_pg_char_octet_length": func(t types.Type) (int, bool) {
		if n, ok := t.Length(); ok {
			return 4 * n, true
		}
		return 1 << 30, t == types.Text || t == types.Varchar || t == types.Char
	},
	"_pg_numeric_precision": func(t types.Type) (int, bool) {
		if t.IsInteger() || t.IsFloat() {
			return cmp.Or(map[types.Type]int{types.Float4: 24, types.Float8: 53}[t], 8*int(t.Size())), true
		}
		precision, _, ok := t.Digits()
		return precision, ok
	},
	"_pg_numeric_precision_radix": func(t types.Type) (int, bool) {
		if t.Kind == types.KindNumeric {
			return 10, true
		}
		return 2, t.IsInteger() || t.IsFloat()
	},
	"_pg_numeric_scale": func(t types.Type) (int, bool) {
		if _, scale, ok := t.Digits(); ok {
			return scale, true
		}
		return 0, t.IsInteger()
	},
	"_pg_datetime_precision": func(t types.Type) (int, bool) {
		temporal := t.Category() == types.Date.Category() || t.Kind == types.KindInterval
		switch {
		case t == types.Date:
			return 0, true
		case t.TimePrecision() < 0:
			return 6, temporal
		}
		return t.TimePrecision(), temporal
	},
}
