package file

import (
	"bufio"
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The values of the option format, other than auto.
const csvKind, jsonKind, parquetKind = "csv", "json", "parquet"

// linesKind is for a source's query, which is given each line or JSON value as it is.
const linesKind = "lines"

var (
	// jsonStart allows for a line or two of something else, which is then a bad row.
	jsonStart  = regexp.MustCompile(`^\s*(?:\[\s*\]\s*$|(?:\[\s*)?\{\s*\}|(?:.*\n){0,2}[\s\x1e]*(?:\[\s*)?\{\s*"[^"]*"\s*:)`)
	spreadJSON = regexp.MustCompile(`^\s*(?:\[\s*)?\{`)
	jsonName   = regexp.MustCompile(`(?i)\.(?:json|jsonl|ndjson)(?:\.gz)?$`)

	otherFormats = []struct{ name, magic, hint string }{
		{"a zip archive or a workbook", "PK\x03\x04", "Unpack it, or save the sheet as CSV."},
		{"a workbook", "\xd0\xcf\x11\xe0", "Save the sheet as CSV."},
		{"a file compressed with zstd", "\x28\xb5\x2f\xfd", "Unpack it, or compress it with gzip."},
		{"a file compressed with xz", "\xfd7zXZ", "Unpack it, or compress it with gzip."},
		{"a file compressed with bzip2", "BZh91AY", "Unpack it, or compress it with gzip."},
		{"the binary format of COPY", "PGCOPY\n", "Use COPY with FORMAT binary."},
	}
)

// kindOf returns the format of a file that starts with some text.
func kindOf(path string, text []byte) (string, error) {
	for _, other := range otherFormats {
		if bytes.HasPrefix(text, []byte(other.magic)) {
			return "", sqlerr.Unsupported("reading "+other.name, other.hint)
		}
	}
	// In Parquet, Thrift's code of a field follows the magic.
	if rest, ok := bytes.CutPrefix(text, []byte(parquet.Magic)); ok && len(rest) > 0 && rest[0] < ' ' && !strings.Contains("\t\r\n", string(rest[:1])) {
		return parquetKind, nil
	}
	if jsonStart.Match(text[:min(len(text), smallSample)]) || jsonName.MatchString(path) {
		return jsonKind, nil
	}
	return csvKind, nil
}

var (
	utf8Encoding = unicode.UTF8
	utf16Little  = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	utf16Big     = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)

	byteOrderMarks = []struct {
		mark     string
		encoding encoding.Encoding
	}{
		{"\xef\xbb\xbf", utf8Encoding},
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", utf16Little},
		{"\xfe\xff", utf16Big},
	}
	// postgresCodePage is how PostgreSQL names the encodings of Windows.
	postgresCodePage = regexp.MustCompile(`(?i)^win(\d+)$`)
)

func parseEncoding(o cql.Option) (encoding.Encoding, error) {
	e, err := htmlindex.Get(postgresCodePage.ReplaceAllString(o.Value, "windows-$1"))
	if err != nil {
		return nil, option.Invalid(o, "an encoding, such as 'utf-8' or 'windows-1252'")
	}
	return e, nil
}

// announcedEncoding takes any byte-order mark off r, and returns its encoding and its
// length. With no mark, the given encoding holds, or else UTF-16 shows by its zeros.
func announcedEncoding(r *bufio.Reader, given encoding.Encoding) (encoding.Encoding, int64) {
	for _, m := range byteOrderMarks {
		if startsWith(r, m.mark) {
			n, _ := r.Discard(len(m.mark))
			return m.encoding, int64(n)
		}
	}
	switch start, _ := r.Peek(2); {
	case given != nil || len(start) < 2 || start[0] != 0 && start[1] != 0:
		return given, 0
	case start[0] == 0:
		return utf16Big, 0
	}
	return utf16Little, 0
}

// notWestern matches what bytes of other alphabets become in Windows-1252: whole words
// of accented letters, undefined codes, or the parts of UTF-8 sequences.
var notWestern = regexp.MustCompile(`[^\x00-\x7f]{4}|(?:^|[^A-Za-z])[À-ÿ]{2,3}(?:$|[^A-Za-z])|\x{fffd}|[ÂÃ][^\x00-\x7f]|â€`)

// central matches what words of Windows-1250 become in Windows-1252. Polish and Slovak get
// signs among their letters, as in Ma³gorzata, and Czech and Croatian get accents where no
// Western language has them, as in Dvoøák and Petroviæ.
var central = regexp.MustCompile(`[A-Za-z][³¹¿¾¥£¯¼][a-zà-ÿœŸ]|[aeouyó]³|[£¯¼](?:ó|[aeu][a-z]{2})|[a-z]Ÿ|œ(?:[ælmpw]|ci)|` +
	`[øØèÈ][áíý]|[áí]ø|[bdmntv]ì[a-zš][a-zíýø]|È[aeiu][a-z]|[a-z]{2}iæ(?:$|[^a-z])`)

// western returns text of Windows-1252 as UTF-8, unless it seems to be something else.
func western(text []byte) ([]byte, bool) {
	decoded, err := charmap.Windows1252.NewDecoder().Bytes(text)
	return decoded, err == nil && !notWestern.Match(decoded) && !central.Match(decoded)
}

const someEncodings = "as in encoding => 'windows-1250' for Central European text, 'windows-1251' for Cyrillic or 'windows-1252' for Western."

// recoder returns how to read what is not UTF-8, in a file that names no encoding. It
// goes value by value, since the first accent may come long after the sample. In a
// sample that is plainly UTF-8, anything else is an error.
func recoder(s sample) (func([]byte) ([]byte, bool), error) {
	valid, invalid := 0, 0
	for text := s.text; len(text) > 0; {
		r, size := utf8.DecodeRune(text)
		if size > 1 {
			valid++
		} else if r == utf8.RuneError {
			invalid++
		}
		text = text[size:]
	}
	if valid > 0 && valid >= invalid {
		return nil, nil
	}
	if invalid > 0 {
		if _, ok := western(s.text); !ok {
			return nil, sqlerr.New(sqlerr.CharacterNotInRepertoire, "the file is not UTF-8 text").
				WithHint("Name its encoding, %s", someEncodings)
		}
	}
	return western, nil
}

// recoded returns a piece of a sample as the decoder will see it.
func recoded(text string, recode func([]byte) ([]byte, bool)) string {
	if recode != nil && !utf8.ValidString(text) {
		if decoded, ok := recode([]byte(text)); ok {
			return string(decoded)
		}
	}
	return text
}
