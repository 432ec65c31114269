package connectors

import (
	"context"
	"errors"
	"strconv"

	"github.com/freshet-sql/freshet/internal/vec"
)

// Sink sends numbered rows to an outside system. It is for one goroutine at a time.
// Its caller keeps the rows until it has logged that they were sent, so after a
// failure of either side a sink may be given rows that the system already has.
type Sink interface {
	// Batching returns the batches that suit the system, which options may change.
	Batching() Batching
	// Resume comes first, and again after each error that is not a refusal. It is given
	// the logged position, and the number after that of the last row which the system
	// might have. It returns the position from which to go on.
	Resume(ctx context.Context, logged Progress, end int64) (Progress, error)
	// Write sends a batch, and returns how far the system has come, also with an error.
	Write(ctx context.Context, b Delivery) (Progress, error)
	Close()
}

// Stager is a Sink whose Write keeps a batch out of sight.
type Stager interface {
	// Publish shows the last batch. Its position has been logged.
	Publish() error
}

// Progress is how far a sink has come.
type Progress struct {
	// Next is the number of the first row that is still to be sent.
	Next int64
	// Mark is a place in the outside system, for the sink's own use. It starts at 0.
	Mark int64
}

// Batching says when a batch ends. Lengths of time are in nanoseconds.
type Batching struct {
	Rows int64
	// Interval is how long the first row waits for more, on the server's clock, or vec.Never.
	Interval int64
	// Window, unless it is 0, makes a batch of each such span of the rows' own time.
	Window int64
	// WholeSteps lets a batch outgrow Rows to finish a step.
	WholeSteps bool
}

// Delivery is a batch: the rows that are numbered from Next up to End.
type Delivery struct {
	Progress
	End int64
	// Time is the start of its window, or else the server's time when its first row came.
	Time int64
	// Parts passes the rows to f in order, until f fails. Only a mirror has any of sign -1.
	Parts func(f func(*vec.Batch) error) error
}

// Each passes the rows to f one by one, with their numbers, until f fails.
func (b Delivery) Each(f func(number int64, rows *vec.Batch, i int) error) error {
	number := b.Next
	return b.Parts(func(rows *vec.Batch) error {
		for i := range rows.N {
			if err := f(number, rows, i); err != nil {
				return err
			}
			number++
		}
		return nil
	})
}

// Sent returns the position after the whole batch.
func (b Delivery) Sent() Progress { return Progress{Next: b.End, Mark: b.Mark} }

// Refuse makes err the error for rows of which one or more will never be taken, because
// of what they hold. The caller finds out which by sending fewer.
func Refuse(err error) error { return refusal{err} }

// IsRefusal reports whether Refuse made err.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// IdempotencyKey names a row of the sink that has a label, however often it is sent.
func IdempotencyKey(label string, number int64) string {
	return label + "-" + strconv.FormatInt(number, 10)
}

// Acks are the numbers of the rows that a system has, where it may take a row and not
// the one before.
type Acks map[int64]bool

// Forget drops the numbers below next.
func (a Acks) Forget(next int64) {
	for number := range a {
		if number < next {
			delete(a, number)
		}
	}
}

// Missing returns the first number from next on that is not among them.
func (a Acks) Missing(next int64) int64 {
	for a[next] {
		next++
	}
	return next
}
