//go:build unix

package outsidetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/freshet-sql/freshet/engine"
)

const (
	lags = "SELECT sum(lag) FROM freshet.connectors"
	// awkward is a text that would mean something in SQL, CSV, COPY, a path, a subject or a header.
	awkward = "../a.b *> 'q' \"r\", \\N\r\nX-Evil: {n}%"
)

// files returns the contents of those in a folder, hidden ones too, in order of name.
func files(t *testing.T, dir string) (names, texts []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	for _, e := range entries {
		text, err := os.ReadFile(filepath.Join(dir, e.Name()))
		must(t, err)
		names, texts = append(names, e.Name()), append(texts, string(text))
	}
	return names, texts
}

func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	if names, texts := files(t, dir); !slices.Equal(texts, want) {
		t.Errorf("%q\n got %q\nwant %q", names, texts, want)
	}
}

func TestFileBatches(t *testing.T) {
	dir := t.TempDir()
	d := open(t, engine.Options{ManualClock: true, Files: dir}, `
		CREATE STREAM s (ts timestamp, n int) WITH (time = 'ts', retention = '0');
		CREATE STREAM ns AS SELECT n FROM s;
		CREATE SINK by_rows FROM ns WITH (connector = 'file', path = 'rows', batch_rows = 2);
		CREATE SINK by_time FROM ns WITH (connector = 'file', path = 'time/n.jsonl');
		CREATE SINK by_window FROM ns WITH (connector = 'file', path = 'window', batch_window = '1 hour');
		INSERT INTO s VALUES ('2026-01-05 10:10', 1), ('2026-01-05 10:59', 2), ('2026-01-05 11:00', 3);
		ADVANCE CLOCK BY '59 seconds'; INSERT INTO s VALUES ('2026-01-05 11:01', 4);
		ADVANCE CLOCK BY '1 second'; INSERT INTO s VALUES ('2026-01-05 11:02', 5)`)
	const status = "SELECT name, events, lag FROM freshet.connectors"
	d.await(status, "by_rows,4,1; by_time,4,1; by_window,2,3")
	d.exec("ADVANCE STREAM s TO '2026-01-05 12:00'; ADVANCE CLOCK BY '1 minute'")
	d.await(status, "by_rows,4,1; by_time,5,0; by_window,5,0")
	d.exec("CLOSE STREAM s")
	d.await(lags, "0")
	wantFiles(t, dir+"/rows", "n\n1\n2\n", "n\n3\n4\n", "n\n5\n")
	wantFiles(t, dir+"/time", "{\"n\":1}\n{\"n\":2}\n{\"n\":3}\n{\"n\":4}\n", "{\"n\":5}\n")
	wantFiles(t, dir+"/window", "n\n1\n2\n", "n\n3\n4\n5\n")
	if names, _ := files(t, dir+"/window"); !strings.HasPrefix(names[1], "by_window-20260105T110000Z-") || !strings.HasSuffix(names[1], "-000000000003.csv") {
		t.Errorf("the files are %q", names)
	}
}

func TestFilesByTheRealClock(t *testing.T) {
	dir := t.TempDir()
	d := open(t, engine.Options{Files: dir}, `CREATE STREAM s (n int); CREATE STREAM odd AS SELECT n FROM s WHERE n % 2 = 1;
		CREATE SINK by_time FROM s WITH (connector = 'file', path = 'time', batch_interval = '20 ms');
		CREATE SINK by_window FROM odd WITH (connector = 'file', path = 'window', batch_window = '20 ms');
		CREATE SINK at_close FROM s WITH (connector = 'file', path = 'close');
		INSERT INTO s VALUES (1), (2)`)
	// No statement may move the clock meanwhile.
	eventually(t, "two files", func() bool {
		found, _ := filepath.Glob(dir + "/*/by_*.csv")
		return len(found) == 2
	})
	must(t, d.engine.Close())
	wantFiles(t, dir+"/window", "n\n1\n")
	wantFiles(t, dir+"/close", "n\n1\n2\n")
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting for " + what)
		}
	}
}

