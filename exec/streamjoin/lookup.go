package streamjoin

import (
	"cmp"
	"slices"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// lookup joins each left event to the latest right row of its key.
//
// State: the latest row of each key, and all the others too if rows can leave,
// since that uncovers them. Cost: one hash lookup for each row; one that leaves
// may also cost a pass over the rows of its key.
type lookup struct {
	single
	inputs [2]*input
	// by is set if the last column of a right row says how late it is.
	by, appendOnly bool

	keys   *state.Keys
	chains []chain // by key
	rows   *state.Slab
	links  []link // by row
	count  int64

	slots, added, found []int32
	// gone and emptied are the rows and keys that are freed after the round.
	gone, emptied []int32
}

// chain is the rows of one key, in the order they entered.
type chain struct {
	first, last int32
	// latest is none if it has to be looked for.
	latest int32
	// emptied is set while the key is on the list of that name.
	emptied bool
}

var noChain = chain{first: none, last: none, latest: none}

type link struct {
	next int32
	// number orders the rows of all keys, and is 0 once the row has left.
	number int64
}

func newLookup(n *plan.StreamJoin, c op.Config) *lookup {
	r := newInput(n, right, n.By, c)
	return &lookup{
		single: newSingle(n, c), inputs: [2]*input{newInput(n, left, nil, c), r},
		by: n.By != nil, appendOnly: plan.AppendOnly(n.Right), keys: state.NewKeys(r.keyTypes()), rows: state.NewSlab(r.types),
	}
}

func (j *lookup) Run(in []*vec.Batch, _ op.Round) *vec.Batch {
	l, r := j.inputs[left].Apply(in[left]), j.inputs[right].Apply(in[right])
	j.store(&r.Chunk)
	keys := j.inputs[left].keysOf(&l.Chunk)
	j.found = j.inputs[left].strikeNulls(keys, j.keys.Find(keys, j.found))
	j.candidates.reset()
	next := 0
	for i, slot := range j.found {
		at := l.Stamp(i)
		for ; comesBy(r, next, at); next++ {
			j.change(next, r.Sign[next])
		}
		j.offer(int32(i), j.latest(slot), at)
	}
	for ; next < r.N; next++ {
		j.change(next, r.Sign[next])
	}
	out := j.finish(&l.Chunk, j.rows.Rows())
	j.sweep()
	return out
}

// store gives each of a round's right rows a place, not yet in its chain.
func (j *lookup) store(rows *vec.Chunk) {
	j.slots, j.added = j.keys.Assign(j.inputs[right].keysOf(rows), j.slots), j.rows.Add(rows, j.added)
	j.links = vec.Extended(j.links, j.rows.Cap())
	for len(j.chains) < j.keys.Cap() {
		j.chains = append(j.chains, noChain)
	}
}

// change applies the i-th row that was stored.
func (j *lookup) change(i int, sign int8) {
	c, row := &j.chains[j.slots[i]], j.added[i]
	if sign < 0 {
		j.remove(c, row)
		if j.drop(row); c.first == none && !c.emptied {
			c.emptied, j.emptied = true, append(j.emptied, j.slots[i])
		}
		return
	}
	j.count++
	j.links[row] = link{next: none, number: j.count}
	switch {
	case c.first == none:
		c.first, c.last, c.latest = row, row, row
	case !j.appendOnly:
		if j.links[c.last].next, c.last = row, row; !j.by || c.latest != none && j.supersedes(row, c.latest) {
			c.latest = row
		}
	case j.supersedes(row, c.latest):
		j.drop(c.latest)
		c.first, c.last, c.latest = row, row, row
	default:
		j.drop(row)
	}
}

func (j *lookup) drop(row int32) { j.links[row].number, j.gone = 0, append(j.gone, row) }

// supersedes reports whether a row is later than one that entered before it.
func (j *lookup) supersedes(row, earlier int32) bool {
	if !j.by {
		return true
	}
	cols := j.rows.Rows().Cols
	by := cols[len(cols)-1]
	return state.Direction{NullsFirst: true}.Compare(by, int(row), by, int(earlier)) >= 0
}

// remove takes out of a chain the first row that is like the given one.
func (j *lookup) remove(c *chain, like int32) {
	rows := j.rows.Rows()
	before, row := int32(none), c.first
	for !rows.Identical(int(row), rows, int(like)) {
		before, row = row, j.links[row].next
	}
	if before == none {
		c.first = j.links[row].next
	} else {
		j.links[before].next = j.links[row].next
	}
	if c.last == row {
		c.last = before
	}
	if c.latest == row {
		c.latest = none
	}
	j.drop(row)
}

func (j *lookup) latest(slot int32) int32 {
	if slot == none {
		return none
	}
	c := &j.chains[slot]
	if c.latest == none {
		for row := c.first; row != none; row = j.links[row].next {
			if c.latest == none || j.supersedes(row, c.latest) {
				c.latest = row
			}
		}
	}
	return c.latest
}

func (j *lookup) sweep() {
	for _, slot := range j.emptied {
		c := &j.chains[slot]
		if c.emptied = false; c.first == none {
			j.keys.Free(slot)
		}
	}
	if j.rows.Free(j.gone); j.rows.Cap() == 0 {
		j.links = nil
	}
	j.gone, j.emptied = j.gone[:0], j.emptied[:0]
}

func (j *lookup) Size() (rows, bytes int) {
	if j.rows.Len() == 0 {
		return 0, 0
	}
	return j.rows.Len(), j.rows.Size() + j.keys.Size() + 16*(len(j.chains)+len(j.links))
}

func (j *lookup) Snapshot(w *snap.Writer) {
	var live []int32
	for row, l := range j.links {
		if l.number > 0 {
			live = append(live, int32(row))
		}
	}
	slices.SortFunc(live, func(a, b int32) int { return cmp.Compare(j.links[a].number, j.links[b].number) })
	w.Rows(j.rows.Rows(), live)
}

func (j *lookup) Restore(r *snap.Reader) {
	j.store(r.Chunk(j.inputs[right].types))
	for i := range j.added {
		j.change(i, 1)
	}
}
