package core

import (
	"slices"
	"sync/atomic"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// fileStore is the exec.Store of the files that queries name.
type fileStore struct {
	policy Files
	opened atomic.Uint32
}

// object returns the table or the stream that a read_file or a read_stream stands for.
func (f *fileStore) object(call planner.TableCall) (*catalog.Object, error) {
	o := &catalog.Object{
		// An ID need only differ from those of the files that one query may meet.
		ID:   define.MaxID + 1 + catalog.ID(f.opened.Add(1)%(exec.MaxOrigin-define.MaxID)),
		Name: call.Args[0], Kind: catalog.Table, File: &catalog.File{Path: call.Args[0], Options: call.Options},
	}
	if call.Name == "read_stream" {
		o.Kind = catalog.Stream
	}
	opened, err := f.open(o)
	if err != nil {
		return nil, err
	}
	for _, field := range opened.Fields() {
		o.Columns = append(o.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	if o.Kind == catalog.Table {
		return o, nil
	}
	o.Options = slices.DeleteFunc(slices.Clone(call.Options), func(option cql.Option) bool {
		return !slices.Contains(define.TimeOptions, option.Name)
	})
	if !slices.ContainsFunc(o.Options, func(option cql.Option) bool { return option.Name == "time" }) {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "read_stream needs to know which column holds the time").
			WithHint("Name it: read_stream(%s, time => 'ts'). read_file reads a file as a table.", cql.QuoteString(o.Name))
	}
	return o, define.Stream(o)
}

func (f *fileStore) open(o *catalog.Object) (*file.File, error) {
	path, err := f.policy.Resolve(o.File.Path)
	if err != nil {
		return nil, err
	}
	if o.Kind == catalog.Stream {
		return file.Open(path, o.File.Options, define.TimeOptions...)
	}
	return file.Open(path, o.File.Options)
}

// Progress implements exec.Store.
func (f *fileStore) Progress(o *catalog.Object) (exec.Progress, error) {
	return exec.Progress{Time: vec.Dawn, Closed: o.Kind == catalog.Stream}, nil
}

// Open implements exec.Store.
func (f *fileStore) Open(o *catalog.Object, columns []int, _ int64) (exec.Reader, error) {
	opened, err := f.open(o)
	if err != nil {
		return nil, err
	}
	if !slices.Equal(opened.Fields(), o.Fields()) {
		return nil, flow.Changed(o)
	}
	if o.Kind == catalog.Table {
		rows, err := opened.Read(columns)
		return &tableFile{rows: rows}, err
	}
	r := &streamFile{stream: o, width: len(columns), frontier: order.Start, next: 1}
	if r.time = slices.Index(columns, o.Timing.Column); r.time < 0 {
		r.time, columns = len(columns), append(slices.Clip(columns), o.Timing.Column)
	}
	ts := make([]types.Type, r.width)
	for i := range ts {
		ts[i] = o.Columns[columns[i]].Type
	}
	r.waiting = order.NewBuffer(ts)
	r.rows, err = opened.Read(columns)
	return r, err
}

// tableFile reads a file as a table.
type tableFile struct {
	rows *file.Reader
	out  vec.Batch
}

func (r *tableFile) Next() (*vec.Batch, error) {
	rows, err := r.rows.Next()
	if rows == nil || err != nil {
		return nil, err
	}
	r.out.Chunk = *rows
	return &r.out, nil
}

func (r *tableFile) Progress() exec.Progress { return exec.Progress{Time: vec.Dawn} }
func (r *tableFile) Close()                  { r.rows.Close() }

// streamFile reads a file as a stream that closes at its end.
type streamFile struct {
	stream *catalog.Object
	rows   *file.Reader
	// width is how many of the columns read are wanted, and time is where the time is.
	width, time int

	frontier order.Frontier
	waiting  *order.Buffer
	next     int64
	times    []int64
	wanted   vec.Chunk
	numbered order.Numbered
}

func (r *streamFile) Next() (*vec.Batch, error) {
	for {
		if rows, times := r.waiting.Release(r.frontier.Time); rows != nil {
			return r.number(rows, times), nil
		}
		if r.frontier.Time == vec.Never {
			return nil, nil
		}
		rows, err := r.rows.Next()
		if err != nil {
			return nil, err
		}
		if rows == nil {
			r.frontier.Time = vec.Never
			continue
		}
		if err := r.admit(rows); err != nil {
			return nil, err
		}
		r.wanted = vec.Chunk{Cols: rows.Cols[:r.width], N: rows.N}
		if r.waiting.Add(&r.wanted, r.times, r.frontier.Time) {
			return r.number(&r.wanted, r.times), nil
		}
	}
}

func (r *streamFile) admit(rows *vec.Chunk) error {
	var err *sqlerr.Error
	if r.times, err = order.AppendTimes(r.times[:0], r.stream, rows.Cols[r.time], 0); err != nil {
		return err.WithWhere("file %q, line %d", r.stream.Name, r.rows.Line(len(r.times)))
	}
	if at := r.frontier.Admit(r.times, r.stream.Policy.Lateness, vec.Never); at < rows.N {
		return sqlerr.New(sqlerr.InvalidParameterValue, "line %d of file %q is out of time order: %s",
			r.rows.Line(at), r.stream.Name, r.frontier.Explain(r.stream, r.times[at])).
			WithHint("Sort the file, or give read_stream that much lateness, or more: lateness => '...'.")
	}
	return nil
}

func (r *streamFile) number(rows *vec.Chunk, times []int64) *vec.Batch {
	first := exec.Cause(r.stream.ID, r.next)
	r.next += int64(rows.N)
	return r.numbered.Batch(rows, times, first)
}

func (r *streamFile) Progress() exec.Progress {
	return exec.Progress{Time: r.frontier.Greatest, Closed: true}
}

func (r *streamFile) Close() { r.rows.Close() }
