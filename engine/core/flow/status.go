package flow

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/explain"
)

// QueryStatus says how the query of a materialized view or a derived stream is doing.
type QueryStatus struct {
	Progress exec.Progress
	// WaitingFor is the input that holds its time back, or nil.
	WaitingFor  *catalog.Object
	Rows, Bytes int
	// Failures counts the rows that it left out.
	Failures int64
	// Err is set if it has stopped.
	Err *sqlerr.Error
}

// StreamStatus says what a stream holds.
type StreamStatus struct {
	Progress exec.Progress
	// First and Next are the numbers of its oldest retained event and of the next.
	First, Next int64
	Bytes       int64
	Waiting     int
	Subscribers int
}

func (s *State) current(id catalog.ID) *node {
	n := s.nodes[id]
	s.refresh(n)
	s.settle()
	return n
}

// QueryStatus returns the status of an object that has a running query.
func (s *State) QueryStatus(id catalog.ID) QueryStatus {
	q := s.current(id).query
	status := QueryStatus{Progress: kept(q.progress), Failures: q.failures, Err: q.err}
	if q.err == nil {
		status.Rows, status.Bytes = q.run.Size()
		if o := q.run.WaitingFor(); o != nil {
			status.WaitingFor = s.catalog.ByID(o.ID)
		}
	}
	return status
}

// Explain returns the operators that run for an object, and with analyze their figures.
func (s *State) Explain(o *catalog.Object, analyze bool) ([]string, error) {
	if s.nodes[o.ID] == nil {
		return nil, Dropped(o)
	}
	switch q := s.current(o.ID).query; {
	case q.err != nil:
		return nil, q.err
	case !analyze:
		return explain.Lines(q.plan, nil), nil
	default:
		return explain.Lines(q.plan, q.run.Stats), nil
	}
}

// StreamStatus returns the status of a stream.
func (s *State) StreamStatus(id catalog.ID) StreamStatus {
	n := s.current(id)
	h := n.history
	status := StreamStatus{Progress: kept(s.progress(n)), First: h.First(), Next: h.Next(), Bytes: h.Bytes(h.First()), Subscribers: len(n.cursors)}
	if n.stream != nil && n.stream.waiting != nil {
		status.Waiting = n.stream.waiting.Len()
	}
	return status
}

// Size returns the rows that an object holds now, and their bytes.
func (s *State) Size(id catalog.ID) (rows, bytes int64) {
	if s.nodes[id] == nil {
		return 0, 0
	}
	switch n := s.current(id); {
	case n.history != nil:
		return n.history.Next() - n.history.First(), n.history.Bytes(n.history.First())
	case n.rows != nil:
		return int64(n.rows.Len()), int64(n.rows.Size())
	}
	return 0, 0
}
