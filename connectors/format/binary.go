package format

// The binary format, with all numbers big-endian:
//
//	header   | signature: 11 bytes | flags: 4 | length of the extension: 4 | extension |
//	tuple    | fields: 2 | and for each field: | length, or -1 for null: 4 | value |
//	trailer  | -1: 2 |

import (
	"bytes"
	"encoding/binary"

	"github.com/freshet-sql/freshet/internal/types"
)

const (
	signature        = "PGCOPY\n\xff\r\n\x00"
	binaryHeaderSize = len(signature) + 8
	binaryTrailer    = 0xffff
	binaryNull       = 0xffffffff
)

var (
	errSignature = badFormat("COPY file signature not recognized")
	errCutShort  = badFormat("unexpected EOF in COPY data")
	errFieldSize = badFormat("invalid field size")
)

// headerSize returns the length of the header that starts data.
func headerSize(data []byte) (int, error) {
	switch {
	case len(data) < len(signature):
		return 0, errCutShort
	case !bytes.HasPrefix(data, []byte(signature)):
		return 0, errSignature
	case len(data) < binaryHeaderSize:
		return 0, errCutShort
	case binary.BigEndian.Uint16(data[len(signature):]) != 0:
		return 0, badFormat("unrecognized critical flags in COPY file header")
	}
	extension := binary.BigEndian.Uint32(data[binaryHeaderSize-4:])
	if uint64(extension) > uint64(len(data)-binaryHeaderSize) {
		return 0, errCutShort
	}
	return binaryHeaderSize + int(extension), nil
}

// tupleSize returns the length of the tuple or trailer that starts data.
func tupleSize(data []byte) (int, error) {
	if len(data) < 2 {
		return 0, errCutShort
	}
	at := 2
	for range int16(binary.BigEndian.Uint16(data)) {
		if len(data) < at+4 {
			return 0, errCutShort
		}
		switch size := int(int32(binary.BigEndian.Uint32(data[at:]))); {
		case size < -1:
			return 0, errFieldSize
		case size > MaxLine:
			return 0, errLongLine
		default:
			at += 4 + max(size, 0)
		}
	}
	if at > len(data) {
		return 0, errCutShort
	}
	return at, nil
}

// wholeTuples returns the length of the whole tuples that start data. Data that is
// damaged counts as whole, for the parser to report.
func wholeTuples(data []byte, hasHeader bool) int {
	var end, size int
	var err error
	if hasHeader {
		size, err = headerSize(data)
	}
	for err == nil {
		end += size
		size, err = tupleSize(data[end:])
	}
	if err != errCutShort { //nolint:errorlint // never wrapped
		return len(data)
	}
	return end
}

func (b *block) parseTuples() {
	rest := b.data
	if b.first && b.readErr == nil {
		size, err := headerSize(rest)
		if len(rest) < len(signature) {
			err = errSignature
		}
		if err != nil {
			b.fail(fault{err: err})
			return
		}
		rest = rest[size:]
	} else if b.first {
		return
	}
	for len(rest) > 0 && b.fault == nil {
		rest = b.parseTuple(rest)
	}
}

// parseTuple parses the tuple that starts data, and returns what follows it.
func (b *block) parseTuple(data []byte) []byte {
	if len(data) >= 2 {
		switch n := binary.BigEndian.Uint16(data); {
		case n == binaryTrailer && len(data) > 2:
			b.fail(fault{err: badFormat("received copy data after EOF marker")})
			return nil
		case n == binaryTrailer:
			b.last = true
			return nil
		case int(n) != len(b.columns):
			b.fail(fault{err: badFormat("row field count is %d, expected %d", int16(n), len(b.columns))})
			return nil
		}
	}
	size, err := tupleSize(data)
	if err != nil {
		b.fail(fault{err: err})
		return nil
	}
	if c, err := b.storeTuple(data[2:size]); err != nil {
		b.refuse(fault{err: err, row: data[:size], column: c}, 1)
	} else {
		b.rows.N++
	}
	return data[size:]
}

// storeTuple parses the fields of a whole tuple, and returns the one that fails.
func (b *block) storeTuple(data []byte) (*column, error) {
	for i := range b.columns {
		c, size := &b.columns[i], binary.BigEndian.Uint32(data)
		v, value := types.Null, data[4:4]
		if size != binaryNull {
			value = data[4 : 4+size]
		}
		if data = data[4+len(value):]; c.out == nil {
			continue
		}
		if size != binaryNull {
			var err error
			if v, err = types.ParseBinary(b.held, c.Type, value); err != nil {
				return c, err
			}
		}
		c.set(b.rows.N, v)
	}
	return nil, nil
}
