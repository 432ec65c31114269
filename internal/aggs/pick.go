package aggs

import (
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// min, max, first and last all pick the row that sorts last in some order. They
// differ in the order, and in whether the oldest or the newest wins a tie.

func openMin(s Spec) states {
	return openPick(s, []sortKey{{Direction: state.Direction{Descending: true}}}, newestWins(s))
}

func openMax(s Spec) states { return openPick(s, []sortKey{{}}, newestWins(s)) }

// newestWins reports which of two equal values PostgreSQL's min and max show.
func newestWins(s Spec) bool { return s.Func.Result.Base() != types.Char }

func openLast(s Spec) states { return openPick(s, s.orderBy(), true) }

func openFirst(s Spec) states {
	keys := s.orderBy()
	if s.Leaving == AnyOrder {
		return openEnd(s, keys, func(int64) int64 { return 0 })
	}
	for i, k := range keys {
		keys[i].Direction = state.Direction{Descending: !k.Descending, NullsFirst: !k.NullsFirst}
	}
	return openPick(s, keys, false)
}

func openPick(s Spec, keys []sortKey, newest bool) states {
	if s.Leaving == AnyOrder {
		return openEnd(s, keys, func(n int64) int64 { return n - 1 })
	}
	p := picker{store: newStore(s, keys), newest: newest}
	switch byWord := p.word && newest && len(keys) == 1; {
	case byWord && s.Leaving == InOrder:
		return &wordDeques{ranker: newRanker(s, keys[0])}
	case byWord:
		return &wordLeaders{ranker: newRanker(s, keys[0])}
	case s.Leaving == InOrder:
		return &deques{picker: p}
	}
	return &leaders{picker: p}
}

// openEnd keeps every row, and picks the one at a place among n.
func openEnd(s Spec, keys []sortKey, place func(n int64) int64) states {
	return newForest(s, keys, func(t tree) (types.Value, error) {
		if t.len() == 0 {
			return types.Null, nil
		}
		return t.at(place(t.len())), nil
	})
}

type picker struct {
	store
	newest bool
}

// beats reports whether r, which is the newer, wins against a stored row.
func (p *picker) beats(r row, at int32, rank int64) bool {
	c := p.compare(r, at, rank)
	return c > 0 || c == 0 && p.newest
}

// leaders picks among rows that never leave.
//
// State: one row for each group. Cost: one comparison a row.
type leaders struct {
	cells[leader]
	picker
}

type leader struct {
	rank int64
	held bool
}

func (l *leaders) grow(slots int) {
	l.cells.grow(slots)
	l.rows.Extend(slots)
}

func (l *leaders) warm(slots []int32) {
	l.cells.warm(slots)
	vec.Warm(l.rows.Cols[0].Words, slots)
}

func (l *leaders) reset() {
	l.cells.reset()
	l.rows.Reset()
}

func (l *leaders) size() (rows, bytes int) {
	_, bytes = l.cells.size()
	return 0, bytes + l.rows.Size()
}

func (l *leaders) update(in Changes, out *Results) {
	ranks := l.rank(in.Args, in.Signs[:len(in.Slots)])
	for i, slot := range in.Slots {
		if in.Signs[i] != 0 {
			l.offer(slot, row{in.Args, i, ranks[i]})
		}
		if in.Marks[i] {
			l.result(slot, out)
		}
	}
}

func (l *leaders) offer(slot int32, r row) {
	if c := &l.cell[slot]; !c.held || l.beats(r, slot, c.rank) {
		*c = leader{rank: r.rank, held: true}
		l.put(r, slot)
	}
}

func (l *leaders) result(slot int32, out *Results) {
	if l.cell[slot].held {
		out.Values.AppendRow(l.rows.Cols[0], int(slot))
	} else {
		out.Values.AppendNull()
	}
}

func (l *leaders) save(w *snap.Writer, slot int32) {
	if l.cell[slot].held {
		l.saveRow(w, slot, 1)
	}
	w.Int(0)
}

func (l *leaders) merge(r *snap.Reader, slot int32, _ int64) {
	l.loadRows(r, func(r row, _ int64) { l.offer(slot, r) })
}

// deques picks among rows that leave in the order they came. A row that a newer
// one beats can never win again, so only the others are kept, oldest and best first.
//
// State: at worst every row. Cost: constant, amortised.
type deques struct {
	chains[int64] // of ranks
	picker
}

func (d *deques) warm(slots []int32) {
	d.chains.warm(slots)
	vec.Warm(d.rows.Cols[0].Words, d.ends)
}

func (d *deques) reset() {
	d.chains.reset()
	d.rows.Reset()
}

func (d *deques) size() (rows, bytes int) {
	rows, bytes = d.chains.size()
	return rows, bytes + d.rows.Size()
}

func (d *deques) update(in Changes, out *Results) {
	ranks := d.rank(in.Args, in.Signs[:len(in.Slots)])
	for i, slot := range in.Slots {
		switch c := &d.cell[slot]; {
		case in.Signs[i] > 0:
			d.push(c, row{in.Args, i, ranks[i]}, 1)
		case in.Signs[i] < 0:
			d.pop(c, 1)
		}
		if in.Marks[i] {
			d.result(slot, out)
		}
	}
}

func (d *deques) push(c *deque, r row, weight int64) {
	for c.back != 0 && d.beats(r, c.back, d.links.item[c.back].held) {
		weight += d.links.item[c.back].weight
		d.drop(c.back)
		d.links.give(c.back)
		c.back = d.links.item[c.back].older
	}
	at := d.links.take()
	d.attach(c, at, link[int64]{held: r.rank, weight: weight, older: c.back})
	d.put(r, at)
}

func (d *deques) pop(c *deque, weight int64) {
	if gone := d.chains.pop(c, weight); gone != 0 {
		d.drop(gone)
	}
}

func (d *deques) result(slot int32, out *Results) {
	if front := d.cell[slot].front; front != 0 {
		out.Values.AppendRow(d.rows.Cols[0], int(front))
	} else {
		out.Values.AppendNull()
	}
}

func (d *deques) save(w *snap.Writer, slot int32) {
	for at := d.cell[slot].front; at != 0; at = d.links.item[at].newer {
		d.saveRow(w, at, d.links.item[at].weight)
	}
	w.Int(0)
}

func (d *deques) merge(r *snap.Reader, slot int32, sign int64) {
	d.loadRows(r, func(r row, weight int64) {
		if sign > 0 {
			d.push(&d.cell[slot], r, weight)
		} else {
			d.pop(&d.cell[slot], weight)
		}
	})
}
