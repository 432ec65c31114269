package mysql

import (
	"slices"
	"strings"

	"github.com/pingcap/tidb/pkg/parser/ast"
	driver "github.com/pingcap/tidb/pkg/parser/test_driver"

	"github.com/freshet-sql/freshet/cql"
)

// maxName is the most bytes in a name.
const maxName = 63

// aliasing sets what unqualified names stand for, until its result is called.
func (r *reader) aliasing(aliases map[string]cql.Expr) (restore func()) {
	outer, qualifier := r.aliases, r.qualifier
	r.aliases = aliases
	return func() { r.aliases, r.qualifier = outer, qualifier }
}

func (r *reader) query(n ast.Node) *cql.Query {
	defer r.enter(n)()
	defer r.aliasing(nil)()
	r.qualifier = ""
	switch n := n.(type) {
	case *ast.SubqueryExpr:
		return r.query(n.Query)
	case *ast.SelectStmt:
		return r.selection(n)
	case *ast.SetOprStmt:
		return r.finish(r.with(n.With), r.query(n.SelectList), n.OrderBy, n.Limit)
	case *ast.SetOprSelectList:
		return r.finish(r.with(n.With), r.setOperations(n.Selects), n.OrderBy, n.Limit)
	}
	r.refuse(true, "this statement in MySQL's grammar", "SET dialect = 'postgres' goes back to the default.")
	return nil
}

// finish gives a query the clauses that stand around it.
func (r *reader) finish(with *cql.With, q *cql.Query, order *ast.OrderByClause, limit *ast.Limit) *cql.Query {
	if q.Limit != nil && (order != nil || limit != nil) || q.With != nil && with != nil {
		loc := r.loc()
		q = &cql.Query{Loc: loc, Body: &cql.Select{
			Loc: loc, Items: []cql.SelectItem{{Loc: loc, Expr: &cql.ColumnRef{Loc: loc, Star: true}}},
			From: []cql.TableExpr{&cql.DerivedTable{Loc: loc, Query: q}},
		}}
	}
	if with != nil {
		q.With = with
	}
	if order != nil {
		q.OrderBy = r.order(order)
	}
	if limit != nil {
		q.Limit, q.Offset = r.count(limit.Count), r.count(limit.Offset)
	}
	return q
}

// count converts a number of rows. MySQL writes "all" as one beyond a bigint.
func (r *reader) count(n ast.ExprNode) cql.Expr {
	if v, ok := n.(*driver.ValueExpr); ok && v.GetInt64() < 0 {
		return &cql.Literal{Loc: r.loc(), Kind: cql.NullLiteral}
	}
	return r.value(n)
}

func (r *reader) with(n *ast.WithClause) *cql.With {
	if n == nil {
		return nil
	}
	return &cql.With{Loc: r.loc(), Recursive: n.IsRecursive, CTEs: each(n.CTEs, func(c *ast.CommonTableExpression) cql.CTE {
		return cql.CTE{Loc: r.loc(), Name: c.Name.L, Columns: each(c.ColNameList, r.ident), Query: r.query(c.Query)}
	})}
}

var setOps = map[ast.SetOprType]cql.SetOp{
	ast.Union: {Op: cql.Union}, ast.UnionAll: {Op: cql.Union, All: true},
	ast.Except: {Op: cql.Except}, ast.ExceptAll: {Op: cql.Except, All: true},
	ast.Intersect: {Op: cql.Intersect}, ast.IntersectAll: {Op: cql.Intersect, All: true},
}

// setOperations combines queries from the left, INTERSECT first.
func (r *reader) setOperations(parts []ast.Node) *cql.Query {
	if len(parts) > cql.MaxDepth {
		fail(r.at, errTooDeep)
	}
	q := r.query(parts[0])
	last := &q // the operand that an INTERSECT would take
	for _, part := range parts[1:] {
		var op cql.SetOp
		switch part := part.(type) {
		case *ast.SelectStmt:
			op = setOps[*part.AfterSetOperator]
		case *ast.SetOprSelectList:
			op = setOps[*part.AfterSetOperator]
		}
		op.Loc, op.Right = r.loc(), r.query(part)
		if both := (&cql.Query{Loc: op.Loc, Body: &op}); op.Op == cql.Intersect {
			op.Left, *last = *last, both
		} else {
			op.Left, q, last = q, both, &op.Right
		}
	}
	return q
}

