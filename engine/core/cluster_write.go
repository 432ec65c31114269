package core

import (
	"context"
	"errors"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/partitions"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/spread"
)

// writeCall is one engine's part of a commit.
type writeCall struct {
	// Shapes are those of the objects, as the rows were checked against them.
	Shapes    []shape
	Changes   []journal.Change
	Events    []journal.Events
	Frontiers []journal.Frontier
	Closes    []catalog.ID
}

// shape has what writesAs compares.
type shape struct {
	ID    catalog.ID
	Name  string
	Parts int
}

func shapeOf(o *catalog.Object) shape {
	return shape{o.ID, o.Name, len(o.Columns) + len(o.Uniques) + len(o.Checks)}
}

func (w *writeCall) note(o *catalog.Object) {
	if s := shapeOf(o); !slices.Contains(w.Shapes, s) {
		w.Shapes = append(w.Shapes, s)
	}
}

// dealt is a commit's events for partitioned streams.
type dealt struct {
	hands   [][]journal.Events
	streams []*dealing
}

// dealing follows one stream's frontier through a commit, in each partition.
type dealing struct {
	intake    intake
	frontiers []int64
	greatest  int64
}

// forward is commit for a front. Tables and other streams go to the home engine, and then
// each partition gets its events together with the frontier that the whole commit leads
// to. So no partition's move can make another's rows of the same commit late.
func (t *Txn) forward(ctx context.Context) (done Committed, err error) {
	c, home, parts := t.core, &writeCall{}, &dealt{}
	err = c.peek(func() error {
		var e journal.Entry
		if err := t.enterChanges(&e); err != nil {
			return err
		}
		for _, change := range e.Changes {
			home.note(c.state.Catalog().ByID(change.Table))
			home.Changes = append(home.Changes, journal.Change{Table: change.Table, Removed: change.Removed.Clone(), Added: change.Added.Clone()})
		}
		return nil
	})
	for i := 0; err == nil && i < len(t.events); i++ {
		if e := t.events[i]; e.rows.N > 0 && e.stream.Spread != nil {
			err = t.deal(ctx, parts, e)
		} else if e.rows.N > 0 {
			home.note(e.stream)
			home.Events = append(home.Events, journal.Events{Stream: e.stream.ID, Rows: e.rows, Times: e.times})
		}
	}
	after := &writeCall{} // the moves of partitioned streams follow their events
	for _, m := range t.moves {
		if err != nil || m == (move{}) {
			continue
		}
		if s := c.Catalog().ByID(m.stream); s != nil && s.Spread != nil {
			err = c.addMove(after, m)
		} else {
			err = c.addMove(home, m)
		}
	}
	if err != nil {
		return done, err
	}
	// Once a part is sent it may happen, so the client must hear how that ends.
	if err := ctx.Err(); err != nil {
		return done, sqlerr.From(err)
	}
	// What is to run once is done only when every partition has its rows, or another node would
	// go on without them. Until then each partition knows by the labels whether it has.
	labels := t.labels
	if len(home.Shapes) > 0 {
		r, err := c.writeHome(home, labels)
		if err != nil || r.Repeated {
			return done, err
		}
		done, labels = Committed{r.Count, r.Notices}, nil
	}
	if err = c.writeParts(parts, labels, &done, len(home.Shapes) > 0); err == nil && len(after.Shapes)+len(labels) > 0 {
		_, err = c.writeHome(after, labels)
	}
	return done, err
}

// startDealing asks one partition for a stream's frontier, which all have between commits.
// A lone row needs no such care: if it is late, nothing else has been written.
func (t *Txn) startDealing(ctx context.Context, s *catalog.Object) (*dealing, error) {
	c, frontier := t.core, int64(vec.Dawn)
	if lone := len(t.events)+len(t.drafts)+len(t.labels) == 1 && t.events[0].rows.N == 1; !lone && s.Timing.Column >= 0 && !s.Policy.RejectLate {
		r, err := c.call(ctx, 0, &request{Frontier: s.ID, Labels: t.labels})
		if err != nil {
			return nil, err
		}
		frontier = r.Count
	}
	d := &dealing{frontiers: slices.Repeat([]int64{frontier}, s.Spread.Partitions), greatest: vec.Dawn}
	return d, c.peek(func() error {
		in, err := t.intakeOf(s, c.Now())
		if err == nil {
			d.intake = *in
		}
		return err
	})
}

