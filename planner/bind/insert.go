package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

const inserting = "insert into"

// insertion is one INSERT while it is bound.
type insertion struct {
	*binder
	*cql.Insert
	object *catalog.Object
	scope  *scope
	// from has, for each of the object's columns, its place in a row of the source,
	// and defaults has the value of each that has none.
	from     []int
	defaults []*expr.Expr
	// text and scratch are buffers for reading literals.
	text, scratch []byte
}

func (b *binder) insert(s *cql.Insert) *Write {
	outer := b.with(s.With, nil)
	in := &insertion{binder: b, Insert: s, object: b.destination(s.Table, inserting), scope: &scope{parent: outer}}
	w := &Write{Target: in.object}
	if s.OnConflict != nil && s.OnConflict.Set != nil {
		b.permit(catalog.Update, in.object, s.OnConflict.Pos())
		b.permit(catalog.Select, in.object, s.OnConflict.Pos())
	}
	if s.Returning != nil {
		b.permit(catalog.Select, in.object, s.Table.Pos())
	}
	written, listed := in.listed()
	if listed {
		in.place(len(written[0]), func(i int) int { return written[0][i].Pos() })
		if s.Returning == nil && !b.opts.Describe && (s.OnConflict == nil || !hasSubquery(s.OnConflict)) {
			w.Rows = in.constants(written)
		}
	}
	var r relation
	var cols, answers []plan.Column
	if w.Rows == nil || s.OnConflict != nil {
		cols = b.rowOf(in.object)
	}
	switch {
	case w.Rows != nil:
	case listed:
		r = b.rows(cols, each(written, in.row))
	default:
		r = in.selected(cols)
	}
	if s.OnConflict != nil {
		w.Conflict, answers = in.conflict(s.OnConflict, &r, cols)
	}
	if w.Rows == nil {
		after := &scope{parent: outer, namespace: namespaceOf(tableOf(in.object, s.Alias, cols))}
		b.planWrite(w, r, slices.Concat(cols, answers), after, s.Returning)
	}
	b.checkUnused(outer, nil)
	return w
}

// listed returns the rows of a source that is a plain VALUES, in which each value
// is converted by itself and may be DEFAULT.
func (in *insertion) listed() ([][]cql.Expr, bool) {
	q := in.Source
	if q == nil {
		return [][]cql.Expr{nil}, true
	}
	values, ok := q.Body.(*cql.Values)
	if !ok || q.With != nil || sortsOrLimits(q) {
		return nil, false
	}
	return values.Rows, true
}

// place matches the values of a source row, which stand at pos, to the columns.
func (in *insertion) place(width int, pos func(int) int) {
	columns := in.object.Columns
	in.from = slices.Repeat([]int{-1}, len(columns))
	for i, name := range in.Columns {
		j := columnOf(in.object, name.Name, name.Pos())
		if in.from[j] >= 0 {
			failAt(name.Pos(), sqlerr.DuplicateColumn, "column %q specified more than once", name.Name)
		}
		in.from[j] = i
	}
	wanted := len(in.Columns)
	if wanted == 0 {
		wanted = min(width, len(columns))
		for i := range wanted {
			in.from[i] = i
		}
	}
	if width > wanted {
		failAt(pos(wanted), sqlerr.SyntaxError, "INSERT has more expressions than target columns")
	}
	if width < wanted {
		failAt(in.Columns[width].Pos(), sqlerr.SyntaxError, "INSERT has more target columns than expressions")
	}
	in.defaults = make([]*expr.Expr, len(columns))
	for j, c := range columns {
		if in.from[j] < 0 {
			in.defaults[j] = in.storedDefault(c, in.Table.Pos())
		}
	}
}

func (in *insertion) row(written []cql.Expr) row {
	r := row{exprs: slices.Clone(in.defaults)}
	c := in.clause(in.scope, "VALUES", &r.stage)
	for j, i := range in.from {
		if i >= 0 {
			r.exprs[j] = c.stored(written[i], in.object.Columns[j])
		}
	}
	return r
}

// selected returns the rows of a source that is a query, as the given columns.
func (in *insertion) selected(cols []plan.Column) relation {
	r := in.query(in.Source, in.scope)
	in.settle(&r.relation)
	pos := func(i int) int {
		if s, ok := in.Source.Body.(*cql.Select); ok && len(s.Items) == len(r.cols) {
			return s.Items[i].Pos()
		}
		return in.Source.Pos()
	}
	in.place(len(r.cols), pos)
	row := slices.Clone(in.defaults)
	for j, i := range in.from {
		if i >= 0 {
			row[j] = in.assign(placed(r.value(i), pos(i)), in.object.Columns[j])
		}
	}
	return relation{node: &plan.Project{Input: r.node, Bindings: plan.Bindings(cols, row)}}
}

// constants evaluates rows without a plan. It returns nil if one has a subquery.
func (in *insertion) constants(rows [][]cql.Expr) *vec.Chunk {
	columns := in.object.Columns
	for _, written := range rows {
		if slices.ContainsFunc(written, hasSubquery) {
			return nil
		}
	}
	chunk := vec.NewChunk(each(columns, func(c catalog.Column) types.Type { return c.Type }))
	c := in.clause(in.scope, "VALUES", nil)
	for _, written := range rows {
		for j, i := range in.from {
			if i < 0 {
				chunk.Cols[j].Append(in.evaluate(in.defaults[j]))
			} else if v, ok := in.direct(written[i], columns[j].Type); ok {
				chunk.Cols[j].Append(v)
			} else {
				chunk.Cols[j].Append(in.evaluate(c.stored(written[i], columns[j])))
			}
		}
	}
	chunk.N = len(rows)
	return chunk
}

