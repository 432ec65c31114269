package running

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/snap"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

var columns = []plan.Column{{ID: 1, Name: "key", Type: types.Int8}, {ID: 2, Name: "n", Type: types.Int4}, {ID: 3, Name: "text", Type: types.Text}}

// event's text is null if it is empty.
type event struct {
	time, key, n int64
	text         string
}

func add(b *vec.Batch, e event) {
	b.Append(types.IntValue(e.key), types.IntValue(e.n), types.Value{Bytes: []byte(e.text), Null: e.text == ""})
	b.Mark(vec.Stamp{Time: e.time}, 1)
}

func resolve(t testing.TB, name string, args ...*expr.Expr) plan.AggCall {
	t.Helper()
	f, args, err := aggs.Resolve(&expr.Resolver{Env: new(funcs.Env)}, expr.Call{Name: name, Args: args})
	if err != nil {
		t.Fatal(err)
	}
	return plan.AggCall{Column: plan.Column{Type: f.Result}, Func: f, Args: args}
}

func node(frame plan.Lookback, partitioned bool, calls ...plan.AggCall) *plan.Running {
	n := &plan.Running{Input: &plan.Values{Cols: columns}, Frame: frame, Calls: calls}
	for i := range calls {
		calls[i].ID = expr.ColumnID(len(columns) + 1 + i)
	}
	if partitioned {
		n.Partition = plan.Refs(columns[:1])
	}
	return n
}

// everyKind returns the calls whose results model gives.
func everyKind(t *testing.T) []plan.AggCall {
	n, text := columns[1].Ref(), columns[2].Ref()
	filtered := resolve(t, "max", n)
	filtered.Filter = expr.IsNotNull(text)
	return []plan.AggCall{resolve(t, "count"), filtered, resolve(t, "first", text), resolve(t, "last", text), resolve(t, "string_agg", text, expr.Null(types.Text))}
}

func model(n *plan.Running, events []event) (result []string) {
	for i, e := range events {
		var texts []string
		most, back := "", int64(0)
		for j, other := range slices.Backward(events[:i+1]) {
			if n.Partition != nil && other.key != e.key {
				continue
			}
			distance := back
			if back++; n.Frame.Timed {
				distance = e.time - other.time
			}
			if distance > n.Frame.Far || distance < n.Frame.Near || n.Frame.Others && j == i {
				continue
			}
			if texts = slices.Insert(texts, 0, other.text); other.text != "" {
				most = max(most, fmt.Sprint(other.n))
			}
		}
		first, last := "", ""
		if len(texts) > 0 {
			first, last = texts[0], texts[len(texts)-1]
		}
		result = append(result, fmt.Sprintf("%d|%d|%d|%s|%d|%s|%s|%s|%s", e.time, e.key, e.n, e.text, len(texts), most, first, last, strings.Join(texts, "")))
	}
	return result
}

// run gives an operator the events in rounds of a size, and carries on from a
// snapshot after every few.
func run(t *testing.T, n *plan.Running, events []event, size, restoreEvery int) (result []string, rejected int, o *Operator) {
	t.Helper()
	c := op.Config{Env: new(funcs.Env), Reject: func(_ *vec.Batch, _ []string, failures []expr.Failure) { rejected += len(failures) }}
	o = New(n, c)
	for lo := 0; lo < len(events); lo += size {
		b := vec.NewBatch(plan.Types(columns))
		for _, e := range events[lo:min(lo+size, len(events))] {
			add(b, e)
		}
		out := o.Run([]*vec.Batch{b}, op.Round{Through: vec.Stamp{Time: events[min(lo+size, len(events)-1)].time}})
		for i := range out.N {
			text := fmt.Append(nil, out.Time[i])
			for _, v := range out.Cols {
				if text = append(text, '|'); !v.IsNull(i) {
					text = types.AppendText(text, v.Type, v.Value(i), time.UTC)
				}
			}
			result = append(result, string(text))
		}
		if lo/size%restoreEvery == restoreEvery-1 {
			var w snap.Writer
			o.Snapshot(&w)
			o = New(n, c)
			r := snap.NewReader(w.Data())
			if o.Restore(r); r.Err() != nil {
				t.Fatal(r.Err())
			}
		}
	}
	return result, rejected, o
}