func (c *Core) serveFrontier(stream catalog.ID, labels []string) (*reply, error) {
	r := &reply{Count: vec.Dawn}
	return r, c.peek(func() error {
		s := c.state.Catalog().ByID(stream)
		if s == nil || c.hasRun(labels) {
			return nil // the write will say so
		}
		_, frontier, err := c.openStream(s)
		r.Count = frontier.Time
		return err
	})
}

// deal refuses what it can tell would be late or too far ahead, before any partition has written.
func (t *Txn) deal(ctx context.Context, d *dealt, e *events) error {
	s := e.stream
	at := slices.IndexFunc(d.streams, func(other *dealing) bool { return other.intake.stream.ID == s.ID })
	if at < 0 {
		started, err := t.startDealing(ctx, s)
		if err != nil {
			return err
		}
		at, d.streams = len(d.streams), append(d.streams, started)
		d.hands = append(d.hands, make([][]journal.Events, max(s.Spread.Partitions-len(d.hands), 0))...)
	}
	own, places := d.streams[at], partitions.Of(s, e.rows)
	in := &own.intake
	if !writesAs(in.stream, s) {
		return flow.Changed(s)
	}
	for i, time := range e.times {
		switch frontier := &own.frontiers[places[i]]; {
		case time >= *frontier && time <= in.limit:
			*frontier, own.greatest = max(*frontier, order.Earlier(time, in.stream.Policy.Lateness)), max(own.greatest, time)
		case !in.stream.Policy.RejectLate:
			in.frontier = order.Frontier{Time: *frontier, Greatest: order.Later(*frontier, in.stream.Policy.Lateness)}
			return in.refusal(in.rows+int64(i)+1, time, table.RowText(e.rows, i))
		}
	}
	in.rows += int64(e.rows.N)
	partitions.Deal(d.hands, journal.Events{Stream: s.ID, Rows: e.rows, Times: e.times}, places)
	return nil
}

func (c *Core) writeHome(w *writeCall, labels []string) (*reply, error) {
	receipt, release := c.member.lane()
	defer release()
	return c.callHome(c.life, &request{Receipt: receipt, Labels: labels, Write: w})
}

// callHome returns once this engine, too, shows what a request has done.
func (c *Core) callHome(ctx context.Context, r *request) (*reply, error) {
	answer, err := c.call(ctx, HomeEngine, r)
	if err == nil && answer.Followed > c.followed() {
		err = c.CatchUp(c.life)
	}
	return answer, c.interrupted(unresolved(err))
}

// unresolved says of a write whose engine could not be reached that it may yet have happened.
func unresolved(err error) error {
	if err == nil || sqlerr.From(err).Code != sqlerr.ConnectionFailure {
		return err
	}
	return sqlerr.New(sqlerr.TransactionResolutionUnknown, "%s", err).WithDetail("The statement may or may not have taken effect.")
}

func (c *Core) writeParts(d *dealt, labels []string, done *Committed, partly bool) error {
	receipt, release := c.member.lane()
	defer release()
	replies := make([]*reply, len(d.hands))
	err := together(len(d.hands), func(i int) (err error) {
		w := &writeCall{Events: d.hands[i]}
		for _, own := range d.streams {
			s := own.intake.stream
			if w.note(s); i < s.Spread.Partitions && own.greatest != vec.Dawn {
				f := journal.Frontier{Stream: s.ID, Time: order.Earlier(own.greatest, s.Policy.Lateness), Greatest: &own.greatest}
				w.Frontiers = append(w.Frontiers, f)
			}
		}
		if len(w.Events)+len(w.Frontiers) > 0 {
			replies[i], err = c.call(c.life, i, &request{Receipt: receipt, Labels: labels, Write: w})
		}
		return err
	})
	for i, r := range replies {
		if r != nil {
			done.Rejected, partly = done.Rejected+r.Count, partly || len(d.hands[i]) > 0
			done.Notices = append(done.Notices, r.Notices...)
		}
	}
	if err = c.interrupted(unresolved(err)); err != nil && partly {
		return sqlerr.From(err).WithWhere("a commit that has taken effect in other partitions, or in tables")
	}
	return err
}

var errRepeated = errors.New("the request has taken effect already")

