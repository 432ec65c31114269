package core

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/unpack"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// feed is the connectors.Feed of one attempt to read a source. It commits events with
// their positions, and tells the stream how far all the partitions have come.
//
// An event is late if it is before its own partition's frontier, or the stream's. The
// stream's waits for the partition that is furthest back. One that has been at its end
// for a while is idle, and counts as having reached what the stream had seen before that
// end was last confirmed: whatever it gets next was published after those events.
type feed struct {
	*source
	core      *Core
	connector *builtin.Source
	txn       *Txn
	env       funcs.Env
	decodeIn  *datetime.Zone

	// name and target are the source's name and its stream, as they are now.
	name     string
	target   *catalog.Object
	unpacker *unpack.Unpacker

	// rows and times are those of a delivery, and ends where each batch's end.
	rows, rejects *vec.Chunk
	times         []int64
	ends          []int

	partitions map[string]*partition
	// These are the stream's, as the last delivery left it: the greatest time that it has
	// seen, the time that all its sources have reached, and whether many events wait.
	seen, hold int64
	crowded    bool
	delivered  bool
}

// partition is what is known of one beyond the log.
type partition struct {
	state connectors.State
	lag   int64
	// heard is when it last had an event, or was first named.
	heard time.Time
	// greatest is the greatest time of its own, and lifted that of the stream when it was last idle.
	greatest, lifted int64
}

func (p *partition) reached() int64 { return max(p.greatest, p.lifted) }

// crowd is how many events may wait for a partition before the others are left unread.
const crowd = 1 << 17

func (c *Core) newFeed(s *source, connector *builtin.Source) (*feed, error) {
	zone, err := datetime.LoadZone(s.object.Reading.Zone)
	if err != nil {
		return nil, err
	}
	return &feed{
		source: s, core: c, connector: connector, txn: c.NewTxn(), env: funcs.Env{Zone: zone.Location()}, decodeIn: zone,
		rows: vec.NewChunk(s.stream.Types()), partitions: map[string]*partition{}, seen: vec.Dawn,
	}, nil
}

