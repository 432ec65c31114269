package session

import (
	"context"

	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// source is where a statement's rows come from.
type source interface {
	// next returns more rows, good until the next call, or nil at the end.
	next(ctx context.Context) (*vec.Chunk, error)
	close()
}

// reader cuts a source's chunks to the sizes that are asked for.
type reader struct {
	source source // nil for no rows
	chunk  *vec.Chunk
	at     int
	view   vec.Chunk
}

func (r *reader) next(ctx context.Context, limit int) (*vec.Chunk, error) {
	for r.chunk == nil || r.at == r.chunk.N {
		if r.source == nil {
			return nil, nil
		}
		var err error
		r.at = 0
		if r.chunk, err = r.source.next(ctx); r.chunk == nil || err != nil {
			r.close()
			return nil, err
		}
	}
	from := r.at
	r.at += min(limit, r.chunk.N-from, vec.ChunkRows)
	r.view.View(r.chunk, from, r.at)
	return &r.view, nil
}

func (r *reader) close() {
	if r.source != nil {
		r.source.close()
	}
	r.source, r.chunk = nil, nil
}

// collect returns all the rows that are left.
func (r *reader) collect(ctx context.Context, columns []types.Field, meter *exec.Meter) (*vec.Chunk, error) {
	defer meter.Release()
	all := vec.NewChunk(types.Of(columns))
	for {
		rows, err := r.next(ctx, noLimit)
		if rows == nil {
			return all, err
		}
		all.AppendRange(rows, 0, rows.N)
		if err := meter.Hold(all.Size()); err != nil {
			return nil, err
		}
	}
}

// computed is a source of rows that are all at hand.
type computed struct{ rows *vec.Chunk }

func (c *computed) next(context.Context) (rows *vec.Chunk, _ error) {
	rows, c.rows = c.rows, nil
	return rows, nil
}

func (c *computed) close() {}

func textColumns(names ...string) []types.Field {
	fields := make([]types.Field, len(names))
	for i, name := range names {
		fields[i] = types.Field{Name: name, Type: types.Text}
	}
	return fields
}

// yieldText has the statement return cells of text, row after row.
func (p *Portal) yieldText(verb string, columns []types.Field, cells []string) {
	rows := vec.NewChunk(types.Of(columns))
	for i, cell := range cells {
		rows.Cols[i%len(columns)].Append(types.TextValue(cell))
	}
	rows.N = len(cells) / len(columns)
	p.verb, p.columns, p.rows.source = verb, columns, &computed{rows}
}