func (c *Core) serveWrite(ctx context.Context, r *request) (*reply, error) {
	t, w, out := c.NewTxn(), r.Write, &reply{}
	if err := c.mergeBefore(ctx, w.Changes); err != nil {
		return nil, err
	}
	t.labels = r.Labels
	err := t.sequence(func(e *journal.Entry) error {
		if earlier := c.repeated(r); earlier != nil {
			out = earlier
			return errRepeated
		}
		if err := t.adopt(w); err != nil {
			return err
		}
		if err := errors.Join(t.enterChanges(e), t.enterEvents(e, false)); err != nil {
			return err
		}
		for i := range t.intakes {
			if in := &t.intakes[i]; in.rejected > 0 {
				out.Count, out.Notices = out.Count+in.rejected, append(out.Notices, in.warning())
			}
		}
		e.Cluster = &journal.Cluster{Receipt: r.Receipt}
		e.Cluster.Receipt.Count = out.Count
		return c.enterTimes(e, w)
	})
	if errors.Is(err, errRepeated) {
		err = c.Health() // the first may not be durable yet
	}
	out.Followed = c.followed()
	return out, err
}

// adopt gives a transaction the writes of a front's. The lock is held.
func (t *Txn) adopt(w *writeCall) error {
	cat := t.core.state.Catalog()
	for _, s := range w.Shapes {
		if o := cat.ByID(s.ID); o == nil {
			return flow.Dropped(&catalog.Object{Name: s.Name})
		} else if shapeOf(o).Parts != s.Parts {
			return flow.Changed(o)
		}
	}
	for _, change := range w.Changes {
		d := table.NewDraft(cat.ByID(change.Table))
		if err := d.Change(t.core.state.Table(change.Table), change.Removed, change.Added); err != nil {
			return err
		}
		t.drafts, t.seen[change.Table] = append(t.drafts, d), -1 // the front may have been behind
	}
	for _, e := range w.Events {
		t.events = append(t.events, &events{stream: cat.ByID(e.Stream), rows: e.Rows, times: e.Times})
	}
	return nil
}

// enterTimes adds a write's moves of frontiers, and its closes. The lock is held.
func (c *Core) enterTimes(e *journal.Entry, w *writeCall) error {
	for _, f := range w.Frontiers {
		if _, _, err := c.openStream(c.state.Catalog().ByID(f.Stream)); err != nil {
			return err
		}
		e.Frontiers = append(e.Frontiers, f)
	}
	for _, id := range w.Closes {
		if err := c.unrouted(c.state.Catalog().ByID(id)); err != nil {
			return err
		}
		if _, closed := c.state.Frontier(id); !closed {
			e.Closes = append(e.Closes, id)
		}
	}
	return nil
}

// moveAtHome has the home engine advance or close a stream, and post that if it is partitioned.
func (c *Core) moveAtHome(m move) error {
	w := &writeCall{}
	err := c.addMove(w, m)
	if err == nil {
		_, err = c.writeHome(w, nil)
	}
	return err
}

func (c *Core) addMove(w *writeCall, m move) (err error) {
	s := c.Catalog().ByID(m.stream)
	if s == nil {
		return sqlerr.New(sqlerr.UndefinedTable, "the stream has been dropped")
	}
	if w.note(s); !m.closes {
		w.Frontiers = append(w.Frontiers, journal.Frontier{Stream: s.ID, Time: m.to})
	} else if !slices.Contains(w.Closes, s.ID) {
		if w.Closes = append(w.Closes, s.ID); s.Spread != nil {
			_, err = c.call(c.life, 0, &request{Closable: s.ID})
		}
	}
	return err
}

var errUnclosable = notInCluster("closing a partitioned stream under a slid or session window that is on arrival time, or over a query,",
	"Each partition would stop the window at its own last event. Use ADVANCE STREAM.")

// serveClosable says whether a partition's queries of a stream would end as one server's do.
func (c *Core) serveClosable(stream catalog.ID) (*reply, error) {
	return &reply{}, c.peek(func() error {
		for _, o := range c.state.Catalog().Dependants(stream) {
			if p := c.state.PlanOf(o.ID); p != nil && !spread.Closable(p.Root) {
				return errUnclosable.WithDetail("%q has such a window.", o.Name)
			}
		}
		return nil
	})
}
