package file

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// partition is one file of a source, under whatever names it comes to have. Its
// offset counts bytes of decoded text, or rows of Parquet.
type partition struct {
	name, stem string
	offset     int64
	mark
	// at is where the last survey found it.
	at entry
	// described is kept once the file is longer than its sample.
	described *File
	// complaint is the last error of the whole file that was reported.
	complaint string

	// These are set while it is open. A pass reads up to Size, and then has reached goal.
	handle  *os.File
	reader  *Reader
	goal    progress
	columns []int
	bad     []connectors.Bad
}

func (p *partition) position() connectors.Position {
	text, _ := json.Marshal(p.mark) // it has only strings and numbers
	return connectors.Position{Offset: p.offset, Mark: string(text)}
}

func (p *partition) goneBatch() connectors.Batch {
	b := connectors.Batch{Partition: p.name, State: connectors.Gone}
	if p.Read == unread {
		b.Gap = fmt.Sprintf("%s was removed or overwritten when only %d lines of it had been read", nameOf(p.Path), p.Line)
	}
	return b
}

func (p *partition) close() {
	if p.reader != nil {
		p.reader.Close()
	}
	if p.handle != nil {
		_ = p.handle.Close() // it was only read
	}
	p.handle, p.reader = nil, nil
}

// goalOf returns how far a partition may be read now. The end of a followed file may be
// half of a line, unless it has been left alone for a while since it was rotated away, or
// since it was written in one go among others.
func (w *watch) goalOf(p *partition) progress {
	inOneGo := w.many && p.at.modified.Sub(time.Unix(0, p.First)) < w.settle
	if !w.follow || w.settled(p) && (p.Rotated || inOneGo) {
		return allRead
	}
	return linesRead
}

func (w *watch) settled(p *partition) bool { return time.Since(p.at.modified) >= w.settle }

func (w *watch) finished(p *partition) bool { return !w.follow && p.Read == allRead }

// pending reports whether a partition may have something to read.
func (w *watch) pending(p *partition) bool {
	return !w.finished(p) && (p.Read < w.goalOf(p) || !p.unchanged(p.at))
}

// batch returns a partition's state, with no events.
func (w *watch) batch(p *partition) connectors.Batch {
	b := connectors.Batch{Partition: p.name, Next: p.position(), State: connectors.AtEnd}
	switch {
	case w.finished(p):
		b.State = connectors.Finished
	case w.pending(p):
		b.State, b.Lag = connectors.Behind, max(p.at.size-p.offset, 0)
	}
	return b
}

// errMoved says that a file has to be looked at again before it can be read.
var errMoved = errors.New("the file has changed")

// open starts a pass over a partition.
func (w *watch) open(p *partition) (err error) {
	if p.handle, err = os.Open(p.at.resolved); errors.Is(err, fs.ErrNotExist) {
		return errMoved
	} else if err != nil {
		return openError(p.at.path, err)
	}
	if info, err := p.handle.Stat(); err != nil || identityOf(p.at.resolved, info) != p.at.id || !p.continues(p.handle) {
		return errMoved
	}
	p.note(p.at, p.handle)
	p.goal, p.bad = w.goalOf(p), nil
	data := io.NewSectionReader(p.handle, 0, p.Size)
	if _, zipped, _ := unzip(data); zipped {
		p.goal = allRead // gzip shows for itself whether it is whole
	}
	f, err := w.describe(p, input{name: nameOf(p.Path), path: p.Path, opened: data, growing: p.goal < allRead})
	if err != nil {
		return err
	}
	if f.parquet {
		p.goal = allRead
	}
	o := f.format
	o.Stretches, o.Reject = true, func(bad format.BadRow) {
		p.bad = append(p.bad, connectors.Bad{Offset: bad.Line, Text: bytes.Clone(bad.Text), Err: located(bad.Err)})
	}
	p.columns = p.columns[:0]
	for _, field := range f.fields {
		p.columns = append(p.columns, slices.IndexFunc(w.settings.columns, func(c types.Field) bool { return c.Name == field.Name }))
	}
	p.reader, err = f.read(nil, o, place{p.offset, p.Line})
	return err
}

func (w *watch) describe(p *partition, in input) (*File, error) {
	if p.described != nil {
		f := *p.described
		f.input.opened, f.input.growing = in.opened, in.growing
		return &f, nil
	}
	f, err := w.settings.open(in)
	if err == nil && f.sampled && !f.parquet {
		p.described = f
	}
	return f, err
}

// located returns an error whose message says where it arose, and what may mend it.
func located(e *sqlerr.Error) error {
	c := *e
	if c.Message = e.Where + ": " + e.Message; e.Detail == "" {
		c.Detail = e.Hint
	}
	return &c
}

// next returns the next stretch of a partition, which is good until the next call.
func (w *watch) next(p *partition) (b connectors.Batch, err error) {
	var rows *vec.Chunk
	if p.reader == nil {
		err = w.open(p)
	}
	if p.bad = p.bad[:0]; err == nil {
		rows, err = p.reader.Next()
	}
	switch {
	case errors.Is(err, errMoved) || p.handle != nil && !p.continues(p.handle):
		return b, errMoved
	case err != nil && !isFaultOfData(err):
		return b, err
	case err != nil && w.mayMend(p, err):
		return b, errMoved
	case err != nil && w.follow && !w.many && !p.Rotated:
		return b, located(sqlerr.From(err))
	case err != nil:
		// One bad file must not hold up the others. If it grows, it is tried again from its offset.
		if p.Read = allRead; p.complaint != err.Error() {
			p.bad, p.complaint = append(p.bad, connectors.Bad{Offset: p.Line + 1, Err: located(sqlerr.From(err))}), err.Error()
		}
	case rows == nil:
		p.Read = max(p.Read, p.goal)
	default:
		line := p.Line
		if p.offset < int64(p.reader.file.offset) {
			line = p.reader.file.format.LinesBefore
		}
		// Until a row has come, what seems the header may be a title.
		if at := p.reader.place(); p.offset > 0 || rows.N+len(p.bad) > 0 || w.queried {
			p.offset, p.Line = at.offset, at.line
		}
		b = w.batch(p)
		w.fill(&b, p, rows, line)
		b.Bad = p.bad
		return b, nil
	}
	p.close()
	b = w.batch(p)
	b.Bad = p.bad
	return b, nil
}

// mayMend reports whether an error may only mean that the file is still being written.
func (w *watch) mayMend(p *partition, err error) bool {
	return w.follow && !w.settled(p) && sqlerr.From(err).Hint == parquet.DamageHint
}

func isFaultOfData(err error) bool {
	class := sqlerr.From(err).Code[:2]
	return class == "22" || class == "0A" || class == "54" || sqlerr.From(err).Code == sqlerr.UndefinedColumn
}

// fill gives a batch the events of a stretch, which follows a line.
func (w *watch) fill(b *connectors.Batch, p *partition, rows *vec.Chunk, line int64) {
	if w.queried {
		for _, r := range p.reader.records() {
			b.Messages = append(b.Messages, connectors.Message{Topic: p.Path, Offset: line + int64(r.Line) + 1, Payload: []byte(r.Fields[0])})
		}
		return
	}
	b.Rows, b.Columns, b.Offsets, b.Absent = rows, p.columns, make([]int64, rows.N), make([][]int32, len(w.settings.columns))
	for i := range b.Offsets {
		b.Offsets[i] = p.reader.Line(i)
	}
	for k, column := range p.columns {
		b.Absent[column] = p.reader.Absent(nil, k)
	}
}
