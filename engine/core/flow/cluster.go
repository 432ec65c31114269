package flow

import (
	"maps"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Role is what an engine is to a cluster.
type Role uint8

// The roles. Home decides definitions and tables, and the other two follow it.
const (
	// Alone is the engine of a single server.
	Alone Role = iota
	// Home holds all that is not partitioned, and merged copies of some that is.
	Home
	// Partition holds one partition of each partitioned stream, and of its queries.
	Partition
	// Front holds no events. A node's sessions run on it.
	Front
)

// membership is what a State has only in a cluster.
type membership struct {
	Ledger
	// before is the catalog before the entry in hand, and post what followers must hear of that.
	before *catalog.Catalog
	post   journal.Entry
}

// Ledger is what a member knows beside its objects.
type Ledger struct {
	// Followed is the position of the home engine's last post that this one has.
	Followed int64
	// Width is the most partitions that any stream has had.
	Width    int
	Receipts map[string]Kept
	// Posts are those that a follower may yet need: all that are after Floor.
	Posts []*journal.Entry
	Floor int64
}

// Kept is the last receipt of a lane, and when it was given.
type Kept struct {
	Receipt journal.Receipt
	Clock   int64
}

// receiptLife is far longer than a request is tried for.
const receiptLife = int64(24 * time.Hour)

// Ledger returns that of a member, which is good until the next entry.
func (s *State) Ledger() *Ledger { return &s.member.Ledger }

// Holds reports whether an object's rows, or its query, are in this State.
func (s *State) Holds(o *catalog.Object) bool {
	n := s.nodes[o.ID]
	switch s.config.Role {
	case Front:
		return false
	case Partition:
		return n != nil && Partitions(o) > s.config.Partition
	}
	return o.Spread == nil
}

// Partitions returns how many partitions have some of an object, or of its query.
func Partitions(o *catalog.Object) int {
	switch {
	case o.Spread != nil:
		return o.Spread.Partitions
	case o.Query != nil:
		return o.Query.Stage
	}
	return 0
}

func (s *State) follows() bool { return s.config.Role == Partition || s.config.Role == Front }

// openEntry does what must come before the rest of a member's entry.
func (s *State) openEntry(e *journal.Entry) {
	s.member.before, s.member.post = s.catalog, journal.Entry{}
	if s.config.ManualClock && e.Clock > s.clock {
		s.member.post.Clock = e.Clock
	}
	if e.Cluster != nil && e.Cluster.Failure != nil && s.building.err == nil {
		s.building.err = e.Cluster.Failure
	}
}

// closeEntry does the rest.
func (s *State) closeEntry(e *journal.Entry) {
	m := s.member
	if s.lost != nil {
		return
	}
	if c := e.Cluster; c != nil {
		m.Followed = max(m.Followed, c.Followed)
		s.keep(c.Receipt)
		for _, t := range c.Taken {
			s.take(t)
		}
		if c.Placed != nil {
			s.place(c.Placed)
		}
		for i := range c.Merged {
			s.addMerged(&c.Merged[i])
		}
		s.settle()
	}
	if s.catalog != m.before {
		s.enrol()
	}
	if s.config.Role == Home {
		s.post(e)
	}
}

func (s *State) keep(r journal.Receipt) {
	receipts := s.member.Receipts
	if r.Lane == "" {
		return
	}
	if _, known := receipts[r.Lane]; !known && !s.config.ManualClock {
		maps.DeleteFunc(receipts, func(_ string, k Kept) bool { return s.clock-k.Clock > receiptLife })
	}
	receipts[r.Lane] = Kept{r, s.clock}
}

// enrol gives each partitioned object what its part in the cluster calls for.
func (s *State) enrol() {
	for _, old := range s.member.before.Objects() {
		if s.catalog.ByID(old.ID) == nil {
			delete(s.nodes, -old.ID)
		}
	}
	for _, o := range s.catalog.Objects() {
		n := s.nodes[o.ID]
		if o.Spread == nil {
			continue
		}
		if s.member.Width = max(s.member.Width, o.Spread.Partitions); n == nil {
			continue
		}
		switch {
		case s.config.Role == Home && n.share.Copy == nil:
			n.share = newCopy()
		case o.Spread.Merged && s.Holds(o) && n.share.Held == 0:
			s.startFeed(n)
		}
		// Whoever gives a stream its events knows whether it is idle.
		fed := slices.ContainsFunc(s.catalog.Objects(), func(source *catalog.Object) bool { return source.Into == o.ID })
		if s.idling = without(s.idling, n); s.Holds(o) && !fed && o.Policy != nil && o.Policy.IdleTimeout > 0 {
			s.idling = append(s.idling, n)
		}
	}
}

// mirror is define for a follower, which runs only the queries that it is given plans for.
func (s *State) mirror(d journal.Define) {
	o, n := d.Object, s.nodes[d.Object.ID]
	switch {
	case n != nil && o.Query != nil && o.Query.Stage > 0:
		renamed := n.object.Clone()
		renamed.Name, o = o.Name, renamed
	case n != nil:
		alter(n, d)
	case o.Kind == catalog.Table:
		if n = s.newNode(o); d.Rows != nil {
			n.rows.Change(&vec.Chunk{}, d.Rows)
		}
	case o.Kind == catalog.Stream && o.Query == nil:
		n = s.newNode(o)
		n.stream = newStream(o)
	}
	s.put(n, o)
}

// MemberImage is the part of an Image that only a member has.
type MemberImage struct {
	Ledger Ledger
	Shares []ShareImage
}

// ShareImage is a node's share. That of a first stage's merged results has the rest of the node too.
type ShareImage struct {
	ID      catalog.ID
	Share   Share
	Changes *history.Image
	Partial *catalog.Object
	Rows    *vec.Chunk
}

func (s *State) saveMember(m *Image) {
	m.Member = &MemberImage{Ledger: s.member.Ledger}
	m.Member.Ledger.Receipts, m.Member.Ledger.Posts = maps.Clone(s.member.Receipts), slices.Clone(s.member.Posts)
	for _, id := range slices.Sorted(maps.Keys(s.nodes)) {
		n := s.nodes[id]
		saved := ShareImage{ID: id, Share: n.share}
		if n.changes != nil {
			var files []*history.File
			saved.Changes, files = n.changes.Image()
			m.Files = append(m.Files, files...)
		}
		if id < 0 {
			saved.Partial, saved.Rows = n.object, n.rows.Contents().Clone()
		}
		m.Member.Shares = append(m.Member.Shares, saved)
	}
}

func (s *State) restoreMember(m *Image) {
	receipts := s.member.Receipts
	maps.Copy(receipts, m.Member.Ledger.Receipts)
	s.member.Ledger, s.member.before = m.Member.Ledger, s.catalog
	s.member.Receipts = receipts
	for _, saved := range m.Member.Shares {
		if saved.Partial != nil {
			s.nodes[saved.ID] = newNode(saved.Partial)
			s.nodes[saved.ID].rows.Change(&vec.Chunk{}, saved.Rows)
		}
		n := s.nodes[saved.ID]
		if n.share = saved.Share; saved.Changes != nil {
			n.changes = saved.Changes.Restore(n.object.Types(), s.config.Shelf)
			_, files := n.changes.Image()
			m.Files = append(m.Files, files...)
		}
	}
	s.enrol()
}
