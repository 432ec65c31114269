package session

import (
	"errors"
	"io"
	"os"

	"github.com/freshet-sql/freshet/connectors/file"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// rowSource is the decoder of a COPY FROM.
type rowSource interface {
	Next() (*vec.Chunk, error)
	Line(i int) int64
}

// fileRows is the rowSource of the formats auto, json and parquet. A column takes its
// default in a row whose JSON object has no member for it.
type fileRows struct {
	*file.Reader
	data     *watched
	defaults []*expr.Program // nil for a column whose default is null

	absent []int32
	blank  vec.Batch
	out    vec.Chunk
	filled *vec.Chunk
}

// watched is a reader that keeps its first failure, which is no fault of the data.
type watched struct {
	io.Reader
	err error
}

func (w *watched) Read(p []byte) (n int, err error) {
	if w.err == nil {
		n, w.err = w.Reader.Read(p)
	}
	return n, w.err
}

// blame returns the reader's own failure in place of what came of it.
func (w *watched) blame(err error) error {
	if err != nil && w.err != nil && !errors.Is(w.err, io.EOF) {
		return w.err
	}
	return err
}

// openRows looks at the start of the data, and loads only the columns that it has.
func (c *copyIn) openRows(r io.Reader) (*fileRows, error) {
	rows := &fileRows{data: &watched{Reader: r}}
	if _, isFile := r.(*os.File); !isFile {
		r = rows.data
	}
	fields, reader, err := c.file.Read(r, c.options, c.portal.session.notify)
	if err != nil {
		return nil, rows.data.blame(err)
	}
	rows.Reader, rows.filled = reader, vec.NewChunk(types.Of(fields))
	if err = c.narrow(fields); err == nil {
		rows.defaults, err = c.givenDefaults()
	}
	if err != nil {
		reader.Close()
		return nil, err
	}
	return rows, nil
}

// narrow leaves all columns but some to their defaults.
func (c *copyIn) narrow(fields []types.Field) (err error) {
	if len(fields) == len(c.fields) {
		return nil
	}
	kept := make([]cql.Ident, len(fields))
	for i, f := range fields {
		kept[i].Name = f.Name
	}
	c.loader, err = newLoader(c.target, kept, c.portal.planning())
	return err
}

// givenDefaults compiles the defaults of the columns that are loaded.
func (c *copyIn) givenDefaults() ([]*expr.Program, error) {
	programs, o := make([]*expr.Program, len(c.places)), c.portal.planning()
	for i, j := range c.places {
		if column := c.target.Columns[j]; column.Default != nil {
			e, err := planner.Default(column, o)
			if err != nil {
				return nil, placeless(err)
			}
			programs[i] = expr.Compile(e, nil, o.Env)
		}
	}
	return programs, nil
}

func (r *fileRows) Next() (*vec.Chunk, error) {
	rows, err := r.Reader.Next()
	if rows == nil {
		return nil, r.data.blame(err)
	}
	r.out.Cols, r.out.N = append(r.out.Cols[:0], rows.Cols...), rows.N
	for i, program := range r.defaults {
		if program == nil {
			continue
		}
		if r.absent = r.Absent(r.absent[:0], i); len(r.absent) == 0 {
			continue
		}
		r.blank.Reset()
		r.blank.N = len(r.absent)
		r.blank.MarkRest(vec.Initial, 1)
		values, failures := program.Eval(&r.blank)
		if len(failures) > 0 {
			return nil, placeless(failures[0].Err)
		}
		filled := r.filled.Cols[i]
		filled.Reset()
		filled.AppendRange(rows.Cols[i], 0, rows.N)
		for k, row := range r.absent {
			filled.SetRow(int(row), values, k)
		}
		r.out.Cols[i] = filled
	}
	return &r.out, nil
}
