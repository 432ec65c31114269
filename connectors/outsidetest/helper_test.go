//go:build unix

package outsidetest

import (
	"errors"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/freshet-sql/freshet/engine"
	"github.com/freshet-sql/freshet/internal/testserver"
)

func TestMain(m *testing.M) {
	if dir := os.Getenv(victimVariable); dir != "" {
		log.Fatal(beVictim(dir))
	}
	if dir := os.Getenv(readerVariable); dir != "" {
		log.Fatal(beReader(dir))
	}
	goleak.VerifyTestMain(m)
}

type db struct {
	*engine.Conn
	t      *testing.T
	engine *engine.Engine
}

var manual = engine.Options{ManualClock: true}

func open(t *testing.T, o engine.Options, setup string) db {
	t.Helper()
	e, err := engine.Open(o)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	d := db{t: t, engine: e}.another()
	d.exec(setup)
	return d
}

func (d db) another() db {
	conn, err := d.engine.Connect(engine.ConnOptions{})
	must(d.t, err)
	d.t.Cleanup(func() { must(d.t, conn.Close()) })
	d.Conn = conn
	return d
}

func (d db) exec(sql string, args ...any) {
	d.t.Helper()
	if _, err := d.Exec(d.t.Context(), sql, args...); err != nil {
		d.t.Fatalf("%s: %v", sql, err)
	}
}

// rows returns a query's rows as "a,b; c,d", with - for a null.
func (d db) rows(sql string) string {
	d.t.Helper()
	rows, err := d.Query(d.t.Context(), sql)
	if err != nil {
		d.t.Fatalf("%s: %v", sql, err)
	}
	text, err := read(rows)
	if err != nil {
		d.t.Fatalf("%s: %v", sql, err)
	}
	return text
}

func read(rows *engine.Rows) (string, error) {
	defer rows.Close()
	var lines []string
	for rows.Next() {
		values := make([]*string, len(rows.Fields()))
		var dests []any
		for i := range values {
			dests = append(dests, &values[i])
		}
		if err := rows.Scan(dests...); err != nil {
			return "", err
		}
		texts := make([]string, len(values))
		for i, v := range values {
			if texts[i] = "-"; v != nil {
				texts[i] = *v
			}
		}
		lines = append(lines, strings.Join(texts, ","))
	}
	return strings.Join(lines, "; "), rows.Err()
}

func (d db) want(sql, want string) {
	d.t.Helper()
	if got := d.rows(sql); got != want {
		d.t.Errorf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// await is want for a result that comes in its own time.
func (d db) await(sql, want string) {
	d.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for got := d.rows(sql); got != want; got = d.rows(sql) {
		if time.Now().After(deadline) {
			d.t.Fatalf("%s\n got %s\nwant %s", sql, got, want)
		}
		time.Sleep(5 * time.Millisecond)
	}
}

// fails checks a statement's SQLSTATE and a part of what it says, which must not
// include the servers' password.
func (d db) fails(sql, code, part string) {
	d.t.Helper()
	_, err := d.Exec(d.t.Context(), sql)
	e, ok := errors.AsType[*engine.Error](err)
	if !ok {
		d.t.Errorf("%s\n gave %v, want %s", sql, err, code)
		return
	}
	if text := e.Message + " " + e.Detail + " " + e.Hint; e.Code != code || !strings.Contains(text, part) || strings.Contains(text, testserver.Password) {
		d.t.Errorf("%s\n gave %s %s\n want %s with %q", sql, e.Code, text, code, part)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// backend is a server that holds cards: an id, a name and a limit.
type backend struct {
	*testserver.Server
	options string
	put     func(id int, name, limit string)
	remove  func(id int)
}

func (b backend) cache(more string) string {
	return "CREATE CACHE cards (id int PRIMARY KEY, name text, lim int) WITH (" + b.options + more + ");"
}
