package core

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/disk"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/planner/plan"
)

const (
	checkpointFile = "checkpoint"
	// A checkpoint is due when the log has grown by this much, or by the size of the
	// last one if that is more, and at the latest after this long.
	defaultCheckpointBytes = 32 << 20
	checkpointInterval     = 5 * time.Minute
	checkpointRetry        = time.Second
	// maxLag is how many times that growth may come during a checkpoint before
	// writers wait for it.
	maxLag = 4
)

// keeper is what an engine that has a store knows of its checkpoints.
type keeper struct {
	store journal.Store
	shelf *history.Shelf
	due   chan struct{}
	loop  sync.WaitGroup

	// busy is held through a checkpoint. It comes before Core.mu.
	busy     sync.Mutex
	position int64
	// named keeps the files that a checkpoint on disk may name from being swept.
	named []*history.File

	// These are under Core.mu. The staged files are those that the log names, and
	// stagedBytes is the size of the ones since the last cut.
	size, stagedBytes int64
	staged            []string
}

// await returns once no checkpoint is being written.
func (k *keeper) await() {
	k.busy.Lock()
	defer k.busy.Unlock()
}

func (c *Core) checkpointBytes() int64 {
	return cmp.Or(c.options.CheckpointBytes, defaultCheckpointBytes)
}

// lag returns how many times over a checkpoint is due. The lock is held.
func (c *Core) lag() int64 {
	if c.keeper.due == nil {
		return 0
	}
	return (c.log.Size() + c.keeper.stagedBytes) / max(c.checkpointBytes(), c.keeper.size)
}

func (c *Core) startCheckpoints() {
	if k := &c.keeper; k.due != nil {
		k.loop.Go(c.checkpointLoop)
	}
}

func (c *Core) checkpointLoop() {
	for due, wait := c.keeper.due, checkpointInterval; ; {
		select {
		case <-due:
		case <-time.After(wait):
		case <-c.life.Done():
			return
		}
		due, wait = c.keeper.due, checkpointInterval
		if err := c.checkpoint(); err != nil {
			cmp.Or(c.options.Logger, slog.Default()).Error("could not write a checkpoint; the log is kept", "error", err)
			due, wait = nil, checkpointRetry
		}
	}
}

// Checkpoint writes the state to the store, so that a restart need not replay the
// log so far. An engine in memory has nothing to do.
func (c *Core) Checkpoint(ctx context.Context) error {
	if c.is(flow.Front) {
		return c.checkpointAll(ctx)
	}
	if c.keeper.store == nil {
		return nil
	}
	return c.exclusively(ctx, func(context.Context) error { return c.checkpoint() })
}

// checkpoint does nothing while a new query catches up.
func (c *Core) checkpoint() error {
	k := &c.keeper
	k.busy.Lock()
	defer k.busy.Unlock()
	var m *flow.Image
	var files map[string]bool
	var staged []string
	err := c.peek(func() error {
		if c.state.Building() != nil || c.state.Position() == k.position {
			return nil
		}
		if err := c.log.Cut(); err != nil {
			return err
		}
		m, files, staged, k.stagedBytes = c.state.Image(), k.shelf.Files(), slices.Clone(k.staged), 0
		select {
		case <-k.due:
		default:
		}
		return nil
	})
	if m == nil {
		return err
	}
	for _, f := range m.Files {
		if err := f.Write(); err != nil {
			return err
		}
	}
	k.named = append(k.named, m.Files...) // a Put that fails may yet have happened
	size, err := c.putImage(k.store, m)
	if err != nil {
		k.named = distinct(k.named)
		return err
	}
	k.position, k.named = m.Position, m.Files
	c.mu.Lock()
	k.size, k.staged = size, k.staged[len(staged):]
	c.mu.Unlock()
	return errors.Join(c.log.Drop(k.position), removeAll(k.store, staged), k.shelf.Sweep(files, k.named))
}

func distinct(files []*history.File) []*history.File {
	seen := map[*history.File]bool{}
	return slices.DeleteFunc(files, func(f *history.File) bool {
		again := seen[f]
		seen[f] = true
		return again
	})
}

func removeAll(store journal.Store, names []string) (err error) {
	for _, name := range names {
		err = errors.Join(err, store.Remove(name))
	}
	return err
}

func (c *Core) putImage(store journal.Store, m *flow.Image) (size int64, err error) {
	m.Gather()
	data, err := stored.Append(nil, m)
	if err == nil {
		// The log is about to be dropped, so a plan that cannot be read back must not pass.
		err = c.checkDefinitions(m)
	}
	if err != nil {
		return 0, err
	}
	return int64(len(data)), store.Put(checkpointFile, data)
}

func (c *Core) checkDefinitions(m *flow.Image) error {
	definitions := struct {
		Objects []*catalog.Object
		Plans   []*plan.Plan
	}{Objects: m.Objects}
	for _, n := range m.Nodes {
		if n.Query != nil {
			definitions.Plans = append(definitions.Plans, n.Query.Plan)
		}
	}
	return stored.Check(c.options.Native, &definitions)
}

// Backup makes a new data folder that holds the state of this moment.
func (c *Core) Backup(ctx context.Context, path string) error {
	if c.member != nil {
		return notInCluster("BACKUP", "Stop the nodes, and back up the streams of NATS.")
	}
	dir, err := c.Files().Resolve(path)
	if err != nil {
		return err
	}
	var m *flow.Image
	err = c.exclusively(ctx, func(context.Context) error {
		return c.locked(func() error {
			m = c.state.Image()
			return nil
		})
	})
	if err != nil {
		return err
	}
	return disk.Export(c.options.FS, dir, m.Position, func(to *disk.Folder) error {
		for _, f := range m.Files {
			if err := cmp.Or(c.interrupted(ctx.Err()), f.CopyTo(to)); err != nil {
				return err
			}
		}
		_, err := c.putImage(to, m)
		return err
	})
}
