package bind

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

const (
	// measuring is what a navigator of MEASURES is defining.
	measuring = -1
	// maxNavigation bounds the offset of PREV, FIRST and LAST.
	maxNavigation = 1000
)

// navigator binds what is special to the expressions of DEFINE and MEASURES: it
// turns each mention of the rows of a match into a term of the plan's node.
type navigator struct {
	*recognizer
	defining int
	// within is set in the argument of a call that chooses rows. Columns there are
	// those of the chosen row.
	within *argument
}

// argument is the variable that the columns of an argument agree on.
type argument struct {
	call  string
	named bool
	of    rowpattern.Set
}

// matchRow is one row of a match.
type matchRow struct {
	kind   plan.TermKind
	of     rowpattern.Set
	offset int
	final  bool
}

// form binds x, or returns nil if it means what it does anywhere.
func (n *navigator) form(c clause, x cql.Expr) *expr.Expr {
	switch x := x.(type) {
	case *cql.ColumnRef:
		return n.column(c, x)
	case *cql.Call:
		if x.Over != nil {
			return nil
		}
		return n.call(c, x)
	}
	return nil
}

func (n *navigator) column(c clause, x *cql.ColumnRef) *expr.Expr {
	if x.Star {
		failAt(x.Pos(), sqlerr.SyntaxError, "* is allowed in %s only as the argument of count", c.name)
	}
	var of rowpattern.Set
	if len(x.Parts) == 2 && (n.sets[x.Parts[0]] != nil || c.scope.table(x.Parts[:1], x.Pos()) == nil) {
		of, x = n.set(x.Parts[0], x.Pos()), &cql.ColumnRef{Loc: x.Loc, Parts: x.Parts[1:]}
	}
	return n.read(of, c.columnRef(x), x.Pos())
}

// read returns a value of the row of some variables that the text means.
func (n *navigator) read(of rowpattern.Set, e *expr.Expr, pos int) *expr.Expr {
	if n.within == nil {
		return n.pick(matchRow{kind: plan.LastTerm, of: of}, e)
	}
	n.within.agree(of, pos)
	return e
}

func (a *argument) agree(of rowpattern.Set, pos int) {
	if a.named && !slices.Equal(a.of, of) {
		fail(sqlerr.New(sqlerr.SyntaxError, "all columns in the arguments of %s must be of one pattern variable", a.call).
			WithHint("Give each the same variable, or give none. SUBSET names a union of variables.").At(pos))
	}
	a.named, a.of = true, of
}

// inside returns the clause of the arguments of a call that chooses rows.
func (n *navigator) inside(c clause, x *cql.Call) (clause, *argument) {
	if n.within != nil {
		failAt(x.Pos(), sqlerr.SyntaxError, "%s is not allowed in the arguments of %s", x.Name.Name, n.within.call)
	}
	c.pattern = &navigator{recognizer: n.recognizer, defining: n.defining, within: &argument{call: x.Name.Name}}
	return c, c.pattern.within
}

func (n *navigator) call(c clause, x *cql.Call) *expr.Expr {
	name := x.Name.Name
	switch {
	case x.Semantics != "" && !n.isAggregate(name):
		failAt(x.Pos(), sqlerr.SyntaxError, "%s applies only to FIRST, LAST and aggregates", x.Semantics)
	case x.Semantics == cql.Final && n.defining != measuring:
		failAt(x.Pos(), sqlerr.SyntaxError, "FINAL is not allowed in DEFINE")
	}
	switch name {
	case "first", "last", "prev":
		return n.navigate(c, x)
	case "next":
		unsupported(x.Pos(), "NEXT", "Add a variable for the next row to PATTERN, and compare it with PREV.")
	case "classifier":
		return n.classifier(x)
	case "match_number":
		return n.property(x, plan.NumberTerm, types.Int8)
	case "timed_out":
		return n.property(x, plan.TimedOutTerm, types.Bool)
	}
	if n.isAggregate(name) {
		return n.aggregate(c, x)
	}
	return nil
}

func checkArity(x *cql.Call, least, most int, takes string) {
	checkPlain(x)
	if len(x.Args) < least || len(x.Args) > most {
		failAt(x.Pos(), sqlerr.UndefinedFunction, "%s takes %s", strings.ToUpper(x.Name.Name), takes)
	}
}

