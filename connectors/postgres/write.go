package postgres

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Values reach PostgreSQL as the data of COPY or as parameters, never as SQL.

func quoted(f types.Field) string { return pgx.Identifier{f.Name}.Sanitize() }

// joined returns a text for each of n things, with a separator between them.
func joined(n int, separator string, text func(i int) string) string {
	list := make([]string, n)
	for i := range list {
		list[i] = text(i)
	}
	return strings.Join(list, separator)
}

func columnList(fields []types.Field) string {
	return "(" + joined(len(fields), ", ", func(i int) string { return quoted(fields[i]) }) + ")"
}

func insertion(table string, fields []types.Field, value func(i int) string) string {
	return fmt.Sprintf("INSERT INTO %s %s OVERRIDING SYSTEM VALUE VALUES (%s)", table, columnList(fields), joined(len(fields), ", ", value))
}

func parameter(i int) string { return "$" + strconv.Itoa(i+1) }

func byDefault(int) string { return "DEFAULT" }

func copyRows(ctx context.Context, conn *pgconn.PgConn, table string, fields []types.Field, b connectors.Delivery) error {
	encoder := format.NewEncoder(fields, format.Defaults(format.Text))
	var text []byte
	err := b.Each(func(_ int64, rows *vec.Batch, i int) error {
		text = encoder.AppendRow(text, &rows.Chunk, i)
		return nil
	})
	if err != nil {
		return err
	}
	_, err = conn.CopyFrom(ctx, bytes.NewReader(text), "COPY "+table+" "+columnList(fields)+" FROM STDIN")
	return failure(err)
}

// upserter leaves each key with the last row that a batch gives it, or with none.
type upserter struct {
	fields []types.Field
	key    []int
}

// The names of its prepared statements.
const put, remove = "freshet_put", "freshet_remove"

func (u *upserter) prepare(ctx context.Context, conn *pgconn.PgConn, table string, deletes bool) error {
	keyName := func(i int) string { return quoted(u.fields[u.key[i]]) }
	var changes []string
	for i, f := range u.fields {
		if !slices.Contains(u.key, i) {
			changes = append(changes, quoted(f)+" = excluded."+quoted(f))
		}
	}
	action := "NOTHING"
	if changes != nil {
		action = "UPDATE SET " + strings.Join(changes, ", ")
	}
	conflict := " ON CONFLICT (" + joined(len(u.key), ", ", keyName) + ") DO " + action
	// Only planning finds out whether a unique index has the key.
	err := conn.Exec(ctx, "EXPLAIN "+insertion(table, u.fields, byDefault)+conflict).Close()
	if err == nil {
		_, err = conn.Prepare(ctx, put, insertion(table, u.fields, parameter)+conflict, nil)
	}
	if err == nil && deletes {
		_, err = conn.Prepare(ctx, remove, "DELETE FROM "+table+" WHERE "+joined(len(u.key), " AND ", func(i int) string { return keyName(i) + " = " + parameter(i) }), nil)
	}
	return failure(err)
}

// change is what becomes of a key. Without a row it is deleted.
type change struct{ key, row [][]byte }

// net returns the last change of each key, in the order of those. A step loses its rows
// before it gains any, so the last is what counts.
func (u *upserter) net(b connectors.Delivery) ([]change, error) {
	var changes []change
	places := map[string]int{}
	err := b.Each(func(_ int64, rows *vec.Batch, i int) error {
		c := change{row: make([][]byte, len(rows.Cols))}
		for k, v := range rows.Cols {
			if !v.IsNull(i) {
				c.row[k] = types.AppendText([]byte{}, v.Type, v.Value(i), nil)
			}
		}
		for _, k := range u.key {
			if c.key = append(c.key, c.row[k]); c.row[k] == nil && rows.Sign[i] > 0 {
				return sqlerr.New(sqlerr.NotNullViolation, "column %q of the key is null", u.fields[k].Name)
			} else if c.row[k] == nil {
				return nil // it was never put
			}
		}
		if rows.Sign[i] < 0 {
			c.row = nil
		}
		name := string(bytes.Join(c.key, []byte{0})) // no text holds that byte
		if earlier, ok := places[name]; ok {
			changes[earlier] = change{}
		}
		places[name], changes = len(changes), append(changes, c)
		return nil
	})
	return slices.DeleteFunc(changes, func(c change) bool { return c.key == nil }), err
}

func (u *upserter) write(ctx context.Context, conn *pgconn.PgConn, b connectors.Delivery) error {
	changes, err := u.net(b)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(changes, vec.ChunkRows) {
		var pipeline pgconn.Batch
		for _, c := range part {
			if c.row == nil {
				pipeline.ExecPrepared(remove, c.key, nil, nil)
			} else {
				pipeline.ExecPrepared(put, c.row, nil, nil)
			}
		}
		if err := conn.ExecBatch(ctx, &pipeline).Close(); err != nil {
			return failure(err)
		}
	}
	return nil
}
