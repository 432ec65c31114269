package datetime

import (
	"cmp"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// ParseTimestamp reads text as to_timestamp does, in zone z unless it gives an offset.
func (t Template) ParseTimestamp(text []byte, z *Zone) (int64, error) {
	s := scanner{text: text}
	days, micros, err := s.scan(t.items)
	if err != nil {
		return 0, err
	}
	if s.offsetSign != 0 {
		z, micros = nil, micros-s.offsetSign*(s.values[zoneHourSlot]*60+s.values[zoneMinuteSlot])*MicrosPerMinute
	}
	return instant(days, micros, z)
}

// ParseDate reads text as to_date does.
func (t Template) ParseDate(text []byte) (int64, error) {
	s := scanner{text: text}
	days, _, err := s.scan(t.items)
	if err == nil && CheckDate(days) != nil {
		return 0, badRange.explain("date", text)
	}
	return days, err
}

// scanner matches a text against a template. As in PostgreSQL, a field that
// reads as zero counts as absent, and the template may outlast the text.
type scanner struct {
	text []byte
	pos  int
	// spare counts the spaces that were skipped unasked, which literals may claim.
	spare int
	exact bool

	values                             [slots]int64
	shortYear, twelveHours, iso, civil bool
	offsetSign                         int64
}

func badFormat(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, format, args...)
}

func (s *scanner) scan(items []item) (days, micros int64, err error) {
	for i := 0; i < len(items) && s.pos < len(s.text); i++ {
		it := &items[i]
		if s.exact = s.exact || it.slot == exactSlot; i == 0 || it.slot != literalSlot {
			s.skipSpaces()
		}
		if it.slot >= literalSlot {
			s.literal(it)
			continue
		}
		// A number that another follows has a fixed width.
		fixed := !it.fill && it.suffix == "" && i+1 < len(items) && items[i+1].startsWithDigit()
		if err := s.field(it, fixed); err != nil {
			return 0, 0, err
		}
		s.spare = 0
		s.skipSpaces()
	}
	if s.iso && s.civil {
		return 0, 0, badFormat("invalid combination of date conventions").
			WithHint("Do not mix Gregorian and ISO week date conventions in a formatting template.")
	}
	if micros, err = s.time(); err != nil {
		return 0, 0, err
	}
	days, err = s.date()
	return days, micros, err
}

func (it *item) startsWithDigit() bool {
	return it.slot <= zoneMinuteSlot || it.slot == literalSlot && isDigit(it.name[0])
}

func (s *scanner) skipSpaces() {
	if !s.exact {
		end := skip(s.text, s.pos, isSpace)
		s.spare, s.pos = s.spare+end-s.pos, end
	}
}

func (s *scanner) skipCharacter() {
	_, n := utf8.DecodeRune(s.text[s.pos:])
	s.pos += n
}

func isSeparator(c byte) bool { return isSpace(c) || c > ' ' && c <= '~' && !isAlnum(c) }

func (s *scanner) literal(it *item) {
	separator := !it.quoted && isSeparator(it.name[0])
	switch {
	case it.slot == exactSlot:
	case s.exact, separator && isSeparator(at(s.text, s.pos)), !separator && s.spare <= 0:
		s.skipCharacter()
	default:
		s.spare--
	}
}

func (s *scanner) field(it *item, fixed bool) error {
	switch it.slot {
	case zoneNameSlot, offsetSlot:
		return sqlerr.New(sqlerr.FeatureNotSupported, "formatting field %q is only supported in to_char", it.name).
			WithHint("Read an offset with TZH and TZM.")
	case monthNameSlot, dayNameSlot, romanSlot, meridiemSlot, eraSlot:
		return s.word(it)
	case zoneHourSlot:
		s.readOffsetSign()
	}
	start := s.pos
	n, err := s.integer(it, fixed && it.slot != commaYearSlot)
	if err != nil {
		return err
	}
	if it.slot == commaYearSlot {
		end := min(skip(s.text, s.pos+1, isDigit), s.pos+len(",999"))
		if at(s.text, s.pos) != ',' || end == s.pos+1 {
			return badFormat(`invalid input string for "Y,YYY"`)
		}
		rest, _ := leadingNumber(s.text[s.pos+1 : end])
		n, s.pos = n*1000+rest, end
	}
	digits := s.pos - start
	for range it.suffix {
		s.skipCharacter()
	}
	return s.number(it, n, digits)
}

