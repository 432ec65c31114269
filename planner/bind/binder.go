// Package bind decides what a statement means: which relation and column each
// name stands for, what type each expression has, and which results are streams.
// It is not API.
//
// The plan that it gives is the plain one. A join has only a condition, WHERE is
// a filter, a subquery is an Apply, and a view or a CTE is written out at each
// use. Making that cheap is left to package rewrite.
//
// Binding stops at the first mistake, by a panic that the entry points turn back
// into an error.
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

const (
	// maxColumns bounds a select list.
	maxColumns = 1600
	// maxParams is as many parameters as the wire protocol can bind.
	maxParams = 65535
	// maxWrittenOut bounds the expressions that views and CTEs add to a statement,
	// which can double with each level of them. A query counts as queryWeight.
	maxWrittenOut = 1_000_000
	queryWeight   = 50
)

// binder is the state of one statement.
type binder struct {
	opts     Options
	plan     *plan.Plan
	resolver expr.Resolver

	// continuous is set within a query that is kept up to date.
	continuous bool
	// refs is set within a stored query, and fixes what its names mean.
	refs map[string]catalog.Ref
	// inView is set within the text of a view that the statement reads.
	inView bool
	// asOwner is inView but for the bodies of functions, which have their caller's privileges.
	asOwner bool
	// path has the place of each use of a view or a CTE that is being written out.
	path       []int
	writtenOut int

	scans               []placedScan
	windows, recursions int
	origins             map[expr.ColumnID]types.Origin
	// mentioned has the parameters that the text uses.
	mentioned map[int]bool

	// routines are the users' functions and aggregates that have been bound.
	routines map[catalog.ID]*routine
	// formals are the parameters of the function whose body this binder binds.
	formals []plan.Column
}

// placedScan is a scan and where it would stand if views were written out.
type placedScan struct {
	scan *plan.Scan
	path []int
}

func newBinder(o Options) *binder {
	if o.Env == nil {
		o.Env = &funcs.Env{}
	}
	return &binder{
		opts:     o,
		plan:     &plan.Plan{},
		resolver: expr.Resolver{Env: o.Env, Params: slices.Clone(o.Params)},
		refs:     o.Refs,
		origins:  map[expr.ColumnID]types.Origin{},
	}
}

// Query binds a query.
func Query(q *cql.Query, o Options) (p *plan.Plan, err error) {
	defer catch(&err)
	b := newBinder(o)
	if o.Mode == OneShot || o.Mode == View {
		r := b.query(q, nil)
		p = b.finish(b.exactly(r))
		p.Origins = each(r.cols, func(c plan.Column) types.Origin { return b.origins[c.ID] })
	} else {
		b.plan.Continuous = true
		b.continuously(func() { p = b.finish(b.root(q)) })
	}
	p.Params = b.paramTypes()
	return p, nil
}

// root binds a continuous query.
func (b *binder) root(q *cql.Query) *plan.ToStream {
	if op, ok := q.Body.(*cql.StreamOp); ok && b.opts.Mode != MaterializedView && !sortsOrLimits(q) {
		sc := b.with(q.With, nil)
		stream := b.streamOp(op, sc)
		b.checkUnused(sc, nil)
		return stream
	}
	r := b.query(q, nil)
	if b.opts.Mode == DerivedStream || b.opts.Mode == Subscription && r.isStream() {
		return b.toStream(r, plan.Istream)
	}
	return b.toStream(r, plan.Net)
}

func (b *binder) finish(root plan.Node) *plan.Plan {
	slices.SortStableFunc(b.scans, func(x, y placedScan) int { return slices.Compare(x.path, y.path) })
	for i, s := range b.scans {
		s.scan.Position = i
	}
	b.plan.Root, b.plan.TimeType = root, b.timeType(root)
	return b.plan
}

// paramTypes returns the parameters' types. One whose uses say nothing is text.
func (b *binder) paramTypes() []types.Type {
	params := b.resolver.Params
	for i, t := range params {
		if t != types.Unknown || !b.opts.Describe {
			continue
		}
		if !b.mentioned[i+1] {
			fail(sqlerr.New(sqlerr.IndeterminateDatatype, "could not determine data type of parameter $%d", i+1))
		}
		params[i] = types.Text
	}
	return params
}

// spend counts what a view or a CTE adds to the statement.
func (b *binder) spend(weight int) {
	if len(b.path) == 0 {
		return
	}
	if b.writtenOut += weight; b.writtenOut > maxWrittenOut || len(b.path) > cql.MaxDepth {
		fail(sqlerr.New(sqlerr.StatementTooComplex, "statement is too large once its views and WITH queries are written out").
			WithHint("Keep a result that is used many times in a materialized view.").At(b.path[0]))
	}
}

func (b *binder) notice(n sqlerr.Notice) {
	if !slices.Contains(b.plan.Notices, n) {
		b.plan.Notices = append(b.plan.Notices, n)
	}
}

// failure is the panic that ends binding.
type failure struct{ err *sqlerr.Error }

func fail(err *sqlerr.Error) { panic(failure{err}) }

func failAt(pos int, code sqlerr.Code, format string, args ...any) {
	fail(sqlerr.New(code, format, args...).At(pos))
}

func unsupported(pos int, what, hint string) { fail(sqlerr.Unsupported(what, hint).At(pos)) }

// check ends binding if there is an error, which gets a position if it has none.
func check(err error, pos int) {
	if err != nil {
		fail(sqlerr.From(err).At(pos))
	}
}

// must is check for the resolver's results, whose errors have positions.
func must[T any](v T, err error) T {
	check(err, 0)
	return v
}

// catch is deferred by each entry point.
func catch(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = p.err
	default:
		panic(p)
	}
}

// elsewhere binds text that is not the statement's, such as a view's. Its
// failure is placed at pos, since its own positions would mislead.
func elsewhere(pos int, bind func()) {
	var err error
	func() {
		defer catch(&err)
		bind()
	}()
	if err != nil {
		moved := *sqlerr.From(err)
		moved.Position = pos
		fail(&moved)
	}
}
