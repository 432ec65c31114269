package group

import (
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/vec"
)

// runOnce takes a part of a one-shot query's input, and starts the output after
// the last. No slot is ever freed, so groups come in order of first appearance.
func (a *Aggregate) runOnce(b *vec.Batch, r op.Round) *vec.Batch {
	if b.N > 0 {
		a.input.read(b)
		a.add(a.input)
	}
	if r.Partial || a.paged >= 0 {
		return a.out
	}
	if a.always {
		a.assign(&vec.Chunk{N: 1})
	}
	a.paged = 0
	a.blank.Mark(r.Through, 1)
	a.More()
	return a.out
}

// More implements op.Paged.
func (a *Aggregate) More() *vec.Batch {
	if a.paged < 0 || a.paged == a.keys.Cap() {
		return nil
	}
	end := min(a.paged+vec.ChunkRows, a.keys.Cap())
	a.page, a.paged = vec.Sequence(a.page, a.paged, end), end
	a.begin(&a.table)
	a.compute(&a.table, a.page)
	a.verdicts, a.present = a.verdicts[:0], a.present[:0]
	for _, slot := range a.page {
		a.verdicts, a.present = append(a.verdicts, verdict{slot: slot}), append(a.present, true)
	}
	a.reject(&a.table, &a.blank)
	a.page, a.rows = a.page[:0], a.rows[:0]
	for i, v := range a.verdicts {
		if a.present[i] {
			a.page, a.rows = append(a.page, v.slot), append(a.rows, int32(i))
		}
	}
	a.out.Reset()
	a.appendRows(a.out, a.page, a.values, a.rows)
	a.out.MarkRest(a.blank.Stamp(0), 1)
	return a.out
}
