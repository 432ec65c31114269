package mysql

import (
	"encoding/hex"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	mysqlconst "github.com/pingcap/tidb/pkg/parser/mysql"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// read converts the statement that some tokens make.
func (r *reader) read(ts tokens) cql.Statement {
	statement := r.convert(r.parse(ts))
	if r.shares {
		budget := maxChain + 100*len(ts)
		cql.Inspect(statement, func(cql.Node) bool { budget--; return budget > 0 })
		if budget <= 0 {
			fail(ts[0].pos(), sqlerr.New(sqlerr.StatementTooComplex, "the statement nests too many of MySQL's functions").
				WithHint("Compute the inner ones in a subquery."))
		}
	}
	return statement
}

func (r *reader) convert(n ast.StmtNode) cql.Statement {
	const limited = "Choose the rows with WHERE key IN (SELECT ... LIMIT n)."
	switch n := n.(type) {
	case *ast.CreateTableStmt:
		return r.createTable(n)
	case *ast.InsertStmt:
		return r.insert(n)
	case *ast.UpdateStmt:
		r.refuse(n.Limit != nil || n.IgnoreErr, "UPDATE with LIMIT or IGNORE", limited)
		s := &cql.Update{Loc: r.loc(), With: r.with(n.With)}
		s.Table, s.Alias = r.target(n.TableRefs)
		s.Set, s.Where = r.assignments(n.List), r.condition(n.Where)
		return s
	case *ast.DeleteStmt:
		r.refuse(n.Limit != nil || n.IsMultiTable, "DELETE with LIMIT or of several tables", limited)
		s := &cql.Delete{Loc: r.loc(), With: r.with(n.With)}
		s.Table, s.Alias = r.target(n.TableRefs)
		s.Where = r.condition(n.Where)
		return s
	}
	return r.query(n)
}

// target returns the name and the alias of the one table that a statement writes.
func (r *reader) target(refs *ast.TableRefsClause) (name cql.ObjectName, alias string) {
	t, ok := r.table(refs.TableRefs).(*cql.TableRef)
	r.refuse(!ok, "writing to a join or a window", "Name one table, and read the others in subqueries.")
	if t.Alias != nil {
		alias = t.Alias.Name
	}
	return t.Name, alias
}

// assignments converts SET, in which each value sees the columns assigned before it.
func (r *reader) assignments(list []*ast.Assignment) []cql.Assignment {
	defer r.aliasing(map[string]cql.Expr{})()
	return each(list, func(a *ast.Assignment) cql.Assignment {
		value := r.stored(a.Expr)
		r.aliases[a.Column.Name.L] = value
		return cql.Assignment{Loc: r.loc(), Column: a.Column.Name.L, Value: value}
	})
}

func (r *reader) insert(n *ast.InsertStmt) *cql.Insert {
	r.refuse(n.IsReplace, "REPLACE", "Use INSERT ... ON DUPLICATE KEY UPDATE.")
	s := &cql.Insert{Loc: r.loc(), Columns: each(n.Columns, r.columnName)}
	s.Table, _ = r.target(n.Table)
	switch rows := each(n.Lists, func(row []ast.ExprNode) []cql.Expr { return each(row, r.stored) }); {
	case n.Select != nil:
		s.Source = r.query(n.Select)
	case len(rows) > 1 || len(rows[0]) > 0:
		s.Source = &cql.Query{Loc: s.Loc, Body: r.values(rows)}
	}
	if n.IgnoreErr || n.OnDuplicate != nil {
		r.qualifier = s.Table.Name
		s.OnConflict = &cql.OnConflict{Loc: r.loc(), Set: r.assignments(n.OnDuplicate)}
	}
	return s
}

func (r *reader) values(rows [][]cql.Expr) *cql.Values {
	for _, row := range rows {
		if len(row) == 0 || len(row) != len(rows[0]) {
			fail(r.at, sqlerr.New(sqlerr.SyntaxError, "VALUES lists must all be the same length"))
		}
	}
	return &cql.Values{Loc: r.loc(), Rows: rows}
}

// zeroDate starts what MySQL keeps for a date that is not known.
const zeroDate = "0000-00-00"

// stored converts a value that goes into a column. Where the column's type decides
// what a literal means, that is left to mysql.bytes.
func (r *reader) stored(n ast.ExprNode) cql.Expr {
	switch n := n.(type) {
	case *ast.DefaultExpr:
		if n.Name == nil {
			return &cql.Default{Loc: r.loc()}
		}
	case *driver.ValueExpr:
		r.place(n)
		s, binary := n.GetString(), n.Kind() == driver.KindBinaryLiteral
		if binary || n.Kind() == driver.KindString &&
			(strings.Contains(s, `\`) || s == "\x01" || strings.HasPrefix(s, zeroDate) || types.CheckText(funcs.Bytes(s)) != nil) {
			return r.typed("bytes", r.str(hex.EncodeToString(n.GetBytes())))
		}
		if n.Type.GetFlag()&mysqlconst.IsBooleanFlag != 0 {
			return r.str(r.literal(n).(*cql.Literal).Text) // which suits a boolean and a number
		}
	}
	return r.value(n)
}

func (r *reader) columnName(c *ast.ColumnName) cql.Ident { return r.ident(c.Name) }

func (r *reader) ident(name ast.CIStr) cql.Ident { return cql.Ident{Loc: r.loc(), Name: name.L} }

// each maps a list. An empty one gives nil, as it does in package cql.
func each[A, B any](list []A, f func(A) B) []B {
	var out []B
	for _, a := range list {
		out = append(out, f(a))
	}
	return out
}
