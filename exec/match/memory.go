package match

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/rowpattern"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// memory decides the conditions that depend on the match. Each partial match has a
// memo, a row with all that they can ask of its past, so an event costs the same
// however long the match is, and two with equal memos have the same future.
//
// Memo 0 is that of no events. A term has these columns in it, its value last:
//
//	LAST       the latest values, newest first
//	FIRST      how many events it has seen, up to the wanted one; the value
//	aggregate  the accumulator's snapshot; the result
type memory struct {
	memos     *vec.Chunk
	registers []register
	variables []dependent

	// trials has one for each partial match and each state that may follow its own.
	trials []trial
	errors []*sqlerr.Error

	// The rest serves one variable's trials.
	next       *vec.Chunk
	events, as []int32
	failures   []expr.Failure
	operands   vec.Batch
	writer     snap.Writer
	reader     snap.Reader
}

// register is a term, and where its columns are.
type register struct {
	*term
	first, value int
}

// dependent is what memory does for one variable.
type dependent struct {
	// cond may be nil. It reads the reader's columns, then a memo's.
	cond    *expr.Program
	reader  *reader
	changes bool
	// trials are those of this event, and from their memos before it.
	trials, from []int32
}

// trial is the memo of a partial match once it has taken the event, or else none.
type trial struct {
	memo int32
	// failure is 0, or counts from 1 in errors.
	failure int32
}

func newMemory(s source) *memory {
	if len(s.node.Tracked) == 0 {
		return nil
	}
	m := new(memory)
	var columns []plan.Column
	for _, t := range s.node.Tracked {
		first := len(columns)
		switch t.Kind {
		case plan.LastTerm:
			columns = append(columns, repeated(nil, plan.Column{Type: t.Type}, t.Offset)...)
		case plan.FirstTerm:
			columns = append(columns, plan.Column{Type: types.Int8})
		default:
			columns = append(columns, plan.Column{Type: aggs.Partial})
		}
		m.registers, columns = append(m.registers, register{term: s.term(t), first: first, value: len(columns)}), append(columns, t.Column)
	}
	for v := range s.node.Variables {
		d := dependent{changes: slices.ContainsFunc(m.registers, func(r register) bool { return r.sees[v] })}
		if _, cond := divide(s.node, v); cond != nil {
			d.reader = s.reader(cond)
			d.cond = expr.Compile(cond, slices.Concat(d.reader.layout, plan.IDs(columns)), s.env)
		}
		m.variables = append(m.variables, d)
	}
	m.memos, m.next = vec.NewChunk(plan.Types(columns)), vec.NewChunk(plan.Types(columns))
	m.memos.Append(repeated(nil, types.Null, len(columns))...)
	for _, r := range m.registers {
		if r.Kind == plan.AggregateTerm {
			r.restart(1)
			r.accumulator.Results(oneSlot, &r.results)
			m.memos.Cols[r.value].SetRow(0, r.results.Values, 0)
		}
	}
	return m
}

// try returns the trials of an event, for list and then for a partial match that
// begins with it. It leaves alone those that verdicts rule out.
func (m *memory) try(list []partial, states rowpattern.Automaton, event int32, verdicts []verdict) []trial {
	m.trials, m.errors = m.trials[:0], m.errors[:0]
	enter := func(state, memo int32) {
		for _, next := range states[state].Next {
			if v := states[next].Variable; verdicts[v] == yes {
				d := &m.variables[v]
				d.trials, d.from = append(d.trials, int32(len(m.trials))), append(d.from, memo)
			}
			m.trials = append(m.trials, trial{memo: memo})
		}
	}
	for _, p := range list {
		if p.state != whole {
			enter(p.state, p.memo)
		}
	}
	enter(rowpattern.Start, 0)
	for v := range m.variables {
		d := &m.variables[v]
		if len(d.trials) > 0 && (d.changes || d.cond != nil) {
			m.take(d, int32(v), event)
		}
		d.trials, d.from = d.trials[:0], d.from[:0]
	}
	return m.trials
}

// take runs the trials of one variable.
func (m *memory) take(d *dependent, variable, event int32) {
	n := len(d.trials)
	m.events, m.as, m.failures = repeated(m.events, event, n), repeated(m.as, variable, n), m.failures[:0]
	m.next.Reset()
	m.next.N = n
	for _, r := range m.registers {
		m.advance(r, d.from, r.sees[variable])
	}
	var holds []int64
	if d.cond != nil {
		m.operands.Cols, m.operands.N = append(append(m.operands.Cols[:0], d.reader.read(m.events, m.as).Cols...), m.next.Cols...), n
		v, failures := d.cond.Eval(&m.operands)
		holds, m.failures = v.Words, append(m.failures, failures...)
	}
	for i, t := range d.trials {
		switch {
		case holds != nil && holds[i] == 0:
			m.trials[t].memo = none
		case d.changes:
			m.trials[t].memo = int32(m.memos.N)
			m.memos.AppendRow(m.next, i)
		}
	}
	for _, f := range slices.Backward(m.failures) {
		m.errors = append(m.errors, f.Err)
		m.trials[d.trials[f.Row]] = trial{memo: none, failure: int32(len(m.errors))}
	}
}

// advance fills a register's columns of m.next from some memos, with the event if it sees that.
func (m *memory) advance(r register, from []int32, sees bool) {
	old, next := m.memos.Cols[r.first:r.value+1], m.next.Cols[r.first:r.value+1]
	switch {
	case !sees:
		for k, v := range next {
			v.AppendRows(old[k], from)
		}
	case r.Kind == plan.LastTerm:
		next[0].AppendRange(r.picked(m.events, m.as), 0, len(from))
		for k, v := range next[1:] {
			v.AppendRows(old[k], from)
		}
	case r.Kind == plan.FirstTerm:
		value, wanted := r.picked(m.events[:1], m.as[:1]), int64(r.Offset)
		for _, memo := range from {
			seen := old[0].Words[memo]
			if next[0].AppendWord(min(seen, wanted) + 1); seen == wanted {
				next[1].AppendRow(value, 0)
			} else {
				next[1].AppendRow(old[1], int(memo))
			}
		}
	default:
		m.aggregate(r, from, old[0], next[0])
		next[1].AppendRange(r.results.Values, 0, len(from))
	}
}

// An accumulator writes a snapshot only of all its slots, so it gets one.
var oneSlot, oneMark = []int32{0}, []bool{true}

func (m *memory) aggregate(r register, from []int32, old, next *vec.Vector) {
	failures := r.prepare(m.events[:1], m.as[:1], oneSlot, oneMark)
	for i, memo := range from {
		if r.restart(1); !old.IsNull(int(memo)) {
			m.reader = *snap.NewReader(old.Bytes(int(memo)))
			r.accumulator.Restore(&m.reader, oneSlot)
		}
		r.accumulate()
		m.writer.Reset()
		r.accumulator.Snapshot(&m.writer, oneSlot)
		if next.AppendBytes(m.writer.Data()); len(failures) > 0 {
			m.failures = append(m.failures, expr.Failure{Row: int32(i), Err: failures[0].Err})
		}
	}
	m.failures = append(m.failures, r.results.Failures...)
}
