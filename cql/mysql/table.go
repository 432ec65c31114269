package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	mysqlconst "github.com/pingcap/tidb/pkg/parser/mysql"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"
	fieldtypes "github.com/pingcap/tidb/pkg/parser/types"

	"github.com/freshet-sql/freshet/cql"
)

// createTable keeps columns, defaults, unique keys and checks. Other indexes,
// foreign keys and how a value was generated are dropped.
func (r *reader) createTable(n *ast.CreateTableStmt) *cql.CreateRelation {
	r.refuse(n.ReferTable != nil || n.Cols == nil, "CREATE TABLE without columns", "List them, or use CREATE TABLE ... AS SELECT.")
	s := &cql.CreateRelation{Loc: r.loc(), Kind: cql.TableObject}
	s.Create = cql.Create{Name: r.tableName(n.Table), IfNotExists: n.IfNotExists, Temporary: n.TemporaryKeyword != ast.TemporaryNone}
	for _, c := range n.Cols {
		s.Columns = append(s.Columns, r.column(s, c))
	}
	for _, c := range n.Constraints {
		key := func(kind cql.ConstraintKind) {
			r.refuse(slices.ContainsFunc(c.Keys, func(k *ast.IndexPartSpecification) bool { return k.Column == nil }),
				"a unique key on an expression", "Keep its value in a column.")
			r.addKey(s, kind, each(c.Keys, func(k *ast.IndexPartSpecification) cql.Ident { return r.columnName(k.Column) })...)
		}
		switch c.Tp {
		case ast.ConstraintPrimaryKey:
			key(cql.PrimaryKey)
		case ast.ConstraintUniq, ast.ConstraintUniqKey, ast.ConstraintUniqIndex:
			key(cql.Unique)
		case ast.ConstraintCheck:
			if c.Enforced {
				s.Constraints = append(s.Constraints, cql.Constraint{Loc: r.loc(), Name: c.Name, Kind: cql.Check, Check: r.condition(c.Expr)})
			}
		}
	}
	return s
}

func (r *reader) addKey(s *cql.CreateRelation, kind cql.ConstraintKind, columns ...cql.Ident) {
	s.Constraints = append(s.Constraints, cql.Constraint{Loc: r.loc(), Kind: kind, Columns: columns})
}

func (r *reader) column(s *cql.CreateRelation, n *ast.ColumnDef) cql.ColumnDef {
	c, undated := cql.ColumnDef{Loc: r.loc(), Name: n.Name.Name.L, Type: r.columnType(n.Tp)}, false
	for _, o := range n.Options {
		switch o.Tp {
		case ast.ColumnOptionNotNull:
			c.NotNull = true
		case ast.ColumnOptionPrimaryKey:
			r.addKey(s, cql.PrimaryKey, r.columnName(n.Name))
		case ast.ColumnOptionUniqKey:
			r.addKey(s, cql.Unique, r.columnName(n.Name))
		case ast.ColumnOptionDefaultValue:
			v, literal := o.Expr.(*driver.ValueExpr)
			undated = literal && strings.HasPrefix(v.GetString(), zeroDate) && (c.Type.Name == "date" || c.Type.Name == "timestamp")
			if !undated && (!literal || v.Kind() != driver.KindNull) {
				c.Default = r.stored(o.Expr)
			}
		case ast.ColumnOptionCheck:
			if call, ok := o.Expr.(*ast.FuncCallExpr); ok && call.FnName.L == "json_valid" {
				c.Type = r.typeName("json") // this is how MariaDB writes the type
			} else if o.Enforced {
				s.Constraints = append(s.Constraints, cql.Constraint{Loc: r.loc(), Kind: cql.Check, Check: r.condition(o.Expr)})
			}
		}
	}
	c.NotNull = c.NotNull && !undated
	return c
}

func (r *reader) typeName(name string, mods ...int) *cql.TypeName {
	return &cql.TypeName{Loc: r.loc(), Name: name, Mods: mods}
}

// columnType returns the least type that holds every value of one of MySQL's.
func (r *reader) columnType(t *fieldtypes.FieldType) *cql.TypeName {
	unsigned, length := mysqlconst.HasUnsignedFlag(t.GetFlag()), t.GetFlen()
	switch kind := t.GetType(); {
	case kind == mysqlconst.TypeTiny, kind == mysqlconst.TypeYear, kind == mysqlconst.TypeShort && !unsigned, kind == mysqlconst.TypeBit && length <= 1:
		return r.typeName("int2")
	case kind == mysqlconst.TypeShort, kind == mysqlconst.TypeInt24, kind == mysqlconst.TypeLong && !unsigned:
		return r.typeName("int4")
	case kind == mysqlconst.TypeLong, kind == mysqlconst.TypeLonglong && !unsigned:
		return r.typeName("int8")
	case kind == mysqlconst.TypeLonglong:
		return r.typeName("numeric", 20, 0)
	case kind == mysqlconst.TypeNewDecimal:
		if length <= 0 {
			length = 10
		}
		return r.typeName("numeric", length, max(t.GetDecimal(), 0))
	case kind == mysqlconst.TypeFloat:
		return r.typeName("float4")
	case kind == mysqlconst.TypeDouble:
		return r.typeName("float8")
	case kind == mysqlconst.TypeDate:
		return r.typeName("date")
	case kind == mysqlconst.TypeDatetime, kind == mysqlconst.TypeTimestamp:
		return r.typeName("timestamp", max(t.GetDecimal(), 0))
	case kind == mysqlconst.TypeDuration:
		return r.typeName("interval") // it may be negative, or longer than a day
	case kind == mysqlconst.TypeJSON:
		return r.typeName("json")
	case kind == mysqlconst.TypeBit, t.GetCharset() == "binary":
		return r.typeName("bytea")
	case length > 0 && (kind == mysqlconst.TypeVarchar || kind == mysqlconst.TypeVarString || kind == mysqlconst.TypeString):
		return r.typeName("varchar", length)
	}
	return r.typeName("text")
}
