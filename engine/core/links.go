package core

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/connectors/cache"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/deliver"
)

// link is the connector of an attached table, cache or sink, for one set of its options.
// It is no part of the state: all that it learns enters the log.
type link struct {
	options []cql.Option
	// One of these four is set. broken says why there is no connector, as when the
	// server has restarted without a variable that the options name.
	table  *builtin.Table
	cache  *cache.Cache
	sink   *builtin.Sink
	broken error
	// runner drives a sink that is not paused.
	paused bool
	runner atomic.Pointer[deliver.Runner]

	health connectors.Health
	// life ends when the link closes, which then waits for its workers.
	life    context.Context
	end     context.CancelFunc
	mu      sync.Mutex
	workers sync.WaitGroup

	// reading is held through a table's refresh. due is the time of the next, under mu.
	reading chan struct{}
	due     int64
}

// links are those of the catalog's objects.
type links struct {
	mu   sync.Mutex
	byID map[catalog.ID]*link
}

// newLink checks an object's options. It connects to nothing.
func (c *Core) newLink(o *catalog.Object) *link {
	l := &link{options: o.Options, paused: o.Paused, reading: make(chan struct{}, 1)}
	l.life, l.end = context.WithCancel(c.life)
	switch o.Kind {
	case catalog.Cache:
		l.cache, l.broken = builtin.NewCache(o)
	case catalog.Sink:
		l.sink, l.broken = builtin.NewSink(o, c.options.Files.Resolve)
	default:
		l.table, l.broken = builtin.NewTable(o, c.options.Files.Resolve)
	}
	if l.broken != nil {
		l.table = nil
		l.health.Note(c.Now(), l.broken)
	}
	return l
}

// work runs f on a goroutine, and reports false if the link has closed.
func (l *link) work(f func()) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	open := l.life.Err() == nil
	if open {
		l.workers.Go(f)
	}
	return open
}

// close must be called without the engine's lock, which workers take.
func (l *link) close() {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	if l.cache != nil {
		l.cache.Close()
	}
	l.workers.Wait()
	if l.sink != nil {
		l.sink.Close()
	}
}

// link returns the link of an attached object, or nil if it has none now.
func (c *Core) link(id catalog.ID) *link {
	c.links.mu.Lock()
	defer c.links.mu.Unlock()
	return c.links.byID[id]
}

// setLink gives an object a link, or none, and closes the one that it had. The DDL
// lock is held.
func (c *Core) setLink(id catalog.ID, l *link) {
	c.links.mu.Lock()
	old := c.links.byID[id]
	if l == nil {
		delete(c.links.byID, id)
	} else {
		c.links.byID[id] = l
	}
	c.links.mu.Unlock()
	if old != nil {
		old.close()
	}
	if l == nil {
		return
	}
	if l.sink != nil && !l.paused {
		c.startRunner(id, l)
	}
	if l.table != nil && l.table.Refresh > 0 && !c.options.ManualClock {
		l.work(func() { c.keepFresh(id, l) })
	}
	_ = c.locked(c.askAgain) // if this fails, the next entry asks
}

// syncLinks makes the links those of the catalog. The DDL lock is held.
func (c *Core) syncLinks() {
	cat, open := c.Catalog(), c.life.Err() == nil
	for id := range c.links.byID { // only the holder of the DDL lock writes it
		if !open || cat.ByID(id) == nil {
			c.setLink(id, nil)
		}
	}
	for _, o := range cat.Objects() {
		linked := o.Attached() || o.Kind == catalog.Sink && !o.Detached
		if l := c.links.byID[o.ID]; open && linked && c.connects(o) && (l == nil || l.paused != o.Paused || !sameOptions(l.options, o.Options)) {
			c.setLink(o.ID, c.newLink(o))
		}
	}
}

func sameOptions(a, b []cql.Option) bool {
	return slices.EqualFunc(a, b, func(a, b cql.Option) bool { return a.Name == b.Name && a.Value == b.Value })
}
