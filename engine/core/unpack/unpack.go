// Package unpack makes a stream's rows of what a source has read: it decodes messages
// or runs the source's query over them, fills in defaults, and finds the messages
// that are to blame when some rows are refused. It is not API.
package unpack

import (
	"context"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

// The reasons of rejects.
const (
	malformed = "malformed"
	failed    = "error"
)

// Receiver takes the outcome.
type Receiver interface {
	// Accept takes all of some rows, which are good during the call, or none.
	Accept(rows *vec.Chunk) error
	// Reject takes a record that gave no rows. data is jsonb.
	Reject(reason string, err error, data []byte)
}

// Unpacker serves one source, and one definition of its stream.
type Unpacker struct {
	stream  *catalog.Object
	reading *catalog.Reading
	payload types.Type
	decoder *format.Messages

	// good are the messages that decoded, and ends where the rows of each end.
	good, ends []int
	out        *vec.Chunk
	view       vec.Chunk
	blank      vec.Batch
	messages   messageTable
}

// New returns an unpacker of messages in a format or, if reading has a query, of
// payloads of a type.
func New(stream *catalog.Object, reading *catalog.Reading, f format.Options, payload types.Type) *Unpacker {
	return &Unpacker{
		stream: stream, reading: reading, payload: payload,
		decoder: format.NewMessages(stream.Fields(), f), out: vec.NewChunk(stream.Types()),
	}
}

// Unpack gives a receiver each of a batch's records, as rows or as a reject. An error
// is no record's fault.
func (u *Unpacker) Unpack(ctx context.Context, b *connectors.Batch, o planner.Options, to Receiver) error {
	for _, bad := range b.Bad {
		to.Reject(malformed, bad.Err, recordData(b.Partition, bad.Offset, bad.Text))
	}
	switch {
	case b.Rows != nil && b.Rows.N > 0:
		return u.decoded(b, o, to)
	case len(b.Messages) == 0:
		return nil
	case u.reading.Body != nil:
		return u.query(ctx, b.Messages, o, to)
	}
	return u.decode(b.Messages, o, to)
}

// sift tries the records from lo to hi together. If that fails it tries each half,
// down to the single records that fail.
func sift(lo, hi int, try func(lo, hi int) error, bad func(i int, err error)) {
	if lo == hi {
		return
	}
	switch err := try(lo, hi); {
	case err == nil:
	case hi-lo == 1:
		bad(lo, err)
	default:
		sift(lo, (lo+hi)/2, try, bad)
		sift((lo+hi)/2, hi, try, bad)
	}
}

func (u *Unpacker) decode(messages []connectors.Message, o planner.Options, to Receiver) error {
	u.decoder.Reset()
	u.good, u.ends = u.good[:0], append(u.ends[:0], 0)
	for i := range messages {
		if n, err := u.decoder.Add(messages[i].Payload); err != nil {
			to.Reject(malformed, err, messageData(&messages[i]))
		} else {
			u.good, u.ends = append(u.good, i), append(u.ends, u.ends[len(u.good)]+n)
		}
	}
	rows, err := u.withDefaults(u.decoder.Rows(), u.decoder.Absent, o)
	if err != nil {
		return err
	}
	sift(0, len(u.good), func(lo, hi int) error {
		u.view.View(rows, u.ends[lo], u.ends[hi])
		return to.Accept(&u.view)
	}, func(i int, err error) { to.Reject(failed, err, messageData(&messages[u.good[i]])) })
	return nil
}

// withDefaults fills in the members that JSON objects lacked.
func (u *Unpacker) withDefaults(rows *vec.Chunk, absentFrom func(column int) []int32, o planner.Options) (*vec.Chunk, error) {
	for j, column := range u.stream.Columns {
		absent := absentFrom(j)
		if column.Default == nil || len(absent) == 0 {
			continue
		}
		values, err := u.defaults(column, len(absent), o)
		if err != nil {
			return nil, err
		}
		if rows != u.out {
			u.out.Reset()
			u.out.AppendRange(rows, 0, rows.N)
			rows = u.out
		}
		for k, i := range absent {
			rows.Cols[j].SetRow(int(i), values, k)
		}
	}
	return rows, nil
}

// defaults evaluates a column's default n times.
func (u *Unpacker) defaults(column catalog.Column, n int, o planner.Options) (*vec.Vector, error) {
	e, err := planner.Default(column, o)
	if err != nil {
		return nil, err
	}
	u.blank.Reset()
	u.blank.N = n
	u.blank.MarkRest(vec.Initial, 1)
	values, failures := expr.Compile(e, nil, o.Env).Eval(&u.blank)
	if len(failures) > 0 {
		return nil, connectors.InColumn(types.Field{Name: column.Name}, failures[0].Err)
	}
	return values, nil
}

// decoded passes on the rows that a consumer has decoded itself.
func (u *Unpacker) decoded(b *connectors.Batch, o planner.Options, to Receiver) (err error) {
	rows := b.Rows
	if b.Columns != nil {
		rows = &vec.Chunk{Cols: make([]*vec.Vector, len(u.stream.Columns)), N: b.Rows.N}
		for j, column := range u.stream.Columns {
			if i := slices.Index(b.Columns, j); i >= 0 {
				rows.Cols[j] = b.Rows.Cols[i]
			} else if rows.Cols[j], err = u.defaults(column, rows.N, o); err != nil {
				return err
			}
		}
	}
	if b.Absent != nil {
		if rows, err = u.withDefaults(rows, func(j int) []int32 { return b.Absent[j] }, o); err != nil {
			return err
		}
	}
	sift(0, rows.N, func(lo, hi int) error {
		u.view.View(rows, lo, hi)
		return to.Accept(&u.view)
	}, func(i int, err error) {
		text := types.AppendJSONObject(nil, u.stream.Fields(), rows.Row(nil, i), o.Env.Location())
		to.Reject(failed, err, recordData(b.Partition, b.Offsets[i], text))
	})
	return nil
}
