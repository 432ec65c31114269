package join

import (
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// This file turns a symmetric join's candidates into output. Besides pairs, that
// has rows that stand alone: padded with nulls, or those of a semi or anti join.
// Such a row appears only when its step can bring it no further match, so a
// partner that is replaced within a step does not flip it back and forth.

// sideRow is a stored row of either side.
type sideRow struct {
	side uint8
	slot int32
}

// note says what became of a row. It follows the row's pairs.
type note struct {
	sideRow
	// after is the number of candidates that come before it.
	after, cause int32
	what         happening
}

type happening uint8

const (
	entered happening = iota
	// enteredEarly is for a row that the rest of its step may yet match.
	enteredEarly
	departed
	// keyless is for a row that enters or leaves without being stored.
	keyless
)

func (j *symmetric) note(what happening, side int, slot int32, cause int) {
	if !j.counted[side] {
		return
	}
	j.notes = append(j.notes, note{sideRow{uint8(side), slot}, int32(len(j.causes)), int32(cause), what})
	if len(j.notes) == vec.ChunkRows {
		j.flush()
	}
}

// flush tests the piece of candidates, and shows what follows from it.
func (j *symmetric) flush() {
	verdicts := j.cond.test(&j.candidates, j.rows(), &j.marks, j.causes)
	done := 0
	for _, n := range j.notes {
		j.settlePairs(verdicts, done, int(n.after))
		done = int(n.after)
		j.settleNote(n)
	}
	j.settlePairs(verdicts, done, len(j.causes))
	j.candidates.reset()
	j.causes, j.notes = j.causes[:0], j.notes[:0]
}

func (j *symmetric) settlePairs(verdicts verdicts, lo, hi int) {
	for i := lo; i < hi; i++ {
		if !verdicts.match(i) {
			continue
		}
		sign := j.reach(j.causes[i])
		for side, counted := range j.counted {
			if counted {
				j.count(sideRow{uint8(side), j.candidates[side][i]}, sign)
			}
		}
		if showsPairs(j.kind) {
			j.shown.add(j.candidates[left][i], j.candidates[right][i])
			j.out.Mark(j.step, sign)
		}
	}
}

// reach moves on to the step of a change, and returns the change's sign.
func (j *symmetric) reach(cause int32) int8 {
	at := j.marks.Stamp(int(cause))
	if len(j.unsettled) > 0 && at != j.step {
		j.settleStep()
	}
	j.step = at
	return j.marks.Sign[cause]
}

func (j *symmetric) link(r sideRow) *link { return &j.tables[r.side].links[r.slot] }

// count gives a row one match more or less.
func (j *symmetric) count(r sideRow, sign int8) {
	l := j.link(r)
	l.matches += int32(sign)
	switch {
	case l.matches == 0, l.matches == 1 && sign > 0 && j.kind == plan.Semi:
		j.unsettled = append(j.unsettled, r)
	case l.alone && j.kind != plan.Semi:
		j.settle(r)
	}
}

func (j *symmetric) settleNote(n note) {
	sign := j.reach(n.cause)
	switch n.what {
	case keyless:
		j.showAlone(n.sideRow, sign)
	case enteredEarly:
		j.unsettled = append(j.unsettled, n.sideRow)
	case departed:
		j.link(n.sideRow).gone = true
		j.settle(n.sideRow)
	case entered:
		j.settle(n.sideRow)
	}
}

func (j *symmetric) settleStep() {
	for _, r := range j.unsettled {
		j.settle(r)
	}
	j.unsettled = j.unsettled[:0]
}

// settle makes the result show a row alone, or not, as its matches now require.
func (j *symmetric) settle(r sideRow) {
	l := j.link(r)
	alone := !l.gone && (l.matches > 0) == (j.kind == plan.Semi)
	switch {
	case alone && !l.alone:
		j.showAlone(r, 1)
	case l.alone && !alone:
		j.showAlone(r, -1)
	}
	l.alone = alone
}

func (j *symmetric) showAlone(r sideRow, sign int8) {
	pair := [2]int32{none, none}
	pair[r.side] = r.slot
	j.shown.add(pair[left], pair[right])
	j.out.Mark(j.step, sign)
}
