package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/engine"
)

// timelineEvents are in minutes from midnight, up to timelineEnd.
const (
	timelineEvents = `
CREATE STREAM s (t bigint, k text, km integer, due timestamp) WITH (time = 't', time_unit = 's');
INSERT INTO s SELECT minute * 60, k, km, DATE '2026-01-05' + due::time FROM (VALUES
  (10, 'a', 1, '08:10'), (20, 'b', 4, '08:50'), (40, 'a', 3, '08:30'), (50, 'a', 7, '09:05'), (95, 'b', 2, '08:55'), (105, 'a', 9, '09:20')
) v (minute, k, km, due);
ADVANCE STREAM s TO 180 * 60;`
	timelineEnd = 180
)

// TestManualTimelines draws what each window holds, as the engine reports it, and
// compares that with the manual's picture.
func TestManualTimelines(t *testing.T) {
	e, err := engine.Open(engine.Options{ManualClock: true})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = e.Close() }()
	conn, err := e.Connect(engine.ConnOptions{})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := conn.Exec(t.Context(), timelineEvents); err != nil {
		t.Fatal(err)
	}
	for _, w := range []struct{ file, window, label string }{
		{"unbounded", "[RANGE UNBOUNDED]", "k"},
		{"now", "[NOW]", "k"},
		{"range", "[RANGE 30 MINUTES]", "k"},
		{"tumbling", "[RANGE 30 MINUTES SLIDE 30 MINUTES]", "k"},
		{"hopping", "[RANGE 1 HOUR SLIDE 30 MINUTES]", "k"},
		{"rows", "[ROWS 2]", "k"},
		{"rows-slide", "[ROWS 3 SLIDE 2]", "k"},
		{"partition", "[PARTITION BY k ROWS 1]", "k"},
		{"partition-range", "[PARTITION BY k ROWS 1 RANGE 40 MINUTES]", "k"},
		{"calendar", "[CurrentHour]", "k"},
		{"range-on", "[RANGE 5 ON km]", "'km ' || km"},
		{"calendar-on", "[CurrentHour ON due]", "to_char(due, 'HH24:MI')"},
		{"session", "[PARTITION BY k SESSION 35 MINUTES]", "k"},
	} {
		picture, path := drawTimeline(t, conn, w.window, w.label), "../../docs/pictures/"+w.file+".svg"
		if *rewriteManual {
			if err := os.WriteFile(path, []byte(picture), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if kept, err := os.ReadFile(path); string(kept) != picture {
			t.Errorf("%s does not show what %s holds; draw it again with -rewrite-manual (%v)", path, w.window, err)
		}
	}
}

func drawTimeline(t *testing.T, conn *engine.Conn, window, label string) string {
	rows, err := conn.Query(t.Context(), fmt.Sprintf(`
WITH changes AS (SELECT op, t, round(extract(epoch FROM element_time) / 60)::int AS at FROM CHANGES(SELECT t FROM s %s) c)
SELECT %s, t / 60, (SELECT at FROM changes c WHERE c.t = s.t AND op = '+'),
       coalesce((SELECT at FROM changes c WHERE c.t = s.t AND op = '-'), %d)
FROM s ORDER BY t`, window, label, timelineEnd))
	if err != nil {
		t.Fatal(err)
	}
	x := func(minute int) int { return 60 + 3*minute }
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="630" height="156" font-family="sans-serif" font-size="12" fill="#5b6b79">
<rect x=".5" y=".5" width="629" height="155" rx="8" fill="#fff" stroke="#d9e0e6"/>
<text x="14" y="21" font-family="monospace" font-size="13" fill="#17242e">%s</text>
`, window)
	for minute := 0; minute <= timelineEnd; minute += 30 {
		fmt.Fprintf(&svg, `<path d="M%d 32v100" stroke="#d9e0e6"/><text x="%[1]d" y="147" text-anchor="middle">%d:%02d</text>`+"\n", x(minute), minute/60, minute%60)
	}
	for y := 42; rows.Next(); y += 16 {
		var name string
		var came, left int
		var entered *int
		if err := rows.Scan(&name, &came, &entered, &left); err != nil {
			t.Fatal(err)
		}
		if entered != nil {
			fmt.Fprintf(&svg, `<path d="M%d %dH%d" stroke="#5b6b79" stroke-dasharray="2 3"/>`, x(came), y, x(*entered))
			fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%d" height="12" rx="2" fill="#5cc1d4"/>`, x(*entered)-2, y-6, x(left)-x(*entered)+4)
		}
		fmt.Fprintf(&svg, `<circle cx="%d" cy="%d" r="3.5" fill="#17242e"/><text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", x(came), y, x(came)-9, y+4, name)
	}
	if err := rows.Err(); err != nil {
		t.Fatal(err)
	}
	return svg.String() + "</svg>\n"
}
