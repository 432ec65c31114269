package session_test

import (
	"io"
	"strings"
	"testing"
)

const copySetup = `
	CREATE TABLE t (k int PRIMARY KEY, v text DEFAULT 'none');
	CREATE STREAM s (ts bigint, v text) WITH (time = 'ts', on_late = 'reject')`

func (c *client) copyIn(sql, data string) string {
	c.stdin = strings.NewReader(data)
	return c.simple(sql)
}

func TestCopyFrom(t *testing.T) {
	const skipped = "NOTICE COPY skipped 2 of 4 rows as malformed; "
	for _, test := range []struct{ sql, data, said, after string }{
		{"COPY t FROM STDIN", "1\ta\n2\t\\N\n\\.\nignored", "COPY 2", "1 a; 2 NULL; SELECT 2"},
		{"COPY t (k) FROM STDIN CSV HEADER WHERE k > 1", "k\n1\n2\n", "COPY 1", "2 none; SELECT 1"},
		{"COPY t (v, k) FROM STDIN CSV", "a,1\nb,x\n", `ERROR 22P02 COPY t, line 2, column k: "x"`, "SELECT 0"},
		{"COPY t FROM STDIN CSV WHERE k > 0", "0,a\n1,\"b\nb\"\n2,c\n1,d\n", "ERROR 23505 COPY t, line 5", "SELECT 0"},
		{"COPY t FROM STDIN (FORMAT csv, ON_ERROR ignore)", "1,a\nx,b\n1,c\n2,d\n", skipped + "COPY 2", "1 a; 2 d; SELECT 2"},
		{"COPY t FROM STDIN (FORMAT csv, ATOMIC false)", "1,a\nx,b\n", `ERROR 22P02 COPY t, line 2, column k: "x"`, "1 a; SELECT 1"},
		{"COPY s FROM STDIN CSV", "1,a\n,b\n", "ERROR 23502 COPY s, line 2", "SELECT 0"},
		{"COPY s FROM STDIN (FORMAT csv, ON_ERROR ignore)", "1,a\n,b\n\xff\n2,d\n", skipped + "COPY 2", "1 a; 2 d; SELECT 2"},
		{"COPY s FROM STDIN CSV", "2,a\n1,b\n", `NOTICE stream "s" rejected 1 of 2 rows as late or too far ahead; COPY 1`, "2 a; SELECT 1"},
		{"COPY s FROM STDIN (FORMAT csv, ATOMIC false)", "2,a\n1,b\n", `NOTICE stream "s" rejected 1 of 2 rows as late or too far ahead; COPY 1`, "2 a; SELECT 1"},
		{"COPY t FROM STDIN (FORMAT auto)", "\ufeffList\r\n\r\nV ;K\r\na;1\r\n\\.\r\n", "COPY 1", "1 a; SELECT 1"},
		{"COPY t FROM STDIN (FORMAT auto)", "k\n1\n", `NOTICE the data has no column "v", which takes its default; COPY 1`, "1 none; SELECT 1"},
		{"COPY t FROM STDIN (FORMAT auto)", "k,x,v\n1,y,a\n", `NOTICE column "x" of the data is left out; COPY 1`, "1 a; SELECT 1"},
		{"COPY t (k, v) FROM STDIN (FORMAT auto)", "k\n1\n", "ERROR 22P04 COPY t", "SELECT 0"},
		{"COPY t FROM STDIN (FORMAT auto)", "x,a\n", `ERROR 22P02 COPY t, line 1, column k: "x"`, "SELECT 0"},
		{"COPY t FROM STDIN (FORMAT auto)", "1,a\n\\.\nSELECT 1;\n", "ERROR 22P04 COPY t", "SELECT 0"},
		{"COPY t FROM STDIN (FORMAT auto, ON_ERROR ignore)", "k;v\n1;a\nx;b\n2;d\nTotal;3\n", skipped + "COPY 2", "1 a; 2 d; SELECT 2"},
		{"COPY t FROM STDIN (FORMAT auto, ATOMIC false)", `[{"k":1},{"v":null,"k":2}]`, "COPY 2", "1 none; 2 NULL; SELECT 2"},
		{"COPY t FROM STDIN (FORMAT json) WHERE k > 1", "{\"k\":1}\n{\"k\":2}\n\\.\n", "COPY 1", "2 none; SELECT 1"},
		{"COPY t FROM STDIN (FORMAT json)", "{\"k\":1}\n\n{\"k\":1}", "ERROR 23505 COPY t, line 3", "SELECT 0"},
		{"COPY t FROM STDIN (FORMAT auto, force_null (v))", "", "ERROR 22023", "SELECT 0"},
		{"COPY t (k, k) FROM STDIN", "", "ERROR 42701", "SELECT 0"},
		{"COPY t FROM STDIN (ON_ERROR maybe)", "", "ERROR 22023", "SELECT 0"},
	} {
		t.Run(test.sql, func(t *testing.T) {
			c := open(t, copySetup)
			c.equal(c.copyIn(test.sql, test.data), test.said)
			c.expect("TABLE "+strings.Fields(test.sql)[1], test.after)
		})
	}
}

