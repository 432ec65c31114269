package expr

import (
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// Two of PostgreSQL's type categories.
const (
	categoryString = 'S'
	categoryPseudo = 'P'
)

func categoryOf(t types.Type) byte {
	if funcs.IsPseudo(t) {
		return categoryPseudo
	}
	return t.Category()
}

// plain returns t as signatures name it: without a modifier or fields.
func plain(t types.Type) types.Type { return types.Type{Kind: t.Kind, Array: t.Array} }

// commonType picks the type that a list's members should all be given. If two
// cannot meet, it returns the choice so far and the index of the other; else -1.
func commonType(ts []types.Type) (types.Type, int) {
	common := types.Unknown
	for i, t := range ts {
		switch {
		case t == types.Unknown || t == common:
		case common == types.Unknown:
			common = t
		case categoryOf(t) != categoryOf(common):
			return common, i
		case plain(t) == plain(common) || common.Preferred():
			common = common.Base()
		case CanCoerce(common, t, funcs.Implicit) && !CanCoerce(t, common, funcs.Implicit):
			common = t.Base()
		default:
			common = common.Base()
		}
	}
	if common == types.Unknown {
		return types.Text, -1
	}
	return common, -1
}
