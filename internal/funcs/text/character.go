package text

import (
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

var (
	errUnicodeEscape = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode escape").
				WithHint(`Unicode escapes must be \XXXX, \+XXXXXX, \uXXXX, or \UXXXXXXXX.`)
	errSurrogate = sqlerr.New(sqlerr.SyntaxError, "invalid Unicode surrogate pair")
)

func registerCharacters(r *funcs.Registry) {
	r.Func("ascii", funcs.Args{text}, integer, funcs.Pure1(firstCode))
	r.Func("chr", funcs.Args{integer}, text, funcs.Append1(chr))
	r.Func("unistr", funcs.Args{text}, text, funcs.Append1(unistr))
	composed := types.TextValue("NFC")
	r.Func("normalize", funcs.Args{text, text}, text, funcs.Append2(normalize)).Defaults(composed)
	r.Func("is_normalized", funcs.Args{text, text}, types.Bool, funcs.Try2(isNormalized)).Defaults(composed)
}

func firstCode(s string) int64 {
	if s == "" {
		return 0
	}
	c, _ := utf8.DecodeRuneInString(s)
	return int64(c)
}

func chr(_ *funcs.Call, dst []byte, code int64) ([]byte, error) {
	switch {
	case code < 0:
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "character number must be positive")
	case code == 0:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "null character not permitted")
	case code > utf8.MaxRune:
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character too large for encoding: %d", code)
	case !utf8.ValidRune(rune(code)):
		return nil, sqlerr.New(sqlerr.ProgramLimitExceeded, "requested character not valid for encoding: %d", code)
	}
	return utf8.AppendRune(dst, rune(code)), nil
}

func unistr(_ *funcs.Call, dst []byte, s string) ([]byte, error) {
	for {
		before, after, found := strings.Cut(s, `\`)
		if dst = append(dst, before...); !found {
			return dst, nil
		}
		if strings.HasPrefix(after, `\`) {
			dst, s = append(dst, '\\'), after[1:]
			continue
		}
		c, rest, err := unicodeEscape(after)
		if err != nil {
			return nil, err
		}
		if utf16.IsSurrogate(c) {
			if c, rest, err = completePair(c, rest); err != nil {
				return nil, err
			}
		}
		dst, s = utf8.AppendRune(dst, c), rest
	}
}

// unicodeEscape reads what follows a backslash.
func unicodeEscape(s string) (c rune, rest string, err error) {
	digits := 4
	switch {
	case strings.HasPrefix(s, "u"):
		s = s[1:]
	case strings.HasPrefix(s, "+"):
		s, digits = s[1:], 6
	case strings.HasPrefix(s, "U"):
		s, digits = s[1:], 8
	}
	if len(s) < digits {
		return 0, "", errUnicodeEscape
	}
	code, err := strconv.ParseUint(s[:digits], 16, 32)
	if err != nil {
		return 0, "", errUnicodeEscape
	}
	if code == 0 || code > utf8.MaxRune {
		return 0, "", sqlerr.New(sqlerr.InvalidParameterValue, "invalid Unicode code point: %04X", code)
	}
	return rune(code), s[digits:], nil
}

func completePair(high rune, s string) (c rune, rest string, err error) {
	s, ok := strings.CutPrefix(s, `\`)
	if !ok {
		return 0, "", errSurrogate
	}
	low, rest, err := unicodeEscape(s)
	if c = utf16.DecodeRune(high, low); err != nil || c == utf8.RuneError {
		return 0, "", errSurrogate
	}
	return c, rest, nil
}

func normalForm(name string) (norm.Form, error) {
	switch strings.ToUpper(name) {
	case "NFC":
		return norm.NFC, nil
	case "NFD":
		return norm.NFD, nil
	case "NFKC":
		return norm.NFKC, nil
	case "NFKD":
		return norm.NFKD, nil
	}
	return norm.NFC, sqlerr.New(sqlerr.InvalidParameterValue, "invalid normalization form: %s", name)
}

func normalize(_ *funcs.Call, dst, s []byte, name string) ([]byte, error) {
	form, err := normalForm(name)
	return form.Append(dst, s...), err
}

func isNormalized(_ *funcs.Call, s []byte, name string) (bool, error) {
	form, err := normalForm(name)
	return form.IsNormal(s), err
}
