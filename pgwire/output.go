package pgwire

import (
	"encoding/binary"
	"math"
	"net"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/freshet-sql/freshet/internal/funcs"
	fn "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// flushAt bounds buffered output, so a slow reader holds its statement back.
	flushAt = 64 << 10
	// maxRow is the largest message that PostgreSQL's clients take.
	maxRow     = 1<<30 - 1
	nullLength = math.MaxUint32
)

// output buffers whole messages for a client. Once a write has failed it drops
// everything, so callers check err only where they would stop early.
type output struct {
	socket net.Conn
	buf    []byte
	err    error
	gone   func()
}

func (out *output) send(msg pgproto3.BackendMessage) {
	buf, err := msg.Encode(out.buf)
	if err != nil {
		panic(err) // The limits on columns and parameters are within the protocol's.
	}
	out.keep(buf)
}

// keep takes buf, which is the buffer with further whole messages.
func (out *output) keep(buf []byte) {
	if out.buf = buf; len(buf) >= flushAt {
		out.flush()
	}
}

func (out *output) flush() {
	if len(out.buf) > 0 && out.err == nil {
		if _, err := out.socket.Write(out.buf); err != nil {
			out.err = errGone
			out.gone()
		}
	}
	if out.buf = out.buf[:0]; cap(out.buf) > keptBuffer {
		out.buf = nil
	}
}

// sendRows sends a DataRow for each row. formats has a code for each column.
func (out *output) sendRows(rows *vec.Chunk, columns []types.Field, formats []int16, env *funcs.Env) error {
	for i := 0; i < rows.N && out.err == nil; i++ {
		buf := append(out.buf, 'D', 0, 0, 0, 0)
		start := len(buf) - lengthSize
		buf = binary.BigEndian.AppendUint16(buf, uint16(len(columns)))
		for j := range columns {
			buf = appendValue(buf, columns[j].Type, rows.Cols[j].Value(i), formats[j], env)
			if len(buf)-start > maxRow {
				return sqlerr.New(sqlerr.ProgramLimitExceeded, "a row exceeds the limit of 1 GiB")
			}
		}
		binary.BigEndian.PutUint32(buf[start:], uint32(len(buf)-start))
		out.keep(buf)
	}
	return out.err
}

func appendValue(buf []byte, t types.Type, v types.Value, format int16, env *funcs.Env) []byte {
	buf = binary.BigEndian.AppendUint32(buf, nullLength)
	if v.Null {
		return buf
	}
	start := len(buf)
	if format == pgproto3.BinaryFormat {
		buf = types.AppendBinary(buf, t, v)
	} else {
		buf = fn.AppendText(buf, t, v, env)
	}
	binary.BigEndian.PutUint32(buf[start-lengthSize:], uint32(len(buf)-start))
	return buf
}

// sendDescription describes a result. Without formats, all columns are text.
func (out *output) sendDescription(columns []types.Field, formats []int16) {
	if columns == nil {
		out.send(&pgproto3.NoData{})
		return
	}
	fields := make([]pgproto3.FieldDescription, len(columns))
	for i, c := range columns {
		fields[i] = pgproto3.FieldDescription{
			Name: []byte(printable(c.Name)), DataTypeOID: c.Type.OID(), DataTypeSize: c.Type.Size(), TypeModifier: c.Type.Modifier(),
			TableOID: c.Origin.Relation, TableAttributeNumber: c.Origin.Column,
		}
		if formats != nil {
			fields[i].Format = formats[i]
		}
	}
	out.send(&pgproto3.RowDescription{Fields: fields})
}

// sendError sends e at once. text is the SQL that its position counts in.
func (out *output) sendError(severity string, e *sqlerr.Error, text string) {
	msg := report(severity, e.Code, e.Message, e.Detail, e.Hint)
	msg.Where = printable(e.Where)
	if e.Position > 0 && e.Position <= len(text)+1 {
		msg.Position = int32(utf8.RuneCountInString(text[:e.Position-1]) + 1)
	}
	out.send(msg)
	out.flush()
}

func (out *output) sendNotice(n sqlerr.Notice) {
	severity, code := "NOTICE", sqlerr.SuccessfulCompletion
	if n.Warning {
		severity, code = "WARNING", sqlerr.Warning
	}
	if n.Code != "" {
		code = n.Code
	}
	out.send((*pgproto3.NoticeResponse)(report(severity, code, n.Message, n.Detail, n.Hint)))
	out.flush()
}

func report(severity string, code sqlerr.Code, message, detail, hint string) *pgproto3.ErrorResponse {
	return &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(code),
		Message: printable(message), Detail: printable(detail), Hint: printable(hint),
	}
}

// printable makes text that may quote bad input fit for a field: a zero byte
// would end it early, and clients fail on broken UTF-8.
func printable(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