func TestFileFormats(t *testing.T) {
	dir := t.TempDir()
	d := open(t, engine.Options{Files: dir}, "CREATE STREAM s (n int, note text)")
	d.exec("INSERT INTO s VALUES (1, $1), (2, NULL)", awkward)
	for _, format := range []string{"csv", "json", "parquet"} {
		d.exec(fmt.Sprintf(`CREATE SINK "../%s" FROM s WITH (connector = 'file', path = '%[1]s', format = '%[1]s', start = 'earliest', batch_rows = 2)`, format))
		d.await(lags, "0")
		names, _ := files(t, filepath.Join(dir, format))
		if len(names) != 1 || !strings.HasPrefix(names[0], "%2E%2E%2F"+format) {
			t.Fatalf("the files are %q", names)
		}
		d.want(fmt.Sprintf("SELECT * FROM read_file('%s/%s')", format, names[0]), "1,"+awkward+"; 2,-")
	}
}

// TestHiddenFiles leaves the files of a crash before and after a batch was logged.
func TestHiddenFiles(t *testing.T) {
	dir := t.TempDir()
	d := open(t, engine.Options{Files: dir}, `CREATE STREAM s (n int);
		CREATE SINK k FROM s WITH (connector = 'file', path = '.', batch_rows = 1); INSERT INTO s VALUES (1)`)
	d.await(lags, "0")
	d.exec("ALTER SINK k PAUSE; INSERT INTO s VALUES (2)")
	names, _ := files(t, dir)
	label := strings.Split(names[0], "-")[2]
	must(t, os.Rename(filepath.Join(dir, names[0]), filepath.Join(dir, "."+label+".2."+names[0]+".tmp")))
	must(t, os.WriteFile(filepath.Join(dir, "."+label+".3.torn.csv.tmp"), []byte("n\n"), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, ".another.3.x.csv.tmp"), []byte("another's"), 0o600))
	d.exec("ALTER SINK k RESUME")
	d.await(lags, "0")
	wantFiles(t, dir, "another's", "n\n1\n", "n\n2\n")
}

// TestLaggingSink keeps rows through all that takes them from their stream.
func TestLaggingSink(t *testing.T) {
	o := engine.Options{Data: t.TempDir(), Files: t.TempDir()}
	d := open(t, o, `CREATE STREAM s (n int) WITH (retention = '1 kB');
		CREATE SINK k FROM s WITH (connector = 'file', path = '.', batch_interval = '0'); ALTER SINK k PAUSE;
		INSERT INTO s SELECT generate_series(1, 150000); TRUNCATE s; ALTER STREAM s ADD COLUMN more text; ALTER STREAM s RENAME TO renamed;
		INSERT INTO renamed VALUES (150001, 'x')`)
	must(t, d.engine.Close())
	d = open(t, o, "")
	d.want("SELECT state, events, lag FROM freshet.connectors", "paused,0,150001")
	d.want("SHOW CREATE k", "CREATE SINK k FROM renamed WITH (connector = 'file', path = '.', batch_interval = '0')")
	d.exec("ALTER SINK k RESUME")
	d.await("SELECT state, events, lag FROM freshet.connectors", "ok,150001,0")
	names, _ := files(t, o.Files)
	d.want("SELECT count(*), count(DISTINCT n), max(n) FROM read_file('"+names[0]+"', columns => 'n int')", "150001,150001,150001")
	d.exec("CHECKPOINT")
	if left, _ := filepath.Glob(o.Data + "/history-*"); len(left) > 0 {
		t.Errorf("the rows that were sent still take %q", left)
	}
}

