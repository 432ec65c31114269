package option

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

var (
	nanoseconds = regexp.MustCompile(`(?i)^\s*(\d+)\s*(?:ns|nanoseconds?)\s*$`)
	size        = regexp.MustCompile(`(?i)^\s*(\d+(?:\.\d+)?)\s*(?:bytes?|b|([kmgt])i?b)\s*$`)
)

// Duration reads an option that is a length of time, in nanoseconds. A day has
// 24 hours and a month 30 days.
func Duration(o cql.Option) (int64, error) {
	bad := Invalid(o, "a duration such as '5 seconds'")
	if m := nanoseconds.FindStringSubmatch(o.Value); m != nil {
		n, err := strconv.ParseInt(m[1], 10, 64)
		if err != nil {
			return 0, bad
		}
		return n, nil
	}
	iv, err := datetime.ParseInterval([]byte(o.Value), 0)
	if err != nil {
		return 0, bad
	}
	days := int64(iv.Months)*30 + int64(iv.Days)
	if micros := float64(days)*datetime.MicrosPerDay + float64(iv.Micros); micros < 0 || micros > 9e15 {
		return 0, Invalid(o, "a duration from 0 to 285 years")
	}
	return (days*datetime.MicrosPerDay + iv.Micros) * int64(time.Microsecond), nil
}

// Timeout reads a duration that must be more than 0.
func Timeout(o cql.Option) (time.Duration, error) {
	d, err := Duration(o)
	if err == nil && d == 0 {
		err = Invalid(o, "a duration of more than 0")
	}
	return time.Duration(d), err
}

// Size reads a number of bytes such as '1 GB', and reports whether it is one.
func Size(o cql.Option) (int64, bool) {
	m := size.FindStringSubmatch(o.Value)
	if m == nil {
		return 0, false
	}
	n, _ := strconv.ParseFloat(m[1], 64) // too great a number is infinite
	if m[2] != "" {
		n = math.Ldexp(n, 10+10*strings.Index("kmgt", strings.ToLower(m[2])))
	}
	return int64(min(n, 1<<62)), true
}
