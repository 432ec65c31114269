package windows

import (
	"fmt"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/types"
)

// unnamed stands for what a Spec does not know: the ON column and its type.
const unnamed = "..."

// String returns the window as a query would write it, without its partition
// and with "..." for its ON column.
func (s Spec) String() string { return s.Describe(nil, types.Field{Name: unnamed}) }

// Describe returns the window as a query would write it, given the text of its
// partition and its ON column.
func (s Spec) Describe(partition []string, on types.Field) string {
	var words []string
	if len(partition) > 0 {
		words = append(words, "PARTITION BY", strings.Join(partition, ", "))
	}
	words = append(words, s.extent(on))
	if s.Offset != 0 {
		words = append(words, "OFFSET", duration(s.Offset))
	}
	if s.ClosedRight {
		words = append(words, "CLOSED RIGHT")
	}
	if s.Zone != nil {
		words = append(words, "TIME ZONE '"+strings.ReplaceAll(s.Zone.Name(), "'", "''")+"'")
	}
	if s.Fill {
		words = append(words, "FILL")
	}
	return "[" + strings.Join(words, " ") + "]"
}

var periodNames = [...]string{Hour: "CurrentHour", Day: "CurrentDay", Month: "CurrentMonth", Year: "CurrentYear"}

func (s Spec) extent(on types.Field) string {
	rows, size := fmt.Sprintf("ROWS %d", s.Rows), "RANGE "+duration(s.Range)
	switch s.Kind {
	case Range:
		if s.Range == 1 {
			return "NOW"
		}
		return size
	case Slid:
		return size + " SLIDE " + duration(s.Slide)
	case Rows:
		if s.RowSlide > 0 {
			return fmt.Sprintf("%s SLIDE %d", rows, s.RowSlide)
		}
		return rows
	case RowsRange:
		return rows + " " + size
	case RowsSlid:
		return rows + " " + size + " SLIDE " + duration(s.Slide)
	case Calendar:
		return periodNames[s.Period]
	case RangeOn:
		return "RANGE " + s.width(on.Type) + " ON " + on.Name
	case CalendarOn:
		return periodNames[s.Period] + " ON " + on.Name
	case Session:
		return "SESSION " + duration(s.Range)
	}
	return "RANGE UNBOUNDED"
}

func (s Spec) width(t types.Type) string {
	switch {
	case s.Width == nil:
		return duration(s.Range)
	case t == types.Unknown:
		return unnamed
	}
	return string(types.AppendText(nil, t, *s.Width, time.UTC))
}

var units = [...]struct {
	name  string
	nanos time.Duration
}{
	{"DAY", nanosPerDay}, {"HOUR", time.Hour}, {"MINUTE", time.Minute}, {"SECOND", time.Second},
	{"MILLISECOND", time.Millisecond}, {"MICROSECOND", time.Microsecond}, {"NANOSECOND", time.Nanosecond},
}

// duration writes nanoseconds in the greatest unit that divides them.
func duration(nanos int64) string {
	i := 0
	for nanos%int64(units[i].nanos) != 0 {
		i++
	}
	n := nanos / int64(units[i].nanos)
	if n == 1 {
		return "1 " + units[i].name
	}
	return fmt.Sprintf("%d %sS", n, units[i].name)
}
