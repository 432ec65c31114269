package engine

import (
	"context"
	"io"
	"strconv"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// ConnOptions say how a connection behaves.
type ConnOptions struct {
	// OnNotice, if set, is called with each notice and warning, during the call that
	// gives rise to it. It must not use the connection.
	OnNotice func(Notice)
}

// Conn is a session, with its own settings and transaction. It is for one
// goroutine at a time, and is cheap to make.
//
// Outside BEGIN each statement commits by itself, and has returned only when the
// views that it affects show it.
type Conn struct {
	engine  *Engine
	options ConnOptions
	session *session.Session // nil once closed
	// busy is the query whose rows are being read.
	busy *Rows
	// prepared has statements by their text, all described against one catalog.
	prepared map[string]*session.Statement
	against  *catalog.Catalog
}

// maxPrepared bounds the statements that a connection remembers.
const maxPrepared = 256

// Connect starts a session, which must be closed.
func (e *Engine) Connect(o ConnOptions) (*Conn, error) { return e.connect(o, nil) }

func (e *Engine) connect(o ConnOptions, settings map[string]string) (*Conn, error) {
	s, err := session.New(e.core, session.Options{Client: client{o.OnNotice}, Settings: settings})
	if err != nil {
		return nil, exported(err)
	}
	return &Conn{engine: e, options: o, session: s, prepared: map[string]*session.Statement{}}, nil
}

// Close rolls back any transaction, and ends the query that is being read.
// Subscriptions go on. Closing it again does nothing.
func (c *Conn) Close() error {
	if c.busy != nil {
		c.busy.end(errConnClosed)
	}
	if c.session != nil {
		c.session.Close()
	}
	c.session, c.prepared = nil, nil
	return nil
}

var (
	errConnClosed = sqlerr.New("08003", "the connection is closed")
	errBusy       = sqlerr.New(sqlerr.ObjectInUse, "the connection is busy with the rows of a query").
			WithHint("Close the Rows first, or use another connection.")
)

func (c *Conn) ready() error {
	switch {
	case c.session == nil:
		return exported(errConnClosed)
	case c.busy != nil:
		return exported(errBusy)
	}
	return nil
}

// Exec runs a statement, with args for $1, $2 and so on. Without args the text
// may hold several, which run up to the first error. It returns how many rows the
// last one wrote, or else returned; the rows themselves are dropped.
func (c *Conn) Exec(ctx context.Context, sql string, args ...any) (int64, error) {
	if err := c.ready(); err != nil {
		return 0, err
	}
	if len(args) == 0 {
		n, err := c.script(ctx, sql)
		return n, exportedIn(ctx, err)
	}
	p, err := c.bind(ctx, sql, args)
	if err != nil {
		return 0, exportedIn(ctx, err)
	}
	n, err := finish(ctx, p)
	return n, exportedIn(ctx, err)
}

func (c *Conn) script(ctx context.Context, sql string) (n int64, _ error) {
	statements, err := c.session.Parse(sql)
	if err != nil {
		return 0, err
	}
	for _, st := range statements {
		p, err := c.session.Start(ctx, st)
		if err != nil {
			return 0, err
		}
		if n, err = finish(ctx, p); err != nil {
			return 0, err
		}
	}
	return n, nil
}

func finish(ctx context.Context, p *session.Portal) (int64, error) {
	for {
		if rows, err := p.Next(ctx, 0); err != nil {
			return 0, err
		} else if rows == nil {
			return p.Count(), nil
		}
	}
}

func (c *Conn) prepare(ctx context.Context, sql string) (*session.Statement, error) {
	if cat := c.engine.core.Catalog(); cat != c.against || len(c.prepared) == maxPrepared {
		c.against = cat
		clear(c.prepared)
	}
	if st := c.prepared[sql]; st != nil {
		return st, nil
	}
	st, err := c.session.Prepare(ctx, "", sql, nil)
	if err == nil {
		c.prepared[sql] = st
	}
	return st, err
}

func (c *Conn) bind(ctx context.Context, sql string, args []any) (*session.Portal, error) {
	st, err := c.prepare(ctx, sql)
	if err != nil {
		return nil, err
	}
	params, _, err := c.session.Describe(ctx, st)
	if err != nil {
		return nil, err
	}
	if len(args) != len(params) {
		return nil, sqlerr.New(sqlerr.UndefinedParameter, "the statement takes %d arguments, and was given %d", len(params), len(args))
	}
	texts := make([][]byte, len(args))
	for i, arg := range args {
		if texts[i], err = textOf(arg, params[i]); err != nil {
			return nil, located(err, "parameter $"+strconv.Itoa(i+1))
		}
	}
	p, err := c.session.Bind(ctx, "", st, texts, nil, nil)
	if err == nil {
		p.Last()
	}
	return p, err
}

// Query runs one statement and returns its rows, which are computed as they are
// read, for as long as ctx lasts. The connection does nothing else until they have
// ended or been closed.
func (c *Conn) Query(ctx context.Context, sql string, args ...any) (*Rows, error) {
	return c.query(ctx, sql, args, false)
}

func (c *Conn) query(ctx context.Context, sql string, args []any, subscription bool) (*Rows, error) {
	if err := c.ready(); err != nil {
		return nil, err
	}
	p, err := c.bind(ctx, sql, args)
	switch {
	case err != nil:
	case subscription && !p.Live():
		err = sqlerr.New(sqlerr.SyntaxError, "Subscribe needs a SUBSCRIBE statement").WithHint("Write SUBSCRIBE before the query or the name.")
	default:
		err = p.Run(ctx)
	}
	if err != nil {
		return nil, exportedIn(ctx, err)
	}
	rows := &Rows{ctx: ctx, columns: p.Columns()}
	if rows.columns != nil {
		rows.conn, rows.portal, rows.ownsConn = c, p, subscription
		c.busy = rows
	}
	return rows, nil
}

// Subscribe starts a SUBSCRIBE statement, and so misses nothing that happens after
// it returns. The first three columns are seq, time and op. [Rows.Next] waits for
// each row, until the subscription or ctx ends.
//
// The rows take the connection's time zone and OnNotice, and are otherwise apart
// from it: the connection is free, and another goroutine may read them.
func (c *Conn) Subscribe(ctx context.Context, sql string, args ...any) (*Rows, error) {
	if err := c.ready(); err != nil {
		return nil, err
	}
	own, err := c.engine.connect(c.options, map[string]string{"timezone": c.session.Env().Location().String()})
	if err != nil {
		return nil, err
	}
	rows, err := own.query(ctx, sql, args, true)
	if err != nil {
		own.session.Close()
	}
	return rows, err
}

// client is a program as its session sees it.
type client struct{ onNotice func(Notice) }

func (c client) Notice(n sqlerr.Notice) {
	if c.onNotice == nil {
		return
	}
	severity := "NOTICE"
	if n.Warning {
		severity = "WARNING"
	}
	c.onNotice(Notice{Severity: severity, Code: string(n.Code), Message: n.Message, Detail: n.Detail, Hint: n.Hint})
}

func (client) CopyIn(bool, int) (io.Reader, error) {
	return nil, sqlerr.Unsupported("COPY FROM STDIN in an embedded engine", "Use Append, or COPY from a file.")
}

func (client) CopyOut(bool, int) (session.CopyWriter, error) {
	return nil, sqlerr.Unsupported("COPY TO STDOUT in an embedded engine", "Use Query, or COPY to a file.")
}

func (client) Flush() error { return nil }
