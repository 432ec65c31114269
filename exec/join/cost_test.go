package join

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/freshet-sql/freshet/exec/op"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// load joins a window of events to a table with one row for each key.
type load struct {
	Join
	in           []*vec.Batch
	window, keys int64
	// scrambled makes rows leave from the middle of their chains.
	scrambled bool
	next      int64
}

const roundEvents = 1024

func newLoad(s shape, window, keys int64, scrambled bool) *load {
	l := &load{Join: New(s.plan(), op.Config{Env: new(funcs.Env)}), in: batches(nil, 0, 0), window: window, keys: keys, scrambled: scrambled}
	l.table(1)
	for l.next < 2*window+8*roundEvents {
		l.round()
	}
	return l
}

func (l *load) add(side int, n int64, sign int8) {
	b := l.in[side]
	b.Append(types.IntValue(n%l.keys), types.IntValue(n+1), types.Value{})
	b.Mark(vec.Stamp{Time: l.next}, sign)
}

func (l *load) table(sign int8) {
	l.in[left].Reset()
	for key := range l.keys {
		l.add(right, key, sign)
	}
	l.Run(l.in, op.Round{})
	l.in[right].Reset()
}

func (l *load) fill() {
	l.in[left].Reset()
	for range roundEvents {
		if old := l.next - l.window; l.window > 0 && old >= 0 {
			if l.scrambled {
				old ^= l.window/2 - 1
			}
			l.add(left, old, -1)
		}
		l.add(left, l.next, 1)
		l.next++
	}
}

func (l *load) round() {
	l.fill()
	l.Run(l.in, op.Round{})
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	for name, l := range map[string]*load{
		"probe":     newLoad(shape{keyed: true, cond: true, probe: true}, 0, 100, false),
		"window":    newLoad(shape{kind: plan.Full, keyed: true, cond: true}, 4096, 100, false),
		"scrambled": newLoad(shape{kind: plan.Semi, keyed: true}, 4096, 100, true),
	} {
		if n := testing.AllocsPerRun(20, l.round); n > 0 {
			t.Errorf("%s: %v allocations in a round", name, n)
		}
		if rows, _ := l.Size(); int64(rows) != l.window+l.keys {
			t.Errorf("%s keeps %d rows", name, rows)
		}
	}
}

func TestBurstIsReleased(t *testing.T) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	l := newLoad(shape{kind: plan.Full, keyed: true}, 0, 200_000, false)
	for n := range l.next {
		l.in[left].Reset()
		l.add(left, n, -1)
		l.Run(l.in, op.Round{})
	}
	l.table(-1)
	l.in = nil
	runtime.GC()
	runtime.ReadMemStats(&after)
	if kept := int64(after.HeapAlloc) - int64(before.HeapAlloc); kept > 1<<20 {
		t.Errorf("an empty join keeps %d bytes", kept)
	}
	runtime.KeepAlive(l)
}

func BenchmarkWindow(b *testing.B) {
	for _, window := range []int64{1 << 12, 1 << 20} {
		for _, scrambled := range []bool{false, true} {
			b.Run(fmt.Sprintf("rows=%d/scrambled=%v", window, scrambled), func(b *testing.B) {
				l := newLoad(shape{kind: plan.Left, keyed: true}, window, 100, scrambled)
				for b.Loop() {
					l.round()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*roundEvents), "ns/event")
			})
		}
	}
}

func BenchmarkProbe(b *testing.B) {
	for _, cond := range []bool{false, true} {
		b.Run(fmt.Sprint("cond=", cond), func(b *testing.B) {
			l := newLoad(shape{keyed: true, cond: cond, probe: true}, 0, 1000, false)
			for b.Loop() {
				l.Run(l.in, op.Round{})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*roundEvents), "ns/event")
		})
	}
}
