package datetime

import (
	"bytes"
	"math"
	"strings"
)

// parts is a set of the things that a text can state, each at most once.
type parts uint16

const (
	yearPart parts = 1 << iota
	monthPart
	dayPart
	clockPart
	zonePart
	eraPart
	meridiemPart
	weekdayPart
	daylightPart
	specialPart

	dateParts = yearPart | monthPart | dayPart
)

type keywordKind uint8

const (
	monthWord keywordKind = iota + 1
	weekdayWord
	eraWord
	meridiemWord
	relativeDayWord
	specialWord
	nowWord
	midnightWord
	daylightWord
	julianWord
	clockWord
	noiseWord
	// labelWord is a unit that may touch the digits after it, as in "1h30m".
	labelWord
)

type keyword struct {
	kind  keywordKind
	value int64
}

var (
	monthNames = strings.Fields("January February March April May June July August September October November December")
	dayNames   = strings.Fields("Sunday Monday Tuesday Wednesday Thursday Friday Saturday")
)

var keywords = func() map[string]keyword {
	m := map[string]keyword{
		"sept": {monthWord, 9}, "tues": {kind: weekdayWord}, "weds": {kind: weekdayWord},
		"thur": {kind: weekdayWord}, "thurs": {kind: weekdayWord},
		"ad": {eraWord, 0}, "bc": {eraWord, 1}, "am": {meridiemWord, 0}, "pm": {meridiemWord, 12},
		"yesterday": {relativeDayWord, -1}, "today": {relativeDayWord, 0}, "tomorrow": {relativeDayWord, 1},
		"epoch": {specialWord, 0}, "infinity": {specialWord, Infinity},
		"now": {kind: nowWord}, "allballs": {kind: midnightWord}, "dst": {kind: daylightWord},
		"j": {kind: julianWord}, "jd": {kind: julianWord}, "julian": {kind: julianWord},
		"t": {kind: clockWord}, "at": {kind: noiseWord}, "on": {kind: noiseWord},
		"y": {kind: labelWord}, "m": {kind: labelWord}, "d": {kind: labelWord},
		"h": {kind: labelWord}, "s": {kind: labelWord},
	}
	for kind, names := range map[keywordKind][]string{monthWord: monthNames, weekdayWord: dayNames} {
		for i, name := range names {
			name = strings.ToLower(name)
			m[name], m[name[:3]] = keyword{kind, int64(i + 1)}, keyword{kind, int64(i + 1)}
		}
	}
	return m
}()

// reading gathers a date and a time from tokens in any of the accepted orders.
// What a bare number means depends on which parts have come before it.
type reading struct {
	context  Context
	timeOnly bool

	seen  parts
	fault fault
	// expect is julianWord or clockWord just after one.
	expect keywordKind

	year, month, day int64
	// ordinal is a day of the year, if it stands for the month and the day.
	ordinal int64
	clockReading
	meridiem                              int64
	shortYear, namedMonth, bc, calculated bool

	// The local time is offset seconds ahead of that in zone.
	zone    *Zone
	offset  int64
	special int64
	days    int64
}

func (r *reading) has(p parts) bool { return r.seen&p == p }

// fail keeps the first fault.
func (r *reading) fail(f fault) {
	if r.fault == noFault {
		r.fault = f
	}
}

func (r *reading) require(ok bool) {
	if !ok {
		r.fail(badSyntax)
	}
}

func (r *reading) claim(p parts) {
	r.require(r.seen&p == 0)
	r.seen |= p
}

func (r *reading) read(s []byte, typeName string) error {
	var text [usualText]byte
	room, count, f := tokenize(appendLower(text[:0], s))
	tokens := room[:count]
	r.fail(f)
	for i := 0; i < len(tokens) && r.fault == noFault; i++ {
		if r.timeOnly && i == 0 && startsWithDate(tokens) {
			r.date(tokens[0].text)
		} else {
			r.token(tokens[i])
		}
		if r.fault == badZone {
			return badZone.explain(typeName, tokens[i].text)
		}
	}
	r.finish()
	return r.fault.explain(typeName, s)
}

// startsWithDate reports whether the tokens of a time begin with a date.
func startsWithDate(tokens []token) bool {
	return len(tokens) > 1 && tokens[0].kind == compoundToken &&
		(tokens[1].kind == clockToken || tokens[len(tokens)-1].kind == compoundToken)
}

