package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/exec/route"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/windows"
)

// sieve gives a stream's events to those of its readers that select them by the
// value of a column, its members. It finds each event's members by index, and lets a
// member sleep that has no event and nothing due. It holds the parts of a large entry
// until it has a fair batch for each member.
//
// A member's results are those of any reader. So that their order among the results of
// other queries follows from the log alone, subscriptions decide nothing here.
type sieve struct {
	stream *node
	wiring int64 // that of the State when this was made
	others []reader

	members []reader
	indexes map[int]*route.Index // by column
	// A member wakes when the stream's time reaches its alarm, less one, or when an
	// event comes at or after the time that it heeds.
	alarms, heeds []int64
	named         int // how many members are not subscriptions

	holding     bool
	columns     []int // the only ones of held that have values
	held, given *vec.Batch
	found       route.Found
	instants    windows.Instants
	heeded      exec.Heeded
}

// A sieve is full with so many events for each member, or with so many bytes.
const (
	rowsForMember = 256
	sieveBytes    = 8 << 20
)

func (v *sieve) full() bool { return v.held.N >= rowsForMember*v.named || v.held.Size() >= sieveBytes }

// unsifted returns the readers that are to hear at once of a node's rows, or with nil
// of its progress. The others will at the next sift.
func (s *State) unsifted(n *node, b *vec.Batch) []reader {
	if !s.sieving || n.stream == nil || len(n.routers) > 0 || n.object == Rejects {
		return n.readers
	}
	if n.sieve == nil || n.sieve.wiring != s.wiring {
		n.sieve = s.newSieve(n)
	}
	v := n.sieve
	if len(v.members) == 0 {
		return n.readers
	}
	if !v.holding {
		v.holding, s.holding = true, append(s.holding, v)
	}
	if b != nil {
		for _, k := range v.columns {
			v.held.Cols[k].AppendRange(b.Cols[k], 0, b.N)
		}
		v.held.N += b.N
		v.held.AppendMarks(b, 0, b.N)
	}
	return v.others
}

func (s *State) newSieve(n *node) *sieve {
	ts := n.object.Types()
	v := &sieve{stream: n, wiring: s.wiring, indexes: map[int]*route.Index{}, held: vec.NewBatch(ts), given: vec.NewBatch(ts)}
	for _, r := range n.readers {
		q := r.query
		if q.member = nil; q.selection == nil || q.build != nil || q.err != nil || !apart(q) {
			v.others = append(v.others, r)
			continue
		}
		column := q.selection.Column
		if v.indexes[column] == nil {
			v.indexes[column] = route.NewIndex(ts[column])
		}
		for _, value := range q.selection.Values {
			v.indexes[column].Add(len(v.members), value)
		}
		v.columns = append(v.columns, q.run.Columns(r.input)...)
		if q.member, v.members = v, append(v.members, r); !q.out.anonymous() {
			v.named++
		}
	}
	slices.Sort(v.columns)
	v.columns = slices.Compact(v.columns)
	v.heeds = slices.Repeat([]int64{vec.Dawn}, len(v.members))
	v.alarms = slices.Clone(v.heeds)
	for i, r := range v.members {
		s.giveAlarm(r.query, &v.alarms[i])
	}
	return v
}

// apart reports whether no named query would notice that q runs late, or not at all
// while it has nothing to do.
func apart(q *Query) bool {
	streams := 0
	for _, n := range q.inputs {
		switch {
		case n == nil || len(n.routers) > 0:
			return false
		case n.object.Kind != catalog.Table:
			streams++
		}
	}
	if policy := q.out.object.Policy; streams > 1 || q.out.object.Routing != nil || len(q.lookups) > 0 || policy != nil && policy.RetainFor != catalog.NoLimit {
		return false
	}
	return !slices.ContainsFunc(q.out.readers, func(r reader) bool { return !r.query.out.anonymous() && !apart(r.query) })
}

// giveAlarm lets a query and all that read it wake a member.
func (s *State) giveAlarm(q *Query, alarm *int64) {
	if q.wiring != s.wiring {
		q.alarms, q.wiring = nil, s.wiring
	}
	q.alarms = append(q.alarms, alarm)
	for _, r := range q.out.readers {
		s.giveAlarm(r.query, alarm)
	}
}

// setAlarms has the members that a query is or reads woken by a time.
func (q *Query) setAlarms(due int64) {
	if q.eager || len(q.out.sinks) > 0 {
		due = vec.Dawn
	}
	for _, alarm := range q.alarms {
		*alarm = min(*alarm, due)
	}
}

// asleep reports whether a query may not have heard how far its stream has come.
func (s *State) asleep(q *Query) bool { return len(q.alarms) > 0 && q.sifted != s.siftings }

// sift lets the members of sieves catch up with their streams.
func (s *State) sift() {
	if len(s.holding) == 0 {
		return
	}
	s.siftings++
	for _, v := range s.holding {
		s.wake(v)
	}
	clear(s.holding)
	s.holding = s.holding[:0]
	s.settle()
}

func (s *State) wake(v *sieve) {
	v.found.Reset(len(v.members))
	last := int64(vec.Dawn)
	if v.held.N > 0 {
		for column, index := range v.indexes { // each member is in one, so their order does not show
			index.Find(v.held.Cols[column], v.held.N, &v.found)
		}
		v.instants.Reset(v.held.Time)
		last = v.held.Time[v.held.N-1]
	}
	now := s.progress(v.stream)
	for i, alarm := range v.alarms {
		if len(v.found.Rows[i]) == 0 && alarm != vec.Dawn && alarm-1 > now.Time && v.heeds[i] > last && !now.Closed {
			continue
		}
		v.alarms[i] = vec.Never
		if r := v.members[i]; v.held.N > 0 && r.query.err == nil {
			var rows []int32
			r.query.run.Merge(r.query.out.unwatched())
			rows, v.heeds[i] = r.query.run.Heed(&v.instants, v.found.Rows[i], &v.heeded)
			for _, k := range r.query.run.Columns(r.input) {
				v.given.Cols[k].Gather(v.held.Cols[k], rows)
			}
			v.given.N = len(rows)
			v.given.SelectMarks(v.held, rows)
			s.push(r, v.given)
		} else {
			s.mark(r.query)
		}
	}
	v.holding = false
	v.held.Reset()
}
