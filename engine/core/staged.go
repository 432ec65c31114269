package core

import (
	"crypto/rand"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/disk"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/vec"
)

const stagedPrefix = "rows-"

// staged is a run of a large write that waits in the store and not in memory: the
// events of one stream, and the rejects among them. The entry that names its file
// is its commit mark.
type staged struct {
	name string
	rows int64
	// spread lets most runs be admitted without being read.
	spread  order.Spread
	written chan struct{}
	err     error
}

// stageBytes is how many bytes of events a transaction holds in memory.
func (c *Core) stageBytes() int64 { return c.checkpointBytes() / 4 }

// stage counts bytes that were written to a stream, and moves them to the store
// once there are enough.
func (t *Txn) stage(s *catalog.Object, bytes int) error {
	if t.loose += int64(bytes); t.loose < t.core.stageBytes() || t.core.keeper.store == nil {
		return nil
	}
	from, size := len(t.events), int64(0)
	for ; from > t.sealed && (t.events[from-1].stream == s || t.events[from-1].stream == flow.Rejects); from-- {
		size += int64(t.events[from-1].rows.Size())
	}
	if t.loose = 0; size < t.core.stageBytes()/2 {
		return nil
	}
	run, parts := &staged{spread: order.NoSpread}, []journal.Events{}
	for _, e := range t.events[from:] {
		if e.rows.N > 0 {
			parts = append(parts, journal.Events{Stream: e.stream.ID, Rows: e.rows, Times: e.times})
		}
		if e.stream == s {
			run.rows += int64(e.rows.N)
			run.spread.Add(e.times)
		}
	}
	if err := t.put(run, parts); err != nil {
		return err
	}
	// The batches stay behind it as spares.
	t.events = append(t.events, t.events[from])[:from+1]
	t.events[from] = &events{stream: s, rows: vec.NewChunk(s.Types()), staged: run}
	t.sealed = from + 1
	return nil
}

// put starts to write a run's file, once the one before has been written.
func (t *Txn) put(run *staged, parts []journal.Events) (err error) {
	if err := t.awaitStaged(); err != nil {
		return err
	}
	if t.encoded, err = stored.Append(t.encoded[:0], &parts); err != nil {
		return err
	}
	run.name, run.written, t.writing = stagedPrefix+strings.ToLower(rand.Text()), make(chan struct{}), run
	go func(data []byte) {
		run.err = t.core.keeper.store.Put(run.name, data)
		close(run.written)
	}(t.encoded)
	return nil
}

// awaitStaged returns once every run is durable.
func (t *Txn) awaitStaged() error {
	run := t.writing
	if run == nil {
		return nil
	}
	<-run.written
	return run.err
}

// unstage forgets the run that e stands for, if any.
func (t *Txn) unstage(e *events) {
	run := e.staged
	if run == nil {
		return
	}
	<-run.written
	if e.staged = nil; t.writing == run {
		t.writing, t.encoded = nil, nil
	}
	_ = t.core.keeper.store.Remove(run.name) // the next start removes it otherwise
}

// handOverStaged leaves the files to the log, which has named them.
func (t *Txn) handOverStaged() {
	for _, e := range t.events {
		e.staged = nil
	}
	t.writing, t.encoded = nil, nil
}

func (c *Core) readStaged(name string) ([]journal.Events, error) {
	data, err := c.keeper.store.Get(name)
	if err != nil {
		return nil, err
	}
	parts, err := stored.Decode[[]journal.Events](data)
	if err != nil {
		return nil, disk.Unreadable(name, err)
	}
	return *parts, nil
}

// enterStaged admits a run. One that may have late events is read, and written
// again with those as rejects.
func (t *Txn) enterStaged(e *journal.Entry, batch *events, lenient bool) error {
	in, err := t.intakeOf(batch.stream, e.Clock)
	if err != nil {
		return err
	}
	if run := batch.staged; in.frontier.AdmitAll(run.spread, in.stream.Policy.Lateness, in.limit) {
		in.rows += run.rows
	} else if err := t.sift(in, batch, lenient); err != nil {
		return err
	}
	e.Events = append(e.Events, journal.Events{Stream: in.stream.ID, Staged: batch.staged.name})
	return nil
}

func (t *Txn) sift(in *intake, batch *events, lenient bool) error {
	parts, err := t.core.readStaged(batch.staged.name)
	if err != nil {
		return err
	}
	var sifted []journal.Events
	for _, part := range parts {
		if part.Stream != in.stream.ID {
			sifted = append(sifted, part)
		} else if sifted, err = in.enter(sifted, part, lenient); err != nil {
			return err
		}
	}
	t.unstage(batch)
	run := &staged{}
	if err := t.put(run, sifted); err != nil {
		return err
	}
	batch.staged = run
	return t.awaitStaged()
}
