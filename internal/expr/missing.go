package expr

import (
	"strings"

	"github.com/freshet-sql/freshet/internal/funcs/builtin"
	"github.com/freshet-sql/freshet/internal/funcs/jsonfn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

const (
	recordHint = "Use jsonb_to_record or jsonb_to_recordset, with a column definition list."
	rangeHint  = "Compare with each bound, or use OVERLAPS."
	searchHint = "Use LIKE or a regular expression."
)

// lacking has, by the start of their names, PostgreSQL's functions that Freshet
// does not have, and what to use instead.
var lacking = []struct{ prefix, hint string }{
	{"json_populate_record", recordHint},
	{"jsonb_populate_record", recordHint},
	{"tsrange", rangeHint},
	{"tstzrange", rangeHint},
	{"daterange", rangeHint},
	{"numrange", rangeHint},
	{"int4range", rangeHint},
	{"int8range", rangeHint},
	{"timeofday", "Use clock_timestamp()."},
	{"to_tsvector", searchHint},
	{"to_tsquery", searchHint},
	{"plainto_tsquery", searchHint},
	{"websearch_to_tsquery", searchHint},
}

// unknownName returns the error for a call whose name no scalar function has.
func (call Call) unknownName() *sqlerr.Error {
	for _, l := range lacking {
		if strings.HasPrefix(call.Name, l.prefix) {
			return sqlerr.Unsupported("the function "+call.Name, l.hint).At(call.Pos)
		}
	}
	switch {
	case strings.HasPrefix(call.Name, "jsonb_path_") && strings.HasSuffix(call.Name, "_tz"):
		return sqlerr.Unsupported("the function "+call.Name, "Leave out _tz: a path cannot read a date here.").At(call.Pos)
	case jsonfn.RecordFunc(call.Name, nil) != nil:
		return sqlerr.New(sqlerr.SyntaxError, `a column definition list is required for functions returning "record"`).
			WithHint("Call it in FROM, followed by AS t (name type, …).").At(call.Pos)
	case ReturnsSet(call.Name):
		return sqlerr.Unsupported("a set-returning function here", "Call it in FROM.").At(call.Pos)
	}
	return call.undefined().Suggest(call.Name, builtin.Registry().Names())
}
