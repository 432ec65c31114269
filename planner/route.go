package planner

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/planner/bind"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Routes plans the branches of a router. In one that is stored, o.Refs are those
// of its query and refs those of its branches.
func Routes(s *cql.CreateRouter, refs map[string]catalog.Ref, o Options) (*plan.Routes, error) {
	return bind.Routes(s, refs, o)
}

// Replay plans one input of REPLAY. The plan gives whole rows of the target in
// order, each followed by its time.
func Replay(in cql.ReplayInput, asJSON bool, o Options) (*Write, error) {
	w, err := bind.Replay(in, asJSON, o)
	if err != nil {
		return nil, err
	}
	return w, finish(w.Plan, o)
}

// ReplayOperands returns a query that uses parameters as a REPLAY statement does.
func ReplayOperands(s *cql.Replay) *cql.Query {
	var operands []cql.Expr
	for _, in := range s.Inputs {
		operands = append(operands, &cql.Subquery{Kind: cql.ExistsSubquery, Query: bind.ReplayQuery(in)})
	}
	if s.Speed != nil {
		operands = append(operands, &cql.Cast{X: s.Speed, Type: &cql.TypeName{Name: "float8"}})
	}
	return &cql.Query{Body: &cql.Values{Rows: [][]cql.Expr{operands}}}
}
