// Package format turns bytes into rows and rows into bytes, in the text, csv and
// binary formats of PostgreSQL's COPY, and as JSON objects. It follows the
// options that it is given and guesses nothing. It is not API.
package format

import (
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
)

// Kind names a format.
type Kind uint8

// The formats. JSON is an object for each row, whose members are found by name.
const (
	Text Kind = iota
	CSV
	Binary
	JSON
)

// Header says whether the first line names the columns.
type Header uint8

// The choices of header. With HeaderMatch, a decoder checks the names.
const (
	NoHeader Header = iota
	HeaderLine
	HeaderMatch
)

// Options describe a format. Start from Defaults or CopyOptions.
type Options struct {
	Kind                     Kind
	Header                   Header
	Delimiter, Quote, Escape byte
	Null                     string
	// Columns is empty, or has an entry for each field.
	Columns []Column
	// Time gives the zone of times that are read or written, and the meaning of 'now'.
	Time datetime.Context

	// The rest concerns decoders alone.

	// Name says in errors what is being read, such as "COPY trades".
	Name string
	// LinesBefore is the number of lines that came before the input.
	LinesBefore int64
	// Keep lists the fields to deliver; nil is all. The others are not checked.
	Keep []int
	// Loose reads CSV as people save it, and not as COPY does: rows with nothing
	// in them and empty fields past the last are skipped, LF and CRLF may mix,
	// only a field's first character opens quotes, and \. is data.
	Loose bool
	// Trim, with Loose, drops the spaces around fields.
	Trim bool
	// Layout is that of JSON.
	Layout Layout
	// Stranger, if set, gives the error for a JSON member that has no column.
	Stranger func(name string) error
	// Recode, if set, is given text that is not UTF-8, and may return it as UTF-8.
	Recode func(text []byte) ([]byte, bool)
	// Reject, if set, is given each row that does not decode, and decoding goes on.
	Reject func(BadRow)
	// Unfinished says that the input may end in the middle of a row, which is left unread.
	Unfinished bool
	// Stretches has Next deliver each block whole, even one with no rows, so that
	// Position is always where the rows end.
	Stretches bool
	// Unparsed, with Stretches, only cuts the input: see Text.
	Unparsed bool
	// ReadAhead fills several buffers before delivering the first, and parses
	// them in parallel. It does not suit a slow feed.
	ReadAhead bool
	// Background reads and parses on other goroutines, at any speed of feed. They
	// end when their Read returns, so the reader must allow Close during a Read.
	Background bool
}

// Column holds the options of one field.
type Column struct {
	ForceQuote, ForceNull, ForceNotNull bool
	// Member is the field's name in JSON, if that is not its own. A member's name may
	// also differ from it in case, and have spaces for underscores.
	Member string
	// Parse, if set, stands in for types.Parse. A decoder may skip it for a value
	// written as PostgreSQL or ISO 8601 would, unless AlwaysParse is set. It is
	// called on several goroutines at once.
	Parse       func(buf, text []byte) (types.Value, error)
	AlwaysParse bool
}

// BadRow is a row that does not decode.
type BadRow struct {
	Line int64
	// Text is the row as it came, which need not be UTF-8. It is good during the call.
	Text []byte
	Err  *sqlerr.Error
}

// Defaults returns the options of a format of which nothing more is said.
func Defaults(k Kind) Options {
	if k == CSV {
		return Options{Kind: k, Delimiter: ',', Quote: '"', Escape: '"'}
	}
	if k == JSON {
		return Options{Kind: k}
	}
	return Options{Kind: k, Delimiter: '\t', Null: `\N`}
}

func (o *Options) column(i int) Column {
	if len(o.Columns) == 0 {
		return Column{}
	}
	return o.Columns[i]
}
