package flow

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Traffic counts the rows that have passed an object. The counts are for rates:
// no checkpoint holds them, and no result depends on them.
type Traffic struct {
	// In counts the rows that its query was given, and Out the events or changes
	// that the object has passed on.
	In, Out int64
	// Queued is how many of those given still wait, for another input or for a cache.
	Queued int64
	// Rejected counts the rows of freshet.rejects that name it.
	Rejected int64
}

// Traffic returns the counts of any object.
func (s *State) Traffic(id catalog.ID) (t Traffic) {
	if s.nodes[id] != nil {
		n := s.current(id)
		if t = n.traffic; n.query != nil && n.query.err == nil {
			t.Queued = int64(n.query.run.Queued())
		}
	}
	t.Rejected = s.rejected[id]
	return t
}

func (s *State) countRejects(rows *vec.Chunk) {
	names := rows.Cols[Rejects.Column("object")]
	for i := range rows.N {
		if o := s.catalog.Find(catalog.Public, string(names.Bytes(i))); o != nil {
			s.rejected[o.ID]++
		}
	}
}
