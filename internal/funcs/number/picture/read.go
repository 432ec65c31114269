package picture

import (
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// reader gathers a number's sign and digits. It is as lenient as PostgreSQL: a
// place of the picture passes over a character that does not suit it.
type reader struct {
	*Picture
	rest      string
	number    []byte // a sign or a space, then digits and a point
	digits    int
	afterDot  int
	seenPoint bool
}

// Read returns the number that text shows in the picture's form.
func (p *Picture) Read(text string) (numeric.Decimal, error) {
	switch {
	case p.has(exponent):
		return numeric.Decimal{}, notForInput(exponent).WithHint("Cast the text to numeric.")
	case p.has(roman):
		return numeric.Decimal{}, notForInput(roman).WithHint("Look the numeral up in a table of to_char's results.")
	}
	r := reader{Picture: p, rest: text, number: append(make([]byte, 0, 48), ' ')}
	for _, e := range p.elements {
		if r.rest != "" {
			r.read(e.symbol)
		}
	}
	d, err := numeric.Parse([]byte(strings.TrimSuffix(string(r.number), ".")))
	if err == nil {
		d, err = d.Fit(p.whole+p.shifted+r.afterDot, r.afterDot)
	}
	if err != nil || p.shifted == 0 {
		return d, err
	}
	factor, err := numeric.FromInt64(10).Pow(numeric.FromInt64(int64(-p.shifted)))
	return d.Mul(factor), err
}

func notForInput(s symbol) *sqlerr.Error {
	return sqlerr.New(sqlerr.FeatureNotSupported, `"%s" not supported for input`, s)
}

func (r *reader) read(s symbol) {
	switch s {
	case digit, zero, point:
		r.readPlace()
	case comma:
		if !r.has(fillMode) {
			r.rest = strings.TrimPrefix(r.rest, ",")
		}
	case minus, plus, eitherSign:
		if c := r.rest[0]; c == '-' && s != plus || c == '+' && s != minus {
			r.number[0], r.rest = c, r.rest[1:]
		} else {
			r.skipDecoration()
		}
	case ordinal:
		if !r.has(point) {
			r.skipDecoration()
			r.skipDecoration()
		}
	case currency:
		r.skipDecoration()
	case literal:
		r.skip()
	}
}

func (r *reader) skip() {
	_, size := utf8.DecodeRuneInString(r.rest)
	r.rest = r.rest[size:]
}

// skipDecoration passes over a character, unless it may be part of the number.
func (r *reader) skipDecoration() {
	if !r.at("0123456789.,+-") {
		r.skip()
	}
}

func (r *reader) at(chars string) bool {
	return r.rest != "" && strings.IndexByte(chars, r.rest[0]) >= 0
}

// takeSign reads a sign, if none has been read.
func (r *reader) takeSign() {
	switch {
	case r.number[0] != ' ':
	case r.at("+-"):
		r.number[0], r.rest = r.rest[0], r.rest[1:]
	case r.at("<") && r.has(brackets):
		r.number[0], r.rest = '-', r.rest[1:]
	}
}

func (r *reader) readPlace() {
	r.rest = strings.TrimPrefix(r.rest, " ")
	if r.digits == 0 && !r.seenPoint {
		r.takeSign()
	}
	switch isDigit := r.at("0123456789"); {
	case isDigit && r.seenPoint && r.afterDot == r.fraction:
		r.skip()
		return
	case isDigit:
		if r.digits++; r.seenPoint {
			r.afterDot++
		}
	case r.at(".") && r.has(point) && !r.seenPoint:
		r.seenPoint = true
	default:
		if r.number[0] == ' ' && r.digits > 0 && r.at("+-") && r.has(minus, plus, eitherSign) {
			r.number[0] = r.rest[0]
		}
		r.rest = r.rest[min(1, len(r.rest)):]
		return
	}
	r.number, r.rest = append(r.number, r.rest[0]), r.rest[1:]
	if r.has(anchored) && r.digits > 0 {
		r.takeSign()
	}
}
