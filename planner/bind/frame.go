package bind

import (
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner/plan"
)

var (
	defaultFrame = plan.Frame{End: plan.FrameBound{Kind: plan.CurrentRow}}

	frameUnits = map[cql.FrameMode]plan.FrameUnit{
		cql.FrameRange: plan.FrameRange, cql.FrameRows: plan.FrameRows, cql.FrameGroups: plan.FrameGroups,
	}
	boundKinds = [...]plan.BoundKind{
		cql.UnboundedPreceding: plan.UnboundedPreceding, cql.Preceding: plan.Preceding, cql.CurrentRow: plan.CurrentRow,
		cql.Following: plan.Following, cql.UnboundedFollowing: plan.UnboundedFollowing,
	}
	exclusions = map[cql.Exclusion]plan.FrameExclusion{
		cql.ExcludeCurrentRow: plan.ExcludeCurrentRow, cql.ExcludeGroup: plan.ExcludeGroup, cql.ExcludeTies: plan.ExcludeTies,
	}
)

// frame binds a window's frame, which may be nil. For RANGE with an offset it
// widens the sort key, in place, to the type of the frame's bounds.
func (c clause) frame(f *cql.Frame, order []plan.SortKey) plan.Frame {
	if f == nil {
		return defaultFrame
	}
	if f.Mode == cql.FrameGroups && order == nil {
		failAt(f.Pos(), sqlerr.WindowingError, "GROUPS mode requires an ORDER BY clause")
	}
	var key plan.SortKey
	if f.Mode == cql.FrameRange && (f.Start.Offset != nil || f.End.Offset != nil) {
		if len(order) != 1 {
			failAt(f.Pos(), sqlerr.WindowingError, "RANGE with offset PRECEDING/FOLLOWING requires exactly one ORDER BY column")
		}
		key = order[0]
		order[0].Expr = c.widened(key.Expr, f.Pos())
	}
	constants := c.clause(c.scope, string(f.Mode), nil)
	bound := func(b cql.FrameBound, which string) plan.FrameBound {
		out := plan.FrameBound{Kind: boundKinds[b.Kind]}
		switch {
		case b.Offset == nil:
		case f.Mode == cql.FrameRange:
			out.Offset = constants.rangeBound(b, key, order[0].Expr, which)
		default:
			out.Offset = c.frameOffset(c.convert(constants.rowless(b.Offset), types.Int8, string(f.Mode)), which)
		}
		return out
	}
	return plan.Frame{Unit: frameUnits[f.Mode], Start: bound(f.Start, "starting"), End: bound(f.End, "ending"), Exclude: exclusions[f.Exclude]}
}

// widened returns a sort key in a type that an offset will not overflow or wrap around.
func (b *binder) widened(key *expr.Expr, pos int) *expr.Expr {
	to := key.Type.Base()
	switch {
	case to.IsInteger():
		to = types.Int8
	case to.IsFloat():
		to = types.Float8
	case to == types.Date:
		to = types.Timestamp
	case to == types.Time:
		to = types.Interval
	case to != types.Numeric && to != types.Timestamp && to != types.TimestampTZ && to != types.Interval:
		unsupported(pos, "RANGE with offset PRECEDING/FOLLOWING for column type "+to.String(), "Use a ROWS or a GROUPS frame.")
	}
	return must(b.resolver.Coerce(key, to, funcs.Explicit))
}

// rangeBound returns the value of the widened sort key at which a RANGE frame ends.
func (c clause) rangeBound(b cql.FrameBound, key plan.SortKey, widened *expr.Expr, which string) *expr.Expr {
	offset, want := c.rowless(b.Offset), widened.Type
	if want == types.Timestamp || want == types.TimestampTZ {
		want = types.Interval
	}
	if !expr.CanCoerce(offset.Type, want, funcs.Implicit) {
		unsupported(b.Offset.Pos(), "RANGE with offset PRECEDING/FOLLOWING for column type "+key.Expr.Type.Base().String()+
			" and offset type "+offset.Type.Base().String(), "Cast the offset value to an appropriate type.")
	}
	symbol := "+"
	if (b.Kind == cql.Preceding) != key.Descending {
		symbol = "-"
	}
	return c.operator(symbol, widened, c.frameOffset(must(c.resolver.Coerce(offset, want, funcs.Implicit)), which), b.Pos())
}

// frameOffset evaluates an offset, which must be neither null nor negative.
func (b *binder) frameOffset(e *expr.Expr, which string) *expr.Expr {
	if readsColumn(e) {
		unsupported(e.Pos, "an outer query's column as a frame's offset", "Use a constant.")
	}
	if e.Contains(expr.OpParam) {
		return e
	}
	v := b.evaluate(e)
	if v.Null {
		failAt(e.Pos, sqlerr.NullValueNotAllowed, "frame %s offset must not be null", which)
	}
	if types.Compare(e.Type, v, must(types.Parse(nil, e.Type, []byte("0"), nil))) < 0 {
		failAt(e.Pos, sqlerr.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	}
	return expr.Const(e.Type, v)
}

func sameFrame(a, b plan.Frame) bool {
	return a.Unit == b.Unit && a.Exclude == b.Exclude && a.Start.Kind == b.Start.Kind && a.End.Kind == b.End.Kind &&
		sameExpr(a.Start.Offset, b.Start.Offset) && sameExpr(a.End.Offset, b.End.Offset)
}
