package session

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/funcs/sessionfn"
	"github.com/freshet-sql/freshet/internal/sqlerr"
	"github.com/freshet-sql/freshet/internal/types"
	"github.com/freshet-sql/freshet/planner"
)

// facts is a session as SQL's functions and casts see it.
type facts struct{ s *Session }

var _ sessionfn.Session = facts{}

func (f facts) User() string   { return f.s.user }
func (facts) Database() string { return catalog.Database }
func (f facts) PID() int32     { return f.s.pid }

func (f facts) Setting(name string) (string, error) {
	setting, err := f.s.settings.Get(name)
	return setting.Value, err
}

func (f facts) SetSetting(name string, value *string, local bool) error {
	if value == nil {
		return f.s.settings.Reset(name, local)
	}
	return f.s.set(name, *value, local)
}

func (f facts) ObjectName(kind types.Kind, oid int64) (string, bool) {
	if kind != types.KindRegClass {
		return "", false
	}
	cat := f.s.core.Catalog()
	o := cat.ByID(catalog.ID(oid))
	switch {
	case o == nil:
		return "", false
	case cat.Find("", o.Name) == o:
		return cql.QuoteIdent(o.Name), true
	}
	return cql.QuoteIdent(o.Schema) + "." + cql.QuoteIdent(o.Name), true
}

func (f facts) ObjectID(kind types.Kind, name string) (int64, error) {
	var oid int64
	var err error
	switch kind {
	case types.KindRegClass:
		var o *catalog.Object
		if o, err = f.s.relationNamed(name); err == nil {
			oid = int64(o.ID)
		}
	case types.KindRegType:
		oid, err = typeID(name)
	default:
		err = sqlerr.Unsupported("looking up a "+kind.Info().Name, "Only relations and types are looked up by name.")
	}
	return oid, placeless(err)
}

// relationNamed finds a relation by a name that is written as in SQL.
func (s *Session) relationNamed(text string) (*catalog.Object, error) {
	name, err := cql.ParseObjectName(text)
	if err != nil {
		return nil, sqlerr.New(sqlerr.InvalidName, "invalid name syntax: %q", text)
	}
	o, err := s.core.Catalog().Resolve(name)
	return o, placeless(err)
}

func typeID(text string) (int64, error) {
	name, err := cql.ParseTypeName(text)
	if err != nil {
		return 0, err
	}
	t, err := planner.Type(name)
	return int64(t.OID()), err
}
