package format

import "github.com/freshet-sql/freshet/internal/types/datetime"

// pair returns the two digits at a position, or a number above 9999 if they are not digits.
func (w *window) pair(at int) int {
	tens, units := w[at]-'0', w[at+1]-'0'
	if tens > 9 || units > 9 {
		return 10000
	}
	return int(tens*10 + units)
}

// isoDate reads 2006-01-02.
func isoDate(w *window) (days int64, ok bool) {
	year, month, day := w.pair(0)*100+w.pair(2), w.pair(5), w.pair(8)
	if w[4] != '-' || w[7] != '-' || year < 1 || year > 9999 || month < 1 || month > 12 ||
		day < 1 || day > datetime.DaysInMonth(year, month) {
		return 0, false
	}
	return datetime.Days(year, month, day), true
}

// timestamp reads 2006-01-02 15:04:05 and up to six decimals.
func (q *quickState) timestamp(w *window) (int64, int) {
	if (w.word(0) != q.day || w.word(8) != q.minute) && !q.setMinute(w) {
		return 0, 0
	}
	tens, units := w[17]-'0', w[18]-'0'
	if w[16] != ':' || tens > 5 || units > 9 {
		return 0, 0
	}
	micros := q.micros + int64(tens*10+units)*datetime.MicrosPerSecond
	if w[19] != '.' {
		return micros, 19
	}
	x := w.word(20) ^ zeros
	n := digitCount(x)
	if n == 0 || n > 6 {
		return 0, 0
	}
	return micros + eightDigits(x&(1<<(8*n&63)-1)<<16), 20 + n
}

func (q *quickState) setMinute(w *window) bool {
	days, ok := isoDate(w)
	hour, minute := w.pair(11), w.pair(14)
	if !ok || w[10] != ' ' && w[10] != 'T' || w[13] != ':' || hour > 23 || minute > 59 {
		return false
	}
	q.day, q.minute = w.word(0), w.word(8)
	q.micros = days*datetime.MicrosPerDay + int64(hour*60+minute)*datetime.MicrosPerMinute
	return true
}

// inZone reads the Z, +07 or -07:00 that may follow a local time of n bytes.
func inZone(w *window, local int64, n int, zone *datetime.Zone) (int64, int) {
	sign := w[n]
	switch {
	case sign == 'Z':
		return local, n + 1
	case sign != '+' && sign != '-':
		return zone.ToUTC(local), n
	}
	hours, minutes := w.pair(n+1), 0
	if n += 3; w[n] == ':' {
		minutes, n = w.pair(n+1), n+3
	}
	if hours > 15 || minutes > 59 {
		return 0, 0
	}
	offset := int64(hours*60+minutes) * datetime.MicrosPerMinute
	if sign == '-' {
		return local + offset, n
	}
	return local - offset, n
}
