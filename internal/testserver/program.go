//go:build unix

package testserver

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Program starts a server that is ready once it listens on its port. command is
// called at each start.
func Program(t testing.TB, command func(*Server) *exec.Cmd) *Server {
	t.Helper()
	s := newServer(t)
	s.command = func() *exec.Cmd { return command(s) }
	s.ready = func() error {
		conn, err := net.Dial("tcp", s.Addr())
		if err != nil {
			return err
		}
		return conn.Close()
	}
	s.stop, s.crash = syscall.SIGTERM, syscall.SIGKILL
	s.Start()
	return s
}

// Dir returns the folder of the server's data.
func (s *Server) Dir() string { return s.dir }

// WriteFile puts a file in that folder, and returns its path.
func (s *Server) WriteFile(name, text string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, name)
	must(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Pause stops the server in its tracks, with its connections open, until Resume.
func (s *Server) Pause() { must(s.t, s.process.Signal(syscall.SIGSTOP)) }

// Resume lets a paused server go on.
func (s *Server) Resume() { must(s.t, s.process.Signal(syscall.SIGCONT)) }

// Log returns what the server has printed since it last started.
func (s *Server) Log() string {
	text, err := os.ReadFile(filepath.Join(s.dir, "log"))
	must(s.t, err)
	return string(text)
}
