package core

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// What needs all of a partitioned object's rows in one order runs at home, on a merged copy:
// subscriptions, sinks, whole queries and second stages. Home logs the rows together with
// how far it has read each partition, so each row is merged once.

const (
	// feedRows is about how many rows of an object a partition gives at a time, and
	// takenRows how many it keeps that have been merged.
	feedRows, takenRows = 4 * vec.ChunkRows, vec.ChunkRows
	// The pause between passes grows from the first of these to the second while nothing comes.
	leastPause, mostPause = 10 * time.Millisecond, 160 * time.Millisecond
)

// feedCall asks for an object's rows from a number on. Home has logged the earlier ones.
type feedCall struct {
	Object catalog.ID
	From   int64
}

// copiesUnder returns the objects whose merged rows reach some others.
func copiesUnder(cat *catalog.Catalog, objects []*catalog.Object) (copies []*catalog.Object) {
	seen := map[catalog.ID]bool{}
	var visit func(catalog.ID)
	visit = func(id catalog.ID) {
		o := cat.ByID(id)
		if seen[id] || o == nil {
			return
		}
		if seen[id] = true; flow.Partitions(o) > 0 {
			copies = append(copies, o)
			return
		}
		for _, other := range cat.Objects() {
			if o.Needs(other.ID) || other.Routing != nil && other.Feeds(id) {
				visit(other.ID)
			}
		}
	}
	for _, o := range objects {
		visit(o.ID)
	}
	return copies
}

// mergeable refuses a query at home whose inputs would not make the steps that they do on
// one server. Each copy has an order of its own, and so has what arrives at home.
func mergeable(cat *catalog.Catalog, objects []*catalog.Object) error {
	copies := copiesUnder(cat, objects)
	var origins []catalog.ID
	for _, o := range objects {
		origins = append(origins, o.Origins...)
	}
	for i, o := range copies {
		own := basesOf(cat, o)
		if slices.Contains(own, catalog.Arrival) && slices.ContainsFunc(origins, func(id catalog.ID) bool { return id != o.Origins[0] }) {
			return notInCluster(fmt.Sprintf("a query across keys of %q, which runs on arrival time, and of another stream", o.Name),
				"Give the streams a time column, or join them on their partition key.")
		}
		for _, other := range copies[:i] {
			if slices.ContainsFunc(basesOf(cat, other), func(id catalog.ID) bool { return slices.Contains(own, id) }) {
				return notInCluster(fmt.Sprintf("a query across keys of both %q and %q, which come of one partitioned stream", other.Name, o.Name),
					"Read the stream itself, through plain views if you like.")
			}
		}
	}
	return nil
}

// basesOf returns the origins that a partitioned object, or a first stage, has in partitions.
func basesOf(cat *catalog.Catalog, o *catalog.Object) (origins []catalog.ID) {
	if o.Spread != nil {
		return o.Spread.Origins
	}
	for _, other := range cat.Objects() {
		if o.Needs(other.ID) {
			origins = append(origins, basesOf(cat, other)...)
		}
	}
	return origins
}

// unmerged says whether a query could run at home as things are.
func (c *Core) unmerged(objects []*catalog.Object) error {
	if !c.is(flow.Home) {
		return nil
	}
	for _, o := range objects {
		if lacksCopy(c.Catalog().ByID(o.ID)) {
			return notInCluster(fmt.Sprintf("making a running query read partitioned %s %q", o.Kind, o.Name), "Drop the query, and create it again.")
		}
	}
	return mergeable(c.Catalog(), objects)
}

// mergeFor has home keep copies of those of some objects that are partitioned, and brings
// them up to date. The DDL lock is held.
func (d *definition) mergeFor(ctx context.Context, objects []*catalog.Object) error {
	if d.member == nil {
		return nil
	}
	d.Notices = append(d.Notices, d.rejectsNotice(objects)...)
	if err := d.startMerging(objects); err != nil {
		return err
	}
	return d.awaitMerged(ctx, objects)
}

func hasRejects(objects []*catalog.Object) bool {
	return slices.ContainsFunc(objects, func(o *catalog.Object) bool { return o.ID == flow.Rejects.ID })
}

