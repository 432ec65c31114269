package core

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Partitions and fronts repeat the home engine's posts, in order. A partition logs each with
// its position, so it takes effect once, and home keeps a post until every partition has it.
// A front keeps nothing: one that is new, or too far behind, starts from a seed.

const (
	// longPoll is how long a follower's request waits for a post.
	longPoll = 5 * time.Second
	// frontPatience is how long posts are kept for a front that has not been heard from.
	frontPatience = 2 * longPoll
	// postBytes bounds the events of one reply, and backlogBytes those that wait for partitions.
	postBytes, backlogBytes = 4 << 20, 64 << 20
)

type followCall struct {
	// Front names a follower that is not the Partition.
	Front     string
	Partition int
	After     int64
	Wait      bool
}

// posts are those through a position. With Seed, the follower first forgets all it has.
type posts struct {
	List    []*journal.Entry
	Through int64
	Seed    bool
	Width   int
}

type follower struct {
	position int64
	heard    time.Time // zero for a partition
}

func partitionName(i int) string { return strconv.Itoa(i) }

func (c *Core) serveFollow(ctx context.Context, call *followCall) (*reply, error) {
	out := &posts{}
	var cat *catalog.Catalog
	for timeout := time.After(longPoll); ; {
		var next <-chan struct{}
		err := c.peek(func() error {
			l := c.state.Ledger()
			c.noteFollower(call)
			cat, out.Width, out.Through, out.List = c.state.Catalog(), l.Width, max(l.Followed, 1), l.After(call.After)
			if out.Seed = call.After == 0 || call.Front != "" && call.After < l.Floor; out.Seed {
				out.List = append([]*journal.Entry{c.state.Seed()}, eventsOf(out.List)...)
			} else if call.Wait && len(out.List) == 0 {
				next = c.member.posted.next()
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if next == nil {
			break
		}
		select {
		case <-next:
		case <-timeout:
			call.Wait = false
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	out.narrow(cat, call)
	return &reply{Posts: out}, c.log.Sync(out.Through)
}

// noteFollower forgets the posts that nobody needs any more. The lock is held.
func (c *Core) noteFollower(call *followCall) {
	m, l := c.member, c.state.Ledger()
	if name := partitionName(call.Partition); call.Front == "" {
		m.followers[name] = follower{position: max(m.followers[name].position, call.After)}
	} else {
		m.followers[call.Front] = follower{max(m.followers[call.Front].position, call.After), time.Now()}
	}
	through := l.Followed
	for i := range l.Width {
		through = min(through, m.followers[partitionName(i)].position)
	}
	for name, f := range m.followers {
		if !f.heard.IsZero() && time.Since(f.heard) > frontPatience {
			delete(m.followers, name)
		} else if f.position > 0 {
			through = min(through, f.position)
		}
	}
	if floor := l.Floor; time.Since(m.opened) > longPoll { // by then the fronts have called
		if l.Forget(through); l.Floor != floor {
			m.posted.signal()
		}
	}
}

// eventsOf returns what a seed does not have of some posts.
func eventsOf(list []*journal.Entry) (rest []*journal.Entry) {
	for _, p := range list {
		rest = append(rest, &journal.Entry{Events: p.Events, Frontiers: p.Frontiers, Closes: p.Closes, Cluster: &journal.Cluster{}})
	}
	return rest
}

// narrow leaves only what is for one follower, and not too much of it.
func (p *posts) narrow(cat *catalog.Catalog, call *followCall) {
	list, size := p.List, 0
	p.List = nil
	for _, post := range list {
		own := *post
		if own.Events = nil; call.Front != "" {
			own.Frontiers, own.Closes, own.Cluster = nil, nil, &journal.Cluster{}
			if post.Cluster != nil {
				own.Cluster.Followed = post.Cluster.Followed
			}
		}
		for _, e := range post.Events {
			if s := cat.ByID(e.Stream); call.Front == "" && s != nil && call.Partition < s.Spread.Partitions {
				hands := make([][]journal.Events, s.Spread.Partitions)
				partitions.Deal(hands, e, partitions.Of(s, e.Rows))
				own.Events, size = append(own.Events, hands[call.Partition]...), size+e.Rows.Size()/len(hands)
			}
		}
		if own.Clock != 0 || own.Roles != nil || len(own.Changes)+len(own.Done)+len(own.Events)+len(own.Frontiers)+len(own.Closes) > 0 {
			p.List = append(p.List, &own)
		}
		if size > postBytes && !p.Seed {
			p.Through = post.Cluster.Followed
			return
		}
	}
}

// awaitFollowers keeps a source from outrunning the partitions.
func (c *Core) awaitFollowers() {
	for c.is(flow.Home) && c.life.Err() == nil {
		c.mu.Lock()
		size, next := 0, c.member.posted.next()
		for _, p := range c.state.Ledger().Posts {
			for _, e := range p.Events {
				size += e.Rows.Size()
			}
		}
		if c.mu.Unlock(); size < backlogBytes {
			return
		}
		select {
		case <-next:
		case <-c.life.Done():
		}
	}
}

// CatchUp returns once a node of a cluster has every definition, role and change of a
// table that any node has acknowledged. Elsewhere it does nothing.
func (c *Core) CatchUp(ctx context.Context) error {
	if !c.is(flow.Front) {
		return nil
	}
	return c.followOnce(ctx, false)
}

func (c *Core) keepFollowing() {
	c.persist("follow the home engine", func() (time.Duration, error) { return 0, c.followOnce(c.life, true) })
}

func (c *Core) followOnce(ctx context.Context, wait bool) error {
	m := c.member
	call := &followCall{Partition: m.Partition, After: c.followed(), Wait: wait}
	if m.Role == flow.Front {
		call.Front = m.name
	} else if err := c.Health(); err != nil { // what it says it has must be durable
		return err
	}
	r, err := c.call(ctx, HomeEngine, &request{Follow: call})
	if err != nil {
		return err
	}
	if r.Posts.Through <= c.followed() {
		return nil
	}
	release, err := acquire(ctx, m.following)
	if err != nil {
		return err
	}
	defer release()
	return c.repeat(r.Posts)
}

// repeat applies the posts that the engine does not have yet.
func (c *Core) repeat(p *posts) error {
	before := c.Catalog()
	if p.Through <= c.followed() {
		return nil
	}
	for i, post := range p.List {
		if !p.Seed && post.Cluster.Followed <= c.followed() {
			continue
		}
		if post.Cluster != nil && post.Cluster.Placed != nil {
			if err := c.runPart(post.Cluster); err != nil {
				return err
			}
		}
		if err := c.peek(func() error { return c.repeatPost(post, p.Seed && i == 0) }); err != nil {
			return err
		}
	}
	err := c.peek(func() error {
		if c.member.width = p.Width; c.state.Ledger().Followed >= p.Through {
			return nil
		}
		e := c.stamp()
		e.Cluster = &journal.Cluster{Followed: p.Through}
		return c.commit(e)
	})
	if err == nil && c.Catalog() != before {
		err = c.exclusively(c.life, func(context.Context) error { return nil }) // for the links of caches
	}
	return err
}

// repeatPost logs a post as an entry. The lock is held.
func (c *Core) repeatPost(post *journal.Entry, seed bool) error {
	if seed {
		e := c.stamp()
		for _, o := range c.state.Catalog().Objects() {
			if !o.System() {
				e.Drops = append(e.Drops, o.ID)
			}
		}
		if err := c.log.Append(e); err != nil {
			return err
		}
		c.apply(e) // and no session sees the catalog that this leaves
	}
	e := c.stamp()
	if post.Clock > e.Clock {
		e.Clock, e.Frontiers = post.Clock, c.state.AppendIdleMoves(e.Frontiers, post.Clock)
	}
	e.Changes, e.Done = append(e.Changes, post.Changes...), post.Done
	e.Defines, e.Drops, e.Roles, e.Cluster = post.Defines, post.Drops, post.Roles, &journal.Cluster{}
	open := func(id catalog.ID) bool {
		s := c.state.Catalog().ByID(id)
		if s != nil {
			_, _, err := c.openStream(s)
			return err == nil
		}
		return false
	}
	t := c.NewTxn()
	for _, part := range post.Events {
		if s := c.state.Catalog().ByID(part.Stream); open(part.Stream) {
			t.events = append(t.events, &events{stream: s, rows: part.Rows, times: part.Times})
		}
	}
	shut := func(f journal.Frontier) bool { return !open(f.Stream) }
	e.Frontiers = append(e.Frontiers, slices.DeleteFunc(post.Frontiers, shut)...)
	e.Closes = slices.DeleteFunc(post.Closes, func(id catalog.ID) bool { return !open(id) })
	if post.Cluster != nil {
		e.Cluster.Followed = post.Cluster.Followed
	}
	if err := t.enterEvents(e, true); err != nil {
		return err
	}
	return c.commit(e)
}

// runPart starts a partition's part of a query, and lets writes go on meanwhile.
func (c *Core) runPart(post *journal.Cluster) error {
	placed := post.Placed
	o := flow.Unmerged(placed.Object)
	if c.member.Partition >= flow.Partitions(o) || c.Catalog().ByID(o.ID) != nil {
		return nil
	}
	if placed.Partial != nil {
		o = o.Clone()
		o.Kind, o.Columns, o.Policy, o.Timing, o.Query = catalog.MaterializedView, placed.Partial.Columns, nil, nil, new(*o.Query)
		o.Query.Keys = nil
	}
	return c.exclusively(c.life, func(ctx context.Context) error {
		err := c.sequence(func(e *journal.Entry) error {
			e.Begin, e.Cluster = o, &journal.Cluster{Plan: placed.Part}
			c.member.admits = post.Followed
			return nil
		})
		if err != nil {
			return err
		}
		// Home has published it. If it fails here, it is a query that has failed.
		if err := c.catchUp(ctx, c.state.Building()); ctx.Err() != nil {
			return err
		} else if err != nil {
			return c.failPart(err)
		}
		return c.sequence(func(e *journal.Entry) error {
			e.Publish = true
			return nil
		})
	})
}

func (c *Core) failPart(cause error) error {
	if sqlerr.From(cause).Code == sqlerr.IOError {
		return cause // the next try may be able to read it
	}
	return c.sequence(func(e *journal.Entry) error {
		e.Publish, e.Cluster = true, &journal.Cluster{Failure: sqlerr.From(cause)}
		return nil
	})
}

// reach waits until a partition has a post.
func (c *Core) reach(ctx context.Context, post int64, write bool) error {
	for {
		c.mu.Lock()
		if c.state.Ledger().Followed >= post || write && c.member.admits >= post {
			c.mu.Unlock()
			return nil
		}
		next := c.member.posted.next()
		c.mu.Unlock()
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// notePost wakes those who wait for a post, if an entry may have brought one. The lock is held.
func (c *Core) notePost(begun bool, before int64) {
	if c.state.Ledger().Followed != before || begun {
		c.member.posted.signal()
	}
}
