// Package parquet writes and reads Parquet files with parquet-go. It decides which
// Parquet type stands for which SQL type. It is not API.
//
// A type that Parquet cannot hold exactly, such as interval or a numeric with no
// precision, is written as text. The file's metadata then names the SQL type, which
// other programs ignore.
package parquet

import (
	"io"
	"math"
	"math/big"
	"slices"
	"strconv"

	pq "github.com/parquet-go/parquet-go"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/numeric"
	"github.com/freshet-sql/freshet/internal/vec"
)

const (
	// typeKey, and a column's name, is the key of the OID of its SQL type in the metadata.
	typeKey = "freshet.oid."
	// groupBytes bounds the values that a writer holds in memory.
	groupBytes = 64 << 20
	// The most digits of a decimal in 4, 8 and 16 bytes. Few programs read longer ones.
	digits32, digits64, digits128 = 9, 18, 38
)

// Writer writes rows as one Parquet file, compressed with Snappy.
type Writer struct {
	file    *pq.GenericWriter[any] // given columns, never Go values
	columns []writtenColumn
	values  []pq.Value
	bytes   []byte // that values point into
	held    int
}

type writtenColumn struct {
	types.Field
	kind pq.Kind
	// asText is set if Parquet has no type for the values.
	asText bool
}

// ordered is a group whose fields keep their order. A pq.Group sorts them by name.
type ordered struct {
	pq.Group
	fields []pq.Field
}

func (o ordered) Fields() []pq.Field { return o.fields }

// NewWriter starts a file of rows that have the given fields, whose names must differ.
func NewWriter(out io.Writer, fields []types.Field) *Writer {
	w, root := &Writer{}, ordered{Group: pq.Group{}}
	options := []pq.WriterOption{pq.Compression(&pq.Snappy), pq.DataPageVersion(1)}
	for _, f := range fields {
		t := f.Type
		t.Array = false
		node, exact := nodeOf(t)
		w.columns = append(w.columns, writtenColumn{Field: f, kind: node.Type().Kind(), asText: !exact})
		if !exact && t.Kind != types.KindRecord || t.Kind == types.KindJSON {
			options = append(options, pq.KeyValueMetadata(typeKey+f.Name, strconv.FormatUint(uint64(f.Type.OID()), 10)))
		}
		if node = pq.Optional(node); f.Type.Array {
			node = pq.Optional(pq.List(node))
		}
		root.Group[f.Name], root.fields = node, append(root.fields, pq.Group{f.Name: node}.Fields()...)
	}
	w.file = pq.NewGenericWriter[any](out, append(options, pq.NewSchema("freshet", root))...)
	return w
}

// nodeOf returns the Parquet type of a type that is not an array, and whether that
// is more than its text.
func nodeOf(t types.Type) (pq.Node, bool) {
	switch t.Kind {
	case types.KindBool:
		return pq.Leaf(pq.BooleanType), true
	case types.KindInt2, types.KindInt4, types.KindInt8:
		return pq.Int(8 * int(t.Size())), true
	case types.KindFloat4:
		return pq.Leaf(pq.FloatType), true
	case types.KindFloat8:
		return pq.Leaf(pq.DoubleType), true
	case types.KindText, types.KindVarchar:
		return pq.String(), true
	case types.KindBytea:
		return pq.Leaf(pq.ByteArrayType), true
	case types.KindDate:
		return pq.Date(), true
	case types.KindTime:
		return pq.TimeAdjusted(pq.Microsecond, false), true
	case types.KindTimestamp, types.KindTimestampTZ:
		return pq.TimestampAdjusted(pq.Microsecond, t.Kind == types.KindTimestampTZ), true
	case types.KindUUID:
		return pq.UUID(), true
	case types.KindJSON, types.KindJSONB:
		return pq.JSON(), true
	case types.KindNumeric:
		switch precision, scale, ok := t.Digits(); {
		case !ok || scale < 0 || scale > precision:
		case precision <= digits32:
			return pq.Decimal(scale, precision, pq.Int32Type), true
		case precision <= digits64:
			return pq.Decimal(scale, precision, pq.Int64Type), true
		case precision <= digits128:
			return pq.Decimal(scale, precision, pq.FixedLenByteArrayType(16)), true
		}
	}
	return pq.String(), false
}