// readOffsetSign also finds a minus that was skipped as a separator.
func (s *scanner) readOffsetSign() {
	s.offsetSign = 1
	if c := at(s.text, s.pos); c == '+' || c == '-' || c == ' ' {
		s.offsetSign, s.pos = int64(signOf(c)), s.pos+1
	} else if s.spare > 0 {
		s.offsetSign = int64(signOf(s.text[s.pos-1]))
	}
}

func (s *scanner) integer(it *item, fixed bool) (int64, error) {
	s.pos = skip(s.text, s.pos, isSpace)
	field := s.text[s.pos:]
	shown := field[:min(it.width, len(field))]
	if fixed {
		if field = shown; len(field) < it.width {
			return 0, badFormat("source string too short for %q formatting field", it.name)
		}
	}
	digits := field
	if c := at(field, 0); c == '+' || c == '-' {
		digits = field[1:]
	}
	n, rest := leadingNumber(digits)
	switch {
	case len(rest) == len(digits) || fixed && len(rest) > 0:
		return 0, badFormat("invalid value %q for %q", string(shown), it.name).WithDetail("Value must be an integer.")
	case n > math.MaxInt32:
		return 0, sqlerr.New(sqlerr.DatetimeFieldOverflow, "value for %q in source string is out of range", it.name)
	}
	s.pos += len(field) - len(rest)
	return int64(signOf(field[0])) * n, nil
}

func (s *scanner) number(it *item, n int64, digits int) error {
	slot := it.slot
	s.civil = s.civil || slot <= monthWeekSlot && slot != centurySlot
	s.iso = s.iso || slot >= isoYearSlot && slot <= isoOrdinalSlot
	switch slot {
	case yearSlot, commaYearSlot, isoYearSlot:
		if slot, s.shortYear = yearSlot, it.width <= 2; it.width < 4 && digits < 4 {
			n = nearYear(n)
		}
	case isoWeekdaySlot:
		if n < 1 || n > 7 {
			n = 7
		}
	case hour12Slot:
		slot, s.twelveHours = hourSlot, true
	case fractionSlot:
		if digits > 6 || digits > it.width && precisionOf(it) < 0 {
			return badField.explain("timestamp", s.text)
		}
		n = RoundTime(n*powersOfTen[6-digits], precisionOf(it))
	case zoneMinuteSlot:
		s.offsetSign |= 1
	}
	return s.set(slot, n, it)
}

// precisionOf returns the places that a fraction is rounded to. Only FF1 to FF6 round.
func precisionOf(it *item) int {
	if len(it.name) == len("FF1") {
		return it.width
	}
	return -1
}

// nearYear returns the year nearest to 2020 that ends in n's digits.
func nearYear(n int64) int64 {
	switch {
	case n < 70, n >= 100 && n < 520:
		return n + 2000
	case n < 100:
		return n + 1900
	}
	return n + 1000
}

func (s *scanner) set(slot slot, n int64, it *item) error {
	if old := s.values[slot]; old != 0 && old != n {
		return badFormat("conflicting values for %q field in formatting string", it.name)
	}
	s.values[slot] = n
	return nil
}

