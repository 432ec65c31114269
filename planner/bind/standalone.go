package bind

import (
	"cmp"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// informationDomains are the types that information_schema's domains stand for.
var informationDomains = map[string]types.Type{
	"sql_identifier": types.Name, "character_data": types.Varchar, "yes_or_no": types.Varchar,
	"cardinal_number": types.Int4, "time_stamp": types.TimestampTZ,
}

// Type resolves a type's name.
func Type(name *cql.TypeName) (types.Type, error) {
	if t, ok := informationDomains[name.Name]; ok && name.Schema == "information_schema" {
		t.Array = name.Array
		return t, nil
	}
	if name.Schema != "" && name.Schema != "pg_catalog" {
		return types.Unknown, sqlerr.New(sqlerr.UndefinedObject, "type %q does not exist", name.Schema+"."+name.Name).At(name.Pos())
	}
	t, err := types.Lookup(name.Name, each(name.Mods, func(n int) int64 { return int64(n) }))
	if f := name.Fields; err == nil && f.From != "" {
		qualifier := string(f.From)
		if f.To != f.From {
			qualifier += " to " + string(f.To)
		}
		t, err = types.IntervalOf(t, qualifier)
	}
	if err != nil {
		return types.Unknown, sqlerr.From(err).At(name.Pos())
	}
	t.Array = cmp.Or(t.Array, name.Array)
	return t, nil
}

// Constant evaluates an expression that reads no column, as a value of type want
// unless that is unknown. what names its place, for errors.
func Constant(x cql.Expr, want types.Type, what string, o Options) (v types.Value, t types.Type, err error) {
	defer catch(&err)
	b := newBinder(o)
	e := b.standalone(x, &scope{}, want, what)
	return b.evaluate(e), e.Type, nil
}

// Scalar binds an expression over one row of an object, as a value of type want
// unless that is unknown. It also returns the IDs that stand for the row's columns.
func Scalar(x cql.Expr, row *catalog.Object, want types.Type, what string, o Options) (e *expr.Expr, ids []expr.ColumnID, err error) {
	defer catch(&err)
	b := newBinder(o)
	cols := b.rowOf(row)
	return b.standalone(x, &scope{namespace: namespaceOf(tableOf(row, "", cols))}, want, what), plan.IDs(cols), nil
}

func (b *binder) standalone(x cql.Expr, sc *scope, want types.Type, what string) *expr.Expr {
	e := b.clause(sc, what, nil).expr(x)
	if want == types.Unknown {
		return e
	}
	return b.convert(e, want, what)
}

// Default binds a column's default, which is null if it has none.
func Default(c catalog.Column, o Options) (e *expr.Expr, err error) {
	defer catch(&err)
	return newBinder(o).defaultOf(c), nil
}

func (b *binder) defaultOf(c catalog.Column) *expr.Expr {
	if c.Default == nil {
		return expr.Null(c.Type)
	}
	cql.Inspect(c.Default, func(n cql.Node) bool {
		if _, ok := n.(*cql.ColumnRef); ok {
			unsupported(n.Pos(), "a column reference in a DEFAULT expression", "Compute the value in a view.")
		}
		_, nested := n.(*cql.Query)
		return !nested
	})
	return b.assign(b.clause(&scope{}, "DEFAULT expressions", nil).adapted(c.Default, c), c)
}

// rowOf returns new columns for a row of an object.
func (b *binder) rowOf(object *catalog.Object) []plan.Column {
	return each(object.Columns, func(c catalog.Column) plan.Column { return b.plan.NewColumn(c.Name, c.Type) })
}

// tableOf names a row of an object. The alias may be empty.
func tableOf(object *catalog.Object, alias string, cols []plan.Column) *table {
	return &table{name: cmp.Or(alias, object.Name), aliased: alias != "", object: object, columns: visible(cols)}
}
