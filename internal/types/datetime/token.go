package datetime

import (
	"bytes"
	"math"
	"strconv"

	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// fault is why a text is not a value. The caller knows the text and its type,
// and makes the error.
type fault uint8

const (
	noFault fault = iota
	badSyntax
	badField
	badOffset
	badZone
	badInterval
	badRange
	noClock
)

func (f fault) explain(typeName string, s []byte) error {
	if f == noFault {
		return nil
	}
	text := string(s)
	switch f {
	case badField:
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `date/time field value out of range: "%s"`, text)
	case badOffset:
		return sqlerr.New(sqlerr.InvalidTimeZoneDisplacement, `time zone displacement out of range: "%s"`, text)
	case badZone:
		return unknownZone(text)
	case badInterval:
		return sqlerr.New(sqlerr.IntervalFieldOverflow, `interval field value out of range: "%s"`, text)
	case badRange:
		return sqlerr.New(sqlerr.DatetimeFieldOverflow, `%s out of range: "%s"`, typeName, text)
	case noClock:
		return sqlerr.New(sqlerr.FeatureNotSupported, `"%s" depends on the clock, which cannot be read here`, text).
			WithHint("Write the date out, or use element_time.")
	}
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, `invalid input syntax for type %s: "%s"`, typeName, text)
}

type tokenKind uint8

const (
	numberToken   tokenKind = iota // 12, 12.5, .5
	clockToken                     // 12:30:00.5
	compoundToken                  // 2024-01-02, jan-02-2024, europe/paris
	signedToken                    // +02:00, -5
	wordToken                      // march, -infinity
)

// token is a piece of a date, a time or an interval, in lower case.
type token struct {
	kind tokenKind
	// sign is 1 or -1 if one came before the text, and otherwise 0.
	sign int8
	text []byte
}

const (
	maxTokens = 25
	// usualText is room for any text that is not padded out.
	usualText = 96
)

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return c|0x20-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
func isSpace(c byte) bool  { return c == ' ' || c-'\t' <= '\r'-'\t' }

