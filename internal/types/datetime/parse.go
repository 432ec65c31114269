package datetime

// Context is what the meaning of a text may depend on.
type Context struct {
	// Zone is that of a timestamptz which names none. Nil is UTC.
	Zone *Zone
	// Now is the instant of "now", and decides "today" and its neighbours.
	// They are refused unless HasNow is set.
	Now    int64
	HasNow bool
}

// ParseDate reads a date. A time and a zone may follow, and are ignored.
func ParseDate(s []byte, c Context) (int64, error) {
	if len(s) == isoDateSize {
		if days, ok := isoDate(s); ok {
			return days, nil
		}
	}
	r := reading{context: c}
	if err := r.read(s, "date"); err != nil {
		return 0, err
	}
	if r.has(specialPart) {
		return DateOf(r.special), nil
	}
	if CheckDate(r.days) != nil {
		return 0, badRange.explain("date", s)
	}
	return r.days, nil
}

// ParseTime reads a time of day. A date and a zone are allowed, and ignored.
func ParseTime(s []byte, c Context) (int64, error) {
	if micros, n := isoClock(s); n > 0 && n == len(s) {
		return micros, nil
	}
	r := reading{context: c, timeOnly: true}
	if err := r.read(s, "time"); err != nil {
		return 0, err
	}
	return r.sinceMidnight(), nil
}

// ParseTimestamp reads a timestamp. A zone is allowed, and ignored.
func ParseTimestamp(s []byte, c Context) (int64, error) {
	if local, rest, ok := isoTimestamp(s); ok {
		if _, ok := isoOffset(rest); ok || len(rest) == 0 {
			return local, nil
		}
	}
	return parseStamp(s, c, false)
}

// ParseTimestampTZ reads an instant.
func ParseTimestampTZ(s []byte, c Context) (int64, error) {
	if local, rest, ok := isoTimestamp(s); ok {
		if len(rest) == 0 {
			return c.Zone.ToUTC(local), nil
		}
		if offset, ok := isoOffset(rest); ok {
			return local - offset*MicrosPerSecond, nil
		}
	}
	return parseStamp(s, c, true)
}

func parseStamp(s []byte, c Context, zoned bool) (int64, error) {
	typeName := "timestamp"
	if zoned {
		typeName = "timestamp with time zone"
	}
	r := reading{context: c, zone: c.Zone}
	if err := r.read(s, typeName); err != nil {
		return 0, err
	}
	if r.has(specialPart) {
		return r.special, nil
	}
	ts, ok := join(r.days, r.sinceMidnight())
	if ok && zoned {
		ts = r.zone.ToUTC(ts) - r.offset*MicrosPerSecond
	}
	if !ok || !inRange(ts) {
		return 0, badRange.explain("timestamp", s)
	}
	return ts, nil
}

// The functions below read the usual spelling quickly. They decline anything
// else, errors included, and leave it to type reading.

const isoDateSize, isoClockSize = len("2006-01-02"), len("15:04:05")

// pair returns the number of two digits, or one too great for any field.
func pair(a, b byte) int {
	if !isDigit(a) || !isDigit(b) {
		return 1 << 16
	}
	return int(a-'0')*10 + int(b-'0')
}

func isoDate(s []byte) (int64, bool) {
	if len(s) < isoDateSize || s[4] != '-' || s[7] != '-' {
		return 0, false
	}
	year, month, day := pair(s[0], s[1])*100+pair(s[2], s[3]), pair(s[5], s[6]), pair(s[8], s[9])
	if year < 1 || year > 9999 || month < 1 || month > 12 || day < 1 || day > 28 && day > DaysInMonth(year, month) {
		return 0, false
	}
	return Days(year, month, day), true
}

// isoClock returns the time that s starts with and its length, which is 0 if
// there is none.
func isoClock(s []byte) (micros int64, n int) {
	if len(s) < isoClockSize || s[2] != ':' || s[5] != ':' {
		return 0, 0
	}
	hour, minute, second := pair(s[0], s[1]), pair(s[3], s[4]), pair(s[6], s[7])
	if hour > 23 || minute > 59 || second > 59 {
		return 0, 0
	}
	micros, n = int64((hour*60+minute)*60+second)*MicrosPerSecond, isoClockSize
	if at(s, n) != '.' {
		return micros, n
	}
	const first = isoClockSize + 1
	var digits int64
	for n = first; n < len(s) && isDigit(s[n]); n++ {
		digits = digits*10 + int64(s[n]-'0')
	}
	if places := n - first; places <= 6 {
		return micros + digits*powersOfTen[6-places], n
	}
	digits, _ = fractionMicros(s[isoClockSize:n])
	return micros + digits, n
}

func isoTimestamp(s []byte) (local int64, rest []byte, ok bool) {
	days, ok := isoDate(s)
	if !ok || len(s) == isoDateSize {
		return days * MicrosPerDay, nil, ok
	}
	if s[isoDateSize] != ' ' && s[isoDateSize] != 'T' {
		return 0, nil, false
	}
	s = s[isoDateSize+1:]
	micros, n := isoClock(s)
	return days*MicrosPerDay + micros, s[n:], n > 0
}

func isoOffset(s []byte) (seconds int64, ok bool) {
	if len(s) < 2 || s[0] != '+' && s[0] != '-' || !isDigit(s[1]) {
		return 0, string(s) == "Z"
	}
	seconds, f := readOffset(s[1:])
	return int64(signOf(s[0])) * seconds, f == noFault
}
