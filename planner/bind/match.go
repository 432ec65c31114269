package bind

import (
	"cmp"
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

var skips = map[cql.AfterMatch]plan.MatchSkip{
	cql.SkipPastLastRow: plan.SkipPastLast, cql.SkipToNextRow: plan.SkipToNext,
	cql.SkipToFirst: plan.SkipToFirst, cql.SkipToLast: plan.SkipToLast,
}

// recognizer binds one MATCH_RECOGNIZE.
type recognizer struct {
	*binder
	written *cql.MatchRecognize
	input   source
	node    *plan.Match
	shape   rowpattern.Shape
	// sets has the variables, and the unions of them that SUBSET names.
	sets map[string]rowpattern.Set
}

func (b *binder) matchRecognize(written *cql.MatchRecognize, at reach) (src source) {
	b.continuously(func() {
		r := &recognizer{binder: b, written: written, input: b.fromItem(bare(written.Source), at.sealed()), sets: map[string]rowpattern.Set{}}
		if !r.input.time.Used() {
			fail(sqlerr.New(sqlerr.WrongObjectType, "MATCH_RECOGNIZE needs a stream with no window").
				WithHint("Limit a match's time with WITHIN. To search the changes of a table or a result, write ISTREAM(…) MATCH_RECOGNIZE (…).").
				At(written.Pos()))
		}
		r.node = &plan.Match{
			Input: r.input.node, Label: b.plan.NewColumn("classifier", types.Text), Timeouts: written.IncludeTimeouts,
			AllRows: written.Rows != cql.OneRowPerMatch, Unmatched: written.Rows == cql.AllRowsWithUnmatched,
		}
		if written.Within != nil {
			r.node.Within = size(written.Within)
		}
		r.pattern()
		r.subsets()
		r.skip()
		r.define()
		output := &plan.Project{Input: r.node, Bindings: r.output()}
		src = aliased(result{relation: b.events(output), cols: output.Columns()}, &table{}, written.Alias)
	})
	return src
}

func (r *recognizer) clause(name string) clause {
	return r.binder.clause(&scope{namespace: r.input.namespace}, name, nil)
}

func (r *recognizer) pattern() {
	pos := r.written.Pattern.Pos()
	r.node.Pattern = r.part(r.written.Pattern)
	automaton, err := rowpattern.Compile(r.node.Pattern)
	check(err, pos)
	if automaton[rowpattern.Start].Accepts {
		fail(sqlerr.New(sqlerr.InvalidParameterValue, "the pattern can match no rows at all").
			WithHint("Make some part of it required, as with a+ in place of a*.").At(pos))
	}
	r.shape = automaton.Shape()
}

func (r *recognizer) part(p cql.Pattern) rowpattern.Pattern {
	switch p := p.(type) {
	case *cql.PatternSeq:
		return rowpattern.Pattern{Kind: rowpattern.Sequence, Items: each(p.Items, r.part)}
	case *cql.PatternAlt:
		return rowpattern.Pattern{Kind: rowpattern.Choice, Items: each(p.Items, r.part)}
	case *cql.PatternRepeat:
		return rowpattern.Pattern{Kind: rowpattern.Repeat, Items: []rowpattern.Pattern{r.part(p.X)}, Min: p.Min, Max: p.Max, Reluctant: p.Reluctant}
	}
	name := p.(*cql.PatternVar).Name
	if r.sets[name] == nil {
		r.sets[name] = rowpattern.Set{len(r.node.Variables)}
		r.node.Variables = append(r.node.Variables, plan.MatchVariable{Name: name, Cond: expr.Bool(true)})
	}
	return rowpattern.Pattern{Variable: r.sets[name][0]}
}

// set returns what a variable, or a union of them, stands for.
func (r *recognizer) set(name string, pos int) rowpattern.Set {
	if r.sets[name] == nil {
		fail(sqlerr.New(sqlerr.UndefinedObject, "pattern variable %q is not in PATTERN", name).
			Suggest(name, slices.Sorted(maps.Keys(r.sets))).At(pos))
	}
	return r.sets[name]
}

// variable is set where a union will not do.
func (r *recognizer) variable(name string, pos int) int {
	v := r.set(name, pos)[0]
	if r.node.Variables[v].Name != name {
		failAt(pos, sqlerr.WrongObjectType, "%q is a SUBSET, not a variable of PATTERN", name)
	}
	return v
}

func (r *recognizer) subsets() {
	for _, s := range r.written.Subsets {
		if r.sets[s.Name] != nil {
			failAt(s.Pos(), sqlerr.DuplicateAlias, "pattern variable %q specified more than once", s.Name)
		}
		r.sets[s.Name] = each(s.Vars, func(v cql.Ident) int { return r.variable(v.Name, v.Pos()) })
	}
}

func (r *recognizer) skip() {
	n, target := r.node, r.written.SkipTo
	if n.Skip = skips[r.written.Skip]; n.Skip != plan.SkipToFirst && n.Skip != plan.SkipToLast {
		return
	}
	n.SkipTo = r.set(target.Name, target.Pos())
	if !r.shape.Follows(n.SkipTo) || n.Skip == plan.SkipToFirst && r.shape.Begins(n.SkipTo) {
		fail(sqlerr.New(sqlerr.InvalidParameterValue, "AFTER MATCH SKIP to %q would never get past the first row of the match", target.Name).
			WithHint("Skip to a later variable, or write SKIP TO NEXT ROW.").At(target.Pos()))
	}
}

func (r *recognizer) define() {
	defined := map[int]bool{}
	for _, d := range r.written.Define {
		v := r.variable(d.Name, d.Pos())
		if defined[v] {
			failAt(d.Pos(), sqlerr.DuplicateAlias, "pattern variable %q is defined more than once", d.Name)
		}
		c := r.clause("DEFINE")
		c.pattern, defined[v] = &navigator{recognizer: r, defining: v}, true
		r.node.Variables[v].Cond = c.condition(d.Cond, "DEFINE")
	}
}

// output binds the columns of the result, in the standard's order: the partition,
// then with ALL ROWS the order, the measures, and with ALL ROWS the input's others.
func (r *recognizer) output() []plan.Binding {
	n := r.node
	n.Keep = n.Input.Columns()
	var out []plan.Binding
	rest := shown(r.input.columns)
	show := func(name string, e *expr.Expr) {
		out = append(out, r.binding(name, e))
		rest = slices.DeleteFunc(rest, func(c column) bool { return e.Op == expr.OpColumn && c.ID == e.Column })
	}
	for _, key := range r.written.PartitionBy {
		n.Partition = append(n.Partition, r.clause("PARTITION BY").key(key, "equality"))
		show(cql.ColumnName(key), n.Partition[len(n.Partition)-1])
	}
	if time := r.order(); n.AllRows && time != nil && time.Op == expr.OpColumn {
		if i := indexOf(rest, time.Column); i >= 0 {
			show(rest[i].Name, time)
		}
	}
	for _, m := range r.written.Measures {
		if slices.ContainsFunc(out, func(b plan.Binding) bool { return b.Name == m.Alias }) {
			failAt(m.Pos(), sqlerr.DuplicateColumn, "column %q specified more than once", m.Alias)
		}
		out = append(out, r.binding(m.Alias, r.measure(m.Expr)))
	}
	if n.AllRows {
		for _, c := range rest {
			out = append(out, r.binding(c.Name, c.Ref()))
		}
	}
	checkWidth(len(out), r.written.Pos())
	n.Independent = n.Skip == plan.SkipToNext && !n.Unmatched &&
		!slices.ContainsFunc(n.Measures, func(t plan.MatchTerm) bool { return t.Kind == plan.NumberTerm })
	return out
}

// order returns the key of ORDER BY, if there is one, which must be the stream's time.
func (r *recognizer) order() *expr.Expr {
	keys := r.clause("ORDER BY").order(r.written.OrderBy)
	for i, key := range keys {
		if i > 0 || key.Descending || r.orderUnit(r.input.node, key.Expr) == 0 {
			unsupported(cmp.Or(key.Expr.Pos, r.written.Pos()), "MATCH_RECOGNIZE in an order other than that of the stream's time",
				"Order by the stream's time column or by element_time, or leave ORDER BY out. Events of one time go in the order they came.")
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return keys[0].Expr
}

func (r *recognizer) measure(x cql.Expr) *expr.Expr {
	c := r.clause("MEASURES")
	c.pattern = &navigator{recognizer: r, defining: measuring}
	e := c.value(x)
	if !r.node.Unmatched {
		return e
	}
	return expr.Case(expr.IsNotNull(c.pattern.pick(matchRow{kind: plan.LastTerm}, r.node.Label.Ref())), e, expr.Null(e.Type))
}
