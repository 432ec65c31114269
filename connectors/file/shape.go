package file

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/types"
)

// shape is the type that a value looks like. It is stricter than SQL's input, which
// takes "no" for a boolean, 007 for 7, and a timestamp for a date.
type shape uint8

// Of two numbers or two dates, the later shape holds both.
const (
	noShape shape = iota
	integerShape
	floatShape
	dateShape
	timestampShape
	zonedShape
	timeShape
	booleanShape
	textShape
)

var shapeTypes = [...]types.Type{
	noShape: types.Text, integerShape: types.Int8, floatShape: types.Float8, dateShape: types.Date, timestampShape: types.Timestamp,
	zonedShape: types.TimestampTZ, timeShape: types.Time, booleanShape: types.Bool, textShape: types.Text,
}

func (s shape) isNumber() bool { return s == integerShape || s == floatShape }
func (s shape) isDate() bool   { return s >= dateShape && s <= zonedShape }

// with returns the shape of a column that has values of both shapes.
func (s shape) with(t shape) shape {
	if s == t || s == noShape || s.isNumber() && t.isNumber() || s.isDate() && t.isDate() {
		return max(s, t)
	}
	return textShape
}

const (
	clockPattern = `\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?`
	monthPattern = `(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*`
	dayPattern   = `\d{4}-\d\d?-\d\d?|\d\d?[ -]` + monthPattern + `[ -]\d{4}|\d\d?-` + monthPattern + `-\d\d|` + monthPattern + ` \d\d?,? \d{4}`
)

var (
	timeOfDay = regexp.MustCompile(`(?i)^` + clockPattern + `$`)
	moment    = regexp.MustCompile(`(?i)^(?:[a-z]{3,9}, )?(?:` + dayPattern + `)(?:(?:t|,? +)(` + clockPattern + `) ?(z|utc|gmt|[+-]\d\d(?::?\d\d)?)?)?$`)
)

func shapeOf(text string) shape {
	if s := numberShape(text); s != textShape {
		return s
	}
	switch {
	case text == "t" || text == "f" || strings.EqualFold(text, "true") || strings.EqualFold(text, "false"):
		return booleanShape
	case !strings.ContainsAny(text, ":- ") || !strings.ContainsAny(text, "0123456789"):
		return textShape
	case timeOfDay.MatchString(text):
		return timeShape
	}
	switch m := moment.FindStringSubmatch(text); {
	case m == nil:
		return textShape
	case m[2] != "":
		return zonedShape
	case m[1] != "":
		return timestampShape
	}
	return dateShape
}

// numberShape takes for text the numbers that are more likely identifiers: those with
// a leading zero, integers too long for a bigint, and telephone numbers.
func numberShape(text string) shape {
	const shortestTelephone = 9
	digits := strings.TrimLeft(text, "+-")
	switch {
	case text == "NaN" || text == "nan" || digits == "Infinity" || digits == "inf":
		return floatShape
	case digits == "" || strings.Trim(digits, "0123456789.eE+-") != "":
		return textShape
	case len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9':
		return textShape
	case !strings.ContainsAny(digits, ".eE"):
		if _, err := strconv.ParseInt(text, 10, 64); err != nil || text[0] == '+' && len(text) >= shortestTelephone {
			return textShape
		}
		return integerShape
	}
	if _, err := strconv.ParseFloat(text, 64); err != nil || strings.Contains(text, "_") {
		return textShape
	}
	return floatShape
}

// differsInDigits reports whether two texts are the same but for the values of their digits.
func differsInDigits(a, b string) bool {
	for i := 0; i < len(a) && len(a) == len(b); i++ {
		if a[i] != b[i] && (a[i]-'0' > 9 || b[i]-'0' > 9) {
			return false
		}
	}
	return len(a) == len(b)
}

// disguised matches a spreadsheet's errors, and an accountant's negative amounts.
var disguised = regexp.MustCompile(`^(?:#(?:DIV/0!|VALUE!|REF!|NUM!|NULL!|NAME\?)|\([\d.,]*\d[.,]\d+\)|[\d.,]*\d[.,]\d+-)$`)

func isDisguised(text string) bool {
	return (strings.ContainsAny(text, "#(") || strings.HasSuffix(text, "-")) && disguised.MatchString(text)
}

// looksTyped reports whether a field is something other than text, in some spelling.
func looksTyped(field string) bool {
	field = strings.TrimSpace(field)
	if isMissing(field) || field == "t" || field == "f" {
		return false // a single letter is as likely the name of a column
	}
	return shapeOf(field) != textShape || looksLikeTime(field) || numbers[comma].MatchString(field) || numbers[point].MatchString(field)
}

// looksLikeTime reports whether text is a date or a time, in some spelling.
func looksLikeTime(text string) bool {
	s := shapeOf(text)
	return s.isDate() || s == timeShape || numericDate.MatchString(text) || yearFirst.MatchString(text)
}

// isMissing reports whether a field stands for a null in a column that is not text.
func isMissing(field string) bool {
	switch strings.TrimSpace(field) {
	case "", "NA", "N/A", "n/a", "#N/A", "NULL", "null", "None", `\N`, "-":
		return true
	}
	return false
}