func appendLower(dst, s []byte) []byte {
	for _, c := range s {
		if isLetter(c) {
			c |= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

// at returns s[i], or 0 past the end.
func at(s []byte, i int) byte {
	if i < len(s) {
		return s[i]
	}
	return 0
}

// skip returns the end of the run from i of bytes that are in a class or in extra.
func skip(s []byte, i int, class func(byte) bool, extra ...byte) int {
	for i < len(s) && (class(s[i]) || bytes.IndexByte(extra, s[i]) >= 0) {
		i++
	}
	return i
}

// tokenize returns the tokens of s, which is in lower case. Other punctuation
// only separates them. An array, unlike a slice, lets s stay on the stack.
func tokenize(s []byte) (tokens [maxTokens]token, count int, f fault) {
	for len(s) > 0 {
		var t token
		var n int
		switch c := s[0]; {
		case isDigit(c):
			t.kind, n = scanDigits(s)
		case c == '.':
			t.kind, n = numberToken, skip(s, 1, isDigit)
		case isLetter(c):
			t.kind, n = scanLetters(s)
		case c == '+' || c == '-':
			t.sign, s = signOf(c), s[skip(s, 1, isSpace):]
			t.kind, n = wordToken, skip(s, 0, isLetter)
			if isDigit(at(s, 0)) {
				t.kind, n = signedToken, skip(s, 0, isDigit, ':', '.', '-')
			}
		case isSpace(c) || c > ' ' && c <= '~':
			s = s[1:]
			continue
		}
		if n == 0 || count == maxTokens {
			return tokens, 0, badSyntax
		}
		t.text, s = s[:n], s[n:]
		tokens[count] = t
		count++
	}
	return tokens, count, noFault
}

func signOf(c byte) int8 {
	if c == '-' {
		return -1
	}
	return 1
}

func scanDigits(s []byte) (tokenKind, int) {
	n := skip(s, 0, isDigit)
	mark := at(s, n)
	switch {
	case mark == ':':
		return clockToken, skip(s, n, isDigit, ':', '.')
	case mark != '-' && mark != '/' && mark != '.':
		return numberToken, n
	case !isDigit(at(s, n+1)):
		return compoundToken, skip(s, n, isAlnum, mark)
	}
	n = skip(s, n+1, isDigit)
	if mark == '.' && at(s, n) != '.' {
		return numberToken, n
	}
	return compoundToken, skip(s, n, isDigit, mark)
}

func scanLetters(s []byte) (tokenKind, int) {
	n := skip(s, 0, isLetter)
	next := at(s, n)
	_, known := keywords[string(s[:n])]
	if next == '-' || next == '/' || next == '.' || (next == '+' || isDigit(next)) && !known {
		return compoundToken, skip(s, n, isAlnum, '+', '-', '/', '_', '.', ':')
	}
	return wordToken, n
}

// leadingNumber reads the digits that s starts with. A number beyond 63 bits
// reads as the greatest that fits.
func leadingNumber(s []byte) (n int64, rest []byte) {
	for len(s) > 0 && isDigit(s[0]) {
		digit := int64(s[0] - '0')
		if n > (math.MaxInt64-digit)/10 {
			n = math.MaxInt64
		} else {
			n = n*10 + digit
		}
		s = s[1:]
	}
	return n, s
}

// fraction reads all of s: nothing, or a point and any digits.
func fraction(s []byte) (float64, bool) {
	if len(s) == 0 || string(s) == "." {
		return 0, true
	}
	if s[0] != '.' || skip(s, 1, isDigit) < len(s) {
		return 0, false
	}
	f, err := strconv.ParseFloat(string(s), 64)
	return f, err == nil
}

func fractionMicros(s []byte) (int64, bool) {
	f, ok := fraction(s)
	return int64(math.RoundToEven(f * MicrosPerSecond)), ok
}

// clockReading is a time of day or a length of time, as it was written.
type clockReading struct {
	hour, minute, second, micros int64
}

// readClock reads h:m, h:m:s[.f] or m:s.f; and m:s if minutesFirst is set.
func readClock(s []byte, minutesFirst bool) (clockReading, fault) {
	var c clockReading
	if c.hour, s = leadingNumber(s); at(s, 0) != ':' {
		return c, badSyntax
	}
	c.minute, s = leadingNumber(s[1:])
	switch {
	case at(s, 0) == ':':
		c.second, s = leadingNumber(s[1:])
	case len(s) > 0 || minutesFirst:
		c = clockReading{minute: c.hour, second: c.minute}
	}
	var ok bool
	if c.micros, ok = fractionMicros(s); !ok {
		return c, badSyntax
	}
	if c.minute > 59 || c.second > 60 {
		return c, badField
	}
	return c, noFault
}

func (c clockReading) sinceMidnight() int64 {
	return ((c.hour*60+c.minute)*60+c.second)*MicrosPerSecond + c.micros
}

// isTimeOfDay allows a leap second, and 24:00:00.
func (c clockReading) isTimeOfDay() bool {
	return c.hour <= 24 && c.minute <= 59 && c.second <= 60 && c.sinceMidnight() <= MicrosPerDay
}

// readOffset reads h, hhmm, h:m or h:m:s, and returns seconds.
func readOffset(s []byte) (int64, fault) {
	var minute, second int64
	hour, rest := leadingNumber(s)
	if at(rest, 0) == ':' {
		if minute, rest = leadingNumber(rest[1:]); at(rest, 0) == ':' {
			second, rest = leadingNumber(rest[1:])
		}
	} else if len(rest) == 0 && len(s) > 2 {
		hour, minute = hour/100, hour%100
	}
	switch {
	case hour > 15 || minute > 59 || second > 59:
		return 0, badOffset
	case len(rest) > 0:
		return 0, badSyntax
	}
	return (hour*60+minute)*60 + second, noFault
}
