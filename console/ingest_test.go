package console_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const readings = `CREATE STREAM s (t bigint NOT NULL, k text DEFAULT 'none') WITH (time = 't'); CREATE TABLE tab (v int)`

func typed(contentType string) header { return header{"Content-Type": contentType} }

func zipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w, err := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	must(t, err)
	_, err = io.WriteString(w, text)
	must(t, err)
	must(t, w.Close())
	return out.String()
}

func TestPostTakesEachFormat(t *testing.T) {
	const lines = "{\"t\": 1, \"k\": \"a\"}\n{\"k\": \"b\", \"t\": 2}\n"
	s := start(t, readings)
	for _, c := range []struct {
		header     header
		body, rows string
	}{
		{typed("application/json"), "{\n  \"t\": 1\n}", `[["1","none"]]`},
		{typed("application/json; charset=utf-8"), `[{"t": 1, "k": null}, {"t": 2, "k": "b"}]`, `[["1",null],["2","b"]]`},
		{typed("application/x-ndjson"), lines, `[["1","a"],["2","b"]]`},
		{typed("application/x-www-form-urlencoded"), `{"t": 1, "k": "a&b=c"}`, `[["1","a\u0026b=c"]]`},
		{typed("text/csv"), "k,t\r\na,1\r\n", `[["1","a"]]`},
		{typed("text/csv; header=absent"), "1,a\n", `[["1","a"]]`},
		{header{"Content-Encoding": "gzip", "Content-Type": "application/json"}, zipped(t, lines), `[["1","a"],["2","b"]]`},
		{nil, zipped(t, "t;k\n1;a\n"), `[["1","a"]]`},
	} {
		s.expect("POST /streams/s", c.header, c.body, http.StatusOK)
		s.sql("SELECT * FROM s ORDER BY t; TRUNCATE s", c.rows)
	}
	s.expect("POST /streams/s", typed("application/json"), "[]", http.StatusOK, `{"rows":0}`)
	s.expect("POST /streams/s?on_error=ignore", typed("application/json"), lines+`{"t": "x"}`, http.StatusOK, `"rows":2`, "skipped 1 of 3")
	s.sql("SELECT object, reason FROM freshet.rejects", `[["s","malformed"]]`)
}

func TestRefusedPostTakesNothing(t *testing.T) {
	const good = "{\"t\": 20}\n"
	s := start(t, readings+"; ADVANCE STREAM s TO 10")
	json, packed := typed("application/json"), zipped(t, strings.Repeat(good, 1000))
	for _, c := range []struct {
		path   string
		header header
		body   string
		status int
		parts  []string
	}{
		{"s", json, good + `{"t": "x"}`, http.StatusBadRequest, []string{"22P02", "line 2"}},
		{"s", json, good + `{"t": 21`, http.StatusBadRequest, []string{`"code":"22`}},
		{"s", json, good + `{"k": "a"}`, http.StatusBadRequest, []string{"23502"}},
		{"s", json, good + `{"t": 5}`, http.StatusBadRequest, []string{"22023", "lateness"}},
		{"s", json, packed[:len(packed)-4], http.StatusBadRequest, []string{"22P04"}},
		{"s", header{"Content-Encoding": "gzip"}, good, http.StatusBadRequest, []string{"22P04"}},
		{"s", json, zipped(t, strings.Repeat(good+strings.Repeat(" ", 1<<20), 65)), http.StatusRequestEntityTooLarge, []string{"54000"}},
		{"s", typed("multipart/form-data; boundary=x"), good, http.StatusUnsupportedMediaType, []string{"0A000"}},
		{"s", header{"Content-Encoding": "br"}, good, http.StatusUnsupportedMediaType, []string{"0A000"}},
		{"s?atomic=false", json, good, http.StatusBadRequest, []string{"0A000"}},
		{"s?on_eror=ignore", json, good, http.StatusBadRequest, []string{"on_error"}},
		{"missing", json, good, http.StatusNotFound, []string{"42P01"}},
		{"tab", json, `{"v": 1}`, http.StatusBadRequest, []string{"42809"}},
	} {
		s.expect("POST /streams/"+c.path, c.header, c.body, c.status, c.parts...)
	}
	s.expect("GET /streams/s", nil, "", http.StatusMethodNotAllowed)
	s.sql("CLOSE STREAM s; SELECT count(*) FROM s", `[["0"]]`)
	s.expect("POST /streams/s", json, good, http.StatusConflict, "55000")
}

func TestAcknowledgedPostIsInTheLog(t *testing.T) {
	data, copied := t.TempDir(), filepath.Join(t.TempDir(), "copy")
	startIn(t, data, readings).expect("POST /streams/s", typed("application/json"), `{"t": 7}`, http.StatusOK)
	// The first engine is still open, so the copy is what a crash would leave.
	must(t, os.CopyFS(copied, os.DirFS(data)))
	startIn(t, copied, "").sql("SELECT t FROM s", `[["7"]]`)
}
