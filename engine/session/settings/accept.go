package settings

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// acceptor checks a setting's new value and returns it as SHOW gives it. It also
// fills in the field of v that holds it, if there is one.
type acceptor func(v *Values, name, value string) (string, error)

func invalid(name, value string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "invalid value for parameter %q: %q", name, value)
}

func unsupported(name, value, hint string) error {
	return sqlerr.Unsupported(fmt.Sprintf("%s %q", name, value), hint)
}

func dialect(v *Values, name, value string) (string, error) {
	value, err := oneOf("postgres", "mysql")(v, name, value)
	v.MySQL = value == "mysql"
	return value, err
}

func anything(_ *Values, _, value string) (string, error) { return value, nil }

func boolean(_ *Values, name, value string) (string, error) {
	switch b, err := types.Parse(nil, types.Bool, []byte(value), nil); {
	case err != nil:
		return "", sqlerr.New(sqlerr.InvalidParameterValue, "parameter %q requires a Boolean value", name)
	case b.Bool():
		return on, nil
	}
	return off, nil
}

func oneOf(choices ...string) acceptor {
	return func(_ *Values, name, value string) (string, error) {
		if choice := strings.ToLower(value); slices.Contains(choices, choice) {
			return choice, nil
		}
		return "", invalid(name, value).WithHint("Available values: %s.", strings.Join(choices, ", "))
	}
}

// only narrows what PostgreSQL accepts to the one value that Freshet honours.
func only(accept acceptor, honoured string) acceptor {
	return func(v *Values, name, value string) (string, error) {
		value, err := accept(v, name, value)
		if err == nil && value != honoured {
			err = unsupported(name, value, fmt.Sprintf("Leave it at %q.", honoured))
		}
		return value, err
	}
}

func readOnlyByDefault(v *Values, name, value string) (string, error) {
	value, err := boolean(v, name, value)
	v.readOnlyByDefault = value == on
	return value, err
}

func synchronous(v *Values, name, value string) (string, error) {
	level, err := boolean(v, name, value)
	if err != nil {
		level, err = oneOf("local", "remote_write", "remote_apply", on, off)(v, name, value)
	}
	v.Asynchronous = level == off
	return level, err
}

func messageLevel(v *Values, name, value string) (string, error) {
	value, err := oneOf("debug5", "debug4", "debug3", "debug2", "debug1", "debug", "log", "info", "notice", "warning", "error")(v, name, value)
	v.Warnings = value != "error"
	v.Notices = v.Warnings && value != "warning"
	return value, err
}

// encoding also takes SQL_ASCII, which asks for no conversion and which psql sends
// in the C locale.
func encoding(_ *Values, name, value string) (string, error) {
	letters := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}
	switch strings.Map(letters, value) {
	case "utf8", "unicode":
		return "UTF8", nil
	case "sqlascii":
		return "SQL_ASCII", nil
	}
	return "", unsupported(name, value, "Freshet sends and reads UTF8 alone. Convert the text in the client.")
}

func dateStyle(_ *Values, name, value string) (string, error) {
	for word := range strings.SplitSeq(strings.ToLower(value), ",") {
		switch strings.TrimSpace(word) {
		case "iso", "mdy", "us", "noneuro", "noneuropean", "default":
		case "sql", "postgres", "german", "dmy", "ymd", "euro", "european":
			return "", unsupported(name, value, "Dates are in the style ISO, MDY. Use to_char and to_date for others.")
		default:
			return "", invalid(name, value)
		}
	}
	return "ISO, MDY", nil
}

func floatDigits(_ *Values, name, value string) (string, error) {
	switch n, err := strconv.Atoi(strings.TrimSpace(value)); {
	case err != nil || n < -15 || n > 3:
		return "", invalid(name, value).WithHint("Give a whole number from -15 to 3.")
	case n < 1:
		return "", unsupported(name, value, "Floats are written with the fewest digits that read back exactly. Use round() for fewer.")
	default:
		return strconv.Itoa(n), nil
	}
}

func locale(_ *Values, name, value string) (string, error) {
	if language, _, _ := strings.Cut(value, "."); language != "C" && language != "POSIX" {
		return "", unsupported(name, value, `The only locale is "C".`)
	}
	return value, nil
}

func sameUser(v *Values, name, value string) (string, error) {
	if value != v.text[sessionUser] {
		return "", unsupported(name, value, "Connect as that user.")
	}
	return value, nil
}

// role leaves it to the session to say whether the user may have it.
func role(v *Values, _, value string) (string, error) {
	if v.Role = strings.Clone(value); value == NoRole {
		v.Role = ""
	}
	return value, nil
}

func zone(v *Values, name, value string) (string, error) {
	z, err := datetime.LoadZone(value)
	if err != nil {
		return "", invalid(name, value).WithHint("Name a zone such as 'Europe/Paris', or give hours east of Greenwich.")
	}
	v.Zone = z.Location()
	return z.Name(), nil
}

type timeUnit struct {
	name string
	size time.Duration
}

var timeUnits = []timeUnit{
	{"d", 24 * time.Hour}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second},
	{"ms", time.Millisecond}, {"us", time.Microsecond}, {"", time.Millisecond},
}

// timeout reads a number with a unit, or of milliseconds, and writes it in the
// greatest unit that divides it.
func timeout(store func(*Values, time.Duration)) acceptor {
	return func(v *Values, name, value string) (string, error) {
		text := strings.TrimSpace(value)
		number := strings.TrimRightFunc(text, unicode.IsLetter)
		n, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
		i := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return u.name == text[len(number):] })
		if err != nil || i < 0 {
			return "", invalid(name, value).WithHint(`Give a number, with one of the units "us", "ms", "s", "min", "h" and "d".`)
		}
		millis := math.RoundToEven(n * float64(timeUnits[i].size) / float64(time.Millisecond))
		if !(millis >= 0 && millis <= math.MaxInt32) {
			return "", invalid(name, value).WithHint("It must be from 0 to %d ms.", math.MaxInt32)
		}
		d := time.Duration(millis) * time.Millisecond
		if store(v, d); d == 0 {
			return "0", nil
		}
		unit := timeUnits[slices.IndexFunc(timeUnits, func(u timeUnit) bool { return d%u.size == 0 })]
		return strconv.FormatInt(int64(d/unit.size), 10) + unit.name, nil
	}
}
