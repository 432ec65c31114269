package flow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
)

// receiver takes a router's rows to its targets.
type receiver struct {
	*State
	router *Query
	tables []*upsert // by target, made at first use
}

// Reject implements route.Receiver.
func (r receiver) Reject(events *vec.Batch, row int, reason string, err *sqlerr.Error) {
	r.router.rejectRow(reason, err.Message, r.router.out.object.ColumnNames(), &events.Chunk, row)
}

// Deliver implements route.Receiver.
func (r receiver) Deliver(target int, rows *vec.Batch) {
	switch n := r.router.targets[target]; {
	case n.outbox != nil:
		r.export(n, rows)
	case n.object.Kind == catalog.Table:
		if r.tables[target] == nil {
			ts := n.object.Types()
			r.tables[target] = &upsert{r.router, n, vec.NewChunk(ts), vec.NewChunk(ts), vec.NewBatch(ts)}
		}
		u := r.tables[target]
		if u.rows.AppendRange(&rows.Chunk, 0, rows.N); u.rows.N == rows.N {
			r.upserts = append(r.upserts, u)
		}
	case n.stream.waiting != nil || n.stream.closed:
		r.addTimed(n, rows)
	case len(n.routers) == 1 && n.stream.merging == nil:
		r.emit(n, rows)
	default:
		if n.stream.merging == nil {
			n.stream.merging = vec.NewBatch(n.object.Types())
		}
		n.stream.merging.AppendChanges(rows, 0, rows.N)
	}
}

// addTimed gives a stream on event time rows that are in order, but for those
// that do not fit its time.
func (r receiver) addTimed(n *node, rows *vec.Batch) {
	o, st := n.object, n.stream
	column, unit := o.Timing.Column, int64(0)
	if column >= 0 {
		unit = order.Unit(o)
	}
	lo := 0
	for i, t := range rows.Time[:rows.N] {
		if column >= 0 && rows.Cols[column].IsNull(i) {
			rows.Cols[column].Set(i, types.IntValue(t/unit))
		}
		reason, detail := "late", ""
		switch {
		case st.closed:
			detail = fmt.Sprintf("stream %q is closed", o.Name)
		case t < st.frontier.Time:
			detail = fmt.Sprintf("time %s is before %s, which stream %q has already reached", shown(t), shown(st.frontier.Time), o.Name)
		case column >= 0 && (t%unit != 0 || t/unit != rows.Cols[column].Words[i]):
			reason, detail = "error", fmt.Sprintf("time column %q of stream %q is not the event's time, %s", o.Columns[column].Name, o.Name, shown(t))
		default:
			continue
		}
		r.addRun(n, rows, lo, i)
		r.router.rejectRow(reason, detail, o.ColumnNames(), &rows.Chunk, i)
		lo = i + 1
	}
	r.addRun(n, rows, lo, rows.N)
}

func shown(t int64) []byte { return datetime.AppendTimestampTZ(nil, vec.Micros(t), datetime.UTC) }

func (s *State) addRun(n *node, rows *vec.Batch, lo, hi int) {
	if lo == hi {
		return
	}
	st, times := n.stream, rows.Time[lo:hi]
	last := times[len(times)-1]
	if st.frontier.Greatest = max(st.frontier.Greatest, last); len(n.routers) == 1 {
		st.frontier.Time = last
	}
	s.run.View(&rows.Chunk, lo, hi)
	if st.waiting.Add(&s.run, times, st.frontier.Time) {
		s.emitEvents(n, &s.run, times)
	}
}

// routedProgress returns the progress of the router that holds a stream back, or
// of the last to close. It reports false if none is running.
func routedProgress(n *node) (least exec.Progress, ok bool) {
	for _, q := range n.routers {
		switch p := q.progress; {
		case q.err != nil:
		case !ok, least.Closed && (!p.Closed || p.Time > least.Time), !p.Closed && nextOf(p).Before(nextOf(least)):
			least, ok = p, true
		}
	}
	return least, ok
}

// nextOf returns the earliest time and cause that may still come on arrival time.
func nextOf(p exec.Progress) vec.Stamp {
	switch {
	case p.Closed:
		return vec.EndOf(vec.Never)
	case len(p.Open) == 0:
		return vec.Stamp{Time: p.Time, Step: exec.Evaluation}
	}
	return vec.Stamp{Time: p.Time, Step: slices.Min(p.Open)}
}

// passTime moves a stream as far as its routers have come.
func (s *State) passTime(n *node) {
	if n.outbox != nil {
		n.outbox.signal()
	}
	st := n.stream
	if st == nil || st.closed {
		return
	}
	s.refresh(n)
	p, ok := routedProgress(n)
	if !ok {
		p = exec.Progress{Time: st.frontier.Time}
	}
	st.frontier.Time, st.closed = max(st.frontier.Time, p.Time), p.Closed
	switch {
	case st.waiting != nil && p.Closed:
		s.releaseEvents(n, vec.Never)
	case st.waiting != nil:
		s.releaseEvents(n, st.frontier.Time)
	case ok:
		s.releaseMerged(n, nextOf(p))
	default:
		s.releaseMerged(n, vec.EndOf(vec.Never))
	}
}

// releaseMerged emits, in the order of arrival, the rows of several routers that
// come before a step.
func (s *State) releaseMerged(n *node, next vec.Stamp) {
	if held := n.stream.merging; held != nil {
		var ready, later []int32
		for i := range held.N {
			if held.Stamp(i).Before(next) {
				ready = append(ready, int32(i))
			} else {
				later = append(later, int32(i))
			}
		}
		slices.SortFunc(ready, func(i, j int32) int { return cmp.Or(held.Stamp(int(i)).Compare(held.Stamp(int(j))), cmp.Compare(i, j)) })
		if len(ready) > 0 {
			s.emit(n, selected(held, ready))
		}
		n.stream.merging = selected(held, later)
	}
	s.moved(n)
}

// selected returns some rows of a batch, or nil for none.
func selected(b *vec.Batch, rows []int32) *vec.Batch {
	if len(rows) == 0 {
		return nil
	}
	out := vec.NewBatch(b.Types())
	out.Select(b, rows)
	return out
}

// upsert is rows on their way from a router to a table. They wait until the events
// that caused them have run everywhere.
type upsert struct {
	router *Query
	table  *node
	rows   *vec.Chunk

	replaced *vec.Chunk
	changes  *vec.Batch
}

// applyUpserts changes the tables, a step for each row.
func (s *State) applyUpserts() {
	for _, u := range s.upserts {
		n, replaced, changes := u.table, u.replaced, u.changes
		for i := range u.rows.N {
			replaced.Reset()
			if err := n.rows.Upsert(n.object, u.rows, i, replaced); err != nil {
				u.router.rejectRow("error", err.Message, n.object.ColumnNames(), u.rows, i)
				continue
			}
			// The step is taken whether or not a subscriber reads it.
			if step := (vec.Stamp{Time: vec.Dawn, Step: s.nextCause(1)}); len(n.readers)+len(n.sinks) > 0 {
				changes.AppendRange(replaced, 0, replaced.N)
				changes.MarkRest(step, -1)
				changes.AppendRow(u.rows, i)
				changes.MarkRest(step, 1)
			}
		}
		if s.takeRejects(u.router); changes.N > 0 {
			s.deliver(n, changes)
		}
		u.rows.Reset()
		changes.Reset()
	}
	clear(s.upserts)
	s.upserts = s.upserts[:0]
}