func TestSinkStarts(t *testing.T) {
	dir := t.TempDir()
	sink := func(name, from, more string) string {
		return fmt.Sprintf("CREATE SINK %s %s WITH (connector = 'file', path = '%[1]s'%[3]s);", name, from, more)
	}
	d := open(t, engine.Options{ManualClock: true, Files: dir}, `CREATE STREAM s (n int); INSERT INTO s VALUES (1), (2);
		CREATE MATERIALIZED VIEW v AS SELECT count(*) FROM s; CREATE TABLE t (n int PRIMARY KEY); INSERT INTO t VALUES (7);`+
		sink("next", "FROM s", "")+sink("earliest", "FROM s", ", start = 'earliest'")+sink("second", "FROM s", ", after = 1")+
		sink("whole", "FROM v", "")+sink("later", "FROM v", ", start = 'latest'")+sink("rows", "FROM t", "")+
		sink("routed", "(n int CHECK (n < 40), kind text DEFAULT 'big')", "")+`
		CREATE ROUTER r AS INSERT ALL WHEN n > 2 THEN INTO routed (n) VALUES (10 * n) INTO t SELECT * FROM s;
		INSERT INTO s VALUES (3), (4); DELETE FROM t WHERE n = 7; TRUNCATE s`)
	d.want("SELECT object, reason FROM freshet.rejects", "r,error")
	d.fails("DROP MATERIALIZED VIEW v", "2BP01", "sink whole depends on")
	d.fails("DROP SINK routed", "2BP01", "router r")
	must(t, d.engine.Close())
	wantFiles(t, dir+"/next", "n\n3\n4\n")
	wantFiles(t, dir+"/earliest", "n\n1\n2\n3\n4\n")
	wantFiles(t, dir+"/second", "n\n2\n3\n4\n")
	wantFiles(t, dir+"/whole", "op,count\n+,2\n-,2\n+,3\n-,3\n+,4\n-,4\n+,0\n")
	wantFiles(t, dir+"/later", "op,count\n-,2\n+,3\n-,3\n+,4\n-,4\n+,0\n")
	wantFiles(t, dir+"/rows", "op,n\n+,7\n+,3\n+,4\n-,7\n")
	wantFiles(t, dir+"/routed", "n,kind\n30,big\n")
}

func TestSinkMistakes(t *testing.T) {
	const file = " WITH (connector = 'file', path = 'out'"
	d := open(t, engine.Options{Files: t.TempDir()}, `CREATE STREAM s (n int) WITH (retention = '0'); INSERT INTO s VALUES (1), (2);
		CREATE VIEW plain AS SELECT * FROM s; CREATE TABLE t (n int); CREATE TABLE ops (op text);
		CREATE SINK k FROM s`+file+"); CREATE SINK changes FROM t"+file+")")
	for _, c := range [][3]string{
		{"CREATE SINK x FROM s WITH (path = 'out')", "22023", "file, kafka, nats, postgres, webhook"},
		{"CREATE SINK x FROM s WITH (connector = 'kafak')", "0A000", "kafka"},
		{"CREATE SINK x FROM s" + file + ", batch_row = 1)", "22023", "batch_rows"},
		{"CREATE SINK x FROM s" + file + ", batch_rows = 0)", "22023", "from 1"},
		{"CREATE SINK x FROM s" + file + ", after = 0)", "55000", "after = 2"},
		{"CREATE SINK x FROM s" + file + ", after = 3)", "22023", "no event 3"},
		{"CREATE SINK x FROM t" + file + ", after = 0)", "22023", "of a stream"},
		{"CREATE SINK x FROM plain" + file + ")", "42809", "MATERIALIZED VIEW"},
		{"CREATE SINK x FROM freshet.queries" + file + ")", "42809", "of your own"},
		{"CREATE SINK x FROM ops" + file + ")", "42701", "another name"},
		{"CREATE SINK x (n int PRIMARY KEY)" + file + ")", "0A000", "option key"},
		{"CREATE SINK x FROM s WITH (connector = 'file', path = '../out')", "42501", "outside"},
		{"CREATE SINK x FROM s WITH (connector = 'file', path = 'a.csv', format = 'json')", "22023", ".jsonl"},
		{"CREATE SINK x FROM s WITH (connector = 'webhook', url = 'file:///x')", "22023", "not an HTTP URL"},
		{"CREATE SINK k FROM s" + file + ")", "42P07", "already exists"},
		{"CREATE ROUTER r AS INSERT INTO changes SELECT '+', n FROM s", "42809", "of its own"},
		{"SELECT * FROM k", "42809", "no rows to read"},
		{"INSERT INTO k VALUES (1)", "42809", "sink"},
		{"ALTER SINK k SET (path = 'other')", "0A000", "fixed"},
		{"ALTER SINK k SET (batch_window = 'soon')", "22023", "duration"},
	} {
		d.fails(c[0], c[1], c[2])
	}
	d.exec("DROP STREAM s CASCADE; DROP SINK changes; INSERT INTO t VALUES (1)")
	d.want("SELECT count(*) FROM freshet.connectors", "0")
}

