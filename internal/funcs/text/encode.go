package text

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func registerEncodings(r *funcs.Registry) {
	r.Func("encode", funcs.Args{bytea, text}, text, funcs.Append2(encode))
	r.Func("decode", funcs.Args{text, text}, bytea, funcs.Append2(decode))
	r.Func("convert_from", funcs.Args{bytea, types.Name}, text, funcs.Append2(convertFrom)).Is(funcs.Zoned)
	r.Func("convert_to", funcs.Args{text, types.Name}, bytea, funcs.Append2(convertTo)).Is(funcs.Zoned)
}

func unknownFormat(name string) error {
	return sqlerr.New(sqlerr.InvalidParameterValue, "unrecognized encoding: %q", name).
		WithHint("The encodings are base64, escape and hex.")
}

func encode(_ *funcs.Call, dst, data []byte, format string) ([]byte, error) {
	switch strings.ToLower(format) {
	case "hex":
		if err := checkSize(2 * int64(len(data))); err != nil {
			return nil, err
		}
		return hex.AppendEncode(dst, data), nil
	case "base64":
		const line = 57 // bytes that make 76 characters
		for ; len(data) >= line; data = data[line:] {
			dst = append(base64.StdEncoding.AppendEncode(dst, data[:line]), '\n')
		}
		return base64.StdEncoding.AppendEncode(dst, data), nil
	case "escape":
		return appendEscaped(dst, data)
	}
	return nil, unknownFormat(format)
}

func appendEscaped(dst, data []byte) ([]byte, error) {
	for _, b := range data {
		switch {
		case b == 0 || b >= utf8.RuneSelf:
			dst = append(dst, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
		case b == '\\':
			dst = append(dst, b, b)
		default:
			dst = append(dst, b)
		}
		if err := checkSize(int64(len(dst))); err != nil {
			return nil, err
		}
	}
	return dst, nil
}

func decode(c *funcs.Call, dst, s []byte, format string) ([]byte, error) {
	switch strings.ToLower(format) {
	case "hex":
		return types.AppendFromHex(dst, s)
	case "escape":
		return types.AppendFromEscapes(dst, s)
	case "base64":
		c.Buf = c.Buf[:0]
		for word := range bytes.FieldsSeq(s) {
			c.Buf = append(c.Buf, word...)
		}
		dst, err := base64.StdEncoding.AppendDecode(dst, c.Buf)
		if at, ok := errors.AsType[base64.CorruptInputError](err); ok {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid base64 sequence").
				WithDetail("The fault is at symbol %d.", at+1).WithHint("Input data is missing padding, is truncated, or is otherwise corrupted.")
		}
		return dst, err
	}
	return nil, unknownFormat(format)
}

var otherEncodings = regexp.MustCompile(`(?i)^(latin|iso|win|euc|koi|sjis|shift|big5|gb|uhc|johab|mule)`)

// isLatin1 tells the two character sets that can be converted apart.
func isLatin1(name string) (bool, error) {
	is := func(other string) bool { return strings.EqualFold(name, other) }
	switch {
	case is("utf8") || is("utf-8") || is("unicode") || is("sql_ascii"):
		return false, nil
	case is("latin1") || is("iso-8859-1") || is("iso_8859_1") || is("iso88591"):
		return true, nil
	}
	if !otherEncodings.MatchString(name) {
		return false, sqlerr.New(sqlerr.InvalidParameterValue, "invalid encoding name %q", name)
	}
	return false, sqlerr.Unsupported(`the encoding "`+name+`"`, "UTF8 and LATIN1 can be converted.")
}

func convertFrom(_ *funcs.Call, dst, data []byte, charset string) ([]byte, error) {
	latin1, err := isLatin1(charset)
	switch {
	case err != nil:
		return nil, err
	case latin1:
		for _, b := range data {
			dst = utf8.AppendRune(dst, rune(b))
		}
	default:
		dst = append(dst, data...)
	}
	return dst, types.CheckText(dst)
}

func convertTo(_ *funcs.Call, dst []byte, s, charset string) ([]byte, error) {
	if latin1, err := isLatin1(charset); !latin1 {
		return append(dst, s...), err
	}
	for _, c := range s {
		if c > 0xff {
			return nil, sqlerr.New(sqlerr.UntranslatableCharacter, `character %q has no equivalent in encoding "LATIN1"`, c)
		}
		dst = append(dst, byte(c))
	}
	return dst, nil
}
