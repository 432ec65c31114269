// Package builtin lists the connectors, and makes the one that the option
// connector names. It is not API.
package builtin

import (
	"maps"
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors"
	"github.com/freshet-sql/freshet/connectors/generator"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

var sources = map[string]func([]cql.Option, *catalog.Object) (connectors.Source, error){
	"generator": generator.New,
}

// NewSource checks the options of a source that feeds stream. It starts nothing.
func NewSource(options []cql.Option, stream *catalog.Object) (connectors.Source, error) {
	names := slices.Sorted(maps.Keys(sources))
	hint := "The connectors of sources are: " + strings.Join(names, ", ") + ". Other feeds can write with INSERT or COPY."
	i := slices.IndexFunc(options, func(o cql.Option) bool { return o.Name == "connector" })
	if i < 0 {
		return nil, sqlerr.New(sqlerr.InvalidParameterValue, `a source needs the option "connector"`).WithHint("%s", hint)
	}
	o := options[i]
	newSource, ok := sources[strings.ToLower(o.Value)]
	if !ok {
		return nil, sqlerr.Unsupported("a source with connector "+cql.QuoteString(o.Value), hint).Suggest(o.Value, names).At(o.ValueLoc.Pos())
	}
	return newSource(slices.Delete(slices.Clone(options), i, i+1), stream)
}