// hook is an HTTP server that keeps the requests to which it answers 200.
type hook struct {
	*httptest.Server
	mu           sync.Mutex
	keys, bodies []string
}

// newHook starts one. answer is called for one request at a time.
func newHook(t *testing.T, answer func(w http.ResponseWriter, r *http.Request, body string) int) *hook {
	h := &hook{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // its sender was killed
		}
		h.mu.Lock()
		defer h.mu.Unlock()
		status := answer(w, r, string(body))
		if w.WriteHeader(status); status == http.StatusOK {
			h.keys, h.bodies = append(h.keys, r.Header.Get("Idempotency-Key")), append(h.bodies, string(body))
		}
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *hook) taken() (keys, bodies []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.keys), slices.Clone(h.bodies)
}

func TestWebhook(t *testing.T) {
	var tried []string
	var asked time.Time
	h := newHook(t, func(w http.ResponseWriter, r *http.Request, body string) int {
		if r.Method != http.MethodPost || r.Header.Get("Authorization") != "Bearer open-sesame" || r.Header.Get("X-Team") != "ops" {
			t.Errorf("got %s with %v", r.Method, r.Header)
		}
		switch tried = append(tried, r.Header.Get("Idempotency-Key")); {
		case len(tried) == 1:
			w.Header().Set("Location", "/elsewhere")
			return http.StatusFound
		case len(tried) == 2:
			w.Header().Set("Retry-After", "1")
			asked = time.Now()
			return http.StatusTooManyRequests
		case time.Since(asked) < time.Second:
			t.Error("Retry-After was not heeded")
		case strings.Contains(body, "bad"):
			return http.StatusUnprocessableEntity
		}
		return http.StatusOK
	})
	t.Setenv("TOKEN", "open-sesame")
	options := "connector = 'webhook', url = '" + h.URL + `', authorization = 'Bearer ${TOKEN}', headers = '{"X-Team": "ops"}'`
	d := open(t, manual, "CREATE STREAM s (v text); CREATE SINK k FROM s WITH ("+options+"); INSERT INTO s VALUES ('a'), ('bad'), (NULL)")
	d.await("SELECT state, lag, last_error FROM freshet.connectors", "ok,0,the webhook answered 422 Unprocessable Entity")
	d.want("SELECT object, reason, data FROM freshet.rejects", `k,refused,{"v": "bad"}`)
	keys, bodies := h.taken()
	label := strings.TrimSuffix(keys[0], "-1")
	if got, want := fmt.Sprint(tried, bodies), fmt.Sprintf(`[%s-1 %[1]s-1 %[1]s-1 %[1]s-2 %[1]s-3] [{"v":"a"} {"v":null}]`, label); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}

	d.exec("ALTER SINK k SET (on_error = 'retry', batch_rows = 10); INSERT INTO s VALUES ('b'), ('c'), ('bad'), ('d')")
	d.await("SELECT state, lag FROM freshet.connectors", "failing,2")
	keys, bodies = h.taken()
	if got, want := fmt.Sprint(keys[2:], bodies[2:]), fmt.Sprintf(`[%s-4-5] [[{"idempotency_key":"%[1]s-4","row":{"v":"b"}},{"idempotency_key":"%[1]s-5","row":{"v":"c"}}]]`, label); got != want {
		t.Errorf("got %s\nwant %s", got, want)
	}
	// A sink of rejects does not feed itself with what is refused.
	d.exec("ALTER SINK k SET (on_error = 'reject'); CREATE SINK rejected FROM freshet.rejects WITH (start = 'earliest', " + options + ")")
	d.await("SELECT events, lag FROM freshet.connectors", "7,0; 2,0")
	d.want("SELECT count(*) FROM freshet.rejects", "2")
	d.fails("CREATE SINK x FROM s WITH (connector = 'webhook', url = '"+h.URL+"', authorization = E'a\\r\\nX-Evil: 1')", "22023", "header cannot hold")
}
