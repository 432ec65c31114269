package pgcatalog

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
)

// row has values by column name. A column that it lacks is null, or if it may not
// be, then zero, false or empty.
type row map[string]types.Value

var fillers = map[string]func(*Listing, func(row)){
	"pg_aggregate":    (*Listing).aggregateRows,
	"pg_am":           (*Listing).methodRows,
	"pg_attrdef":      (*Listing).defaultRows,
	"pg_attribute":    (*Listing).attributeRows,
	"pg_auth_members": (*Listing).memberRows,
	"pg_authid":       (*Listing).roleRows,
	"pg_cast":         (*Listing).castRows,
	"pg_class":        (*Listing).classRows,
	"pg_collation":    (*Listing).collationRows,
	"pg_constraint":   (*Listing).constraintRows,
	"pg_database":     (*Listing).databaseRows,
	"pg_depend":       (*Listing).dependencyRows,
	"pg_description":  (*Listing).descriptionRows,
	"pg_index":        (*Listing).indexRows,
	"pg_language":     (*Listing).languageRows,
	"pg_namespace":    (*Listing).namespaceRows,
	"pg_operator":     (*Listing).operatorRows,
	"pg_proc":         (*Listing).procRows,
	"pg_rewrite":      (*Listing).ruleRows,
	"pg_tablespace":   (*Listing).tablespaceRows,
	"pg_type":         (*Listing).typeRows,
}

// Rows appends the rows of one of the tables among [Relations].
func (l *Listing) Rows(table *catalog.Object, out *vec.Chunk) {
	fill := fillers[table.Name]
	if fill == nil {
		return
	}
	places := map[string]int{}
	blank := make([]types.Value, len(table.Columns))
	for i, c := range table.Columns {
		places[c.Name], blank[i].Null = i, !c.NotNull
	}
	values := make([]types.Value, len(blank))
	fill(l, func(r row) {
		copy(values, blank)
		for name, v := range r {
			i, declared := places[name]
			if !declared {
				panic("pgcatalog: " + table.Name + " has no column " + name)
			}
			values[i] = v
		}
		out.Append(values...)
	})
}

var (
	text  = types.TextValue
	flag  = types.BoolValue
	yes   = flag(true)
	owner = num(ownerOID)
)

func num[N ~int | ~int16 | ~int32 | ~int64 | ~uint32](n N) types.Value {
	return types.IntValue(int64(n))
}

// array returns the array of what f makes of each item.
func array[T any](elem types.Type, items []T, f func(T) types.Value) types.Value {
	var b []byte
	for _, item := range items {
		b = types.AppendArray(b, elem, f(item))
	}
	return types.BytesValue(b)
}

// optionalArray is array, but null where there are no items.
func optionalArray[T any](elem types.Type, items []T, f func(T) types.Value) types.Value {
	if len(items) == 0 {
		return types.Null
	}
	return array(elem, items, f)
}

// pick returns one of two values.
func pick[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}
