package pgwire

import (
	"context"
	"errors"
	"io"
	"net"
	"net/netip"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// The types of the messages that a client sends after start-up.
const (
	msgQuery        = 'Q'
	msgParse        = 'P'
	msgBind         = 'B'
	msgDescribe     = 'D'
	msgExecute      = 'E'
	msgClose        = 'C'
	msgFlush        = 'H'
	msgSync         = 'S'
	msgFunctionCall = 'F'
	msgCopyData     = 'd'
	msgCopyDone     = 'c'
	msgCopyFail     = 'f'
	msgTerminate    = 'X'
)

func knownType(kind byte) bool { return strings.IndexByte("QPBDECHSFdcfX", kind) >= 0 }

// farewell is how long a connection that is ending waits for its client.
const farewell = time.Second

// conn is one client. Apart from work, it belongs to the goroutine of serve.
type conn struct {
	server *Server
	socket net.Conn
	// life ends, with the reason as its cause, when the connection must.
	life context.Context
	end  context.CancelCauseFunc
	in   *input
	out  output
	work work

	encrypted bool
	pid       int32
	secret    [4]byte
	session   *session.Session
	// idle is set from a ReadyForQuery until the next message.
	idle bool
	// skipping is set from an error in the extended protocol until Sync.
	skipping bool
	// text is the SQL that the current message is about.
	text    string
	formats []int16
}

func newConn(s *Server, socket net.Conn) *conn {
	c := &conn{server: s, socket: socket}
	c.life, c.end = context.WithCancelCause(s.life)
	gone := func() { c.end(errGone) }
	c.in, c.out = newInput(c.life, socket, gone), output{socket: socket, gone: gone}
	return c
}

func (c *conn) serve() {
	defer c.end(errGone)
	defer func() { _ = c.socket.Close() }() // Nothing is left to send.
	defer context.AfterFunc(c.life, c.wake)()

	var fatal *sqlerr.Error
	if err := c.guarded(c.converse); errors.As(err, &fatal) && !errors.Is(err, errGone) {
		if !errors.Is(err, errShutdown) {
			c.server.options.Log.Warn("connection ended", "client", c.socket.RemoteAddr(), "error", fatal.Message)
		}
		_ = c.socket.SetWriteDeadline(time.Now().Add(farewell)) // On a closed socket the write fails too.
		c.out.sendError("FATAL", fatal, "")
		c.in.skipRefused()
		if tcp, ok := c.socket.(*net.TCPConn); ok && tcp.CloseWrite() == nil {
			c.in.drain()
		}
	}
}

// connection returns what other sessions may see of c, and do to it.
func (c *conn) connection() *session.Connection {
	to, _ := netip.ParseAddrPort(c.socket.LocalAddr().String()) // A pipe has none.
	return &session.Connection{Client: c.client(), Server: to, Cancel: c.work.interrupt, Terminate: func() { c.end(errShutdown) }}
}

// wake makes blocked reads and writes return.
func (c *conn) wake() {
	c.in.setDeadline(longAgo)
	_ = c.socket.SetWriteDeadline(time.Now().Add(farewell)) // On a closed socket the write fails too.
}

// guarded turns a panic of f into its error.
func (c *conn) guarded(f func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			e := sqlerr.Recovered(value)
			if err = e; e.Code == sqlerr.InternalError {
				c.server.options.Log.Error("panic", "value", value, "stack", string(debug.Stack()))
			}
		}
	}()
	return f()
}

// converse handles messages until the connection ends. The client is told the
// reason if that is a *sqlerr.Error.
func (c *conn) converse() error {
	defer c.server.release(c)
	defer func() {
		if c.session != nil {
			c.session.Close()
		}
	}()
	err := c.startup()
	for err == nil && c.life.Err() == nil {
		err = c.step()
	}
	if c.life.Err() != nil {
		return context.Cause(c.life)
	}
	return err
}

func (c *conn) step() error {
	kind, body, err := c.receive()
	switch {
	case err != nil:
		return err
	case kind == msgTerminate:
		return io.EOF
	case c.skipping && kind != msgSync:
		return nil
	case kind == msgCopyData || kind == msgCopyDone || kind == msgCopyFail:
		return nil // The rest of a COPY that has failed.
	}
	c.idle, c.text = false, ""
	ctx := c.work.begin(c.life)
	err = c.guarded(func() error { return c.handle(ctx, kind, body) })
	c.in.unwatch()
	c.work.end()
	if c.life.Err() != nil {
		return context.Cause(c.life)
	}
	if err != nil {
		c.fail(sqlerr.From(err))
	}
	if kind == msgQuery || kind == msgSync || kind == msgFunctionCall {
		c.ready()
	}
	return nil
}

// receive returns the next message, within the session's limit on being idle.
func (c *conn) receive() (kind byte, body []byte, err error) {
	limit, timedOut := c.session.IdleLimit()
	if !c.idle || limit == 0 {
		return c.in.next()
	}
	c.in.setDeadline(time.Now().Add(limit))
	defer c.in.setDeadline(time.Time{})
	if kind, body, err = c.in.next(); errors.Is(err, os.ErrDeadlineExceeded) {
		err = timedOut
	}
	return kind, body, err
}

func (c *conn) handle(ctx context.Context, kind byte, body []byte) error {
	switch kind {
	case msgQuery:
		return c.query(ctx, body)
	case msgParse:
		return c.parse(ctx, body)
	case msgBind:
		return c.bind(ctx, body)
	case msgDescribe:
		return c.describe(ctx, body)
	case msgExecute:
		return c.execute(ctx, body)
	case msgClose:
		return c.close(body)
	case msgSync:
		return c.session.Sync(ctx)
	case msgFlush:
		c.out.flush()
		return nil
	}
	return sqlerr.Unsupported("the function call message", "Call the function in a SELECT.")
}

func (c *conn) fail(e *sqlerr.Error) {
	if e.Code == sqlerr.InternalError {
		c.server.options.Log.Error("internal error", "error", e.Message, "detail", e.Detail)
	}
	c.session.Fail()
	c.skipping = true
	c.out.sendError("ERROR", e, c.text)
}

func (c *conn) ready() {
	c.idle, c.skipping, c.text = true, false, ""
	c.session.Idle()
	c.sendChanges()
	c.out.send(&pgproto3.ReadyForQuery{TxStatus: c.session.Status()})
	c.out.flush()
}

func (c *conn) sendChanges() {
	for _, s := range c.session.Changes() {
		c.out.send(&pgproto3.ParameterStatus{Name: s.Name, Value: printable(s.Value)})
	}
}

// decode fills msg, whose bytes may then point into body.
func decode(msg pgproto3.FrontendMessage, body []byte) error {
	if err := msg.Decode(body); err != nil {
		return sqlerr.New(sqlerr.ProtocolViolation, "invalid message format").WithDetail("%v.", err)
	}
	return nil
}
