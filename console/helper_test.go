package console_test

import (
	"encoding/base64"
	"encoding/json"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/freshet-sql/freshet/console"
	"github.com/freshet-sql/freshet/engine/core"
)

// site is an engine with the manual clock, served on a free loopback port.
type site struct {
	*console.Server
	t      *testing.T
	engine *core.Core
}

func start(t *testing.T, setup string) *site { return startIn(t, "", setup) }

func startIn(t *testing.T, data, setup string) *site {
	t.Helper()
	engine, err := core.Open(core.Options{ManualClock: true, Data: data})
	must(t, err)
	t.Cleanup(func() { must(t, engine.Close()) })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	s := &site{Server: console.Start(engine, listener, console.Options{Version: "v1.2.3"}), t: t, engine: engine}
	t.Cleanup(s.Close)
	s.sql(setup)
	return s
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// header is the headers of a request, which may include Host.
type header map[string]string

func as(user, password string) header {
	return header{"Authorization": "Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))}
}

// send makes a request, such as "GET /metrics", whose body the caller closes.
func (s *site) send(route string, h header, body io.Reader) *http.Response {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	r, err := http.NewRequestWithContext(s.t.Context(), method, s.URL()+path, body)
	must(s.t, err)
	for name, value := range h {
		r.Header.Set(name, value)
	}
	r.Host = h["Host"]
	response, err := http.DefaultClient.Do(r)
	must(s.t, err)
	return response
}

// expect makes a request, checks its status and that its body has each of the parts,
// and returns the body.
func (s *site) expect(route string, h header, body string, status int, parts ...string) string {
	s.t.Helper()
	response := s.send(route, h, strings.NewReader(body))
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	if response.StatusCode != status {
		s.t.Errorf("%s %v: status %d, want %d\n%s", route, h, response.StatusCode, status, text)
	}
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			s.t.Errorf("%s %v: no %s in\n%s", route, h, part, text)
		}
	}
	return string(text)
}

func script(sql string) string {
	text, _ := json.Marshal(map[string]string{"sql": sql}) // A map of strings cannot fail.
	return string(text)
}

// sql runs statements that must succeed, and checks that the answer has each of the parts.
func (s *site) sql(sql string, parts ...string) {
	s.t.Helper()
	if answer := s.expect("POST /api/query", nil, script(sql), http.StatusOK, parts...); strings.Contains(answer, `{"error":`) {
		s.t.Fatalf("%s\n%s", sql, answer)
	}
}
