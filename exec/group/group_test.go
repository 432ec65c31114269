package group_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/exec/group"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

var (
	// ties pick among equal values that differ. Which of them is the newest is not
	// known once rows have left in any order.
	ties      = []string{"max same", "min same"}
	mergeable = [][]string{
		{},
		{"count", "count i", "sum i", "avg i", "sum big", "avg big", "sum i if:b", "count if:b"},
		{"sum f", "avg f", "sum d", "avg d", "sum same", "sum price"},
		{"sum iv", "avg iv"},
		{"sum 6/i", "max 6/i if:b"},
		{"min i", "max i", "min f", "max f", "min d", "min s", "max s", "max iv", "max big if:b"},
		ties,
		{"first s", "last s", "first i if:b", "last f", "first s by:i", "last i by:s by:f"},
		{"bool_and b", "bool_or b", "bit_and i", "bit_or big", "bit_xor i"},
		{"var_samp f", "stddev i", "var_pop d", "corr f i", "regr_intercept i f", "regr_avgx i f", "regr_count f i"},
	}
	unmergeable = [][]string{
		{"count distinct s", "count distinct same", "sum distinct d", "avg distinct f if:b", "max distinct i", "array_agg distinct s"},
		{"median f", "percentile_cont 0.3 i", "percentile_disc 0.8 s by:s", "mode s", "mode i by:i"},
		{"string_agg s k", "array_agg i by:s", "jsonb_agg d", "json_agg iv if:b", "ema f 0.25", "array_agg distinct i by:i"},
		{"jsonb_object_agg s i"},
	}
	strategies = map[string]plan.Strategy{
		"retracting": plan.Retracting, "in order": plan.InOrder, "accumulating": plan.Accumulating, "periods": plan.Periods,
	}
)

// script is an operator's input, with the rows that are present after each step.
type script struct {
	changes  *vec.Batch
	restarts []vec.Stamp
	present  [][][]types.Value
}

func stamp(step int) vec.Stamp { return vec.Stamp{Time: int64(step / 2), Step: int64(step % 2)} }

// randomScript ends with no rows, unless they cannot leave.
func randomScript(strategy plan.Strategy, seed uint64) script {
	const steps = 90
	r, s := rand.New(rand.NewPCG(seed, 0)), script{changes: vec.NewBatch(plan.Types(inputColumns()))}
	var rows [][]types.Value
	for step := range steps {
		last, leave := step == steps-1, r.IntN(1+len(rows)/2)
		if last || r.IntN(12) == 0 {
			leave = len(rows)
			if strategy == plan.Periods {
				rows, s.restarts = nil, append(s.restarts, stamp(step))
			}
		}
		for ; leave > 0 && strategy <= plan.InOrder; leave-- {
			i := 0
			if strategy == plan.Retracting {
				i = r.IntN(len(rows))
			}
			s.changes.Append(rows[i]...)
			s.changes.Mark(stamp(step), -1)
			rows = slices.Delete(rows, i, i+1)
		}
		for range r.IntN(5) {
			if !last {
				row := randomRow(r)
				row[len(row)-1] = types.IntValue(int64(s.changes.N))
				rows = append(rows, row)
				s.changes.Append(row...)
				s.changes.Mark(stamp(step), 1)
			}
		}
		s.present = append(s.present, slices.Clone(rows))
	}
	return s
}

// play runs a script in rounds of some steps, perhaps restoring after each.
func (s script) play(t *testing.T, n *plan.Aggregate, steps int, restore bool) ([]change, *group.Aggregate) {
	t.Helper()
	a, part, lo, restarts := group.New(n, lenient), new(vec.Batch), 0, s.restarts
	var changes []change
	for step := -1; step < len(s.present)+steps; step += steps {
		through, hi := stamp(step), lo
		if step < 0 {
			through = vec.Initial
		}
		for hi < s.changes.N && !through.Before(s.changes.Stamp(hi)) {
			hi++
		}
		for ; len(restarts) > 0 && !through.Before(restarts[0]); restarts = restarts[1:] {
			a.Restart(restarts[:1])
		}
		part.ViewChanges(s.changes, lo, hi)
		changes, lo = appendChanges(changes, a.Run([]*vec.Batch{part}, op.Round{Through: through})), hi
		if restore {
			a = copyState(t, a, group.New(n, lenient))
		}
	}
	return changes, a
}

