package partitions

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Extent is what an engine has pinned of an object.
type Extent struct {
	Progress exec.Progress
	// Events counts those of a stream, and Dropped is the time of the last that is not retained.
	Events, Dropped int64
}

// Together returns the extent of all of an object's partitions. A one-shot query gets
// every event that has been released, so its time is that of the one furthest on.
func Together(o *catalog.Object, extents []Extent) Extent {
	all := Extent{Progress: exec.Progress{Time: vec.Dawn, Closed: true}, Dropped: vec.Dawn}
	for _, e := range extents {
		all.Progress.Time, all.Progress.Closed = max(all.Progress.Time, e.Progress.Time), all.Progress.Closed && e.Progress.Closed
		all.Events, all.Dropped = all.Events+e.Events, max(all.Dropped, e.Dropped)
	}
	for _, origin := range o.Origins {
		all.Progress.Open = append(all.Progress.Open, exec.Cause(origin+1, 0)-1)
	}
	return all
}

// Reader is an exec.Reader of an object, given one for each of its partitions.
type Reader struct {
	object   *catalog.Object
	progress exec.Progress
	parts    []exec.Reader
	// unread has what each part has given and Next has not, and ended those that have no more.
	unread []*vec.Batch
	ended  []bool
	woven  *vec.Batch
	at     int
	out    vec.Batch
}

// NewReader returns a reader that closes its parts.
func NewReader(o *catalog.Object, progress exec.Progress, parts []exec.Reader) *Reader {
	return &Reader{object: o, progress: progress, parts: parts, unread: make([]*vec.Batch, len(parts)), ended: make([]bool, len(parts))}
}

// Next implements exec.Reader.
func (r *Reader) Next() (*vec.Batch, error) {
	if r.object.Kind != catalog.Stream {
		return r.nextRows()
	}
	for r.woven == nil || r.at == r.woven.N {
		if more, err := r.weave(); !more {
			return nil, err
		}
	}
	from := r.at
	r.at = min(r.woven.N, from+vec.ChunkRows)
	r.out.ViewChanges(r.woven, from, r.at)
	return &r.out, nil
}

func (r *Reader) nextRows() (*vec.Batch, error) {
	for ; r.at < len(r.parts); r.at++ {
		if b, err := r.parts[r.at].Next(); b != nil || err != nil {
			return b, err
		}
	}
	return nil, nil
}

// weave reads on from the parts that are furthest back, and orders the instants that are then whole.
func (r *Reader) weave() (bool, error) {
	for i, bound := 0, r.bound(); i < len(r.parts); i++ {
		if r.ended[i] || r.reached(i) > bound {
			continue
		}
		b, err := r.parts[i].Next()
		switch {
		case err != nil:
			return false, err
		case b == nil:
			r.ended[i] = true
		case r.unread[i] == nil:
			r.unread[i] = vec.NewBatch(b.Types())
			fallthrough
		default:
			r.unread[i].AppendChanges(b, 0, b.N)
		}
	}
	var w weaver
	bound := r.bound()
	for i, b := range r.unread {
		if b == nil {
			continue
		}
		if n := w.add(i, b, r.rank, func(p place) bool { return p.time < bound }); n > 0 {
			r.unread[i] = vec.NewBatch(b.Types())
			r.unread[i].AppendChanges(b, n, b.N)
		}
	}
	if r.woven, r.at = nil, 0; len(w.places) == 0 {
		return bound != vec.Never, nil
	}
	r.woven = w.weave()
	for i, p := range w.places {
		if cause := r.woven.Step[i]; rankOf(cause) == rankEvent {
			r.woven.Step[i] = exec.Cause(originOf(cause), int64(p.partition)<<numberBits|cause&(1<<numberBits-1))
		}
	}
	return true, nil
}

// numberBits is how much of an event's number its cause keeps, beneath its partition.
// That orders an instant's events alike in a stream and in those derived from it.
const numberBits = 33

func originOf(cause int64) catalog.ID { return catalog.ID(cause / exec.Cause(1, 0)) }

func (r *Reader) rank(cause int64) int32 {
	if rank := rankOf(cause); rank != rankEvent {
		return rank
	}
	return rankEvent + int32(max(slices.Index(r.object.Origins, originOf(cause)), 0))
}

// reached returns the time before which a part has given all its rows.
func (r *Reader) reached(i int) int64 {
	switch b := r.unread[i]; {
	case r.ended[i]:
		return vec.Never
	case b == nil || b.N == 0:
		return vec.Dawn
	default:
		return b.Time[b.N-1]
	}
}

func (r *Reader) bound() int64 {
	bound := int64(vec.Never)
	for i := range r.parts {
		bound = min(bound, r.reached(i))
	}
	return bound
}

// Progress implements exec.Reader.
func (r *Reader) Progress() exec.Progress { return r.progress }

// Close implements exec.Reader.
func (r *Reader) Close() {
	for _, part := range r.parts {
		part.Close()
	}
}