func TestAgainstModel(t *testing.T) {
	for seed := range uint64(300) {
		rng := rand.New(rand.NewPCG(seed, 1))
		frame := plan.Lookback{Timed: rng.IntN(2) == 0, Near: rng.Int64N(2) * rng.Int64N(4), Far: plan.Forever}
		if frame.Others = frame.Timed && frame.Near == 0 && rng.IntN(3) == 0; rng.IntN(4) > 0 {
			frame.Far = frame.Near + rng.Int64N(6)
		}
		n := node(frame, rng.IntN(4) > 0, everyKind(t)...)
		events, now := make([]event, 80), int64(-40)
		for i := range events {
			now += []int64{0, 0, 1, 1, 2, 9}[rng.IntN(6)]
			events[i] = event{now, rng.Int64N(4), rng.Int64N(10), []string{"", "a", "b", "longer than a word"}[rng.IntN(4)]}
		}
		want := model(n, events)
		for _, cut := range [][2]int{{1, 99}, {1, 3}, {7, 2}, {80, 9}} {
			got, _, o := run(t, n, events, cut[0], cut[1])
			if !slices.Equal(got, want) {
				t.Fatalf("%+v in rounds of %d, restored every %d:\ngot  %q\nwant %q", frame, cut[0], cut[1], got, want)
			}
			if frame.Expires() {
				checkExpiry(t, o)
			}
		}
	}
}

func checkExpiry(t *testing.T, o *Operator) {
	t.Helper()
	due, ok := o.Due()
	none := []*vec.Batch{vec.NewBatch(plan.Types(columns))}
	o.Run(none, op.Round{Through: vec.EndOf(due.Time - 1)})
	if rows, _ := o.Size(); !ok || rows == 0 {
		t.Fatal("the last event has gone before it is due")
	}
	o.Run(none, op.Round{Through: due})
	if rows, bytes := o.Size(); rows+bytes > 0 {
		t.Fatalf("%d rows and %d bytes outlast the frame", rows, bytes)
	}
}

func TestFailingResultDropsItsEventAlone(t *testing.T) {
	f := aggs.Define("not_two", []types.Type{types.Int4}, types.Int4, aggs.Fold{State: types.Int4, Open: func([]types.Type, *funcs.Env) aggs.Steps {
		return aggs.Steps{
			Next: func(state types.Value, args []types.Value) (types.Value, error) {
				return types.IntValue(state.Word + args[0].Word), nil
			},
			Final: func(state types.Value) (types.Value, error) {
				if state.Word == 2 {
					return types.Null, vec.ErrValueSize
				}
				return state, nil
			},
		}
	}})
	n := node(plan.Lookback{Far: plan.Forever}, false, plan.AggCall{Column: plan.Column{Type: types.Int4}, Func: f, Args: plan.Refs(columns[1:2])})
	got, rejected, _ := run(t, n, []event{{time: 1, n: 1}, {time: 2, n: 1}, {time: 3, n: 1}}, 3, 9)
	if want := []string{"1|0|1||1", "3|0|1||3"}; !slices.Equal(got, want) || rejected != 1 {
		t.Errorf("got %q and %d rejections, want %q and 1", got, rejected, want)
	}
}

// load feeds max and sum over a thousand keys, with an event each nanosecond.
type load struct {
	*Operator
	in []*vec.Batch
}

func newLoad(t testing.TB, frame plan.Lookback) load {
	n := node(frame, true, resolve(t, "max", columns[1].Ref()), resolve(t, "sum", columns[1].Ref()))
	l := load{New(n, op.Config{Env: new(funcs.Env)}), []*vec.Batch{vec.NewBatch(plan.Types(columns))}}
	for i := range int64(vec.ChunkRows) {
		add(l.in[0], event{time: i})
	}
	for range 20 + 4*frame.Far/vec.ChunkRows {
		l.round()
	}
	return l
}

func (l load) round() {
	b := l.in[0]
	for i := range b.Time {
		b.Time[i] += vec.ChunkRows
		hash := vec.HashWord(b.Time[i])
		b.Cols[0].Words[i], b.Cols[1].Words[i] = int64(hash%1000), int64(hash>>44)
	}
	l.Run(l.in, op.Round{Through: b.Stamp(b.N - 1)})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, frame := range []plan.Lookback{{Timed: true, Far: 10_000}, {Far: 3}} {
		if n := testing.AllocsPerRun(50, newLoad(t, frame).round); n > 0 {
			t.Errorf("%+v: %v allocations in a round", frame, n)
		}
	}
}

func BenchmarkEvent(b *testing.B) {
	for name, frame := range map[string]plan.Lookback{
		"range 1e3": {Timed: true, Far: 1e3}, "range 6e4": {Timed: true, Far: 6e4}, "range 1e6": {Timed: true, Far: 1e6}, "rows 10": {Far: 10},
	} {
		b.Run(name, func(b *testing.B) {
			l := newLoad(b, frame)
			b.ResetTimer()
			for range b.N / vec.ChunkRows {
				l.round()
			}
		})
	}
}
