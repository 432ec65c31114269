package property

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"pgregory.net/rapid"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// server is the engine under test. It keeps the statements that it has run, so
// that a failure can print them as a golden file.
type server struct {
	t       *rapid.T
	core    *core.Core
	session *session.Session
	zoned   bool
	script  []string
	parsed  map[string][]*session.Statement
}

// quiet is a client that ignores notices, and never copies.
type quiet struct{ session.Client }

func (quiet) Notice(sqlerr.Notice) {}

// start returns a server that has a scenario's objects.
func start(t *rapid.T, sc *scenario) *server {
	s := &server{t: t, zoned: sc.zoned, parsed: map[string][]*session.Statement{}}
	var err error
	if s.core, err = core.Open(core.Options{ManualClock: true}); err != nil {
		t.Fatal(err)
	}
	if s.session, err = session.New(s.core, session.Options{Client: quiet{}}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.session.Close()
		if err := s.core.Close(); err != nil {
			t.Error(err)
		}
	})
	if sc.arrival {
		s.exec("ADVANCE CLOCK TO " + literal(microsOf(sc.start)))
	}
	for _, o := range sc.objects {
		if s.exec(o.create); len(sc.initial[o]) > 0 {
			s.exec("INSERT INTO " + o.name + " VALUES " + tuples(sc.initial[o]))
		}
	}
	return s
}

func (s *server) try(sql string) (rows [][]value, err error) {
	ctx := context.Background()
	parsed := s.parsed[sql]
	if parsed == nil {
		if parsed, err = s.session.Parse(sql); err != nil {
			return nil, err
		}
		s.parsed[sql] = parsed
	}
	portal, err := s.session.Start(ctx, parsed[0])
	for err == nil {
		var chunk *vec.Chunk
		if chunk, err = portal.Next(ctx, 0); chunk == nil {
			break
		}
		for i := range chunk.N {
			rows = append(rows, each(chunk.Cols, func(v *vec.Vector) value { return decode(v.Type, v.Value(i)) }))
		}
	}
	return rows, err
}

func decode(t types.Type, v types.Value) value {
	switch {
	case v.Null:
		return nil
	case t.IsInteger():
		return v.Word
	case t.IsFloat():
		return v.Float()
	case t == types.Bool:
		return v.Bool()
	case t == types.Timestamp || t == types.TimestampTZ:
		return micros(v.Word)
	}
	return strings.Clone(v.Text())
}

func (s *server) exec(sql string) {
	s.script = append(s.script, "statement ok\n"+sql)
	if _, err := s.try(sql); err != nil {
		s.t.Fatalf("%v\n\n%s\n", err, strings.Join(s.script, "\n\n"))
	}
}

func (s *server) query(sql string) [][]value {
	rows, err := s.try(sql)
	if err != nil {
		s.fail(err.Error(), sql, nil, nil)
	}
	return rows
}

// restart replaces each query with one restored from its snapshot.
func (s *server) restart() {
	s.script = append(s.script, "# The queries are restored from snapshots here.")
	if err := s.core.ReloadQueries(); err != nil {
		s.t.Fatalf("%v\n\n%s\n", err, strings.Join(s.script, "\n\n"))
	}
}

// expect compares a query's rows with steps, in each of which any order will do.
func (s *server) expect(claim, sql string, got [][]value, steps [][][]value) {
	lines, at := each(got, line), 0
	same := len(got) == len(slices.Concat(steps...))
	for _, step := range steps {
		if same = same && sameBag(lines[at:at+len(step)], each(step, line)); !same {
			break
		}
		at += len(step)
	}
	if !same {
		s.fail(claim, sql, got, steps)
	}
}

func sameBag(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

// inOrder makes each row a step of its own.
func inOrder(rows [][]value) [][][]value {
	return each(rows, func(r []value) [][]value { return [][]value{r} })
}

func (s *server) fail(claim, sql string, got [][]value, steps [][][]value) {
	var b strings.Builder
	want, record := each(slices.Concat(steps...), s.goldenLine), "query"
	if slices.ContainsFunc(steps, func(step [][]value) bool { return len(step) > 1 }) {
		record += " rowsort"
		slices.Sort(want)
	}
	fmt.Fprintf(&b, "%s\n\n%s\n\n%s\n%s\n----\n", claim, strings.Join(s.script, "\n\n"), record, sql)
	writeLines(&b, "", want)
	b.WriteString("\n# The engine gave:\n")
	writeLines(&b, "# ", each(got, s.goldenLine))
	s.t.Fatal(b.String())
}

func writeLines(w io.Writer, prefix string, lines []string) {
	for _, l := range lines {
		fmt.Fprintln(w, prefix+l)
	}
}

func (s *server) goldenLine(values []value) string {
	return strings.Join(each(values, func(v value) string {
		if _, ok := v.(micros); ok && s.zoned {
			return show(v) + "+00"
		}
		return show(v)
	}), " ")
}
