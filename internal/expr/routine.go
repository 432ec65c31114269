package expr

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Routine is an expression of some parameters: the body of a user's function.
type Routine struct {
	Name string
	// Params are the columns that Body reads.
	Params []ColumnID
	Body   *Expr

	opaque *funcs.Func `stored:"-"`
}

// Call returns the routine applied to arguments. Its body is written out, so that
// the planner sees through it, unless that would repeat a volatile or a large one.
func (r *Routine) Call(args []*Expr, pos int) *Expr {
	uses := make([]int, len(args))
	written := r.Body.Transform(func(n *Expr) *Expr {
		if n.Op != OpColumn {
			return n.At(pos)
		}
		i := slices.Index(r.Params, n.Column)
		uses[i]++
		return args[i]
	})
	for i, arg := range args {
		if uses[i] > 1 && (arg.Size() > maxRepeated || arg.Volatility() == funcs.Volatile) {
			return Apply(r.function(), r.Body.Type, args...).At(pos)
		}
	}
	return written
}

// Size counts e's nodes.
func (e *Expr) Size() (n int) {
	e.Walk(func(*Expr) bool { n++; return true })
	return n
}

func (r *Routine) function() *funcs.Func {
	if r.opaque == nil {
		r.opaque = &funcs.Func{
			Signature: funcs.Signature{Name: r.Name, Result: r.Body.Type},
			Impl:      funcs.Impl{Bind: r.kernel, Fallible: r.Body.Fallible()},
			OnNull:    true, Volatility: r.Body.Volatility(), Routine: r,
		}
	}
	return r.opaque
}

// kernel runs the body over the rows that are wanted.
func (r *Routine) kernel(site *funcs.Site) funcs.Kernel {
	program, in := Compile(r.Body, r.Params, site.Env), vec.NewBatch(site.Args)
	var rows []int32
	return func(c *funcs.Call) {
		rows = rows[:0]
		for i := range c.N {
			if c.Out.Words[i] = 0; c.Wanted(i) {
				rows = append(rows, int32(i))
			}
		}
		in.Gather(&vec.Chunk{Cols: c.In, N: c.N}, rows)
		out, failures := program.Eval(in)
		for _, f := range failures {
			c.Fail(int(rows[f.Row]), f.Err)
		}
		for k, i := range rows {
			c.Set(int(i), out.Value(k))
		}
	}
}

// ByRow returns the routine as a function of one row, whose result is good until
// it is next called. first is its first argument, and rest are the others.
func (r *Routine) ByRow(args []types.Type, env *funcs.Env) func(first types.Value, rest []types.Value) (types.Value, error) {
	program, in := Compile(r.Body, r.Params, env), vec.NewBatch(args)
	return func(first types.Value, rest []types.Value) (types.Value, error) {
		in.Reset()
		in.Cols[0].Append(first)
		for k, v := range rest {
			in.Cols[k+1].Append(v)
		}
		in.N = 1
		out, failures := program.Eval(in)
		if len(failures) > 0 {
			return types.Null, failures[0].Err
		}
		return out.Value(0), nil
	}
}
