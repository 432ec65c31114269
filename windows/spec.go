// Package windows decides which events of a stream a query can see at a given
// instant. It turns arrivals and the passing of time into rows that enter and
// leave, which package exec then joins and aggregates. It is not API.
//
// Nothing here reads a clock. Time moves only when the caller advances it, so
// the same input gives the same output, however it is cut into batches.
package windows

import (
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// Kind is the rule by which events leave a window.
type Kind uint8

// The kinds of window.
const (
	// Unbounded keeps every event.
	Unbounded Kind = iota
	// Range is [RANGE T], and [NOW], whose Range is 1.
	Range
	// Slid is [RANGE T SLIDE S].
	Slid
	// Rows is [ROWS n [SLIDE m]], for each partition if there are any.
	Rows
	// RowsRange is [PARTITION BY k ROWS n RANGE T].
	RowsRange
	// RowsSlid is [PARTITION BY k ROWS n RANGE T SLIDE S].
	RowsSlid
	// Calendar is [CurrentDay] and its like.
	Calendar
	// RangeOn is [RANGE T ON col].
	RangeOn
	// CalendarOn is [CurrentDay ON col] and its like.
	CalendarOn
	// Session is [PARTITION BY k SESSION T], whose Range is T.
	Session
)

// Period is the unit of a calendar window.
type Period uint8

// The periods.
const (
	Hour Period = iota + 1
	Day
	Month
	Year
)

// Spec describes a window. Durations are in nanoseconds.
type Spec struct {
	Kind Kind
	// Range and Slide count whole local days, as multiples of 24 hours, if Zone
	// is set.
	Range, Slide   int64
	Rows, RowSlide int64
	Period         Period
	Offset         int64
	// Zone is nil for UTC.
	Zone        *datetime.Zone
	ClosedRight bool
	Fill        bool
	// Unit is the nanoseconds that one of an integer ON column counts, when the
	// window is measured in time.
	Unit int64
	// Width is set, in place of Range, if a RangeOn window is measured by a bare
	// number. It has the ON column's type.
	Width *types.Value
}

// Slides reports whether the window speaks only when it is evaluated.
func (s Spec) Slides() bool { return s.Kind == Slid || s.Kind == RowsSlid || s.RowSlide > 0 }

// Tumbles reports whether each evaluation holds one pane, and comes in the step that ends it.
func (s Spec) Tumbles() bool { return s.Kind == Slid && s.Range == s.Slide && !s.ClosedRight }
