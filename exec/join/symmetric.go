package join

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// symmetric joins the current contents of two changing results.
//
// In a step, the rows that were there before leave first, the left's and then
// the right's; then come the left's other changes, and the right's. So a row
// that enters never meets one that is about to leave, and no expression above
// fails on a pair that is in no step's result.
//
// State: the rows of both sides that have a key. Cost: a hash lookup for each
// change, and a constant for each row of its key on the other side.
type symmetric struct {
	store
	result
	kind plan.JoinKind
	cond *residual
	// counted says whether a side's rows need to know if they have a match.
	counted [2]bool
	// existence is set if all rows of a key match, and one is as good as many.
	existence bool

	// marks has the steps and signs of the round's left changes, then the right's.
	marks vec.Batch
	base  [2]int
	// The piece that is being listed: its pairs, the change that caused each,
	// and the notes that fall between them.
	candidates pairs
	causes     []int32
	notes      []note
	// unsettled lists the rows to look at once step is over.
	unsettled []sideRow
	step      vec.Stamp
}

func newSymmetric(n *plan.Join, c op.Config) *symmetric {
	return &symmetric{
		store: newStore(n, c), result: newResult(plan.Types(n.Columns())), kind: n.Kind, cond: newResidual(n, c),
		counted:   [2]bool{keepsUnmatched(n.Kind, left) || n.Kind == plan.Semi, keepsUnmatched(n.Kind, right)},
		existence: !showsPairs(n.Kind) && n.Cond == nil,
	}
}

func (j *symmetric) Fanout() int {
	if j.existence {
		return j.tables[left].longest()
	}
	return max(j.tables[left].longest(), j.tables[right].longest())
}

func (j *symmetric) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	j.begin(in)
	l, r := in[left], in[right]
	for i, k := 0, 0; i < l.N || k < r.N; {
		switch {
		case k == r.N || i < l.N && l.Stamp(i).Before(r.Stamp(k)):
			j.apply(left, i, true)
			i++
		case i == l.N || r.Stamp(k).Before(l.Stamp(i)):
			j.apply(right, k, true)
			k++
		default:
			hi := [2]int{l.StepEnd(i), r.StepEnd(k)}
			j.applyStep([2]int{i, k}, hi)
			i, k = hi[left], hi[right]
		}
	}
	j.flush()
	j.settleStep()
	j.shown.gather(&j.out.Chunk, j.rows())
	j.sweep()
	if oversized(max(cap(j.marks.Sign), cap(j.unsettled)), j.held()) {
		j.marks, j.unsettled = vec.Batch{}, nil
	}
	return j.handOver(j.held())
}

func (j *symmetric) begin(in []*vec.Batch) {
	j.out.Reset()
	j.shown.reset()
	j.marks.Reset()
	for side, changes := range in {
		j.take(side, changes)
		j.base[side] = j.marks.N
		j.marks.AppendChanges(changes, 0, changes.N)
	}
}

func (j *symmetric) rows() [2]*vec.Chunk {
	return [2]*vec.Chunk{j.tables[left].slab.Rows(), j.tables[right].slab.Rows()}
}

// applyStep applies a step in which both sides change, from lo up to hi.
func (j *symmetric) applyStep(lo, hi [2]int) {
	var rest [2]int
	for side, t := range j.tables {
		for i := lo[side]; i < hi[side]; i++ {
			if j.marks.Sign[j.base[side]+i] < 0 && t.keys[i] >= 0 && j.leave(side, i) {
				t.keys[i] = skipped
			} else {
				rest[side]++
			}
		}
	}
	for side := range j.tables {
		for i := lo[side]; i < hi[side]; i++ {
			j.apply(side, i, side == right || rest[right] == 0)
		}
	}
}

// apply applies change i of a side. last is set if the other side changes no
// more in this step.
func (j *symmetric) apply(side, i int, last bool) {
	t := j.tables[side]
	switch key, slot, cause := t.keys[i], t.slots[i], j.base[side]+i; {
	case key == skipped:
	case key == noKey:
		t.dead = append(t.dead, slot)
		if keepsUnmatched(j.kind, side) {
			j.note(keyless, side, slot, cause)
		}
	case j.marks.Sign[cause] < 0:
		if !j.leave(side, i) {
			t.dead = append(t.dead, slot)
		}
	default:
		t.insert(slot, key)
		j.meet(side, slot, key, cause)
		if last {
			j.note(entered, side, slot, cause)
		} else {
			j.note(enteredEarly, side, slot, cause)
		}
	}
}

// leave applies a change that leaves, and reports whether its row was there.
func (j *symmetric) leave(side, i int) bool {
	slot := j.remove(side, i)
	if slot == none {
		return false
	}
	j.meet(side, slot, j.tables[side].keys[i], j.base[side]+i)
	j.note(departed, side, slot, j.base[side]+i)
	return true
}

// meet lists the pairs of a row that has just entered or left.
func (j *symmetric) meet(side int, slot, key int32, cause int) {
	other := j.tables[1-side]
	partners := other.chains[key]
	if j.existence {
		// A left row counts one match for all the right rows of its key, so only
		// the first of those to come and the last to go concern it.
		if side == left {
			partners.n = min(partners.n, 1)
		} else if j.tables[right].chains[key].n != int32(max(j.marks.Sign[cause], 0)) {
			return
		}
	}
	for partner := partners.head; partners.n > 0; partners.n-- {
		j.candidates[side] = append(j.candidates[side], slot)
		j.candidates[1-side] = append(j.candidates[1-side], partner)
		if j.causes = append(j.causes, int32(cause)); len(j.causes) == vec.ChunkRows {
			j.flush()
		}
		if partners.n > 1 {
			partner = other.links[partner].next
		}
	}
}
