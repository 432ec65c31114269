package format

import (
	"bytes"
	"slices"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

var errEmptyMessage = badFormat("the message is empty")

// Messages gathers the rows of many small inputs, such as a broker's messages.
//
// A JSON message is an object, an array of objects, or objects one after another.
// A CSV message is records, below a header if the options say so.
type Messages struct {
	o     Options
	block *block
}

// NewMessages returns a gatherer of rows that have the given fields, in the JSON,
// CSV or text format.
func NewMessages(fields []types.Field, o Options) *Messages {
	o.Keep, o.Reject, o.Layout, o.Loose = everyField(fields), nil, Spread, o.Kind == CSV
	m := &Messages{o: o}
	m.block = newBlock(fields, &m.o)
	m.block.syntax, m.block.first = newSyntax(&o), true
	m.block.eol = '\n'
	return m
}

// Add appends the rows of one message and counts them. If any is bad it appends
// none, and returns a *sqlerr.Error. It keeps nothing of message.
func (m *Messages) Add(message []byte) (int, error) {
	if len(message) > MaxLine {
		return 0, sqlerr.New(sqlerr.ProgramLimitExceeded, "a message exceeds the limit of 64 MiB")
	}
	b, before := m.block, m.block.rows.N
	message = bytes.TrimPrefix(message, []byte("\ufeff"))
	b.data = append(slices.Grow(b.data[:0], len(message)+1+slack), message...)
	if !bytes.HasSuffix(message, []byte("\n")) {
		b.data = append(b.data, '\n')
	}
	bad := m.parse()
	if bad.err == nil {
		return b.rows.N - before, nil
	}
	b.clearNulls(before, min(b.rows.N+1, b.room))
	b.rows.N = before
	for i := range b.columns {
		c := &b.columns[i]
		n, _ := slices.BinarySearch(c.absent, int32(before))
		c.absent = c.absent[:n]
	}
	e := *sqlerr.From(bad.err)
	if bad.column != nil {
		e.Message = `column "` + bad.column.Name + `": ` + e.Message
	}
	return 0, &e
}

func (m *Messages) parse() (bad fault) {
	defer func() {
		if r := recover(); r != nil {
			bad = fault{err: sqlerr.Recovered(r)}
		}
	}()
	b := m.block
	at := jsonb.SkipSpace(b.data, 0)
	switch {
	case at == len(b.data):
		return fault{err: errEmptyMessage}
	case b.kind == JSON:
		return m.parseJSON(at)
	}
	b.makeRoom(b.mostRows() + 1)
	b.extra, b.gaps, b.fault = 0, b.gaps[:0], nil
	b.crlf = b.loose && bytes.HasSuffix(b.data, []byte("\r\n"))
	if b.parseLines(); b.fault != nil {
		return *b.fault
	}
	return fault{}
}

func (m *Messages) parseJSON(at int) (bad fault) {
	b, data := m.block, m.block.data
	array := data[at] == '['
	if array {
		bad.err, at = jsonb.Validate(data), at+1
	}
	for bad.err == nil {
		switch at = jsonb.SkipSpace(data, at); {
		case at == len(data):
			return bad
		case array && (data[at] == ',' || data[at] == ']'):
			at++
		default:
			at, bad = b.parseObject(data, at)
		}
	}
	return bad
}

// Rows returns the rows since the last Reset. They are good until the next Add.
func (m *Messages) Rows() *vec.Chunk {
	m.block.trim()
	return m.block.rows
}

// Absent returns, in order, the rows whose objects had no member for a column, and
// which hold a null in it.
func (m *Messages) Absent(column int) []int32 { return m.block.columns[column].absent }

// Reset drops the rows.
func (m *Messages) Reset() { m.block.clear(0) }
