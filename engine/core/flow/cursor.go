package flow

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Cursor is a subscriber's place in a history: that of a named stream, or one
// that its own query fills. No row is copied for it, and no writer waits for it.
//
// It is too slow once more than its buffer has come since it last read, or lies
// past the retention unread. The largest single commit does not count, since no
// reader could have kept up with that.
type Cursor struct {
	// Ready gets a value when Read may have something new to say.
	Ready chan struct{}

	state     *State
	node      *node
	history   *history.History
	next, end int64
	err       *sqlerr.Error // why it ends at end, if not as asked

	buffer, unread, burst int64
	position, commit      int64 // the last commit, and its size so far
}

func (s *State) newCursor(n *node, next, buffer int64) *Cursor {
	c := &Cursor{Ready: make(chan struct{}, 1), state: s, node: n, history: n.history, next: next, end: vec.Never, buffer: buffer}
	n.cursors = append(n.cursors, c)
	return c
}

// Follow returns a cursor on a stream that starts after the event that has a
// number, or with the next event if that is negative.
func (s *State) Follow(o *catalog.Object, after, buffer int64) (*Cursor, error) {
	n := s.nodes[o.ID]
	switch {
	case n == nil:
		return nil, Dropped(o)
	case !readsAs(n.object, o):
		return nil, Changed(o)
	case n.query != nil && n.query.err != nil:
		return nil, n.query.err
	case after < 0:
		after = n.history.Next() - 1
	}
	if err := s.Resumable(o, after); err != nil {
		return nil, err
	}
	return s.newCursor(n, after+1, buffer), nil
}

// Resumable says whether a stream has all its events that are numbered above after.
func (s *State) Resumable(o *catalog.Object, after int64) error {
	switch n := s.nodes[o.ID]; {
	case after >= n.history.Next():
		return sqlerr.New(sqlerr.InvalidParameterValue, "stream %q has no event %d yet", o.Name, after).
			WithDetail("Its last event is %d.", n.history.Next()-1)
	case after+1 < n.history.First():
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "stream %q no longer retains event %d", o.Name, after+1).
			WithHint("The earliest point to resume from is after = %d. A longer retention keeps more.", n.history.First()-1)
	}
	return nil
}

func (c *Cursor) reading() bool { return c.next < c.end }

func (c *Cursor) signal() {
	select {
	case c.Ready <- struct{}{}:
	default:
	}
}

// note tells the cursor of rows that were appended.
func (c *Cursor) note(size, position int64) {
	if position != c.position {
		c.position, c.commit = position, 0
	}
	c.commit, c.unread = c.commit+size, c.unread+size
	c.burst = max(c.burst, c.commit)
	if c.reading() && max(c.unread, c.held())-c.burst > c.buffer {
		c.end, c.err = c.next, c.tooSlow()
	}
	c.signal()
}

// held returns the bytes that are kept for the cursor alone.
func (c *Cursor) held() int64 {
	h := c.history
	if c.node.anonymous() {
		return h.Bytes(c.next)
	}
	if c.next >= h.First() {
		return 0
	}
	return h.Bytes(c.next) - h.Bytes(h.First())
}

func (c *Cursor) tooSlow() *sqlerr.Error {
	err := sqlerr.New(sqlerr.ConfigurationLimitExceeded, "the subscriber is too slow: more than %d MB of rows wait for it", c.buffer>>20)
	if !c.node.anonymous() {
		return err.WithHint("Resume with SUBSCRIBE %s WITH (after = %d).", cql.QuoteIdent(c.node.object.Name), c.next-1)
	}
	return err.WithDetail("The last row sent has seq %d.", c.next-1).
		WithHint("Subscribe again. A named stream (CREATE STREAM ... AS) can be resumed where it stopped, WITH (after = seq).")
}

// Read makes view the next rows, at most limit, and returns the number of the
// first. It leaves view empty if there are none, and then reports whether none
// will come. The rows stay good without the lock.
func (c *Cursor) Read(view *vec.Batch, limit int) (seq int64, done bool, err error) {
	c.unread = 0
	if left := min(c.end, c.history.Next()) - c.next; left > 0 {
		if err := c.history.Read(view, c.next, int(min(left, int64(limit)))); err != nil {
			return 0, true, err
		}
		seq, c.next = c.next, c.next+int64(view.N)
		if c.node.anonymous() {
			c.history.Trim(c.next) // it has no retention
		}
		c.node.release()
		return seq, false, nil
	}
	view.N, c.burst = 0, 0
	if c.err != nil {
		return 0, true, c.err
	}
	return 0, c.next >= c.end || c.state.progress(c.node).Closed, nil
}

// Stop makes the cursor end after the rows that have come.
func (c *Cursor) Stop() { c.stop(nil) }

func (c *Cursor) stop(err *sqlerr.Error) {
	if c.end == vec.Never {
		c.end, c.err = c.history.Next(), err
		c.signal()
	}
}

// Close frees what the cursor holds, and stops its query if it has one.
func (c *Cursor) Close() {
	n := c.node
	n.cursors = without(n.cursors, c)
	n.release()
	if n.anonymous() {
		c.state.Unsubscribe(n.query)
	}
}

func (n *node) endCursors(err *sqlerr.Error) {
	for _, c := range n.cursors {
		c.stop(err)
	}
}

// release frees the trimmed events that no cursor has yet to read.
func (n *node) release() {
	needed := int64(vec.Never)
	for _, c := range n.cursors {
		if c.reading() {
			needed = min(needed, c.next)
		}
	}
	n.history.Release(needed)
}
