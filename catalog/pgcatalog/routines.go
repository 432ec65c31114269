package pgcatalog

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/types"
)

// routine is a function, an aggregate or an operator.
type routine struct {
	funcs.Signature
	oid int64
	// kind is a prokind, or "o" for an operator.
	kind       string
	volatility funcs.Volatility
	onNull     bool
	// columns is set for a function that returns rows.
	columns []types.Field
	// direct counts the direct arguments of an ordered-set aggregate.
	direct int
	// object is nil for a built-in routine.
	object *catalog.Object
}

const (
	functionKind  = "f"
	aggregateKind = "a"
	windowKind    = "w"
	operatorKind  = "o"
)

// Built-in routines take their oids from a range that no type or relation uses.
const firstRoutineOID, routineOIDs = 6300, 5700

type routines struct {
	all   []*routine
	byOID map[int64]*routine
	named map[string][]*routine
}

func (rs *routines) add(r routine) {
	if r.object == nil {
		r.oid = freeOID(rs.byOID, firstRoutineOID, routineOIDs, r.identity())
	}
	rs.all, rs.byOID[r.oid], rs.named[r.Name] = append(rs.all, &r), &r, append(slices.Clip(rs.named[r.Name]), &r)
}

// with returns the routines, and those of a catalog.
func (rs *routines) with(cat *catalog.Catalog) *routines {
	all := &routines{all: slices.Clip(rs.all), byOID: maps.Clone(rs.byOID), named: maps.Clone(rs.named)}
	for _, o := range cat.Objects() {
		if o.Routine == nil {
			continue
		}
		r := routine{oid: int64(o.ID), object: o, kind: aggregateKind, onNull: true}
		r.Name, r.Args, r.Result = o.Name, o.Routine.Args, o.Routine.Result
		if f := o.Routine.Function; f != nil {
			r.kind, r.onNull = functionKind, !f.Strict
			if slices.ContainsFunc(f.Params, func(p cql.FuncParam) bool { return p.Name != "" }) {
				for _, p := range f.Params {
					r.ArgNames = append(r.ArgNames, p.Name)
				}
			}
		}
		all.add(r)
	}
	return all
}

func builtinRoutines(window []funcs.Signature) *routines {
	rs := &routines{byOID: map[int64]*routine{}, named: map[string][]*routine{}}
	rs.addCodecs(funcs.AnyArray)
	for _, t := range valueTypes() {
		rs.addCodecs(t)
	}
	registry := builtin.Registry()
	for _, name := range registry.Names() {
		for _, f := range registry.Funcs(name) {
			kind := pick(f.Form == funcs.FormFunction, functionKind, operatorKind)
			rs.add(routine{Signature: f.Signature, kind: kind, volatility: f.Volatility, onNull: f.OnNull})
		}
		for _, f := range registry.Sets(name) {
			rs.add(routine{Signature: f.Signature, kind: functionKind, volatility: f.Volatility, onNull: f.OnNull, columns: f.Columns})
		}
	}
	for _, name := range aggs.Names() {
		for _, f := range aggs.Overloads(name) {
			rs.add(routine{Signature: funcs.Signature{Name: name, Args: f.Args, Result: f.Result}, kind: aggregateKind, onNull: true, direct: f.Direct})
		}
	}
	for _, s := range window {
		rs.add(routine{Signature: s, kind: windowKind, onNull: true})
	}
	for _, t := range valueTypes() {
		if t.Comparable() && t != types.Unknown {
			for _, symbol := range []string{"=", "<>", "<", "<=", ">", ">="} {
				rs.add(routine{Signature: funcs.Signature{Name: symbol, Args: funcs.Args{t, t}, Result: types.Bool}, kind: operatorKind})
			}
		}
	}
	return rs
}

// addCodecs adds what pg_type refers to. SQL cannot call these.
func (rs *routines) addCodecs(t types.Type) {
	shapes := [len(codecs)][2]types.Type{{types.Text, t}, {t, types.Text}, {types.Bytea, t}, {t, types.Bytea}}
	for i, c := range codecs {
		rs.add(routine{Signature: funcs.Signature{Name: codecStem(t) + c.suffix, Args: shapes[i][:1], Result: shapes[i][1]}, kind: functionKind})
	}
}

func nameOfType(t types.Type) string {
	name, _ := typeName(typeOID(t))
	return name
}

