//go:build unix

package clients

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/pgwire"
)

// patience is how long a test waits for something that should come at once.
const patience = 2 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// server has the objects of testdata/schema.sql. It keeps the errors that it
// sends, because clients pass over some in silence.
type server struct {
	net.Listener
	url, port string

	mu     sync.Mutex
	errors []string
}

func start(t *testing.T) *server {
	t.Helper()
	engine, err := core.Open(core.Options{})
	must(t, err)
	s := &server{}
	s.Listener, err = pgwire.Listen("127.0.0.1:0")
	must(t, err)
	wire := pgwire.Start(engine, s, pgwire.Options{})
	t.Cleanup(func() {
		wire.Close()
		must(t, engine.Close())
	})
	s.url = wire.URL()
	_, s.port, err = net.SplitHostPort(s.Addr().String())
	must(t, err)
	schema, err := os.ReadFile("testdata/schema.sql")
	must(t, err)
	_, err = s.connect(t).Exec(t.Context(), string(schema))
	must(t, err)
	return s
}

func (s *server) connect(t *testing.T) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), s.url)
	must(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (s *server) Accept() (net.Conn, error) {
	conn, err := s.Listener.Accept()
	return overheard{conn, s}, err
}

type overheard struct {
	net.Conn
	server *server
}

func (c overheard) Write(b []byte) (int, error) {
	if _, fields, found := bytes.Cut(b, []byte("SERROR\x00")); found {
		c.server.mu.Lock()
		c.server.errors = append(c.server.errors, strings.ReplaceAll(string(fields), "\x00", " "))
		c.server.mu.Unlock()
	}
	return c.Conn.Write(b)
}

func (s *server) wantNoErrors(t *testing.T) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.errors {
		t.Errorf("the server sent an error: %q", e)
	}
}

// need ends the test unless a command succeeds.
func need(t *testing.T, what string, command ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), command[0], command[1:]...).CombinedOutput(); err != nil {
		message := fmt.Sprintf("%s is not installed: %v\n%s", what, err, out)
		if os.Getenv("CI") == "" {
			t.Skip(message)
		}
		t.Fatal(message)
	}
}

// run returns the output of a command that must succeed.
func run(t *testing.T, input string, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}
