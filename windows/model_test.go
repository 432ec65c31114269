package windows

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/freshet-sql/freshet/internal/vec"
)

// event is one input of a test. Its number is its place in the input.
type event struct {
	at       vec.Stamp
	key      int // 0 is null
	on       int64
	onNull   bool
	filtered bool
}

// model recomputes a window from all events at every step, as the dialect
// defines it. Times are small, so it visits every nanosecond.
type model struct {
	Config
	events []event
}

// lines returns the changes and the marks of every step up to the end of a time.
func (m model) lines(end int64) (changes, marks []string) {
	var shown []string
	held, seen := false, 0
	for _, at := range m.steps(end) {
		first := seen
		for seen < len(m.events) && !at.Before(m.events[seen].at) {
			seen++
		}
		now := shown
		switch m.Kind {
		case Slid, RowsSlid:
			b, ok := m.boundary(at)
			if !ok {
				break
			}
			in := m.where(seen, func(_ int, e event) bool { return m.inSlide(e, b) })
			if len(in) > 0 || held || m.Fill && m.anyBefore(seen, b) {
				marks = append(marks, fmt.Sprint(Mark{at, b - m.Range, b}))
			}
			now, held = m.names(m.lastOfKeys(in)), len(in) > 0
		case Rows:
			now = m.names(m.counted(seen))
			if m.RowSlide > 0 && len(m.where(seen, func(i int, _ event) bool { return i >= first && m.rank(i)%m.RowSlide == 0 })) > 0 {
				marks = append(marks, fmt.Sprint(Mark{At: at}))
			}
		case Session:
			now = m.sessions(seen, at)
		default:
			now = m.names(m.lastOfKeys(m.where(seen, func(_ int, e event) bool { return m.holds(e, seen, at) })))
		}
		changes = append(append(changes, missing(at, -1, shown, now)...), missing(at, 1, now, shown)...)
		shown = now
	}
	return changes, marks
}

func (m model) steps(end int64) []vec.Stamp {
	var steps []vec.Stamp
	for _, e := range m.events {
		steps = append(steps, e.at)
	}
	for t := m.events[0].at.Time; t <= end; t++ {
		steps = append(steps, vec.Stamp{Time: t}, vec.EndOf(t))
	}
	slices.SortFunc(steps, func(a, b vec.Stamp) int { return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Step, b.Step)) })
	return slices.Compact(steps)
}

func missing(at vec.Stamp, sign int8, rows, from []string) (lines []string) {
	for _, row := range rows {
		if !slices.Contains(from, row) {
			lines = append(lines, fmt.Sprint(at, sign, " ", row))
		}
	}
	return lines
}

func (m model) where(seen int, keep func(int, event) bool) (in []int) {
	for i, e := range m.events[:seen] {
		if keep(i, e) {
			in = append(in, i)
		}
	}
	return in
}

func (m model) names(in []int) (names []string) {
	for _, i := range in {
		if !m.events[i].filtered {
			names = append(names, fmt.Sprint(i, " ", label(i)))
		}
	}
	return names
}

func (m model) holds(e event, seen int, at vec.Stamp) bool {
	switch m.Kind {
	case Range, RowsRange:
		return at.Before(vec.Stamp{Time: e.at.Time + m.Range})
	case RangeOn:
		return !e.onNull && m.where(seen, func(_ int, o event) bool { return !o.onNull && e.on <= o.on-m.Range }) == nil
	case CalendarOn: // hours, of a column that counts ten minutes
		hour := func(e event) int64 { return (e.on + 6000) / 6 }
		return !e.onNull && m.where(seen, func(_ int, o event) bool { return !o.onNull && hour(o) > hour(e) }) == nil
	}
	return true
}

// boundary returns the boundary whose window may be evaluated at a step.
func (m model) boundary(at vec.Stamp) (int64, bool) {
	b, step := at.Time+1, int64(vec.LastStep)
	if m.ClosedRight {
		if b--; m.Clocked {
			step = 0
		}
	}
	return b, at.Step == step && (b-m.Offset)%m.Slide == 0
}

func (m model) beforeBoundary(e event, b int64) bool {
	return e.at.Time < b || e.at.Time == b && m.ClosedRight && !m.Clocked
}

func (m model) inSlide(e event, b int64) bool {
	return m.beforeBoundary(e, b) && !m.beforeBoundary(e, b-m.Range)
}

func (m model) anyBefore(seen int, b int64) bool { return seen > 0 && m.beforeBoundary(m.events[0], b) }

func (m model) sameKey(i, k int) bool { return len(m.Keys) == 0 || m.events[i].key == m.events[k].key }

// rank returns which event of its key an event is, from 1.
func (m model) rank(i int) int64 {
	return int64(len(m.where(i+1, func(k int, _ event) bool { return m.sameKey(i, k) })))
}

func (m model) counted(seen int) []int {
	slide := max(m.RowSlide, 1)
	total := make(map[int]int64)
	for i := range seen {
		total[m.events[i].key*len(m.Keys)]++
	}
	return m.lastOfKeys(m.where(seen, func(i int, e event) bool {
		return m.rank(i) <= total[e.key*len(m.Keys)]/slide*slide
	}))
}

func (m model) lastOfKeys(in []int) (last []int) {
	for n, i := range in {
		later := int64(0)
		for _, k := range in[n+1:] {
			if m.sameKey(i, k) {
				later++
			}
		}
		if m.Rows == 0 || later < m.Rows {
			last = append(last, i)
		}
	}
	return last
}

func (m model) sessions(seen int, at vec.Stamp) (names []string) {
	for i, e := range m.events[:seen] {
		last := e.at.Time
		for k := i + 1; k < len(m.events); k++ {
			if t := m.events[k].at.Time; m.sameKey(i, k) && t-last < m.Range {
				last = t
			}
		}
		if at.Time == last+m.Range {
			names = append(names, m.names([]int{i})...)
		}
	}
	return names
}
