// Package keyword lists the words that SQL restricts, and decides which names
// need quotes. Both the grammar and quote_ident go by it.
package keyword

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Category says where a keyword may stand as a name without quotes. Its values
// are the codes of pg_get_keywords.
type Category byte

// PostgreSQL's four categories of keyword.
const (
	Unreserved      Category = 'U'
	ColumnKeyword   Category = 'C' // names anything but a function or a type
	FunctionKeyword Category = 'T' // names only a function or a type
	Reserved        Category = 'R'
)

// Keyword is a word that cannot stand wherever a name can.
type Keyword struct {
	Word     string
	Category Category
	// BareLabel says whether it may name an output column without AS.
	BareLabel bool
}

// All lists the restricted words in alphabetical order. They are
// PostgreSQL's: no word that Freshet adds is among them.
func All() []Keyword {
	return slices.SortedFunc(maps.Values(keywords), func(a, b Keyword) int { return cmp.Compare(a.Word, b.Word) })
}

// Lookup returns the keyword that a word in lower case is.
func Lookup(word string) (Keyword, bool) {
	k, ok := keywords[word]
	return k, ok
}

// Quote returns name as SQL writes it: in double quotes, unless it reads back as
// itself without them.
func Quote(name string) string {
	plain := name != "" && name[0] > '9' && !strings.ContainsFunc(name, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '_'
	})
	if k, ok := keywords[name]; plain && (!ok || k.Category == Unreserved) {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

var keywords = func() map[string]Keyword {
	m := map[string]Keyword{}
	add := func(category Category, bareLabel bool, words string) {
		for word := range strings.FieldsSeq(words) {
			m[word] = Keyword{word, category, bareLabel}
		}
	}
	add(Reserved, true, `all analyse analyze and any asc asymmetric both case cast check collate column constraint
		current_catalog current_date current_role current_time current_timestamp current_user default deferrable
		desc distinct do else end false foreign in initially lateral leading localtime localtimestamp not null
		only or placing primary references select session_user some symmetric table then trailing true unique
		user using variadic when`)
	add(Reserved, false, `array as create except fetch for from grant group having intersect into limit offset on
		order returning to union where window with`)
	add(FunctionKeyword, true, `authorization binary collation concurrently cross current_schema freeze full ilike
		inner is join left like natural outer right similar tablesample verbose`)
	add(FunctionKeyword, false, `isnull notnull overlaps`)
	add(ColumnKeyword, true, `between bigint bit boolean coalesce dec decimal exists extract float greatest
		grouping inout int integer interval least national nchar none normalize nullif numeric out overlay
		position real row setof smallint substring time timestamp treat trim values varchar xmlattributes
		xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`)
	add(ColumnKeyword, false, `char character precision`)
	add(Unreserved, false, `day filter hour minute month over second varying within without year`)
	return m
}()