func (c *Core) rejectsNotice(objects []*catalog.Object) []sqlerr.Notice {
	if !hasRejects(objects) {
		return nil
	}
	return []sqlerr.Notice{{
		Warning: true, Code: sqlerr.Warning, Message: "in a cluster, this does not get the rows that partitions reject",
		Hint: "A plain SELECT from freshet.rejects has them.",
	}}
}

func lacksCopy(o *catalog.Object) bool { return o != nil && o.Spread != nil && !o.Spread.Merged }

// startMerging needs the DDL lock.
func (c *Core) startMerging(objects []*catalog.Object) error {
	cat := c.Catalog()
	var defines []journal.Define
	for _, o := range objects {
		if o = cat.ByID(o.ID); lacksCopy(o) {
			o = o.Clone()
			o.Spread = new(*o.Spread)
			o.Spread.Merged, defines = true, append(defines, journal.Define{Object: o})
		}
	}
	if err := mergeable(cat, objects); err != nil || len(defines) == 0 {
		return err
	}
	return c.sequence(func(e *journal.Entry) error {
		e.Defines, e.Cluster = defines, &journal.Cluster{} // which keeps it from being taken for a command's
		return nil
	})
}

// awaitMerged returns once some objects show all that partitions had acknowledged at the call.
func (c *Core) awaitMerged(ctx context.Context, objects []*catalog.Object) error {
	copies := copiesUnder(c.Catalog(), objects)
	// Any query at home may reject what is on its way to it.
	if !c.is(flow.Home) || len(copies) == 0 && !hasRejects(objects) {
		return nil
	}
	if _, err := c.mergePass(ctx); err != nil {
		return err
	}
	return c.peek(func() error {
		for _, o := range copies {
			if merged, _ := c.state.Copy(o.ID); merged != nil && merged.Err != nil {
				return merged.Err
			}
		}
		return nil
	})
}

// mergeBefore keeps a table's change from overtaking events on their way to a query at home.
func (c *Core) mergeBefore(ctx context.Context, changes []journal.Change) error {
	cat := c.Catalog()
	for _, change := range changes {
		whole := slices.DeleteFunc(cat.Dependants(change.Table), func(o *catalog.Object) bool { return !o.Running() || flow.Partitions(o) > 0 })
		if len(copiesUnder(cat, whole)) > 0 {
			_, err := c.mergePass(ctx)
			return err
		}
	}
	return nil
}

func (c *Core) keepMerging() {
	pause := leastPause
	c.persist("merge the partitions", func() (time.Duration, error) {
		moved, err := c.mergePass(c.life)
		if pause = min(2*pause, mostPause); moved {
			pause = leastPause
		}
		return pause, err
	})
}

// mergePass merges what the partitions have now, and reports whether that was any row.
// Callers who come during one pass share the next.
func (c *Core) mergePass(ctx context.Context) (moved bool, err error) {
	m := c.member
	m.mu.Lock()
	begun := m.begun
	m.mu.Unlock()
	release, err := acquire(ctx, m.merging)
	if err != nil {
		return false, err
	}
	defer release()
	if m.finished > begun {
		return false, nil
	}
	m.mu.Lock()
	m.begun++
	m.mu.Unlock()
	goals := map[catalog.ID]int64{}
	for more := true; more; {
		var rows bool
		cat := c.Catalog()
		if rows, more, err = c.mergeRound(ctx, goals); err != nil && c.Catalog() == cat {
			return moved, err
		}
		moved, more = moved || rows, more || err != nil // DDL has overtaken it
	}
	m.finished = m.begun
	return moved, nil
}

// merging is one object's part in a round.
type merging struct {
	id, origin catalog.ID
	was        *journal.Copy
	feeds      []partitions.Feed
	// opens is as for partitions.Merge.
	opens bool
}

// opensAtOnce reports whether an object is a stream that a second stage makes of views alone.
func opensAtOnce(cat *catalog.Catalog, o *catalog.Object) bool {
	return o.Kind == catalog.Stream && o.Query != nil && o.Query.Stage > 0 && !readsEvents(cat, o)
}

