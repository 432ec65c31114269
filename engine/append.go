package engine

import (
	"context"
	"fmt"
	"math"
	"reflect"
	"time"

	"github.com/freshet-sql/freshet/internal/funcs"
	textio "github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Column is one column of a batch.
type Column struct {
	// Name is spelt as the column is, without quotes.
	Name string
	// Values is a slice with an element for each row. These are the quickest:
	// []int64, []int32 or []int for integers, []float64 for double precision,
	// []string for text, []bool, and []time.Time for timestamps.
	Values any
	// Nulls is empty, or says for each row whether it is null whatever its value.
	Nulls []bool
}

// Append adds rows to a stream or a table, which is named as in SQL. It is one
// statement, like COPY: all the rows or none, with defaults for the columns that
// are left out. It returns how many were taken, which leaves out any that a stream
// rejected as late. The slices may be used again as soon as it returns.
func (c *Conn) Append(ctx context.Context, relation string, columns ...Column) (int64, error) {
	if err := c.ready(); err != nil {
		return 0, err
	}
	b := &batch{columns: columns, env: c.session.Env()}
	names, err := b.measure()
	if err != nil {
		return 0, exported(err)
	}
	n, err := c.session.Append(ctx, relation, names, b.fill)
	if b.err != nil {
		err = b.err
	}
	return n, exportedIn(ctx, err)
}

// batch turns Go slices into chunks.
type batch struct {
	columns    []Column
	env        *funcs.Env
	rows, done int
	// err is that of a value, with the cause that the session's error would lack.
	err error
}

// measure counts the rows, and returns the columns' names.
func (b *batch) measure() ([]string, error) {
	if len(b.columns) == 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, "a batch needs at least one column")
	}
	names := make([]string, len(b.columns))
	for i, c := range b.columns {
		values := reflect.ValueOf(c.Values)
		if values.Kind() != reflect.Slice {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "the values of column %q are %T, not a slice", c.Name, c.Values)
		}
		if names[i] = c.Name; i == 0 {
			b.rows = values.Len()
		}
		if values.Len() != b.rows || len(c.Nulls) > 0 && len(c.Nulls) != b.rows {
			return nil, sqlerr.New(sqlerr.InvalidParameterValue, "column %q does not have the batch's %d rows", c.Name, b.rows)
		}
	}
	return names, nil
}

func (b *batch) fill(dst *vec.Chunk) error {
	lo, hi := b.done, min(b.done+vec.ChunkRows, b.rows)
	for i, c := range b.columns {
		v := dst.Cols[i]
		if !copied(v, c.Values, lo, hi) {
			if b.err = b.convert(v, c, lo, hi); b.err != nil {
				return b.err
			}
		}
		for row := lo; row < min(hi, len(c.Nulls)); row++ {
			if c.Nulls[row] {
				v.SetNull(row - lo)
			}
		}
	}
	dst.N, b.done = hi-lo, hi
	return nil
}

// convert fills v by way of text, which suits any type and says what is wrong.
func (b *batch) convert(v *vec.Vector, c Column, lo, hi int) error {
	v.Reset()
	values := reflect.ValueOf(c.Values)
	for row := lo; row < hi; row++ {
		if len(c.Nulls) > 0 && c.Nulls[row] {
			v.AppendNull()
			continue
		}
		value, err := b.valueOf(values.Index(row).Interface(), v.Type)
		if err != nil {
			return located(err, fmt.Sprintf("column %s, index %d", c.Name, row))
		}
		v.Append(value)
	}
	return nil
}

func (b *batch) valueOf(element any, t types.Type) (types.Value, error) {
	text, err := textOf(element, t)
	if text == nil || err != nil {
		return types.Null, err
	}
	if err := types.CheckText(text); err != nil {
		return types.Null, err
	}
	return textio.Parse(nil, t, text, b.env)
}

// copied reports whether values are held much as v holds them, and then fills it.
func copied(v *vec.Vector, values any, lo, hi int) bool {
	switch values := values.(type) {
	case []int64:
		return copiedIntegers(v, values[lo:hi])
	case []int32:
		return copiedIntegers(v, values[lo:hi])
	case []int:
		return copiedIntegers(v, values[lo:hi])
	case []float64:
		v.Fresh(hi - lo)
		copy(v.Floats(), values[lo:hi])
		return v.Type == types.Float8
	case []bool:
		for _, b := range values[lo:hi] {
			v.AppendWord(funcs.Bit(b))
		}
		return v.Type == types.Bool
	case []string:
		return (v.Type == types.Text || v.Type == types.Varchar) && copiedText(v, values[lo:hi])
	case []time.Time:
		return (v.Type == types.Timestamp || v.Type == types.TimestampTZ) && copiedTimes(v, values[lo:hi])
	}
	return false
}

func copiedIntegers[T int | int32 | int64](v *vec.Vector, values []T) bool {
	if !v.Type.IsInteger() {
		return false
	}
	most := int64(math.MaxInt64) >> (64 - 8*v.Type.Size())
	words := v.Fresh(len(values))
	for i, n := range values {
		if words[i] = int64(n); words[i] > most || words[i] < -most-1 {
			return false
		}
	}
	return true
}

func copiedText(v *vec.Vector, values []string) bool {
	for _, s := range values {
		if types.CheckText(funcs.Bytes(s)) != nil {
			return false
		}
		v.AppendBytes(funcs.Bytes(s))
	}
	return true
}

// copiedTimes leaves the far ends of the calendar to be checked by convert.
func copiedTimes(v *vec.Vector, values []time.Time) bool {
	const near = 1 << 37 // seconds from 1970: about 4,000 years
	words := v.Fresh(len(values))
	for i, t := range values {
		if words[i] = t.UnixMicro(); t.Unix() < -near || t.Unix() > near {
			return false
		}
	}
	return true
}
