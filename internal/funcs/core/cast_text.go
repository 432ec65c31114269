package core

import (
	"bytes"
	"strconv"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// The casts that stay within a kind.
var (
	// Relabel changes only the type.
	Relabel = strict(funcs.FormCast, "cast", funcs.Relabel)
	// Fit applies the modifier of its result's type.
	Fit = funcs.Intrinsic(strict(funcs.FormCast, "fit", fitting(false)))
	// FitExplicit is Fit, but cuts off text that is too long.
	FitExplicit = funcs.Intrinsic(strict(funcs.FormCast, "explicit fit", fitting(true)))
)

// scratchSize is enough for most values that are not built by appending.
const scratchSize = 1024

func fitting(explicit bool) funcs.Impl {
	return funcs.Try1(func(c *funcs.Call, v types.Value) (types.Value, error) {
		return types.Fit(scratch(c, len(v.Bytes)), c.Result, v, explicit)
	})
}

// scratch returns an empty buffer with room for what is made of n bytes.
func scratch(c *funcs.Call, n int) []byte {
	if cap(c.Buf) < n+scratchSize {
		c.Buf = make([]byte, 0, 2*n+scratchSize)
	}
	return c.Buf
}

func registerTextCasts(r *funcs.Registry) {
	unpadded := funcs.Pure1(func(s []byte) []byte { return bytes.TrimRight(s, " ") })
	spelled := funcs.Pure1(strconv.FormatBool)
	for _, t := range []types.Type{types.Text, types.Varchar} {
		r.Cast(t, types.Char, funcs.Implicit, funcs.Relabel)
		r.Cast(types.Char, t, funcs.Implicit, unpadded)
		r.Cast(t, types.Name, funcs.Implicit, funcs.Pure1(types.ClipName))
		r.Cast(t, types.RegClass, funcs.Implicit, parse).Is(funcs.Stable)
	}
	for _, t := range []types.Type{types.Text, types.Varchar, types.Char} {
		r.Cast(types.Bool, t, funcs.Assignment, spelled)
		r.Cast(t, types.Byte, funcs.Assignment, parse)
	}
	r.Cast(types.Text, types.Varchar, funcs.Implicit, funcs.Relabel)
	r.Cast(types.Varchar, types.Text, funcs.Implicit, funcs.Relabel)
	r.Cast(types.Name, types.Text, funcs.Implicit, funcs.Relabel)
	r.Cast(types.Byte, types.Text, funcs.Implicit, show)
	r.Cast(types.Char, types.Name, funcs.Implicit,
		funcs.Pure1(func(s []byte) []byte { return bytes.TrimRight(types.ClipName(s), " ") }))
}

var (
	show = funcs.Append1(func(c *funcs.Call, dst []byte, v types.Value) ([]byte, error) {
		dst = AppendText(dst, c.Args[0], v, c.Env)
		if c.Result == types.Name {
			return dst[:len(types.ClipName(dst))], nil
		}
		return dst, nil
	}).Safe()
	parse = funcs.Try1(func(c *funcs.Call, text []byte) (types.Value, error) {
		return Parse(scratch(c, len(text)), c.Result, text, c.Env)
	})
)

// TextCast returns the cast that writes a value as a text type, or else the one
// that reads a value from one.
func TextCast(from, to types.Type) *funcs.Func {
	f, other := strict(funcs.FormCast, "cast", show), from
	if to.Category() != types.Text.Category() {
		f.Impl, other = parse, to
	}
	switch {
	case isReg(other.Elem()) && other.Kind != types.KindRegType:
		f.Volatility = funcs.Stable
	case other.Array || other.Category() == types.Date.Category() && (other.Kind != types.KindTime || other == to) ||
		other.Kind == types.KindInterval || other.Kind == types.KindRecord:
		f.Volatility = funcs.Zoned
	}
	return f
}

func isReg(t types.Type) bool {
	return !t.Array && (t.Kind >= types.KindRegClass && t.Kind <= types.KindRegRole || t == types.RegProcedure || t == types.RegOperator)
}

// AppendText is types.AppendText in env's zone, with names for the reg types.
func AppendText(dst []byte, t types.Type, v types.Value, env *funcs.Env) []byte {
	if t.Array && isReg(t.Elem()) {
		var names []byte
		for elem := range types.Elements(t.Elem(), v.Bytes) {
			if !elem.Null {
				elem = types.BytesValue(AppendText(nil, t.Elem(), elem, env))
			}
			names = types.AppendArray(names, types.Text, elem)
		}
		t, v = types.ArrayOf(types.Text), types.BytesValue(names)
	}
	if isReg(t) {
		if name, ok := objectName(t.Kind, v.Word, env); ok {
			return append(dst, name...)
		}
	}
	return types.AppendText(dst, t, v, env.Zone)
}

func objectName(kind types.Kind, oid int64, env *funcs.Env) (string, bool) {
	switch t, builtin := types.FromOID(uint32(oid)); {
	case oid == 0:
		return "-", true
	case kind == types.KindRegType && builtin:
		return t.String(), true
	case env.Session == nil:
		return "", false
	}
	return env.Session.ObjectName(kind, oid)
}

// Parse is types.Parse at env's zone and time, with names for the reg types.
func Parse(buf []byte, t types.Type, text []byte, env *funcs.Env) (types.Value, error) {
	switch {
	case isReg(t) && string(text) == "-":
		return types.IntValue(0), nil
	case isReg(t) && (len(text) == 0 || len(bytes.Trim(text, "0123456789")) > 0):
		oid, err := objectID(t, string(text), env)
		return types.IntValue(oid), err
	case t.Array && isReg(t.Elem()):
		return parseNames(buf, t.Elem(), text, env)
	}
	return types.ParseIn(buf, t, text, datetime.Context{Zone: datetime.FromLocation(env.Zone), Now: env.Now, HasNow: env.Now != 0})
}

func parseNames(buf []byte, elem types.Type, text []byte, env *funcs.Env) (types.Value, error) {
	names, err := types.Parse(nil, types.ArrayOf(types.Text), text, nil)
	if err != nil {
		return types.Null, err
	}
	for v := range types.Elements(types.Text, names.Bytes) {
		if !v.Null {
			if v, err = Parse(nil, elem, v.Bytes, env); err != nil {
				return types.Null, err
			}
		}
		buf = types.AppendArray(buf, elem, v)
	}
	return types.BytesValue(buf), nil
}

func objectID(t types.Type, name string, env *funcs.Env) (int64, error) {
	switch {
	case env.Session != nil:
		return env.Session.ObjectID(t.Kind, name)
	case t == types.RegType:
		named, err := types.Lookup(name, nil)
		return int64(named.OID()), err
	}
	return 0, sqlerr.Unsupported("looking up a "+t.String()+" here", "Names of objects can be looked up in one-shot queries.")
}