// Write adds rows. After an error the file is of no use.
func (w *Writer) Write(rows *vec.Chunk) error {
	for k, out := range w.file.ColumnWriters() {
		w.values, w.bytes = w.values[:0], w.bytes[:0]
		for i := range rows.N {
			if err := w.add(k, rows.Cols[k].Value(i)); err != nil {
				return err
			}
		}
		if _, err := out.WriteRowValues(w.values); err != nil {
			return err
		}
	}
	if w.held += rows.Size(); w.held < groupBytes {
		return nil
	}
	w.held = 0
	return w.file.Flush()
}

// add appends a value of column k with its levels. Those of definition count what is
// there of an array, a place in it, and an element.
func (w *Writer) add(k int, v types.Value) error {
	c := &w.columns[k]
	switch {
	case v.Null:
		w.values = append(w.values, pq.NullValue().Level(0, 0, k))
	case !c.Type.Array:
		return w.addScalar(k, c.Type, v, 0, 1)
	case len(v.Bytes) == 0:
		w.values = append(w.values, pq.NullValue().Level(0, 1, k))
	default:
		repetition := 0
		for e := range types.Elements(c.Type.Elem(), v.Bytes) {
			if e.Null {
				w.values = append(w.values, pq.NullValue().Level(repetition, 2, k))
			} else if err := w.addScalar(k, c.Type.Elem(), e, repetition, 3); err != nil {
				return err
			}
			repetition = 1
		}
	}
	return nil
}

func (w *Writer) addScalar(k int, t types.Type, v types.Value, repetition, definition int) (err error) {
	c, start := &w.columns[k], len(w.bytes)
	switch {
	case c.asText:
		w.bytes = types.AppendText(w.bytes, t, v, nil)
		v.Bytes = w.bytes[start:]
	case t.Kind == types.KindNumeric:
		if v, err = w.unscaled(c, t, v); err != nil {
			return err
		}
	}
	var x pq.Value
	switch c.kind {
	case pq.Boolean:
		x = pq.BooleanValue(v.Bool())
	case pq.Int32:
		x = pq.Int32Value(int32(min(max(v.Word, math.MinInt32), math.MaxInt32))) // the infinite dates
	case pq.Int64:
		x = pq.Int64Value(v.Word)
	case pq.Float:
		x = pq.FloatValue(float32(v.Float()))
	case pq.Double:
		x = pq.DoubleValue(v.Float())
	case pq.FixedLenByteArray:
		x = pq.FixedLenByteArrayValue(v.Bytes)
	default:
		x = pq.ByteArrayValue(v.Bytes)
	}
	w.values = append(w.values, x.Level(repetition, definition, k))
	return nil
}

// unscaled returns a numeric's digits as a word, and in two's complement.
func (w *Writer) unscaled(c *writtenColumn, t types.Type, v types.Value) (types.Value, error) {
	v, err := types.Fit(nil, t, v, false)
	if err != nil {
		return v, err
	}
	d := numeric.Decode(v.Bytes)
	if !d.IsFinite() {
		return v, sqlerr.New(sqlerr.NumericValueOutOfRange, "column %q: a Parquet decimal cannot be %s", c.Name, d).
			WithHint("Cast the column to float8, or to numeric with no precision.")
	}
	digits, start := d.Coefficient(), len(w.bytes)
	word := digits.Int64()
	if digits.Sign() < 0 {
		digits = new(big.Int).Add(digits, new(big.Int).Lsh(big.NewInt(1), 128))
	}
	w.bytes = slices.Grow(w.bytes, 16)[:start+16]
	return types.Value{Word: word, Bytes: digits.FillBytes(w.bytes[start:])}, nil
}

// Close writes the rows that are held and the footer. It does not close the output.
func (w *Writer) Close() error { return w.file.Close() }
