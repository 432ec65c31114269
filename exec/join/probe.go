package join

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// prober joins left rows, in their order, to the stored rows of the right side.
// It keeps nothing of the left.
type prober struct {
	store
	result
	kind plan.JoinKind
	cond *residual

	in    *vec.Batch
	found []int32 // the key slot of each row of in
	// row is the first row of in that is not finished. If it has been begun,
	// partner is its next candidate, and matched says whether it has had a match.
	row     int
	partner int32
	matched bool

	candidates pairs
	// shared is the output if it has every left row once: it shares their columns.
	shared vec.Batch
}

func newProber(n *plan.Join, c op.Config) prober {
	return prober{store: newStore(n, c), result: newResult(plan.Types(n.Columns())), kind: n.Kind, cond: newResidual(n, c)}
}

func (p *prober) Fanout() int {
	if !showsPairs(p.kind) {
		return 1
	}
	return p.tables[right].longest()
}

// begin looks up the keys of left rows. One with a null that matches nothing
// finds no rows, because none is stored under such a key.
func (p *prober) begin(in *vec.Batch) {
	p.in, p.row, p.partner, p.matched = in, 0, none, false
	p.shown.reset()
	if in.N == 0 {
		return
	}
	k := p.keyers[left]
	p.found = p.keys.Find(k.eval(in), p.found)
	for _, f := range k.failures {
		p.found[f.Row] = skipped
	}
}

func (p *prober) rows() [2]*vec.Chunk { return [2]*vec.Chunk{&p.in.Chunk, p.tables[right].slab.Rows()} }

// piece joins some more of the left rows before hi.
func (p *prober) piece(hi int) {
	unique := p.tables[right].longest() == 1
	switch {
	case p.cond == nil && (unique || !showsPairs(p.kind)):
		p.lookUp(hi)
	case unique && !keepsUnmatched(p.kind, left):
		from := p.shown.len()
		p.lookUp(min(hi, p.row+vec.ChunkRows))
		p.sift(from)
	default:
		p.walk(hi)
	}
}

// sift takes out of the shown pairs, from one on, those that fail the condition.
func (p *prober) sift(from int) {
	fresh := pairs{p.shown[left][from:], p.shown[right][from:]}
	verdicts := p.cond.test(&fresh, p.rows(), p.in, fresh[left])
	rows, partners, n := fresh[left], fresh[right], 0
	for i, verdict := range verdicts[:len(rows)] {
		rows[n], partners[n] = rows[i], partners[i]
		n += int(verdict)
	}
	p.shown = pairs{p.shown[left][:from+n], p.shown[right][:from+n]}
}

// walk joins left rows to each right row of their keys.
func (p *prober) walk(hi int) {
	lo := p.row
	p.list(hi)
	verdicts := p.cond.test(&p.candidates, p.rows(), p.in, p.candidates[left])
	for row, i := lo, 0; row <= p.row; row++ {
		for ; i < p.candidates.len() && int(p.candidates[left][i]) == row; i++ {
			if !verdicts.match(i) {
				continue
			}
			if p.matched = true; showsPairs(p.kind) {
				p.shown.add(int32(row), p.candidates[right][i])
			}
		}
		if row < p.row {
			p.finish(row)
		}
	}
}

// lookUp shows left rows as their first partner, or the lack of one, decides.
func (p *prober) lookUp(hi int) {
	hits, misses := p.kind != plan.Anti, keepsUnmatched(p.kind, left)
	chains, n := p.tables[right].chains, p.shown.len()
	rows, partners := vec.Extended(p.shown[left], n+hi-p.row), vec.Extended(p.shown[right], n+hi-p.row)
	for row := p.row; row < hi; row++ {
		key, partner := p.found[row], int32(none)
		if key >= 0 {
			partner = chains[key].first()
		}
		rows[n], partners[n] = int32(row), partner
		if partner != none && hits || partner == none && misses && key != skipped {
			n++
		}
	}
	p.shown, p.row = pairs{rows[:n], partners[:n]}, hi
}

// list makes the next piece of candidates. It may stop in the middle of a chain.
func (p *prober) list(hi int) {
	t := p.tables[right]
	p.candidates.reset()
	for ; p.row < hi; p.row++ {
		if key := p.found[p.row]; p.partner == none && key >= 0 {
			p.partner = t.chains[key].first()
		}
		for ; p.partner != none; p.partner = t.links[p.partner].next {
			if p.candidates.len() == vec.ChunkRows {
				return
			}
			p.candidates.add(int32(p.row), p.partner)
		}
	}
}

// finish shows a left row alone, if the join's kind asks for that.
func (p *prober) finish(row int) {
	if p.matched && p.kind == plan.Semi || !p.matched && keepsUnmatched(p.kind, left) && p.found[row] != skipped {
		p.shown.add(int32(row), none)
	}
	p.matched = false
}

// output gathers the rows that have been shown.
func (p *prober) output() *vec.Batch {
	if !isEach(p.shown[left], p.in.N) {
		p.shown.gather(&p.out.Chunk, p.rows())
		p.out.SelectMarks(p.in, p.shown[left])
		return p.handOver(p.held())
	}
	added := p.out.Cols[len(p.in.Cols):]
	for k, v := range added {
		v.Gather(p.tables[right].slab.Rows().Cols[k], p.shown[right])
	}
	p.shared.Cols = append(append(p.shared.Cols[:0], p.in.Cols...), added...)
	p.shared.ShareMarks(p.in)
	return &p.shared
}

// isEach reports whether rows is 0, 1, 2, … up to n.
func isEach(rows []int32, n int) bool {
	for i, row := range rows {
		if int(row) != i {
			return false
		}
	}
	return len(rows) == n
}

// probe joins each left row once, as it enters, to the right result as that step
// leaves it. Changes of the right side give no output.
//
// State: the right rows that have a key. Cost: a hash lookup for each change,
// and for a left row a constant for each right row of its key.
type probe struct{ prober }

func (p *probe) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	events, changes := in[left], in[right]
	p.take(right, changes)
	p.begin(events)
	for i := range changes.N {
		hi := p.row
		for hi < events.N && events.Stamp(hi).Before(changes.Stamp(i)) {
			hi++
		}
		p.joinUpTo(hi)
		p.change(i, changes.Sign[i])
	}
	p.joinUpTo(events.N)
	out := p.output()
	p.sweep()
	return out
}

func (p *probe) joinUpTo(hi int) {
	for p.row < hi {
		p.piece(hi)
	}
}

// change applies change i of the right side.
func (p *probe) change(i int, sign int8) {
	t := p.tables[right]
	switch key := t.keys[i]; {
	case key == skipped:
	case key != noKey && sign > 0:
		t.insert(t.slots[i], key)
	case key == noKey || p.remove(right, i) == none:
		t.dead = append(t.dead, t.slots[i])
	}
}
