//go:build unix

package testserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"syscall"
	"testing"

	"github.com/redis/go-redis/v9"
)

// RedisServer is a Redis server that keeps its data across restarts.
type RedisServer struct{ *Server }

// Redis starts an empty Redis server.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	program := find(t, "redis-server", "/usr/bin/redis-server")
	s := newServer(t)
	s.URL = fmt.Sprintf("redis://:%s@%s", Password, s.Addr())
	s.command = func() *exec.Cmd {
		return exec.Command(program, "--bind", "127.0.0.1", "--port", strconv.Itoa(s.Port), "--dir", s.dir,
			"--requirepass", Password, "--save", "", "--appendonly", "yes", "--appendfsync", "no")
	}
	r := &RedisServer{s}
	s.ready = func() error {
		// A plain dial comes first, since the client logs the dials that fail.
		conn, err := net.Dial("tcp", s.Addr())
		if err != nil {
			return err
		}
		return errors.Join(conn.Close(), r.do("PING"))
	}
	s.stop, s.crash = syscall.SIGTERM, syscall.SIGKILL
	s.Start()
	return r
}

// Do runs one command, and fails the test if it fails.
func (r *RedisServer) Do(args ...any) {
	r.t.Helper()
	must(r.t, r.do(args...))
}

func (r *RedisServer) do(args ...any) error {
	client := redis.NewClient(&redis.Options{Addr: r.Addr(), Password: Password, MaxRetries: -1})
	err := client.Do(context.Background(), args...).Err()
	if errors.Is(err, redis.Nil) {
		err = nil
	}
	return errors.Join(err, client.Close())
}