func (r *reading) token(t token) {
	expect := r.expect
	r.expect = 0
	switch {
	case expect == julianWord:
		r.require(t.kind == numberToken)
		r.julian(t.text)
	case t.kind == clockToken:
		r.colonClock(t.text)
	case t.kind == numberToken && (r.timeOnly || expect == clockWord):
		r.packedClock(t.text)
	case t.kind == numberToken:
		r.number(t.text)
	case t.kind == compoundToken && (r.timeOnly || r.has(monthPart|dayPart)):
		r.afterDate(t.text)
	case expect == clockWord:
		r.fail(badSyntax)
	case t.kind == compoundToken:
		r.date(t.text)
	case t.kind == signedToken:
		r.numericZone(t.sign, t.text)
	default:
		r.word(t)
	}
}

func (r *reading) colonClock(s []byte) {
	c, f := readClock(s, false)
	r.fail(f)
	if c.hour > math.MaxInt32 || !r.timeOnly && !c.isTimeOfDay() {
		r.fail(badField)
	}
	r.clockReading = c
	r.claim(clockPart)
}

// packedClock reads hhmm or hhmmss, and any fraction of a second.
func (r *reading) packedClock(s []byte) {
	n, rest := leadingNumber(s)
	digits := len(s) - len(rest)
	micros, ok := fractionMicros(rest)
	r.require(ok && (digits == 4 || digits == 6))
	if digits == 4 {
		n *= 100
	}
	r.clockReading = clockReading{n / 10000, n / 100 % 100, n % 100, micros}
	r.claim(clockPart)
}

func (r *reading) number(s []byte) {
	n, rest := leadingNumber(s)
	digits := len(s) - len(rest)
	switch {
	case len(rest) > 0 && r.seen&dateParts == 0:
		r.date(s)
	case digits >= 6 && len(rest) == 0 && !r.has(dateParts) && (r.seen&dateParts == 0 || !r.has(clockPart)):
		r.year, r.month, r.day, r.shortYear = n/10000, n/100%100, n%100, digits == 6
		r.claim(dateParts)
	case n > math.MaxInt32:
		r.fail(badField)
	case len(rest) > 0 || r.has(dateParts):
		r.packedClock(s)
	default:
		r.dateNumber(n, digits, r.namedMonth)
	}
}

// dateNumber places a number in a date: year-month-day if it starts with a
// long number, and otherwise month-day-year.
func (r *reading) dateNumber(n int64, digits int, namedMonth bool) {
	long := digits > 2
	switch have := r.seen & dateParts; {
	case n > math.MaxInt32:
		r.fail(badField)
	case have == yearPart && digits == 3 && n >= 1 && n <= 366:
		r.ordinal, r.month, r.day = n, 1, 1
		r.claim(monthPart | dayPart)
	case have == monthPart|dayPart, long && (have == 0 || have == monthPart && namedMonth):
		r.year, r.shortYear = n, !long
		r.claim(yearPart)
	case have&monthPart == 0:
		r.month = n
		r.claim(monthPart)
	default:
		r.day = n
		r.claim(dayPart)
	}
}

// date reads a whole date whose parts are joined by punctuation.
func (r *reading) date(s []byte) {
	type number struct {
		value  int64
		digits int
	}
	numbers, namedMonth := make([]number, 0, 3), false
	for len(s) > 0 {
		n := skip(s, 0, isDigit)
		if n > 0 {
			value, _ := leadingNumber(s)
			numbers = append(numbers, number{value, n})
		} else if n = skip(s, 0, isLetter); n > 0 {
			k := keywords[string(s[:n])]
			r.require(k.kind == monthWord)
			r.month, namedMonth = k.value, true
			r.claim(monthPart)
		} else {
			r.require(len(s) > 1)
		}
		s = s[min(n+1, len(s)):]
	}
	for _, n := range numbers {
		r.dateNumber(n.value, n.digits, namedMonth)
	}
	r.require(r.seen&^zonePart == dateParts)
}

// afterDate reads a zone's name, or a packed time with a negative offset.
func (r *reading) afterDate(s []byte) {
	if !isDigit(s[0]) {
		r.namedZone(s, badZone)
		return
	}
	packed, offset, found := bytes.Cut(s, []byte("-"))
	r.require(found && !r.has(clockPart))
	r.numericZone(-1, offset)
	r.packedClock(packed)
}

func (r *reading) numericZone(sign int8, s []byte) {
	seconds, f := readOffset(s)
	r.fail(f)
	r.zone = UTC
	r.offset += int64(sign) * seconds
	r.claim(zonePart)
}