func (r *reader) selection(n *ast.SelectStmt) *cql.Query {
	r.refuse(n.SelectIntoOpt != nil, "SELECT ... INTO", "Use COPY (query) TO.")
	r.refuse(n.LockInfo != nil && n.LockInfo.LockType != ast.SelectLockNone, "locking rows", "COMMIT fails if another transaction has changed the same row.")
	r.refuse(n.Kind != ast.SelectStmtKindSelect, "TABLE or VALUES as a query", "Use SELECT.")
	with, s := r.with(n.With), &cql.Select{Loc: r.loc(), Distinct: n.Distinct}
	s.Items = each(n.Fields.Fields, r.field)
	if n.From != nil {
		s.From = []cql.TableExpr{r.table(n.From.TableRefs)}
	}
	s.Where = r.condition(n.Where)
	if n.GroupBy != nil {
		s.GroupBy = each(n.GroupBy.Items, r.key)
	}
	for i := range n.WindowSpecs {
		s.Windows = append(s.Windows, cql.NamedWindow{Loc: r.loc(), Name: n.WindowSpecs[i].Name.L, Spec: r.over(&n.WindowSpecs[i])})
	}
	// HAVING and ORDER BY see the names of the select list, unless a grouped column has one.
	r.aliases = map[string]cql.Expr{}
	for _, item := range s.Items {
		if item.Alias != "" && (!slices.ContainsFunc(s.GroupBy, named(item.Alias)) || !mentions(item.Expr, item.Alias)) {
			r.aliases[item.Alias] = item.Expr
		}
	}
	if n.Having != nil {
		s.Having = r.condition(n.Having.Expr)
	}
	if n.GroupBy != nil && n.GroupBy.Rollup {
		s.GroupBy = []cql.Expr{&cql.GroupingSet{Loc: r.loc(), Kind: cql.Rollup, Items: s.GroupBy}}
	}
	return r.finish(with, &cql.Query{Loc: s.Loc, Body: s}, n.OrderBy, n.Limit)
}

// named returns a test for a reference to a column.
func named(name string) func(cql.Expr) bool {
	return func(e cql.Expr) bool {
		c, ok := e.(*cql.ColumnRef)
		return ok && !c.Star && c.Parts[len(c.Parts)-1] == name
	}
}

func mentions(e cql.Expr, name string) (found bool) {
	budget := maxChain // see reader.shares
	cql.Inspect(e, func(n cql.Node) bool {
		x, _ := n.(cql.Expr)
		found, budget = found || named(name)(x), budget-1
		return !found && budget > 0
	})
	return found
}

// field converts an entry of a select list. An expression is named by its text.
func (r *reader) field(f *ast.SelectField) cql.SelectItem {
	if w := f.WildCard; w != nil {
		return cql.SelectItem{Loc: r.loc(), Expr: &cql.ColumnRef{Loc: r.loc(), Parts: parts(w.Schema, w.Table), Star: true}}
	}
	item := cql.SelectItem{Expr: r.value(f.Expr), Alias: f.AsName.L}
	item.Loc = cql.Loc(item.Expr.Pos())
	if _, column := item.Expr.(*cql.ColumnRef); item.Alias == "" && !column {
		item.Alias = strings.ToLower(strings.TrimSpace(f.Text()))
		if l, ok := item.Expr.(*cql.Literal); ok && l.Kind == cql.StringLiteral {
			item.Alias = l.Text
		}
	}
	item.Alias = strings.ToValidUTF8(item.Alias[:min(len(item.Alias), maxName)], "")
	return item
}

func parts(names ...ast.CIStr) []string {
	return each(slices.DeleteFunc(names, func(n ast.CIStr) bool { return n.L == "" }), func(n ast.CIStr) string { return n.L })
}

