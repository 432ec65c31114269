package exec

import (
	"fmt"
	"sync/atomic"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Budget is the memory that the queries of one engine share. A nil one has no limit.
// It is safe for concurrent use.
type Budget struct {
	Limit int64
	// Running is what the continuous queries keep. Whoever runs those sets it.
	Running atomic.Int64
	metered atomic.Int64
}

// A statement may always keep this part of the limit, so that small ones still
// answer while continuous queries fill it.
const assuredPart = 16

// Meter is one statement's part of a Budget, for one goroutine. A nil one has no limit.
type Meter struct {
	budget *Budget
	held   int64
}

// Meter returns a meter that holds nothing. It must be released.
func (b *Budget) Meter() *Meter {
	if b == nil {
		return nil
	}
	return &Meter{budget: b}
}

// Hold says how many bytes the statement now keeps, and fails if that is too many.
func (m *Meter) Hold(bytes int) error {
	if m == nil {
		return nil
	}
	b, held := m.budget, int64(bytes)
	total := b.metered.Add(held-m.held) + b.Running.Load()
	if m.held = held; total <= b.Limit || held <= b.Limit/assuredPart {
		return nil
	}
	return sqlerr.New(sqlerr.OutOfMemory, "out of memory: the query's state would pass the budget of %s", Amount(b.Limit)).
		WithDetail("It had reached %s, and other queries keep %s.", Amount(held), Amount(total-held)).
		WithHint("Keep less, with a window, fewer groups or a LIMIT, or raise --max-memory.")
}

// Release gives back all that the statement holds.
func (m *Meter) Release() { _ = m.Hold(0) } // That is never too much.

// Amount writes a number of bytes for a message.
func Amount(bytes int64) string {
	if bytes < 10<<20 {
		return fmt.Sprintf("%d kB", bytes>>10)
	}
	return fmt.Sprintf("%d MB", bytes>>20)
}

// weigh tells the meter, if there is one, what the operators keep.
func (b *builder) weigh() error {
	if b.meter == nil {
		return nil
	}
	bytes := 0
	if b.result != nil {
		bytes = b.result()
	}
	for _, s := range b.stats {
		if o, ok := s.op.(interface{ Size() (rows, bytes int) }); ok {
			_, size := o.Size()
			bytes += size
		}
	}
	return b.meter.Hold(bytes)
}

// Meter has Backfill fail once the query's state, with the bytes of its result, is
// more than a meter allows. Either may be nil.
func (q *Query) Meter(m *Meter, result func() int) { q.meter, q.result = m, result }
