package session

import (
	"context"
	"fmt"
	"math"
	"sort"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// replayer is one REPLAY at work. Outside a transaction block it commits as it
// goes, so that its events can be watched.
type replayer struct {
	portal *Portal
	tapes  []*tape
	// speed is 0 for as fast as can be. The event at time first was due at start.
	speed float64
	first int64
	start time.Time

	uncommitted int
	rejected    int64
	part        vec.Chunk
}

// tape is an input of REPLAY, sorted by time.
type tape struct {
	input  cql.ReplayInput
	target *catalog.Object
	source *oneShot
	// clock has the type of the input's time, and the unit that an integer counts.
	clock *catalog.Object
	// rows are the last that were read, and times those of their rest. There are none
	// once the input has ended.
	rows  vec.Chunk
	times []int64
}

func (p *Portal) replay(ctx context.Context, stmt *cql.Replay) (err error) {
	r := &replayer{portal: p}
	p.counted = true
	if r.speed, err = p.speedOf(stmt); err != nil {
		return err
	}
	defer func() {
		for _, t := range r.tapes {
			t.source.close()
		}
	}()
	for _, in := range stmt.Inputs {
		if err := r.open(ctx, in, stmt.AsJSON); err != nil {
			return err
		}
	}
	if err = r.run(ctx); r.rejected > 0 {
		p.session.notify(sqlerr.Notice{
			Warning: true, Code: sqlerr.Warning, Hint: "They are in freshet.rejects.",
			Message: fmt.Sprintf("%d of %d replayed rows were rejected as late or too far ahead", r.rejected, r.rejected+p.count),
		})
	}
	if done := p.count - int64(r.uncommitted); err != nil && done > 0 && ctx.Err() == nil {
		e := sqlerr.From(err)
		return e.WithDetail("%s", strings.TrimSpace(fmt.Sprintf("%s Rows committed before the error: %d.", e.Detail, done)))
	}
	return err
}

func (p *Portal) speedOf(stmt *cql.Replay) (float64, error) {
	if stmt.Speed == nil {
		return 0, nil
	}
	v, _, err := planner.Constant(stmt.Speed, types.Float8, "SPEED", p.planning())
	if err != nil {
		return 0, err
	}
	if v.Null || v.Float() <= 0 || math.IsNaN(v.Float()) {
		return 0, sqlerr.New(sqlerr.InvalidParameterValue, "SPEED must be greater than zero").
			WithHint("1 is real time. Leave SPEED out for full speed.").At(stmt.Speed.Pos())
	}
	return v.Float(), p.session.needNoBlock("REPLAY with SPEED")
}

func (r *replayer) open(ctx context.Context, in cql.ReplayInput, asJSON bool) error {
	w, err := planner.Replay(in, asJSON, r.portal.planning())
	if err != nil {
		return err
	}
	// Inserting nothing finds a stream that takes nothing, before any other is written to.
	if err := r.portal.session.txn.Insert(w.Target, vec.NewChunk(w.Target.Types())); err != nil {
		return at(in.Into, err)
	}
	key := w.Plan.Root.Columns()[len(w.Target.Columns)]
	t := &tape{input: in, target: w.Target, clock: &catalog.Object{
		Name: w.Target.Name, Columns: []catalog.Column{{Name: key.Name, Type: key.Type}}, Timing: &catalog.Timing{Unit: w.Target.Timing.Unit},
	}}
	if t.source, err = r.portal.once(ctx, w.Plan); err == nil {
		r.tapes = append(r.tapes, t)
	}
	return err
}

// read moves on to the input's next rows.
func (t *tape) read(ctx context.Context) error {
	for len(t.times) == 0 {
		rows, err := t.source.next(ctx)
		if rows == nil || err != nil {
			return err
		}
		last := len(rows.Cols) - 1
		t.rows = vec.Chunk{Cols: rows.Cols[:last], N: rows.N}
		var bad *sqlerr.Error
		if t.times, bad = order.AppendTimes(nil, t.clock, rows.Cols[last], 0); bad != nil {
			return bad.At(t.input.By.Pos())
		}
	}
	return nil
}

func (r *replayer) run(ctx context.Context) error {
	for _, t := range r.tapes {
		if err := t.read(ctx); err != nil {
			return err
		}
	}
	for t, through := r.earliest(); t != nil; t, through = r.earliest() {
		due, err := r.wait(ctx, t.times[0])
		if err != nil {
			return err
		}
		if err := r.play(ctx, t, min(through, due)); err != nil {
			return err
		}
	}
	return r.commit(ctx)
}

// earliest returns the input whose row is next, or nil, and the time through which
// its rows come before any other's. A tie goes to the input that is named first.
func (r *replayer) earliest() (next *tape, through int64) {
	through = vec.Never
	for _, t := range r.tapes {
		switch {
		case len(t.times) == 0:
		case next == nil:
			next = t
		case t.times[0] < next.times[0]:
			next, through = t, next.times[0]-1
		default:
			through = min(through, t.times[0])
		}
	}
	return next, through
}

// wait returns once an event's time is due, with the latest time that is.
func (r *replayer) wait(ctx context.Context, t int64) (due int64, err error) {
	if r.speed == 0 {
		return vec.Never, ctx.Err()
	}
	if r.start.IsZero() {
		r.start, r.first = time.Now(), t
	}
	const longest = 1 << 62
	after := time.Duration(min(float64(uint64(t-r.first))/r.speed, longest))
	if time.Since(r.start) < after {
		if err := r.commit(ctx); err != nil {
			return 0, err
		}
		select {
		case <-time.After(after - time.Since(r.start)):
		case <-ctx.Done():
		}
	}
	played := int64(min(float64(time.Since(r.start))*r.speed, longest))
	return max(t, order.Later(r.first, played)), ctx.Err()
}

// play writes an input's rows through a time.
func (r *replayer) play(ctx context.Context, t *tape, through int64) error {
	lo := t.rows.N - len(t.times)
	n := sort.Search(min(len(t.times), vec.ChunkRows-r.uncommitted%vec.ChunkRows), func(i int) bool { return t.times[i] > through })
	r.part.View(&t.rows, lo, lo+n)
	if err := r.portal.session.txn.Insert(t.target, &r.part); err != nil {
		return err
	}
	t.times, r.uncommitted, r.portal.count = t.times[n:], r.uncommitted+n, r.portal.count+int64(n)
	if r.uncommitted >= vec.ChunkRows {
		if err := r.commit(ctx); err != nil {
			return err
		}
	}
	return t.read(ctx)
}

func (r *replayer) commit(ctx context.Context) error {
	s := r.portal.session
	if s.inBlock {
		return nil
	}
	done, err := s.txn.Commit(ctx)
	if err == nil {
		r.uncommitted, r.rejected, r.portal.count = 0, r.rejected+done.Rejected, r.portal.count-done.Rejected
	}
	return err
}
