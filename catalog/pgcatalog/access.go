package pgcatalog

import (
	"github.com/freshet-sql/freshet/catalog"
	"github.com/freshet-sql/freshet/cql"
	"github.com/freshet-sql/freshet/internal/types"
)

// Superuser reports whether a role is exempt from all checks.
func (l *Listing) Superuser(role int64) bool { return l.cat.Roles().Superuser(catalog.RoleID(role)) }

// Holds reports whether a role has a privilege on an object. Everyone may connect,
// and use schemas, types and functions.
func (l *Listing) Holds(role int64, privilege string, object int64) bool {
	roles, id, p := l.cat.Roles(), catalog.RoleID(role), catalog.PrivilegeNamed(privilege)
	switch o := l.object(object); {
	case o != nil && o.Relation() && p != 0:
		return roles.Holds(id, p, o)
	case o != nil && o.Relation():
		return !o.System() && roles.ActsFor(id, o.OwnerID())
	case p == catalog.Create && (object == publicOID || object == databaseOID):
		return roles.Holds(id, p, nil)
	}
	return roles.Superuser(id) || privilege == "USAGE" || privilege == "EXECUTE" || privilege == "CONNECT"
}

// Member reports whether a role is another, or has been granted it by any path.
func (l *Listing) Member(role, of int64) bool {
	return l.cat.Roles().ActsFor(catalog.RoleID(role), catalog.RoleID(of))
}

// ownerOf returns the owner of an object, which is nil for one that is built in.
func ownerOf(o *catalog.Object) types.Value {
	if o == nil {
		return owner
	}
	return num(int64(o.OwnerID()))
}

// accessLetters stand for the privileges in an access list, in the order of their bits.
const accessLetters = "arwdDC"

// accessList returns who may do what to a relation or to the schema, given the letters
// of its owner. It is null while nothing is granted.
func (l *Listing) accessList(on catalog.ID, owner catalog.RoleID, letters string) types.Value {
	roles := l.cat.Roles()
	grants := roles.GrantsOn(on)
	if len(grants) == 0 {
		return types.Null
	}
	grantor := cql.QuoteIdent(roles.ByID(owner).Name)
	list := types.AppendArray(nil, types.Text, text(grantor+"="+letters+"/"+grantor))
	for _, g := range grants {
		item := "="
		if to := roles.ByID(g.To); to != nil {
			item = cql.QuoteIdent(to.Name) + item
		}
		for i, letter := range accessLetters {
			if g.Privileges&(1<<i) != 0 {
				item += string(letter)
			}
		}
		if g.To != owner {
			list = types.AppendArray(list, types.Text, text(item+"/"+grantor))
		}
	}
	return types.BytesValue(list)
}

// roleRows leaves out what checks a password, even for a superuser.
func (l *Listing) roleRows(add func(row)) {
	for _, r := range l.cat.Roles().List {
		add(row{
			"oid": num(int64(r.ID)), "rolname": text(r.Name), "rolsuper": flag(r.Superuser), "rolinherit": yes,
			"rolcreaterole": flag(r.Superuser), "rolcanlogin": flag(r.Login), "rolconnlimit": num(-1),
		})
	}
}

func (l *Listing) memberRows(add func(row)) {
	for _, r := range l.cat.Roles().List {
		for _, group := range r.MemberOf {
			add(row{"roleid": num(int64(group)), "member": num(int64(r.ID)), "grantor": owner})
		}
	}
}
