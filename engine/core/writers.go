package core

import (
	"context"
	"sync"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// writers lets one transaction at a time write to each table. Readers never wait.
type writers struct {
	mu    sync.Mutex
	locks map[catalog.ID]*tableLock
}

type tableLock struct {
	owner *Txn
	freed chan struct{} // made by the first to wait
}

// Lock keeps other transactions from committing to a table until this one ends.
// A statement that reads a table in order to change it, and that will commit
// without waiting for its client, calls it first and so never gets 40001.
func (t *Txn) Lock(ctx context.Context, o *catalog.Object) error {
	w := &t.core.writers
	for {
		freed, err := w.try(t, o)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			w.mu.Lock()
			t.waiting = 0
			w.mu.Unlock()
			return sqlerr.From(ctx.Err())
		}
	}
}

// try takes a lock, or returns what to wait for.
func (w *writers) try(t *Txn, o *catalog.Object) (<-chan struct{}, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	t.waiting = 0
	lock := w.locks[o.ID]
	if lock == nil {
		if w.locks == nil {
			w.locks = map[catalog.ID]*tableLock{}
		}
		w.locks[o.ID], t.held = &tableLock{owner: t}, append(t.held, o.ID)
		return nil, nil
	}
	if lock.owner == t {
		return nil, nil
	}
	// Each wait is checked as it begins, so the chain has no cycle yet.
	for next := lock; next != nil; next = w.locks[next.owner.waiting] {
		if next.owner == t {
			return nil, sqlerr.New(sqlerr.SerializationFailure, "deadlock detected while waiting for table %q", o.Name).
				WithHint("Run the transaction again, or change tables in the same order everywhere.")
		}
	}
	if lock.freed == nil {
		lock.freed = make(chan struct{})
	}
	t.waiting = o.ID
	return lock.freed, nil
}

func (w *writers) release(t *Txn) {
	if len(t.held) == 0 {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range t.held {
		if freed := w.locks[id].freed; freed != nil {
			close(freed)
		}
		delete(w.locks, id)
	}
	t.held = t.held[:0]
}
