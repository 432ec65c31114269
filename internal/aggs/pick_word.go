package aggs

import (
	"math"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
)

// min and max of a type that is held as a word keep it beside its rank, in one
// cache line. They save what leaders and deques do.

// ranker orders words by an unsigned rank. The greatest wins, and of equals the newest.
type ranker struct {
	t     types.Type
	float bool
	flip  int64
}

func newRanker(s Spec, key sortKey) ranker {
	t := s.columns()[key.column]
	return ranker{t: t, float: t.IsFloat(), flip: math.MinInt64 ^ -funcs.Bit(key.Descending)}
}

func (r *ranker) rank(word int64) uint64 {
	if r.float {
		word = floatRank(word)
	}
	return uint64(word ^ r.flip)
}

func (r *ranker) saveWord(w *snap.Writer, word, weight int64) {
	w.Int(weight)
	w.Value(r.t, types.IntValue(word))
}

// wordLeaders is leaders for words.
type wordLeaders struct {
	cells[wordLeader]
	ranker
}

// wordLeader is zero for a group without rows, since the word 0 never has rank 0.
type wordLeader struct {
	rank uint64
	word int64
}

// offer chooses with a mask, because a branch on who wins is often mispredicted.
func (c *wordLeader) offer(rank uint64, word int64) {
	wins := -funcs.Bit(rank >= c.rank)
	c.rank, c.word = max(c.rank, rank), c.word^(c.word^word)&wins
}

func (l *wordLeaders) update(in Changes, out *Results) {
	n := len(in.Slots)
	cell, signs, marks, words := l.cell, in.Signs[:n], in.Marks[:n], in.Args[0].Words[:n]
	for i, slot := range in.Slots {
		c := &cell[slot]
		if signs[i] != 0 {
			c.offer(l.rank(words[i]), words[i])
		}
		switch {
		case !marks[i]:
		case c.rank != 0:
			out.Values.AppendWord(c.word)
		default:
			l.result(slot, out)
		}
	}
}

func (l *wordLeaders) result(slot int32, out *Results) {
	if c := l.cell[slot]; c != (wordLeader{}) {
		out.Values.AppendWord(c.word)
	} else {
		out.Values.AppendNull()
	}
}

func (l *wordLeaders) save(w *snap.Writer, slot int32) {
	if c := l.cell[slot]; c != (wordLeader{}) {
		l.saveWord(w, c.word, 1)
	}
	w.Int(0)
}

func (l *wordLeaders) merge(r *snap.Reader, slot int32, _ int64) {
	for r.Int() > 0 {
		word := r.Value(l.t).Word
		l.cell[slot].offer(l.rank(word), word)
	}
}

// wordDeques is deques for words.
type wordDeques struct {
	chains[wordLeader]
	ranker
}

func (d *wordDeques) update(in Changes, out *Results) {
	n := len(in.Slots)
	cell, signs, marks, words := d.cell, in.Signs[:n], in.Marks[:n], in.Args[0].Words[:n]
	for i, slot := range in.Slots {
		c := &cell[slot]
		if signs[i] > 0 {
			d.push(c, words[i], 1)
		} else if signs[i] < 0 {
			d.pop(c, 1)
		}
		switch {
		case !marks[i]:
		case c.front != 0:
			out.Values.AppendWord(d.links.item[c.front].held.word)
		default:
			out.Values.AppendNull()
		}
	}
}

// push reuses the link of the oldest row that the word beats.
func (d *wordDeques) push(c *deque, word, weight int64) {
	links, rank := d.links.item, d.rank(word)
	at, older := int32(0), c.back
	for older != 0 && rank >= links[older].held.rank {
		if at != 0 {
			d.links.give(at)
		}
		weight += links[older].weight
		at, older = older, links[older].older
	}
	if at == 0 {
		at = d.links.take()
	}
	d.attach(c, at, link[wordLeader]{held: wordLeader{rank, word}, weight: weight, older: older})
}

func (d *wordDeques) result(slot int32, out *Results) {
	if front := d.cell[slot].front; front != 0 {
		out.Values.AppendWord(d.links.item[front].held.word)
	} else {
		out.Values.AppendNull()
	}
}

func (d *wordDeques) save(w *snap.Writer, slot int32) {
	for at := d.cell[slot].front; at != 0; at = d.links.item[at].newer {
		d.saveWord(w, d.links.item[at].held.word, d.links.item[at].weight)
	}
	w.Int(0)
}

func (d *wordDeques) merge(r *snap.Reader, slot int32, sign int64) {
	for weight := r.Int(); weight > 0; weight = r.Int() {
		if word := r.Value(d.t).Word; sign > 0 {
			d.push(&d.cell[slot], word, weight)
		} else {
			d.pop(&d.cell[slot], weight)
		}
	}
}
