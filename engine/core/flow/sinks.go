package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// outbox is what the node of a sink has beside its rows. Those are a history of its own,
// which only deliveries trim, so that neither retention nor TRUNCATE takes a row that
// has not been sent. A detached sink has a table instead.
type outbox struct {
	from  *node // nil if only routers write to it
	mark  int64
	ready chan struct{}
}

// Backlog is a sink at one moment. Any goroutine may read it.
type Backlog struct {
	// Rows are those from Next up to End. Their positions are the clock when they came.
	Rows            *history.Pinned
	Columns         []int
	Next, End, Mark int64
	// Time is the earliest that a later row should have. With Closed, none is expected.
	Time   int64
	Closed bool
	// Clock and Position are those of the last entry.
	Clock, Position int64
	// Ready gets a value when there may be more rows, or a later Time.
	Ready <-chan struct{}
}

func (s *State) newSink(o *catalog.Object) *node {
	n := newNode(o)
	if n.outbox = (&outbox{ready: make(chan struct{}, 1)}); !o.Detached {
		n.rows, n.history = nil, history.New(o.Types(), 1)
		n.history.Shelf = s.config.Shelf
	}
	return n
}

func (s *State) connectSink(n *node) {
	if from := s.nodes[n.object.Outlet.From]; from != nil {
		n.outbox.from, from.sinks = from, append(from.sinks, n)
	}
}

// startSink returns the node of a new sink, with the rows that it starts with.
func (s *State) startSink(o *catalog.Object) *node {
	n := s.newSink(o)
	s.connectSink(n)
	switch from := n.outbox.from; {
	case !o.Outlet.Past:
	case from.history == nil:
		s.export(n, marked(from.rows.Contents(), vec.Initial, 1))
	default:
		var view vec.Batch
		for seq := max(from.history.First(), o.Outlet.After+1); seq < from.history.Next(); seq += int64(view.N) {
			if s.lost = from.history.Read(&view, seq, vec.ChunkRows); s.lost != nil {
				break
			}
			s.export(n, &view)
		}
	}
	return n
}

func marked(rows *vec.Chunk, step vec.Stamp, sign int8) *vec.Batch {
	b := &vec.Batch{Chunk: *rows}
	b.MarkRest(step, sign)
	return b
}

// exportDifference tells a view's sinks how it has changed by starting afresh.
func (s *State) exportDifference(n *node, before *vec.Chunk) {
	lost, gained := Difference(before, n.rows.Contents())
	for _, sink := range n.sinks {
		s.export(sink, marked(lost, vec.Initial, -1))
		s.export(sink, marked(gained, vec.Initial, 1))
	}
}

// export gives a sink rows of what it reads, which may since have gained columns.
func (s *State) export(n *node, b *vec.Batch) {
	if b.N == 0 {
		return
	}
	n.traffic.In += int64(b.N)
	var out vec.Batch
	out.ShareMarks(b)
	if n.object.Outlet.Shape == catalog.Changes {
		out.Cols, out.Sign = append(out.Cols, signsAsText(b.Sign[:b.N])), slices.Repeat([]int8{1}, b.N)
	}
	if out.Cols = append(out.Cols, b.Cols[:len(n.object.Columns)-len(out.Cols)]...); n.history == nil {
		n.rows.Apply(&out)
		return
	}
	if b.Time[0] == vec.Dawn { // a change of a table has no time of its own
		now := s.sinkProgress(n).Time
		if now == vec.Dawn {
			now = s.clock
		}
		out.Time = slices.Clone(b.Time)
		for i := 0; i < b.N && out.Time[i] == vec.Dawn; i++ {
			out.Time[i] = now
		}
	}
	n.history.Append(&out, s.clock)
	n.outbox.signal()
}

func signsAsText(signs []int8) *vec.Vector {
	ops := vec.Repeat(types.Text, types.TextValue("+"), len(signs))
	for i, sign := range signs {
		if sign < 0 {
			ops.Set(i, types.TextValue("-"))
		}
	}
	return ops
}

func (o *outbox) signal() {
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

// writers returns the nodes whose rows a sink gets: what it reads, and its routers.
func (n *node) writers() (list []*node) {
	if n.outbox.from != nil {
		list = append(list, n.outbox.from)
	}
	for _, q := range n.routers {
		list = append(list, q.out)
	}
	return list
}

// sinkProgress returns the time of the slowest of a sink's writers that are open.
func (s *State) sinkProgress(n *node) exec.Progress {
	least := exec.Progress{Time: vec.Dawn, Closed: true}
	for _, w := range n.writers() {
		p := exec.Progress{Time: s.clock}
		if timed(w) {
			p = s.progress(w)
		}
		if !p.Closed && (least.Closed || p.Time < least.Time) {
			least = exec.Progress{Time: p.Time}
		}
	}
	return least
}

// Backlog returns that of a sink which exists and is not detached.
func (s *State) Backlog(id catalog.ID) Backlog {
	n := s.nodes[id]
	for _, w := range n.writers() {
		s.refresh(w)
	}
	s.settle()
	h, p := n.history, s.sinkProgress(n)
	return Backlog{
		Rows: h.Pin(), Columns: AllColumns(n.object), Next: h.First(), End: h.Next(), Mark: n.outbox.mark,
		Time: p.Time, Closed: p.Closed, Clock: s.clock, Position: s.position, Ready: n.outbox.ready,
	}
}

// Mute reports whether a sink gets rows of freshet.rejects, which it must then not write to.
func (s *State) Mute(id catalog.ID) bool {
	for _, w := range s.nodes[id].writers() {
		for q := range w.feeders {
			if q.mute {
				return true
			}
		}
	}
	return s.nodes[id].object.Outlet.From == Rejects.ID
}

func (s *State) applyDelivery(d journal.Delivery) {
	n := s.nodes[d.Sink]
	n.outbox.mark = d.Mark
	n.traffic.Out += d.Next - n.history.First()
	n.history.Trim(d.Next)
	n.release()
}
