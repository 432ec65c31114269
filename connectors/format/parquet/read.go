package parquet

import (
	"errors"
	"io"
	"strconv"

	pq "github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Magic starts and ends a Parquet file.
const Magic = "PAR1"

// DamageHint is the hint of an error in the structure of a file.
const DamageHint = "The file may be damaged, or not yet completely written."

// File is a Parquet file whose footer has been read.
type File struct {
	file   *pq.File
	fields []types.Field
	nodes  []*node
}

func damaged(format string, args ...any) *sqlerr.Error {
	return sqlerr.New(sqlerr.BadCopyFileFormat, "invalid Parquet data: "+format, args...).WithHint(DamageHint)
}

// must passes an error on to the guard of Open or Next.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// guard turns a panic into an error, since parquet-go has those for some damage.
func guard(err *error) {
	switch r := recover().(type) {
	case nil:
	case *sqlerr.Error:
		*err = r
	default:
		*err = damaged("%v", r)
	}
}

// Open reads the footer of a file of some size.
func Open(r io.ReaderAt, size int64) (_ *File, err error) {
	defer guard(&err)
	f := &File{file: must(pq.OpenFile(r, size, pq.SkipPageIndex(true), pq.SkipBloomFilters(true), pq.ReadBufferSize(64<<10)))}
	for _, c := range f.file.Root().Columns() {
		n := newNode(c, &node{})
		if len(n.leaves) == 0 {
			continue
		}
		t, leaf := n.sqlType()
		if written, ok := f.writtenType(n.name); ok && leaf != nil && written.Array == t.Array && (leaf.typ == types.Text || leaf.typ == types.JSONB) {
			t, written.Array = written, false
			leaf.scalar = parsed(written)
		}
		f.nodes, f.fields = append(f.nodes, n), append(f.fields, types.Field{Name: n.name, Type: t})
	}
	return f, nil
}

// writtenType returns the type that a Writer noted for a column.
func (f *File) writtenType(column string) (types.Type, bool) {
	text, _ := f.file.Lookup(typeKey + column)
	oid, err := strconv.ParseUint(text, 10, 32)
	if err != nil {
		return types.Type{}, false
	}
	return types.FromOID(uint32(oid))
}

// Fields returns the file's columns. A list of scalars is an array, and anything
// else that is nested is jsonb.
func (f *File) Fields() []types.Field { return f.fields }

// Reader reads some columns of a file's rows, in order.
//
// State: one page of each column.
type Reader struct {
	file    *File
	columns []int
	groups  []pq.RowGroup // that have not been begun
	left    int64         // rows of the group that has
	leaves  []leaf
	rows    *vec.Chunk

	buf, text []byte
}

// Read starts to read the given columns, which must differ.
func (f *File) Read(columns []int) *Reader {
	r := &Reader{file: f, columns: columns, groups: f.file.RowGroups(), rows: &vec.Chunk{}, buf: make([]byte, 0, 256)}
	for _, c := range columns {
		r.rows.Cols = append(r.rows.Cols, vec.New(f.fields[c].Type))
	}
	return r
}

// Next returns some rows, or nil after the last. They are good until the next call.
func (r *Reader) Next() (_ *vec.Chunk, err error) {
	defer guard(&err)
	for r.left <= 0 {
		if r.Close(); len(r.groups) == 0 {
			return nil, nil
		}
		for _, chunk := range r.groups[0].ColumnChunks() {
			r.leaves = append(r.leaves, leaf{chunk: chunk})
		}
		r.left, r.groups = r.groups[0].NumRows(), r.groups[1:]
	}
	r.rows.Reset()
	r.rows.N = int(min(r.left, vec.ChunkRows))
	r.left -= int64(r.rows.N)
	for k, c := range r.columns {
		r.fill(r.rows.Cols[k], r.file.nodes[c])
	}
	return r.rows, nil
}

func (r *Reader) fill(out *vec.Vector, n *node) {
	for range r.rows.N {
		if n.shape != scalarShape || n.repeated {
			r.text = r.appendJSON(r.text[:0], n)
			out.Append(must(types.FromJSON(r.buf, out.Type, r.text, nil)))
		} else if v := r.leaves[n.leaves[0]].take(); v.IsNull() {
			out.AppendNull()
		} else {
			out.Append(must(n.read(r.buf, v)))
		}
	}
}

// Close releases the pages that r holds.
func (r *Reader) Close() {
	for i := range r.leaves {
		if l := &r.leaves[i]; l.pages != nil {
			pq.Release(l.page)
			_ = l.pages.Close() // it was only read
		}
	}
	r.leaves = r.leaves[:0]
}

// leaf gives the values of one column of a row group. Each is good until the next is asked for.
type leaf struct {
	chunk  pq.ColumnChunk
	pages  pq.Pages
	page   pq.Page
	values pq.ValueReader // of page; nil once it has no more
	buf    []pq.Value
	ready  []pq.Value
}

func (l *leaf) more() bool {
	if l.pages == nil {
		l.pages, l.buf = l.chunk.Pages(), make([]pq.Value, 256)
	}
	for len(l.ready) == 0 {
		if l.values == nil {
			pq.Release(l.page)
			var err error
			if l.page, err = l.pages.ReadPage(); errors.Is(err, io.EOF) {
				return false
			}
			l.values = must(l.page, err).Values()
		}
		n, err := l.values.ReadValues(l.buf)
		if errors.Is(err, io.EOF) {
			l.values, err = nil, nil
		}
		l.ready = l.buf[:must(n, err)]
	}
	return true
}

func (l *leaf) peek() pq.Value {
	if len(l.ready) == 0 && !l.more() {
		panic(damaged("a column has too few values"))
	}
	return l.ready[0]
}

func (l *leaf) take() pq.Value {
	v := l.peek()
	l.ready = l.ready[1:]
	return v
}
