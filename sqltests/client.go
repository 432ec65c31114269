package sqltests

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// answer is what a server said to some SQL. Of several statements, the rows are
// those of the last that had a result, and the count is that of the last.
type answer struct {
	columns int
	rows    [][]string
	count   int64
	failure *pgconn.PgError
}

// ask sends sql as a simple query. An error means that the connection is of no
// further use; the server's own errors are part of the answer.
func ask(ctx context.Context, conn *pgconn.PgConn, sql string, timeout time.Duration) (answer, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	a, err := exchange(limited, conn, sql)
	if err != nil && ctx.Err() == nil && limited.Err() != nil {
		err = fmt.Errorf("timed out after %v", timeout)
	}
	return a, err
}

func exchange(ctx context.Context, conn *pgconn.PgConn, sql string) (a answer, err error) {
	if err := send(conn, &pgproto3.Query{String: sql}); err != nil {
		return a, err
	}
	for {
		msg, err := conn.ReceiveMessage(ctx)
		if err != nil {
			return a, err
		}
		switch m := msg.(type) {
		case *pgproto3.RowDescription:
			a.columns, a.rows = len(m.Fields), nil
		case *pgproto3.DataRow:
			a.rows = append(a.rows, texts(m.Values))
		case *pgproto3.CopyOutResponse:
			a.columns, a.rows = 1, nil
		case *pgproto3.CopyData:
			a.rows = append(a.rows, []string{strings.TrimSuffix(string(m.Data), "\n")})
		case *pgproto3.CopyInResponse:
			if err := send(conn, &pgproto3.CopyFail{Message: "a golden file has no standard input"}); err != nil {
				return a, err
			}
		case *pgproto3.CommandComplete:
			a.count = pgconn.NewCommandTag(string(m.CommandTag)).RowsAffected()
		case *pgproto3.ErrorResponse:
			a.failure = pgconn.ErrorResponseToPgError(m)
		case *pgproto3.ReadyForQuery:
			return a, nil
		}
	}
}

func send(conn *pgconn.PgConn, msg pgproto3.FrontendMessage) error {
	conn.Frontend().Send(msg)
	return conn.Frontend().Flush()
}

func texts(values [][]byte) []string {
	row := make([]string, len(values))
	for i, value := range values {
		switch {
		case value == nil:
			row[i] = nullText
		case len(value) == 0:
			row[i] = emptyText
		default:
			row[i] = string(value)
		}
	}
	return row
}

// describe returns a server's error as psql shows it.
func describe(e *pgconn.PgError) string {
	text := fmt.Sprintf("ERROR %s: %s", e.Code, e.Message)
	if e.Detail != "" {
		text += "\nDETAIL: " + e.Detail
	}
	if e.Hint != "" {
		text += "\nHINT: " + e.Hint
	}
	return text
}
