package file

import (
	"slices"

	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/format/parquet"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

func (f *File) openParquet() (*parquet.File, func(), error) {
	data, done, err := f.input.whole()
	if err != nil {
		return nil, nil, err
	}
	file, err := parquet.Open(data, data.Size())
	if err == nil {
		err = checkWidth(len(file.Fields()))
	}
	if err != nil {
		done()
	}
	return file, done, err
}

// describeParquet takes the file's columns, or finds the given ones among them by name.
func (f *File) describeParquet() error {
	file, done, err := f.openParquet()
	if err != nil {
		return err
	}
	defer done()
	var names []string
	for _, field := range file.Fields() {
		names = append(names, field.Name)
	}
	f.nameColumns(names)
	for i, field := range file.Fields() {
		f.stored[i].Type = field.Type
	}
	given := f.settings.columns
	if given == nil {
		return nil
	}
	found := findNames(given, names)
	if i := slices.Index(found, -1); i >= 0 && (!f.settings.partial || slices.Max(found) < 0) {
		return sqlerr.New(sqlerr.UndefinedColumn, "the file has no column %q", given[i].Name).
			WithHint("Its columns are: %s.", columnList(f.stored)).Suggest(given[i].Name, names)
	}
	f.place(found)
	return nil
}

// parquetRows is the decoder of Parquet. A value that is not of its column's type is
// read as its text would be in CSV. A row's line is its number.
type parquetRows struct {
	file   *File
	o      format.Options
	reader *parquet.Reader
	done   func()

	read, skip int64 // rows so far, and rows to pass over
	out        *vec.Chunk
	lines      []int64
	row        []types.Value
	text       []byte
}

func (f *File) readParquet(o format.Options, skip int64) (*parquetRows, error) {
	file, done, err := f.openParquet()
	if err != nil {
		return nil, err
	}
	if len(file.Fields()) != len(f.stored) {
		done()
		return nil, sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "the file has changed since it was opened")
	}
	r := &parquetRows{file: f, o: o, reader: file.Read(o.Keep), done: done, skip: skip, out: &vec.Chunk{}}
	for _, p := range o.Keep {
		r.out.Cols = append(r.out.Cols, vec.New(f.stored[p].Type))
	}
	return r, nil
}

func (r *parquetRows) Next() (*vec.Chunk, error) {
	for {
		rows, err := r.reader.Next()
		if rows == nil {
			return nil, err
		}
		before := r.read
		if r.read, r.lines = before+int64(rows.N), r.lines[:0]; r.read <= r.skip {
			continue
		}
		if before >= r.skip && slices.EqualFunc(rows.Cols, r.out.Cols, func(a, b *vec.Vector) bool { return a.Type == b.Type }) {
			for line := before; line < r.read; line++ {
				r.lines = append(r.lines, line+1)
			}
			return rows, nil
		}
		r.out.Reset()
		for i := max(r.skip-before, 0); i < int64(rows.N); i++ {
			if err := r.convert(rows, int(i), before+i+1); err != nil {
				return nil, err
			}
		}
		if r.out.N > 0 || r.o.Stretches {
			return r.out, nil
		}
	}
}

func (r *parquetRows) convert(rows *vec.Chunk, i int, line int64) error {
	r.row = rows.Row(r.row[:0], i)
	for k, v := range r.row {
		from, to := rows.Cols[k].Type, r.file.stored[r.o.Keep[k]]
		if v.Null || from == to.Type {
			continue
		}
		v, err := r.cast(v, from, to.Type)
		if r.row[k] = v.Clone(); err == nil {
			continue
		}
		e := sqlerr.From(err).WithWhere("%s, row %d, column %s", r.o.Name, line, to.Name)
		if r.o.Reject == nil {
			return e
		}
		r.o.Reject(format.BadRow{Line: line, Text: r.text, Err: e})
		return nil
	}
	r.out.Append(r.row...)
	r.lines = append(r.lines, line)
	return nil
}

func (r *parquetRows) cast(v types.Value, from, to types.Type) (types.Value, error) {
	zone := r.o.Time.Zone.Location()
	switch {
	case from.Array && (to == types.JSON || to == types.JSONB):
		r.text = types.AppendJSON(r.text[:0], from, v, zone)
	case from == types.Bytea && to.Category() == 'S': // text, from a program that did not say so
		r.text = append(r.text[:0], v.Bytes...)
	default:
		r.text = types.AppendText(r.text[:0], from, v, zone)
	}
	reading := reading{spelling: r.file.settings.spelling, typ: to, time: r.o.Time}
	if from.Category() == 'N' {
		reading.decimal = point
	}
	return reading.parse(nil, string(r.text))
}

func (r *parquetRows) Line(i int) int64                  { return r.lines[i] }
func (r *parquetRows) Absent(dst []int32, _ int) []int32 { return dst }

func (r *parquetRows) Position() (offset, line int64) {
	return max(r.read, r.skip), max(r.read, r.skip)
}

func (r *parquetRows) close() {
	r.reader.Close()
	r.done()
}