func (s script) check(t *testing.T, n *plan.Aggregate) {
	t.Helper()
	changes, a := s.play(t, n, 1, false)
	var v view
	rest := changes
	for step, rows := range s.present {
		rest = v.advance(t, rest, stamp(step))
		v.expect(t, stamp(step), recompute(n, rows))
	}
	if rows, bytes := a.Size(); n.Strategy != plan.Accumulating && !n.Always && rows+bytes != 0 {
		t.Errorf("without rows, the state is %d rows and %d bytes", rows, bytes)
	}
	for _, steps := range []int{1, 7, 1000} {
		if other, _ := s.play(t, n, steps, steps < 1000); !slices.Equal(other, changes) {
			t.Fatalf("rounds of %d steps give\n%v\nnot\n%v", steps, other, changes)
		}
	}
}

// The one-shot query that stands for recomputation only ever adds rows; package
// aggs checks that against math/big and PostgreSQL.
func TestFollowsRecomputation(t *testing.T) {
	for name, strategy := range strategies {
		for seed, calls := range slices.Concat(mergeable, unmergeable) {
			if strategy == plan.Retracting && slices.Equal(calls, ties) {
				continue
			}
			for _, keys := range []string{"", "k", "price b"} {
				t.Run(fmt.Sprint(name, ",", keys, ",", calls), func(t *testing.T) {
					n := aggregate(&plan.Values{Cols: inputColumns()}, strategy, keys, calls...)
					randomScript(strategy, uint64(seed)).check(t, n)
				})
			}
		}
	}
}

func TestPanesFollowRecomputation(t *testing.T) {
	for _, spec := range []windows.Spec{
		{Kind: windows.Slid, Range: 10, Slide: 10},
		{Kind: windows.Slid, Range: 25, Slide: 10},
		{Kind: windows.Slid, Range: 4, Slide: 10},
	} {
		for seed, calls := range mergeable {
			for _, keys := range []string{"", "price k"} {
				t.Run(fmt.Sprint(spec.Range, ",", keys, ",", calls), func(t *testing.T) {
					window := &plan.Window{Spec: spec, Keep: inputColumns()}
					checkPanes(t, aggregate(window, plan.Panes, keys, calls...), spec, uint64(seed))
				})
			}
		}
	}
}

func checkPanes(t *testing.T, n *plan.Aggregate, spec windows.Spec, seed uint64) {
	t.Helper()
	r, events := rand.New(rand.NewPCG(seed, 2)), vec.NewBatch(plan.Types(inputColumns()))
	for i, time := int64(0), int64(0); i < 150; i++ {
		time += []int64{0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 3, 30}[r.IntN(12)]
		events.Append(randomRow(r)...)
		events.Mark(vec.Stamp{Time: time, Step: i}, 1)
	}
	end := events.Time[events.N-1] + 50
	changes := playPanes(t, n, spec, events, end, 1000)
	var v view
	for boundary, rest := spec.Slide, changes; boundary < end; boundary += spec.Slide {
		var rows [][]types.Value
		for i, time := range events.Time {
			if time >= boundary-spec.Range && time < boundary {
				rows = append(rows, events.Row(nil, i))
			}
		}
		rest = v.advance(t, rest, vec.EndOf(boundary-1))
		v.expect(t, vec.EndOf(boundary-1), recompute(n, rows))
	}
	if other := playPanes(t, n, spec, events, end, 3); !slices.Equal(other, changes) {
		t.Fatalf("short rounds give\n%v\nnot\n%v", other, changes)
	}
}

