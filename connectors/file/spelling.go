package file

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

// The values of the options decimal and date_order.
const (
	point, comma         = ".", ","
	dayFirst, monthFirst = "dmy", "mdy"
	// either stands for a decimal mark that is as likely one as the other. When it is
	// merely not known, 1.234 has decimals.
	either = "either"
)

// spelling says how a column writes numbers and dates. An empty choice is not known.
type spelling struct{ decimal, order string }

var (
	// numbers match a number with each decimal mark, and any separators of thousands.
	numbers = map[string]*regexp.Regexp{
		point: regexp.MustCompile(`^[+-]?(?:[1-9]\d{0,2}(?:(?:,\d{3})+|(?:['’\x{a0}\x{202f}]\d{3})+)|\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?$`),
		comma: regexp.MustCompile(`^[+-]?(?:[1-9]\d{0,2}(?:\.\d{3}|(?:\.\d{3})+,\d+|(?:['’\x{a0}\x{202f}]\d{3})+(?:,\d+)?|(?: \d{3})+,\d+)|\d*(?:,\d+)?(?:[eE][+-]?\d+)?)$`),
	}
	plainNumber = map[string]*strings.Replacer{
		point: strings.NewReplacer(",", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
		comma: strings.NewReplacer(",", ".", ".", "", " ", "", "'", "", "’", "", "\u00a0", "", "\u202f", ""),
	}
	numericDate = regexp.MustCompile(`^(\d\d?)([./-])(\d\d?)[./-](\d{4}|\d\d)($|[ T,].*)`)
	yearFirst   = regexp.MustCompile(`^(\d{4})[./](\d\d?)[./](\d\d?)($|[ T].*)`)
)

// number rewrites a number as SQL spells it. It reports false for text whose points
// or commas do not fit the spelling.
func (s spelling) number(text string) (string, bool) {
	text = strings.Replace(text, "\u2212", "-", 1)
	switch {
	case s.decimal == either:
		a, isPoint := spelling{decimal: point}.number(text)
		b, isComma := spelling{decimal: comma}.number(text)
		if !isPoint {
			return b, isComma
		}
		return a, !isComma || a == b
	case s.decimal != comma && numberShape(text) != textShape:
		return text, true
	case s.decimal != "" && numbers[s.decimal].MatchString(text):
		return plainNumber[s.decimal].Replace(text), true
	case s.decimal == "" && numbers[point].MatchString(text) && (!strings.Contains(text, comma) || !numbers[comma].MatchString(text)):
		return plainNumber[point].Replace(text), true
	}
	return text, !strings.Contains(text, comma) && (s.decimal != comma || !strings.Contains(text, point))
}

// date rewrites a date that is written in numbers as ISO 8601 spells it. It reports
// false if that takes an order that is not known.
func (s spelling) date(text string) (string, bool) {
	if m := yearFirst.FindStringSubmatch(text); m != nil {
		return m[1] + "-" + m[2] + "-" + m[3] + m[4], true
	}
	m := numericDate.FindStringSubmatch(text)
	if m == nil {
		return text, true
	}
	day, separator, month, year := m[1], m[2], m[3], m[4]
	first, _ := strconv.Atoi(day)
	second, _ := strconv.Atoi(month)
	switch open := s.order == "" && separator != point; {
	case s.order == monthFirst || open && second > 12:
		day, month = month, day
	case open && first <= 12 && first != second:
		return text, false
	}
	switch {
	case len(year) == 4:
	case separator == point && len(day)+len(month) < 4:
		return text, false // a version, such as 1.2.10
	case year < "70":
		year = "20" + year
	default:
		year = "19" + year
	}
	return year + "-" + month + "-" + day + m[5], true
}

// rewrite returns a value of t as SQL spells it.
func (s spelling) rewrite(t types.Type, text string) (string, error) {
	switch t.Category() {
	case 'N':
		if plain, ok := s.number(text); ok && t.IsInteger() {
			return wholeNumber(plain), nil
		} else if ok {
			return plain, nil
		}
		return "", sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type %s: %q", t, text).
			WithHint("If this is a number, give its decimal mark: decimal => ',' or decimal => '.'.")
	case 'D':
		if plain, ok := s.date(text); ok {
			return plain, nil
		}
		return "", ambiguousDate(text)
	}
	return text, nil
}

// needsOrder reports whether text is a date in a spelling that has either order.
func needsOrder(text string) bool {
	m := numericDate.FindStringSubmatch(text)
	return m != nil && m[2] != point
}

// wholeNumber drops the decimals of 12.0, but not those of 12.000, which may be thousands.
func wholeNumber(text string) string {
	if whole, decimals, ok := strings.Cut(text, point); ok && len(decimals) != 3 && strings.Trim(decimals, "0") == "" {
		return whole
	}
	return text
}

func ambiguousDate(text string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidDatetimeFormat, "cannot tell whether the day or the month comes first in %q", text).
		WithHint("Give date_order => 'dmy' or date_order => 'mdy'.")
}

func ambiguousNumber(text string) *sqlerr.Error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, "cannot tell whether %q has decimals or thousands", text).
		WithHint("Give the decimal mark: decimal => ',' or decimal => '.'.")
}
