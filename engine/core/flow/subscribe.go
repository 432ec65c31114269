package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/history"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// anonymous returns a query whose result is in neither the catalog nor the log.
func anonymous(p *plan.Plan) *Query {
	o := &catalog.Object{Name: "subscription", Kind: catalog.Stream, Policy: &catalog.Policy{RetainFor: catalog.NoLimit}}
	if p.Root.(*plan.ToStream).Emit == plan.Net {
		o.Kind = catalog.MaterializedView
	}
	for _, c := range p.Root.Columns() {
		o.Columns = append(o.Columns, catalog.Column{Name: c.Name, Type: c.Type})
	}
	return &Query{out: newNode(o), build: &build{}, due: vec.Never}
}

func (n *node) anonymous() bool { return n.object.ID == 0 }

// BeginSubscription starts the query of a subscription. After it has caught up,
// the caller must call Subscribe or Unsubscribe.
func (s *State) BeginSubscription(p *plan.Plan, env *funcs.Env, h catalog.History) (*Query, error) {
	q := anonymous(p)
	if err := s.start(q, p, env, h == catalog.NoHistory || Forgetful(p)); err != nil {
		return nil, err
	}
	s.subscribed = append(s.subscribed, q)
	return q, nil
}

// Subscribe returns a cursor on what a query emits from now on. With snapshot,
// a relation's current result comes first.
func (s *State) Subscribe(q *Query, snapshot bool, buffer int64) (*Cursor, error) {
	s.finish(q)
	if q.err != nil {
		s.Unsubscribe(q)
		return nil, q.err
	}
	q.rejects.Reset() // they are of the past, which the subscriber does not see
	n := q.out
	result := n.rows
	n.query, n.rows, n.history = q, nil, history.New(n.object.Types(), 1)
	c := s.newCursor(n, 1, buffer)
	if snapshot && result != nil {
		b := vec.Batch{Chunk: *sorted(q, result.Contents())}
		b.MarkRest(vec.Stamp{Time: q.progress.Time}, 1)
		n.store(&b, -1)
	}
	s.settle()
	return c, nil
}

// sorted returns rows of a query's result in its order, as far as the result's own
// columns decide that.
func sorted(q *Query, rows *vec.Chunk) *vec.Chunk {
	root := q.plan.Root.(*plan.ToStream)
	output := plan.IDs(root.Output)
	in := vec.Batch{Chunk: *rows}
	in.MarkRest(vec.Initial, 1)
	keys := vec.Chunk{N: rows.N}
	exprs, order := plan.Sorting(root.Order)
	for _, e := range exprs {
		if slices.Contains(plan.Places(root.Output, e.Columns()), -1) {
			break
		}
		values, _ := expr.Compile(e, output, q.env).Eval(&in) // a row that failed is not in the result
		keys.Cols = append(keys.Cols, values)
	}
	picked := vec.Sequence(nil, 0, rows.N)
	if len(keys.Cols) > 0 {
		order[:len(keys.Cols)].Sort(&keys, picked)
	}
	out := vec.NewChunk(rows.Types())
	out.Gather(rows, picked)
	return out
}

// Unsubscribe stops the query of a subscription.
func (s *State) Unsubscribe(q *Query) {
	s.detach(q)
	s.subscribed = without(s.subscribed, q)
}

func ended(o *catalog.Object, code sqlerr.Code, why string) *sqlerr.Error {
	return sqlerr.New(code, "the subscription has ended: %s %q %s", o.Kind, o.Name, why)
}

// endSubscriptions ends those whose queries name one of the given objects.
func (s *State) endSubscriptions(ids []catalog.ID, code sqlerr.Code, why string) {
	for _, q := range s.subscribed {
		for _, id := range ids {
			if catalog.Names(q.plan.Refs, id) {
				s.fail(q, ended(s.catalog.ByID(id), code, why))
			}
		}
	}
}
