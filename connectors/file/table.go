package file

import (
	"context"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// table opens its file afresh for each reading.
type table struct {
	path     string
	resolve  func(string) (string, error)
	settings *settings
}

// NewTable takes the options of a table. resolve says where a path leads, if it
// may be read.
func NewTable(s *option.Set, resolve func(string) (string, error)) connectors.Table {
	path, _ := s.Need("path", "sensors.csv")
	return &table{path: path.Value, resolve: resolve, settings: takeSettings(s, optionNames...)}
}

func (t *table) open(columns []types.Field) (*File, error) {
	path, err := t.resolve(t.path)
	if err != nil {
		return nil, err
	}
	s := *t.settings
	s.columns = columns
	return s.openPath(path)
}

func (t *table) Describe(context.Context) ([]types.Field, error) {
	f, err := t.open(nil)
	if err != nil {
		return nil, err
	}
	return f.Fields(), nil
}

func (t *table) Read(ctx context.Context, columns []types.Field) (*vec.Chunk, error) {
	f, err := t.open(columns)
	if err != nil {
		return nil, err
	}
	f.format.Background = true
	reader, err := f.read(nil, f.format, place{})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	for rows := vec.NewChunk(types.Of(columns)); ctx.Err() == nil; {
		more, err := reader.Next()
		if more == nil || err != nil {
			return rows, err
		}
		rows.AppendRange(more, 0, more.N)
	}
	return nil, ctx.Err()
}
