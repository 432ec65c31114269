package types

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/types/jsonpath"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// maxNameSize is the most bytes in a value of type name.
const maxNameSize = 63

var errRecordInput = sqlerr.New(sqlerr.FeatureNotSupported, "input of anonymous composite types is not implemented").
	WithHint("Build the record from its fields, with ROW(...).")

// Parse reads the text form of a value of t, and applies t's modifier. A nil
// zone is UTC. The result may use buf, which must not hold text, and may alias text.
func Parse(buf []byte, t Type, text []byte, zone *time.Location) (Value, error) {
	return ParseIn(buf, t, text, datetime.Context{Zone: datetime.FromLocation(zone)})
}

// ParseIn is Parse for a caller that may know the time, which gives a meaning
// to 'now' and 'today'.
func ParseIn(buf []byte, t Type, text []byte, c datetime.Context) (Value, error) {
	var v Value
	var err error
	switch {
	case t.Array:
		v.Bytes, err = parseArray(buf[:0], t.Elem(), text, c)
	case t.IsBytes():
		v.Bytes, err = parseBytes(buf[:0], t, text)
	default:
		v.Word, err = parseWord(t, text, c)
	}
	if err != nil {
		// Text that is not UTF-8 is reported as that, and so is never quoted.
		if encodingErr := CheckText(text); encodingErr != nil {
			err = encodingErr
		}
		return Value{}, err
	}
	if t.Mod == 0 || t.Array {
		return v, nil
	}
	return Fit(buf, t, v, false)
}

func parseWord(t Type, text []byte, c datetime.Context) (int64, error) {
	switch t.Kind {
	case KindBool:
		return parseBool(text)
	case KindInt2, KindInt4, KindInt8:
		return parseInteger(t, text)
	case KindFloat4, KindFloat8:
		f, err := parseFloat(t, text)
		return FloatValue(f).Word, err
	case KindDate:
		return datetime.ParseDate(text, c)
	case KindTime:
		return datetime.ParseTime(text, c)
	case KindTimestamp:
		return datetime.ParseTimestamp(text, c)
	case KindTimestampTZ:
		return datetime.ParseTimestampTZ(text, c)
	case KindVoid:
		return 0, nil
	}
	return parseOID(t, text)
}

func parseBytes(dst []byte, t Type, text []byte) ([]byte, error) {
	switch t.Kind {
	case KindNumeric:
		d, err := numeric.Parse(text)
		return d.Append(dst), err
	case KindInterval:
		iv, err := datetime.ParseInterval(text, t.IntervalFields())
		return iv.Encode(dst), err
	case KindUUID:
		return parseUUID(dst, text)
	case KindInt2Vector, KindOIDVector:
		return parseVector(dst, t.Elem(), text)
	case KindRecord:
		return nil, errRecordInput
	}
	if err := CheckText(text); err != nil {
		return nil, err
	}
	switch t.Kind {
	case KindBytea:
		return parseBytea(dst, text)
	case KindJSON:
		return text, jsonb.Validate(text)
	case KindJSONB:
		return jsonb.Parse(dst, text)
	case KindJSONPath:
		path, err := jsonpath.Parse(string(text))
		if err != nil {
			return nil, err
		}
		return append(dst, path.String()...), nil
	case KindName:
		return ClipName(text), nil
	case KindByte:
		return parseByte(dst, text), nil
	}
	return text, nil
}

func invalidSyntax(t Type, text []byte) error {
	return sqlerr.New(sqlerr.InvalidTextRepresentation, `invalid input syntax for type %s: "%s"`, t.Base(), text)
}

// CheckText returns an error unless text is UTF-8 without a zero byte.
func CheckText(text []byte) error {
	if utf8.Valid(text) && bytes.IndexByte(text, 0) < 0 {
		return nil
	}
	for {
		r, size := utf8.DecodeRune(text)
		if r == 0 || r == utf8.RuneError && size == 1 {
			return sqlerr.New(sqlerr.CharacterNotInRepertoire, `invalid byte sequence for encoding "UTF8": %s`,
				fmt.Sprintf("% #x", text[:min(announcedSize(text[0]), len(text))]))
		}
		text = text[size:]
	}
}

// announcedSize returns the length of a UTF-8 sequence that starts with c.
func announcedSize(c byte) int {
	switch {
	case c&0xe0 == 0xc0:
		return 2
	case c&0xf0 == 0xe0:
		return 3
	case c&0xf8 == 0xf0:
		return 4
	}
	return 1
}

