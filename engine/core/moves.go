package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/journal"
)

// move is an ADVANCE STREAM or a CLOSE STREAM that waits for the commit of its
// transaction's events, which it would otherwise shut out. The zero move is void.
type move struct {
	stream catalog.ID
	to     int64
	closes bool
}

// hasEvents reports whether a commit would add events to a stream.
func (t *Txn) hasEvents(stream catalog.ID) bool {
	return slices.ContainsFunc(t.events, func(e *events) bool { return e.stream.ID == stream && (e.rows.N > 0 || e.staged != nil) })
}

// stillOpen refuses a stream that the transaction will close.
func (t *Txn) stillOpen(s *catalog.Object) error {
	if slices.Contains(t.moves, move{stream: s.ID, closes: true}) {
		return streamClosed(s)
	}
	return nil
}

// enterMoves follows enterEvents, which has found each move's stream open.
func (t *Txn) enterMoves(e *journal.Entry) {
	for _, m := range t.moves {
		switch {
		case m == move{}:
		case !m.closes:
			e.Frontiers = append(e.Frontiers, journal.Frontier{Stream: m.stream, Time: m.to})
		case !slices.Contains(e.Closes, m.stream):
			e.Closes = append(e.Closes, m.stream)
		}
	}
}
