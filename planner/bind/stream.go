package bind

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

var emits = map[cql.StreamOpKind]plan.Emit{
	cql.IStream: plan.Istream, cql.DStream: plan.Dstream, cql.RStream: plan.Rstream, cql.Changes: plan.Changes,
}

// events returns all the events of a Scan or a ToStream, each with its time.
func (b *binder) events(stream plan.Node) relation {
	time := b.binding(elementTime, expr.StepTime(b.timeType(stream)))
	return relation{node: b.newWindow(extend(stream, time)), time: time.Column, streamed: true}
}

// newWindow returns an unbounded window on a stream.
func (b *binder) newWindow(stream plan.Node) *plan.Window {
	b.windows++
	return &plan.Window{Input: stream, ID: b.windows, Keep: stream.Columns()}
}

// interleaved makes a one-shot query read a union of streams as one stream, in
// the order of its events, and not one part after the other.
func (b *binder) interleaved(r result) result {
	if b.continuous || !r.isStream() {
		return r
	}
	merges, plain := false, true
	plan.Walk(r.node, func(n plan.Node) bool {
		switch n.(type) {
		case *plan.Window:
			return false
		case *plan.Union:
			merges = true
		case *plan.Project, *plan.Filter, *plan.Expand:
			plain = plain && !readsOuter(n)
		default:
			plain = false
		}
		return plain
	})
	if merges && plain {
		r.node = b.newWindow(r.node)
	}
	return r
}

// readsOuter reports whether a node of one input reads a column that it lacks.
func readsOuter(n plan.Node) bool {
	own := plan.IDs(plan.InputsOf(n)[0].Columns())
	return slices.ContainsFunc(n.Exprs(), func(e **expr.Expr) bool {
		return slices.ContainsFunc((*e).Columns(), func(id expr.ColumnID) bool { return !slices.Contains(own, id) })
	})
}

// continuously binds something that runs in steps, whatever the statement does.
func (b *binder) continuously(bind func()) {
	was, env := b.continuous, b.resolver.Env
	// Without the clock and the session, a literal such as 'now' cannot be read.
	b.continuous, b.resolver.Env = true, &funcs.Env{Zone: env.Zone, Context: env.Context}
	bind()
	b.continuous, b.resolver.Env = was, env
}

// streamOp binds ISTREAM, DSTREAM, RSTREAM or CHANGES.
func (b *binder) streamOp(op *cql.StreamOp, outer *scope) (stream *plan.ToStream) {
	b.continuously(func() {
		stream = b.toStream(b.query(op.Query, &scope{parent: outer, sealed: true}), emits[op.Op])
	})
	if stream.Emit == plan.Changes {
		stream.Op = b.plan.NewColumn("op", types.Text)
		checkWidth(len(stream.Output)+1, op.Pos())
	}
	for _, name := range op.DifferenceUsing {
		c, ok := findColumn(visible(stream.Output), name.Name, name.Pos())
		if !ok {
			fail(sqlerr.New(sqlerr.UndefinedColumn, "column %q named in DIFFERENCE USING is not in the query's result", name.Name).
				Suggest(name.Name, plan.Names(stream.Output)).At(name.Pos()))
		}
		checkComparable(c.Type, "equality", name.Pos())
		if !slices.Contains(stream.Difference, c.ID) {
			stream.Difference = append(stream.Difference, c.ID)
		}
	}
	return stream
}

func (b *binder) toStream(r result, emit plan.Emit) *plan.ToStream {
	if emit == plan.Istream && r.unstamped {
		b.notice(sqlerr.Notice{
			Code:    sqlerr.SuccessfulCompletion,
			Message: "equal results of windows in a row are emitted once",
			Detail:  "ISTREAM emits what a result gains, and this one does not show which window it is of.",
			Hint:    "Select window_start or window_end, or use RSTREAM.",
		})
	}
	b.settle(&r.relation)
	return &plan.ToStream{Input: r.node, Emit: emit, Output: r.cols, Order: r.order}
}

// timings returns how the streams that move a node's time tell theirs. A nil one
// is the server's clock.
func (b *binder) timings(n plan.Node) []*catalog.Timing {
	var found []*catalog.Timing
	plan.Walk(n, func(n plan.Node) bool {
		scan, ok := n.(*plan.Scan)
		switch {
		case !ok || scan.Aside:
		case scan.Object.Timing != nil:
			found = append(found, scan.Object.Timing)
		default:
			for _, id := range scan.Object.Origins {
				var timing *catalog.Timing
				if origin := b.opts.Schema.RelationByID(id); origin != nil {
					timing = origin.Timing
				}
				found = append(found, timing)
			}
		}
		return true
	})
	return found
}

// timeType returns the type of the times of a node's steps.
func (b *binder) timeType(n plan.Node) types.Type {
	timings := b.timings(n)
	zoned := func(t *catalog.Timing) bool { return t == nil || t.Type == types.TimestampTZ }
	if len(timings) == 0 || slices.ContainsFunc(timings, zoned) {
		return types.TimestampTZ
	}
	return types.Timestamp
}
