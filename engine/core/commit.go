package core

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Committed is what a commit has to say.
type Committed struct {
	// Rejected counts the events that went to freshet.rejects for their time.
	Rejected int64
	Notices  []sqlerr.Notice
}

// Commit makes the transaction's writes happen as one entry of the log: first its
// changes of tables, as one step, and then its events. If it fails, none has
// happened. Either way the transaction is then empty.
func (t *Txn) Commit(ctx context.Context) (Committed, error) { return t.commit(ctx, false) }

// commit with lenient set rejects late events whatever their streams say.
func (t *Txn) commit(ctx context.Context, lenient bool) (Committed, error) {
	defer t.Rollback()
	if !t.Dirty() {
		return Committed{}, nil
	}
	t.drafts = slices.DeleteFunc(t.drafts, func(d *table.Draft) bool { return slices.Contains(t.dropped, d.Object.ID) })
	slices.SortFunc(t.drafts, func(a, b *table.Draft) int { return int(a.Object.ID - b.Object.ID) })
	for _, d := range t.drafts {
		if err := t.Lock(ctx, d.Object); err != nil {
			return Committed{}, err
		}
	}
	if t.intakes = t.intakes[:0]; t.core.is(flow.Front) {
		return t.forward(ctx)
	}
	err := t.sequence(func(e *journal.Entry) error {
		if err := t.enterChanges(e); err != nil {
			return err
		}
		if err := t.enterEvents(e, lenient); err != nil {
			return err
		}
		t.enterMoves(e)
		return nil
	})
	if err != nil {
		return Committed{}, err
	}
	var done Committed
	for i := range t.intakes {
		if in := &t.intakes[i]; in.rejected > 0 {
			done.Rejected, done.Notices = done.Rejected+in.rejected, append(done.Notices, in.warning())
		}
	}
	return done, nil
}

func (t *Txn) enterChanges(e *journal.Entry) error {
	for _, d := range t.drafts {
		if _, err := t.core.current(d.Object); err != nil {
			return err
		}
		base := t.look(d.Object.ID)
		if base.Version() != t.seen[d.Object.ID] {
			if err := d.Check(base); err != nil {
				return err
			}
		}
		if removed, added := d.Rows(base); removed.N+added.N > 0 {
			e.Changes = append(e.Changes, journal.Change{Table: d.Object.ID, Removed: removed, Added: added})
		}
	}
	return nil
}

func (t *Txn) enterEvents(e *journal.Entry, lenient bool) error {
	for _, batch := range t.events {
		if batch.staged != nil {
			if err := t.enterStaged(e, batch, lenient); err != nil {
				return err
			}
		}
		if batch.rows.N == 0 {
			continue
		}
		in, err := t.intakeOf(batch.stream, e.Clock)
		if err != nil {
			return err
		}
		part := journal.Events{Stream: in.stream.ID, Rows: batch.rows, Times: batch.times}
		if e.Events, err = in.enter(e.Events, part, lenient); err != nil {
			return err
		}
	}
	return nil
}

// enter appends the events that the stream takes, and then the others as rejects.
func (in *intake) enter(dst []journal.Events, part journal.Events, lenient bool) ([]journal.Events, error) {
	rejects, err := in.admit(&part, lenient)
	if part.Rows.N > 0 {
		dst = append(dst, part)
	}
	if rejects != nil {
		dst = append(dst, journal.Events{Stream: flow.Rejects.ID, Rows: rejects})
	}
	return dst, err
}

// intake follows a stream's frontier through the events of one commit.
type intake struct {
	stream          *catalog.Object
	frontier        order.Frontier
	maxAhead, limit int64
	rows, rejected  int64
	firstRejected   string
}

const defaultMaxAhead = int64(24 * time.Hour)

func (t *Txn) intakeOf(s *catalog.Object, clock int64) (*intake, error) {
	for i := range t.intakes {
		if in := &t.intakes[i]; in.stream.ID == s.ID && writesAs(in.stream, s) {
			return in, nil
		}
	}
	s, frontier, err := t.core.openStream(s)
	if err != nil {
		return nil, err
	}
	in := intake{stream: s, frontier: frontier, maxAhead: s.Policy.MaxAhead}
	if in.maxAhead == catalog.ByClock {
		if in.maxAhead = defaultMaxAhead; t.core.options.ManualClock {
			in.maxAhead = catalog.NoLimit
		}
	}
	in.limit = order.Later(clock, in.maxAhead)
	t.intakes = append(t.intakes, in)
	return &t.intakes[len(t.intakes)-1], nil
}

// admit leaves in e the events that the stream takes, and returns the others as
// rows of freshet.rejects, or nil.
func (in *intake) admit(e *journal.Events, lenient bool) (*vec.Chunk, error) {
	policy, rows, times := in.stream.Policy, e.Rows, e.Times
	before := in.rows
	in.rows += int64(rows.N)
	at := in.frontier.Admit(times, policy.Lateness, in.limit)
	if at == len(times) {
		return nil, nil
	}
	if !policy.RejectLate && !lenient {
		return nil, in.refusal(before+int64(at)+1, times[at], table.RowText(rows, at))
	}
	rejects, names := flow.NewRejects(), in.stream.ColumnNames()
	e.Rows, e.Times = vec.NewChunk(rows.Types()), nil
	for from := 0; ; at = from + in.frontier.Admit(times[from:], policy.Lateness, in.limit) {
		e.Rows.AppendRange(rows, from, at)
		e.Times = append(e.Times, times[from:at]...)
		if at == len(times) {
			return rejects, nil
		}
		reason, detail := in.why(times[at])
		flow.AppendReject(rejects, in.stream.Name, reason, detail, flow.RowData(names, rows, at))
		if in.rejected++; in.rejected == 1 {
			in.firstRejected = detail
		}
		from = at + 1
	}
}

// why says what is wrong with an event's time.
func (in *intake) why(t int64) (reason, detail string) {
	shown := order.FormatTime(in.stream, t)
	if t >= in.frontier.Time {
		return "ahead", fmt.Sprintf("time %s is past the server's clock by more than max_ahead = '%s'", shown, order.FormatDuration(in.maxAhead))
	}
	return "late", in.frontier.Explain(in.stream, t)
}

func (in *intake) refusal(row, t int64, values string) error {
	reason, detail := in.why(t)
	hint := "Raise the stream's lateness, sort the rows, or keep late ones aside with on_late = 'reject'."
	if reason == "ahead" {
		reason, hint = "too far ahead", "Check the row and the stream's time_unit, raise max_ahead, or keep such rows aside with on_late = 'reject'."
	}
	return sqlerr.New(sqlerr.InvalidParameterValue, "row %d is %s for stream %q: %s", row, reason, in.stream.Name, detail).
		WithDetail("Failing row contains %s.", values).WithHint("%s", hint)
}

func (in *intake) warning() sqlerr.Notice {
	return sqlerr.Notice{
		Warning: true, Code: sqlerr.Warning,
		Message: fmt.Sprintf("stream %q rejected %d of %d rows as late or too far ahead", in.stream.Name, in.rejected, in.rows),
		Detail:  "In the first, " + in.firstRejected + ".",
		Hint:    "They are in freshet.rejects.",
	}
}