// ClipName returns as many of text's characters as a value of type name holds.
func ClipName(text []byte) []byte {
	if len(text) <= maxNameSize {
		return text
	}
	end := maxNameSize
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

func isSpace(c byte) bool { return c == ' ' || c-'\t' <= '\r'-'\t' }

func skipSpace(s []byte) []byte {
	for len(s) > 0 && isSpace(s[0]) {
		s = s[1:]
	}
	return s
}

func trimSpace(s []byte) []byte {
	for len(s) > 0 && isSpace(s[len(s)-1]) {
		s = s[:len(s)-1]
	}
	return skipSpace(s)
}

func parseBool(text []byte) (int64, error) {
	s := trimSpace(text)
	// A word may be cut short, as long as it stays clear which is meant.
	begins := func(word string, least int) bool {
		return len(s) >= least && len(s) <= len(word) && strings.EqualFold(string(s), word[:len(s)])
	}
	switch {
	case begins("true", 1), begins("1", 1), begins("yes", 1), begins("on", 2):
		return 1, nil
	case begins("false", 1), begins("0", 1), begins("no", 1), begins("off", 2):
		return 0, nil
	}
	return 0, invalidSyntax(Bool, text)
}

// parseUUID reads 32 hexadecimal digits, perhaps in braces, and with a hyphen
// after any group of four.
func parseUUID(dst, text []byte) ([]byte, error) {
	s := text
	if len(s) > 1 && s[0] == '{' && s[len(s)-1] == '}' {
		s = s[1 : len(s)-1]
	}
	for group := range 8 {
		if group > 0 && len(s) > 0 && s[0] == '-' {
			s = s[1:]
		}
		var err error
		if dst, err = hex.AppendDecode(dst, s[:min(4, len(s))]); err != nil || len(s) < 4 {
			return nil, invalidSyntax(UUID, text)
		}
		s = s[4:]
	}
	if len(s) > 0 {
		return nil, invalidSyntax(UUID, text)
	}
	return dst, nil
}

func parseBytea(dst, text []byte) ([]byte, error) {
	if digits, ok := bytes.CutPrefix(text, []byte(`\x`)); ok {
		return AppendFromHex(dst, digits)
	}
	return AppendFromEscapes(dst, text)
}

// AppendFromHex appends the bytes that pairs of hexadecimal digits stand for.
// White space may separate the pairs.
func AppendFromHex(dst, text []byte) ([]byte, error) {
	for text = skipSpace(text); len(text) > 0; text = skipSpace(text[2:]) {
		var b byte
		for i := range 2 {
			if i == len(text) {
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			digit := strings.IndexByte("0123456789abcdef", text[i]|0x20)
			if digit < 0 || text[i] < '0' {
				r, _ := utf8.DecodeRune(text[i:])
				return nil, sqlerr.New(sqlerr.InvalidParameterValue, `invalid hexadecimal digit: "%c"`, r)
			}
			b = b<<4 | byte(digit)
		}
		dst = append(dst, b)
	}
	return dst, nil
}

// AppendFromEscapes appends the bytes of text in bytea's escape format, where a
// backslash comes before another, or before three octal digits.
func AppendFromEscapes(dst, text []byte) ([]byte, error) {
	for len(text) > 0 {
		switch b, octal := octalEscape(text); {
		case octal:
			dst, text = append(dst, b), text[4:]
		case text[0] != '\\':
			dst, text = append(dst, text[0]), text[1:]
		case len(text) > 1 && text[1] == '\\':
			dst, text = append(dst, '\\'), text[2:]
		default:
			return nil, sqlerr.New(sqlerr.InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
	}
	return dst, nil
}

func octalEscape(s []byte) (b byte, ok bool) {
	if len(s) < 4 || s[0] != '\\' || s[1]-'0' > 3 || s[2]-'0' > 7 || s[3]-'0' > 7 {
		return 0, false
	}
	return (s[1]-'0')<<6 | (s[2]-'0')<<3 | (s[3] - '0'), true
}

// parseByte reads a "char". The zero byte is held as no bytes, like empty text.
func parseByte(dst, text []byte) []byte {
	b, octal := octalEscape(text)
	switch {
	case !octal || len(text) > 4:
		return text[:min(len(text), 1)]
	case b == 0:
		return dst
	}
	return append(dst, b)
}