// playPanes runs rounds of some length up to an end, and restores after each.
func playPanes(t *testing.T, n *plan.Aggregate, spec windows.Spec, events *vec.Batch, end, length int64) []change {
	t.Helper()
	panes, a, part := group.NewPanes(n, lenient, false), group.New(n, lenient), new(vec.Batch)
	window := windows.New(windows.Config{Spec: spec, Columns: panes.Types()})
	var changes []change
	for from := -length; from < end; from += length {
		lo, _ := slices.BinarySearch(events.Time, from)
		hi, _ := slices.BinarySearch(events.Time, from+length)
		part.ViewChanges(events, lo, hi)
		through := vec.EndOf(from + length - 1)
		held, _ := window.Advance(windows.Events{Times: part.Time, Rows: panes.Fold(part, through)}, through)
		changes = appendChanges(changes, a.Run([]*vec.Batch{held}, op.Round{Through: through}))
		panes, a = copyState(t, panes, group.NewPanes(n, lenient, false)), copyState(t, a, group.New(n, lenient))
	}
	if _, open := panes.Due(); open {
		t.Error("a pane is open after the end")
	}
	return changes
}

func TestChanges(t *testing.T) {
	columns := []plan.Column{{ID: 1, Name: "k", Type: types.Numeric}, {ID: 2, Name: "x", Type: types.Int4}}
	for _, c := range []struct {
		name, keys, call string
		// A row is a time, a sign, k and x.
		rows, want string
	}{
		{
			"groups speak at their last row, and keep their key's spelling", "k", "max x",
			"1 1 1.50 1, 1 1 2 5, 1 1 1.5 2, 2 1 2 4, 3 -1 2 5, 3 -1 2 4",
			"1 +1 2 | 5, 1 +1 1.50 | 2, 3 -1 2 | 5",
		},
		{
			"a row that enters and leaves in one step is not seen", "k", "count",
			"1 1 1 1, 1 -1 1 1, 2 1 1 1, 3 -1 1 1, 3 1 1 2",
			"2 +1 1 | 1",
		},
		{
			"a failing argument drops its row", "k", "sum 6/x",
			"1 1 1 0, 2 1 1 2, 3 -1 1 0",
			"22012 at 1: 1 | 0, 22012 at 3: 1 | 0, 2 +1 1 | 3",
		},
		{
			"a failing result drops the group's row while it lasts", "k", "ema k x",
			"1 1 7 1, 2 1 7 5, 3 -1 7 5",
			"22023 at 2: 7 | NULL, 1 +1 7 | 7, 2 -1 7 | 7, 3 +1 7 | 7",
		},
	} {
		var got []string
		config := op.Config{Env: env, Reject: func(rows *vec.Batch, _ []string, failures []expr.Failure) {
			for _, f := range failures {
				got = append(got, fmt.Sprintf("%s at %d: %s", f.Err.Code, rows.Time[f.Row], rowText(&rows.Chunk, int(f.Row))))
			}
		}}
		b := vec.NewBatch(plan.Types(columns))
		for row := range strings.SplitSeq(c.rows, ", ") {
			var time, x int64
			var sign int8
			var k []byte
			must(fmt.Sscan(row, &time, &sign, &k, &x))
			b.Append(must(types.Parse(nil, types.Numeric, k, nil)), types.IntValue(x))
			b.Mark(vec.Stamp{Time: time}, sign)
		}
		a := group.New(aggregate(&plan.Values{Cols: columns}, plan.Retracting, c.keys, c.call), config)
		for _, change := range appendChanges(nil, a.Run([]*vec.Batch{b}, op.Round{})) {
			got = append(got, change.String())
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.name, got, c.want)
		}
	}
}

func TestOneShotGroupsComeInOrderOfFirstAppearance(t *testing.T) {
	const groups = 2*vec.ChunkRows + 5
	var rows [][]types.Value
	var want []string
	for i := range int64(2 * groups) {
		rows = append(rows, []types.Value{types.IntValue(i * 13 % groups)})
		want = append(want, fmt.Sprintf("%d | 2", i*13%groups))
	}
	input := &plan.Values{Cols: []plan.Column{{ID: 1, Name: "k", Type: types.Int4}}}
	if got := recompute(aggregate(input, plan.Retracting, "k", "count"), rows); !slices.Equal(got, want[:groups]) {
		t.Errorf("got %d groups, beginning %q", len(got), got[:3])
	}
}
