// Package lookup joins rows to a cache's answers. It decides which keys a batch
// asks for, and leaves finding the answers to its caller. It is not API.
package lookup

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/basic"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Question is what a run of rows needs of a cache. The answer has a row for each
// of Keys, laid out as plan.AnswerTypes says.
type Question struct {
	Rows int
	// Keys are those of the rows, each once and in order of first appearance, with the
	// types of the cache's key. One that has a null matches nothing.
	Keys *vec.Chunk
}

// joiner is what the two operators share. It takes rows as prepare leaves them:
// the input's columns, and then the keys.
type joiner struct {
	node    *plan.CacheLookup
	config  op.Config
	prepare *basic.Project
	filter  *basic.Filter // nil if the node has no condition
	types   []types.Type
	width   int

	// slots has the place in distinct of the key of each row that has been noted.
	distinct    *state.Keys
	slots, more []int32

	keys, view, picked vec.Chunk
	answers            *vec.Chunk
	joined, valid      vec.Batch
	kept               []int32
}

func newJoiner(n *plan.CacheLookup, c op.Config) joiner {
	input := n.Input.Columns()
	exprs := append(plan.Refs(input), n.Keys...)
	var filter *basic.Filter
	if n.Cond != nil {
		filter = basic.NewFilter(n.Cond, n.Columns(), c)
	}
	return joiner{
		filter: filter, node: n, config: c, prepare: basic.NewProject(exprs, input, c), types: expr.Types(exprs), width: len(input),
		distinct: state.NewKeys(expr.Types(n.Keys)), answers: vec.NewChunk(plan.Types(n.Columns()[len(input):])),
	}
}

// note adds the keys of the next rows, up to row end, to the question.
func (j *joiner) note(rows *vec.Chunk, end int) {
	j.keys = vec.Chunk{Cols: rows.Cols[j.width:], N: rows.N}
	j.view.View(&j.keys, len(j.slots), end)
	j.more = j.distinct.Assign(&j.view, j.more)
	j.slots = append(j.slots, j.more...)
}

func (j *joiner) forget() {
	j.distinct.Reset()
	j.slots = j.slots[:0]
}

func (j *joiner) question() Question {
	cache, found := j.node.Cache, j.distinct.Rows()
	keys := &vec.Chunk{N: j.distinct.Len()}
	for k, v := range found.Cols {
		keys.Cols = append(keys.Cols, j.converted(v, keys.N, cache.Columns[cache.Key[k]].Type.Base()))
	}
	return Question{Rows: len(j.slots), Keys: keys}
}

// converted returns n values as those of another type that are nearest, or nulls.
func (j *joiner) converted(from *vec.Vector, n int, t types.Type) *vec.Vector {
	to := vec.New(t)
	if from.Type.Base() == t || from.Type.IsInteger() && t == types.Int8 {
		to.AppendRange(from, 0, n)
		return to
	}
	zone := j.config.Env.Location()
	var text []byte
	for i := range n {
		v := from.Value(i)
		if !v.Null {
			text = types.AppendText(text[:0], from.Type, v, zone)
			var err error
			if v, err = types.Parse(nil, t, text, zone); err != nil {
				v = types.Null
			} else {
				v = types.Canonical(nil, t, v)
			}
		}
		to.Append(v)
	}
	return to
}

// join returns the rows that pass with their answers, given the place of each row's
// in answers.
func (j *joiner) join(rows *vec.Batch, slots []int32, answers *vec.Chunk) *vec.Batch {
	if rows = j.answered(rows, slots, answers); j.filter != nil {
		rows = j.filter.Apply(rows)
	}
	return rows
}

// answered rejects the rows whose answer is invalid.
func (j *joiner) answered(rows *vec.Batch, slots []int32, answers *vec.Chunk) *vec.Batch {
	j.picked.Cols, j.picked.N = j.picked.Cols[:0], answers.N
	for _, ordinal := range j.node.Ordinals {
		j.picked.Cols = append(j.picked.Cols, answers.Cols[plan.AnswerRow+ordinal])
	}
	if j.node.Found.Used() {
		j.picked.Cols = append(j.picked.Cols, answers.Cols[plan.AnswerFound])
	}
	j.answers.Gather(&j.picked, slots)
	j.joined.ShareMarks(rows)
	j.joined.Cols = append(append(j.joined.Cols[:0], rows.Cols[:j.width]...), j.answers.Cols...)

	problems := answers.Cols[plan.AnswerProblem]
	if len(problems.Nulls) == answers.N && !slices.Contains(problems.Nulls, false) {
		return &j.joined
	}
	var failures []expr.Failure
	j.kept = j.kept[:0]
	for i, slot := range slots {
		if problems.IsNull(int(slot)) {
			j.kept = append(j.kept, int32(i))
		} else {
			err := sqlerr.New(sqlerr.DataException, "cache %q: %s", j.node.Cache.Name, problems.Bytes(int(slot)))
			failures = append(failures, expr.Failure{Row: int32(i), Err: err})
		}
	}
	own := j.joined
	own.Cols = own.Cols[:j.width]
	j.config.Reject(&own, plan.Names(j.node.Input.Columns()), failures)
	j.valid = *vec.NewBatch(j.joined.Types())
	j.valid.Select(&j.joined, j.kept)
	return &j.valid
}

// Direct is the lookup of a one-shot query, which can wait for each answer.
//
// State: none. Cost: a hash lookup for each row, and a question for each batch.
type Direct struct {
	joiner
	ask  func(Question) *vec.Chunk
	none *vec.Batch
}

// NewDirect returns the operator for n. ask returns nil if the query has failed.
func NewDirect(n *plan.CacheLookup, c op.Config, ask func(Question) *vec.Chunk) *Direct {
	return &Direct{joiner: newJoiner(n, c), ask: ask, none: vec.NewBatch(plan.Types(n.Columns()))}
}

// Run implements op.Operator.
func (d *Direct) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	rows := d.prepare.Apply(in[0])
	if rows.N == 0 {
		return d.none
	}
	d.forget()
	d.note(&rows.Chunk, rows.N)
	answers := d.ask(d.question())
	if answers == nil {
		return d.none
	}
	return d.join(rows, d.slots, answers)
}
