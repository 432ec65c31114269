package postgres

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// lookup joins the relation to an array of values for each column of the key. The
// arrays are parameters, so no key is ever part of the statement.
type lookup struct {
	pool    *pgxpool.Pool
	from    string
	columns []types.Field
	key     []int
	// statement is nil until it is needed, and again after a failure, which may
	// have come of a change of the relation.
	statement atomic.Pointer[statement]
}

type statement struct {
	sql string
	// keyTypes are the key's types in PostgreSQL. An Unknown is compared as text.
	keyTypes []types.Type
}

// NewLookup takes the options of a cache. It connects when it is first asked.
func NewLookup(s *option.Set, cache *catalog.Object) connectors.Lookup {
	config := server(s)
	l := &lookup{from: relation(s), columns: cache.Fields(), key: cache.Key}
	if config != nil {
		var err error
		config.MinConns, config.MinIdleConns = 0, 0
		l.pool, err = pgxpool.NewWithConfig(context.Background(), config)
		s.Fail(err)
	}
	return l
}

func (l *lookup) Close() {
	if l.pool != nil {
		l.pool.Close()
	}
}

func (l *lookup) Check(ctx context.Context) error {
	_, err := l.Fetch(ctx, &vec.Chunk{})
	return err
}

func (l *lookup) Fetch(ctx context.Context, keys *vec.Chunk) ([]connectors.Answer, error) {
	conn, err := l.pool.Acquire(ctx)
	if err != nil {
		return nil, failure(err)
	}
	defer conn.Release()
	answers, err := l.fetch(ctx, conn.Conn().PgConn(), keys)
	if err != nil {
		l.statement.Store(nil)
		l.pool.Reset() // the other connections have most likely failed too
	}
	return answers, err
}

func (l *lookup) prepare(ctx context.Context, conn *pgconn.PgConn) (*statement, error) {
	if s := l.statement.Load(); s != nil {
		return s, nil
	}
	list := selectList(l.columns)
	remote, err := describe(ctx, conn, "SELECT "+list+" FROM "+l.from)
	if err != nil {
		return nil, err
	}
	s := &statement{}
	var arrays, names, equalities []string
	for i, c := range l.key {
		t, name := remote[c].Type.Base(), fmt.Sprintf("k%d", i)
		equality := column(remote[c].Name) + "::text = k." + name
		if t != types.Unknown {
			equality = fmt.Sprintf(`%s = k.%s::pg_catalog."%s"`, column(remote[c].Name), name, t.Name())
		}
		arrays, names = append(arrays, fmt.Sprintf("$%d::text[]", i+1)), append(names, name)
		equalities, s.keyTypes = append(equalities, equality), append(s.keyTypes, t)
	}
	s.sql = fmt.Sprintf("SELECT k.n, %s FROM unnest(%s) WITH ORDINALITY AS k (%s, n) JOIN %s ON %s",
		list, strings.Join(arrays, ", "), strings.Join(names, ", "), l.from, strings.Join(equalities, " AND "))
	l.statement.Store(s)
	return s, nil
}

// parameters sends a null for a value that PostgreSQL's column cannot hold. That
// matches nothing, where the value would fail the whole batch each time.
func (s *statement) parameters(keys *vec.Chunk) [][]byte {
	params := make([][]byte, len(s.keyTypes))
	var text []byte
	for k, t := range s.keyTypes {
		var array []byte
		for i := range keys.N {
			from := keys.Cols[k]
			text = types.AppendText(text[:0], from.Type, from.Value(i), nil)
			v := types.BytesValue(text)
			if t != types.Unknown && t != from.Type.Base() {
				if converted, err := types.Parse(nil, t, text, nil); err != nil {
					v = types.Null
				} else {
					v = types.BytesValue(types.AppendText(nil, t, converted, nil))
				}
			}
			array = types.AppendArray(array, types.Text, v)
		}
		params[k] = types.AppendText(nil, types.ArrayOf(types.Text), types.BytesValue(array), nil)
	}
	return params
}

var errAmbiguous = sqlerr.New(sqlerr.CardinalityViolation, "more than one row has the key")

func (l *lookup) fetch(ctx context.Context, conn *pgconn.PgConn, keys *vec.Chunk) ([]connectors.Answer, error) {
	s, err := l.prepare(ctx, conn)
	if err != nil {
		return nil, err
	}
	answers := make([]connectors.Answer, keys.N)
	result := conn.ExecParams(ctx, s.sql, s.parameters(keys), nil, nil, nil)
	for result.NextRow() {
		texts := result.Values()
		n, err := strconv.Atoi(string(texts[0]))
		if err != nil || n < 1 || n > keys.N {
			_, _ = result.Close() // it has been found wanting already
			return nil, sqlerr.New(sqlerr.ProtocolViolation, "PostgreSQL answered for a key that was not asked")
		}
		if a := &answers[n-1]; a.Row != nil || a.Invalid != nil {
			*a = connectors.Answer{Invalid: errAmbiguous}
		} else {
			a.Row, a.Invalid = parseRow(make([]types.Value, 0, len(l.columns)), l.columns, texts[1:])
		}
	}
	_, err = result.Close()
	return answers, failure(err)
}