func TestCopyRejects(t *testing.T) {
	c := open(t, copySetup)
	c.copyIn("COPY t FROM STDIN (FORMAT csv, ON_ERROR ignore)", "x,a\n,b\n")
	c.expect("SELECT object, reason, data FROM freshet.rejects",
		`t malformed {"line": 1, "text": "x,a"}; t malformed {"k": null, "v": "b"}; SELECT 2`)
}

// feed gives a line at each read, once it has called between.
type feed struct {
	lines   []string
	between func()
}

func (f *feed) Read(p []byte) (n int, _ error) {
	if len(f.lines) == 0 {
		return 0, io.EOF
	}
	f.between()
	n, f.lines = copy(p, f.lines[0]), f.lines[1:]
	return n, nil
}

func TestCopyThatIsNotAtomicCommitsAsItGoes(t *testing.T) {
	c := open(t, copySetup)
	other, seen := connect(t, c.core), ""
	c.stdin = &feed{[]string{"1\ta\n", "2\tb\n", "x\tc\n", "3\td\n"}, func() {
		seen += other.simple("SELECT (SELECT count(*) FROM s), count(*) FROM freshet.rejects")[:3] + ";"
	}}
	c.expect("COPY s FROM STDIN (atomic false, on_error ignore)", "NOTICE COPY skipped 1 of 4 rows as malformed; COPY 3")
	c.equal(seen, "0 0;1 0;2 0;2 1;")
	c.expect("BEGIN; COPY s FROM STDIN (atomic false)", "BEGIN; ERROR 25001")
}

func TestCopyTo(t *testing.T) {
	c := open(t, copySetup+"; INSERT INTO t VALUES (1, 'a,b'), (2, NULL); INSERT INTO s VALUES (1, 'x'); CLOSE STREAM s")
	c.expect("COPY t TO STDOUT", "1\ta,b\n; 2\t\\N\n; COPY 2")
	c.expect("COPY t (v, k) TO STDOUT CSV HEADER", "v,k\n; \"a,b\",1\n; ,2\n; COPY 2")
	c.expect("COPY (SUBSCRIBE s WITH (after = 0)) TO STDOUT CSV", "1,1970-01-01 00:00:00.001,+,1,x\n; COPY 1")
	c.expect("COPY (DELETE FROM t) TO STDOUT", "ERROR 0A000")

	messages := strings.Split(c.simple("COPY (DELETE FROM t RETURNING *) TO STDOUT (FORMAT binary)"), "; ")
	if len(messages) != 4 || messages[3] != "COPY 2" {
		t.Fatalf("want two rows, the trailer and the tag: %q", messages)
	}
	c.equal(c.copyIn("COPY t FROM STDIN (FORMAT binary); TABLE t", strings.Join(messages[:3], "")), "COPY 2; 1 a,b; 2 NULL; SELECT 2")
}
