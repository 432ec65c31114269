// Package pgwire speaks version 3.0 of PostgreSQL's protocol. It decides how
// messages map to a session's calls, when output is flushed, and when a client
// is gone. What statements and transactions mean is left to package session.
//
// The package is not API; what it sends and accepts is.
package pgwire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net"
	"sync"
	"time"

	"github.com/xdg-go/scram"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	defaultMaxConnections = 1000
	defaultStartupTimeout = 10 * time.Second
	// acceptPause is the wait after a failed accept, as when descriptors run out.
	acceptPause = 100 * time.Millisecond
)

var errShutdown = sqlerr.New(sqlerr.AdminShutdown, "terminating connection due to administrator command")

// Options configures a Server. The zero value is ready to use.
type Options struct {
	// Log receives internal errors and broken connections. Nil discards them.
	Log *slog.Logger
	// MaxConnections limits the sessions. Zero means 1,000.
	MaxConnections int
	// StartupTimeout limits the wait for a new client to say who it is and to
	// prove it. Zero means 10 seconds.
	StartupTimeout time.Duration
	// TLS, if set, is offered to all clients and required of those on other machines.
	TLS *tls.Config
}

// Server serves one engine to the clients of one listener.
type Server struct {
	core     *core.Core
	options  Options
	binding  scram.ChannelBinding
	listener net.Listener
	life     context.Context
	end      context.CancelCauseFunc
	running  sync.WaitGroup

	mu      sync.Mutex
	conns   map[int32]*conn
	lastPID int32
}

// Listen opens a TCP listener.
func Listen(address string) (net.Listener, error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return nil, fmt.Errorf("cannot listen on %q: expected a host and a port, such as 127.0.0.1:5433", address)
	}
	return new(net.ListenConfig).Listen(context.Background(), "tcp", address)
}

// Start serves c to the clients of l until Close.
func Start(c *core.Core, l net.Listener, o Options) *Server {
	o.Log = cmp.Or(o.Log, slog.New(slog.DiscardHandler))
	o.MaxConnections = cmp.Or(o.MaxConnections, defaultMaxConnections)
	o.StartupTimeout = cmp.Or(o.StartupTimeout, defaultStartupTimeout)
	s := &Server{core: c, options: o, binding: bindingOf(o.TLS), listener: l, conns: map[int32]*conn{}}
	s.life, s.end = context.WithCancelCause(context.Background())
	s.running.Go(s.accept)
	return s
}

// URL returns what a client connects to.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://%s@%s/%[1]s", catalog.Database, s.listener.Addr())
}

// Close closes the listener, cancels running statements, rolls back open
// transactions, tells each client why, and waits for all that. The engine stays open.
func (s *Server) Close() {
	s.end(errShutdown)
	_ = s.listener.Close() // It fails only if it is closed already.
	s.running.Wait()
}

func (s *Server) accept() {
	for {
		socket, err := s.listener.Accept()
		switch {
		case err == nil:
			s.running.Go(newConn(s, socket).serve)
		case errors.Is(err, net.ErrClosed):
			return
		default:
			s.options.Log.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptPause)
		}
	}
}

// admit gives c a process ID that no other connection has.
func (s *Server) admit(c *conn) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.conns) >= s.options.MaxConnections {
		return sqlerr.New(sqlerr.TooManyConnections, "sorry, too many clients already").
			WithDetail("The server takes %d connections.", s.options.MaxConnections)
	}
	for c.pid == 0 || s.conns[c.pid] != nil {
		s.lastPID = s.lastPID%math.MaxInt32 + 1
		c.pid = s.lastPID
	}
	s.conns[c.pid] = c
	return nil
}

func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.pid)
}

// cancel interrupts what a connection is running, if the secret is its own.
func (s *Server) cancel(pid int32, secret []byte) {
	s.mu.Lock()
	c := s.conns[pid]
	s.mu.Unlock()
	if c != nil && subtle.ConstantTimeCompare(c.secret[:], secret) == 1 {
		c.work.interrupt()
	}
}
