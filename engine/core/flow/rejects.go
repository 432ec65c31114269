package flow

import (
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/jsonb"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Rejects is freshet.rejects, the stream of rows that were left out.
var Rejects = &catalog.Object{
	ID: catalog.FirstUserID - 1, Schema: "freshet", Name: "rejects", Kind: catalog.Stream,
	Columns: []catalog.Column{
		{Name: "time", Type: types.TimestampTZ},
		{Name: "object", Type: types.Text},
		{Name: "reason", Type: types.Text},
		{Name: "detail", Type: types.Text},
		{Name: "data", Type: types.JSONB},
	},
	Timing:  &catalog.Timing{Column: -1, Type: types.TimestampTZ, Sparse: true},
	Policy:  &catalog.Policy{MaxAhead: catalog.NoLimit, RetainBytes: 64 << 20, RetainFor: catalog.NoLimit},
	Origins: []catalog.ID{catalog.Arrival},
}

// NewRejects returns an empty chunk of rows of freshet.rejects.
func NewRejects() *vec.Chunk { return vec.NewChunk(Rejects.Types()) }

// AppendReject adds a row for freshet.rejects, whose time is filled in when it
// is applied. data is jsonb, or nil.
func AppendReject(dst *vec.Chunk, object, reason, detail string, data []byte) {
	dst.Append(types.IntValue(0), types.TextValue(object), types.TextValue(reason), types.TextValue(detail),
		types.Value{Bytes: data, Null: data == nil})
}

// RowData returns a row as a jsonb object, or nil if jsonb cannot hold it.
func RowData(names []string, rows *vec.Chunk, i int) []byte {
	fields := make([]types.Field, len(names))
	for k, name := range names {
		fields[k] = types.Field{Name: name, Type: rows.Cols[k].Type}
	}
	data, err := jsonb.Parse(nil, types.AppendJSONObject(nil, fields, rows.Row(nil, i), time.UTC))
	if err != nil {
		return nil
	}
	return data
}

func (q *Query) reject(r exec.Rejected) { q.rejectRow("error", r.Err.Message, r.Columns, r.Row, 0) }

func (q *Query) rejectRow(reason, detail string, names []string, rows *vec.Chunk, i int) {
	q.failures++
	if !q.mute {
		AppendReject(q.rejects, q.out.object.Name, reason, detail, RowData(names, rows, i))
	}
}

func (s *State) takeRejects(q *Query) {
	if q.rejects.N == 0 {
		return
	}
	to := s.rejects
	if q.out.anonymous() {
		to = s.unlogged
	}
	to.AppendRange(q.rejects, 0, q.rejects.N)
	q.rejects = NewRejects()
}

// TakeUnlogged returns the rejects of subscriptions, or nil. The log knows
// nothing of those queries, so their rejects must enter it as events.
func (s *State) TakeUnlogged() *vec.Chunk {
	rows := s.unlogged
	if rows.N == 0 {
		return nil
	}
	s.unlogged = NewRejects()
	return rows
}

func (s *State) addRejects(rows *vec.Chunk) {
	s.countRejects(rows)
	stamped := vec.Chunk{Cols: append([]*vec.Vector(nil), rows.Cols...), N: rows.N}
	stamped.Cols[0] = vec.Repeat(types.TimestampTZ, types.IntValue(vec.Micros(s.clock)), rows.N)
	s.addArrivals(s.nodes[Rejects.ID], &stamped)
}
