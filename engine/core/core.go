// Package core is an engine without its SQL statements: the one sequencer that
// checks each input against the state, stamps it with the time and appends it
// to the log. It decides what may enter the log. What an entry then does is left
// to package flow. It is not API.
//
// One lock covers the sequencer and the state. Readers and new queries take it
// only to pin what they will read.
package core

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Options say how an engine runs.
type Options struct {
	// ManualClock makes time stand still but for AdvanceClock.
	ManualClock bool
	Files       Files
	// Detached leaves connectors unused: sources are idle, sinks keep their rows, and the tables and caches
	// that have one start empty and take writes.
	Detached bool
	// Data is a folder, on FS if that is set, to take as Log and Store.
	Data string
	FS   vfs.FS
	// Log and Store are nil for an engine that lives in memory.
	Log   journal.Log
	Store journal.Store
	// CheckpointBytes is the least growth of the log between checkpoints, or 0 for
	// the default. With ManualCheckpoints, only Checkpoint writes one.
	CheckpointBytes   int64
	ManualCheckpoints bool
	// MaxMemory is the bytes of state that all queries may keep, or 0 for no limit.
	MaxMemory int64
	// Logger is told of failures in the background. Nil is slog's default.
	Logger *slog.Logger
	// System are relations to answer beside those of schema freshet.
	System []SystemRelation
	Native Native
	// Cluster is nil on a single server.
	Cluster *Cluster
}

// Result is what a statement that gives no rows has to say.
type Result struct {
	Rows    int64
	Notices []sqlerr.Notice
}

// Core is one engine. It is safe for concurrent use.
type Core struct {
	options  Options
	log      journal.Log
	system   map[catalog.ID]SystemRelation
	files    fileStore
	postgres postgres
	keeper   keeper
	member   *member // nil on a single server
	budget   *exec.Budget
	// life ends when the engine closes.
	life context.Context
	end  context.CancelFunc

	// These follow the state, for those who do not hold the lock.
	catalog atomic.Pointer[catalog.Catalog]
	clock   atomic.Int64
	// still is set while a long entry has the lock.
	still atomic.Pointer[still]

	// ddl is held through a whole DDL statement, backfill included, so that the
	// catalog it was checked against stays. It comes before mu.
	ddl     chan struct{}
	sources map[catalog.ID]*source // written under ddl and links.mu
	links   links
	writers writers

	mu    sync.Mutex
	state *flow.State
	entry journal.Entry
	// owed is the position that must be durable before the state is shown.
	owed   int64
	timer  *time.Timer
	wakeAt int64
	// ticked is a move of the manual clock, and attempted the end of a try at a cache.
	ticked, attempted occasion
	// stalled are the lookups whose cache had no link that could be asked.
	stalled []*flow.Lookup
	closed  bool
}

var errClosed = sqlerr.New(sqlerr.AdminShutdown, "the server is shutting down")

// Open starts an engine in the state that its log leads to.
func Open(o Options) (*Core, error) {
	c := &Core{options: o, ddl: make(chan struct{}, 1), sources: map[catalog.ID]*source{}, wakeAt: vec.Never}
	if err := c.openStorage(); err != nil {
		return nil, err
	}
	c.files.policy, c.links.byID = o.Files, map[catalog.ID]*link{}
	c.life, c.end = context.WithCancel(context.Background())
	if o.MaxMemory > 0 {
		c.budget = &exec.Budget{Limit: o.MaxMemory}
	}
	config := flow.Config{Budget: c.budget, System: c.register(o.System), Schema: c.schemaOf, Files: &c.files, Shelf: c.keeper.shelf, Staged: c.readStaged}
	c.join(&config)
	c.state = flow.New(config)
	if err := c.recoverState(); err != nil {
		c.end()
		return nil, errors.Join(err, c.shut())
	}
	c.postgres.started = c.Now()
	c.startCheckpoints()
	c.syncSources()
	c.startMember()
	return c, nil
}

// Close stops the sources and the clock, ends subscriptions and backfills, and
// writes a checkpoint. An engine in memory first lets its sinks send what they have.
func (c *Core) Close() error {
	unsent := c.flushUnsaved()
	if c.end(); c.member != nil {
		c.member.loops.Wait()
	}
	c.ddl <- struct{}{}
	defer func() { <-c.ddl }()
	c.syncSources()
	return errors.Join(unsent, c.lastCheckpoint(), c.shut())
}

func (c *Core) shut() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil
	}
	c.closed = true
	if c.timer != nil {
		c.timer.Stop()
	}
	return c.closeStorage()
}

// Catalog returns the definitions. Each DDL statement makes a new one.
func (c *Core) Catalog() *catalog.Catalog { return c.catalog.Load() }

// Files returns the policy on files.
func (c *Core) Files() Files { return c.options.Files }

// sequence makes one entry happen. fill checks the input against the state and
// writes it into the entry, which has been stamped; if it fails, nothing happens.
func (c *Core) sequence(fill func(*journal.Entry) error) error {
	return c.locked(func() error {
		e := c.stamp()
		if err := fill(e); err != nil {
			return err
		}
		return c.commit(e)
	})
}

// blank returns an empty entry, in the memory of the last.
func (c *Core) blank(clock int64) *journal.Entry {
	e := &c.entry
	clear(e.Events)
	clear(e.Changes)
	*e = journal.Entry{Clock: clock, Pauses: c.state.Pauses(), Events: e.Events[:0], Changes: e.Changes[:0], Frontiers: e.Frontiers[:0], Trims: e.Trims[:0]}
	return e
}

// commit logs and applies an entry, and then one for what it leads to.
func (c *Core) commit(e *journal.Entry) error {
	if c.member != nil {
		c.member.sign(e)
		defer c.notePost(e.Begin != nil, c.state.Ledger().Followed)
	}
	if err := c.log.Append(e); err != nil {
		return err
	}
	for {
		c.state.Ration(c.options.MaxMemory)
		if c.apply(e); c.state.Lost() != nil {
			return stopped(c.state.Lost())
		}
		e = c.blank(e.Clock)
		c.ask(e)
		if rows := c.state.TakeUnlogged(); rows != nil {
			e.Events = append(e.Events, journal.Events{Stream: flow.Rejects.ID, Rows: rows})
		}
		// The caller's entry has happened, so this one's failure is not theirs. A
		// trim is called for again.
		if e.Trims = c.state.AppendTrims(e.Trims); len(e.Pauses)+len(e.Trims)+len(e.Events)+len(e.Answers) == 0 || c.log.Append(e) != nil {
			break
		}
	}
	c.publish()
	c.setTimer()
	return nil
}

// publish shows the catalog and the clock to those who do not hold the lock.
func (c *Core) publish() {
	c.catalog.Store(c.state.Catalog())
	c.clock.Store(c.state.Clock())
}
