package group_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/exec/group"
	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

var tradeColumns = []plan.Column{
	{ID: 1, Name: "ts", Type: types.Timestamp},
	{ID: 2, Name: "sym", Type: types.Text},
	{ID: 3, Name: "price", Type: types.Float8},
	{ID: 4, Name: "vol", Type: types.Int8},
}

// market gives trades of 1000 symbols, one for each nanosecond, as they enter
// and leave a window of some rows. They never leave if that is 0.
type market struct {
	batch       *vec.Batch
	next, width int64
	symbols     []int64
	noise       []int64
}

func newMarket(width int64) *market {
	m, r := &market{batch: vec.NewBatch(plan.Types(tradeColumns)), width: width}, rand.New(rand.NewPCG(1, 1))
	for i := range 1000 {
		m.symbols = append(m.symbols, vec.Short(fmt.Appendf(nil, "S%03d", i)))
	}
	for range 1<<16 + 1 {
		m.noise = append(m.noise, r.Int64())
	}
	return m
}

func (m *market) trade(n int64, sign int8) {
	noise, b := m.noise[n%int64(len(m.noise))], m.batch
	for k, word := range [...]int64{n, m.symbols[noise%1000], types.FloatValue(float64(noise>>20%20000) / 100).Word, noise >> 40 % 1000} {
		b.Cols[k].AppendWord(word)
	}
	b.N++
	b.Mark(vec.Stamp{Time: m.next}, sign)
}

func (m *market) round() op.Round {
	m.batch.Reset()
	for range vec.ChunkRows {
		if m.width > 0 && m.next >= m.width {
			m.trade(m.next-m.width, -1)
		}
		m.trade(m.next, 1)
		m.next++
	}
	return op.Round{Through: vec.EndOf(m.next - 1)}
}

type workload struct {
	name     string
	strategy plan.Strategy
	width    int64
	calls    []string
}

var workloads = []workload{
	{"tumble", plan.Panes, 30_000, []string{"min price", "max price", "sum vol", "count"}},
	{"hop", plan.Panes, 150_000, []string{"avg price", "max price"}},
	{"lastn", plan.InOrder, 10_000, []string{"max ts", "avg price"}},
	{"daily", plan.Periods, 0, []string{"max ts", "sum vol"}},
	{"range", plan.InOrder, 30_000, []string{"count", "sum vol"}},
	{"wide/1e4", plan.InOrder, 1e4, []string{"sum price", "max price"}},
	{"wide/1e6", plan.InOrder, 1e6, []string{"sum price", "max price"}},
	{"distinct/1e4", plan.InOrder, 1e4, []string{"count distinct ts"}},
	{"distinct/1e6", plan.InOrder, 1e6, []string{"count distinct ts"}},
	{"stddev", plan.InOrder, 30_000, []string{"stddev price"}},
	{"median", plan.InOrder, 30_000, []string{"median price"}},
}

// start returns a workload's input, and what runs a round of it, with its window full.
func (w workload) start() (*market, func(op.Round)) {
	spec := windows.Spec{Kind: windows.Slid, Range: w.width, Slide: max(w.width/10, 1)}
	if w.name == "tumble" {
		spec.Slide = w.width
	}
	n := aggregate(&plan.Window{Spec: spec, Keep: tradeColumns}, w.strategy, "sym", w.calls...)
	m, a := newMarket(w.width), group.New(n, lenient)
	in := []*vec.Batch{m.batch}
	run := func(r op.Round) { a.Run(in, r) }
	if w.strategy == plan.Panes {
		m.width = 0
		panes := group.NewPanes(n, lenient, false)
		window := windows.New(windows.Config{Spec: spec, Columns: panes.Types()})
		run = func(r op.Round) {
			in[0], _ = window.Advance(windows.Events{Times: m.batch.Time, Rows: panes.Fold(m.batch, r.Through)}, r.Through)
			a.Run(in, r)
		}
	}
	for m.next < w.width+200_000 {
		run(m.round())
	}
	return m, run
}

func BenchmarkAggregate(b *testing.B) {
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) {
			m, run := w.start()
			var spent time.Duration // without the making of the input
			for b.Loop() {
				r, start := m.round(), time.Now()
				run(r)
				spent += time.Since(start)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(spent)/float64(b.N*vec.ChunkRows), "ns/event")
		})
	}
}

func BenchmarkOneShotMedian(b *testing.B) {
	const rounds = 1000
	config := lenient
	config.Once = true
	for b.Loop() {
		m, a := newMarket(0), group.New(aggregate(&plan.Values{Cols: tradeColumns}, plan.Retracting, "", "median price"), config)
		for i := range rounds {
			m.round()
			for k := range m.batch.N {
				m.batch.Cols[2].Floats()[k] += float64(i) / rounds
			}
			a.Run([]*vec.Batch{m.batch}, op.Round{Partial: i < rounds-1})
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*rounds*vec.ChunkRows), "ns/row")
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, w := range workloads {
		if w.width > 200_000 {
			continue
		}
		m, run := w.start()
		if n := testing.AllocsPerRun(20, func() { run(m.round()) }); n > 0 {
			t.Errorf("%s allocates %v times a round", w.name, n)
		}
	}
}
