//go:build unix

// Package natsserver starts real nats-server processes for tests and benchmarks. The
// program that imports it is itself the server, when it is started as Command does it,
// so nothing need be installed. It is not API.
package natsserver

import (
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"testing"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/freshet-sql/freshet/internal/testserver"
)

const variable = "FRESHET_BE_NATS_SERVER"

func init() {
	if os.Getenv(variable) == "" {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin) // it ends when the parent does, however that ends
		os.Exit(1)
	}()
	if err := serve(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve(args []string) error {
	flags := flag.NewFlagSet("nats-server", flag.ExitOnError)
	options, err := server.ConfigureOptions(flags, args, server.PrintServerAndExit, flags.Usage, server.PrintTLSHelpAndDie)
	if err != nil {
		return err
	}
	s, err := server.NewServer(options)
	if err != nil {
		return err
	}
	s.ConfigureLogger()
	s.Start()
	s.WaitForShutdown()
	return nil
}

// Command returns a nats-server with the given arguments, which ends if this process does.
func Command(args ...string) (*exec.Cmd, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(self, args...)
	cmd.Env = append(os.Environ(), variable+"=1")
	_, err = cmd.StdinPipe()
	return cmd, err
}

// Server is a nats-server with JetStream, whose streams survive Kill and Restart.
type Server struct {
	*testserver.Server
	t testing.TB
}

// Start starts one, with more arguments such as --routes.
func Start(t testing.TB, args ...string) *Server {
	t.Helper()
	s := testserver.Program(t, func(s *testserver.Server) *exec.Cmd {
		cmd, err := Command(append([]string{
			"--addr", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--jetstream", "--store_dir", s.Dir(),
			"--user", testserver.User, "--pass", testserver.Password,
		}, args...)...)
		if err != nil {
			t.Fatal(err)
		}
		return cmd
	})
	s.URL = fmt.Sprintf("nats://%s:%s@%s", testserver.User, testserver.Password, s.Addr())
	return &Server{s, t}
}

// Connect returns a client that ends with the test, or when the server goes.
func (s *Server) Connect(options ...nats.Option) jetstream.JetStream {
	s.t.Helper()
	conn, err := nats.Connect(s.URL, append(options, nats.NoReconnect())...)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	if err != nil {
		s.t.Fatal(err)
	}
	return js
}
