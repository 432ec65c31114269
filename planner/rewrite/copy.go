package rewrite

import (
	"reflect"

	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner/plan"
)

// maxCopies bounds the nodes that decorrelation may add: nested subqueries can
// double a plan at each level.
const maxCopies = 50_000

// copy returns a copy of n that can be rewritten apart. It has the same column
// IDs, so the caller must put it under a node that gives its columns new ones.
func (d *decorrelator) copy(n plan.Node) plan.Node {
	if d.copied > maxCopies {
		d.fail(sqlerr.New(sqlerr.StatementTooComplex, "the statement has too many nested correlated subqueries").
			WithHint("Write some of them as joins."))
		return &plan.Values{Cols: n.Columns()}
	}
	return d.copyTree(n, map[int]int{})
}

func (d *decorrelator) copyTree(n plan.Node, windowIDs map[int]int) plan.Node {
	d.copied++
	original := reflect.ValueOf(n).Elem()
	fresh := reflect.New(original.Type())
	fresh.Elem().Set(original)
	unshare(fresh.Elem())
	c := fresh.Interface().(plan.Node)
	for _, input := range c.Inputs() {
		*input = d.copyTree(*input, windowIDs)
	}
	switch c := c.(type) {
	case *plan.Window:
		d.lastWindow++
		windowIDs[c.ID] = d.lastWindow
		c.ID = d.lastWindow
	case *plan.Bounds:
		c.Window = windowIDs[c.Window]
	}
	return c
}

// unshare gives v slices of its own, at any depth. What a node points to, such
// as an expression or an object, never changes and stays shared.
func unshare(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				unshare(field)
			}
		}
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.Zero(v.Type()), v))
		for i := range v.Len() {
			unshare(v.Index(i))
		}
	default:
	}
}
