package core

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The files whose names start with "cluster" say what the engines of a cluster ask of each
// other. Where each runs, what its log is, and how a request gets there is for package cluster.

// HomeEngine is the number of the home engine. Partitions count from 0.
const HomeEngine = -1

// Cluster makes an engine a member of one.
type Cluster struct {
	Role      flow.Role
	Partition int
	// Call sends a request to the Serve of an engine, wherever that is. The request may
	// arrive more than once.
	Call func(ctx context.Context, engine int, request []byte) (Replies, error)
	// Session returns the environment of a new session, and what ends that.
	Session func(c *Core, user, role string) (*funcs.Env, func(), error)
	// Partitions gives a front the rows of freshet.partitions.
	Partitions func(*catalog.Catalog, *vec.Chunk)
}

// Replies are those to one request.
type Replies interface {
	// Next returns nil at the end. It fails with ErrMoved if the engine goes after the first.
	Next(ctx context.Context) ([]byte, error)
	// Close ends the request's work.
	Close()
}

// ErrMoved says that what a statement was reading is no longer where it was.
var ErrMoved = sqlerr.New(sqlerr.SerializationFailure, "a part of the cluster has moved to another node").WithHint("Run the statement again.")

// member is what an engine has only in a cluster.
type member struct {
	*Cluster
	name  string
	loops sync.WaitGroup

	// These are under Core.mu. posted is a change of the ledger's Followed or Posts, or of admits.
	posted occasion
	// admits is the post that a partition is at work on, which writes need not wait for.
	admits int64
	// width is the home engine's, as a follower has heard it.
	width int
	// followers are how far each has come, and signing what the next definition answers.
	followers map[string]follower
	signing   *request
	opened    time.Time
	// asked is the number from which home last asked for each object's rows.
	asked map[catalog.ID]int64

	// commands is held through a command at home, following while posts are applied, and
	// merging through a pass over the partitions. passes counts those begun and finished.
	commands, following, merging chan struct{}
	begun, finished              int64

	mu      sync.Mutex
	lanes   []journal.Receipt
	handles map[string]*handle
}

// join makes an engine what its options say, before it has a state.
func (c *Core) join(config *flow.Config) {
	o := c.options.Cluster
	if o == nil {
		return
	}
	c.member = &member{
		Cluster: o, name: rand.Text(), opened: time.Now(), followers: map[string]follower{}, handles: map[string]*handle{},
		asked:    map[catalog.ID]int64{},
		commands: make(chan struct{}, 1), following: make(chan struct{}, 1), merging: make(chan struct{}, 1),
	}
	config.Role, config.Partition, config.ManualClock = o.Role, o.Partition, c.options.ManualClock
	c.confineSystem()
}

func (c *Core) is(role flow.Role) bool { return c.member != nil && c.member.Role == role }

// connects reports whether the engine is the one to use an object's connector.
func (c *Core) connects(o *catalog.Object) bool {
	return c.member == nil || c.is(flow.Home) || c.is(flow.Front) && o.Kind == catalog.Cache
}

func (c *Core) startMember() {
	switch {
	case c.is(flow.Home):
		c.member.loops.Go(c.keepMerging)
	case c.member != nil:
		c.member.loops.Go(c.keepFollowing)
	}
}

// persist calls try until the engine closes. It waits as long as that says.
func (c *Core) persist(what string, try func() (time.Duration, error)) {
	for c.life.Err() == nil {
		wait, err := try()
		if err != nil && c.life.Err() == nil {
			cmp.Or(c.options.Logger, slog.Default()).Warn("could not "+what+"; trying again", "error", err)
			wait = time.Second
		}
		select {
		case <-time.After(wait):
		case <-c.life.Done():
		}
	}
}

func acquire(ctx context.Context, lock chan struct{}) (release func(), err error) {
	select {
	case lock <- struct{}{}:
		return func() { <-lock }, nil
	case <-ctx.Done():
		return nil, sqlerr.From(ctx.Err())
	}
}

// Standing is how far a member has come.
type Standing struct {
	// Position is that of its log.
	Position int64
	// Lag counts the posts that a partition has yet to hear of, as far as home knows.
	Lag []int64
	// Unmerged is how many of a partition's rows home has yet to merge.
	Unmerged int64
	// Events is how many its streams have had, and the rest is what its queries keep.
	Events, StateRows, StateBytes int64
}

// Width returns how many partitions the cluster needs.
func (c *Core) Width() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return max(c.member.width, c.state.Ledger().Width)
}

// Stopped returns why an engine's state is of no more use, or nil. It does not wait for the log.
func (c *Core) Stopped() error { return c.peek(func() error { return nil }) }

// Ask returns the standing of an engine.
func (c *Core) Ask(ctx context.Context, engine int) (*Standing, error) {
	r, err := c.call(ctx, engine, &request{Standing: true})
	if err != nil {
		return nil, err
	}
	return r.Standing, nil
}

func (c *Core) standing() (*reply, error) {
	var s Standing
	return &reply{Standing: &s}, c.peek(func() error {
		l := c.state.Ledger()
		s = Standing{Position: c.state.Position()}
		for i := 0; c.is(flow.Home) && i < l.Width; i++ {
			s.Lag = append(s.Lag, int64(len(l.After(c.member.followers[partitionName(i)].position))))
		}
		for _, o := range c.state.Catalog().Objects() {
			if asked := c.member.asked[o.ID]; asked > 0 {
				s.Unmerged += c.state.Unmerged(o.ID, asked)
			}
			switch {
			case o.System() || !c.state.Holds(o):
			case o.Running():
				q := c.state.QueryStatus(o.ID)
				s.StateRows, s.StateBytes = s.StateRows+int64(q.Rows), s.StateBytes+int64(q.Bytes)
			case o.Kind == catalog.Stream:
				s.Events += c.state.StreamStatus(o.ID).Next - 1
			}
		}
		return nil
	})
}
