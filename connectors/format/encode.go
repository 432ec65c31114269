package format

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// The control characters that the text format writes as a backslash and a letter.
const (
	controls       = "\b\f\n\r\t\v"
	controlLetters = "bfnrtv"
)

// Encoder writes rows in one format.
type Encoder struct {
	fields []types.Field
	o      Options
	zone   *time.Location
	text   []byte
	row    []types.Value
}

// NewEncoder returns an encoder of rows that have the given fields.
func NewEncoder(fields []types.Field, o Options) *Encoder {
	return &Encoder{fields: fields, o: o, zone: o.Time.Zone.Location()}
}

// AppendHeader appends what comes before the rows, if anything does.
func (e *Encoder) AppendHeader(dst []byte) []byte {
	switch {
	case e.o.Kind == Binary:
		return append(append(dst, signature...), make([]byte, binaryHeaderSize-len(signature))...)
	case e.o.Kind == JSON || e.o.Header == NoHeader:
		return dst
	}
	for k, f := range e.fields {
		if k > 0 {
			dst = append(dst, e.o.Delimiter)
		}
		dst = e.appendField(dst, []byte(f.Name), false)
	}
	return append(dst, '\n')
}

// AppendRow appends row i of c.
func (e *Encoder) AppendRow(dst []byte, c *vec.Chunk, i int) []byte {
	e.row = c.Row(e.row[:0], i)
	switch e.o.Kind {
	case Binary:
		return e.appendBinary(dst)
	case JSON:
		return e.appendJSON(dst)
	}
	for k, v := range e.row {
		if k > 0 {
			dst = append(dst, e.o.Delimiter)
		}
		if v.Null {
			dst = append(dst, e.o.Null...)
			continue
		}
		e.text = types.AppendText(e.text[:0], e.fields[k].Type, v, e.zone)
		dst = e.appendField(dst, e.text, e.o.column(k).ForceQuote)
	}
	return append(dst, '\n')
}

// AppendTrailer appends what comes after the rows, if anything does.
func (e *Encoder) AppendTrailer(dst []byte) []byte {
	if e.o.Kind == Binary {
		return binary.BigEndian.AppendUint16(dst, binaryTrailer)
	}
	return dst
}

func (e *Encoder) appendBinary(dst []byte) []byte {
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(e.row)))
	for k, v := range e.row {
		dst = binary.BigEndian.AppendUint32(dst, binaryNull)
		if start := len(dst); !v.Null {
			dst = types.AppendBinary(dst, e.fields[k].Type, v)
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst
}

func (e *Encoder) appendJSON(dst []byte) []byte {
	start := len(dst)
	dst = types.AppendJSONObject(dst, e.fields, e.row, e.zone)
	// A json value keeps the line breaks that it was written with.
	for i, b := range dst[start:] {
		if isLineBreak(b) {
			dst[start+i] = ' '
		}
	}
	return append(dst, '\n')
}

func (e *Encoder) appendField(dst, text []byte, forceQuote bool) []byte {
	switch {
	case e.o.Kind == Text:
		return e.appendEscaped(dst, text)
	case !forceQuote && !e.needsQuotes(text):
		return append(dst, text...)
	}
	dst = append(dst, e.o.Quote)
	for _, b := range text {
		if b == e.o.Quote || b == e.o.Escape {
			dst = append(dst, e.o.Escape)
		}
		dst = append(dst, b)
	}
	return append(dst, e.o.Quote)
}

func (e *Encoder) needsQuotes(text []byte) bool {
	for _, b := range text {
		if b == e.o.Delimiter || b == e.o.Quote || isLineBreak(b) {
			return true
		}
	}
	return string(text) == e.o.Null || len(e.fields) == 1 && string(text) == endMarker
}

func (e *Encoder) appendEscaped(dst, text []byte) []byte {
	for _, b := range text {
		switch {
		case b >= '\b' && b <= '\r':
			dst = append(dst, '\\', controlLetters[strings.IndexByte(controls, b)])
		case b == '\\' || b == e.o.Delimiter:
			dst = append(dst, '\\', b)
		default:
			dst = append(dst, b)
		}
	}
	return dst
}
