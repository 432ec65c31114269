package basic

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// maxExpansion is the most rows that one row may give in a continuous query,
// where a step cannot be paged.
const maxExpansion = 10_000_000

var errExpansion = sqlerr.New(sqlerr.ProgramLimitExceeded,
	"a set-returning function gave more than %d rows for one row of a continuous query", maxExpansion)

// Expand joins each row to the rows that set-returning functions give for it.
// A row that leaves is expanded again, so its rows leave too.
type Expand struct {
	node   *plan.Expand
	config op.Config
	names  []string
	// prepare gives the input's columns, then every call's arguments.
	prepare *Project
	calls   []*setCall

	in      *vec.Batch
	row     int   // the input row in hand
	started bool  // its calls have begun
	given   int64 // how many rows it has given
	parents []int32
	sets    *vec.Chunk // the columns that are added
	kept    *vec.Batch
	source  vec.Batch
	out     vec.Batch
}

type setCall struct {
	function  *funcs.SetFunc
	generator funcs.Generator
	firstArg  int
	args      []types.Value
	rows      *vec.Chunk
	more      bool
}

// NewExpand returns the operator for n.
func NewExpand(n *plan.Expand, c op.Config) *Expand {
	input := n.Input.Columns()
	e := &Expand{
		node: n, config: c, names: plan.Names(input),
		sets: vec.NewChunk(plan.Types(n.Columns()[len(input):])),
		kept: vec.NewBatch(plan.Types(input)),
	}
	exprs := plan.Refs(input)
	for _, call := range n.Calls {
		site := &funcs.Site{Env: c.Env, Result: call.Cols[0].Type}
		for _, arg := range call.Args {
			site.Args = append(site.Args, arg.Type)
		}
		e.calls = append(e.calls, &setCall{
			function: call.Func, generator: call.Func.Open(site), firstArg: len(exprs),
			args: make([]types.Value, len(call.Args)), rows: vec.NewChunk(plan.Types(call.Cols)),
		})
		exprs = append(exprs, call.Args...)
	}
	e.prepare = NewProject(exprs, input, c)
	return e
}

// Run implements op.Operator.
func (e *Expand) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	e.in, e.row, e.started = e.prepare.Apply(in[0]), 0, false
	e.source.ShareMarks(e.in)
	e.source.Cols = e.in.Cols[:len(e.names)]
	return e.page()
}

// More implements op.Paged.
func (e *Expand) More() *vec.Batch {
	if e.in == nil || e.row == e.in.N {
		return nil
	}
	return e.page()
}

func (e *Expand) page() *vec.Batch {
	e.sets.Reset()
	e.parents = e.parents[:0]
	for e.row < e.in.N && (!e.config.Once || e.sets.N < vec.ChunkRows) {
		if err := e.expand(); err != nil {
			e.config.Reject(&e.source, e.names, []expr.Failure{{Row: int32(e.row), Err: sqlerr.From(err)}})
			e.dropRow()
		}
	}
	e.kept.Select(&e.source, e.parents)
	e.out.ShareMarks(e.kept)
	e.out.Cols = append(append(e.out.Cols[:0], e.kept.Cols...), e.sets.Cols...)
	return &e.out
}

// dropRow takes back what the row in hand has given on this page, and moves on.
func (e *Expand) dropRow() {
	n := len(e.parents)
	for n > 0 && e.parents[n-1] == int32(e.row) {
		n--
	}
	if n < len(e.parents) {
		sets := vec.NewChunk(e.sets.Types())
		sets.AppendRange(e.sets, 0, n)
		e.sets, e.parents = sets, e.parents[:n]
	}
	e.row, e.started = e.row+1, false
}

// expand adds some rows for the input row in hand, and moves on after its last.
func (e *Expand) expand() error {
	if !e.started {
		e.started, e.given = true, 0
		for _, c := range e.calls {
			if err := c.start(e.in, e.row); err != nil {
				return err
			}
		}
	}
	n, more := 0, false
	for _, c := range e.calls {
		if err := c.fill(); err != nil {
			return err
		}
		n, more = max(n, c.rows.N), more || c.more
	}
	if e.given+int64(n) > maxExpansion && !e.config.Once {
		return errExpansion
	}
	e.add(n)
	if !more {
		if e.given == 0 && e.node.Outer {
			e.sets.AppendRows(e.sets, []int32{-1})
			e.parents = append(e.parents, int32(e.row))
		}
		e.row, e.started = e.row+1, false
	}
	return nil
}

// add moves n rows from the calls to the page.
func (e *Expand) add(n int) {
	cols := e.sets.Cols
	for _, c := range e.calls {
		for k, v := range c.rows.Cols {
			cols[k].AppendRange(v, 0, c.rows.N)
			for range n - c.rows.N {
				cols[k].AppendNull()
			}
		}
		cols = cols[len(c.rows.Cols):]
	}
	for range n {
		e.given++
		e.parents = append(e.parents, int32(e.row))
		if len(cols) > 0 {
			cols[0].AppendWord(e.given)
		}
	}
	e.sets.N += n
}

func (c *setCall) start(in *vec.Batch, row int) error {
	c.more = true
	for i := range c.args {
		c.args[i] = in.Cols[c.firstArg+i].Value(row)
		c.more = c.more && (!c.args[i].Null || c.function.OnNull)
	}
	if !c.more {
		return nil
	}
	return c.generator.Start(c.args)
}

// fill gets a whole chunk of rows, unless they run out, so that calls stay abreast.
func (c *setCall) fill() (err error) {
	c.rows.Reset()
	for c.more && c.rows.N < vec.ChunkRows && err == nil {
		c.more, err = c.generator.Next(c.rows, vec.ChunkRows-c.rows.N)
	}
	return err
}
