package pgcatalog

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/types"
)

// pseudoTypes are the types that only signatures have. Nothing has the last few,
// which clients name to leave some functions out.
var pseudoTypes = []struct {
	named
	typ types.Type
}{
	{named{2276, "any"}, funcs.Any},
	{named{2277, "anyarray"}, funcs.AnyArray},
	{named{2283, "anyelement"}, funcs.AnyElement},
	{named{2776, "anynonarray"}, funcs.AnyNonArray},
	{named{5077, "anycompatible"}, funcs.AnyCompatible},
	{named{5078, "anycompatiblearray"}, funcs.AnyCompatibleArray},
	{named: named{2275, "cstring"}},
	{named: named{2279, "trigger"}},
	{named: named{2281, "internal"}},
	{named: named{3838, "event_trigger"}},
}

func typeOID(t types.Type) int64 {
	for _, p := range pseudoTypes {
		if p.typ == t && funcs.IsPseudo(t) {
			return p.oid
		}
	}
	return int64(t.OID())
}

func typeValue(t types.Type) types.Value { return num(typeOID(t)) }

// typeName returns a type's name as format_type gives it.
func typeName(oid int64) (string, bool) {
	for _, p := range pseudoTypes {
		if p.oid == oid {
			return pick(p.typ == funcs.Any, `"any"`, p.name), true
		}
	}
	t, ok := types.FromOID(uint32(oid))
	return t.String(), ok
}

// valueTypes returns every type but the arrays.
func valueTypes() []types.Type {
	var all []types.Type
	for _, info := range types.All() {
		all = append(all, types.Type{Kind: info.Kind})
	}
	return all
}

func byValue(t types.Type) bool { return t.Size() > 0 && t.Size() <= 8 }

func alignment(t types.Type) types.Value {
	switch size := t.Elem().Size(); {
	case size == 8 || t.Kind == types.KindInterval || t.Kind == types.KindRecord:
		return text("d")
	case t.HasElements() || size == 4 || size == -1:
		return text("i")
	case size == 2:
		return text("s")
	}
	return text("c")
}

func storage(t types.Type) types.Value {
	switch {
	case t.Base() == types.Numeric:
		return text("m")
	case t.Size() == -1 && t.Array == t.HasElements():
		return text("x")
	}
	return text("p")
}

func collation(t types.Type) types.Value {
	switch {
	case t.Kind == types.KindName:
		return num(cCollated)
	case t.Elem().Category() == types.Text.Category():
		return num(defaultCollated)
	}
	return num(0)
}

// codecs are the columns of pg_type that name the routines which read and write a
// type, with the ends of those names. Drivers tell arrays from other types by them.
var codecs = [...]struct{ column, suffix string }{{"typinput", "in"}, {"typoutput", "out"}, {"typreceive", "recv"}, {"typsend", "send"}}

// codecStem returns how the names of a type's codecs begin.
func codecStem(t types.Type) string {
	parted := []types.Type{
		types.Numeric, types.Date, types.Time, types.Timestamp, types.TimestampTZ, types.Interval,
		types.UUID, types.JSON, types.JSONB, types.Record, types.Void,
	}
	if t.Array {
		return "array_"
	}
	return t.Name() + pick(slices.Contains(parted, t), "_", "")
}

func (l *Listing) typeRow(t types.Type) row {
	pseudo := t.Category() == 'P' || t == types.Unknown
	r := row{
		"oid": num(t.OID()), "typname": text(t.Name()), "typnamespace": num(systemOID), "typowner": owner,
		"typlen": num(t.Size()), "typbyval": flag(byValue(t)), "typtype": text(pick(pseudo, "p", "b")),
		"typcategory": text(string(t.Category())), "typispreferred": flag(t.Preferred()), "typisdefined": yes,
		"typdelim": text(","), "typelem": num(pick(t.HasElements(), t.Elem().OID(), 0)),
		"typarray": num(pick(t.Array, 0, types.ArrayOf(t).OID())), "typalign": alignment(t), "typstorage": storage(t),
		"typtypmod": num(-1), "typcollation": collation(t),
	}
	for _, c := range codecs {
		r[c.column] = num(l.routines().named[codecStem(t)+c.suffix][0].oid)
	}
	return r
}

func (l *Listing) typeRows(add func(row)) {
	for _, t := range valueTypes() {
		add(l.typeRow(t))
		if types.ArrayOf(t).OID() != 0 {
			add(l.typeRow(types.ArrayOf(t)))
		}
	}
	for _, p := range pseudoTypes {
		r := l.typeRow(types.Void)
		r["oid"], r["typname"] = num(p.oid), text(p.name)
		add(r)
	}
}

// firstCastOID starts the oids of casts, which follow from the two kinds.
const firstCastOID = 1 << 29

func (*Listing) castRows(add func(row)) {
	all := valueTypes()
	for _, from := range all {
		for _, to := range all {
			if c, ok := builtin.Registry().FindCast(from, to); ok {
				add(row{
					"oid": num(firstCastOID + int(from.Kind)<<8 + int(to.Kind)), "castsource": typeValue(from), "casttarget": typeValue(to),
					"castcontext": text("iae"[c.Coercion:][:1]), "castmethod": text(pick(c.Func.Bind == nil, "b", "i")),
				})
			}
		}
	}
}
