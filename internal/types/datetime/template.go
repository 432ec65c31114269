package datetime

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Template is a compiled pattern of to_char, to_timestamp and to_date.
type Template struct{ items []item }

// slot is the value that a pattern stands for.
type slot uint8

const (
	// The numbers.
	yearSlot slot = iota
	commaYearSlot
	centurySlot
	monthSlot
	daySlot
	ordinalSlot
	weekdaySlot
	weekSlot
	monthWeekSlot
	julianSlot
	isoYearSlot
	isoWeekSlot
	isoWeekdaySlot
	isoOrdinalSlot
	quarterSlot
	hour12Slot
	hourSlot
	minuteSlot
	secondSlot
	daySecondSlot
	fractionSlot
	zoneMinuteSlot
	// The words, and whatever else does not start with a digit.
	zoneHourSlot
	monthNameSlot
	dayNameSlot
	romanSlot
	meridiemSlot
	eraSlot
	zoneNameSlot
	offsetSlot
	// Text that stands for itself, and the FX switch.
	literalSlot
	exactSlot
	slots
)

// pattern is a keyword of a template. Its letter case is that of its output.
type pattern struct {
	name  string
	slot  slot
	width int
}

// patterns has the longest names first, so the first that matches is the best.
var patterns = func() []pattern {
	list := []pattern{
		{"Y,YYY", commaYearSlot, 4}, {"YYYY", yearSlot, 4}, {"YYY", yearSlot, 3}, {"YY", yearSlot, 2}, {"Y", yearSlot, 1},
		{"IYYY", isoYearSlot, 4}, {"IYY", isoYearSlot, 3}, {"IY", isoYearSlot, 2}, {"I", isoYearSlot, 1},
		{"CC", centurySlot, 2}, {"Q", quarterSlot, 1}, {"MM", monthSlot, 2}, {"J", julianSlot, 1},
		{"DDD", ordinalSlot, 3}, {"DD", daySlot, 2}, {"D", weekdaySlot, 1}, {"WW", weekSlot, 2}, {"W", monthWeekSlot, 1},
		{"IDDD", isoOrdinalSlot, 3}, {"ID", isoWeekdaySlot, 1}, {"IW", isoWeekSlot, 2},
		{"HH24", hourSlot, 2}, {"HH12", hour12Slot, 2}, {"HH", hour12Slot, 2}, {"MI", minuteSlot, 2},
		{"SS", secondSlot, 2}, {"SSSS", daySecondSlot, 4}, {"SSSSS", daySecondSlot, 4},
		{"MS", fractionSlot, 3}, {"US", fractionSlot, 6}, {"FF1", fractionSlot, 1}, {"FF2", fractionSlot, 2},
		{"FF3", fractionSlot, 3}, {"FF4", fractionSlot, 4}, {"FF5", fractionSlot, 5}, {"FF6", fractionSlot, 6},
		{"MONTH", monthNameSlot, 9}, {"MON", monthNameSlot, 3}, {"DAY", dayNameSlot, 9}, {"DY", dayNameSlot, 3},
		{"AM", meridiemSlot, 2}, {"PM", meridiemSlot, 2}, {"A.M.", meridiemSlot, 4}, {"P.M.", meridiemSlot, 4},
		{"AD", eraSlot, 2}, {"BC", eraSlot, 2}, {"A.D.", eraSlot, 4}, {"B.C.", eraSlot, 4}, {"RM", romanSlot, 4},
		{"TZH", zoneHourSlot, 2}, {"TZM", zoneMinuteSlot, 2}, {"TZ", zoneNameSlot, 0}, {"OF", offsetSlot, 0},
		{"FX", exactSlot, 0},
	}
	for _, p := range list {
		lower := strings.ToLower(p.name)
		list = append(list, pattern{lower, p.slot, p.width})
		if p.slot == monthNameSlot || p.slot == dayNameSlot {
			list = append(list, pattern{p.name[:1] + lower[1:], p.slot, p.width})
		}
	}
	slices.SortStableFunc(list, func(a, b pattern) int { return len(b.name) - len(a.name) })
	return list
}()

// item is a pattern with its modifiers, or one character whose name is itself.
type item struct {
	pattern
	// fill is the FM prefix, and translate TM, which drops only the padding of words.
	fill, translate bool
	quoted          bool
	// suffix is "TH", "th" or empty.
	suffix string
}

// Compile reads a template. Whatever is not a pattern stands for itself.
func Compile(s string) Template {
	var t Template
	quoted := false
	for s != "" {
		if !quoted {
			var it item
			var ok bool
			if it, s, ok = cutPattern(s); ok {
				t.items = append(t.items, it)
			}
			if ok || s == "" {
				continue
			}
		}
		if s[0] == '"' {
			quoted, s = !quoted, s[1:]
			continue
		}
		if len(s) > 1 && s[0] == '\\' && (quoted || s[1] == '"') {
			s = s[1:]
		}
		_, n := utf8.DecodeRuneInString(s)
		t.items = append(t.items, item{pattern: pattern{name: s[:n], slot: literalSlot}, quoted: quoted})
		s = s[n:]
	}
	return t
}

// cutPattern drops a prefix such as FM even if no pattern follows it.
func cutPattern(s string) (it item, rest string, ok bool) {
	switch s[:min(2, len(s))] {
	case "FM", "fm":
		it.fill, s = true, s[2:]
	case "TM", "tm":
		it.translate, s = true, s[2:]
	}
	i := slices.IndexFunc(patterns, func(p pattern) bool { return strings.HasPrefix(s, p.name) })
	if i < 0 {
		return it, s, false
	}
	it.pattern, s = patterns[i], s[len(patterns[i].name):]
	switch suffix := s[:min(2, len(s))]; suffix {
	case "TH", "th":
		it.suffix, s = suffix, s[2:]
	case "SP":
		s = s[2:]
	}
	return it, s, true
}

var (
	romanMonths = strings.Fields("I II III IV V VI VII VIII IX X XI XII")
	// The choices of a meridiem and of an era, by the width of their patterns.
	meridiems = [...][]string{2: {"AM", "PM"}, 4: {"A.M.", "P.M."}}
	eras      = [...][]string{2: {"AD", "BC"}, 4: {"A.D.", "B.C."}}
)

// words returns what a pattern chooses among. Each is cut to the pattern's width.
func (p pattern) words() []string {
	switch p.slot {
	case monthNameSlot:
		return monthNames
	case dayNameSlot:
		return dayNames
	case meridiemSlot:
		return meridiems[p.width]
	case eraSlot:
		return eras[p.width]
	}
	return romanMonths
}
