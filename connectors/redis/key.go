package redis

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/connectors/template"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

func keyNames(cache *catalog.Object) (names []string) {
	for _, c := range cache.Key {
		names = append(names, cache.Columns[c].Name)
	}
	return names
}

func exampleKey(cache *catalog.Object) string {
	text := cache.Name
	for _, name := range keyNames(cache) {
		text += ":{" + name + "}"
	}
	return text
}

// parseKey reads what makes the name of a Redis key of the values of a cache's key.
func parseKey(o cql.Option, cache *catalog.Object) (template.Template, error) {
	names := keyNames(cache)
	t, err := template.Parse(o, names, "the primary key")
	for k, name := range names {
		if err == nil && !t.Uses(k) {
			err = sqlerr.New(sqlerr.InvalidParameterValue, `option "key" does not use column %q`, name).At(o.ValueLoc.Pos())
		}
	}
	if err != nil {
		return nil, err.WithHint("Put each column of the primary key in braces: key = %s.", cql.QuoteString(exampleKey(cache)))
	}
	return t, nil
}
