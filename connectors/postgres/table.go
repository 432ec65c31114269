package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// table connects afresh for each reading, so it holds nothing in between.
type table struct {
	config *pgxpool.Config
	from   string
}

// NewTable takes the options of a table. It connects to nothing.
func NewTable(s *option.Set) connectors.Table { return &table{config: server(s), from: relation(s)} }

func (t *table) connected(ctx context.Context, f func(*pgconn.PgConn) error) error {
	conn, err := pgconn.ConnectConfig(ctx, &t.config.ConnConfig.Config)
	if err != nil {
		return failure(err)
	}
	defer func() { _ = conn.Close(ctx) }() // what was read is whole
	return f(conn)
}

// Describe makes text of the types that Freshet lacks.
func (t *table) Describe(ctx context.Context) (fields []types.Field, err error) {
	err = t.connected(ctx, func(conn *pgconn.PgConn) (err error) {
		fields, err = describe(ctx, conn, "SELECT * FROM "+t.from)
		return err
	})
	for i := range fields {
		if fields[i].Type == types.Unknown {
			fields[i].Type = types.Text
		}
	}
	return fields, err
}

// Read runs one statement, and so sees one state of the database.
func (t *table) Read(ctx context.Context, columns []types.Field) (*vec.Chunk, error) {
	rows := vec.NewChunk(types.Of(columns))
	return rows, t.connected(ctx, func(conn *pgconn.PgConn) (err error) {
		result := conn.ExecParams(ctx, "SELECT "+selectList(columns)+" FROM "+t.from, nil, nil, nil, nil)
		var row []types.Value
		for result.NextRow() {
			if row, err = parseRow(row[:0], columns, result.Values()); err != nil {
				return err
			}
			rows.Append(row...)
		}
		_, err = result.Close()
		return failure(err)
	})
}
