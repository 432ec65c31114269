package durable

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"go.uber.org/goleak"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const dir = "/data"

// on returns the options of an engine that stages a write of more than 256 kB.
func on(fs vfs.FS) core.Options {
	return core.Options{Data: dir, FS: fs, ManualCheckpoints: true, CheckpointBytes: 1 << 20}
}

type server struct {
	testing.TB
	core    *core.Core
	session *session.Session
}

type quiet struct{ session.Client }

func (quiet) Notice(sqlerr.Notice) {}
func (quiet) Flush() error         { return nil }

func tryOpen(t testing.TB, o core.Options) (*server, error) {
	o.ManualClock, o.Files, o.Logger = true, core.AnyFile(), slog.New(slog.DiscardHandler)
	c, err := core.Open(o)
	if err != nil {
		return nil, err
	}
	return (&server{TB: t, core: c}).other(), nil
}

func open(t testing.TB, o core.Options) *server {
	t.Helper()
	s, err := tryOpen(t, o)
	check(t, err)
	t.Cleanup(s.close)
	return s
}

func (s *server) other() *server {
	opened, err := session.New(s.core, session.Options{Client: quiet{}})
	check(s, err)
	return &server{TB: s.TB, core: s.core, session: opened}
}

// close ignores errors, which what is read afterwards must bear out.
func (s *server) close() {
	s.session.Close()
	_ = s.core.Close()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, code sqlerr.Code, mention string) {
	t.Helper()
	if err == nil || sqlerr.From(err).Code != code || !strings.Contains(err.Error(), mention) {
		t.Fatalf("got %v, want %s with %q", err, code, mention)
	}
}

// try runs statements, and returns all their rows.
func (s *server) try(sql string) (string, error) {
	parsed, err := cql.Parse(sql)
	check(s, err)
	var out []byte
	for _, stmt := range parsed {
		if out, err = s.statement(out, session.NewStatement(sql, stmt)); err != nil {
			if s.session.Status() != 'I' {
				s.do("ROLLBACK")
			}
			return "", err
		}
	}
	return strings.TrimSpace(string(out)), nil
}

func (s *server) statement(out []byte, stmt *session.Statement) ([]byte, error) {
	ctx := context.Background()
	p, err := s.session.Start(ctx, stmt)
	for err == nil && p.Columns() != nil {
		rows, err := p.Next(ctx, 0)
		if err != nil {
			return nil, err
		}
		if rows == nil {
			break
		}
		for i := range rows.N {
			for _, v := range rows.Cols {
				if !v.IsNull(i) {
					out = types.AppendText(out, v.Type, v.Value(i), time.UTC)
				}
				out = append(out, ' ')
			}
			out[len(out)-1] = '\n'
		}
	}
	if err != nil {
		return nil, err
	}
	return out, s.session.Sync(ctx)
}

func (s *server) do(sql string) string {
	s.Helper()
	rows, err := s.try(sql)
	if err != nil {
		s.Fatalf("%s: %v", sql, err)
	}
	return rows
}

func (s *server) want(sql, rows string) {
	s.Helper()
	if got := s.do(sql); got != rows {
		s.Fatalf("%s\n got: %s\nwant: %s", sql, got, rows)
	}
}

// everything returns queries that show all that an engine holds.
func (s *server) everything() string {
	sql := "SELECT now(); SELECT name, frontier, closed, events, waiting, retained_rows FROM freshet.streams; SELECT reason, data FROM freshet.rejects;"
	for _, o := range s.core.Catalog().Objects() {
		if o.System() {
			continue
		}
		sql += fmt.Sprintf("SELECT %s;", cql.QuoteString(s.core.Catalog().Definition(o)))
		switch {
		case o.Name == "bulk":
			sql += "SELECT count(*), sum(n) FROM bulk;"
		case o.Kind == catalog.Stream:
			sql += fmt.Sprintf("SELECT element_time, * FROM %s;", o.Name)
		case o.Kind == catalog.Table || o.Kind == catalog.Sink || o.Query != nil && o.Routing == nil:
			sql += fmt.Sprintf("SELECT * FROM %s;", o.Name)
		}
	}
	return sql
}

func (s *server) dump() string { return s.do(s.everything()) }

func files(t testing.TB, fs vfs.FS, prefix string) (names []string) {
	all, err := fs.List(dir)
	check(t, err)
	for _, name := range all {
		if strings.HasPrefix(name, prefix) {
			names = append(names, name)
		}
	}
	return names
}
