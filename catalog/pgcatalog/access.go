package pgcatalog

import (
	"slices"

	"github.com/freshet-sql/freshet/catalog"
)

// Access says who there is, and who may do what. All that pg_roles, pg_has_role,
// the has_*_privilege functions and the views of privileges show comes from it.
type Access interface {
	// Roles returns every role, Owner among them.
	Roles() []Role
	// Holds reports whether a role that is not a superuser has a privilege, such as
	// SELECT, on a user's object. The object is nil for CREATE in schema public.
	Holds(role Role, privilege string, object *catalog.Object) bool
}

// Role is a user or a group.
type Role struct {
	OID              int64
	Name             string
	Superuser, Login bool
	// MemberOf has the oids of the roles that it has been granted.
	MemberOf []int64
}

// Owner is the role that owns every object.
var Owner = Role{OID: ownerOID, Name: catalog.Database, Superuser: true, Login: true}

type ownerOnly struct{}

func (ownerOnly) Roles() []Role                            { return []Role{Owner} }
func (ownerOnly) Holds(Role, string, *catalog.Object) bool { return false }

func (l *Listing) role(oid int64) (Role, bool) {
	roles := l.engine.Access.Roles()
	if i := slices.IndexFunc(roles, func(r Role) bool { return r.OID == oid }); i >= 0 {
		return roles[i], true
	}
	return Role{}, false
}

// Superuser reports whether a role is exempt from all checks.
func (l *Listing) Superuser(role int64) bool {
	r, _ := l.role(role)
	return r.Superuser
}

// Holds reports whether a role has a privilege on an object. Everyone may read and
// use what belongs to the server, and nobody may change its relations.
func (l *Listing) Holds(role int64, privilege string, object int64) bool {
	r, _ := l.role(role)
	switch o := l.object(object); {
	case o != nil && o.System():
		return privilege == "SELECT" && (o.Kind != catalog.Stream || r.Superuser || l.engine.Access.Holds(r, privilege, o))
	case r.Superuser:
		return true
	case o != nil && o.Routine == nil:
		return l.engine.Access.Holds(r, privilege, o)
	case object == publicOID && privilege == "CREATE":
		return l.engine.Access.Holds(r, privilege, nil)
	}
	return privilege == "USAGE" || privilege == "EXECUTE" || privilege == "CONNECT"
}

// Member reports whether a role is another, or has been granted it by any path.
func (l *Listing) Member(role, of int64) bool {
	reached := []int64{role}
	for i := 0; i < len(reached); i++ {
		r, _ := l.role(reached[i])
		for _, group := range r.MemberOf {
			if !slices.Contains(reached, group) {
				reached = append(reached, group)
			}
		}
	}
	return slices.Contains(reached, of) || l.Superuser(role)
}

func (l *Listing) roleRows(add func(row)) {
	for _, r := range l.engine.Access.Roles() {
		add(row{
			"oid": num(r.OID), "rolname": text(r.Name), "rolsuper": flag(r.Superuser), "rolinherit": yes,
			"rolcreaterole": flag(r.Superuser), "rolcanlogin": flag(r.Login), "rolconnlimit": num(-1),
		})
	}
}

func (l *Listing) memberRows(add func(row)) {
	for _, r := range l.engine.Access.Roles() {
		for _, group := range r.MemberOf {
			add(row{"roleid": num(group), "member": num(r.OID), "grantor": owner})
		}
	}
}
