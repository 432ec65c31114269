package types

import (
	"bytes"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// The errors for arrays that PostgreSQL has and Freshet does not.
var (
	ErrDimensions = sqlerr.Unsupported("an array of more than one dimension", "Use a flat array, or jsonb.")
	ErrLowerBound = sqlerr.Unsupported("an array whose first subscript is not 1", "Leave out the bounds.")
)

// arrayScanner splits the text of an array into the texts of its elements.
type arrayScanner struct {
	text    []byte // what an error quotes
	rest    []byte
	escaped []byte // the last element, if it had a backslash
}

func parseArray(dst []byte, elem Type, text []byte, c datetime.Context) ([]byte, error) {
	s := arrayScanner{text: text, rest: skipSpace(text)}
	declared, err := s.open()
	if err != nil {
		return nil, err
	}
	// A fault in the array's own syntax is reported before one in an element.
	var elementErr error
	count := 0
	for more := !s.take('}'); more; count++ {
		item, null, err := s.element()
		if err != nil {
			return nil, err
		}
		v := Null
		if !null && elementErr == nil {
			v, elementErr = ParseIn(spare(dst), elem, item, c)
		}
		dst = AppendArray(dst, elem, v)
		if more = s.take(','); !more && !s.take('}') {
			return nil, s.unexpected()
		}
	}
	switch {
	case len(s.rest) > 0:
		return nil, s.malformed("Junk after closing right brace.")
	case declared > 0 && declared != int64(count):
		s.text = text
		return nil, s.malformed("Specified array dimensions do not match array contents.")
	}
	return dst, elementErr
}

func (s *arrayScanner) malformed(detail string) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `malformed array literal: "%s"`, s.text).WithDetail("%s", detail)
}

func (s *arrayScanner) unexpected() error {
	switch {
	case len(s.rest) == 0:
		return s.malformed("Unexpected end of input.")
	case bytes.ContainsAny(s.rest[:1], `{},\`):
		return s.malformed(`Unexpected "` + string(s.rest[:1]) + `" character.`)
	}
	return s.malformed("Unexpected array element.")
}

// take skips c and the white space after it, if c comes next.
func (s *arrayScanner) take(c byte) bool {
	if len(s.rest) == 0 || s.rest[0] != c {
		return false
	}
	s.rest = skipSpace(s.rest[1:])
	return true
}

// open reads up to the first element. It returns the length that bounds such as
// [1:3]= declare, or 0 if there are none.
func (s *arrayScanner) open() (declared int64, err error) {
	if s.take('[') {
		if declared, err = s.bounds(); err != nil {
			return 0, err
		}
	}
	braces := s.rest
	if !s.take('{') {
		return 0, s.malformed(`Array value must start with "{" or dimension information.`)
	}
	if s.text = braces; s.take('{') {
		return 0, ErrDimensions
	}
	return declared, nil
}

func (s *arrayScanner) bounds() (length int64, err error) {
	inside, after, closed := bytes.Cut(s.rest, []byte("]"))
	first, last, ranged := bytes.Cut(inside, []byte(":"))
	if !ranged {
		first, last = []byte("1"), inside
	}
	lower, lowerErr := scanInteger(first)
	upper, upperErr := scanInteger(last)
	switch s.rest = skipSpace(after); {
	case !closed || lowerErr != nil || upperErr != nil:
		return 0, s.malformed("Array dimensions are written as [lower:upper].")
	case upper < lower:
		return 0, sqlerr.New(sqlerr.ArraySubscriptError, "upper bound cannot be less than lower bound")
	case s.take('['):
		return 0, ErrDimensions
	case !s.take('='):
		return 0, s.malformed(`Missing "=" after array dimensions.`)
	case lower != 1:
		return 0, ErrLowerBound
	}
	return upper, nil
}

// element reads one element and the white space after it. The text is good
// until the next call.
func (s *arrayScanner) element() (text []byte, null bool, err error) {
	quoted := len(s.rest) > 0 && s.rest[0] == '"'
	if quoted {
		s.rest = s.rest[1:]
	}
	// Unquoted white space at the end, which is from kept up to i, is dropped.
	i, kept, escapes := 0, 0, false
	for ; i < len(s.rest); i++ {
		c := s.rest[i]
		if c == '"' || !quoted && (c == ',' || c == '{' || c == '}') {
			break
		}
		if c == '\\' {
			i, escapes = i+1, true
		}
		if quoted || !isSpace(c) {
			kept = i + 1
		}
	}
	if i >= len(s.rest) {
		return nil, false, s.malformed("Unexpected end of input.")
	}
	text, s.rest = s.rest[:kept], s.rest[i:]
	if quoted {
		s.take('"')
	} else if kept == 0 && s.rest[0] != '"' {
		return nil, false, s.unexpected()
	}
	if escapes {
		return s.unescape(text), false, nil
	}
	return text, !quoted && isNullWord(text), nil
}

func (s *arrayScanner) unescape(text []byte) []byte {
	s.escaped = s.escaped[:0]
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' {
			i++
		}
		s.escaped = append(s.escaped, text[i])
	}
	return s.escaped
}

// parseVector reads an int2vector or an oidvector: numbers between spaces.
func parseVector(dst []byte, elem Type, text []byte) ([]byte, error) {
	for number := range bytes.FieldsSeq(text) {
		word, err := parseWord(elem, number, datetime.Context{})
		if err != nil {
			return nil, err
		}
		dst = AppendArray(dst, elem, IntValue(word))
	}
	return dst, nil
}
