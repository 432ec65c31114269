package core

import (
	"slices"

	"github.com/freshet-sql/freshet/engine/core/disk"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// An entry is applied as soon as it is appended, and synced afterwards without the
// lock, so that one sync serves many. Whoever has looked at the state waits for
// that sync before telling anyone what they saw.

// openStorage chooses the log and the store.
func (c *Core) openStorage() error {
	o := &c.options
	if o.Data != "" {
		folder, err := disk.Open(o.FS, o.Data)
		if err != nil {
			return err
		}
		o.Log, o.Store = folder.Log(), folder
	}
	if c.log = o.Log; c.log == nil {
		c.log = journal.Memory{}
	}
	if k := &c.keeper; o.Store != nil {
		if k.store, k.shelf = o.Store, history.NewShelf(o.Store); !o.ManualCheckpoints {
			k.due = make(chan struct{}, 1)
		}
	}
	return nil
}

// recoverState brings a new state to where the checkpoint and the log lead.
func (c *Core) recoverState() error {
	k := &c.keeper
	if k.store != nil {
		if err := c.restore(); err != nil {
			return err
		}
	}
	err := c.replay(k.position)
	if err != nil {
		return err
	}
	c.publish()
	if k.store != nil {
		names, err := k.store.List(stagedPrefix)
		if err != nil {
			return err
		}
		if err := k.shelf.Reconcile(k.named); err != nil {
			return err
		}
		// These were left by a crash, and the next start tries again.
		_ = removeAll(k.store, slices.DeleteFunc(names, func(name string) bool { return slices.Contains(k.staged, name) }))
		_ = c.log.Drop(k.position)
	}
	err = c.sequence(func(e *journal.Entry) error {
		e.Abandon = c.state.Building() != nil
		return nil
	})
	if err != nil && sqlerr.From(err).Code == sqlerr.DiskFull {
		return nil // it can be read meanwhile
	}
	return err
}

func (c *Core) restore() error {
	k := &c.keeper
	names, err := k.store.List(checkpointFile)
	if err != nil {
		return err
	}
	if !slices.Contains(names, checkpointFile) {
		return nil
	}
	data, err := k.store.Get(checkpointFile)
	if err != nil {
		return err
	}
	m, err := stored.DecodeWith[flow.Image](c.options.Native, data)
	if err == nil {
		err = c.state.Restore(m)
	}
	if err != nil {
		return disk.Unreadable(checkpointFile, err)
	}
	k.position, k.named, k.size = m.Position, m.Files, int64(len(data))
	return nil
}

// apply makes an entry that is in the log happen. The lock is held.
func (c *Core) apply(e *journal.Entry) {
	c.state.Apply(e)
	c.owed = c.state.Position()
	for i := range e.Events {
		if name := e.Events[i].Staged; name != "" {
			c.keeper.staged, c.keeper.stagedBytes = append(c.keeper.staged, name), c.keeper.stagedBytes+c.stageBytes()
		}
	}
	if c.lag() > 0 {
		select {
		case c.keeper.due <- struct{}{}:
		default:
		}
	}
}

// peek runs f with the state to itself. What f sees may not be durable yet, so it
// is for those who will commit before they answer.
func (c *Core) peek(f func() error) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return errClosed
	}
	if err := c.state.Lost(); err != nil {
		return stopped(err)
	}
	return f()
}

func stopped(cause error) error {
	err := sqlerr.From(cause)
	return sqlerr.New(err.Code, "the engine has stopped: %s", err.Message).
		WithHint("The last write may or may not have happened. Mend the disk, and restart the server.")
}

// Health returns why statements fail until the server is restarted, or nil.
func (c *Core) Health() error { return c.locked(func() error { return nil }) }

// locked runs f with the state to itself, and returns once what f saw is durable.
func (c *Core) locked(f func() error) error {
	var owed int64
	err := c.peek(func() error {
		err := f()
		owed = c.owed
		return err
	})
	if err != nil {
		return err
	}
	return c.log.Sync(owed)
}

// sequence is Core.sequence for a transaction's writes. Its tables are unlocked
// before the sync, so that their writers can share one.
func (t *Txn) sequence(fill func(*journal.Entry) error) error {
	c := t.core
	if err := t.awaitStaged(); err != nil {
		return err
	}
	var owed, lag int64
	err := c.peek(func() error {
		if t.long() {
			c.still.Store(&still{c.state.Still(), c.owed})
			defer c.still.Store(nil)
		}
		e, before := c.stamp(), c.state.Position()
		e.Done = t.labels
		err := fill(e)
		if err == nil {
			err = c.commit(e)
		}
		if owed, lag = c.owed, c.lag(); c.state.Position() > before {
			t.handOverStaged()
		}
		return err
	})
	c.writers.release(t)
	if c.awaitFollowers(); lag >= maxLag {
		c.keeper.await()
	}
	if err != nil || t.Asynchronous {
		return err
	}
	return c.log.Sync(owed)
}

// Once reports whether no committed transaction has had a label. If none has, this
// one takes it, in the same entry as its next definition or its writes.
func (t *Txn) Once(label string) (first bool, err error) {
	err = t.core.locked(func() error {
		if first = !t.core.state.Done(label); first {
			t.labels = append(t.labels, label)
		}
		return nil
	})
	return first, err
}

// sequence is Core.sequence, and gives the entry that completes a definition the
// label of its statement.
func (d *definition) sequence(fill func(*journal.Entry) error) error {
	return d.Core.sequence(func(e *journal.Entry) error {
		err := fill(e)
		if labels := d.txn.labels; e.Begin == nil && !e.Abandon && len(labels) > 0 {
			e.Done = labels[len(labels)-1:]
		}
		return err
	})
}

// lastCheckpoint ends the checkpoints with one of the final state.
func (c *Core) lastCheckpoint() error {
	c.keeper.loop.Wait()
	if c.keeper.due == nil || c.peek(func() error { return nil }) != nil {
		return nil
	}
	return c.checkpoint()
}

func (c *Core) closeStorage() error {
	if c.keeper.shelf != nil {
		c.keeper.shelf.Wait()
	}
	return c.log.Close()
}
