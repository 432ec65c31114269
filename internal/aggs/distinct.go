package aggs

import (
	"slices"

	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// distinct lets through the first of a group's equal rows to enter, and the
// last to leave.
//
// State: a count for each distinct row of each group. Cost: a hash lookup a row.
type distinct struct {
	keys   *state.Keys // the group's slot, then the row
	counts []int64
	// entered has each row as it was let in, if equal rows can differ, so that
	// the same row is let out.
	entered *vec.Chunk

	rows, entries []int32
	signs         []int8
	probe, passed *vec.Chunk
}

func newDistinct(columns []types.Type) *distinct {
	keyed := append([]types.Type{types.Int4}, columns...)
	d := &distinct{keys: state.NewKeys(keyed), probe: vec.NewChunk(keyed), passed: vec.NewChunk(columns)}
	if slices.ContainsFunc(columns, types.Type.HasAliases) {
		d.entered = vec.NewChunk(columns)
	}
	return d
}

func (d *distinct) reset() {
	d.keys.Reset()
	d.counts = d.counts[:0]
	if d.entered != nil {
		d.entered.Reset()
	}
}

func (d *distinct) size() int {
	size := d.keys.Size() + 8*len(d.counts)
	if d.entered != nil {
		size += d.entered.Size()
	}
	return size
}

// filter returns in with the signs of all other rows made 0.
func (d *distinct) filter(in Changes) Changes {
	d.find(in)
	d.signs = vec.Extended(d.signs[:0], len(in.Slots))
	for k, i := range d.rows {
		count, sign := &d.counts[d.entries[k]], in.Signs[i]
		if *count == 0 || *count+int64(sign) == 0 {
			d.signs[i] = sign
		}
		*count += int64(sign)
	}
	if in.Signs = d.signs; d.entered != nil {
		in.Args = d.asEntered(in)
	}
	for k, i := range d.rows {
		if entry := d.entries[k]; d.signs[i] < 0 && d.counts[entry] == 0 {
			d.counts[entry] = -1 // so that it is freed once
			d.keys.Free(entry)
		}
	}
	for _, entry := range d.entries {
		d.counts[entry] = max(d.counts[entry], 0)
	}
	return in
}

// find sets rows to those that are not skipped, and entries to their entries.
func (d *distinct) find(in Changes) {
	d.rows = d.rows[:0]
	slots := d.probe.Cols[0]
	slots.Reset()
	for i, slot := range in.Slots {
		if in.Signs[i] != 0 {
			d.rows, slots.Words = append(d.rows, int32(i)), append(slots.Words, int64(slot))
		}
	}
	for k, v := range d.probe.Cols[1:] {
		v.Gather(in.Args[k], d.rows)
	}
	d.probe.N = len(d.rows)
	d.assign()
}

func (d *distinct) assign() {
	d.entries = d.keys.Assign(d.probe, d.entries)
	d.counts = vec.Extended(d.counts, d.keys.Cap())
	if d.entered != nil {
		d.entered.Extend(d.keys.Cap())
	}
}

func (d *distinct) asEntered(in Changes) []*vec.Vector {
	d.passed.Reset()
	d.passed.Extend(len(in.Slots))
	args := vec.Chunk{Cols: in.Args}
	for k, i := range d.rows {
		switch entry := int(d.entries[k]); in.Signs[i] {
		case 1:
			d.entered.SetRow(entry, &args, int(i))
			d.passed.SetRow(int(i), &args, int(i))
		case -1:
			d.passed.SetRow(int(i), d.entered, entry)
			d.entered.Clear(entry)
		}
	}
	return d.passed.Cols
}

// snapshot writes the rows, then the count of each and its group's place in slots.
func (d *distinct) snapshot(w *snap.Writer, slots []int32) {
	var places []int64
	for place, slot := range slots {
		places = vec.Extended(places, int(slot)+1)
		places[slot] = int64(place)
	}
	var entries []int32
	for entry, count := range d.counts {
		if count > 0 {
			entries = append(entries, int32(entry))
		}
	}
	keys, rows := d.keys.Rows(), d.entered
	if rows == nil {
		rows = &vec.Chunk{Cols: keys.Cols[1:], N: keys.N}
	}
	w.Rows(rows, entries)
	for _, entry := range entries {
		w.Int(d.counts[entry])
		w.Int(places[keys.Cols[0].Words[entry]])
	}
}

func (d *distinct) restore(r *snap.Reader, slots []int32) {
	rows := r.Chunk(d.passed.Types())
	d.probe.Reset()
	var counts []int64
	for range rows.N {
		count, place := r.Int(), r.Int()
		if place < 0 || place >= int64(len(slots)) {
			return
		}
		counts = append(counts, count)
		d.probe.Cols[0].AppendWord(int64(slots[place]))
	}
	for k, v := range rows.Cols {
		d.probe.Cols[k+1].AppendRange(v, 0, rows.N)
	}
	d.probe.N = rows.N
	d.assign()
	for i, entry := range d.entries {
		d.counts[entry] = counts[i]
		if d.entered != nil {
			d.entered.SetRow(int(entry), rows, i)
		}
	}
}
