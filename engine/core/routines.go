package core

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/engine/core/define"
	"github.com/freshet-sql/freshet/engine/core/journal"
	"github.com/freshet-sql/freshet/engine/core/stored"
	"github.com/freshet-sql/freshet/internal/aggs"
	"github.com/freshet-sql/freshet/internal/funcs"
	"github.com/freshet-sql/freshet/internal/sqlerr"
)

// Native are the functions and aggregates of the program that runs the engine.
type Native = stored.Native

func (s *schema) Routines(name string) []*catalog.Object { return s.cat.Routines(name) }

func (s *schema) Native(name string) ([]*funcs.Func, []*aggs.Func) {
	return s.native.Functions[name], s.native.Aggregates[name]
}

// createRoutine defines a function or an aggregate. A running query never changes
// its code in mid-course, since what it retracts must be what it emitted: it
// starts again over its history, as when a view is replaced.
func (d *definition) createRoutine(c cql.Create, def catalog.Routine) error {
	o, old, err := define.Routine(d.cat, c, def, d.options)
	if err == nil && (old == nil || c.OrReplace) {
		err = claim(d.cat, d.actor.Role, o, old)
	}
	switch {
	case err != nil:
		return err
	case old == nil:
		return d.define(journal.Define{Object: o})
	case c.IfNotExists:
		d.Notices = append(d.Notices, define.Skipping(define.RoutineTaken(o)))
		return nil
	case !c.OrReplace:
		return define.RoutineTaken(o).At(c.Name.Pos())
	case d.cat.Definition(old) == d.cat.Definition(o) && old.Routine.Zone == o.Routine.Zone:
		return nil
	}
	inlined := []catalog.ID{o.ID}
	for _, dependant := range d.cat.Dependants(o.ID) {
		switch {
		case !slices.ContainsFunc(inlined, dependant.Reads):
		case dependant.Inlined():
			inlined = append(inlined, dependant.ID)
		default:
			d.notify("%s starts again with the new %s", define.Describe(dependant), define.Describe(o))
		}
	}
	return d.createView(o)
}

// findRef is find for a name that may be a routine's.
func (d *definition) findRef(kind cql.ObjectKind, ref cql.ObjectRef, ifExists bool) (*catalog.Object, error) {
	if kind != cql.FunctionObject && kind != cql.AggregateObject {
		return d.find(kind, ref.Name, ifExists)
	}
	o, err := define.FindRoutine(d.cat, catalog.KindOf(kind), ref)
	if err != nil && ifExists && sqlerr.From(err).Code == sqlerr.UndefinedFunction {
		d.Notices = append(d.Notices, define.Skipping(sqlerr.From(err)))
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return d.own(o, ref.Name)
}

func (d *definition) renameRoutine(old *catalog.Object, actions []cql.AlterAction) error {
	rename, ok := actions[0].(*cql.Rename)
	if !ok || len(actions) > 1 || rename.Column.Name != "" {
		return sqlerr.Unsupported("this change of "+define.Describe(old), "Use RENAME TO, or CREATE OR REPLACE.").At(actions[0].Pos())
	}
	if _, err := d.unconstrained([]catalog.ID{old.ID}, "rename", false); err != nil {
		return sqlerr.From(err).WithHint("Create another function with the new name.")
	}
	o := old.Clone()
	o.Name = rename.To.Name
	other, err := define.Namesake(d.cat, o, d.options)
	if other != nil {
		err = define.RoutineTaken(o)
	}
	if err != nil {
		return sqlerr.From(err).At(rename.To.Pos())
	}
	return d.define(journal.Define{Object: o})
}

// unconstrained returns the definitions that take away the defaults and checks
// which call some functions, if that is allowed. They call them by name.
func (d *definition) unconstrained(ids []catalog.ID, verb string, cascade bool) ([]journal.Define, error) {
	first := slices.IndexFunc(ids, func(id catalog.ID) bool { return d.cat.ByID(id).Kind == catalog.Function })
	if first < 0 {
		return nil, nil
	}
	var defines []journal.Define
	for _, o := range define.Unconstrained(d.cat, ids, d.options) {
		if !cascade {
			return nil, sqlerr.New(sqlerr.DependentObjectsStillExist, "cannot %s %s because other objects depend on it", verb, define.Describe(d.cat.ByID(ids[first]))).
				WithDetail("A default or a check of %s calls it.", define.Describe(o)).
				WithHint("Use DROP ... CASCADE to drop the dependent objects too.")
		}
		d.notify("drop cascades to a default or a check of %s", define.Describe(o))
		defines = append(defines, journal.Define{Object: o})
	}
	return defines, nil
}