// readsEvents reports whether a query reads a stream, be that through plain views.
func readsEvents(cat *catalog.Catalog, o *catalog.Object) bool {
	return slices.ContainsFunc(cat.Objects(), func(input *catalog.Object) bool {
		return o.Needs(input.ID) && (input.Kind == catalog.Stream || input.Kind == catalog.View && readsEvents(cat, input))
	})
}

// mergeRound reports whether it merged rows, and whether some copy is short of its goal:
// the time that its partitions had reached in the first round.
func (c *Core) mergeRound(ctx context.Context, goals map[catalog.ID]int64) (rows, more bool, err error) {
	list, err := c.fetchFeeds(ctx)
	if err != nil {
		return false, false, err
	}
	var news []journal.Merged
	for _, o := range list {
		m := partitions.Merge(o.was, o.origin, o.feeds, o.opens)
		was, is := o.was.Progress, m.Copy.Progress
		if m.Object = o.id; !slices.Equal(m.Copy.Next, o.was.Next) || m.Copy.Err != nil ||
			was.Time != is.Time || was.Closed != is.Closed || was.Struck != is.Struck || !slices.Equal(was.Open, is.Open) {
			news, rows = append(news, m), rows || m.Rows.N > 0
		}
		if _, known := goals[o.id]; !known {
			goals[o.id] = vec.Never
			for _, f := range o.feeds {
				if !f.Progress.Closed {
					goals[o.id] = min(goals[o.id], f.Progress.Time)
				}
			}
		}
		more = more || slices.ContainsFunc(o.feeds, func(f partitions.Feed) bool { return f.More && f.Until <= goals[o.id] })
	}
	if len(news) == 0 {
		return false, false, nil
	}
	return rows, more, c.sequence(func(e *journal.Entry) error {
		e.Cluster = &journal.Cluster{Merged: slices.DeleteFunc(news, func(m journal.Merged) bool {
			merged, _ := c.state.Copy(m.Object)
			return merged == nil // it has been dropped
		})}
		return nil
	})
}

func (c *Core) fetchFeeds(ctx context.Context) (list []*merging, err error) {
	width := 0
	err = c.peek(func() error {
		for _, o := range c.state.Catalog().Objects() {
			m := &merging{id: o.ID, feeds: make([]partitions.Feed, flow.Partitions(o))}
			if o.Spread == nil {
				m.id = -o.ID
			}
			if m.was, m.origin = c.state.Copy(m.id); m.was != nil && m.was.Err == nil && !lacksCopy(o) {
				m.opens = len(m.was.Next) == 0 && opensAtOnce(c.state.Catalog(), o)
				list, width = append(list, m), max(width, len(m.feeds))
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return list, together(width, func(i int) error {
		r, asked := &request{}, slices.DeleteFunc(slices.Clone(list), func(m *merging) bool { return i >= len(m.feeds) })
		for k, m := range asked {
			if r.Feed = append(r.Feed, feedCall{Object: max(m.id, -m.id)}); len(m.was.Next) > 0 {
				r.Feed[k].From = m.was.Next[i]
			}
		}
		answer, err := c.call(ctx, i, r)
		for k := 0; err == nil && k < len(asked); k++ {
			asked[k].feeds[i] = answer.Feeds[k]
		}
		return err
	})
}

func (c *Core) serveFeed(calls []feedCall) (*reply, error) {
	out := &reply{}
	return out, c.locked(func() error {
		var taken []journal.Trim
		timely := false
		for _, call := range calls {
			if held := c.state.Held(call.Object); held > 0 && call.From >= held+takenRows {
				taken = append(taken, journal.Trim{Stream: call.Object, First: call.From})
			}
			o := c.state.Catalog().ByID(call.Object)
			timely = timely || o != nil && flow.Clocked(o) && !c.options.ManualClock
		}
		// Home will take the clock that it is told for a promise, so that must be logged.
		if len(taken) > 0 || timely {
			e := c.stamp()
			e.Cluster = &journal.Cluster{Taken: taken}
			if err := c.commit(e); err != nil {
				return err
			}
		}
		c.owed = c.state.Position()
		for _, call := range calls {
			f, err := c.state.Feed(call.Object, call.From, feedRows)
			if err != nil {
				return err
			}
			out.Feeds, c.member.asked[call.Object] = append(out.Feeds, f), f.First
		}
		return nil
	})
}
