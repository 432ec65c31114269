package flow

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Source is how far a source that has partitions has read.
type Source struct {
	Stream catalog.ID
	// Hold and Events are those of its last journal.Reading.
	Hold, Events int64
	Partitions   map[string]journal.Partition
}

// Source returns what a source has read, or nil if it keeps no positions.
func (s *State) Source(id catalog.ID) *Source { return s.sources[id] }

// Holders returns, in no order, the sources that a stream's frontier waits for.
func (s *State) Holders(stream catalog.ID) (ids []catalog.ID) {
	for id, source := range s.sources {
		if source.Stream == stream && source.Hold != vec.Never {
			ids = append(ids, id)
		}
	}
	return ids
}

// Hold returns the time that all of a stream's sources have reached, or vec.Never.
func (s *State) Hold(stream catalog.ID) int64 { return s.nodes[stream].stream.hold }

// Waiting counts the events that wait for a stream's frontier.
func (s *State) Waiting(stream catalog.ID) int {
	if waiting := s.nodes[stream].stream.waiting; waiting != nil {
		return waiting.Len()
	}
	return 0
}

// freeze keeps frontiers still while the events of readings are added. They come
// partition by partition, and may be of one that is new.
func (s *State) freeze(readings []journal.Reading) {
	for _, r := range readings {
		s.nodes[r.Stream].stream.hold = vec.Dawn
	}
}

func (s *State) applyReading(r journal.Reading) {
	s.noteReading(r)
	s.followSources(s.nodes[r.Stream])
}

func (s *State) noteReading(r journal.Reading) {
	source := s.sources[r.Source]
	if source == nil {
		source = &Source{Stream: r.Stream, Partitions: map[string]journal.Partition{}}
		s.sources[r.Source] = source
	}
	source.Hold, source.Events = r.Hold, r.Events
	for _, p := range r.Partitions {
		source.Partitions[p.Name] = p
	}
	for _, name := range r.Gone {
		delete(source.Partitions, name)
	}
}

// dropSources lets streams go on without the sources among some objects that are dropped.
func (s *State) dropSources(ids []catalog.ID) {
	for _, id := range ids {
		source := s.sources[id]
		if delete(s.sources, id); source != nil && !slices.Contains(ids, source.Stream) {
			s.followSources(s.nodes[source.Stream])
			s.settle()
		}
	}
}

// followSources moves a stream as far as its sources have come.
func (s *State) followSources(n *node) {
	s.findHold(n)
	if st := n.stream; st.waiting != nil && !st.closed {
		st.follow(n.object.Policy)
		s.releaseEvents(n, st.frontier.Time)
	}
}

func (s *State) findHold(n *node) {
	n.stream.hold = vec.Never
	for _, id := range s.Holders(n.object.ID) {
		n.stream.hold = min(n.stream.hold, s.sources[id].Hold)
	}
}

func (st *stream) follow(p *catalog.Policy) {
	st.frontier.Time = max(st.frontier.Time, order.Earlier(min(st.frontier.Greatest, st.hold), p.Lateness))
}

// rewindSources makes a stream's sources forget their times. They keep their positions.
func (s *State) rewindSources(n *node) {
	for _, id := range s.Holders(n.object.ID) {
		s.sources[id].Hold = vec.Dawn
	}
	for _, source := range s.sources {
		for name, p := range source.Partitions {
			if source.Stream == n.object.ID {
				p.Greatest = vec.Dawn
				source.Partitions[name] = p
			}
		}
	}
	s.findHold(n)
}

// sourceImages returns for each source the one reading that leads to what it has read.
func (s *State) sourceImages() (readings []journal.Reading) {
	for _, id := range slices.Sorted(maps.Keys(s.sources)) {
		source := s.sources[id]
		r := journal.Reading{Source: id, Stream: source.Stream, Hold: source.Hold, Events: source.Events}
		for _, name := range slices.Sorted(maps.Keys(source.Partitions)) {
			r.Partitions = append(r.Partitions, source.Partitions[name])
		}
		readings = append(readings, r)
	}
	return readings
}
