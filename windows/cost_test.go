package windows

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// load feeds a window rounds of events, one to a nanosecond.
type load struct {
	Window
	in  Events
	now int64
}

func newLoad(s Spec, keys int64) *load {
	c := Config{Spec: s, Columns: []types.Type{types.Int8, types.Float8}, Keys: []types.Type{types.Int8}, On: types.Int8}
	l := &load{Window: New(c), in: Events{Rows: vec.NewBatch(c.Columns)}}
	rows, rng := l.in.Rows, rand.New(rand.NewPCG(1, 1))
	for range vec.ChunkRows {
		rows.Append(types.IntValue(rng.Int64N(keys)), types.FloatValue(rng.Float64()))
	}
	rows.MarkRest(vec.Stamp{}, 1)
	l.in.Times, l.in.Steps = rows.Time, rows.Step
	l.in.Keys, l.in.On = &vec.Chunk{Cols: rows.Cols[:1], N: rows.N}, &vec.Vector{Type: c.On, Words: rows.Time}
	return l
}

func (l *load) rounds(n int) {
	for range n {
		for i := range l.in.Times {
			l.in.Times[i] = l.now + int64(i)
		}
		l.now += vec.ChunkRows
		l.Advance(l.in, vec.EndOf(l.now-1))
	}
}

var loads = []Spec{
	{Kind: Range, Range: 5000},
	{Kind: Slid, Range: 5000, Slide: 1000},
	{Kind: Rows, Rows: 10},
	{Kind: Rows, Rows: 10, RowSlide: 4},
	{Kind: RowsRange, Rows: 10, Range: 5000},
	{Kind: RowsSlid, Rows: 10, Range: 5000, Slide: 1000},
	{Kind: RangeOn, Range: 5000},
	{Kind: Session, Range: 500},
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for _, s := range loads {
		l := newLoad(s, 1000)
		l.rounds(100)
		if n := testing.AllocsPerRun(20, func() { l.rounds(1) }); n > 0 {
			t.Errorf("%v: %v allocations in a round", s, n)
		}
	}
}

func heapInUse() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestBurstIsReleased(t *testing.T) {
	const size = 1e9
	for _, s := range []Spec{
		{Kind: Range, Range: size},
		{Kind: Slid, Range: size, Slide: size},
		{Kind: RowsRange, Rows: 1e6, Range: size},
		{Kind: RowsSlid, Rows: 1e6, Range: size, Slide: size},
		{Kind: Session, Range: size},
		{Kind: Calendar, Period: Hour},
	} {
		l, start := newLoad(s, 1e9), heapInUse()
		l.rounds(150)
		for due, ok := l.Due(); ok; due, ok = l.Due() {
			horizon := l.Horizon(vec.Never)
			out, _ := l.Advance(Events{Rows: vec.NewBatch(l.in.Rows.Types())}, vec.EndOf(horizon))
			if horizon < due.Time || s.Slide == 0 && s.Kind != Calendar && out.N > 3*roundRows {
				t.Fatalf("%v: %v is due, and the horizon %d gives %d rows", s, due, horizon, out.N)
			}
		}
		if kept := heapInUse() - start; kept > 3<<20 {
			t.Errorf("%v keeps %d bytes once it is empty", s, kept)
		}
		runtime.KeepAlive(l)
	}
}

func BenchmarkAdvance(b *testing.B) {
	for _, s := range append(loads, Spec{Kind: Range, Range: 1e6}, Spec{Kind: Rows, Rows: 1000}) {
		b.Run(s.String(), func(b *testing.B) {
			l := newLoad(s, 1000)
			l.rounds(1100)
			for b.Loop() {
				l.rounds(1)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*vec.ChunkRows), "ns/event")
		})
	}
}
