package cql

import "github.com/freshet-sql/freshet/internal/sqlerr"

// calendarPeriods maps the keyword of each calendar window to its period.
var calendarPeriods = map[string]Unit{"currenthour": Hour, "currentday": Day, "currentmonth": Month, "currentyear": Year}

// bracket reads one sampler or window into w.
func (p *parser) bracket(w *Windowed) {
	if w.Window != nil {
		p.failHint("A stream takes one window, after its samplers. To window a result again, put it in ISTREAM(...).")
	}
	loc := p.take()
	if w.Loc == 0 {
		w.Loc = loc
	}
	partitionBy := p.optPartitionBy()
	if p.isAny("skip", "every", "keep") {
		w.Samplers = append(w.Samplers, p.sampler(&Sampler{Loc: loc, PartitionBy: partitionBy}))
	} else {
		w.Window = p.window(&Window{Loc: loc, PartitionBy: partitionBy})
	}
	p.expect("]")
}

func (p *parser) sampler(s *Sampler) *Sampler {
	switch {
	case p.accept("keep", "last"):
		s.Kind = KeepLastSampler
	case p.accept("skip"):
		s.Kind, s.Rows = SkipSampler, p.count("SKIP", 0)
		p.expectAny("rows", "row")
	case p.accept("every") && p.atRowCount():
		s.Kind, s.Rows = EveryRowsSampler, p.count("EVERY", 1)
		p.expectAny("rows", "row")
		s.KeepLast = p.accept("keep", "last")
	default:
		s.Kind, s.Every = EveryTimeSampler, p.duration()
	}
	return s
}

// atRowCount tells n ROWS from a duration.
func (p *parser) atRowCount() bool {
	unit := p.peek(1)
	if unit.isNumber() {
		unit = p.peek(2)
	}
	return unit.key == "rows" || unit.key == "row"
}

// count reads a number of rows, which is at least least.
func (p *parser) count(clause string, least int64) int64 {
	loc, n := p.loc(), p.integer(64)
	if n < least {
		p.raise(sqlerr.New(sqlerr.InvalidParameterValue, "%s count must be at least %d", clause, least).
			WithHint("Sizes are positive.").At(loc.Pos()))
	}
	return n
}

func (p *parser) window(w *Window) *Window {
	switch {
	case p.accept("now"):
		w.Kind = NowWindow
	case p.acceptSeq("range", "unbounded"), p.acceptSeq("rows", "unbounded"):
		w.Kind = UnboundedWindow
	case p.accept("range"):
		p.rangeWindow(w)
	case p.accept("rows"):
		p.rowsWindow(w)
	case p.accept("session"):
		w.Kind, w.Range = SessionWindow, p.duration()
	case p.isAny("currenthour", "currentday", "currentmonth", "currentyear"):
		p.calendarWindow(w)
	default:
		p.fail("a window such as [RANGE 5 SECONDS], [ROWS 10], [NOW] or [CurrentDay], or a sampler such as [EVERY 10 ROWS]")
	}
	if w.PartitionBy != nil && w.Rows == 0 && w.Kind != SessionWindow {
		p.unsupported(w, "PARTITION BY in a window without ROWS or SESSION",
			"This window holds the same events with or without partitions. Leave PARTITION BY out, and use GROUP BY.")
	}
	return w
}

func (p *parser) rowsWindow(w *Window) {
	w.Kind, w.Rows = RowsWindow, p.count("ROWS", 1)
	if p.accept("slide") {
		w.RowSlide = p.count("SLIDE", 1)
	} else if p.accept("range") {
		w.Kind, w.Range = RangeWindow, p.duration()
		p.slide(w)
	}
}

func (p *parser) rangeWindow(w *Window) {
	w.Kind = RangeWindow
	if p.atSignedNumber() && (p.peek(1).key == "on" || p.peek(1).isNumber() && p.peek(2).key == "on") {
		w.Range = &Duration{Loc: p.loc(), Kind: NumberDuration, Text: p.signedNumber()}
	} else {
		w.Range = p.duration()
	}
	if p.accept("on") {
		w.On = p.columnRef()
	}
	p.slide(w)
	if w.Slide != nil && (w.On != nil || p.tok.key == "on") {
		p.unsupported(w, "a window with both ON and SLIDE", "Make the column the stream's time, WITH (time = 'column'), and leave ON out.")
	}
}

// slide reads an optional SLIDE, and the clauses that may follow it.
func (p *parser) slide(w *Window) {
	if p.accept("slide") {
		w.Slide = p.duration()
		p.offset(w)
		w.ClosedRight = p.accept("closed", "right")
		p.timeZone(w)
		w.Fill = p.accept("fill")
	}
	if p.isAny("offset", "closed", "time", "fill") {
		p.failHint("OFFSET, CLOSED RIGHT, TIME ZONE and FILL follow SLIDE, in that order.")
	}
}

func (p *parser) offset(w *Window) bool {
	if w.Offset != nil || !p.accept("offset") {
		return false
	}
	w.Offset = p.duration()
	return true
}

func (p *parser) timeZone(w *Window) bool {
	if w.TimeZone != nil || !p.accept("time", "zone") {
		return false
	}
	w.TimeZone = p.stringLiteral()
	return true
}

func (p *parser) calendarWindow(w *Window) {
	w.Kind, w.Period = CalendarWindow, calendarPeriods[p.takeText()]
	for {
		if w.On == nil && p.accept("on") {
			w.On = p.columnRef()
		} else if !p.offset(w) && !p.timeZone(w) {
			return
		}
	}
}

func (p *parser) duration() *Duration {
	d := &Duration{Loc: p.loc()}
	if p.atSignedNumber() {
		d.Text, d.Unit = p.signedNumber(), p.unit()
		return d
	}
	p.accept("interval")
	if p.tok.kind != stringToken && p.tok.kind != quotedToken {
		p.fail("a duration such as 5 SECONDS or INTERVAL '90 seconds'")
	}
	d.Kind, d.Text = IntervalDuration, p.takeText()
	var precision []int
	if d.Fields, precision = p.intervalFields(); precision != nil {
		p.unsupported(d, "a precision in a duration", "Write SECOND alone.")
	}
	return d
}

func (p *parser) unit() Unit {
	unit, ok := durationUnit(p.tok.key)
	if !ok {
		p.expectAny("nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours", "days")
	}
	p.next()
	return unit
}
