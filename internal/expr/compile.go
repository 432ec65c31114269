package expr

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Failure is the error of one row.
type Failure = funcs.Failure

// Program is a compiled expression. It is for one goroutine at a time.
//
// State: a vector for each node. Cost: a loop over the batch for each node.
type Program struct {
	root node
	run  run
	// patched is the result when rows have failed and must be made null.
	patched *vec.Vector
}

// run is what the nodes share during one evaluation.
type run struct {
	in       *vec.Batch
	failures []Failure
}

// node computes a vector of r.in.N values. skip is empty, or marks the rows that
// evaluation does not reach: they must not fail, and their values are not read.
type node interface {
	eval(r *run, skip []bool) *vec.Vector
}

// Compile prepares e for batches whose columns are those of layout, in order.
// It reads env's zone and parameters now, and its time and session at each use.
func Compile(e *Expr, layout []ColumnID, env *funcs.Env) *Program {
	return compile(Fold(e, env), layout, env)
}

func compile(e *Expr, layout []ColumnID, env *funcs.Env) *Program {
	c := compiler{layout: layout, env: env}
	return &Program{root: c.node(e), patched: vec.New(e.Type)}
}

// Eval computes the expression for each row. A row that fails is null, and has
// one failure; these are in row order. Both results are read-only, and good
// until the next use of p or change of in.
func (p *Program) Eval(in *vec.Batch) (*vec.Vector, []Failure) {
	if in.N == 0 {
		p.patched.Reset()
		return p.patched, nil
	}
	p.run.in, p.run.failures = in, p.run.failures[:0]
	v := p.root.eval(&p.run, nil)
	p.run.in = nil
	if len(p.run.failures) == 0 {
		return v, nil
	}
	failures := p.run.failures
	slices.SortStableFunc(failures, func(a, b Failure) int { return cmp.Compare(a.Row, b.Row) })
	failures = slices.CompactFunc(failures, func(a, b Failure) bool { return a.Row == b.Row })
	p.patched.Reset()
	p.patched.AppendRange(v, 0, in.N)
	for _, f := range failures {
		p.patched.SetNull(int(f.Row))
	}
	return p.patched, failures
}

// Select returns the rows for which a predicate is true, in dst's memory if
// there is room. Rows that fail are not among them.
func (p *Program) Select(in *vec.Batch, dst []int32) ([]int32, []Failure) {
	v, failures := p.Eval(in)
	dst = vec.Sized(dst, in.N)
	n := 0
	for i, w := range v.Words[:in.N] {
		dst[n] = int32(i)
		n += int(w)
	}
	return dst[:n], failures
}

// Evaluate returns the value of an expression that reads no column.
func Evaluate(e *Expr, env *funcs.Env) (types.Value, error) { return evaluate(Fold(e, env), env) }

func evaluate(e *Expr, env *funcs.Env) (types.Value, error) {
	if e.Op == OpConst {
		return e.Value, nil
	}
	v, failures := compile(e, nil, env).Eval(&vec.Batch{Chunk: vec.Chunk{N: 1}})
	if len(failures) > 0 {
		return types.Null, failures[0].Err
	}
	return v.Value(0), nil
}

type compiler struct {
	layout []ColumnID
	env    *funcs.Env
	// bound is what an OpBound refers to.
	bound *boundNode
	// guarded counts the nodes so far that need to know which rows to skip.
	guarded int
}

func (c *compiler) node(e *Expr) node {
	switch e.Op {
	case OpColumn:
		return c.column(e)
	case OpConst:
		return &constNode{value: e.Value, all: vec.New(e.Type)}
	case OpParam:
		return c.unboundParam(e)
	case OpCall:
		return c.call(e)
	case OpAnd, OpOr:
		return c.logic(e)
	case OpCase:
		return &caseNode{args: c.nodes(e.Args), branches: branches{out: vec.New(e.Type)}}
	case OpCoalesce:
		return &coalesceNode{args: c.nodes(e.Args), branches: branches{out: vec.New(e.Type)}}
	case OpIn:
		return c.in(e)
	case OpAny, OpAll:
		return c.quantified(e)
	case OpStepTime:
		return &stepTimeNode{out: vec.New(e.Type)}
	case OpLet:
		return c.let(e)
	default:
		return c.bound
	}
}

func (c *compiler) nodes(es []*Expr) []node {
	nodes := make([]node, len(es))
	for i, e := range es {
		nodes[i] = c.node(e)
	}
	return nodes
}

func (c *compiler) column(e *Expr) node {
	i := slices.Index(c.layout, e.Column)
	if i < 0 {
		panic(fmt.Sprintf("expr: column %s (%d) is not in the layout %v", e, e.Column, c.layout))
	}
	return columnNode(i)
}

func (c *compiler) unboundParam(e *Expr) node {
	err := sqlerr.New(sqlerr.UndefinedParameter, "there is no parameter $%d", e.Param).At(e.Pos)
	fail := funcs.Try0(func(*funcs.Call) (types.Value, error) { return types.Null, err })
	return c.call(Apply(&funcs.Func{Impl: fail}, e.Type))
}

func (c *compiler) call(e *Expr) node {
	n := &callNode{call: funcs.NewCall(e.Func, siteOf(e.Args, e.Type, c.env)), args: make([]node, len(e.Args))}
	for k, a := range e.Args {
		if !n.call.Taken(k) {
			n.args[k] = c.node(a)
		}
	}
	if e.canFail() || !e.Func.Cheap {
		c.guarded++
	}
	return n
}

func siteOf(args []*Expr, result types.Type, env *funcs.Env) funcs.Site {
	site := funcs.Site{Env: env, Args: Types(args), Result: result, Consts: make([]*types.Value, len(args))}
	for k, a := range args {
		if a.Op == OpConst {
			site.Consts[k] = &a.Value
		}
	}
	return site
}

func (c *compiler) let(e *Expr) node {
	n := &letNode{operand: c.node(e.Args[0])}
	outer := c.bound
	c.bound = &n.bound
	n.body = c.node(e.Args[1])
	c.bound = outer
	return n
}