func (r *reading) namedZone(name []byte, otherwise fault) {
	if r.zone = findAbbreviation(name); r.zone == nil {
		r.zone = findZone(name)
	}
	if r.zone == nil {
		r.fail(otherwise)
	}
	r.claim(zonePart)
}

func (r *reading) julian(s []byte) {
	n, rest := leadingNumber(s)
	if n > math.MaxInt32 {
		r.fail(badField)
		return
	}
	r.setDate(n - julianEpoch)
	if len(rest) > 0 {
		f, ok := fraction(rest)
		r.require(ok)
		r.setClock(int64(f * MicrosPerDay))
	}
}

func (r *reading) setDate(days int64) {
	year, month, day := Civil(days)
	r.year, r.month, r.day, r.calculated = int64(year), int64(month), int64(day), true
	r.claim(dateParts)
}

func (r *reading) setClock(micros int64) {
	r.hour, r.minute, r.second, r.micros = clock(micros)
	r.claim(clockPart)
}

func (r *reading) word(t token) {
	k, known := keywords[string(t.text)]
	r.require(t.sign == 0 || k.value == Infinity)
	if !known {
		r.namedZone(t.text, badSyntax)
		return
	}
	switch k.kind {
	case meridiemWord:
		r.meridiem = k.value
		r.claim(meridiemPart)
	case eraWord:
		r.bc = k.value == 1
		r.claim(eraPart)
	case nowWord:
		r.now()
	case midnightWord:
		r.setClock(0)
		r.numericZone(1, nil)
	case daylightWord:
		r.offset += 3600
		r.claim(daylightPart)
	case clockWord:
		r.require(r.timeOnly || r.has(dateParts))
		r.expect = clockWord
	case noiseWord:
	default:
		r.require(!r.timeOnly)
		r.dateWord(k, t.sign)
	}
}

func (r *reading) dateWord(k keyword, sign int8) {
	switch k.kind {
	case monthWord:
		// In "8 January" the 8 has been taken for a month.
		if r.seen&(monthPart|dayPart) == monthPart && !r.namedMonth && r.month >= 1 && r.month <= 31 {
			r.day = r.month
			r.claim(dayPart)
		} else {
			r.claim(monthPart)
		}
		r.month, r.namedMonth = k.value, true
	case weekdayWord:
		r.claim(weekdayPart)
	case relativeDayWord:
		r.setDate(DateOf(r.localNow()) + k.value)
	case specialWord:
		if r.special = k.value; sign < 0 {
			r.special = NegInfinity
		}
		r.claim(specialPart)
	case julianWord:
		r.expect = julianWord
	default:
		r.fail(badSyntax)
	}
}

func (r *reading) localNow() int64 {
	if !r.context.HasNow {
		r.fail(noClock)
	}
	return r.context.Zone.ToLocal(r.context.Now)
}

func (r *reading) now() {
	days, micros := Split(r.localNow())
	r.setDate(days)
	r.setClock(micros)
	r.zone, r.offset = UTC, int64(r.context.Zone.Offset(r.context.Now))
	r.claim(zonePart)
}

// finish checks the parts against each other, and works out the date.
func (r *reading) finish() {
	r.require(r.expect == 0)
	if r.has(yearPart) && !r.calculated {
		r.finishYear()
	}
	if r.has(monthPart) && (r.month < 1 || r.month > 12) || r.has(dayPart) && (r.day < 1 || r.day > 31) ||
		r.has(dateParts) && int(r.day) > DaysInMonth(int(r.year), int(r.month)) {
		r.fail(badField)
	}
	if r.has(meridiemPart) {
		if r.hour > 12 {
			r.fail(badField)
		}
		r.hour = r.hour%12 + r.meridiem
	}
	_, fixed := r.zone.Fixed()
	if r.timeOnly {
		if !r.isTimeOfDay() {
			r.fail(badField)
		}
		r.require(r.has(clockPart) && (fixed || r.has(dateParts)))
	} else {
		r.require(r.has(dateParts) || r.has(specialPart))
	}
	r.require(!r.has(daylightPart) || r.has(zonePart) && fixed)
	r.days = Days(int(r.year), int(r.month), int(r.day)) + max(r.ordinal-1, 0)
}

func (r *reading) finishYear() {
	switch {
	case r.shortYear && !r.bc && r.year < 70:
		r.year += 2000
	case r.shortYear && !r.bc:
		r.year += 1900
	case r.year == 0 || r.year > math.MaxInt32:
		r.fail(badField)
	case r.bc:
		r.year = 1 - r.year
	}
}