// key converts an entry of GROUP BY, ORDER BY or PARTITION BY, where a bare name
// or number means what it does in PostgreSQL.
func (r *reader) key(item *ast.ByItem) cql.Expr {
	switch n := item.Expr.(type) {
	case *ast.PositionExpr:
		r.refuse(n.P != nil, "a parameter as a key", "Name the column.")
		return r.integer(int64(n.N))
	case *ast.ColumnNameExpr:
		defer r.aliasing(nil)()
	}
	return r.value(item.Expr)
}

// order converts ORDER BY, in which a null is less than any value.
func (r *reader) order(n *ast.OrderByClause) (items []cql.OrderItem) {
	if n == nil {
		return nil
	}
	for _, by := range n.Items {
		item := cql.OrderItem{Expr: r.key(by), Loc: r.loc(), Desc: by.Desc, Nulls: cql.NullsFirst}
		if by.Desc {
			item.Nulls = cql.NullsLast
		}
		if l, ok := item.Expr.(*cql.Literal); !ok || l.Kind == cql.IntLiteral {
			items = append(items, item)
		}
	}
	return items
}

func (r *reader) table(n ast.ResultSetNode) cql.TableExpr {
	defer r.enter(n)()
	if join, ok := n.(*ast.Join); ok {
		return r.join(join)
	}
	source, ok := n.(*ast.TableSource)
	if !ok {
		source = &ast.TableSource{Source: n}
	}
	var alias *cql.Alias
	if source.AsName.L != "" {
		alias = &cql.Alias{Loc: r.loc(), Name: source.AsName.L}
	}
	name, ok := source.Source.(*ast.TableName)
	if !ok {
		return &cql.DerivedTable{Loc: r.loc(), Query: r.query(source.Source), Alias: alias}
	}
	r.refuse(name.TableSample != nil || name.AsOf != nil, "TABLESAMPLE or AS OF", "Filter the rows with WHERE.")
	var t cql.TableExpr = &cql.TableRef{Name: r.tableName(name), Loc: r.loc(), Alias: alias}
	marks := name.PartitionNames
	r.refuse(slices.ContainsFunc(marks, func(p ast.CIStr) bool { return r.draft.windows[p.L] == nil }), "PARTITION", "Filter the rows with WHERE.")
	for _, hint := range name.IndexHints {
		marks = append(marks, hint.IndexNames...)
	}
	for _, mark := range marks {
		if w := r.draft.windows[mark.L]; w != nil {
			_, twice := t.(*cql.Windowed)
			r.refuse(twice, "brackets on both sides of an alias", "Put them side by side.")
			w.Source, t = t, w
		}
	}
	return t
}

// tableName converts a name, and moves to it. TiDB's parser keeps no position for one.
func (r *reader) tableName(n *ast.TableName) cql.ObjectName {
	d := r.draft
	for i := d.tables; i < len(d.source); i++ {
		t, before := d.source[i], d.source.key(i-1)
		if before != "," && before != "(" && startsTable(before) && strings.EqualFold(strings.Trim(r.text[t.start:t.end], "`"), n.Name.O) {
			r.at, d.tables = t.pos(), i+1
			break
		}
	}
	return cql.ObjectName{Loc: r.loc(), Schema: n.Schema.L, Name: n.Name.L}
}

func (r *reader) join(n *ast.Join) cql.TableExpr {
	left := r.table(n.Left)
	if n.Right == nil {
		return left
	}
	j := &cql.Join{Left: left, Right: r.table(n.Right), Loc: r.loc(), Kind: cql.InnerJoin, Natural: n.NaturalJoin, Using: each(n.Using, r.columnName)}
	if n.On != nil {
		j.On = r.condition(n.On.Expr)
	}
	switch {
	case n.Tp == ast.LeftJoin:
		j.Kind = cql.LeftJoin
	case n.Tp == ast.RightJoin:
		j.Kind = cql.RightJoin
	case j.On == nil && j.Using == nil && !j.Natural:
		j.Kind = cql.CrossJoin
	}
	return j
}
