package catalog

import (
	"slices"
	"strings"

	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
)

// Routine is the definition of a function or an aggregate. Routines have names
// of their own, apart from those of relations, and several may share one.
type Routine struct {
	// One of these is set. The name in it is the one that it was created with.
	Function  *cql.CreateFunction
	Aggregate *cql.CreateAggregate

	Args   []types.Type
	Result types.Type
	// Refs fixes which routines the definition calls.
	Refs map[string]Ref
	// Zone is the creator's time zone.
	Zone string
}

// Signature returns a routine's name with the types of its arguments. Under the
// name that a call used, it is also the routine's key among a definition's Refs.
func Signature(name string, args []types.Type) string {
	list := make([]string, len(args))
	for i, t := range args {
		list[i] = t.String()
	}
	return cql.QuoteIdent(name) + "(" + strings.Join(list, ", ") + ")"
}

// Called returns the routines that a definition calls by a name, oldest first.
func Called(refs map[string]Ref, name string) []ID {
	var ids []ID
	prefix := cql.QuoteIdent(name) + "("
	for key, ref := range refs {
		if strings.HasPrefix(key, prefix) {
			ids = append(ids, ref.ID)
		}
	}
	slices.Sort(ids)
	return ids
}

// Routines returns the functions or the aggregates that have a name, oldest
// first. The caller must not change the list.
func (c *Catalog) Routines(name string) []*Object { return c.routines[name] }

// Label returns what tells an object from the others of its kind.
func (o *Object) Label() string {
	if o.Routine != nil {
		return Signature(o.Name, o.Routine.Args)
	}
	return cql.QuoteIdent(o.Name)
}

// Inlined reports whether o is written out in the plans of those that name it.
func (o *Object) Inlined() bool { return o.Kind == View || o.Routine != nil }

// calledNow returns the present name of what a definition calls by a name.
func (c *Catalog) calledNow(name string, refs map[string]Ref) string {
	if ids := Called(refs, name); len(ids) == 1 {
		return c.ByID(ids[0]).Name
	}
	return name
}

func (c *Catalog) routineDefinition(o *Object) string {
	r, named := o.Routine, cql.Create{Name: cql.ObjectName{Name: o.Name}}
	if r.Function != nil {
		f := *r.Function
		f.Create = named
		return c.text(&f, r.Refs)
	}
	a := *r.Aggregate
	a.Create, a.Options = named, slices.Clone(a.Options)
	for i, option := range a.Options {
		if strings.HasSuffix(option.Name, "func") {
			a.Options[i].Value = c.calledNow(option.Value, r.Refs)
		}
	}
	return cql.Format(&a)
}
