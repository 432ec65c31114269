package mysql_test

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/cql/mysql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/pgwire"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	must(t, err)
	return string(text)
}

// serve starts a server, and returns its URL.
func serve(t *testing.T) string {
	engine, err := core.Open(core.Options{ManualClock: true})
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := pgwire.Start(engine, listener, pgwire.Options{})
	t.Cleanup(func() {
		s.Close()
		must(t, engine.Close())
	})
	return fmt.Sprintf("postgres://freshet@%s/freshet?sslmode=disable", listener.Addr())
}

// run returns the rows of a script as MySQL's client prints them in batch mode.
func run(t *testing.T, url, script string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), url+"&dialect=mysql")
	must(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), script).ReadAll()
	must(t, err)
	var out strings.Builder
	for _, result := range results {
		for _, row := range result.Rows {
			fields := make([]string, len(row))
			for i, field := range row {
				if fields[i] = string(field); field == nil {
					fields[i] = "NULL"
				}
			}
			out.WriteString(strings.Join(fields, "\t") + "\n")
		}
	}
	return out.String()
}

func TestAnswersAreMariaDBs(t *testing.T) {
	got, want := strings.Split(run(t, serve(t), read(t, "queries.sql")), "\n"), strings.Split(read(t, "answers.tsv"), "\n")
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			t.Errorf("row %d:\n got %s\nwant %s", i+1, got[i], want[i])
		}
	}
}

func TestDumpsLoad(t *testing.T) {
	check := func(t *testing.T, url string) {
		got := run(t, url, "SELECT * FROM Kinds; SELECT * FROM `order items`; SELECT * FROM totals; SELECT * FROM nothing")
		if want := read(t, "loaded.tsv"); got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}
	for _, dump := range []string{"dump.sql", "dump-hex.sql"} {
		t.Run(dump, func(t *testing.T) {
			url := serve(t)
			run(t, url, read(t, dump))
			check(t, url)
		})
		t.Run(dump+" through psql", func(t *testing.T) {
			if _, err := exec.LookPath("psql"); err != nil && os.Getenv("CI") != "true" {
				t.Skip("psql is not installed")
			}
			url := serve(t)
			psql := exec.CommandContext(t.Context(), "psql", "-X", "-v", "ON_ERROR_STOP=1", "-c", "SET dialect = 'mysql'", "-f", "testdata/"+dump, url)
			if out, err := psql.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
			check(t, url)
		})
	}
}

// A view is stored as text of the default dialect.
func TestQueriesPrintAsTheyParse(t *testing.T) {
	for script := mysql.NewScript(read(t, "queries.sql")); ; {
		parsed, err := script.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		must(t, err)
		if _, ok := parsed.Statement.(*cql.Query); ok {
			text := cql.Format(parsed.Statement)
			if again, err := cql.Parse(text); err != nil || !cql.Equal(again[0].Statement, parsed.Statement) {
				t.Errorf("%s reads back otherwise: %v", text, err)
			}
		}
	}
}

func TestErrors(t *testing.T) {
	for _, c := range []struct {
		before, at string
		code       sqlerr.Code
	}{
		{"SELECT ?, a /* c */ FROM s [ROWS 1]\nWHERE ", "WHERE 1", sqlerr.SyntaxError},
		{"SELECT 1 FROM s [ROWS ", "many]", sqlerr.SyntaxError},
		{"  CREATE VIEW `v` ", "IS SELECT 1", sqlerr.SyntaxError},
		{"SELECT 1 +", "", sqlerr.SyntaxError},
		{"SELECT ", "`a", sqlerr.SyntaxError},
		{"SELECT 1, ", "'\xff'", sqlerr.CharacterNotInRepertoire},
		{"CREATE VIEW v AS SELECT 1 + ", "@a", sqlerr.FeatureNotSupported},
		{"SELECT " + strings.Repeat("(", cql.MaxDepth-1), strings.Repeat("(", 1e6), sqlerr.StatementTooComplex},
		{"", "SELECT " + strings.Repeat("mid(", 40) + "a" + strings.Repeat(", 1)", 40), sqlerr.StatementTooComplex},
	} {
		_, err := mysql.NewScript(c.before + c.at).Next()
		if err == nil {
			t.Errorf("%.60s: no error", c.before+c.at)
		} else if e := sqlerr.From(err); e.Code != c.code || e.Position != len(c.before)+1 {
			t.Errorf("%.60s: got %s at %d (%v), want %s at %d", c.before+c.at, e.Code, e.Position, e, c.code, len(c.before)+1)
		}
	}
}

func FuzzScript(f *testing.F) {
	for line := range strings.Lines(read(f, "queries.sql")) {
		f.Add(line)
	}
	f.Add("EXPLAIN ISTREAM(SELECT * FROM s t [SKIP 1 ROWS] [NOW])")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := mysql.NewScript(text).Next()
		if err != nil && !errors.Is(err, io.EOF) && sqlerr.From(err).Position < 1 {
			t.Errorf("%v has no position", err)
		}
	})
}
