//go:build unix

package outsidetest

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/freshet-sql/freshet/engine"
)

// spool is a durable engine with a folder of files, a stream s, and a source src.
type spool struct {
	db
	options engine.Options
}

func newSpool(t *testing.T) *spool {
	t.Parallel()
	s := &spool{options: engine.Options{Data: t.TempDir(), Files: t.TempDir()}}
	s.db = open(t, s.options, "CREATE STREAM s (n int, word text DEFAULT 'none')")
	return s
}

func (s *spool) source(options string) {
	s.t.Helper()
	s.exec("CREATE SOURCE src INTO s WITH (connector = 'file', " + options + ")")
}

// restart stops the engine, lets something happen, and starts it again.
func (s *spool) restart(meanwhile func()) {
	must(s.t, s.engine.Close())
	meanwhile()
	s.db = open(s.t, s.options, "")
}

func (s *spool) path(name string) string { return filepath.Join(s.options.Files, name) }

func (s *spool) add(name, text string) {
	f, err := os.OpenFile(s.path(name), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	must(s.t, err)
	_, err = f.WriteString(text)
	must(s.t, err)
	must(s.t, f.Close())
}

func (s *spool) rename(from, to string) { must(s.t, os.Rename(s.path(from), s.path(to))) }

func (s *spool) content(name string) string {
	data, err := os.ReadFile(s.path(name))
	must(s.t, err)
	return string(data)
}

func (s *spool) numbers(want string) {
	s.t.Helper()
	s.await("SELECT string_agg(n::text, ' ' ORDER BY n) FROM s", want)
}

const rejects = "SELECT reason, data->>'topic', data->>'offset' FROM freshet.rejects"

func zip(text string) string {
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return zipped.String()
}

func TestAGlobIsReadOnceHoweverItsFilesWereSaved(t *testing.T) {
	s := newSpool(t)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("Word\tN\r\nü\t2\r\n")
	s.add("in-1", "Report\n\nN;Word\n1;caf\xe9\nx;bad\n")
	s.add("in-2", utf16)
	s.add("in-3", zip("n\n3"))
	s.add("in-4", `{"n":4}`+"\n{\n"+`{"n":5,"word":null}`)
	s.add("in-5", "PK\x03\x04")
	s.add("in-6", "word,n\na,6\nTotal,6\n")
	s.add("in-7.tmp", "99,unready\n")
	s.source("path = 'in-*'")
	const all = "1,café; 2,ü; 3,none; 4,none; 5,-; 6,a"
	s.await("SELECT state FROM freshet.connectors", "finished")
	s.want("SELECT * FROM s", all)
	s.restart(func() { s.add("in-1", "7;late\n"); s.add("in-8", "8,late\n") })
	s.await("SELECT state FROM freshet.connectors", "finished")
	s.want("SELECT * FROM s", all)
	s.want(rejects, "malformed,in-1,5; malformed,in-4,2; malformed,in-5,1; malformed,in-6,3")
}

func TestHalfALineWaitsForTheRest(t *testing.T) {
	s := newSpool(t)
	s.source("path = 'log.csv', follow = true, settle = '0 seconds'")
	s.add("log.csv", "word,n\na,1\n\"b\nc\",2")
	s.numbers("1")
	s.restart(func() {})
	s.add("log.csv", "2\nbad,x\nd,3")
	s.numbers("1 22")
	s.restart(func() { s.add("log.csv", "3\n") })
	s.numbers("1 22 33")
	s.want(rejects, "malformed,log.csv,5")
}

func TestRotationNeitherSkipsNorRepeats(t *testing.T) {
	lines := func(numbers ...int) (text string) {
		for _, n := range numbers {
			text += fmt.Sprintf(`{"n":%d}`+"\n", n)
		}
		return text
	}
	// Each way finds lines 1 and 2 read, and leaves 3, 4 and 5 to be.
	for name, rotate := range map[string]func(*spool){
		"rename": func(s *spool) {
			s.rename("app.log", "app.log.1")
			s.add("app.log.1", lines(3))
			s.add("app.log", lines(4, 5))
		},
		"rename twice": func(s *spool) {
			s.add("app.log", lines(3))
			s.rename("app.log", "app.log.2")
			s.add("app.log.1", lines(4))
			s.add("app.log", lines(5))
		},
		"copy and truncate": func(s *spool) {
			s.add("app.log.1", s.content("app.log")+lines(3))
			must(s.t, os.Truncate(s.path("app.log"), 0))
			s.add("app.log", lines(4, 5))
		},
		"compress": func(s *spool) {
			s.add("app.log-20260105.gz", zip(s.content("app.log")+lines(3)))
			must(s.t, os.Remove(s.path("app.log")))
			s.add("app.log", lines(4, 5))
		},
		"truncate": func(s *spool) { must(s.t, os.WriteFile(s.path("app.log"), []byte(lines(3, 4, 5)), 0o600)) },
		"replace with more": func(s *spool) {
			s.add(".new", lines(1, 2, 3, 4, 5))
			s.rename(".new", "app.log")
		},
	} {
		for _, path := range []string{"app.log", "."} {
			for _, stopped := range []bool{false, true} {
				t.Run(fmt.Sprint(name, " ", path, " ", stopped), func(t *testing.T) {
					s := newSpool(t)
					s.add("app.log", lines(1, 2))
					// Times of change are coarse, and must show that the next file is newer.
					must(t, os.Chtimes(s.path("app.log"), time.Time{}, time.Now().Add(-time.Second)))
					s.source("path = '" + path + "', follow = true")
					s.numbers("1 2")
					if stopped {
						s.restart(func() { rotate(s) })
					} else {
						rotate(s)
					}
					s.numbers("1 2 3 4 5")
					s.restart(func() { s.add("app.log", lines(6)) })
					s.numbers("1 2 3 4 5 6")
					s.want("SELECT count(*) FROM freshet.rejects WHERE reason <> 'gap'", "0")
				})
			}
		}
	}
}

func TestAFollowedFolderTakesNewFilesWhole(t *testing.T) {
	s := newSpool(t)
	s.add("old.csv", "n\n1\n")
	s.source("path = '.', follow = true, start = 'latest', settle = '300 milliseconds'")
	s.add("old.csv", "2\n")
	s.add("new.csv", "n\n3")
	s.exec("COPY (SELECT 4 AS n) TO 'new.json' (FORMAT json)")
	s.add("twin.csv", "n\n3")
	s.numbers("2 3 3 4")
	must(t, os.Remove(s.path("new.csv")))
	s.restart(func() { s.add("last.csv.gz", zip("n\n5\n")) })
	s.numbers("2 3 3 4 5")
	s.want(rejects, "")
}

// Two files cover the same times, so reading either too far would make the other late.
func TestRestartsInTheMiddleOfLargeFiles(t *testing.T) {
	const each = 150_000
	s := newSpool(t)
	var csv, json strings.Builder
	for i := range each {
		fmt.Fprintf(&csv, "%d,\"two\nlines\"\n", 2*i)
		fmt.Fprintf(&json, `{"t":%d}`+"\n", 2*i+1)
	}
	s.add("a.csv", "t,word\n"+csv.String())
	s.add("b.json.gz", zip(json.String()))
	s.exec(`CREATE STREAM timed (t bigint, word text) WITH (time = 't', time_unit = 'ms');
		CREATE SOURCE src INTO timed WITH (connector = 'file', path = '.')`)
	for _, events := range []string{"1", "50000", "200000"} {
		s.await("SELECT events >= "+events+" FROM freshet.connectors", "t")
		s.restart(func() {})
	}
	s.await("SELECT state FROM freshet.connectors", "finished")
	s.want("SELECT count(*), count(DISTINCT t), max(t) FROM timed", fmt.Sprintf("%d,%[1]d,%d", 2*each, 2*each-1))
	s.want(rejects, "")
}

func TestASourceQueriesTheLinesOfAFile(t *testing.T) {
	s := newSpool(t)
	s.add("a.json", "[\n {\"items\":\n[1, 2]},\n {\"items\": [3]}]")
	s.add("b.log", "title\n[info] 4\n\n[warn] 5")
	s.exec(`CREATE SOURCE a INTO s WITH (connector = 'file', path = 'a.json')
		AS SELECT item::int, topic || ':' || "offset" FROM message, jsonb_array_elements_text(payload->'items') item;
		CREATE SOURCE b INTO s WITH (connector = 'file', path = 'b.log', format = 'text', skip = 1)
		AS SELECT right(payload, 1)::int, topic || ':' || "offset" FROM message`)
	s.await("SELECT * FROM s ORDER BY n", "1,a.json:2; 2,a.json:2; 3,a.json:4; 4,b.log:2; 5,b.log:4")
}

func TestMistakesInAFileSource(t *testing.T) {
	s := newSpool(t)
	outside := filepath.Join(t.TempDir(), "outside.csv")
	must(t, os.WriteFile(outside, []byte("9,outside\n"), 0o600))
	must(t, os.Symlink(outside, s.path("link.csv")))
	s.add("dates.csv", "day\n01/02/2026\n")
	s.exec("CREATE STREAM days (day date)")
	for options, want := range map[string][2]string{
		"path = 'dates.csv'":                   {"22007", "date_order = 'dmy'"},
		"path = 'none.csv'":                    {"58P01", "follow = true"},
		"path = 'link*'":                       {"58P01", "no file"},
		"path = 'link.csv'":                    {"42501", ""},
		"path = '../*', follow = true":         {"42501", ""},
		"path = 'a['":                          {"22023", "not a valid pattern"},
		"path = 'dates.csv', start = 'latest'": {"22023", "follow = true"},
		"path = 'dates.csv', folow = true":     {"22023", `"follow"`},
	} {
		s.fails("CREATE SOURCE src INTO days WITH (connector = 'file', "+options+")", want[0], want[1])
	}
	// A followed file shows its fault, and is read once that is mended.
	s.exec("CREATE SOURCE src INTO days WITH (connector = 'file', path = 'later.csv', follow = true)")
	s.add("later.csv", "01/02/2026\n")
	s.await("SELECT last_error LIKE '%later.csv%line 1%day or the month%' FROM freshet.connectors", "t")
	s.add("later.csv", "13/02/2026\n")
	s.await("SELECT day::text FROM days", "2026-02-01; 2026-02-13")
}

func TestASourceTellsOfColumnsThatItCannotFill(t *testing.T) {
	s := newSpool(t)
	s.add("in.csv", "n\n1\n")
	var told []string
	conn, err := s.engine.Connect(engine.ConnOptions{OnNotice: func(n engine.Notice) { told = append(told, n.Message) }})
	must(t, err)
	_, err = conn.Exec(t.Context(), "CREATE SOURCE src INTO s WITH (connector = 'file', path = 'in.csv', follow = true)")
	must(t, err)
	must(t, conn.Close())
	if got := strings.Join(told, "; "); got != `in file 'in.csv', the data has no column "word", which takes its default` {
		t.Errorf("the notices are %q", got)
	}
	s.fails("ALTER STREAM s RENAME COLUMN n TO m", "0A000", "source src fills")
	s.exec("ALTER STREAM s ADD COLUMN more int; DROP SOURCE src; ALTER STREAM s RENAME COLUMN n TO m")
}

func TestAnErrorShowsNoRowToARoleThatMayNotReadRejects(t *testing.T) {
	s := newSpool(t)
	s.add("limits.csv", "n\n1\n")
	s.exec("CREATE TABLE limits (n int) WITH (connector = 'file', path = 'limits.csv'); CREATE USER dashboard; GRANT CREATE ON SCHEMA public TO dashboard")
	s.add("limits.csv", "private\n")
	s.fails("REFRESH TABLE limits", "22P02", "private")
	const quoted = "SELECT state, last_error LIKE '%private%' FROM freshet.connectors"
	s.want(quoted, "failing,t")
	s.exec("SET ROLE dashboard")
	s.want(quoted, "failing,f")
	s.exec("CREATE TABLE copied AS SELECT last_error FROM freshet.connectors")
	s.want("SELECT last_error LIKE '%private%' FROM copied", "f")
	s.exec("RESET ROLE; GRANT SELECT ON freshet.rejects TO dashboard; SET ROLE dashboard")
	s.want(quoted, "failing,t")
}