func (n *navigator) classifier(x *cql.Call) *expr.Expr {
	checkArity(x, 0, 1, "a pattern variable or nothing")
	label := n.node.Label.Ref()
	if len(x.Args) == 0 {
		if n.within != nil {
			return label
		}
		return n.read(nil, label, x.Pos())
	}
	ref, ok := x.Args[0].(*cql.ColumnRef)
	if !ok || ref.Star || len(ref.Parts) != 1 {
		failAt(x.Args[0].Pos(), sqlerr.SyntaxError, "the argument of CLASSIFIER must be a pattern variable")
	}
	return n.read(n.set(ref.Parts[0], ref.Pos()), label, ref.Pos())
}

// property binds a call that tells something of a match as a whole.
func (n *navigator) property(x *cql.Call, kind plan.TermKind, t types.Type) *expr.Expr {
	checkArity(x, 0, 0, "no argument")
	if n.defining != measuring || n.within != nil {
		unsupported(x.Pos(), x.Name.Name+"() in DEFINE or in the arguments of a call that chooses rows", "Make it a measure, and use that in the query around.")
	}
	return n.add(plan.MatchTerm{AggCall: plan.AggCall{Column: n.plan.NewColumn(x.Name.Name+"()", t)}, Kind: kind})
}

func (n *navigator) aggregate(c clause, x *cql.Call) *expr.Expr {
	inner, arg := n.inside(c, x)
	if len(x.Args) == 1 && x.Name.Name == "count" && !x.Distinct {
		if ref, ok := x.Args[0].(*cql.ColumnRef); ok && ref.Star && len(ref.Parts) == 1 {
			arg.agree(n.set(ref.Parts[0], ref.Pos()), ref.Pos())
			rows := *x
			rows.Args, rows.Star = nil, true
			x = &rows
		}
	}
	call, read := inner.aggregateCall(x)
	for _, e := range read {
		n.looksBack(arg.of, e)
	}
	return n.add(plan.MatchTerm{AggCall: call, Kind: plan.AggregateTerm, Of: arg.of, Final: x.Semantics == cql.Final})
}

// navigate binds FIRST, LAST or PREV, whose argument may be one of the former two.
func (n *navigator) navigate(c clause, x *cql.Call) *expr.Expr {
	at, back := matchRow{kind: plan.LastTerm}, 0
	if x.Name.Name == "prev" {
		back = n.offset(x, 1)
		if n.within != nil {
			return n.earlier(c.value(x.Args[0]), back, x.Pos())
		}
		if nested, ok := x.Args[0].(*cql.Call); ok && nested.Over == nil && (nested.Name.Name == "first" || nested.Name.Name == "last") {
			x = nested
		}
	}
	if x.Name.Name != "prev" {
		at.offset, at.final = n.offset(x, 0), x.Semantics == cql.Final && n.defining == measuring
	}
	if x.Name.Name == "first" {
		at.kind = plan.FirstTerm
	}
	inner, arg := n.inside(c, x)
	e := inner.value(x.Args[0])
	if at.of = arg.of; n.readsLabel(e) && at.kind == plan.LastTerm && at.of == nil {
		at.offset, back = at.offset+back, 0 // only rows of the match have a classifier
	}
	return n.pick(at, n.earlier(e, back, x.Pos()))
}

func (n *navigator) readsLabel(e *expr.Expr) bool {
	return slices.Contains(e.Columns(), n.node.Label.ID)
}

// offset returns the second argument of a call, if it has one.
func (n *navigator) offset(x *cql.Call, otherwise int) int {
	checkArity(x, 1, 2, "a value and perhaps an offset")
	if len(x.Args) == 1 {
		return otherwise
	}
	name, pos := strings.ToUpper(x.Name.Name), x.Args[1].Pos()
	e := n.convert(n.clause("an offset").expr(x.Args[1]), types.Int8, name)
	if readsColumn(e) {
		failAt(pos, sqlerr.SyntaxError, "the offset of %s must be a constant", name)
	}
	v := n.evaluate(e)
	if v.Null && !e.Contains(expr.OpParam) || v.Word < 0 || v.Word > maxNavigation {
		failAt(pos, sqlerr.InvalidParameterValue, "the offset of %s must be from 0 to %d", name, maxNavigation)
	}
	return int(v.Word)
}

