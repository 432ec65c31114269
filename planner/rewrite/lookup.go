package rewrite

import (
	"slices"
	"time"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs/core"
	"github.com/freshet-sql/freshet/internal/state"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner/plan"
)

// narrowScans tells the scans of a one-shot query which keys or times the
// conditions above them ask for. The conditions stay.
//
//	Filter id IN (1, 2) AND v > 0        Filter id IN (1, 2) AND v > 0
//	  Scan table t                  =>     Lookup in table t, by id
func narrowScans(root plan.Node, zone *time.Location) {
	narrowTimes(root, zone)
	byObject := map[catalog.ID][]*plan.Scan{}
	plan.Walk(root, func(n plan.Node) bool {
		switch n := n.(type) {
		case *plan.Filter:
			if scan, ok := n.Input.(*plan.Scan); ok && !scan.Object.System() {
				scan.Lookup = lookupFor(scan, n.Cond.Conjuncts())
			}
		case *plan.Scan:
			byObject[n.Object.ID] = append(byObject[n.Object.ID], n)
		}
		return true
	})
	// An object is pinned once, with what any of its scans needs.
	for _, scans := range byObject {
		during, lookup := hull(scans), allKeys(scans)
		for _, scan := range scans {
			scan.During, scan.Lookup = during, lookup
		}
	}
}

// allKeys returns the distinct keys that scans look up, or nil if they do not all
// look up the same columns.
func allKeys(scans []*plan.Scan) *plan.KeyLookup {
	all := scans[0].Lookup
	if slices.ContainsFunc(scans, func(s *plan.Scan) bool { return s.Lookup == nil || !slices.Equal(s.Lookup.Key, all.Key) }) {
		return nil
	}
	if len(scans) == 1 && all.Values.N <= 1 {
		return all
	}
	distinct := state.NewKeys(all.Values.Types())
	for _, scan := range scans {
		distinct.Assign(scan.Lookup.Values, nil)
	}
	return &plan.KeyLookup{Key: all.Key, Values: distinct.Rows()}
}

// maxLookups bounds the keys of one scan, which are found while writers wait.
const maxLookups = 10000

// lookupFor returns the first key of which conds fix every column, or nil.
func lookupFor(scan *plan.Scan, conds []*expr.Expr) *plan.KeyLookup {
	for _, key := range scan.Object.Lookups() {
		if values := keyValues(scan, key, conds); values != nil {
			return &plan.KeyLookup{Key: key, Values: values}
		}
	}
	return nil
}

// keyValues returns every combination of the values that conds allow a key's columns.
func keyValues(scan *plan.Scan, key []int, conds []*expr.Expr) *vec.Chunk {
	choices, n := make([][]types.Value, len(key)), 1
	for i, k := range key {
		at := slices.Index(scan.Ordinals, k)
		fixed := at >= 0 && slices.ContainsFunc(conds, func(cond *expr.Expr) (ok bool) {
			choices[i], ok = allowed(cond, scan.Cols[at].ID)
			return ok
		})
		if n *= len(choices[i]); !fixed || n > maxLookups {
			return nil
		}
	}
	values, stride := &vec.Chunk{N: n}, 1
	for i, k := range key {
		column := vec.New(scan.Object.Columns[k].Type)
		for row := range n {
			column.Append(choices[i][row/stride%len(choices[i])])
		}
		values.Cols, stride = append(values.Cols, column), stride*len(choices[i])
	}
	return values
}

// allowed returns the values of a column for which cond can hold, if it lists them.
func allowed(cond *expr.Expr, column expr.ColumnID) (values []types.Value, ok bool) {
	is := func(e *expr.Expr) bool { e = widened(e); return e.Op == expr.OpColumn && e.Column == column }
	switch {
	case cond.Op == expr.OpOr:
		for _, arg := range cond.Args {
			some, ok := allowed(arg, column)
			if !ok {
				return nil, false
			}
			values = append(values, some...)
		}
		return values, true
	case cond.Op == expr.OpAny && is(cond.Args[0]) && cond.Args[1].Op == expr.OpConst:
		if cond.Func != core.Comparison("=") || cond.Args[1].Value.Null {
			return nil, false
		}
		return slices.Collect(types.Elements(cond.Args[0].Type, cond.Args[1].Value.Bytes)), true
	case cond.Op != expr.OpIn && cond.Comparison() != expr.Eq:
		return nil, false
	case is(cond.Args[0]):
		return constants(cond.Args[1:])
	case len(cond.Args) == 2 && is(cond.Args[1]):
		return constants(cond.Args[:1])
	}
	return nil, false
}

func constants(es []*expr.Expr) (values []types.Value, ok bool) {
	for _, e := range es {
		if e.Op != expr.OpConst {
			return nil, false
		}
		values = append(values, e.Value)
	}
	return values, true
}

// widened returns e without the casts that leave every value as it is held.
func widened(e *expr.Expr) *expr.Expr {
	for e.IsCast() {
		from := e.Args[0].Type
		if same := from.IsInteger() && e.Type.IsInteger() || core.IsPlainText(from) && e.Type == types.Text; !same {
			break
		}
		e = e.Args[0]
	}
	return e
}
