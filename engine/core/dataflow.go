package core

import (
	"maps"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// dataflowRelation is freshet.dataflow: a row for each object that rows pass through.
func (c *Core) dataflowRelation() SystemRelation {
	return SystemRelation{
		Schema: "freshet", Name: "dataflow", Rows: c.dataflowRows, locked: true,
		Columns: []catalog.Column{
			{Name: "name", Type: types.Text},
			{Name: "kind", Type: types.Text},
			{Name: "inputs", Type: types.ArrayOf(types.Text)},
			{Name: "rows_in", Type: types.Int8},
			{Name: "rows_out", Type: types.Int8},
			{Name: "queued", Type: types.Int8},
			{Name: "rejected", Type: types.Int8},
			{Name: "rows", Type: types.Int8},
			{Name: "bytes", Type: types.Int8},
		},
	}
}

func (c *Core) dataflowRows(cat *catalog.Catalog, out *vec.Chunk) {
	inputs := inputsOf(cat)
	for _, o := range cat.Objects() {
		if o.System() || o.Routine != nil {
			continue
		}
		var names []byte
		for _, id := range slices.Sorted(maps.Keys(inputs[o.ID])) {
			if input := cat.ByID(id); input != nil && !input.System() && input.Routine == nil {
				names = types.AppendArray(names, types.Text, types.TextValue(input.Name))
			}
		}
		t := c.state.Traffic(o.ID)
		rows, bytes := c.state.Size(o.ID)
		out.Append(types.TextValue(o.Name), types.TextValue(o.Kind.String()), types.BytesValue(names),
			types.IntValue(t.In), types.IntValue(t.Out), types.IntValue(t.Queued), types.IntValue(t.Rejected),
			types.IntValue(rows), types.IntValue(bytes))
	}
}

// inputsOf returns, for each object, those that it reads or that write to it.
func inputsOf(cat *catalog.Catalog) map[catalog.ID]map[catalog.ID]bool {
	inputs := map[catalog.ID]map[catalog.ID]bool{}
	link := func(from, to catalog.ID) {
		if inputs[to] == nil {
			inputs[to] = map[catalog.ID]bool{}
		}
		inputs[to][from] = true
	}
	for _, o := range cat.Objects() {
		if o.Kind == catalog.Source {
			link(o.ID, o.Into)
		} else if o.Kind == catalog.Sink {
			link(o.Outlet.From, o.ID)
		} else if o.Query != nil {
			for _, ref := range o.Query.Refs {
				link(ref.ID, o.ID)
			}
		}
		if o.Routing != nil {
			for _, target := range o.Routing.Targets {
				link(o.ID, target)
			}
		}
	}
	return inputs
}
