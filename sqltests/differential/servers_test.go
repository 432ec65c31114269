package differential

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/testserver"
	"github.com/freshet-sql/freshet/pgwire"
)

// servers is a connection to each of the two systems.
type servers struct {
	t                 *testing.T
	freshet, postgres *pgconn.PgConn
}

func start(t *testing.T) *servers {
	postgres := testserver.Postgres(t)
	// Freshet sorts text by its bytes, and knows the case of all Unicode's letters.
	postgres.Exec("CREATE DATABASE freshet TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C.UTF-8'")
	postgres.Exec("ALTER DATABASE freshet SET jit = off") // It would take seconds to compile a wide query.

	engine, err := core.Open(core.Options{})
	if err != nil {
		t.Fatal(err)
	}
	listener, err := pgwire.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := pgwire.Start(engine, listener, pgwire.Options{})
	t.Cleanup(func() {
		server.Close()
		if err := engine.Close(); err != nil {
			t.Error(err)
		}
	})
	return &servers{t: t, freshet: connect(t, server.URL()+"?sslmode=disable"), postgres: connect(t, postgres.URL)}
}

func connect(t *testing.T, url string) *pgconn.PgConn {
	config, err := pgconn.ParseConfig(url)
	if err != nil {
		t.Fatal(err)
	}
	config.Database, config.RuntimeParams = "freshet", map[string]string{"statement_timeout": "20s"}
	conn, err := pgconn.ConnectConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Conn().Close() })
	return conn
}

// exec runs statements that must succeed on both.
func (s *servers) exec(sql string) {
	for _, conn := range []*pgconn.PgConn{s.postgres, s.freshet} {
		if a := s.ask(conn, sql); a.failure != nil {
			s.t.Fatalf("%s\n%v", sql, a.failure)
		}
	}
}

// null stands for a null among values, none of which can hold a zero byte.
const null = "\x00"

// answer is the last result of some statements, or their error.
type answer struct {
	columns []pgconn.FieldDescription
	rows    [][]string
	failure *pgconn.PgError
}

func (s *servers) ask(conn *pgconn.PgConn, sql string) (a answer) {
	results := conn.Exec(s.t.Context(), sql)
	for results.NextResult() {
		r := results.ResultReader()
		a = answer{columns: slices.Clone(r.FieldDescriptions())}
		for r.NextRow() {
			a.rows = append(a.rows, each(r.Values(), func(v []byte) string {
				if v == nil {
					return null
				}
				return string(v)
			}))
		}
		_, _ = r.Close() // Closing the results returns the same error.
	}
	if err := results.Close(); err != nil {
		failure, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			s.t.Fatalf("%s\n%v", sql, err)
		}
		return answer{failure: failure}
	}
	return a
}

func (a answer) header() string {
	return strings.Join(each(a.columns, func(c pgconn.FieldDescription) string {
		return fmt.Sprintf("%s:%d(%d)", c.Name, c.DataTypeOID, c.TypeModifier)
	}), " ")
}

func (a answer) String() string {
	if a.failure != nil {
		return a.failure.Code + " " + a.failure.Message
	}
	rows := each(a.rows, func(row []string) string { return strings.ReplaceAll(strings.Join(row, "|"), null, "∅") })
	return fmt.Sprintf("%s %d rows %.400q", a.header(), len(rows), strings.Join(rows, " ¶ "))
}

// trial is SQL, and how its answers are compared.
type trial struct {
	// about groups the differences in a report.
	about string
	sql   string
	// ordered is set if the SQL fixes the order of the rows.
	ordered bool
	// inexact lets floating-point results differ by the tolerance.
	inexact bool
	// parts returns smaller trials, one of which may show the same fault.
	parts func() []trial
}

const tolerance = 1e-12

func (c trial) agree(got, want answer) bool {
	if got.failure != nil || want.failure != nil {
		return got.failure != nil && want.failure != nil && got.failure.Code == want.failure.Code
	}
	if !c.ordered {
		slices.SortFunc(got.rows, slices.Compare)
		slices.SortFunc(want.rows, slices.Compare)
	}
	return got.header() == want.header() && slices.EqualFunc(got.rows, want.rows, func(a, b []string) bool {
		for i, column := range want.columns {
			if a[i] != b[i] && (!c.inexact || column.DataTypeOID != pgtype.Float8OID || !near(a[i], b[i])) {
				return false
			}
		}
		return true
	})
}

// near reports whether two numbers are within the tolerance of the greater. Zero
// and the subnormals have too few digits, so beside them the tolerance is absolute.
func near(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	scale := max(math.Abs(x), math.Abs(y))
	if min(math.Abs(x), math.Abs(y)) < 0x1p-1022 {
		scale = 1
	}
	return cmp.Or(errX, errY) == nil && !math.IsInf(scale, 0) && math.Abs(x-y) <= tolerance*scale
}

func each[A, B any](list []A, f func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = f(a)
	}
	return out
}
