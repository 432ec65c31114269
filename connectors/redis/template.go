package redis

import (
	"regexp"
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// template makes the name of a Redis key of the values of a cache's key.
type template []piece

// piece is fixed text, followed by a column of the key unless that is negative.
type piece struct {
	text string
	key  int
}

var placeholder = regexp.MustCompile(`\{([^{}]*)\}`)

func exampleTemplate(cache *catalog.Object) string {
	text := cache.Name
	for _, c := range cache.Key {
		text += ":{" + cache.Columns[c].Name + "}"
	}
	return text
}

func parseTemplate(o cql.Option, cache *catalog.Object) (template, error) {
	bad := func(format, name string) error {
		return sqlerr.New(sqlerr.InvalidParameterValue, format, name).At(o.ValueLoc.Pos()).
			WithHint("Put each column of the primary key in braces: key = %s.", cql.QuoteString(exampleTemplate(cache)))
	}
	var t template
	end := 0
	for _, m := range placeholder.FindAllStringSubmatchIndex(o.Value, -1) {
		name := o.Value[m[2]:m[3]]
		k := slices.Index(cache.Key, cache.Column(name))
		if k < 0 {
			return nil, bad(`option "key" names %q, which is not a column of the primary key`, name)
		}
		t, end = append(t, piece{o.Value[end:m[0]], k}), m[1]
	}
	for k, c := range cache.Key {
		if !slices.ContainsFunc(t, func(p piece) bool { return p.key == k }) {
			return nil, bad(`option "key" does not use column %q`, cache.Columns[c].Name)
		}
	}
	return append(t, piece{o.Value[end:], -1}), nil
}

// fill returns the name for row i. Braces in a value are only text.
func (t template) fill(keys *vec.Chunk, i int) string {
	var name []byte
	for _, p := range t {
		if name = append(name, p.text...); p.key >= 0 {
			v := keys.Cols[p.key]
			name = types.AppendText(name, v.Type, v.Value(i), nil)
		}
	}
	return string(name)
}
