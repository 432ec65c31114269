package flow

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/exec/route"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/types/datetime"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
	"github.com/freshet-sql/freshet/planner/plan"
)

// Routes plans the branches of a stored router.
func Routes(o *catalog.Object, schema planner.Schema) (*plan.Routes, error) {
	zone, err := datetime.LoadZone(o.Query.Zone)
	if err != nil {
		return nil, err
	}
	env := &funcs.Env{Zone: zone.Location()}
	return planner.Routes(o.Routing.Statement, o.Routing.Refs, planner.Options{Schema: schema, Env: env, Refs: o.Query.Refs})
}

// defineRouter starts a router, or changes one. Its query keeps its state if only
// the branches differ.
func (s *State) defineRouter(o *catalog.Object) {
	n := s.nodes[o.ID]
	if n == nil || n.query.err != nil || !sameQuery(n.object.Query, o.Query) {
		n = s.startRouter(o)
	} else {
		kept := o.Clone()
		kept.Origins = n.object.Origins
		s.put(n, kept)
	}
	s.retime(s.connect(n.query))
}

// retime starts afresh what reads streams whose time has changed.
func (s *State) retime(ids []catalog.ID) {
	if len(ids) > 0 {
		s.restart(ids, "now takes its time from a router", true)
	}
}

// startRouter starts a router's query at the next event, in place of any it had.
func (s *State) startRouter(o *catalog.Object) *node {
	if old := s.nodes[o.ID]; old != nil {
		s.detach(old.query)
	}
	q := s.begin(o)
	q.emit = func(*vec.Batch) {}
	s.finish(q)
	q.out.query = q
	s.put(q.out, q.out.object)
	return q.out
}

// connect joins a router to its targets, and returns those whose time that changes.
func (s *State) connect(q *Query) (retimed []catalog.ID) {
	s.disconnect(q)
	for _, id := range q.out.object.Routing.Targets {
		n := s.nodes[id]
		n.routers, q.targets = append(n.routers, q), append(q.targets, n)
	}
	routes := s.compile(q)
	if routes == nil {
		return nil
	}
	for i, n := range q.targets {
		if n.stream == nil {
			continue
		}
		o, err := s.Retimed(routes.Targets[i], q.out.object.ID, onClock(q.out.object.Origins), q.plan.TimeType)
		if err != nil {
			s.fail(q, q.failure(sqlerr.From(err)))
			return retimed
		}
		if !SameTime(o, n.object) {
			n.stream, retimed = newStream(o), append(retimed, o.ID)
		}
		s.put(n, o)
	}
	s.compile(q) // for the targets as they now are
	deepen(q)
	slices.SortFunc(s.dirty, (*Query).compare) // depths have changed
	s.mark(q)
	return retimed
}

func (s *State) disconnect(q *Query) {
	for _, n := range q.targets {
		n.routers = without(n.routers, q)
	}
	q.targets = nil
}

// compile gives a router its branches for the present catalog, or fails it.
func (s *State) compile(q *Query) *plan.Routes {
	if q.err != nil {
		return nil
	}
	routes, err := Routes(q.out.object, s.config.Schema(s.catalog))
	if err != nil {
		s.fail(q, q.failure(sqlerr.From(err)))
		return nil
	}
	q.emit = route.New(routes, q.env, receiver{s, q, make([]*upsert, len(routes.Targets))}).Route
	return routes
}

// routers returns the queries of the routers, oldest first.
func (s *State) routers() (list []*Query) {
	for _, o := range s.catalog.Objects() {
		if o.Routing != nil && !s.follows() {
			list = append(list, s.nodes[o.ID].query)
		}
	}
	return list
}

// Router returns one of the routers that write to an object, or nil.
func (s *State) Router(target catalog.ID) *catalog.Object {
	if n := s.nodes[target]; n != nil && len(n.routers) > 0 {
		return n.routers[0].out.object
	}
	return nil
}

