// Package script runs a file of SQL in a session and prints what it returns. It
// decides how rows and errors look on a terminal, and what SUBSCRIBE means when
// the subscriber is also the only writer.
//
// The package is not API; the commands that use it are.
package script

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core"
	"github.com/freshet-sql/freshet/engine/session"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Source is a script's text, and the name by which messages refer to it.
type Source struct {
	Name, Text string
}

// Options says where a script reads and prints.
type Options struct {
	Format Format
	// Settings are those that the script starts with.
	Settings map[string]string
	// Stdin feeds COPY FROM STDIN. Nil refuses that statement.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Progress shows long statements on Stderr, which must be a terminal.
	Progress bool
	// Shared says that others will write to the engine once the script has run.
	Shared bool
	// Once skips the statements that an earlier run has made take effect.
	Once bool
}

// Runner runs one script: Run, then Finish or Follow, then Close.
type Runner struct {
	core    *core.Core
	source  Source
	options Options
	screen  *screen
	session *session.Session
	// start is the offset of the statement that is running.
	start         int
	subscriptions []*subscription
	// met counts the statements so far, by the hash of their text.
	met map[[sha256.Size]byte]int
}

// New returns a Runner that has run nothing yet.
func New(c *core.Core, source Source, o Options) *Runner {
	source.Text = strings.TrimPrefix(source.Text, "\uFEFF")
	return &Runner{core: c, source: source, options: o, screen: newScreen(source, o)}
}

// Run runs the statements up to the first that fails, which gives an *Error.
// Subscriptions stay open.
func (r *Runner) Run(ctx context.Context) (err error) {
	if r.session, err = session.New(r.core, session.Options{Client: client{r, ctx}, Settings: r.options.Settings}); err != nil {
		return err
	}
	defer r.session.Close()
	defer r.screen.idle()
	for statements := r.session.Script(r.source.Text); ; {
		parsed, parseErr := statements.Next()
		if errors.Is(parseErr, io.EOF) {
			break
		}
		if err := r.catchUp(ctx); err != nil {
			return err
		}
		if parseErr != nil {
			return r.source.locate(parseErr, r.start)
		}
		r.start = parsed.Start
		r.screen.working(parsed.Start)
		if err := r.once(ctx, parsed); err != nil {
			return r.source.locate(err, r.start)
		}
	}
	if r.session.Status() != 'I' {
		r.notice(sqlerr.Notice{Warning: true, Message: "the script ends inside a transaction, which is rolled back", Hint: "End it with COMMIT."})
	}
	return nil
}

func (r *Runner) statement(ctx context.Context, parsed cql.Parsed) error {
	switch stmt := parsed.Statement.(type) {
	case *cql.Subscribe:
		return r.subscribe(ctx, stmt, nil)
	case *cql.Declare:
		r.boundCursor(stmt)
	case *cql.Copy:
		if subscribe, ok := stmt.Query.(*cql.Subscribe); ok && stmt.File == nil {
			return r.subscribe(ctx, subscribe, stmt)
		}
		if stmt.From && stmt.File != nil {
			// The file may be an endless pipe, and results should not wait for it.
			return r.following(ctx, func(ctx context.Context) error { return r.execute(ctx, parsed) })
		}
	}
	return r.execute(ctx, parsed)
}

func (r *Runner) execute(ctx context.Context, parsed cql.Parsed) error {
	p, err := r.session.Start(ctx, session.NewStatement(r.source.Text, parsed))
	if err != nil {
		return err
	}
	if p.Columns() != nil {
		if err := r.print(ctx, p); err != nil {
			return err
		}
	}
	return r.session.Sync(ctx)
}

func (r *Runner) print(ctx context.Context, p *session.Portal) error {
	out := r.screen.open(r.options.Format.layout(p.Columns(), r.session.Env()))
	for {
		rows, err := p.Next(ctx, 0)
		switch {
		case err != nil:
			return errors.Join(err, out.flush())
		case rows == nil:
			return out.finish()
		}
		if err := out.add(rows); err != nil {
			return err
		}
	}
}

func (r *Runner) notice(n sqlerr.Notice) {
	severity := "NOTICE"
	if n.Warning {
		severity = "WARNING"
	}
	r.screen.say(r.source.place(r.start).String() + ": " + severity + ": " + n.Message + "\n" + remarks(n.Detail, n.Hint, ""))
}

// Close ends what is left of the subscriptions and of the progress line.
func (r *Runner) Close() {
	for _, s := range r.subscriptions {
		s.Close()
	}
	r.screen.close()
}

// client is a Runner as its session sees it.
type client struct {
	*Runner
	ctx context.Context
}

func (c client) Notice(n sqlerr.Notice) { c.notice(n) }

func (c client) Flush() error { return nil }

func (c client) CopyIn(bool, int) (io.Reader, error) {
	if c.options.Stdin == nil {
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "standard input is not available to this script").
			WithHint("Use COPY ... FROM 'file', or give freshet run the script as a file.")
	}
	return c, nil
}

// Read reads standard input only once subscriptions have caught up, so that slow
// output holds the input back. They go on printing while it waits.
func (c client) Read(p []byte) (n int, err error) {
	if err := c.catchUp(c.ctx); err != nil {
		return 0, err
	}
	err = c.following(c.ctx, func(context.Context) (err error) {
		n, err = c.options.Stdin.Read(p)
		return err
	})
	return n, err
}

func (c client) CopyOut(bool, int) (session.CopyWriter, error) { return copyWriter{c.screen}, nil }

type copyWriter struct{ screen *screen }

func (w copyWriter) WriteRows(data []byte, _ []int) error { return w.screen.print(data) }

func (w copyWriter) Close() error { return nil }