// Deliver implements connectors.Feed.
func (f *feed) Deliver(ctx context.Context, batches ...connectors.Batch) error {
	if err := f.unpack(ctx, batches); err != nil {
		return err
	}
	f.txn.intakes = f.txn.intakes[:0]
	err := f.txn.sequence(func(e *journal.Entry) error { return f.enter(e, batches) })
	if err != nil && !errors.Is(err, errNothingNew) {
		return err
	}
	var lag int64
	for _, p := range f.partitions {
		if lag += p.lag; p.lag == connectors.UnknownLag {
			lag = connectors.UnknownLag
			break
		}
	}
	f.delivered = true
	f.lag.Store(lag)
	f.health.Note(f.core.Now(), nil)
	// The batches have been committed, so whatever cuts the wait short is for the next call to report.
	for f.core.peek(f.observe) == nil && f.allAhead() {
		select {
		case <-time.After(connectors.Poll / 10):
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// errNothingNew keeps a delivery that changes nothing out of the log.
var errNothingNew = errors.New("there is nothing to log")

// Ahead implements connectors.Feed.
func (f *feed) Ahead(name string) bool {
	p := f.partitions[name]
	return f.crowded && p != nil && p.reached() > f.hold
}

func (f *feed) allAhead() bool {
	ahead := false
	for name, p := range f.partitions {
		if p.state != connectors.Finished {
			if ahead = f.Ahead(name); !ahead {
				break
			}
		}
	}
	return ahead
}

// observe notes how the stream stands. The lock is held.
func (f *feed) observe() error {
	_, frontier, err := f.core.openStream(f.stream)
	if err == nil {
		f.seen, f.hold, f.crowded = frontier.Greatest, f.core.state.Hold(f.stream.ID), f.core.state.Waiting(f.stream.ID) > crowd
	}
	return err
}

// unpack makes the rows and the rejects of a delivery.
func (f *feed) unpack(ctx context.Context, batches []connectors.Batch) error {
	cat := f.core.Catalog()
	o, stream := cat.ByID(f.object.ID), cat.ByID(f.stream.ID)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case o == nil:
		return flow.Dropped(f.object)
	case !writesAs(stream, f.stream):
		return flow.Changed(stream)
	case stream != f.target:
		format := f.connector.Format
		format.Time.Zone = f.decodeIn
		f.target, f.unpacker = stream, unpack.New(stream, o.Reading, format, f.connector.Payload)
	}
	f.rows.Reset()
	f.name, f.rejects, f.times, f.ends = o.Name, nil, f.times[:0], f.ends[:0]
	f.env.Now, f.env.Context = vec.Micros(f.core.Now()), ctx
	for i := range batches {
		if gap := batches[i].Gap; gap != "" {
			f.reject("gap", gap, nil)
		}
		if err := f.unpacker.Unpack(ctx, &batches[i], planner.Options{Schema: f.core.schemaOf(cat), Env: &f.env}, f); err != nil {
			return err
		}
		f.ends = append(f.ends, f.rows.N)
	}
	return nil
}

// Accept implements unpack.Receiver.
func (f *feed) Accept(rows *vec.Chunk) error {
	if err := f.txn.checks.check(f.core, f.target, rows); err != nil {
		return err
	}
	if column := f.target.Timing.Column; column >= 0 {
		times, err := order.AppendTimes(f.times, f.target, rows.Cols[column], 0)
		if err != nil {
			return err
		}
		f.times = times
	}
	f.rows.AppendRange(rows, 0, rows.N)
	return nil
}

// Reject implements unpack.Receiver.
func (f *feed) Reject(reason string, err error, data []byte) {
	e := sqlerr.From(err)
	detail := e.Message
	if e.Detail != "" {
		detail += ": " + e.Detail
	}
	f.reject(reason, detail, data)
}

func (f *feed) reject(reason, detail string, data []byte) {
	if f.rejects == nil {
		f.rejects = flow.NewRejects()
	}
	flow.AppendReject(f.rejects, f.name, reason, strings.ToValidUTF8(strings.ReplaceAll(detail, "\x00", ""), "\uFFFD"), data)
}

// enter writes a delivery into an entry. The lock is held.
func (f *feed) enter(e *journal.Entry, batches []connectors.Batch) error {
	read := f.core.state.Source(f.object.ID)
	if read == nil {
		return flow.Dropped(f.object)
	}
	in, err := f.txn.intakeOf(f.stream, e.Clock)
	if err != nil {
		return err
	}
	stream, now := in.frontier, time.Now()
	r := journal.Reading{Source: f.object.ID, Stream: f.stream.ID}
	moved, lo := map[string]journal.Partition{}, 0
	f.seen = min(f.seen, stream.Greatest) // TRUNCATE takes it back
	for i := range batches {
		b, hi := &batches[i], f.ends[i]
		was, known := moved[b.Partition]
		if !known {
			if was, known = read.Partitions[b.Partition]; !known {
				was.Greatest = vec.Dawn
			}
		}
		in.frontier = order.Frontier{Time: max(stream.Time, order.Earlier(was.Greatest, in.stream.Policy.Lateness)), Greatest: was.Greatest}
		if err := f.admit(e, in, lo, hi); err != nil {
			return err
		}
		is := journal.Partition{Name: b.Partition, Offset: b.Next.Offset, Mark: b.Next.Mark, Greatest: in.frontier.Greatest}
		if b.State == connectors.Gone {
			r.Gone = append(r.Gone, b.Partition)
		} else if is != was {
			moved[b.Partition] = is
		}
		f.note(b, is.Greatest, hi > lo, now)
		lo = hi
	}
	if f.rejects != nil {
		e.Events = append(e.Events, journal.Events{Stream: flow.Rejects.ID, Rows: f.rejects})
	}
	for _, name := range slices.Sorted(maps.Keys(moved)) {
		r.Partitions = append(r.Partitions, moved[name])
	}
	r.Hold, r.Events = f.least(stream.Greatest, read.Hold), read.Events+in.rows-in.rejected
	if len(e.Events)+len(r.Partitions)+len(r.Gone) > 0 || r.Hold != read.Hold {
		e.Readings = append(e.Readings, r)
	}
	if f.passIdleTime(e, in.stream, stream, now); len(e.Readings)+len(e.Frontiers) == 0 {
		return errNothingNew
	}
	return nil
}

// admit adds the rows from lo to hi to an entry, the late ones as rejects.
func (f *feed) admit(e *journal.Entry, in *intake, lo, hi int) (err error) {
	for ; lo < hi && err == nil; lo += vec.ChunkRows {
		part, end := journal.Events{Stream: in.stream.ID, Rows: &vec.Chunk{}}, min(hi, lo+vec.ChunkRows)
		if part.Rows.View(f.rows, lo, end); len(f.times) > 0 {
			part.Times = f.times[lo:end]
		}
		e.Events, err = in.enter(e.Events, part, true)
	}
	return err
}

// note records what a batch says of its partition.
func (f *feed) note(b *connectors.Batch, greatest int64, events bool, now time.Time) {
	if b.State == connectors.Gone {
		delete(f.partitions, b.Partition)
		return
	}
	p := f.partitions[b.Partition]
	if p == nil {
		p = &partition{heard: now, lifted: vec.Dawn}
		f.partitions[b.Partition] = p
	}
	if p.state, p.lag, p.greatest = b.State, b.Lag, greatest; events {
		p.heard = now
	}
	if p.state == connectors.AtEnd && now.Sub(p.heard) >= f.connector.IdleAfter {
		p.lifted = f.seen
	}
}

// least returns the time that all the partitions have reached, given the greatest that
// the stream had seen before the delivery, and the answer of the last.
func (f *feed) least(greatest, before int64) int64 {
	least := int64(vec.Never)
	for _, p := range f.partitions {
		if before == vec.Dawn && greatest < p.lifted {
			p.lifted = vec.Dawn // the stream was truncated
		}
		if p.state != connectors.Finished {
			least = min(least, p.reached())
		}
	}
	if least == vec.Never {
		return f.seen // a partition may yet be added
	}
	return least
}

// stale is how long it is believed that another source has nothing to read.
const stale = 3 * connectors.Poll

// passIdleTime moves a stream that has an idle_timeout, if every source that it waits for
// has just found nothing to read. The time that a source was away does not count.
func (f *feed) passIdleTime(e *journal.Entry, stream *catalog.Object, frontier order.Frontier, now time.Time) {
	if stream.Policy.IdleTimeout == 0 || stream.Timing.Column < 0 {
		return
	}
	if !f.delivered {
		e.Frontiers = append(e.Frontiers, journal.Frontier{Stream: stream.ID, Time: frontier.Time})
		return
	}
	f.quiet.Store(nil)
	for _, p := range f.partitions {
		if p.state == connectors.Behind {
			return
		}
	}
	if f.quiet.Store(&now); f.rows.N > 0 {
		return
	}
	for _, id := range f.core.state.Holders(stream.ID) {
		s := f.core.runningSource(id)
		if s == nil {
			return
		}
		if since := s.quiet.Load(); since == nil || now.Sub(*since) > stale {
			return
		}
	}
	e.Frontiers = f.core.state.AppendIdleMove(e.Frontiers, stream.ID, e.Clock)
}
