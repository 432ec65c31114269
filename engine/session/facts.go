package session

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/catalog/pgcatalog"
	"github.com/freshet-sql/freshet/internal/funcs/sessionfn"
	"github.com/freshet-sql/freshet/internal/types"
)

// facts is a session as SQL's functions and casts see it.
type facts struct{ s *Session }

var _ sessionfn.Session = facts{}

// User is empty for a role that has been dropped.
func (f facts) User() string {
	if r := f.s.core.Catalog().Roles().ByID(f.s.role()); r != nil {
		return r.Name
	}
	return ""
}

// Text implements core.Quoting.
func (f facts) Text() string {
	if p := f.s.active; p != nil && !p.borrowed {
		return p.stmt.text
	}
	return ""
}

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
	return f.Catalog().ObjectName(kind, oid)
}

func (f facts) ObjectID(kind types.Kind, name string) (int64, error) {
	oid, err := f.Catalog().ObjectID(kind, name)
	return oid, placeless(err)
}

// relationNamed finds a relation by a name that is written as in SQL.
func (s *Session) relationNamed(text string) (*catalog.Object, error) {
	name, err := pgcatalog.ParseName(text)
	if err != nil {
		return nil, err
	}
	o, err := s.core.Catalog().Resolve(name)
	return o, placeless(err)
}
