//go:build unix

package testserver

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// PostgresServer is a PostgreSQL server whose user and database are both "postgres".
type PostgresServer struct{ *Server }

// Postgres starts an empty PostgreSQL server, which takes a second or two.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	initdb := find(t, "initdb", "/usr/lib/postgresql/*/bin/initdb")
	s := newServer(t)
	s.URL = fmt.Sprintf("postgres://postgres:%s@%s/postgres?sslmode=disable", Password, s.Addr())
	secret := filepath.Join(s.dir, "password")
	must(t, os.WriteFile(secret, []byte(Password), 0o600))

	// PostgreSQL refuses to run as root.
	var owner *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		owner = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(t, os.Chown(s.dir, nobody, nobody))
		must(t, os.Chown(secret, nobody, nobody))
	}
	run := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), program), args...)
		cmd.Dir, cmd.SysProcAttr = s.dir, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	out, err := run("initdb", "-D", "data", "-U", "postgres", "-A", "password", "--pwfile", secret,
		"-E", "UTF8", "--locale", "C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, out)
	}
	s.command = func() *exec.Cmd {
		return run("postgres", "-D", "data", "-h", "127.0.0.1", "-p", strconv.Itoa(s.Port), "-k", "", "-F",
			"-c", "shared_buffers=16MB", "-c", "timezone=UTC")
	}
	p := &PostgresServer{s}
	s.ready = func() error { return p.exec("SELECT") }
	// SIGQUIT aborts every process without a checkpoint. SIGKILL would leave the children behind.
	s.stop, s.crash = syscall.SIGINT, syscall.SIGQUIT
	s.Start()
	return p
}

// Exec runs statements, and fails the test if one fails.
func (p *PostgresServer) Exec(sql string) {
	p.t.Helper()
	must(p.t, p.exec(sql))
}

func (p *PostgresServer) exec(sql string) error {
	ctx := context.Background()
	conn, err := pgconn.Connect(ctx, p.URL)
	if err != nil {
		return err
	}
	if err := conn.Exec(ctx, sql).Close(); err != nil {
		_ = conn.Close(ctx) // The statement's error says more.
		return err
	}
	return conn.Close(ctx)
}
