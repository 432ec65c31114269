package engine

import (
	"context"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Rows is the result of a query or a subscription. It is for one goroutine at a
// time; to stop a waiting Next from another, cancel the context. It must be
// closed, unless Next has returned false.
type Rows struct {
	ctx     context.Context
	columns []types.Field
	// conn and portal are nil once the rows have ended.
	conn     *Conn
	portal   *session.Portal
	ownsConn bool

	chunk *vec.Chunk
	row   int
	env   *funcs.Env
	err   error
}

// Field describes a column of a result.
type Field struct {
	Name string
	// Type is the SQL type, such as "bigint" or "numeric(10,2)".
	Type string
}

// Fields returns the columns.
func (r *Rows) Fields() []Field {
	fields := make([]Field, len(r.columns))
	for i, c := range r.columns {
		fields[i] = Field{Name: c.Name, Type: c.Type.String()}
	}
	return fields
}

// Next moves to the next row. It returns false at the end, and after a failure,
// which Err then gives.
func (r *Rows) Next() bool {
	if r.row++; r.chunk != nil && r.row < r.chunk.N {
		return true
	}
	if r.portal == nil {
		return false
	}
	chunk, err := r.portal.Next(r.ctx, 0)
	if chunk == nil {
		r.end(err)
		return false
	}
	r.chunk, r.row, r.env = chunk, 0, r.conn.session.Env()
	return true
}

// Scan copies the current row into dest, which has a pointer for each column, or
// nil to skip one. A pointer to an empty interface gets nil, a bool, an int64, a
// float64, a []byte, a time.Time or a string.
func (r *Rows) Scan(dest ...any) error {
	switch {
	case r.chunk == nil:
		return exported(sqlerr.New(sqlerr.InvalidCursorState, "there is no current row").WithHint("Call Scan after Next has returned true."))
	case len(dest) != len(r.columns):
		return exported(sqlerr.New(sqlerr.InvalidParameterValue, "the row has %d columns, and Scan was given %d", len(r.columns), len(dest)))
	}
	for i, column := range r.chunk.Cols {
		if err := (cell{column.Value(r.row), r.columns[i].Type, r.env}).scan(dest[i]); err != nil {
			return located(err, "column "+r.columns[i].Name)
		}
	}
	return nil
}

// Err returns the error that ended the rows, if one did.
func (r *Rows) Err() error { return r.err }

// Close ends the rows, and returns what Err does. Closing them again does nothing.
func (r *Rows) Close() error {
	if r.portal != nil {
		r.conn.session.ClosePortal("")
		r.end(r.conn.session.Sync(r.ctx))
	}
	return r.err
}

func (r *Rows) end(err error) {
	if r.conn.busy = nil; r.ownsConn {
		r.conn.session.Close()
	}
	r.conn, r.portal, r.chunk, r.err = nil, nil, nil, exportedIn(r.ctx, err)
}
