package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// copyIn is one COPY FROM at work.
type copyIn struct {
	*loader
	portal  *Portal
	options format.Options
	decoder rowSource
	// file is set if the data is read as people save it, and not as PostgreSQL writes it.
	file *file.Copy
	// atomic is clear if each chunk commits by itself. With ignore, bad rows go to
	// freshet.rejects.
	atomic, ignore bool

	where *expr.Program
	// passed has, if there is a condition, where each of chosen's rows was in its chunk.
	passed []int32
	chosen vec.Batch
	part   vec.Chunk

	skipped, late int64
	lateWarning   sqlerr.Notice
}

func (p *Portal) copyFrom(ctx context.Context, stmt *cql.Copy) error {
	p.verb, p.counted, p.wrote = "COPY", true, true
	c, err := p.newCopyIn(stmt)
	if err != nil {
		return err
	}
	if stmt.File == nil {
		return c.fromClient(ctx)
	}
	f, err := p.session.openFile(stmt.File, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // it was only read
	// A pipe may have nothing to read for ever.
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	if err := c.load(ctx, f); ctx.Err() == nil {
		return fileError("read", stmt.File, err)
	}
	return ctx.Err()
}

func (p *Portal) newCopyIn(stmt *cql.Copy) (*copyIn, error) {
	s := p.session
	if err := s.writable("COPY FROM"); err != nil {
		return nil, err
	}
	target, err := s.core.Catalog().Resolve(stmt.Table)
	if err != nil {
		return nil, err
	}
	c := &copyIn{portal: p, atomic: true}
	if c.loader, err = newLoader(target, stmt.Columns, p.planning()); err != nil {
		return nil, at(stmt.Table, err)
	}
	if file.IsCopy(stmt.Options) {
		c.options.Name = "COPY " + target.Name
		c.file, err = file.NewCopy(stmt.Options, c.fields, len(stmt.Columns) == 0, "atomic", "on_error")
	} else {
		c.options, err = format.CopyOptions(stmt.Options, true, target.Name, c.fields, "atomic", "on_error")
	}
	if err != nil {
		return nil, err
	}
	for _, o := range stmt.Options {
		if err := c.configure(o); err != nil {
			return nil, at(o, err)
		}
	}
	c.options.Time, c.options.ReadAhead = p.calendar(), c.atomic
	if stmt.Where != nil {
		cond, layout, err := planner.Scalar(stmt.Where, target, types.Bool, "COPY FROM WHERE", p.planning())
		if err != nil {
			return nil, err
		}
		c.where = expr.Compile(cond, layout, &p.env)
		c.chosen = *vec.NewBatch(target.Types())
	}
	return c, nil
}

func (p *Portal) calendar() datetime.Context {
	return datetime.Context{Zone: datetime.FromLocation(p.env.Zone), Now: p.env.Now, HasNow: true}
}

func (c *copyIn) configure(o cql.Option) (err error) {
	switch value := strings.ToLower(o.Value); {
	case o.Name == "atomic":
		if c.atomic, err = option.Bool(o); err == nil && !c.atomic {
			err = c.portal.session.needNoBlock("COPY (atomic false)")
		}
	case o.Name != "on_error" || value == "stop":
	case value != "ignore":
		err = sqlerr.New(sqlerr.InvalidParameterValue, "COPY ON_ERROR %q not recognized", o.Value).WithHint("Write stop or ignore.")
	case c.options.Kind == format.Binary:
		err = sqlerr.New(sqlerr.SyntaxError, "only ON_ERROR STOP is allowed in BINARY mode")
	default:
		c.ignore, c.options.Reject = true, c.rejectLine
	}
	return err
}

func (c *copyIn) fromClient(ctx context.Context) error {
	// Unless it is told that the data is binary, psql drops all after a zero byte on a line.
	r, err := c.portal.session.client.CopyIn(c.options.Kind == format.Binary || c.file != nil && c.file.Binary(), len(c.fields))
	if err != nil {
		return err
	}
	if err := c.load(ctx, r); err != nil {
		return err
	}
	// The client may yet call the copy off, after its end marker.
	_, err = io.Copy(io.Discard, r)
	return err
}

func (c *copyIn) load(ctx context.Context, r io.Reader) error {
	if c.ignore && !c.atomic {
		r = c.committing(ctx, r)
	}
	if c.file == nil {
		c.decoder = format.NewDecoder(r, c.fields, c.options)
	} else {
		rows, err := c.openRows(r)
		if err != nil {
			return err
		}
		defer rows.Close()
		c.decoder = rows
	}
	for {
		rows, err := c.decoder.Next()
		if err == nil {
			err = ctx.Err()
		}
		if err == nil && rows != nil {
			err = c.take(ctx, rows)
		}
		if err != nil {
			return c.interrupted(err)
		}
		if rows == nil {
			c.summarize()
			return nil
		}
	}
}

// committing returns r, but commits before each wait for it. Rejects would otherwise
// pile up unseen for as long as a feed has no good row.
func (c *copyIn) committing(ctx context.Context, r io.Reader) readerFunc {
	return func(p []byte) (int, error) {
		if _, err := c.portal.session.txn.Commit(ctx); err != nil {
			return 0, err
		}
		return r.Read(p)
	}
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// interrupted adds to an error how much of the copy stays.
func (c *copyIn) interrupted(err error) error {
	e, ok := errors.AsType[*sqlerr.Error](err)
	if !ok || c.atomic {
		return err
	}
	return e.WithDetail("%s", strings.TrimSpace(fmt.Sprintf("%s Rows committed before the error: %d.", e.Detail, c.portal.count)))
}

func (c *copyIn) take(ctx context.Context, rows *vec.Chunk) error {
	whole, err := c.widen(rows)
	if err != nil {
		return err
	}
	if c.where != nil {
		var failures []expr.Failure
		if c.passed, failures = c.where.Select(whole, c.passed); len(failures) > 0 {
			return c.onLine(int(failures[0].Row), failures[0].Err)
		}
		c.chosen.Select(whole, c.passed)
		whole = &c.chosen
	}
	taken, err := c.insert(&whole.Chunk, 0, whole.N)
	if err != nil {
		return err
	}
	if !c.atomic {
		done, err := c.portal.session.txn.Commit(ctx)
		if err != nil {
			return sqlerr.From(err).WithWhere("%s, counting rows from line %d", c.options.Name, c.decoder.Line(0))
		}
		if c.late == 0 && done.Rejected > 0 {
			c.lateWarning = done.Notices[0]
		}
		c.late, taken = c.late+done.Rejected, taken-done.Rejected
	}
	c.portal.count += taken
	return nil
}

// insert writes some rows, and halves them to find those that break a constraint.
func (c *copyIn) insert(rows *vec.Chunk, lo, hi int) (taken int64, _ error) {
	c.part.View(rows, lo, hi)
	err := c.portal.session.txn.Insert(c.target, &c.part)
	if err == nil {
		return int64(hi - lo), nil
	}
	failure := sqlerr.From(err)
	if class := failure.Code[:2]; class != "22" && class != "23" {
		return 0, err
	}
	if middle := (lo + hi) / 2; middle > lo {
		if taken, err = c.insert(rows, lo, middle); err != nil {
			return 0, err
		}
		more, err := c.insert(rows, middle, hi)
		return taken + more, err
	}
	row := lo
	if c.where != nil {
		row = int(c.passed[lo])
	}
	if failure = c.onLine(row, failure); !c.ignore {
		return 0, failure
	}
	c.reject(failure, flow.RowData(c.target.ColumnNames(), rows, lo))
	return 0, nil
}

func (c *copyIn) onLine(row int, err *sqlerr.Error) *sqlerr.Error {
	return err.WithWhere("%s, line %d", c.options.Name, c.decoder.Line(row))
}

var badLineFields = []types.Field{{Name: "line", Type: types.Int8}, {Name: "text", Type: types.Text}}

func (c *copyIn) rejectLine(bad format.BadRow) {
	text := bytes.ReplaceAll(bytes.ToValidUTF8(bad.Text, []byte("?")), []byte{0}, []byte("?"))
	row := vec.NewChunk(types.Of(badLineFields))
	row.Append(types.IntValue(bad.Line), types.BytesValue(text))
	c.reject(bad.Err, flow.RowData([]string{badLineFields[0].Name, badLineFields[1].Name}, row, 0))
}

func (c *copyIn) reject(err *sqlerr.Error, data []byte) {
	c.skipped++
	c.portal.session.txn.Reject(c.target, "malformed", err.Where+": "+err.Message, data)
}

func (c *copyIn) summarize() {
	s := c.portal.session
	if c.skipped > 0 {
		s.notify(sqlerr.Notice{
			Code: sqlerr.SuccessfulCompletion, Hint: "They are in freshet.rejects.",
			Message: fmt.Sprintf("COPY skipped %d of %d rows as malformed", c.skipped, c.skipped+c.late+c.portal.count),
		})
	}
	if c.late > 0 {
		c.lateWarning.Message = fmt.Sprintf("stream %q rejected %d of %d rows as late or too far ahead", c.target.Name, c.late, c.late+c.portal.count)
		s.notify(c.lateWarning)
	}
}

// openFile opens the file of a COPY, if the server's policy allows it.
func (s *Session) openFile(name *cql.Literal, flag int) (*os.File, error) {
	if err := s.needSuperuser("COPY to or from a file"); err != nil {
		return nil, sqlerr.From(err).At(name.Pos()).WithHint(`Anyone can COPY to STDOUT or from STDIN, as psql's \copy does.`)
	}
	path, err := s.core.Files().Resolve(name.Text)
	if err != nil {
		return nil, at(name, err)
	}
	f, err := os.OpenFile(path, flag, 0o644)
	return f, fileError("open", name, err)
}

// fileError gives a SQLSTATE to an error of the file system, and passes any other.
func fileError(verb string, name *cql.Literal, err error) error {
	failure, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	return sqlerr.New(file.ErrorCode(err), "could not %s file %q: %v", verb, name.Text, failure.Err).At(name.Pos()).
		WithHint(`COPY uses the server's files. For one of the client's, use psql's \copy.`)
}
