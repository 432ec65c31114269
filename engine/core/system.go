package core

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// SystemRelation is a table whose rows are made afresh for each one-shot query.
type SystemRelation struct {
	Schema, Name string
	Columns      []catalog.Column
	// Rows appends the rows, given the catalog at the query's point of the log.
	Rows func(*catalog.Catalog, *vec.Chunk)

	object *catalog.Object
	// locked is set if Rows reads the state, and so needs the lock.
	locked bool
}

const firstSystemID catalog.ID = 12000

func (c *Core) register(more []SystemRelation) []*catalog.Object {
	c.system = map[catalog.ID]SystemRelation{}
	var objects []*catalog.Object
	for i, r := range slices.Concat(c.statusRelations(), []SystemRelation{c.connectorsRelation(), c.dataflowRelation(), c.partitionsRelation()}, more) {
		r.object = &catalog.Object{ID: firstSystemID + catalog.ID(i), Schema: r.Schema, Name: r.Name, Kind: catalog.Table, Columns: r.Columns}
		c.system[r.object.ID], objects = r, append(objects, r.object)
	}
	return append(objects, c.registerPostgres()...)
}

func (r SystemRelation) pin(cat *catalog.Catalog) *state.Pinned {
	rows, bag := vec.NewChunk(r.object.Types()), state.NewBag(r.object.Types())
	r.Rows(cat, rows)
	bag.Add(rows, 0, rows.N)
	return bag.Pin()
}

func (c *Core) statusRelations() []SystemRelation {
	return []SystemRelation{{
		Schema: "freshet", Name: "queries", Rows: c.queryRows, locked: true,
		Columns: []catalog.Column{
			{Name: "name", Type: types.Text},
			{Name: "now", Type: types.TimestampTZ},
			{Name: "waiting_for", Type: types.Text},
			{Name: "state_rows", Type: types.Int8},
			{Name: "state_bytes", Type: types.Int8},
			{Name: "kind", Type: types.Text},
			{Name: "status", Type: types.Text},
			{Name: "error", Type: types.Text},
			{Name: "rejected", Type: types.Int8},
		},
	}, {
		Schema: "freshet", Name: "streams", Rows: c.streamRows, locked: true,
		Columns: []catalog.Column{
			{Name: "name", Type: types.Text},
			{Name: "frontier", Type: types.TimestampTZ},
			{Name: "closed", Type: types.Bool},
			{Name: "events", Type: types.Int8},
			{Name: "waiting", Type: types.Int8},
			{Name: "retained_rows", Type: types.Int8},
			{Name: "retained_bytes", Type: types.Int8},
			{Name: "subscribers", Type: types.Int8},
			{Name: "time_units_per_second", Type: types.Int8},
		},
	}}
}

func (c *Core) queryRows(cat *catalog.Catalog, out *vec.Chunk) {
	for _, o := range cat.Objects() {
		if !o.Running() {
			continue
		}
		q := c.state.QueryStatus(o.ID)
		waitingFor, status, failure := types.Null, "running", types.Null
		switch {
		case c.state.Paused(o.ID):
			status, failure = "paused", types.TextValue(q.Err.Message)
		case q.Err != nil:
			status, failure = "failed", types.TextValue(q.Err.Message)
		case q.Progress.Closed:
			status = "closed"
		case q.WaitingFor != nil:
			waitingFor = types.TextValue(q.WaitingFor.Name)
			if q.WaitingFor.Kind == catalog.Cache {
				status, failure = "waiting", c.outage(q.WaitingFor)
			}
		}
		out.Append(types.TextValue(o.Name), timeValue(q.Progress.Time), waitingFor,
			types.IntValue(int64(q.Rows)), types.IntValue(int64(q.Bytes)),
			types.TextValue(o.Kind.String()), types.TextValue(status), failure, types.IntValue(q.Failures))
	}
}

func (c *Core) streamRows(cat *catalog.Catalog, out *vec.Chunk) {
	for _, o := range cat.Objects() {
		if o.Kind != catalog.Stream || o.System() {
			continue
		}
		s, units := c.state.StreamStatus(o.ID), types.Null
		if j := o.Timing.Column; j >= 0 && o.Columns[j].Type.IsInteger() {
			units = types.IntValue(int64(time.Second) / o.Timing.Unit)
		}
		out.Append(types.TextValue(o.Name), timeValue(s.Progress.Time), types.BoolValue(s.Progress.Closed),
			types.IntValue(s.Next-1), types.IntValue(int64(s.Waiting)), types.IntValue(s.Next-s.First),
			types.IntValue(s.Bytes), types.IntValue(int64(s.Subscribers)), units)
	}
}

// timeValue returns a time as a timestamp, which is null before the first event.
func timeValue(t int64) types.Value {
	if t == vec.Dawn {
		return types.Null
	}
	return types.IntValue(vec.Micros(t))
}
