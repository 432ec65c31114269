// Package rig is what the benchmarks of a running server share: it starts the
// freshet binary, and talks to it or to PostgreSQL. Any failure panics.
package rig

import (
	"bufio"
	"context"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
)

// Freshet is the path of the binary to measure.
var Freshet = flag.String("freshet", "bin/freshet", "the binary to measure")

// Check panics on an error.
func Check(err error) {
	if err != nil {
		panic(err)
	}
}

// Must returns v, or panics on an error.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Server is a running freshet serve.
type Server struct {
	URL     string
	Startup time.Duration
	cmd     *exec.Cmd
}

var connectLine = regexp.MustCompile(`psql .* -p (\d+)`)

// Start returns a server that is ready for clients.
func Start(flags ...string) *Server {
	cmd, began := exec.Command(*Freshet, append([]string{"serve", "--listen", "127.0.0.1:0", "--http", "off"}, flags...)...), time.Now()
	out := Must(cmd.StdoutPipe())
	Check(cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port := connectLine.FindStringSubmatch(lines.Text()); port != nil {
			return &Server{"postgres://freshet@127.0.0.1:" + port[1] + "/freshet?sslmode=disable", time.Since(began), cmd}
		}
	}
	panic("the server did not start: " + cmd.String())
}

// Pid returns the ID of the server's process.
func (s *Server) Pid() int { return s.cmd.Process.Pid }

// End stops the server, and returns the CPU time that it has used.
func (s *Server) End(signal os.Signal) time.Duration {
	Check(s.cmd.Process.Signal(signal))
	_ = s.cmd.Wait() // it may have been killed
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

// Connect opens a connection.
func Connect(url string) *pgx.Conn { return Must(pgx.Connect(context.Background(), url)) }

// Close ends a connection.
func Close(conn *pgx.Conn) { Check(conn.Close(context.Background())) }

// Run returns how long some statements took.
func Run(url, sql string) time.Duration {
	conn := Connect(url)
	defer Close(conn)
	began := time.Now()
	Must(conn.Exec(context.Background(), sql))
	return time.Since(began)
}
