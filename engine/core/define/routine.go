package define

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/planner"
)

// aggregateOptions are those of CREATE AGGREGATE. All but the first three only
// offer PostgreSQL a quicker way to the same result, and are passed over.
var aggregateOptions = []string{
	"sfunc", "initcond", "finalfunc", "parallel", "sspace", "combinefunc", "sortop", "finalfunc_modify",
	"msfunc", "minvfunc", "mstype", "msspace", "mfinalfunc", "minitcond",
}

// Routine returns the function or the aggregate that a statement defines, and the
// one that has its name and arguments now.
func Routine(cat *catalog.Catalog, c cql.Create, def catalog.Routine, po planner.Options) (o, old *catalog.Object, err error) {
	kind := catalog.Function
	if def.Aggregate != nil {
		if kind, err = catalog.Aggregate, Known(def.Aggregate.Options, aggregateOptions...); err != nil {
			return nil, nil, err
		}
	}
	if o, _, err = Name(cat, cql.Create{Name: c.Name, Temporary: c.Temporary, IfNotExists: true}, kind); err != nil {
		return nil, nil, err
	}
	def.Zone, o.Routine = po.Env.Location().String(), &def
	if err := planner.Routine(o, po); err != nil {
		return nil, nil, recursive(o, sqlerr.From(err))
	}
	if old, err = Namesake(cat, o, po); err != nil {
		return nil, nil, sqlerr.From(err).At(c.Name.Pos())
	}
	if old != nil && c.OrReplace {
		o.ID, o.Comment = old.ID, old.Comment
		err = replaceableRoutine(cat, old, o)
	}
	return o, old, err
}

// recursive explains the failure of a function to find itself.
func recursive(o *catalog.Object, err *sqlerr.Error) error {
	if err.Code == sqlerr.UndefinedFunction && strings.HasPrefix(err.Message, "function "+o.Name+"(") {
		return err.WithHint("A function cannot call itself. To repeat a step for each row, use CREATE AGGREGATE.")
	}
	return err
}

// Namesake returns the other routine that has o's name and arguments, or nil. It
// fails if the name belongs to another kind of routine.
func Namesake(cat *catalog.Catalog, o *catalog.Object, po planner.Options) (*catalog.Object, error) {
	if what := planner.Reserved(o.Name, o.Kind, po); what != "" {
		return nil, sqlerr.New(sqlerr.DuplicateFunction, "%q is the name of %s", o.Name, what).WithHint("Choose another name.")
	}
	for _, other := range cat.Routines(o.Name) {
		if other.Kind != o.Kind {
			return nil, sqlerr.New(sqlerr.DuplicateFunction, "%s already exists", Describe(other)).
				WithHint("A function and an aggregate cannot share a name.")
		}
		if slices.Equal(other.Routine.Args, o.Routine.Args) {
			return other, nil
		}
	}
	return nil, nil
}

// RoutineTaken returns the error for a signature that is in use.
func RoutineTaken(o *catalog.Object) *sqlerr.Error {
	return sqlerr.New(sqlerr.DuplicateFunction, "function %q already exists with same argument types", o.Name)
}

// replaceableRoutine says whether every call of old is as good a call of o.
func replaceableRoutine(cat *catalog.Catalog, old, o *catalog.Object) error {
	refuse := func(format string, args ...any) error {
		return sqlerr.New(sqlerr.InvalidFunctionDefinition, format, args...).WithHint("Use DROP %s %s first.", old.Kind.Keyword(), old.Label())
	}
	if o.Needs(o.ID) || slices.ContainsFunc(cat.Dependants(o.ID), func(d *catalog.Object) bool { return o.Needs(d.ID) }) {
		return sqlerr.New(sqlerr.InvalidRecursion, "%s would call itself", Describe(o)).
			WithHint("To repeat a step for each row, use CREATE AGGREGATE.")
	}
	if o.Routine.Result != old.Routine.Result {
		return refuse("cannot change return type of existing function")
	}
	if o.Kind == catalog.Aggregate {
		return nil
	}
	for i, was := range old.Routine.Function.Params {
		switch is := o.Routine.Function.Params[i]; {
		case was.Name != "" && is.Name != was.Name:
			return refuse("cannot change name of input parameter %q", was.Name)
		case was.Default != nil && is.Default == nil:
			return refuse("cannot remove parameter defaults from existing function")
		}
	}
	return nil
}

// FindRoutine returns the function or the aggregate that a statement names.
func FindRoutine(cat *catalog.Catalog, kind catalog.Kind, ref cql.ObjectRef) (*catalog.Object, error) {
	found, written := slices.Clone(cat.Routines(ref.Name.Name)), cql.Format(ref)
	if ref.Name.Schema != "" && ref.Name.Schema != catalog.Public {
		found = nil
	}
	for i, name := range ref.Args {
		t, err := planner.Type(name)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(o *catalog.Object) bool { return len(o.Routine.Args) <= i || o.Routine.Args[i] != t.Base() })
	}
	found = slices.DeleteFunc(found, func(o *catalog.Object) bool { return ref.HasArgs && len(o.Routine.Args) != len(ref.Args) })
	switch {
	case len(found) == 0:
		return nil, sqlerr.New(sqlerr.UndefinedFunction, "%s %s does not exist", kind, written).At(ref.Name.Pos())
	case len(found) > 1:
		return nil, sqlerr.New(sqlerr.AmbiguousFunction, "%s name %q is not unique", kind, ref.Name.Name).At(ref.Name.Pos()).
			WithHint("Specify the argument list to select the %s unambiguously.", kind)
	case found[0].Kind != kind:
		return nil, sqlerr.New(sqlerr.WrongObjectType, "%s is not of kind %s", Describe(found[0]), kind).At(ref.Name.Pos()).
			WithHint("Write %s in place of %s.", found[0].Kind.Keyword(), kind.Keyword())
	}
	return found[0], nil
}

// Unconstrained returns the tables and streams whose defaults or checks call one
// of the given functions, as they would be without those.
func Unconstrained(cat *catalog.Catalog, ids []catalog.ID, po planner.Options) []*catalog.Object {
	var changed []*catalog.Object
	for _, o := range cat.Objects() {
		calls := func(e cql.Expr) bool {
			return e != nil && slices.ContainsFunc(planner.Calls(e, o, po), func(id catalog.ID) bool { return slices.Contains(ids, id) })
		}
		freed := o.Clone()
		freed.Checks = slices.DeleteFunc(freed.Checks, func(c catalog.Check) bool { return calls(c.Cond) })
		differs := len(freed.Checks) < len(o.Checks)
		for i, c := range o.Columns {
			if calls(c.Default) {
				freed.Columns[i].Default, differs = nil, true
			}
		}
		if differs {
			changed = append(changed, freed)
		}
	}
	return changed
}
