// Package activity keeps what each of an engine's sessions is doing, for
// pg_stat_activity to show and pg_cancel_backend to stop. It is not API.
package activity

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/freshet-sql/freshet/internal/funcs/catalogfn"
	"github.com/freshet-sql/freshet/internal/secret"
)

// maxQuery is how much of a statement's text is kept, in bytes.
const maxQuery = 1024

// The states of a session.
const (
	Active            = "active"
	Idle              = "idle"
	IdleInTransaction = "idle in transaction"
	IdleAborted       = "idle in transaction (aborted)"
)

// Board has an entry for each session. The zero Board is empty.
type Board struct {
	mu      sync.Mutex
	entries map[*Entry]struct{}
}

// Entry is one session's place on a board. A nil one ignores every call.
type Entry struct {
	board *Board

	mu      sync.Mutex
	backend catalogfn.Backend
	query   []byte
}

// Join adds a session, which is idle.
func (b *Board) Join(backend catalogfn.Backend) *Entry {
	backend.State, backend.StateTime = Idle, backend.Start
	e := &Entry{board: b, backend: backend}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.entries == nil {
		b.entries = map[*Entry]struct{}{}
	}
	b.entries[e] = struct{}{}
	return e
}

// Backends returns the sessions as they are now, in order of process ID.
func (b *Board) Backends() []catalogfn.Backend {
	b.mu.Lock()
	defer b.mu.Unlock()
	list := make([]catalogfn.Backend, 0, len(b.entries))
	for e := range b.entries {
		e.mu.Lock()
		backend := e.backend
		backend.Query = shown(string(e.query))
		e.mu.Unlock()
		list = append(list, backend)
	}
	slices.SortFunc(list, func(a, b catalogfn.Backend) int { return cmp.Compare(a.PID, b.PID) })
	return list
}

// shown returns a statement's text without its passwords. One that has been cut
// loses its last literal if that is not whole, as a password in it would not be found.
func shown(query string) string {
	if len(query) == maxQuery && strings.Count(query, "'")%2 == 1 {
		query = query[:strings.LastIndex(query, "'")]
	}
	return secret.SQL(strings.ToValidUTF8(query, ""))
}

// Leave takes the session off the board.
func (e *Entry) Leave() {
	if e == nil {
		return
	}
	e.board.mu.Lock()
	defer e.board.mu.Unlock()
	delete(e.board.entries, e)
}

// Run notes that the session has started a statement.
func (e *Entry) Run(query string, now int64) {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	b := &e.backend
	e.query = append(e.query[:0], query[:min(len(query), maxQuery)]...)
	b.State, b.StateTime, b.QueryStart, b.TransactionStart = Active, now, now, cmp.Or(b.TransactionStart, now)
}

// Wait notes that the session waits for its client, in one of the idle states.
func (e *Entry) Wait(state, application string, now int64) {
	if e == nil {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	b := &e.backend
	if b.State, b.StateTime, b.Application = state, now, application; state == Idle {
		b.TransactionStart = 0
	}
}
