package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// summed are the system relations to whose rows every engine of a cluster adds.
var summed = []string{"queries", "streams", "dataflow"}

// partitionsRelation is freshet.partitions, which is empty on a single server.
func (c *Core) partitionsRelation() SystemRelation {
	r := SystemRelation{
		Schema: "freshet", Name: "partitions", Rows: func(*catalog.Catalog, *vec.Chunk) {},
		Columns: []catalog.Column{
			{Name: "partition", Type: types.Int4},
			{Name: "owner", Type: types.Text},
			{Name: "state", Type: types.Text},
			{Name: "lag", Type: types.Int8},
			{Name: "unmerged", Type: types.Int8},
			{Name: "position", Type: types.Int8},
			{Name: "events", Type: types.Int8},
			{Name: "state_rows", Type: types.Int8},
			{Name: "state_bytes", Type: types.Int8},
		},
	}
	if o := c.options.Cluster; o != nil && o.Partitions != nil {
		r.Rows = o.Partitions
	}
	return r
}

// confineSystem makes the relations that read the state tell only of what the engine holds.
func (c *Core) confineSystem() {
	for id, r := range c.system {
		if !r.locked {
			continue
		}
		rows, name := r.Rows, r.Name
		r.Rows = func(cat *catalog.Catalog, out *vec.Chunk) {
			var absent []catalog.ID
			for _, o := range cat.Objects() {
				// Home alone knows what is linked to what.
				if !o.System() && !c.state.Holds(o) && (name != "dataflow" || !c.is(flow.Home)) {
					absent = append(absent, o.ID)
				}
			}
			if !c.is(flow.Front) {
				rows(cat.Without(absent...), out)
			}
		}
		c.system[id] = r
	}
}

// sumRows makes one row of those that have one name. Counts are added up; the least time
// counts, what is true must be so everywhere, and a failure anywhere shows.
func sumRows(o *catalog.Object, from exec.Reader, columns []int) (exec.Reader, error) {
	defer from.Close()
	var rows [][]types.Value
	places, failure := map[string]int{}, o.Column("error")
	for {
		b, err := from.Next()
		if err != nil {
			return nil, err
		} else if b == nil {
			break
		}
		for i := range b.N {
			row := b.Row(nil, i)
			for k := range row {
				row[k] = row[k].Clone()
			}
			name := string(row[0].Bytes)
			if at, known := places[name]; known {
				rows[at] = sumRow(o, rows[at], row, failure >= 0 && !row[failure].Null)
			} else {
				places[name], rows = len(rows), append(rows, row)
			}
		}
	}
	all, picked := vec.NewChunk(o.Types()), &vec.Batch{}
	for _, row := range rows {
		all.Append(row...)
	}
	picked.Pick(all, columns)
	return &oneBatch{picked}, nil
}

func sumRow(o *catalog.Object, sum, row []types.Value, failed bool) []types.Value {
	sum = slices.Clone(sum)
	for k, v := range row {
		switch t := o.Columns[k].Type; {
		case t == types.TimestampTZ && v.Null:
			sum[k] = v
		case v.Null || t == types.TimestampTZ && sum[k].Null:
		case t == types.TimestampTZ || t == types.Bool:
			sum[k].Word = min(sum[k].Word, v.Word)
		case t == types.Int8:
			sum[k] = types.IntValue(sum[k].Word + v.Word)
		case sum[k].Null || failed && o.Columns[k].Name != "kind":
			sum[k] = v
		}
	}
	return sum
}

// oneBatch is the exec.Reader of rows that are at hand.
type oneBatch struct{ rows *vec.Batch }

func (r *oneBatch) Next() (rows *vec.Batch, _ error) {
	if rows, r.rows = r.rows, nil; rows != nil && rows.N == 0 {
		return nil, nil
	}
	return rows, nil
}

func (*oneBatch) Progress() exec.Progress { return exec.Progress{Time: vec.Dawn} }
func (*oneBatch) Close()                  {}
