package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/flow"
	"github.com/freshet-sql/freshet/engine/core/order"
	"github.com/freshet-sql/freshet/engine/core/table"
	"github.com/freshet-sql/freshet/internal/expr"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/internal/vec"
	"github.com/freshet-sql/freshet/planner"
)

func owned(o *catalog.Object) error {
	if o.System() {
		return sqlerr.New(sqlerr.InsufficientPrivilege, "permission denied: %s.%s belongs to the server", o.Schema, o.Name)
	}
	return nil
}

// baseStream fails unless o is a stream that users write to.
func baseStream(o *catalog.Object) error {
	switch {
	case o.Kind != catalog.Stream:
		return define.WrongKind(o, catalog.Stream)
	case o.Query != nil:
		return sqlerr.New(sqlerr.WrongObjectType, "stream %q is the output of a query", o.Name).
			WithHint("It follows the streams that the query reads.")
	}
	return owned(o)
}

// baseTable fails unless o is a table that users write to.
func baseTable(o *catalog.Object) error {
	if err := o.Unattached(); err != nil {
		return err
	}
	if o.Written().Kind != catalog.Table {
		return define.WrongKind(o, catalog.Table)
	}
	return owned(o)
}

// current returns the present definition of an object, if rows that were checked
// against an earlier one still fit it. The lock is held.
func (c *Core) current(earlier *catalog.Object) (*catalog.Object, error) {
	switch o := c.state.Catalog().ByID(earlier.ID); {
	case o == nil:
		return nil, flow.Dropped(earlier)
	case !writesAs(o, earlier):
		return nil, flow.Changed(o)
	default:
		return o, nil
	}
}

// writesAs compares two definitions of an object. Columns and constraints are
// only ever added.
func writesAs(a, b *catalog.Object) bool {
	return len(a.Columns) == len(b.Columns) && len(a.Uniques) == len(b.Uniques) && len(a.Checks) == len(b.Checks)
}

// openStream is current for a stream that must be neither closed nor fed by routers.
func (c *Core) openStream(earlier *catalog.Object) (*catalog.Object, order.Frontier, error) {
	s, err := c.current(earlier)
	if err != nil {
		return nil, order.Frontier{}, err
	}
	frontier, closed := c.state.Frontier(s.ID)
	if closed {
		return s, frontier, streamClosed(s)
	}
	return s, frontier, c.unrouted(s)
}

func streamClosed(s *catalog.Object) error {
	return sqlerr.New(sqlerr.ObjectNotInPrerequisiteState, "stream %q is closed", s.Name).
		WithHint("TRUNCATE empties a stream and opens it again.")
}

// checker checks rows against NOT NULL and CHECK constraints. It keeps those of
// the last object compiled.
type checker struct {
	object   *catalog.Object
	catalog  *catalog.Catalog // has the functions that they call
	env      funcs.Env
	programs []*expr.Program
	batch    vec.Batch
}

func (k *checker) check(c *Core, o *catalog.Object, rows *vec.Chunk) error {
	if rows.N == 0 {
		return nil
	}
	for i := range o.Columns {
		if column := &o.Columns[i]; column.NotNull {
			if row := slices.Index(rows.Cols[i].Nulls, true); row >= 0 {
				return o.NullViolation(i).WithDetail("Failing row contains %s.", table.RowText(rows, row))
			}
		}
	}
	if len(o.Checks) == 0 {
		return nil
	}
	if err := k.compile(c, o); err != nil {
		return err
	}
	k.env.Now = vec.Micros(c.Now())
	k.batch.Chunk, k.batch.Time, k.batch.Step, k.batch.Sign = *rows, k.batch.Time[:0], k.batch.Step[:0], k.batch.Sign[:0]
	k.batch.MarkRest(vec.Stamp{}, 1)
	for i, p := range k.programs {
		broken, failures := p.Select(&k.batch, nil)
		if len(failures) > 0 {
			return failures[0].Err
		}
		if len(broken) > 0 {
			return o.CheckViolation(i).WithDetail("Failing row contains %s.", table.RowText(rows, int(broken[0])))
		}
	}
	return nil
}

func (k *checker) compile(c *Core, o *catalog.Object) error {
	if k.object == o && k.catalog == c.Catalog() {
		return nil
	}
	k.catalog = c.Catalog()
	k.object, k.programs, k.env.Now = nil, nil, vec.Micros(c.Now())
	for _, check := range o.Checks {
		cond, columns, err := planner.Scalar(check.Cond, o, types.Bool, "CHECK", planner.Options{Schema: c.Schema(), Env: &k.env})
		if err != nil {
			return err
		}
		k.programs = append(k.programs, expr.Compile(expr.IsFalse(cond), columns, &k.env))
	}
	k.object = o
	return nil
}
