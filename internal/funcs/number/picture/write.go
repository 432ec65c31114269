package picture

import (
	"bytes"
	"math"
	"strconv"
	"strings"

	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// romanWidth is the length of the longest Roman numeral, that of 3888.
const romanWidth = 15

// AppendDecimal appends d as the picture shows it.
func (p *Picture) AppendDecimal(dst []byte, d numeric.Decimal) []byte {
	switch {
	case p.has(exponent) && d.IsFinite():
		return d.AppendScientific(appendSignPlace(dst, d.Sign() < 0), p.fraction)
	case p.has(exponent):
		return p.appendNoExponent(dst)
	case p.has(roman):
		return p.appendRoman(dst, d.Round(0).Float64())
	}
	if p.shifted > 0 {
		factor, _ := numeric.Parse([]byte("1e" + strconv.Itoa(min(p.shifted, numeric.MaxScale))))
		d = d.Mul(factor)
	}
	var scratch [64]byte
	return p.appendDigits(dst, d.Round(p.fraction).AppendText(scratch[:0]), p.fraction)
}

// Roman reports whether the picture shows a Roman numeral.
func (p *Picture) Roman() bool { return p.has(roman) }

// Shift returns the power of ten by which the picture multiplies a number.
func (p *Picture) Shift() int { return p.shifted }

// AppendFloat appends f as the picture shows it, with no digit after the point
// beyond those that are significant.
func (p *Picture) AppendFloat(dst []byte, f float64, significant int) []byte {
	switch {
	case p.has(exponent) && (math.IsNaN(f) || math.IsInf(f, 0)):
		return p.appendNoExponent(dst)
	case p.has(exponent):
		return strconv.AppendFloat(appendSignPlace(dst, math.Signbit(f)), f, 'e', p.fraction, 64)
	case p.has(roman):
		return p.appendRoman(dst, math.RoundToEven(f))
	}
	var scratch [64]byte
	f *= math.Pow10(p.shifted)
	whole := len("Infinity")
	if !math.IsInf(f, 0) {
		whole = len(strconv.AppendFloat(scratch[:0], math.Abs(f), 'f', 0, 64))
	}
	fraction := max(min(p.fraction, significant-whole), 0)
	if math.IsInf(f, 0) {
		return p.appendDigits(dst, numeric.FromFloat64(f).AppendText(scratch[:0]), fraction)
	}
	return p.appendDigits(dst, strconv.AppendFloat(scratch[:0], f, 'f', fraction, 64), fraction)
}

func appendSignPlace(dst []byte, negative bool) []byte {
	if negative {
		return dst
	}
	return append(dst, ' ')
}

func (p *Picture) appendNoExponent(dst []byte) []byte {
	return append(dst, " "+strings.Repeat("#", p.whole)+"."+strings.Repeat("#", p.fraction+len(exponent))...)
}

func (p *Picture) appendRoman(dst []byte, n float64) []byte {
	numeral := strings.Repeat("#", romanWidth)
	if n >= 1 && n < 4000 {
		numeral = romanNumeral(int(n))
	}
	if !p.has(fillMode) {
		numeral = strings.Repeat(" ", romanWidth-len(numeral)) + numeral
	}
	for _, e := range p.elements {
		switch e.symbol {
		case literal:
			dst = append(dst, e.text...)
		case roman:
			dst = append(dst, inCaseOf(e, numeral)...)
		}
	}
	return dst
}

func romanNumeral(n int) string {
	shapes := [...]string{"", "0", "00", "000", "01", "1", "10", "100", "1000", "02"}
	var numeral []byte
	for i, unit := range [...]int{1000, 100, 10, 1} {
		for _, c := range shapes[n/unit%10] {
			numeral = append(numeral, "IVXLCDM"[6-2*i+int(c-'0')])
		}
	}
	return string(numeral)
}

// inCaseOf returns upper in the letter case in which e was written.
func inCaseOf(e element, upper string) string {
	if e.text == string(e.symbol) {
		return upper
	}
	return strings.ToLower(upper)
}

// layout is a number set in a picture's places: its digits and its point.
type layout struct {
	// number is the digits and the point, after pad places that it leaves empty.
	number []byte
	pad    int
	// Places before first are blank, and 9s from end on are dropped.
	first, end int
	negative   bool
	// before and after are the signs next to the digits.
	before, after string
}

func (p *Picture) layOut(text []byte, fraction int) layout {
	var l layout
	l.number, l.negative = bytes.CutPrefix(text, []byte("-"))
	whole, _, hasPoint := bytes.Cut(l.number, []byte("."))
	if l.pad = p.whole + p.shifted - len(whole); l.pad < 0 {
		l.number = []byte(strings.Repeat("#", p.whole+p.shifted) + "." + strings.Repeat("#", fraction))
		l.pad, hasPoint = 0, true
	}
	l.first, l.end = l.pad, l.pad+len(l.number)
	if p.has(fillMode) && hasPoint {
		l.end = max(l.pad+len(bytes.TrimRight(l.number, "0")), min(p.zerosEnd+1, l.end))
	}
	switch {
	case p.firstZero >= 0:
		l.first = min(l.first, p.firstZero)
	case l.number[0] == '0' && hasPoint && l.end > l.pad+len("0."):
		l.first++
	}
	l.before, l.after = p.signs(l.negative)
	return l
}

func (p *Picture) signs(negative bool) (before, after string) {
	switch {
	case p.has(minus, eitherSign):
		return "", ""
	case p.has(anchored) && (p.digitsBeforeSign < 0 || p.digitsBeforeSign == p.whole+p.shifted):
		return "", p.placedSign(eitherSign, negative)
	case p.has(anchored):
		return p.placedSign(eitherSign, negative), ""
	case p.has(brackets) && negative:
		return "<", ">"
	case p.has(brackets):
		return p.blank(), p.blank()
	}
	return p.placedSign(minus, negative), ""
}

func (p *Picture) placedSign(s symbol, negative bool) string {
	switch {
	case negative && s != plus:
		return "-"
	case !negative && s != minus:
		return "+"
	}
	return p.blank()
}

func (p *Picture) blank() string {
	if p.has(fillMode) {
		return ""
	}
	return " "
}

// appendDigits appends a number that has been rounded to some places and written out plainly.
func (p *Picture) appendDigits(dst, text []byte, fraction int) []byte {
	l := p.layOut(text, fraction)
	last := p.whole + p.shifted + fraction - 1
	if p.has(point) {
		last++
	}
	trimmed := p.has(fillMode) && bytes.IndexByte(l.number, '.') >= 0
	place, afterDigit, blank := 0, false, p.blank()
	for _, e := range p.elements {
		switch e.symbol {
		case digit, zero, point:
			if place >= l.pad+len(l.number) && (!trimmed || e.symbol == zero) {
				return dst // PostgreSQL's output ends where the number does.
			}
			dst, afterDigit = l.appendPlace(dst, place, blank)
			if place == last {
				dst = append(dst, l.after...)
			}
			place++
		case comma:
			if afterDigit {
				dst = append(dst, ',')
			} else {
				dst = append(dst, blank...)
			}
		case minus, plus, eitherSign:
			dst = append(dst, p.placedSign(e.symbol, l.negative)...)
		case ordinal:
			if !l.negative && !p.has(point) && l.number[0]-'0' <= 9 {
				dst = append(dst, inCaseOf(e, ordinalSuffix(l.number))...)
			}
		case currency:
			dst = append(dst, ' ')
		case literal:
			dst = append(dst, e.text...)
		}
	}
	return dst
}

func (l *layout) appendPlace(dst []byte, place int, blank string) (_ []byte, isDigit bool) {
	if place == l.first {
		dst = append(dst, l.before...)
	}
	switch {
	case place < l.first:
		return append(dst, blank...), false
	case place < l.pad:
		return append(dst, '0'), true
	case place < l.end:
		return append(dst, l.number[place-l.pad]), l.number[place-l.pad] != '.'
	}
	return dst, false
}

func ordinalSuffix(digits []byte) string {
	n := len(digits)
	if last := digits[n-1]; last >= '1' && last <= '3' && (n == 1 || digits[n-2] != '1') {
		return [...]string{"ST", "ND", "RD"}[last-'1']
	}
	return "TH"
}
