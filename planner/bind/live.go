package bind

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/types"
)

// unbound reports whether an argument of freshet.live needs a parameter that has
// no value yet. It makes such a parameter text.
func (b *binder) unbound(x cql.Expr) bool {
	if !b.opts.Describe {
		return false
	}
	e := b.clause(&scope{}, "the arguments of live", nil).value(x)
	return must(b.resolver.Coerce(e, types.Text, funcs.Explicit)).Contains(expr.OpParam)
}
