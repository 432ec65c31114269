package bind

import (
	"time"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/windows"
)

var periods = map[cql.Unit]windows.Period{
	cql.Hour: windows.Hour, cql.Day: windows.Day, cql.Month: windows.Month, cql.Year: windows.Year,
}

// windowed binds an item of FROM that has brackets after it.
func (b *binder) windowed(w *cql.Windowed, at reach) (src source) {
	b.continuously(func() {
		src = b.fromItem(w.Source, at.sealed())
		if src.instant != nil && src.instant.joined {
			src.instant = nil // what joining once gives is a stream again
		}
		if !src.isStream() {
			fail(notStream(w))
		}
		for _, s := range w.Samplers {
			b.sample(&src, s)
		}
		if w.Window != nil {
			b.window(&src, w.Window)
		}
	})
	return src
}

// bare returns an item of FROM without an unbounded window, for a place that takes
// only a stream.
func bare(item cql.TableExpr) cql.TableExpr {
	w, ok := item.(*cql.Windowed)
	if !ok || w.Window == nil || w.Window.Kind != cql.UnboundedWindow {
		return item
	}
	stream := *w
	stream.Window = nil
	return &stream
}

func notStream(w *cql.Windowed) *sqlerr.Error {
	if ref, ok := w.Source.(*cql.TableRef); ok {
		return sqlerr.New(sqlerr.WrongObjectType, "%q is not a stream, so it cannot take a window", ref.Name.Name).
			WithHint("To window its changes, write ISTREAM(SELECT * FROM %s) […].", cql.QuoteIdent(ref.Name.Name)).At(w.Pos())
	}
	return sqlerr.New(sqlerr.WrongObjectType, "only a stream can take a window").
		WithHint("A subquery is a stream if it only filters and projects one. To window the changes of any other, write ISTREAM(…) […].").
		At(w.Pos())
}

// window puts a stream under a window.
func (b *binder) window(src *source, w *cql.Window) {
	node, ok := src.node.(*plan.Window)
	if !ok {
		node = b.newWindow(src.node)
	}
	src.node, node.AboveJoin = node, false
	switch w.Kind {
	case cql.UnboundedWindow:
		src.time = plan.Column{}
		return
	case cql.NowWindow:
		src.instant = &instant{window: node}
		return
	}
	c := b.clause(&scope{namespace: src.namespace}, "a stream's window", nil)
	for _, key := range w.PartitionBy {
		node.Partition = append(node.Partition, c.key(key, "equality"))
	}
	if w.On != nil {
		node.On = c.expr(w.On)
		node.Spec = b.specOn(w, node)
	} else {
		node.Spec = spec(w)
	}
	b.addBounds(src, node)
	src.time = plan.Column{}
}

// addBounds gives window_start and window_end to a window that has them.
func (b *binder) addBounds(src *source, w *plan.Window) {
	start, end := b.plan.NewColumn(windowStart, src.time.Type), b.plan.NewColumn(windowEnd, src.time.Type)
	switch w.Spec.Kind {
	case windows.Session:
		w.Start, w.End = start, end
	case windows.Slid, windows.RowsSlid, windows.Calendar, windows.CalendarOn:
		src.node = &plan.Bounds{Input: w, Window: w.ID, Start: start, End: end}
	default:
		return
	}
	src.hide(start)
	src.hide(end)
	src.bounds = append(src.bounds, bounds{window: w, start: start, end: end})
}

// spec converts a window that follows its events' time or number.
func spec(w *cql.Window) windows.Spec {
	s := windows.Spec{Rows: w.Rows, RowSlide: w.RowSlide, Period: periods[w.Period], ClosedRight: w.ClosedRight, Fill: w.Fill}
	if w.Range != nil {
		s.Range = size(w.Range)
	}
	if w.Slide != nil {
		s.Slide = size(w.Slide)
	}
	if w.Offset != nil {
		s.Offset = nanoseconds(w.Offset)
	}
	switch {
	case w.Kind == cql.RowsWindow:
		s.Kind = windows.Rows
	case w.Kind == cql.CalendarWindow:
		s.Kind = windows.Calendar
	case w.Kind == cql.SessionWindow:
		s.Kind = windows.Session
	case w.Rows > 0 && w.Slide != nil:
		s.Kind = windows.RowsSlid
	case w.Rows > 0:
		s.Kind = windows.RowsRange
	case w.Slide != nil:
		s.Kind = windows.Slid
	default:
		s.Kind = windows.Range
	}
	if w.TimeZone != nil {
		zone, err := datetime.LoadZone(w.TimeZone.Text)
		check(err, w.TimeZone.Pos())
		s.Zone = zone
		if day := int64(24 * time.Hour); s.Range%day != 0 || s.Slide%day != 0 {
			fail(sqlerr.New(sqlerr.InvalidParameterValue, "a window with TIME ZONE must have a RANGE and a SLIDE of whole days").
				WithHint("To move shorter windows, use OFFSET.").At(w.TimeZone.Pos()))
		}
	}
	return s
}

// specOn converts a window that follows a column.
func (b *binder) specOn(w *cql.Window, node *plan.Window) windows.Spec {
	t := node.On.Type.Base()
	if w.Range != nil && w.Range.Kind == cql.NumberDuration {
		return windows.Spec{Kind: windows.RangeOn, Width: width(w.Range, node.On)}
	}
	s := spec(w)
	s.Kind = windows.RangeOn
	if w.Kind == cql.CalendarWindow {
		s.Kind = windows.CalendarOn
	}
	switch {
	case t.IsInteger():
		s.Unit = int64(time.Millisecond)
		if timings := b.timings(node); len(timings) > 0 && timings[0] != nil && timings[0].Unit > 0 {
			s.Unit = timings[0].Unit
		}
	case t != types.Timestamp && t != types.TimestampTZ && t != types.Date && t != types.Time:
		fail(sqlerr.New(sqlerr.DatatypeMismatch, "column %q of type %s cannot measure a window in time", node.On.Name, t).
			WithHint("Use a timestamp, a date, a time or an integer. For any other number, write [RANGE 10 ON column].").At(w.On.Pos()))
	}
	return s
}

// width reads the bare number of [RANGE n ON col] as a value of col's type.
func width(d *cql.Duration, on *expr.Expr) *types.Value {
	t := on.Type.Base()
	if !t.IsInteger() && !t.IsFloat() && t != types.Numeric {
		fail(sqlerr.New(sqlerr.DatatypeMismatch, "a bare number cannot measure column %q of type %s", on.Name, t).
			WithHint("Give the window's size a unit, as in [RANGE 5 MINUTES ON column].").At(d.Pos()))
	}
	v, err := types.Parse(nil, t, []byte(d.Text), nil)
	if err != nil {
		failAt(d.Pos(), sqlerr.InvalidParameterValue, "window size %s does not fit column %q of type %s", d.Text, on.Name, t)
	}
	if types.Compare(t, v, must(types.Parse(nil, t, []byte("0"), nil))) <= 0 {
		fail(errNotPositive.At(d.Pos()))
	}
	return &v
}

var errNotPositive = sqlerr.New(sqlerr.InvalidParameterValue, "a window's size must be positive")

func size(d *cql.Duration) int64 {
	n := nanoseconds(d)
	if n <= 0 {
		fail(errNotPositive.At(d.Pos()))
	}
	return n
}

func nanoseconds(d *cql.Duration) int64 {
	n, err := d.Nanoseconds()
	check(err, d.Pos())
	return n
}