// identity returns a routine as regprocedure and regoperator show it.
func (r *routine) identity() string {
	var args []string
	if r.kind == operatorKind && len(r.Args) == 1 {
		args = append(args, "NONE")
	}
	for _, t := range r.Args {
		args = append(args, nameOfType(t))
	}
	return pick(r.kind == operatorKind, r.Name, cql.QuoteIdent(r.Name)) + "(" + strings.Join(args, ",") + ")"
}

// arguments returns the arguments as CREATE FUNCTION lists them.
func (r *routine) arguments(withDefaults bool) string {
	list := make([]string, len(r.Args))
	for i, t := range r.Args {
		list[i] = nameOfType(t)
		if r.ArgNames != nil && r.ArgNames[i] != "" {
			list[i] = cql.QuoteIdent(r.ArgNames[i]) + " " + list[i]
		}
		if r.Variadic && i == len(list)-1 {
			list[i] = "VARIADIC " + list[i]
		}
		if k := i - len(list) + len(r.Defaults); k >= 0 && withDefaults {
			list[i] += " DEFAULT " + literal(t, r.Defaults[k])
		}
	}
	return strings.Join(list, ", ")
}

func literal(t types.Type, v types.Value) string {
	if v.Null {
		return "NULL"
	}
	return cql.QuoteString(string(types.AppendText(nil, t, v, nil)))
}

func (r *routine) result() string {
	if len(r.columns) < 2 {
		return pick(r.columns == nil, "", "SETOF ") + nameOfType(r.Result)
	}
	list := make([]string, len(r.columns))
	for i, c := range r.columns {
		list[i] = cql.QuoteIdent(c.Name) + " " + nameOfType(c.Type)
	}
	return "TABLE(" + strings.Join(list, ", ") + ")"
}

// schema returns the schema that PostgreSQL would have a routine in.
func (r *routine) schema() string {
	if r.object != nil {
		return r.object.Schema
	}
	return pick(strings.HasPrefix(r.Name, "_pg_"), informationSchema, systemSchema)
}

// source returns the body of a user's function, and otherwise the routine's name.
func (r *routine) source() string {
	if r.object == nil || r.object.Routine.Function == nil {
		return r.Name
	}
	return "RETURN " + cql.Format(r.object.Routine.Function.Body)
}

func (l *Listing) procRows(add func(row)) {
	for _, r := range l.routines().all {
		if r.kind == operatorKind {
			continue
		}
		var variadic int64
		if r.Variadic {
			variadic = typeOID(r.Args[len(r.Args)-1])
		}
		add(row{
			"oid": num(r.oid), "proname": text(r.Name), "pronamespace": num(oidOf(namespaces, r.schema())), "proowner": ownerOf(r.object),
			"prolang": num(pick(r.object == nil, internalOID, sqlOID)), "procost": types.FloatValue(1), "prorows": types.FloatValue(pick(r.columns == nil, 0, 1000.0)),
			"provariadic": num(variadic), "prokind": text(r.kind), "proisstrict": flag(!r.onNull), "proretset": flag(r.columns != nil),
			"provolatile": text("issv"[r.volatility:][:1]), "proparallel": text("s"), "pronargs": num(len(r.Args)),
			"pronargdefaults": num(len(r.Defaults)), "prorettype": typeValue(r.Result), "proargtypes": array(types.OID, r.Args, typeValue),
			"proargnames": optionalArray(types.Text, r.ArgNames, text), "prosrc": text(r.source()),
		})
	}
}

func (l *Listing) aggregateRows(add func(row)) {
	for _, r := range l.routines().all {
		if r.kind == aggregateKind {
			add(row{
				"aggfnoid": num(r.oid), "aggkind": text(pick(aggs.IsOrderedSet(r.Name), "o", "n")), "aggnumdirectargs": num(r.direct),
				"aggfinalmodify": text("r"), "aggmfinalmodify": text("r"), "aggtranstype": typeValue(r.Result),
			})
		}
	}
}

func (l *Listing) operatorRows(add func(row)) {
	for _, r := range l.routines().all {
		if r.kind == operatorKind {
			infix := len(r.Args) == 2
			add(row{
				"oid": num(r.oid), "oprname": text(r.Name), "oprnamespace": num(systemOID), "oprowner": owner,
				"oprkind": text(pick(infix, "b", "l")), "oprleft": num(pick(infix, typeOID(r.Args[0]), 0)),
				"oprright": typeValue(r.Args[len(r.Args)-1]), "oprresult": typeValue(r.Result),
			})
		}
	}
}
