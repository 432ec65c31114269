// Package deliver takes a sink's rows to its connector. It decides where batches end,
// when to try again and which row a system refuses. How a row that is sent twice
// arrives once is left to the connector. It is not API.
package deliver

import (
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/builtin"
	"github.com/freshet-sql/freshet/connectors/retry"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Engine is what a Runner needs of the engine that has its sink.
type Engine interface {
	connectors.Clock
	// Backlog returns the sink's, at a clock of at least wake if that time has come.
	Backlog(wake int64) (flow.Backlog, error)
	// Sync returns once the log is durable up to a position.
	Sync(position int64) error
	// Record logs a position, and returns once that is durable.
	Record(connectors.Progress) error
	// Reject is Record for the position after a row that was refused.
	Reject(at connectors.Progress, row *vec.Chunk, cause error) error
}

// Runner drives one sink. All but Run may be called from any goroutine.
type Runner struct {
	engine Engine
	sink   *builtin.Sink
	health *connectors.Health

	// next is the number of the first row that cannot yet be seen outside.
	next atomic.Int64
	// The rows below hurry do not wait for their batch to fill. hurried tells of a change.
	hurry   atomic.Int64
	hurried chan struct{}
	// failures counts the attempts that have failed since the last that did not.
	failures atomic.Int64
}

// New returns the Runner of a sink whose logged position is next.
func New(e Engine, sink *builtin.Sink, health *connectors.Health, next int64) *Runner {
	r := &Runner{engine: e, sink: sink, health: health, hurried: make(chan struct{}, 1)}
	r.next.Store(next)
	return r
}

// Next returns the number of the first row that has not arrived.
func (r *Runner) Next() int64 { return r.next.Load() }

// Run sends rows until ctx ends, and tries again after every failure.
func (r *Runner) Run(ctx context.Context) {
	var backoff retry.Backoff
	for {
		err := r.send(ctx)
		if ctx.Err() != nil {
			return
		}
		r.health.Note(r.engine.Now(), r.sink.Redact(err))
		if errors.Is(err, errAhead) { // to go on would pass new rows off as those
			r.failures.Store(patience)
			return
		}
		if r.failures.Add(1) == 1 {
			backoff = retry.Backoff{}
		}
		if backoff.After(ctx, err) != nil {
			return
		}
	}
}

// send resumes the sink, and then gives it batches until something fails.
func (r *Runner) send(ctx context.Context) (err error) {
	defer func() {
		if p := recover(); p != nil {
			err = sqlerr.Recovered(p)
		}
	}()
	if err := r.resume(ctx); err != nil {
		return err
	}
	c := cutter{Batching: r.sink.Batching}
	for wake, limit := int64(vec.Never), int64(math.MaxInt64); ctx.Err() == nil; {
		b, err := r.engine.Backlog(wake)
		if err == nil {
			err = c.extend(b)
		}
		switch {
		case err != nil:
		case c.end > c.first && (c.due(b) || c.first < r.hurry.Load()):
			limit, err = r.write(ctx, b, batch(b, min(c.end-c.first, limit), c.time()), limit)
		default:
			r.succeeded()
			wake = c.wake(b)
			r.wait(ctx, b.Ready, wake)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

var errAhead = sqlerr.New(sqlerr.ObjectNotInPrerequisiteState,
	"the sink has stopped: more of its rows have arrived than this server has made, as after restoring a backup; drop it and create it again")

func (r *Runner) resume(ctx context.Context) error {
	b, err := r.engine.Backlog(vec.Never)
	if err == nil {
		err = r.engine.Sync(b.Position)
	}
	if err != nil {
		return err
	}
	logged := connectors.Progress{Next: b.Next, Mark: b.Mark}
	at, err := r.sink.Resume(ctx, logged, b.End)
	switch {
	case err != nil:
	case at.Next > b.End:
		err = errAhead
	case at != logged:
		err = r.engine.Record(at)
	}
	if err == nil {
		r.next.Store(at.Next)
	}
	return err
}

func (r *Runner) succeeded() {
	r.health.Note(r.engine.Now(), nil)
	r.failures.Store(0)
}

// wait returns when there may be something to send.
func (r *Runner) wait(ctx context.Context, ready <-chan struct{}, wake int64) {
	if wake != vec.Never {
		var woken context.CancelFunc
		ctx, woken = context.WithCancel(ctx)
		defer woken()
		go func() {
			_ = r.engine.Sleep(ctx, wake) // it fails only if the wait has ended
			woken()
		}()
	}
	select {
	case <-ready:
	case <-r.hurried:
	case <-ctx.Done():
	}
}

// batch returns the first n rows of a backlog.
func batch(b flow.Backlog, n, time int64) connectors.Delivery {
	return connectors.Delivery{
		Progress: connectors.Progress{Next: b.Next, Mark: b.Mark}, End: b.Next + n, Time: time,
		Parts: func(f func(*vec.Batch) error) error {
			var part vec.Batch
			for reader, left := b.Rows.From(b.Next, b.Columns), n; left > 0; left -= int64(part.N) {
				rows, err := reader.Next()
				if err != nil {
					return err
				}
				part.ViewChanges(rows, 0, int(min(int64(rows.N), left)))
				if err := f(&part); err != nil {
					return err
				}
			}
			return nil
		},
	}
}

// write sends a batch of at most limit rows, and returns the limit of the next. That
// halves with each refusal, until the row to blame is alone, and then grows again.
func (r *Runner) write(ctx context.Context, b flow.Backlog, rows connectors.Delivery, limit int64) (int64, error) {
	// What a crash could undo must not be seen outside.
	if err := r.engine.Sync(b.Position); err != nil {
		return 0, err
	}
	at, err := r.sink.Write(ctx, rows)
	if at != rows.Progress {
		if err := r.advance(at); err != nil {
			return 0, err
		}
	}
	switch {
	case err == nil:
		r.succeeded()
		return 2 * min(limit, math.MaxInt64/2), nil
	case !connectors.IsRefusal(err):
		return 0, err
	case rows.End-rows.Next > 1:
		return max((rows.End-at.Next)/2, 1), nil
	case !r.sink.Rejects:
		return 0, err
	}
	cause := r.sink.Redact(err)
	r.health.Note(r.engine.Now(), cause)
	r.succeeded()
	if err = rows.Parts(func(row *vec.Batch) error { return r.engine.Reject(rows.Sent(), &row.Chunk, cause) }); err == nil {
		r.next.Store(rows.End)
	}
	return 1, err
}

func (r *Runner) advance(at connectors.Progress) error {
	err := r.engine.Record(at)
	if err == nil {
		err = r.sink.Publish()
	}
	if err == nil {
		r.next.Store(at.Next)
	}
	return err
}

const (
	// patience is how many attempts in a row may fail before Flush does.
	patience = 5
	poll     = 2 * time.Millisecond
)

// Flush returns once the rows below end have arrived, in batches that need not be full.
func (r *Runner) Flush(ctx context.Context, end int64) error {
	r.hurry.Store(end)
	select {
	case r.hurried <- struct{}{}:
	default:
	}
	for r.Next() < end {
		if r.failures.Load() >= patience {
			return r.health.Status().Err
		}
		select {
		case <-time.After(poll):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}
