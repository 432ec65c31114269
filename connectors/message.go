package connectors

import (
	"github.com/freshet-sql/freshet/connectors/format"
	"github.com/freshet-sql/freshet/connectors/option"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// Payloads makes a message of each row: a JSON object, or a record of CSV.
type Payloads struct{ encoder *format.Encoder }

// NewPayloads takes the option format, which is one of the given and by default the first.
func NewPayloads(s *option.Set, fields []types.Field, formats ...string) Payloads {
	kind := format.JSON
	if option.Read(s, "format", formats[0], func(o cql.Option) (string, error) { return option.OneOf(o, formats...) }) == "csv" {
		kind = format.CSV
	}
	return Payloads{format.NewEncoder(fields, format.Defaults(kind))}
}

// Append appends the message of row i.
func (p Payloads) Append(dst []byte, rows *vec.Batch, i int) []byte {
	dst = p.encoder.AppendRow(dst, &rows.Chunk, i)
	return dst[:len(dst)-1] // a message needs no end of line
}
