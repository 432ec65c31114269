package bind

import (
	"path"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

// replayKey names the time by which an input of REPLAY is sorted.
const replayKey = "REPLAY … BY"

// ReplayQuery returns the rows of an input of REPLAY in order, each followed by its
// time. Those that have none come first.
func ReplayQuery(in cql.ReplayInput) *cql.Query {
	items := []cql.SelectItem{{Loc: in.Loc, Expr: &cql.ColumnRef{Loc: in.Loc, Star: true}}, {Expr: in.By, Alias: replayKey}}
	return &cql.Query{
		Loc: in.Loc, Body: &cql.Select{Loc: in.Loc, Items: items, From: []cql.TableExpr{in.Source}},
		OrderBy: []cql.OrderItem{{Expr: &cql.ColumnRef{Parts: []string{replayKey}}, Nulls: cql.NullsFirst}},
	}
}

// Replay binds one input of REPLAY. The plan gives whole rows of the target, each
// followed by its time.
func Replay(input cql.ReplayInput, asJSON bool, o Options) (w *Write, err error) {
	defer catch(&err)
	b := newBinder(o)
	target := b.destination(input.Into, inserting)
	if target.Kind != catalog.Stream {
		fail(sqlerr.New(sqlerr.WrongObjectType, "cannot replay into %s %q", target.Kind, target.Name).
			WithHint("REPLAY feeds streams. Fill a table with INSERT ... SELECT.").At(input.Into.Pos()))
	}
	r := b.query(ReplayQuery(input), nil)
	b.settle(&r.relation)
	cols, key := r.cols[:len(r.cols)-1], r.cols[len(r.cols)-1]
	times := []types.Type{types.Timestamp, types.TimestampTZ, types.Date, types.Time}
	if !key.Type.IsInteger() && !slices.Contains(times, key.Type.Base()) {
		fail(sqlerr.New(sqlerr.DatatypeMismatch, "argument of BY must be a time, not type %s", key.Type.Base()).
			WithHint("Give a timestamp, a timestamptz, a date, a time, or an integer that counts the stream's time_unit.").At(input.By.Pos()))
	}
	in := &insertion{binder: b, Insert: &cql.Insert{Table: input.Into}, object: target}
	values := plan.Refs(cols)
	if asJSON {
		if len(target.Columns) < 3 {
			fail(sqlerr.New(sqlerr.DatatypeMismatch, "stream %q has too few columns for REPLAY ... AS JSON", target.Name).
				WithHint("Its first three take the time, the input's name and the row, as in (ts timestamp, source text, payload jsonb).").At(input.Into.Pos()))
		}
		row := must(b.resolver.Call(expr.Call{Name: "to_jsonb", Args: []*expr.Expr{expr.Row(values, plan.Names(cols))}, Pos: input.Pos()}))
		values = []*expr.Expr{key.Ref(), expr.Const(types.Text, types.TextValue(inputName(input.Source))), row}
	} else if !slices.ContainsFunc(cols, func(c plan.Column) bool { return target.Column(c.Name) < 0 }) {
		in.Columns = each(cols, func(c plan.Column) cql.Ident { return cql.Ident{Loc: input.Loc, Name: c.Name} })
	}
	in.place(len(values), func(int) int { return input.Pos() })
	for j, i := range in.from {
		if i >= 0 {
			in.defaults[j] = b.assign(values[i].At(input.Pos()), target.Columns[j])
		}
	}
	bindings := append(plan.Bindings(b.rowOf(target), in.defaults), b.binding(cql.Format(input.By), key.Ref()))
	return &Write{Target: target, Plan: b.finish(&plan.Project{Input: r.node, Bindings: bindings})}, nil
}

// itemName returns the alias of an item of FROM, or else the name of its table or
// its file, or else "".
func itemName(source cql.TableExpr) (name string) {
	var alias *cql.Alias
	switch s := source.(type) {
	case *cql.TableRef:
		alias, name = s.Alias, s.Name.Name
	case *cql.DerivedTable:
		alias = s.Alias
	case *cql.FuncTable:
		alias, name = s.Alias, s.Call.Name.Name
		if isSchemaCall(s.Call.Name) && len(s.Call.Args) > 0 {
			if file, ok := s.Call.Args[0].(*cql.Literal); ok {
				name, _, _ = strings.Cut(path.Base(file.Text), ".")
			}
		}
	}
	if alias != nil && alias.Name != "" {
		return alias.Name
	}
	return name
}

func inputName(source cql.TableExpr) string {
	name := itemName(source)
	if name == "" {
		fail(sqlerr.New(sqlerr.SyntaxError, "an input of REPLAY ... AS JSON needs a name").
			WithHint("Give it an alias: (SELECT ...) AS orders BY ts.").At(source.Pos()))
	}
	return name
}
