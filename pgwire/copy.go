package pgwire

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// client is a connection as its session sees it.
type client struct{ *conn }

func (c client) Notice(n sqlerr.Notice) { c.out.sendNotice(n) }

func (c client) Flush() error {
	c.out.flush()
	return c.out.err
}

func (c client) CopyIn(binary bool, columns int) (io.Reader, error) {
	c.in.unwatch()
	overall, formats := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyInResponse{OverallFormat: overall, ColumnFormatCodes: formats})
	return &copyReader{conn: c.conn}, c.Flush()
}

func (c client) CopyOut(binary bool, columns int) (session.CopyWriter, error) {
	overall, formats := copyFormats(binary, columns)
	c.out.send(&pgproto3.CopyOutResponse{OverallFormat: overall, ColumnFormatCodes: formats})
	return &copyWriter{out: &c.out}, c.out.err
}

func copyFormats(binary bool, columns int) (overall byte, formats []uint16) {
	if binary {
		overall = pgproto3.BinaryFormat
	}
	return overall, slices.Repeat([]uint16{uint16(overall)}, columns)
}

// copyReader joins CopyData messages. It gives io.EOF only for CopyDone, so that
// a lost connection is never taken for the end of the data.
type copyReader struct {
	*conn
	rest []byte
	err  error
}

func (r *copyReader) Read(p []byte) (n int, err error) {
	// Clients may send a message for each row, so take all that have arrived.
	for n < len(p) && r.err == nil && (n == 0 || r.in.arrived(msgCopyData) || len(r.rest) > 0) {
		if len(r.rest) == 0 {
			r.rest, r.err = r.receive()
		}
		copied := copy(p[n:], r.rest)
		n, r.rest = n+copied, r.rest[copied:]
	}
	if n > 0 {
		return n, nil
	}
	return 0, r.err
}

func (r *copyReader) receive() ([]byte, error) {
	kind, body, err := r.in.next()
	if err != nil {
		reason := errGone
		errors.As(err, &reason)
		r.end(reason)
	}
	if err := context.Cause(r.work.ctx); err != nil {
		return nil, err
	}
	switch kind {
	case msgCopyData:
		return body, nil
	case msgCopyDone:
		return nil, io.EOF
	case msgFlush, msgSync:
		return nil, nil // Sent by a client that could not know that the statement was a COPY.
	case msgCopyFail:
		var msg pgproto3.CopyFail
		if err := decode(&msg, body); err != nil {
			return nil, err
		}
		return nil, sqlerr.New(sqlerr.QueryCanceled, "COPY from stdin failed: %s", msg.Message)
	}
	// The client is out of step, and would wait for ever for an answer to this message.
	failure := sqlerr.New(sqlerr.ProtocolViolation, "unexpected message type 0x%02X during COPY from stdin", kind)
	r.end(failure)
	return nil, failure
}

type copyWriter struct {
	out *output
	msg pgproto3.CopyData
}

func (w *copyWriter) WriteRows(data []byte, ends []int) error {
	start := 0
	for _, end := range ends {
		w.msg.Data, start = data[start:end], end
		w.out.send(&w.msg)
	}
	return w.out.err
}

func (w *copyWriter) Close() error {
	w.out.send(&pgproto3.CopyDone{})
	return w.out.err
}
