package main

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

type server struct {
	cmd     *exec.Cmd
	url     string
	startup time.Duration
}

var connectLine = regexp.MustCompile(`psql .* -p (\d+)`)

func start(flags ...string) *server {
	cmd, began := exec.Command(*freshet, append([]string{"serve", "--listen", "127.0.0.1:0", "--http", "off"}, flags...)...), time.Now()
	out := must(cmd.StdoutPipe())
	check(cmd.Start())
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if port := connectLine.FindStringSubmatch(lines.Text()); port != nil {
			return &server{cmd, "postgres://freshet@127.0.0.1:" + port[1] + "/freshet?sslmode=disable", time.Since(began)}
		}
	}
	panic("the server did not start: " + cmd.String())
}

// end stops the server, and returns the CPU time that it has used.
func (s *server) end(signal os.Signal) time.Duration {
	check(s.cmd.Process.Signal(signal))
	_ = s.cmd.Wait() // it may have been killed
	return s.cmd.ProcessState.UserTime() + s.cmd.ProcessState.SystemTime()
}

func connect(url string) *pgx.Conn { return must(pgx.Connect(context.Background(), url)) }

// run returns how long some statements took.
func run(url, sql string) time.Duration {
	conn := connect(url)
	defer func() { check(conn.Close(context.Background())) }()
	began := time.Now()
	must(conn.Exec(context.Background(), sql))
	return time.Since(began)
}
