package planner

import (
	"slices"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/plan"
	"github.com/freshet-sql/freshet/planner/rewrite"
)

// Template is a one-shot query that is bound once for any values of its
// parameters. It holds while the catalog and the session's settings stay the same.
type Template struct {
	bound *plan.Plan
	// shaped is set if only the rewrites that depend on the parameters are left to do.
	shaped bool
}

// NewTemplate returns nil unless the query only filters and projects one of the
// user's relations. Those are the queries that take longer to bind than to run.
func NewTemplate(q *cql.Query, o Options) *Template {
	o.Params, o.Describe = slices.Clone(o.Params), true
	p, err := bind.Query(q, o)
	if err != nil || copied(p.Root) == nil {
		return nil
	}
	return &Template{bound: p, shaped: rewrite.Shape(p)}
}

// Plan returns the query's plan for the parameters of env.
func (t *Template) Plan(env *funcs.Env) (*plan.Plan, error) {
	p := *t.bound
	if p.Root = copied(p.Root); t.shaped {
		return &p, rewrite.Fill(&p, env)
	}
	return &p, rewrite.Plan(&p, env)
}

// copied returns nodes that a rewrite may change, or nil if n makes no template.
func copied(n plan.Node) plan.Node {
	switch n := n.(type) {
	case *plan.Project:
		if input := copied(n.Input); input != nil {
			return &plan.Project{Input: input, Bindings: slices.Clone(n.Bindings)}
		}
	case *plan.Filter:
		if input := copied(n.Input); input != nil {
			return &plan.Filter{Input: input, Cond: n.Cond}
		}
	case *plan.Scan:
		if o := n.Object; !o.System() && o.File == nil && (o.Query == nil || !o.Query.Live) {
			scan := *n
			scan.Cols, scan.Ordinals = slices.Clone(n.Cols), slices.Clone(n.Ordinals)
			return &scan
		}
	}
	return nil
}