func onClock(origins []catalog.ID) bool { return slices.Equal(origins, []catalog.ID{catalog.Arrival}) }

// SameTime reports whether a plan made for one definition of a stream holds for another.
func SameTime(a, b *catalog.Object) bool {
	x, y := *a.Timing, *b.Timing
	x.Routed = y.Routed
	return x == y && slices.Equal(a.Origins, b.Origins)
}

// Retimed returns a stream as it would be if a router fed it, or says why it cannot.
// The first router to find it empty decides its time. clocked is set if the router
// runs on arrival time alone, and shown is the type of its element_time.
func (s *State) Retimed(t plan.Target, router catalog.ID, clocked bool, shown types.Type) (*catalog.Object, error) {
	n := s.nodes[t.Object.ID]
	o := n.object
	empty := n.history.First() == n.history.Next() && (n.stream.waiting == nil || n.stream.waiting.Len() == 0)
	shared := slices.ContainsFunc(n.routers, func(q *Query) bool { return q.out.object.ID != router })
	refuse := func(why, hint string) error {
		return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "a router cannot write to stream %q, %s", o.Name, why).WithHint("%s", hint)
	}
	const truncate = "Route into a new stream, or empty this one with TRUNCATE."
	switch {
	case empty && !shared:
		if slices.ContainsFunc(s.catalog.Objects(), func(r *catalog.Object) bool { return r.Reads(o.ID) }) {
			shown = o.Timing.Type // their columns may have it
		}
		return define.Routed(t, clocked, shown), nil
	case !o.Timing.Routed:
		return nil, refuse("to which clients have written", truncate)
	case clocked != onClock(o.Origins):
		return nil, refuse("as one runs on arrival time and the other on event time", "Route into a new stream.")
	}
	return o, nil
}

// downstream returns what starts afresh with some objects. Of routers' targets,
// that is the streams which get nothing from elsewhere.
func (s *State) downstream(ids []catalog.ID) []*catalog.Object {
	reached := s.catalog.Downstream(func(o *catalog.Object) bool { return o.Kind == catalog.Stream }, ids...)
	elsewhere := func(q *Query) bool { return !slices.Contains(reached, q.out.object) }
	return s.catalog.Downstream(func(o *catalog.Object) bool {
		return o.Kind == catalog.Stream && !slices.ContainsFunc(s.nodes[o.ID].routers, elsewhere)
	}, ids...)
}

// markStepwise finds the streams whose events must be applied one at a time, since
// the result would otherwise depend on how they are batched. They are those that
// reach a table which a running query reads beside something else, or one target by two routers.
func (s *State) markStepwise() {
	clear(s.stepwise)
	seen := map[*node]bool{}
	for _, q := range s.routers() {
		for _, n := range q.targets {
			read := n.stream == nil && meetsOthers(n)
			if seen[n] || !read && len(n.routers) == 1 {
				continue
			}
			seen[n] = true
			ways := map[*node]int{}
			for _, r := range n.routers {
				for base := range upstream(r, map[*node]bool{}) {
					if ways[base]++; read || ways[base] > 1 {
						s.stepwise[base.object.ID] = true
					}
				}
			}
		}
	}
}

// meetsOthers reports whether the order of a node's rows among those of other
// nodes matters to a named query.
func meetsOthers(n *node) bool {
	return slices.ContainsFunc(n.readers, func(r reader) bool {
		q := r.query
		return !q.out.anonymous() && (len(q.inputs) > 1 || len(q.targets) > 0 || meetsOthers(q.out))
	})
}

// upstream adds to found all the nodes whose rows reach a query.
func upstream(q *Query, found map[*node]bool) map[*node]bool {
	for _, n := range q.inputs {
		if n != nil && !found[n] {
			found[n] = true
			for feeder := range n.feeders {
				upstream(feeder, found)
			}
		}
	}
	return found
}
