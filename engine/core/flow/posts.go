package flow

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/vec"
)

// A post is what the followers of a cluster's home engine must repeat of one of its
// entries: definitions, roles, changes of tables, moves of the manual clock, and what
// reaches a partitioned stream by way of home. Its Cluster.Followed is the entry's position.

// post adds that of the entry which has just been applied, unless it is empty.
func (s *State) post(e *journal.Entry) {
	m, p := s.member, &s.member.post
	c := journal.Cluster{Followed: s.position}
	for _, change := range e.Changes {
		p.Changes = append(p.Changes, journal.Change{Table: change.Table, Removed: change.Removed.Clone(), Added: change.Added.Clone()})
	}
	p.Done = slices.Clone(e.Done)
	if s.catalog != m.before {
		s.postDefinitions(e)
	}
	if e.Cluster != nil {
		c.Placed = e.Cluster.Placed
	}
	if len(e.Events)+len(e.Readings)+len(e.Frontiers)+len(e.Closes)+len(e.Drops) > 0 && m.Width > 0 {
		s.postTimes()
	}
	if p.Clock != 0 || p.Roles != nil || len(p.Changes)+len(p.Done)+len(p.Events)+len(p.Frontiers)+len(p.Closes) > 0 {
		p.Cluster = new(c)
		m.Posts, m.Followed = append(m.Posts, new(*p)), s.position
	}
}

// postDefinitions compares catalogs, since one definition can change others.
func (s *State) postDefinitions(e *journal.Entry) {
	before, p := s.member.before, &s.member.post
	for _, o := range s.catalog.Objects() {
		if before.ByID(o.ID) == o {
			continue
		}
		var d journal.Define
		if i := slices.IndexFunc(e.Defines, func(d journal.Define) bool { return d.Object.ID == o.ID }); i >= 0 {
			d = e.Defines[i]
		}
		d.Object = Unmerged(o)
		p.Defines = append(p.Defines, d)
	}
	for _, o := range before.Objects() {
		if s.catalog.ByID(o.ID) == nil {
			p.Drops = append(p.Drops, o.ID)
		}
	}
	p.Roles = s.catalog.Roles()
}

func (s *State) postTimes() {
	p := &s.member.post
	for _, o := range s.catalog.Objects() {
		if o.Spread == nil || o.Query != nil {
			continue
		}
		n := s.nodes[o.ID]
		st := n.stream
		closing := st.closed && !n.share.Closed
		if st.waiting != nil && (st.frontier.Time > n.share.Posted || closing) {
			f := journal.Frontier{Stream: o.ID, Time: st.frontier.Time}
			if closing || st.struck() { // otherwise that event has yet to be posted
				f.Greatest = new(st.frontier.Greatest)
			}
			n.share.Posted, p.Frontiers = f.Time, append(p.Frontiers, f)
		}
		if closing {
			n.share.Closed, p.Closes = true, append(p.Closes, o.ID)
		}
	}
}

// postEvents passes on what a source has given a partitioned stream, once it is released.
func (s *State) postEvents(n *node, b *vec.Batch) {
	events := journal.Events{Stream: n.object.ID, Rows: b.Clone()}
	if n.stream.waiting != nil {
		events.Times = slices.Clone(b.Time[:b.N])
	}
	s.member.post.Events = append(s.member.post.Events, events)
}

// Unmerged returns an object as a follower has it.
func Unmerged(o *catalog.Object) *catalog.Object {
	if o.Spread == nil {
		return o
	}
	o = o.Clone()
	o.Origins = o.Spread.Origins
	return o
}

// Seed returns one post that stands for the definitions and tables of all so far.
func (s *State) Seed() *journal.Entry {
	p := &journal.Entry{Roles: s.catalog.Roles(), Done: slices.Sorted(maps.Keys(s.done))}
	if s.config.ManualClock {
		p.Clock = s.clock
	}
	for _, o := range s.catalog.Objects() {
		d := journal.Define{Object: Unmerged(o)}
		if o.System() {
			continue
		} else if o.Kind == catalog.Table {
			d.Rows = s.Table(o.ID).Contents().Clone()
		}
		p.Defines = append(p.Defines, d)
	}
	return p
}

// Forget drops the posts through a position. It is no entry's doing, and no result depends on it.
func (l *Ledger) Forget(through int64) {
	if after := l.After(through); len(after) < len(l.Posts) {
		l.Floor, l.Posts = l.Posts[len(l.Posts)-len(after)-1].Cluster.Followed, slices.Clone(after)
	}
}

// After returns the posts that follow a position. They never change.
func (l *Ledger) After(position int64) []*journal.Entry {
	at, _ := slices.BinarySearchFunc(l.Posts, position+1, func(p *journal.Entry, position int64) int {
		return int(p.Cluster.Followed - position)
	})
	return l.Posts[at:]
}
