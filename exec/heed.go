package exec

import (
	"slices"

	"github.com/freshet-sql/freshet/exec/window"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/windows"
)

// Heed serves a query that has a plan.Selection, and is to be given only some of a
// run of its stream's events. To the rows that it selects, Heed adds those whose
// time matters to it. It also returns the time from which a further event will.
// The rows are in order, and good until room is next used.
func (q *Query) Heed(events *windows.Instants, selected []int32, room *Heeded) (rows []int32, next int64) {
	room.extra, next = append(room.extra[:0], 0), vec.Never // the first may be the result's first step
	for _, n := range q.flow.timed {
		var from int64
		room.extra, from = n.op.(*window.Operator).Heed(events, selected, q.merger.stepless(), room.extra)
		next = min(next, from)
	}
	return room.with(selected), next
}

// Heeded is the memory in which Heed works.
type Heeded struct{ extra, rows []int32 }

// with returns the extra rows and the given ones, in order and each once.
func (h *Heeded) with(selected []int32) []int32 {
	if !slices.IsSorted(h.extra) {
		slices.Sort(h.extra)
	}
	rows := h.rows[:0]
	for _, extra := range slices.Compact(h.extra) {
		for ; len(selected) > 0 && selected[0] <= extra; selected = selected[1:] {
			if selected[0] < extra {
				rows = append(rows, selected[0])
			}
		}
		rows = append(rows, extra)
	}
	rows = append(rows, selected...)
	h.rows = rows
	return rows
}
