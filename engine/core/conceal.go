package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/exec"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// errorColumns are those of the status tables that have errors. An error may quote any
// row, so its text is for those who may read freshet.rejects.
var errorColumns = map[string]string{"queries": "error", "connectors": "last_error"}

const concealed = "<insufficient privilege: the text takes SELECT on freshet.rejects>"

// Open implements exec.Store.
func (s *Snapshot) Open(o *catalog.Object, columns []int, since int64) (exec.Reader, error) {
	r, err := s.open(o, columns, since)
	if err != nil || o.Schema != flow.Rejects.Schema {
		return r, err
	}
	at := slices.Index(columns, o.Column(errorColumns[o.Name]))
	if at < 0 || s.core.Catalog().Permit(s.reader, catalog.Select, flow.Rejects) == nil {
		return r, nil
	}
	return concealer{r, at}, nil
}

// concealer reads a relation, and shows of one column only whether it is null.
type concealer struct {
	exec.Reader
	column int
}

func (c concealer) Next() (*vec.Batch, error) {
	rows, err := c.Reader.Next()
	if rows == nil || err != nil {
		return nil, err
	}
	shown := vec.NewBatch(rows.Types())
	for i := range rows.N {
		row := rows.Row(nil, i)
		if !row[c.column].Null {
			row[c.column] = types.TextValue(concealed)
		}
		shown.Append(row...)
	}
	return shown, nil
}