// moved returns e for another row, whose columns column gives. It is null if there
// is no such row, which the time of an event tells because it is never null.
func (n *navigator) moved(e *expr.Expr, column func(*expr.Expr) *expr.Expr) *expr.Expr {
	there := e.Replace(func(e *expr.Expr) *expr.Expr {
		if e.Op != expr.OpColumn {
			return nil
		}
		return column(e)
	})
	if e.NullIfNull(func(expr.ColumnID) bool { return true }) {
		return there
	}
	return expr.Case(expr.IsNotNull(column(n.input.time.Ref())), there, expr.Null(e.Type))
}

// earlier returns e for the event that is some rows back in the partition.
func (n *navigator) earlier(e *expr.Expr, rows, pos int) *expr.Expr {
	if rows == 0 {
		return e
	}
	if n.readsLabel(e) {
		unsupported(pos, "PREV of the CLASSIFIER of a chosen row", "Use LAST(CLASSIFIER(), n), which counts back from the current row.")
	}
	return n.moved(e, func(column *expr.Expr) *expr.Expr {
		lag := plan.MatchLag{Of: plan.Column{ID: column.Column, Name: column.Name, Type: column.Type}, Offset: rows}
		for _, l := range n.node.Lags {
			if l.ID == column.Column {
				lag.Of, lag.Offset = l.Of, l.Offset+rows
			}
		}
		i := slices.IndexFunc(n.node.Lags, func(l plan.MatchLag) bool { return l.Of.ID == lag.Of.ID && l.Offset == lag.Offset })
		if i < 0 {
			lag.Column = n.plan.NewColumn(navigation("prev", lag.Of.Name, lag.Offset, 1), column.Type)
			i, n.node.Lags = len(n.node.Lags), append(n.node.Lags, lag)
		}
		return n.node.Lags[i].Ref()
	})
}

// pick returns e for one row of the match. In DEFINE, a row that is always so far
// before the current one is read as PREV reads it, without a look at the match.
func (n *navigator) pick(at matchRow, e *expr.Expr) *expr.Expr {
	if n.defining != measuring && at.kind == plan.LastTerm {
		if rows, fixed := n.shape.Distance(n.defining, at.of, at.offset); fixed && (rows == 0 || !n.readsLabel(e)) {
			e = n.earlier(e, rows, 0)
			n.looksBack(rowpattern.Set{n.defining}, e)
			return e.Substitute(map[expr.ColumnID]*expr.Expr{n.node.Label.ID: text(n.node.Variables[n.defining].Name)})
		}
	}
	n.looksBack(at.of, e)
	return n.moved(e, func(column *expr.Expr) *expr.Expr {
		name, function := column.Name, "last"
		if len(at.of) > 0 {
			name = strings.Join(each(at.of, func(v int) string { return n.node.Variables[v].Name }), "|") + "." + name
		}
		if at.kind == plan.FirstTerm {
			function = "first"
		}
		call := plan.AggCall{Column: n.plan.NewColumn(navigation(function, name, at.offset, 0), column.Type), Args: []*expr.Expr{column}}
		return n.add(plan.MatchTerm{AggCall: call, Kind: at.kind, Of: at.of, Offset: at.offset, Final: at.final})
	})
}

// navigation returns a call as EXPLAIN shows it.
func navigation(function, column string, offset, usual int) string {
	if offset != usual {
		column += ", " + integer(offset).String()
	}
	return function + "(" + column + ")"
}

// looksBack notes how far before a match e can read, for a row of some variables.
func (n *navigator) looksBack(of rowpattern.Set, e *expr.Expr) {
	for _, lag := range n.node.Lags {
		if slices.Contains(e.Columns(), lag.ID) {
			n.node.Before = max(n.node.Before, lag.Offset-n.shape.RowsBefore(of))
		}
	}
}

// add returns the column of a term, which it shares with an equal one.
func (n *navigator) add(t plan.MatchTerm) *expr.Expr {
	terms := &n.node.Tracked
	if n.defining == measuring {
		terms = &n.node.Measures
	}
	for _, u := range *terms {
		if u.Kind == t.Kind && slices.Equal(u.Of, t.Of) && u.Offset == t.Offset && u.Final == t.Final &&
			sameExprs(u.Args, t.Args) && (t.Kind != plan.AggregateTerm || sameCall(u.AggCall, t.AggCall)) {
			return u.Ref()
		}
	}
	*terms = append(*terms, t)
	return t.Ref()
}
