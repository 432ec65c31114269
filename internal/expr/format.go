package expr

import (
	"fmt"
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
)

// String returns e much as SQL would write it, for EXPLAIN and error messages.
func (e *Expr) String() string {
	switch e.Op {
	case OpColumn:
		if e.Name == "" {
			return fmt.Sprintf("#%d", e.Column)
		}
		return e.Name
	case OpConst:
		return e.constString()
	case OpParam:
		return fmt.Sprintf("$%d", e.Param)
	case OpCall:
		return e.callString()
	case OpAnd:
		return join(e.Args, " AND ", (*Expr).condition)
	case OpOr:
		return join(e.Args, " OR ", (*Expr).condition)
	case OpCase:
		return e.caseString()
	case OpCoalesce:
		return "coalesce(" + Join(e.Args) + ")"
	case OpIn:
		return e.Args[0].operand() + " IN (" + Join(e.Args[1:]) + ")"
	case OpAny:
		return fmt.Sprintf("%s %s ANY (%s)", e.Args[0].operand(), e.Func.Name, e.Args[1])
	case OpAll:
		return fmt.Sprintf("%s %s ALL (%s)", e.Args[0].operand(), e.Func.Name, e.Args[1])
	case OpStepTime:
		return "element_time"
	case OpLet:
		return fmt.Sprintf("%s WITH it = %s", e.Args[1].operand(), e.Args[0].operand())
	default:
		return "it"
	}
}

// Join returns expressions as a list with commas.
func Join(es []*Expr) string { return join(es, ", ", (*Expr).String) }

func join(es []*Expr, separator string, show func(*Expr) string) string {
	parts := make([]string, len(es))
	for i, e := range es {
		parts[i] = show(e)
	}
	return strings.Join(parts, separator)
}

// operand returns e in parentheses, unless it is a single term.
func (e *Expr) operand() string {
	switch {
	case e.Op == OpIn || e.Op == OpAny || e.Op == OpAll,
		e.Op == OpCall && (e.Func.Form == funcs.FormOperator || e.Func.Form == funcs.FormPostfix):
		return "(" + e.String() + ")"
	}
	return e.condition()
}

// condition returns e as an operand of AND or OR.
func (e *Expr) condition() string {
	if e.Op == OpAnd || e.Op == OpOr || e.Op == OpLet {
		return "(" + e.String() + ")"
	}
	return e.String()
}

func (e *Expr) constString() string {
	if e.Value.Null {
		return "NULL"
	}
	if e.Type == types.Bool {
		return fmt.Sprint(e.Value.Bool())
	}
	text := string(types.AppendText(nil, e.Type, e.Value, nil))
	if categoryOf(e.Type) == categoryOf(types.Int4) && strings.ContainsAny(text, "0123456789") {
		return text
	}
	text = "'" + strings.ReplaceAll(text, "'", "''") + "'"
	if e.Type == types.Unknown || categoryOf(e.Type) == categoryString {
		return text
	}
	return text + "::" + e.Type.String()
}

func (e *Expr) callString() string {
	switch f := e.Func; {
	case f == core.Array:
		return "ARRAY[" + Join(e.Args) + "]"
	case f == core.Subscript || f == core.Slice:
		return e.Args[0].operand() + "[" + join(e.Args[1:], ":", (*Expr).String) + "]"
	case f == core.Field && e.Args[0].Type.Row != nil:
		return "(" + e.Args[0].String() + ")." + e.Args[0].Type.Row.Fields[e.Args[1].Value.Word].Name
	case f.Form == funcs.FormCast:
		return e.Args[0].operand() + "::" + e.Type.String()
	case f.Form == funcs.FormPostfix:
		return e.Args[0].operand() + " " + f.Name
	case f.Form == funcs.FormOperator && len(e.Args) == 1:
		return f.Name + " " + e.Args[0].operand()
	case f.Form == funcs.FormOperator:
		return join(e.Args, " "+f.Name+" ", (*Expr).operand)
	default:
		return f.Name + "(" + Join(e.Args) + ")"
	}
}

func (e *Expr) caseString() string {
	var b strings.Builder
	b.WriteString("CASE")
	for k := 0; k+1 < len(e.Args); k += 2 {
		fmt.Fprintf(&b, " WHEN %s THEN %s", e.Args[k], e.Args[k+1])
	}
	if otherwise := e.Args[len(e.Args)-1]; !otherwise.IsNullConst() {
		fmt.Fprintf(&b, " ELSE %s", otherwise)
	}
	return b.String() + " END"
}
