package file

import (
	"context"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// table opens its file afresh for each reading.
type table struct {
	path    string
	resolve func(string) (string, error)
	options []cql.Option
}

// NewTable takes the options of a table. resolve says where a path leads, if it
// may be read.
func NewTable(s *option.Set, resolve func(string) (string, error)) connectors.Table {
	path, _ := s.Need("path", "sensors.csv")
	t := &table{path: path.Value, resolve: resolve}
	for _, name := range optionNames {
		if name == "columns" {
			continue // the table has its own
		}
		if o, ok := s.Take(name); ok {
			t.options = append(t.options, o)
		}
	}
	_, err := parseSettings(t.options, nil)
	s.Fail(err)
	return t
}

func (t *table) open(more ...cql.Option) (*File, error) {
	path, err := t.resolve(t.path)
	if err != nil {
		return nil, err
	}
	return Open(path, slices.Concat(t.options, more))
}

func (t *table) Describe(context.Context) ([]types.Field, error) {
	f, err := t.open()
	if err != nil {
		return nil, err
	}
	return f.Fields(), nil
}

func (t *table) Read(ctx context.Context, columns []types.Field) (*vec.Chunk, error) {
	list, all := make([]string, len(columns)), make([]int, len(columns))
	for i, c := range columns {
		list[i], all[i] = cql.QuoteIdent(c.Name)+" "+c.Type.String(), i
	}
	f, err := t.open(cql.Option{Name: "columns", Value: strings.Join(list, ", ")})
	if err != nil {
		return nil, err
	}
	reader, err := f.Read(all)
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
