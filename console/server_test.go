package console_test

import (
	"bufio"
	"net/http"
	"strings"
	"testing"
)

func TestOtherSitesAreRefused(t *testing.T) {
	s := start(t, "CREATE STREAM s (v int)")
	for _, h := range []header{
		{"Host": "rebound.example:8433"},
		{"Host": "rebound.example:8433", "Origin": "http://rebound.example:8433", "Sec-Fetch-Site": "same-origin"},
		{"Host": "127.0.0.1.example"},
		{"Origin": "http://other.example"},
		{"Origin": "http://127.0.0.1:1"},
		{"Origin": "null"},
		{"Sec-Fetch-Site": "cross-site"},
		{"Sec-Fetch-Site": "same-site"},
	} {
		s.expect("POST /streams/s", h, `{"v": 1}`, http.StatusForbidden, "42501")
		s.expect("POST /api/query", h, script("INSERT INTO s VALUES (1)"), http.StatusForbidden)
		s.expect("GET /metrics", h, "", http.StatusForbidden)
	}
	link := header{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}
	s.expect("POST /streams/s", link, `{"v": 1}`, http.StatusForbidden)
	s.sql("SELECT count(*) FROM s", `[["0"]]`)

	for _, h := range []header{link, {"Origin": s.URL()}, {"Host": "LocalHost:9000"}, {"Host": "[::1]"}} {
		s.expect("GET /", h, "", http.StatusOK, "<title>Freshet")
	}
}

func TestSignIn(t *testing.T) {
	s := start(t, `CREATE STREAM s (v int); CREATE STREAM private (v int);
		CREATE ROLE feeder LOGIN PASSWORD 'pä:ss'; GRANT INSERT ON s TO feeder`)
	const event = `{"v": 1}`
	s.expect("POST /streams/s", header{"X-Forwarded-For": "192.0.2.1"}, event, http.StatusUnauthorized, "28000")
	s.expect("POST /streams/s", as("feeder", "wrong"), event, http.StatusUnauthorized, "28P01")
	s.expect("POST /streams/s", header{"Authorization": "Bearer x"}, event, http.StatusUnauthorized, "Basic")
	s.sql("ALTER ROLE freshet PASSWORD 'top'")
	for _, route := range []string{"POST /streams/s", "POST /streams/missing", "POST /api/query", "GET /api/dataflow", "GET /metrics"} {
		s.expect(route, nil, event, http.StatusUnauthorized)
	}
	s.expect("GET /healthz", nil, "", http.StatusOK, `"ok"`)

	feeder := as("feeder", "pä:ss")
	s.expect("POST /streams/s", feeder, event, http.StatusOK, `{"rows":1}`)
	s.expect("POST /streams/private", feeder, event, http.StatusForbidden, "42501")
	s.expect("POST /api/query", feeder, script("SELECT * FROM s"), http.StatusOK, "42501")
	s.expect("GET /api/dataflow", feeder, "", http.StatusOK, `"user":"feeder"`)
	s.expect("POST /api/query", as("freshet", "top"), script("ALTER ROLE feeder NOLOGIN; SELECT count(*) FROM s"), http.StatusOK, `[["1"]]`)
	s.expect("POST /streams/s", feeder, event, http.StatusUnauthorized)
}

func TestScripts(t *testing.T) {
	s := start(t, "CREATE TABLE t (v int)")
	run := func(sql string, parts ...string) {
		t.Helper()
		s.expect("POST /api/query", nil, script(sql), http.StatusOK, parts...)
	}
	run("SELECT '😀', NULL; SELECT nope", `[["😀",null]]`, `"code":"42703"`, `"offset":26`)
	run("BEGIN; INSERT INTO t VALUES (1)", "rolled back")
	run("SUBSCRIBE t; SELECT 1", "0A000")
	run("COPY t FROM STDIN", "0A000")
	run("SELECT generate_series(1, 10001)", `["10000"]]`, `"cut":true`)
	run("INSERT INTO t SELECT generate_series(1, 30000) RETURNING v", `"cut":true`)
	run("SELECT count(*) FROM t", `[["30000"]]`)
	s.expect("POST /api/query", nil, "SELECT 1", http.StatusBadRequest)
}

func TestSubscriptionIsToldWhyItEnds(t *testing.T) {
	s := start(t, "CREATE STREAM s (v int)")
	for _, c := range []struct {
		end  func()
		code string
	}{
		{func() { s.sql("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()") }, "57014"},
		{s.Close, "57P01"},
	} {
		response := s.send("POST /api/query", nil, strings.NewReader(script("SUBSCRIBE s")))
		lines := bufio.NewScanner(response.Body)
		lines.Scan()
		c.end()
		if lines.Scan(); !strings.Contains(lines.Text(), c.code) {
			t.Errorf("got %q, want %s", lines.Text(), c.code)
		}
		must(t, response.Body.Close())
	}
}

func TestMetrics(t *testing.T) {
	s := start(t, `
		CREATE STREAM a (t bigint, v int) WITH (time = 't', time_unit = 's', on_late = 'reject');
		CREATE STREAM "b""" (t bigint, v int) WITH (time = 't', time_unit = 's');
		CREATE MATERIALIZED VIEW j AS SELECT a.v FROM a ASOF JOIN "b""" b USING (v);
		INSERT INTO "b""" VALUES (946684790, 1);
		INSERT INTO a VALUES (946684795, 1), (946684796, 1);
		INSERT INTO a VALUES (0, 1)`)
	text := s.expect("GET /metrics", nil, "", http.StatusOK,
		`freshet_build_info{version="v1.2.3"} 1`+"\n",
		`freshet_stream_events_total{stream="a"} 2`+"\n",
		`freshet_stream_lag_seconds{stream="a"} 4`+"\n",
		`freshet_rejected_rows_total{object="a"} 1`+"\n",
		`freshet_query_input_rows_total{query="j"} 3`+"\n",
		`freshet_query_queued_rows{query="j"} 2`+"\n",
		`freshet_query_lag_seconds{query="j"} 10`+"\n",
		`freshet_query_waiting_for{input="b\"",query="j"} 1`+"\n",
		"freshet_connections 0\n")
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "freshet_") {
			t.Errorf("metric without the prefix: %s", line)
		}
	}
	must(t, s.engine.Close())
	s.expect("GET /healthz", nil, "", http.StatusServiceUnavailable)
}
