package datetime

import (
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// subject is what a template shows: a local date and time, or an interval.
type subject struct {
	year, month, day, ordinal int
	days, micros              int64
	offset                    int
	zoneName                  string
	interval                  bool
}

// AppendTimestamp appends a finite timestamp as to_char does. z is nil for a
// timestamp without time zone.
func (t Template) AppendTimestamp(dst []byte, ts int64, z *Zone) []byte {
	var s subject
	if z != nil {
		s.zoneName, s.offset = z.lookup(ts)
	}
	s.days, s.micros = Split(ts + int64(s.offset)*MicrosPerSecond)
	s.year, s.month, s.day = Civil(s.days)
	s.ordinal = dayOfYear(s.days)
	for i := range t.items {
		dst = s.append(dst, &t.items[i])
	}
	return dst
}

// AppendInterval appends an interval as to_char does.
func (t Template) AppendInterval(dst []byte, iv Interval) ([]byte, error) {
	s := subject{
		year: int(iv.Months / 12), month: int(iv.Months % 12), day: int(iv.Days),
		ordinal: int(iv.Months)*DaysPerMonth + int(iv.Days), micros: iv.Micros, interval: true,
	}
	for i := range t.items {
		if t.items[i].needsDate() {
			return dst, sqlerr.New(sqlerr.InvalidDatetimeFormat, "invalid format specification for an interval value").
				WithHint("Intervals are not tied to specific calendar dates.")
		}
		dst = s.append(dst, &t.items[i])
	}
	return dst, nil
}

func (p pattern) needsDate() bool {
	const dated uint64 = 1<<weekdaySlot | 1<<julianSlot | 1<<isoYearSlot | 1<<isoWeekSlot | 1<<isoWeekdaySlot |
		1<<isoOrdinalSlot | 1<<zoneHourSlot | 1<<zoneMinuteSlot | 1<<monthNameSlot | 1<<dayNameSlot |
		1<<eraSlot | 1<<zoneNameSlot | 1<<offsetSlot
	return dated>>p.slot&1 != 0
}

func (s *subject) append(dst []byte, it *item) []byte {
	switch it.slot {
	case literalSlot:
		return append(dst, it.name...)
	case exactSlot:
		return dst
	case zoneNameSlot:
		return it.appendCased(dst, s.zoneName)
	case zoneHourSlot, offsetSlot:
		return s.appendOffset(dst, it)
	case monthNameSlot, dayNameSlot, romanSlot, meridiemSlot, eraSlot:
		return it.appendWord(dst, s.choice(it.slot))
	case commaYearSlot:
		year := s.shownYear(s.year)
		dst = append(strconv.AppendInt(dst, year/1000, 10), ',')
		if year%1000 < 0 {
			return it.appendSuffix(appendPadded(dst, year%1000, 2), year) // The sign takes a place.
		}
		return it.appendSuffix(appendPadded(dst, year%1000, 3), year)
	case quarterSlot:
		if s.month == 0 {
			return dst
		}
	}
	n, width := s.number(it), it.width
	if it.slot == daySecondSlot || it.fill && it.slot != fractionSlot && it.slot != zoneMinuteSlot {
		width = 0
	} else if n < 0 && (it.slot == daySlot || it.slot == ordinalSlot || it.slot == weekSlot || it.slot == fractionSlot) {
		width-- // these count their sign as a digit
	}
	return it.appendSuffix(appendPadded(dst, n, width), n)
}

func (s *subject) shownYear(year int) int64 {
	if s.interval || year > 0 {
		return int64(year)
	}
	return int64(1 - year)
}

func (s *subject) number(it *item) int64 {
	hour, minute, second, fraction := clock(s.micros)
	switch it.slot {
	case yearSlot, isoYearSlot:
		year := s.year
		if it.slot == isoYearSlot {
			year, _ = isoWeek(s.days)
		}
		if it.width < 4 {
			return s.shownYear(year) % powersOfTen[it.width]
		}
		return s.shownYear(year)
	case hourSlot:
		return hour
	case hour12Slot:
		if hour%12 == 0 {
			return 12
		}
		return hour % 12
	case minuteSlot:
		return minute
	case secondSlot:
		return second
	case daySecondSlot:
		return s.micros / MicrosPerSecond
	case fractionSlot:
		return fraction / powersOfTen[6-it.width]
	case zoneMinuteSlot:
		return int64(magnitude(int64(s.offset)) / 60 % 60)
	}
	return int64(s.dateNumber(it.slot))
}

func (s *subject) dateNumber(slot slot) int {
	switch slot {
	case centurySlot:
		if s.interval {
			return s.year / 100
		}
		return dateField(s.days, Centuries)
	case quarterSlot:
		return (s.month-1)/3 + 1
	case monthSlot:
		return s.month
	case daySlot:
		return s.day
	case ordinalSlot:
		return s.ordinal
	case weekdaySlot:
		return weekday(s.days) + 1
	case weekSlot:
		return (s.ordinal-1)/7 + 1
	case monthWeekSlot:
		return (s.day-1)/7 + 1
	case isoWeekSlot:
		return dateField(s.days, Weeks)
	case isoWeekdaySlot:
		return isoWeekday(s.days)
	case isoOrdinalSlot:
		return (dateField(s.days, Weeks)-1)*7 + isoWeekday(s.days)
	}
	return int(s.days + julianEpoch)
}

// choice returns the index of a pattern's word, or -1 if there is none.
func (s *subject) choice(slot slot) int {
	switch {
	case slot == dayNameSlot:
		return weekday(s.days)
	case slot == meridiemSlot:
		return int(max(s.micros%MicrosPerDay, 0) / (12 * MicrosPerHour))
	case slot == eraSlot:
		return 1 - min(max(s.year, 0), 1)
	case s.month < 0:
		return s.month + 12
	case s.month == 0 && s.year > 0:
		return 11
	case s.month == 0 && s.year < 0:
		return 0
	}
	return s.month - 1
}

func (s *subject) appendOffset(dst []byte, it *item) []byte {
	sign, minutes, width := byte('+'), int64(magnitude(int64(s.offset))/60), 2
	if s.offset < 0 {
		sign = '-'
	}
	if it.fill && it.slot == offsetSlot {
		width = 0
	}
	dst = appendPadded(append(dst, sign), minutes/60, width)
	if it.slot == offsetSlot && s.offset%3600 != 0 {
		dst = appendPadded(append(dst, ':'), minutes%60, 2)
	}
	return dst
}

// appendPadded appends n's sign, and at least some digits.
func appendPadded(dst []byte, n int64, digits int) []byte {
	if n < 0 {
		dst = append(dst, '-')
	}
	for ; digits > 1 && magnitude(n) < uint64(powersOfTen[digits-1]); digits-- {
		dst = append(dst, '0')
	}
	return strconv.AppendUint(dst, magnitude(n), 10)
}

func (it *item) appendSuffix(dst []byte, n int64) []byte {
	if it.suffix == "" || it.slot == zoneMinuteSlot {
		return dst
	}
	suffix := "TH"
	if m := magnitude(n); m%10 >= 1 && m%10 <= 3 && m/10%10 != 1 {
		suffix = [...]string{1: "ST", 2: "ND", 3: "RD"}[m%10]
	}
	if it.suffix == "th" {
		return appendLower(dst, []byte(suffix))
	}
	return append(dst, suffix...)
}

func (it *item) appendWord(dst []byte, choice int) []byte {
	if choice < 0 {
		return dst
	}
	word := it.words()[choice]
	dst = it.appendCased(dst, word[:min(len(word), it.width)])
	padded := !it.fill && (!it.translate || it.slot == romanSlot)
	for n := len(word); padded && n < it.width; n++ {
		dst = append(dst, ' ')
	}
	return dst
}

// appendCased appends a word in the letter case of the pattern's name.
func (it *item) appendCased(dst []byte, word string) []byte {
	const lowerBit = 0x20
	for i := range len(word) {
		c, model := word[i], it.name[0]
		if i > 0 && it.name[1] != '.' {
			model = it.name[1]
		}
		if isLetter(c) {
			c = c&^lowerBit | model&lowerBit
		}
		dst = append(dst, c)
	}
	return dst
}
