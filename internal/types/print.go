package types

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/types/numeric"
)

// maxTextSize bounds the text of an element or a field, whose quotes double at
// each level of nesting. Past it, AppendText panics with errTextSize.
const maxTextSize = 128 << 20

var errTextSize = sqlerr.New(sqlerr.ProgramLimitExceeded, "the text of a value exceeds the limit of 128 MiB")

// AppendText appends the text form of v, which must not be null. A nil zone is
// UTC. The reg kinds print as numbers, since their names are the catalog's.
func AppendText(dst []byte, t Type, v Value, zone *time.Location) []byte {
	if t.Array {
		return appendArrayText(dst, t.Elem(), v.Bytes, zone)
	}
	switch t.Kind {
	case KindBool:
		return append(dst, "ft"[v.Word&1])
	case KindFloat4:
		return appendFloat(dst, v.Float(), 32)
	case KindFloat8:
		return appendFloat(dst, v.Float(), 64)
	case KindNumeric:
		return numeric.Decode(v.Bytes).AppendText(dst)
	case KindBytea:
		return hex.AppendEncode(append(dst, `\x`...), v.Bytes)
	case KindDate:
		return datetime.AppendDate(dst, v.Word)
	case KindTime:
		return datetime.AppendTime(dst, v.Word)
	case KindTimestamp:
		return datetime.AppendTimestamp(dst, v.Word)
	case KindTimestampTZ:
		return datetime.AppendTimestampTZ(dst, v.Word, datetime.FromLocation(zone))
	case KindInterval:
		return datetime.AppendInterval(dst, datetime.DecodeInterval(v.Bytes))
	case KindUUID:
		return appendUUID(dst, v.Bytes)
	case KindRecord:
		return appendRecordText(dst, v.Bytes, zone)
	case KindVoid:
		return dst
	case KindByte:
		return appendByte(dst, v.Bytes)
	case KindInt2Vector, KindOIDVector:
		return appendVectorText(dst, v.Bytes)
	}
	if t.IsBytes() {
		return append(dst, v.Bytes...)
	}
	return strconv.AppendInt(dst, v.Word, 10)
}

func appendUUID(dst, uuid []byte) []byte {
	dst = hex.AppendEncode(dst, uuid[:4])
	for _, group := range [...][]byte{uuid[4:6], uuid[6:8], uuid[8:10], uuid[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}

func appendByte(dst, b []byte) []byte {
	if len(b) > 0 && b[0] >= utf8.RuneSelf {
		return strconv.AppendUint(append(dst, '\\'), uint64(b[0]), 8)
	}
	return append(dst, b...)
}

func appendVectorText(dst, vector []byte) []byte {
	start := len(dst)
	for v := range Elements(OID, vector) {
		if len(dst) > start {
			dst = append(dst, ' ')
		}
		dst = strconv.AppendInt(dst, v.Word, 10)
	}
	return dst
}

func appendArrayText(dst []byte, elem Type, array []byte, zone *time.Location) []byte {
	if len(array) == 0 {
		return append(dst, "{}"...)
	}
	separator := byte('{')
	for v := range Elements(elem, array) {
		dst, separator = append(dst, separator), ','
		if v.Null {
			dst = append(dst, "NULL"...)
			continue
		}
		start := len(dst)
		dst = AppendText(dst, elem, v, zone)
		if needsQuotes(dst[start:], "{}") || isNullWord(dst[start:]) {
			dst = quoteFrom(dst, start, '\\')
		}
	}
	return append(dst, '}')
}

func appendRecordText(dst, record []byte, zone *time.Location) []byte {
	if len(record) == 0 {
		return append(dst, "()"...)
	}
	separator := byte('(')
	for t, v := range Fields(record) {
		if dst, separator = append(dst, separator), ','; v.Null {
			continue
		}
		start := len(dst)
		if dst = AppendText(dst, t, v, zone); needsQuotes(dst[start:], "()") {
			dst = quoteFrom(dst, start, '"')
		}
	}
	return append(dst, ')')
}

func isNullWord(text []byte) bool { return len(text) == 4 && bytes.EqualFold(text, []byte("NULL")) }

func needsQuotes(text []byte, brackets string) bool {
	for _, c := range text {
		if c == ',' || c == '"' || c == '\\' || c == brackets[0] || c == brackets[1] || isSpace(c) {
			return true
		}
	}
	return len(text) == 0
}

// quoteFrom puts dst[start:] in double quotes, in place. It doubles each
// backslash, and puts escape before each quote.
func quoteFrom(dst []byte, start int, escape byte) []byte {
	end := len(dst)
	added := 2 + bytes.Count(dst[start:], []byte(`"`)) + bytes.Count(dst[start:], []byte(`\`))
	if end-start+added > maxTextSize {
		panic(errTextSize)
	}
	dst = append(dst, make([]byte, added)...)
	to := len(dst) - 1
	put := func(c byte) { dst[to], to = c, to-1 }
	put('"')
	for from := end - 1; from >= start; from-- {
		c := dst[from]
		put(c)
		switch c {
		case '"':
			put(escape)
		case '\\':
			put(c)
		}
	}
	put('"')
	return dst
}
