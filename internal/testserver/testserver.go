//go:build unix

// Package testserver starts real PostgreSQL and Redis servers for tests, each on a free
// loopback port with its data in a temporary folder, and ends them with the test.
//
// A test whose server is not installed is skipped, or fails if CI is set. The package is not API.
package testserver

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"
)

// Server is a server process that a test owns. It keeps its port and its data across restarts.
type Server struct {
	// URL connects to the server, and holds Password.
	URL  string
	Port int

	t           testing.TB
	dir         string
	command     func() *exec.Cmd
	ready       func() error
	stop, crash syscall.Signal
	process     *os.Process
	exited      chan struct{}
}

// Password is the password that every server demands.
const Password = "open-sesame"

func newServer(t testing.TB) *Server {
	t.Helper()
	// Not t.TempDir, whose parent an unprivileged server could not enter.
	dir, err := os.MkdirTemp("", "freshet-server-")
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	address, err := net.ResolveTCPAddr("tcp", listener.Addr().String())
	must(t, err)
	must(t, listener.Close())
	s := &Server{t: t, dir: dir, Port: address.Port}
	t.Cleanup(func() {
		s.Kill()
		must(t, os.RemoveAll(dir))
	})
	return s
}

// Addr returns the server's host and port.
func (s *Server) Addr() string { return "127.0.0.1:" + strconv.Itoa(s.Port) }

// Start starts a server that was stopped or killed, and returns once it answers.
func (s *Server) Start() {
	s.t.Helper()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	must(s.t, err)
	cmd := s.command()
	cmd.Stdout, cmd.Stderr = log, log
	must(s.t, cmd.Start())
	must(s.t, log.Close())
	exited := make(chan struct{})
	s.process, s.exited = cmd.Process, exited
	go func() {
		_ = cmd.Wait() // Being killed is how it usually ends.
		close(exited)
	}()
	if err := s.await(); err != nil {
		text, _ := os.ReadFile(log.Name())
		s.t.Fatalf("%s: %v\n%s", cmd.Path, err, text)
	}
}

func (s *Server) await() error {
	deadline := time.After(time.Minute)
	for {
		err := s.ready()
		if err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return fmt.Errorf("exited before it answered: %w", err)
		case <-deadline:
			return err
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// Stop shuts the server down in good order, and returns once it has gone.
func (s *Server) Stop() { s.end(s.stop) }

// Kill ends the server as a crash would, and returns once it has gone. What it committed survives.
func (s *Server) Kill() { s.end(s.crash) }

func (s *Server) end(signal syscall.Signal) {
	if s.process == nil {
		return
	}
	_ = s.process.Signal(signal) // It may have exited already.
	<-s.exited
	s.process = nil
}

// find returns the path of a program: the last match of pattern, else the one on the PATH.
func find(t testing.TB, name, pattern string) string {
	t.Helper()
	if found, _ := filepath.Glob(pattern); len(found) > 0 {
		return found[len(found)-1]
	}
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skipf("%s is not installed", name)
	}
	must(t, err)
	return path
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