// word reads the longest of a pattern's words.
func (s *scanner) word(it *item) error {
	choice, size, rest := 0, 0, s.text[s.pos:]
	for i, word := range it.words() {
		n := min(len(word), it.width)
		if n > size && n <= len(rest) && strings.EqualFold(word[:n], string(rest[:n])) {
			choice, size = i, n
		}
	}
	if size == 0 {
		return badFormat("invalid value %q for %q", string(rest[:skip(rest, 0, isAlnum)]), it.name).
			WithDetail("The given value did not match any of the allowed values for this field.")
	}
	s.pos += size
	switch it.slot {
	case monthNameSlot, romanSlot:
		s.civil = true
		return s.set(monthSlot, int64(choice+1), it)
	case dayNameSlot:
		return s.set(isoWeekdaySlot, int64((choice+6)%7+1), it)
	}
	s.twelveHours = s.twelveHours || it.slot == meridiemSlot
	return s.set(it.slot, int64(choice), it)
}

func (s *scanner) time() (int64, error) {
	v := &s.values
	seconds := v[daySecondSlot]
	c := clockReading{cmp.Or(v[hourSlot], seconds/3600), cmp.Or(v[minuteSlot], seconds/60%60),
		cmp.Or(v[secondSlot], seconds%60), v[fractionSlot]}
	if s.twelveHours {
		if c.hour < 1 || c.hour > 12 {
			return 0, badFormat(`hour "%d" is invalid for the 12-hour clock`, c.hour).
				WithHint("Use the 24-hour clock, or give an hour between 1 and 12.")
		}
		c.hour = c.hour%12 + 12*v[meridiemSlot]
	}
	switch {
	case min(c.hour, c.minute, c.second, c.micros) < 0 || c.hour > 23 || c.minute > 59 || c.second > 59:
		return 0, badField.explain("timestamp", s.text)
	case min(v[zoneHourSlot], v[zoneMinuteSlot]) < 0 || v[zoneHourSlot] > 15 || v[zoneMinuteSlot] > 59:
		return 0, badOffset.explain("timestamp", s.text)
	}
	return c.sinceMidnight(), nil
}

// year returns the astronomical year.
func (s *scanner) year() int {
	year, century := s.values[yearSlot], s.values[centurySlot]
	if century != 0 && (year == 0 || s.shortYear) {
		within := int64(1)
		if year != 0 {
			within = cmp.Or(year%100, 100)
		} else if (century < 0) != (s.values[eraSlot] == 1) {
			within = 100
		}
		if year = (max(century, -century)-1)*100 + within; century < 0 {
			year = -year
		}
	}
	if s.values[eraSlot] == 1 {
		year = -year
	}
	if year < 0 {
		year++
	}
	return int(year)
}

func (s *scanner) date() (int64, error) {
	v, year := &s.values, s.year()
	month, day, ordinal := cmp.Or(v[monthSlot], 1), cmp.Or(v[daySlot], 1), v[ordinalSlot]
	if v[weekSlot] != 0 {
		ordinal = (v[weekSlot]-1)*7 + 1
	}
	if v[monthWeekSlot] != 0 {
		day = (v[monthWeekSlot]-1)*7 + 1
	}
	firstMonday, newYear := monday(Days(year, 1, 4)), Days(year, 1, 1)
	switch {
	case v[julianSlot] != 0:
		return v[julianSlot] - julianEpoch, nil
	case v[isoWeekSlot] != 0:
		return firstMonday + (v[isoWeekSlot]-1)*7 + FloorMod(cmp.Or(v[isoWeekdaySlot], 1)-1, 7), nil
	case (ordinal != 0 || v[isoOrdinalSlot] != 0) && v[yearSlot] == 0 && v[centurySlot] == 0:
		return 0, badFormat("cannot calculate day of year without year information")
	case v[isoOrdinalSlot] != 0:
		return firstMonday + v[isoOrdinalSlot] - 1, nil
	case ordinal < 0 || newYear+ordinal > Days(year+1, 1, 1),
		month < 1 || month > 12 || day < 1 || int(day) > DaysInMonth(year, int(month)):
		return 0, badField.explain("date", s.text)
	case ordinal != 0 && (month == 1 || day == 1):
		return newYear + ordinal - 1, nil
	}
	return Days(year, int(month), int(day)), nil
}