func hasSubquery[T cql.Node](x T) (found bool) {
	switch cql.Node(x).(type) {
	case *cql.Literal, *cql.Param:
		return false
	}
	cql.Inspect(x, func(n cql.Node) bool {
		_, is := n.(*cql.Query)
		found = found || is
		return !found
	})
	return found
}

// direct reads a literal or a parameter as a value of a type, good until the next
// call, where that is the same as binding it and converting it. Any failure is
// left for that longer way to report.
func (in *insertion) direct(x cql.Expr, t types.Type) (types.Value, bool) {
	switch x := x.(type) {
	case *cql.Param:
		i, o := x.Number-1, &in.opts
		if i >= 0 && i < len(o.Params) && i < len(o.Env.Params) && o.Params[i] == t {
			return o.Env.Params[i], true
		}
	case *cql.Literal:
		if x.Kind == cql.NullLiteral {
			return types.Null, true
		}
		if !readsAs(x, t) {
			break
		}
		if in.scratch == nil {
			in.scratch = make([]byte, 0, 64)
		}
		in.text = append(in.text[:0], x.Text...)
		v, err := core.Parse(in.scratch, t, in.text, in.opts.Env)
		return v, err == nil
	}
	return types.Null, false
}

// readsAs reports whether a literal's text is also the text of its value as a t.
func readsAs(x *cql.Literal, t types.Type) bool {
	switch x.Kind {
	case cql.StringLiteral:
		return true
	case cql.BoolLiteral:
		return t == types.Bool
	case cql.IntLiteral, cql.NumericLiteral:
		// As a float, -0.0 would keep a sign that the number does not have.
		signedZero := strings.HasPrefix(x.Text, "-") && strings.Trim(x.Text, "-0.") == ""
		return t.IsInteger() || t.Base() == types.Numeric || t.IsFloat() && !signedZero
	}
	return false
}

// conflict binds ON CONFLICT. It adds the answers of its subqueries to r, whose rows are the proposed ones.
func (in *insertion) conflict(on *cql.OnConflict, r *relation, proposed []plan.Column) (_ *Conflict, answers []plan.Column) {
	if in.object.Kind != catalog.Table {
		fail(sqlerr.New(sqlerr.WrongObjectType, "ON CONFLICT needs a table, and %q is a stream", in.object.Name).
			WithHint("A stream has no key. To see the latest event of each key, read it with [PARTITION BY key ROWS 1].").At(on.Pos()))
	}
	out := &Conflict{Unique: arbiter(on, in.object)}
	if on.Set == nil || len(in.object.Uniques) == 0 {
		return out, nil
	}
	out.Unique = max(out.Unique, 0) // MySQL's ON DUPLICATE KEY UPDATE names no key
	existing := in.rowOf(in.object)
	own := namespaceOf(tableOf(in.object, in.Alias, existing))
	both := own.merge(namespaceOf(&table{name: "excluded", columns: visible(proposed)}), on.Pos())
	var subqueries stage
	c := in.clause(&scope{parent: in.scope, namespace: both}, "ON CONFLICT DO UPDATE", &subqueries)
	out.Update = c.updated(on.Set, in.object, existing)
	if on.Where != nil {
		out.Where = c.condition(on.Where, "WHERE")
	}
	if len(subqueries.steps) > 0 {
		answers = in.ask(r, &subqueries, in.object.Uniques[out.Unique], existing, proposed)
	}
	out.Columns = plan.IDs(slices.Concat(existing, proposed, answers))
	returning := in.clause(&scope{namespace: own}, "the RETURNING of ON CONFLICT DO UPDATE", nil).returning(in.Returning)
	out.Returning = each(returning, func(t target) *expr.Expr { return t.expr })
	return out, answers
}

// ask runs subqueries for each proposed row, beside the table's row of its key, and returns their results.
func (in *insertion) ask(r *relation, subqueries *stage, key catalog.Unique, existing, proposed []plan.Column) []plan.Column {
	scan := in.scan(in.object, columnNames(in.object), in.OnConflict.Pos())
	scan.Cols = existing
	same := each(key.Columns, func(i int) *expr.Expr { return expr.Compare(expr.Eq, proposed[i].Ref(), existing[i].Ref()) })
	r.node = &plan.Join{Left: r.node, Right: scan, Kind: plan.Left, Cond: expr.And(same...)}
	width := len(r.node.Columns())
	in.attach(r, subqueries)
	return r.node.Columns()[width:]
}

// arbiter returns the unique key that ON CONFLICT names, or -1 if it names none.
func arbiter(on *cql.OnConflict, object *catalog.Object) int {
	if name := on.Constraint; name.Name != "" {
		i := slices.IndexFunc(object.Uniques, func(u catalog.Unique) bool { return u.Name == name.Name })
		if i < 0 {
			failAt(name.Pos(), sqlerr.UndefinedObject, "constraint %q for table %q does not exist", name.Name, object.Name)
		}
		return i
	}
	if on.Columns == nil {
		return -1
	}
	set := func(columns []int) []int { return slices.Compact(slices.Sorted(slices.Values(columns))) }
	want := set(each(on.Columns, func(name cql.Ident) int { return columnOf(object, name.Name, name.Pos()) }))
	i := slices.IndexFunc(object.Uniques, func(u catalog.Unique) bool { return slices.Equal(set(u.Columns), want) })
	if i < 0 {
		failAt(on.Pos(), sqlerr.InvalidColumnReference, "there is no unique or exclusion constraint matching the ON CONFLICT specification")
	}
	return i
}
