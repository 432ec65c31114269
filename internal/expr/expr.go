// Package expr holds typed scalar expressions. It decides which overload a call
// means and which casts it needs, by PostgreSQL's rules, and it evaluates
// expressions over batches. Names, subqueries and aggregates are the planner's:
// here they are all columns.
package expr

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/types"
)

// ColumnID names a column. It is unique within a plan.
type ColumnID int32

// Op is the kind of an expression.
type Op uint8

// The kinds of expression.
const (
	OpColumn   Op = iota // Column, shown as Name
	OpConst              // Value
	OpParam              // $Param
	OpCall               // Func of Args: a function, an operator or a cast
	OpAnd                // two or more Args, from left to right
	OpOr                 // likewise
	OpCase               // Args are condition, result, …, and last the ELSE result
	OpCoalesce           // the first of Args that is not null
	OpIn                 // Args[0] IN Args[1:]
	OpAny                // Args[0] Func ANY (Args[1]), which is an array
	OpAll                // Args[0] Func ALL (Args[1])
	OpStepTime           // the time of the row's step, floored to microseconds
	OpLet                // Args[1], in which Args[0] is computed only once
	OpBound              // Args[0] of the nearest OpLet whose Args[1] this is in
)

// Expr is a node of an expression. It is never changed once made, so trees may
// share nodes.
type Expr struct {
	Op   Op
	Type types.Type
	Args []*Expr

	Column ColumnID
	Name   string
	Value  types.Value
	Param  int
	Func   *funcs.Func

	// Pos is the byte of the statement's text, counted from 1, or else 0.
	Pos int
}

// Col returns a reference to a column. The name is only for display.
func Col(id ColumnID, name string, t types.Type) *Expr {
	return &Expr{Op: OpColumn, Type: t, Column: id, Name: name}
}

// Const returns a constant. A string literal or a bare NULL has types.Unknown.
func Const(t types.Type, v types.Value) *Expr { return &Expr{Op: OpConst, Type: t, Value: v} }

// Null returns the null of a type.
func Null(t types.Type) *Expr { return Const(t, types.Null) }

// Bool returns TRUE or FALSE.
func Bool(b bool) *Expr { return Const(types.Bool, types.BoolValue(b)) }

// StepTime returns the time of each row's step, as a timestamp or a timestamptz.
func StepTime(t types.Type) *Expr { return &Expr{Op: OpStepTime, Type: t} }

// Apply returns a call of f, whose arguments already have the types it wants.
func Apply(f *funcs.Func, result types.Type, args ...*Expr) *Expr {
	return &Expr{Op: OpCall, Type: result, Func: f, Args: args}
}

// And returns the conjunction of booleans, flattened. It leaves out nil and
// TRUE, and is TRUE if nothing is left.
func And(args ...*Expr) *Expr { return logical(OpAnd, args) }

// Or returns the disjunction of booleans, flattened. It leaves out nil and
// FALSE, and is FALSE if nothing is left.
func Or(args ...*Expr) *Expr { return logical(OpOr, args) }

func logical(op Op, args []*Expr) *Expr {
	neutral := op == OpAnd
	var flat []*Expr
	for _, a := range args {
		switch {
		case a == nil || a.IsBool(neutral):
		case a.Op == op:
			flat = append(flat, a.Args...)
		default:
			flat = append(flat, a)
		}
	}
	switch len(flat) {
	case 0:
		return Bool(neutral)
	case 1:
		return flat[0]
	}
	return &Expr{Op: op, Type: types.Bool, Args: flat, Pos: flat[0].Pos}
}

// Not returns the negation of a boolean.
func Not(e *Expr) *Expr { return test(core.Not, e) }

// IsNull returns e IS NULL. For a record that means that every field is.
func IsNull(e *Expr) *Expr { return test(core.IsNull, e) }

// IsNotNull returns e IS NOT NULL. For a record that means that no field is.
func IsNotNull(e *Expr) *Expr { return test(core.IsNotNull, e) }

// IsTrue returns e IS TRUE.
func IsTrue(e *Expr) *Expr { return test(core.IsTrue, e) }

// IsFalse returns e IS FALSE.
func IsFalse(e *Expr) *Expr { return test(core.IsFalse, e) }

func test(f *funcs.Func, e *Expr) *Expr {
	return &Expr{Op: OpCall, Type: types.Bool, Func: f, Args: []*Expr{e}, Pos: e.Pos}
}

// Case returns a CASE of condition, result, …, ELSE result. The results have one type.
func Case(args ...*Expr) *Expr { return &Expr{Op: OpCase, Type: args[len(args)-1].Type, Args: args} }

// Coalesce returns the first of args that is not null. They have one type.
func Coalesce(args ...*Expr) *Expr { return &Expr{Op: OpCoalesce, Type: args[0].Type, Args: args} }

// maxRepeated is the most nodes that Share lets a body repeat. Without a bound,
// nested forms that repeat an operand would grow exponentially.
const maxRepeated = 40

// Share returns the expression that body makes of an operand that it uses more
// than once, and sees that a volatile or large operand is computed only once.
// body must not use its argument inside a body of its own.
func Share(operand *Expr, body func(*Expr) (*Expr, error)) (*Expr, error) {
	size := 0
	operand.Walk(func(*Expr) bool { size++; return size <= maxRepeated })
	if operand.isRow() || size <= maxRepeated && operand.Volatility() < funcs.Volatile {
		return body(operand)
	}
	e, err := body(&Expr{Op: OpBound, Type: operand.Type, Pos: operand.Pos})
	if err != nil {
		return nil, err
	}
	return &Expr{Op: OpLet, Type: e.Type, Args: []*Expr{operand, e}, Pos: e.Pos}, nil
}

// after returns e, which first computes an operand only to fail where that does.
func (e *Expr) after(operand *Expr) *Expr {
	if !operand.Fallible() {
		return e
	}
	return &Expr{Op: OpLet, Type: e.Type, Args: []*Expr{operand, e}, Pos: e.Pos}
}

// At returns e placed at a position of the statement's text.
func (e *Expr) At(pos int) *Expr {
	c := *e
	c.Pos = pos
	return &c
}

// WithArgs returns e with other arguments.
func (e *Expr) WithArgs(args []*Expr) *Expr {
	c := *e
	c.Args = args
	return &c
}

// IsBool reports whether e is the constant TRUE or FALSE, as b says.
func (e *Expr) IsBool(b bool) bool {
	return e.Op == OpConst && e.Type == types.Bool && !e.Value.Null && e.Value.Bool() == b
}

// IsNullConst reports whether e is a constant null.
func (e *Expr) IsNullConst() bool { return e.Op == OpConst && e.Value.Null }

// IsOperator reports whether e applies an infix operator, such as "+".
func (e *Expr) IsOperator(symbol string) bool {
	return e.Op == OpCall && e.Func.Form == funcs.FormOperator && e.Func.Name == symbol && len(e.Args) == 2
}

// IsCast reports whether e converts its only argument to another type.
func (e *Expr) IsCast() bool { return e.Op == OpCall && e.Func.Form == funcs.FormCast }

// IsNot reports whether e is the negation of its only argument.
func (e *Expr) IsNot() bool { return e.Func == core.Not }

func (e *Expr) isRow() bool { return e.Func == core.Row }
