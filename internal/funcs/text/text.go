// Package text holds the functions of text, bytea and uuid values. Positions in
// text count characters, and letter case follows Unicode whatever the locale.
// Matching against patterns is in package pattern.
package text

import (
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The types that nearly every signature here names.
var (
	text    = types.Text
	bytea   = types.Bytea
	integer = types.Int4
)

// Register adds the family's functions and operators.
func Register(r *funcs.Registry) {
	registerSlicing(r, text, characters)
	registerSlicing(r, bytea, octets)
	registerParts(r)
	registerEditing(r)
	registerCharacters(r)
	registerFormatting(r)
	registerQuoting(r)
	registerBinary(r)
	registerEncodings(r)
}

// checkSize fails before a value of more bytes than a vector takes is built.
func checkSize(size int64) error {
	if size > vec.MaxValueSize {
		return vec.ErrValueSize
	}
	return nil
}

// unit is what positions count: characters, or else bytes.
type unit bool

const (
	characters unit = true
	octets     unit = false
)

func (u unit) length(s string) int64 {
	if u == octets {
		return int64(len(s))
	}
	return int64(utf8.RuneCountInString(s))
}

// cut splits s after its first n units, or after as many as there are.
func (u unit) cut(s string, n int64) (head, tail string) {
	if u == octets || n <= 0 || n >= int64(len(s)) {
		n = min(max(n, 0), int64(len(s)))
		return s[:n], s[n:]
	}
	for i := range s {
		if n == 0 {
			return s[:i], s[i:]
		}
		n--
	}
	return s, ""
}
