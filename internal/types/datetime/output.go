package datetime

import "strconv"

// AppendDate appends a date's text.
func AppendDate(dst []byte, days int64) []byte {
	if !IsFinite(days) {
		return appendInfinity(dst, days)
	}
	dst, bc := appendCivil(dst, days)
	return appendEra(dst, bc)
}

// AppendTime appends a time's text.
func AppendTime(dst []byte, micros int64) []byte { return appendClock(dst, uint64(micros)) }

// AppendTimestamp appends a timestamp's text.
func AppendTimestamp(dst []byte, ts int64) []byte { return appendStamp(dst, ts, ' ', nil) }

// AppendTimestampTZ appends an instant as the time in a zone, with its offset.
func AppendTimestampTZ(dst []byte, ts int64, z *Zone) []byte {
	return appendStamp(dst, ts, ' ', z.orUTC())
}

// AppendISOTimestamp appends a timestamp as JSON shows it, with a T.
func AppendISOTimestamp(dst []byte, ts int64) []byte { return appendStamp(dst, ts, 'T', nil) }

// AppendISOTimestampTZ appends an instant as JSON shows it, with a T and the
// minutes of its offset.
func AppendISOTimestampTZ(dst []byte, ts int64, z *Zone) []byte {
	return appendStamp(dst, ts, 'T', z.orUTC())
}

// appendStamp shows no offset if z is nil.
func appendStamp(dst []byte, ts int64, separator byte, z *Zone) []byte {
	if !IsFinite(ts) {
		return appendInfinity(dst, ts)
	}
	offset := z.Offset(ts)
	days, micros := Split(ts + int64(offset)*MicrosPerSecond)
	dst, bc := appendCivil(dst, days)
	dst = appendClock(append(dst, separator), uint64(micros))
	if z != nil {
		dst = appendOffset(dst, offset, separator == 'T')
	}
	return appendEra(dst, bc)
}

func appendInfinity(dst []byte, w int64) []byte {
	if w < 0 {
		dst = append(dst, '-')
	}
	return append(dst, "infinity"...)
}

func appendCivil(dst []byte, days int64) (out []byte, bc bool) {
	year, month, day := Civil(days)
	if bc = year <= 0; bc {
		year = 1 - year
	}
	dst = appendTwo(appendTwo(dst, uint64(year/100)), uint64(year%100))
	dst = appendTwo(append(dst, '-'), uint64(month))
	return appendTwo(append(dst, '-'), uint64(day)), bc
}

func appendEra(dst []byte, bc bool) []byte {
	if bc {
		return append(dst, " BC"...)
	}
	return dst
}

// appendTwo appends at least two digits.
func appendTwo(dst []byte, n uint64) []byte {
	if n > 99 {
		return strconv.AppendUint(dst, n, 10)
	}
	return append(dst, byte('0'+n/10), byte('0'+n%10))
}

func appendClock(dst []byte, micros uint64) []byte {
	seconds, fraction := micros/MicrosPerSecond, micros%MicrosPerSecond
	dst = appendTwo(dst, seconds/3600)
	dst = appendTwo(append(dst, ':'), seconds/60%60)
	dst = appendTwo(append(dst, ':'), seconds%60)
	if fraction == 0 {
		return dst
	}
	dst = appendTwo(append(dst, '.'), fraction/10_000)
	dst = appendTwo(appendTwo(dst, fraction/100%100), fraction%100)
	for dst[len(dst)-1] == '0' {
		dst = dst[:len(dst)-1]
	}
	return dst
}

func appendOffset(dst []byte, offset int, withMinutes bool) []byte {
	sign, n := byte('+'), magnitude(int64(offset))
	if offset < 0 {
		sign = '-'
	}
	dst = appendTwo(append(dst, sign), n/3600)
	if withMinutes || n%3600 != 0 {
		dst = appendTwo(append(dst, ':'), n/60%60)
	}
	if n%60 != 0 {
		dst = appendTwo(append(dst, ':'), n%60)
	}
	return dst
}

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// AppendInterval appends an interval's text, such as "1 year -2 days +03:00:00".
func AppendInterval(dst []byte, iv Interval) []byte {
	start, afterNegative := len(dst), false
	lead := func(n int64) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		switch {
		case n < 0:
			dst = append(dst, '-')
		case afterNegative:
			dst = append(dst, '+')
		}
		afterNegative = n < 0
	}
	names := [...]string{" year", " mon", " day"}
	for i, n := range [...]int32{iv.Months / 12, iv.Months % 12, iv.Days} {
		if n == 0 {
			continue
		}
		lead(int64(n))
		dst = append(strconv.AppendUint(dst, magnitude(int64(n)), 10), names[i]...)
		if n != 1 {
			dst = append(dst, 's')
		}
	}
	if iv.Micros != 0 || len(dst) == start {
		lead(iv.Micros)
		dst = appendClock(dst, magnitude(iv.Micros))
	}
	return dst
}
